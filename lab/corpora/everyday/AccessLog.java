package everyday;

import java.util.*;
import java.util.regex.*;

public class AccessLog {
    static final Pattern ENTRY = Pattern.compile("(?<user>\\w+) \"(?<verb>GET|POST) (?<path>/\\S*)\" (?<status>\\d{3})(?: (\\d+))?");

    public static void main(String[] args) {
        String log = """
            ana "GET /index.html" 200 5120
            bo "POST /api/orders/17" 201 88
            broken line
            ana "GET /api/orders/204?full=1" 404
            cy "GET /img/logo.PNG" 200 20480
            """;
        Map<Integer, Integer> statuses = new TreeMap<>();
        log.lines().forEach(line -> {
            Matcher m = ENTRY.matcher(line);
            if (!m.matches()) {
                System.out.println("skipped: " + line);
                return;
            }
            statuses.merge(Integer.valueOf(m.group("status")), 1, Integer::sum);
            System.out.println(m.group("verb") + " " + m.group("path").replaceAll("/\\d+", "/{id}") + " " + Objects.requireNonNullElse(m.group(5), "-"));
        });
        System.out.println(statuses);
        System.out.println(Pattern.compile("\\.(png|html)\\b", Pattern.CASE_INSENSITIVE).matcher(log).results().map(r -> r.group(1)).toList());
        System.out.println(Pattern.compile("_([a-z])").matcher("max_retry_count").replaceAll(r -> r.group(1).toUpperCase()));
        System.out.println(Arrays.toString("parseHttpResponse".split("(?=[A-Z])")));
        System.out.println("2024-03-09".replaceFirst("(\\d+)-(\\d+)-(\\d+)", "$3.$2.$1"));
        System.out.println("the the cat".matches(".*\\b(\\w+) \\1\\b.*"));
    }
}
