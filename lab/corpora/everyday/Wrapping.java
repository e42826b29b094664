package everyday;

import java.util.*;
import java.util.stream.*;

/** Text blocks and the methods of String. */
public class Wrapping {
    static final String TEXT = """
            It was a bright cold morning, and the
              harbour lay flat under a thin mist;
            nobody had told the gulls.
            """;

    public static void main(String[] args) {
        List<String> lines = new LinkedList<>(List.of(""));
        for (String word : TEXT.repeat(40).strip().split("\\s+")) {
            String last = lines.remove(lines.size() - 1), titled = Character.toUpperCase(word.charAt(0)) + word.substring(1);
            if (last.length() + word.length() < 30) lines.add((last + " " + titled).stripLeading());
            else Collections.addAll(lines, last, titled);
        }
        System.out.println(lines.size() + " " + String.join("/", lines.subList(0, 3)));
        System.out.print(TEXT.lines().map(line -> new StringBuilder(line).reverse()).collect(Collectors.joining("\n")).indent(2));
        System.out.println(TEXT.chars().filter(Character::isLetter).count());
    }
}
