package everyday;

import java.math.*;
import java.util.*;

/** Money in BigDecimal, printed with String.format. */
public class Mortgage {
    public static void main(String[] args) {
        BigDecimal balance = new BigDecimal("250000.00"), rate = new BigDecimal("0.0425").divide(BigDecimal.valueOf(12), MathContext.DECIMAL64);
        for (int month = 1; month <= 360; month++) {
            BigDecimal interest = balance.multiply(rate).setScale(2, RoundingMode.HALF_EVEN);
            balance = balance.add(interest).subtract(new BigDecimal("1229.85"));
            if (month % 90 == 0) System.out.println(String.format(Locale.US, "%03d %,12.2f %-8s|", month, balance, interest));
        }
        System.out.printf("%x %5b %c %.3e %+d%n", 48879, true, 'z', 12345.678, 7);
    }
}
