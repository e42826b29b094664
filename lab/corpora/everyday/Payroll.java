package everyday;

import java.util.*;
import java.util.stream.*;

public class Payroll {
    record Employee(String name, String team, int salary, List<String> skills) {}

    public static void main(String[] args) {
        var staff = List.of(
            new Employee("Ana", "core", 9100, List.of("java", "sql")), new Employee("Bo", "web", 7200, List.of("css", "js")),
            new Employee("Cy", "core", 8400, List.of("java", "c")), new Employee("Di", "ops", 6900, List.of("sql", "bash")),
            new Employee("Ed", "web", 7750, List.of("js", "java")));
        Map<String, Double> means = staff.stream().collect(Collectors.groupingBy(Employee::team, TreeMap::new, Collectors.averagingInt(Employee::salary)));
        System.out.println(means);
        System.out.println(staff.stream().collect(Collectors.partitioningBy(e -> e.salary() > 7500, Collectors.mapping(Employee::name, Collectors.joining("+")))));
        IntSummaryStatistics stats = staff.stream().mapToInt(Employee::salary).summaryStatistics();
        System.out.println(stats.getMin() + ".." + stats.getMax() + " mean " + stats.getAverage());
        staff.stream().flatMap(e -> e.skills().stream()).collect(Collectors.groupingBy(s -> s, Collectors.counting()))
            .entrySet().stream().sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
            .limit(4).forEach(e -> System.out.println(e.getKey() + " x" + e.getValue()));
        Map<String, Integer> budget = staff.stream().collect(Collectors.toMap(Employee::team, Employee::salary, Integer::sum));
        System.out.println(budget);
        System.out.println(staff.stream().max(Comparator.comparingInt(Employee::salary)).map(Employee::name).orElse("nobody"));
        System.out.println(staff.stream().filter(e -> e.team().equals("legal")).findFirst());
        System.out.println(Stream.iterate(1, n -> n * 3).takeWhile(n -> n < 500).toList());
        System.out.println(IntStream.rangeClosed(1, 30).filter(n -> n % 4 == 1).boxed().collect(Collectors.toSet()));
        System.out.println(staff.stream().map(Employee::team).distinct().sorted().collect(Collectors.joining(", ", "[", "]")));
    }
}
