package everyday;

import java.util.*;

/** Prints nested maps and lists as JSON. */
public class Json {
    static void print(Object value, StringBuilder out) {
        if (value instanceof Map<?, ?> map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            map.forEach((key, each) -> members.add(text(key) + ":" + text(each)));
            out.append(members);
        } else if (value instanceof List<?> list) {
            out.append(list.stream().map(Json::text).toList());
        } else {
            out.append(value instanceof String s ? '"' + s.replace("\"", "\\\"") + '"' : value);
        }
    }

    static String text(Object value) {
        StringBuilder out = new StringBuilder();
        print(value, out);
        return out.toString();
    }

    public static void main(String[] args) {
        Map<String, Object> document = new LinkedHashMap<>();
        int length = 0;
        for (int i = 0; i < 250; i++) {
            document.put("id", i);
            document.put("tags", Arrays.asList("say \"" + i + "\"", null, i / 8.0, Map.of("ok", i % 2 == 0)));
            length += text(document).length();
        }
        System.out.println(length + " " + text(document));
    }
}
