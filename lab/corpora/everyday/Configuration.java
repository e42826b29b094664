package everyday;

import java.io.*;
import java.text.*;
import java.util.*;

/** Properties, and the older classes for dates. */
public class Configuration {
    public static void main(String[] args) throws Exception {
        Properties settings = new Properties();
        for (int i = 0; i < 60; i++) settings.load(new StringReader("# note\nsize" + i % 3 + " = " + i + "\nstart: 2020-02-28 \\\n 23:30"));
        System.out.println(new TreeMap<>(settings));
        SimpleDateFormat format = new SimpleDateFormat("yyyy-MM-dd HH:mm", Locale.US);
        format.setTimeZone(TimeZone.getTimeZone("UTC"));
        Calendar calendar = new GregorianCalendar(format.getTimeZone(), Locale.US);
        calendar.setTime(format.parse(settings.getProperty("start")));
        for (int i = 0; i < 250; i++) calendar.add(Calendar.HOUR, 7);
        System.out.println(format.format(calendar.getTime()) + " " + calendar.get(Calendar.DAY_OF_YEAR));
    }
}
