package everyday;

import java.math.*;
import java.util.*;

public class Invoice {
    record Line(String what, int count, BigDecimal price) {
        BigDecimal total() { return price.multiply(BigDecimal.valueOf(count)); }
    }

    public static void main(String[] args) {
        List<Line> lines = List.of(new Line("Paper", 12, new BigDecimal("4.99")), new Line("Toner", 2, new BigDecimal("649.50")),
            new Line("Stapler", 1, new BigDecimal("12.345")));
        System.out.println(String.format("%-10s %5s %12s", "Item", "Qty", "Total"));
        System.out.println("-".repeat(29));
        for (Line line : lines) System.out.printf(Locale.US, "%-10s %5d %,12.2f%n", line.what(), line.count(), line.total());
        BigDecimal net = lines.stream().map(Line::total).reduce(BigDecimal.ZERO, BigDecimal::add);
        BigDecimal tax = net.multiply(new BigDecimal("0.19")).setScale(2, RoundingMode.HALF_EVEN);
        System.out.println("net " + net + " tax " + tax);
        System.out.println("per month " + net.add(tax).divide(BigDecimal.valueOf(7), MathContext.DECIMAL32));
        System.out.println(new BigDecimal("1200.00").stripTrailingZeros() + " " + new BigDecimal(0.1).round(new MathContext(20)).toPlainString());
        try {
            BigDecimal.ONE.divide(BigDecimal.valueOf(3));
        } catch (ArithmeticException e) {
            System.out.println(e.getMessage());
        }
        System.out.println(String.format("No. %06d / %04X / %+.1f%% / %b", 421, 48879, 2.25, tax.signum() > 0));
        System.out.println("%s owes %.3e".formatted("Acme", net.doubleValue()));
    }
}
