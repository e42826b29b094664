package everyday;

import java.io.*;
import java.util.*;

public class Settings {
    enum Level { DEBUG, INFO, WARN }

    static Optional<Integer> number(String text) {
        try {
            return Optional.of(Integer.parseInt(text.strip()));
        } catch (NumberFormatException e) {
            System.out.println("ignored: " + e.getMessage());
            return Optional.empty();
        }
    }

    static long seconds(String unit) {
        return switch (unit) {
            case "s", "sec" -> 1;
            case "m", "min" -> 60;
            case "h" -> 3600;
            default -> throw new IllegalArgumentException("unknown unit " + unit);
        };
    }

    public static void main(String[] args) throws IOException {
        Properties props = new Properties();
        props.load(new StringReader("""
            # service
            port = 8080
            retries = many
            level = warn
            timeout = 5 min
            grace = 2 weeks
            """));
        for (String key : new TreeSet<>(props.stringPropertyNames())) System.out.println(key + "=" + props.getProperty(key));
        for (String key : List.of("port", "retries", "threads"))
            System.out.println(key + ": " + Optional.ofNullable(props.getProperty(key)).flatMap(Settings::number).filter(n -> n > 0).orElseGet(() -> 1));
        Level level = Level.valueOf(props.getProperty("level").toUpperCase(Locale.ROOT));
        switch (level) {
            case DEBUG, INFO -> System.out.println("chatty");
            case WARN -> System.out.println("quiet " + level.ordinal());
        }
        for (String key : List.of("timeout", "grace")) {
            String[] parts = props.getProperty(key).split("\\s+");
            try {
                System.out.println(key + " " + Long.parseLong(parts[0]) * seconds(parts[1]));
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
        Optional.empty().ifPresentOrElse(System.out::println, () -> System.out.println("no override"));
    }
}
