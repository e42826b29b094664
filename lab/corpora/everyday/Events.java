package everyday;

import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** Listeners and composed functions. */
public class Events {
    public static void main(String[] args) {
        Map<Class<?>, List<Consumer<Object>>> listeners = new IdentityHashMap<>();
        long[] totals = new long[2];
        Function<Object, Integer> length = ((Function<Object, String>) Object::toString).andThen(String::length);
        listeners.put(String.class, new CopyOnWriteArrayList<>(List.of(event -> totals[0] += length.apply(event))));
        listeners.put(Integer.class, List.of(event -> totals[1] += (Integer) event, event -> totals[0]--));
        Predicate<Object> wanted = Predicate.not(Predicate.isEqual(7)).and(Objects::nonNull);
        for (int i = 0; i < 2000; i++) {
            Object event = i % 3 == 0 ? "e" + i : i % 3 == 1 ? (Object) i : (Object) (i * 0.5);
            if (wanted.test(event)) listeners.getOrDefault(event.getClass(), List.of()).forEach(it -> it.accept(event));
        }
        System.out.println(Arrays.toString(totals));
    }
}
