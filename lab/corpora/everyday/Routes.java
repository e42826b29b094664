package everyday;

import java.util.*;

/** Shortest paths with a PriorityQueue of records. */
public class Routes {
    record Step(int town, int distance) implements Comparable<Step> {
        public int compareTo(Step other) { return Integer.compare(distance, other.distance); }
    }

    public static void main(String[] args) {
        Random random = new Random(42);
        Map<Integer, List<Step>> roads = new HashMap<>();
        for (int i = 0; i < 2400; i++) {
            roads.computeIfAbsent(i % 600, town -> new ArrayList<>()).add(new Step(random.nextInt(600), 1 + random.nextInt(50)));
        }
        Map<Integer, Integer> best = new LinkedHashMap<>();
        Queue<Step> queue = new PriorityQueue<>(List.of(new Step(0, 0)));
        while (!queue.isEmpty()) {
            Step here = queue.poll();
            if (best.putIfAbsent(here.town(), here.distance()) != null) continue;
            for (Step road : roads.get(here.town())) queue.add(new Step(road.town(), here.distance() + road.distance()));
        }
        System.out.println(best.size() + " " + Collections.max(best.values()) + " " + best.get(599));
    }
}
