package everyday;

import java.io.*;
import java.util.*;

/** Writes and reads text in memory, with try-with-resources. */
public class Csv {
    static int total(String text) throws IOException {
        int sum = 0;
        try (BufferedReader reader = new BufferedReader(new StringReader(text), 64)) {
            for (String line; (line = reader.readLine()) != null; ) sum += Integer.parseInt(line.split(",")[1].trim());
        }
        return sum;
    }

    public static void main(String[] args) throws IOException {
        long sum = 0;
        for (int i = 0; i < 400; i++) {
            StringWriter text = new StringWriter();
            try (PrintWriter out = new PrintWriter(text)) {
                out.println("bolts, " + i);
                out.println("nuts, " + i % 17);
            }
            sum += total(text.toString());
        }
        System.out.println(sum);
        StringTokenizer tokens = new StringTokenizer("a;b;;c", ";");
        System.out.println(Collections.list(tokens));
    }
}
