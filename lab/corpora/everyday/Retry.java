package everyday;

import java.util.*;
import java.util.concurrent.*;

/** Exceptions that are thrown, wrapped and caught as a matter of course. */
public class Retry {
    static <T> T retried(int times, Callable<T> action) {
        IllegalStateException failure = new IllegalStateException("gave up");
        for (int i = 0; i < times; i++) {
            try {
                return action.call();
            } catch (Exception e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    public static void main(String[] args) {
        Map<String, Integer> outcomes = new TreeMap<>();
        for (int i = 0; i < 500; i++) {
            String text = i % 40 == 39 ? "x" : String.valueOf(i % 4 + i / 480 * 9);
            try {
                outcomes.merge(retried(2, () -> List.of("a", "b", "c", "d").toArray(new String[0])[Integer.parseInt(text)]), 1, Integer::sum);
            } catch (IllegalStateException e) {
                outcomes.merge(e.getSuppressed()[1].getMessage(), 1, Integer::sum);
            }
        }
        System.out.println(outcomes);
    }
}
