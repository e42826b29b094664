import java.util.*;
import org.apache.commons.lang3.*;
import org.apache.commons.lang3.builder.*;
import org.apache.commons.lang3.math.*;
import org.apache.commons.lang3.time.*;
import org.apache.commons.lang3.tuple.*;

/** Cleans up and compares form input with commons-lang3. */
public class Lang3 {
    public static void main(String[] args) {
        String[] names = {"  ada   LOVELACE ", "grace hopper", "Émile  baudot", "", "alan m. turing"};
        String[] amounts = {"12", "0x1F", "3.50", "1e3", "many", "9000000000"};
        long check = 0;
        String last = "";
        for (int i = 0; i < 3000; i++) {
            String name = StringUtils.capitalize(StringUtils.normalizeSpace(names[i % names.length]).toLowerCase(Locale.ROOT));
            String amount = amounts[i % amounts.length];
            Number number = NumberUtils.isCreatable(amount) ? NumberUtils.createNumber(amount) : NumberUtils.toInt(amount, -1);
            Pair<String, Number> row = Pair.of(StringUtils.defaultIfBlank(StringUtils.abbreviate(name, 10), "nobody"), number);
            check += new HashCodeBuilder().append(row.getLeft()).append(number.longValue()).toHashCode();
            check += new CompareToBuilder().append(name, last).toComparison() + Range.between(0, 99).fit(number.intValue());
            check += Fraction.getFraction(i % 7 + 1, 12).add(Fraction.ONE_THIRD).getDenominator();
            last = StringUtils.join(ArrayUtils.add(StringUtils.split(name), StringUtils.leftPad(amount, 6, '.')), '/')
                    + " " + DurationFormatUtils.formatDuration(i * 61_000L, "HH:mm");
            if (i % 701 == 0) System.out.println(row + " " + last);
        }
        System.out.println(check);
    }
}
