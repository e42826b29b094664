package everyday;

import java.util.*;

/** Intervals in a TreeMap. */
public class Bookings {
    public static void main(String[] args) {
        NavigableMap<Integer, Integer> booked = new TreeMap<>();
        int refused = 0;
        for (int i = 0; i < 2000; i++) {
            int start = i * 7919 % 5000, end = start + 5 + i % 20;
            Map.Entry<Integer, Integer> before = booked.lowerEntry(end);
            if (before != null && before.getValue() > start) refused++;
            else booked.put(start, end);
            if (i % 10 == 0) booked.pollFirstEntry();
        }
        System.out.println(refused + " " + booked.size() + " " + booked.subMap(4000, true, 4100, false).descendingMap());
    }
}
