package everyday;

import java.util.*;

/** A sealed tree of records, matched by pattern. */
public class Expressions {
    sealed interface Expr permits Num, Name, Sum {}
    record Num(double value) implements Expr {}
    record Name(String text) implements Expr {}
    record Sum(Expr left, Expr right) implements Expr {}

    static Optional<Double> value(Expr expr, Map<String, Double> names) {
        if (expr instanceof Num num) return Optional.of(num.value());
        if (expr instanceof Sum sum) return value(sum.left(), names).flatMap(a -> value(sum.right(), names).map(b -> a + b));
        return Optional.ofNullable(names.get(((Name) expr).text()));
    }

    public static void main(String[] args) {
        Expr expr = new Sum(new Num(1.5), new Sum(new Name("x"), new Name("y")));
        double total = 0;
        for (int i = 0; i < 600; i++) total += value(expr, i % 9 == 0 ? Map.of() : Map.of("x", i / 4.0, "y", 2.0)).orElse(-1.0);
        System.out.println(total + " " + expr + " " + expr.hashCode());
    }
}
