package everyday;

import java.util.*;
import java.util.stream.*;

/** Lazy and nested streams. */
public class Anagrams {
    static Stream<String> permutations(String letters) {
        if (letters.isEmpty()) return Stream.of("");
        return IntStream.range(0, letters.length()).boxed().flatMap(i ->
                permutations(letters.substring(0, i) + letters.substring(i + 1)).map(rest -> letters.charAt(i) + rest));
    }

    public static void main(String[] args) {
        System.out.println(permutations("stool").collect(Collectors.toCollection(TreeSet::new)).tailSet("tos"));
        System.out.println(Stream.iterate(new long[] {0, 1}, f -> new long[] {f[1], f[0] + f[1]})
                .map(f -> f[0]).filter(n -> n % 2 == 0).takeWhile(n -> n < 100_000).toList());
    }
}
