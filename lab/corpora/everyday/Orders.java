package everyday;

import java.util.*;
import java.util.stream.*;

/** Groups records with streams and collectors. */
public class Orders {
    record Order(String customer, int cents, boolean rush) {}

    public static void main(String[] args) {
        List<Order> orders = IntStream.range(0, 900).mapToObj(i -> new Order("c" + i % 7, i * 13 % 1000, i % 5 == 0)).toList();
        Map<String, Integer> totals = orders.stream()
                .collect(Collectors.groupingBy(Order::customer, TreeMap::new, Collectors.summingInt(Order::cents)));
        System.out.println(totals);
        System.out.println(orders.stream().collect(Collectors.partitioningBy(Order::rush, Collectors.counting())));
        System.out.println(orders.stream().max(Comparator.comparingInt(Order::cents)).orElseThrow());
        System.out.println(orders.stream().map(Order::customer).distinct().sorted().collect(Collectors.joining("|")));
        System.out.println(orders.parallelStream().mapToLong(Order::cents).sum());
    }
}
