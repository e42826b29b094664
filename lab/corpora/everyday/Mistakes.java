package everyday;

import java.util.*;

/** Everyday mistakes, and what the JVM and the library say of them. */
public class Mistakes {
    static class Node {
        Node next;
        int[] values;
    }

    static final Node FIRST = new Node();

    public static void main(String[] args) {
        List<Integer> numbers = new ArrayList<>(List.of(1, 2, 3));
        Map<String, Integer> empty = new HashMap<>();
        Object text = "text";
        List<Runnable> mistakes = List.of(
                () -> numbers.forEach(numbers::add),
                () -> List.of(1).add(2),
                () -> numbers.set(0, empty.get("missing") + 1),
                () -> FIRST.next.values[0]++,
                () -> numbers.add((Integer) text),
                () -> System.arraycopy(new int[2], 1, new int[9], 0, 5),
                () -> Math.addExact(Integer.MAX_VALUE, 1),
                () -> Optional.empty().get());
        Set<String> messages = new LinkedHashSet<>();
        for (int i = 0; i < 2000; i++) {
            try {
                mistakes.get(i % mistakes.size()).run();
            } catch (RuntimeException e) {
                messages.add(e.toString());
            }
        }
        messages.forEach(System.out::println);
    }
}
