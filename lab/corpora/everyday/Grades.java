package everyday;

import java.text.*;
import java.util.*;

/** Reads with a Scanner, and reports with number and message formats. */
public class Grades {
    public static void main(String[] args) {
        DoubleSummaryStatistics marks = new DoubleSummaryStatistics();
        try (Scanner scanner = new Scanner("ann 71 bo 88 cy 93 ".repeat(40))) {
            while (scanner.hasNext()) marks.accept(scanner.next().length() + scanner.nextInt());
        }
        DecimalFormat format = new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.US));
        System.out.println(format.format(marks.getSum()) + " " + NumberFormat.getPercentInstance(Locale.US).format(marks.getAverage() / 100));
        System.out.println(MessageFormat.format("{0} marks, the best {1}", marks.getCount(), marks.getMax()));
        System.out.println(String.format(Locale.GERMANY, "%,.1f", marks.getSum()));
    }
}
