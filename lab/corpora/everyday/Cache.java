package everyday;

import java.util.*;

/** A least-recently-used cache on LinkedHashMap. */
public class Cache {
    public static void main(String[] args) {
        Map<Long, String> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override protected boolean removeEldestEntry(Map.Entry<Long, String> eldest) { return size() > 8; }
        };
        SplittableRandom random = new SplittableRandom(7);
        int hits = 0;
        for (int i = 0; i < 5000; i++) {
            long key = random.nextLong(20);
            if (cache.get(key) != null) hits++;
            else cache.put(key, Long.toBinaryString(key));
        }
        System.out.println(hits + " " + cache);
    }
}
