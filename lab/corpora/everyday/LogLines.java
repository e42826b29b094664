package everyday;

import java.util.*;
import java.util.regex.*;

/** Picks log lines apart with regular expressions. */
public class LogLines {
    private static final Pattern LINE = Pattern.compile("(?<level>INFO|WARN|ERROR) \\[(\\w+)] took (\\d+) ?ms");

    public static void main(String[] args) {
        String[] levels = {"INFO", "WARN", "DEBUG", "ERROR"};
        Map<String, Integer> time = new TreeMap<>();
        for (int i = 0; i < 300; i++) {
            Matcher matcher = LINE.matcher("12:00 " + levels[i % 4] + " [job" + i % 9 + "] took " + i * 7 + " ms");
            if (matcher.find()) time.merge(matcher.group("level"), Integer.parseInt(matcher.group(3)), Integer::sum);
        }
        System.out.println(time);
        System.out.println("ann@example.org, bo@example.net".replaceAll("(\\w+)@([\\w.]+)", "$2/$1"));
        System.out.println(Arrays.toString("a, b ,c;;d".split("\\s*[,;]\\s*")));
    }
}
