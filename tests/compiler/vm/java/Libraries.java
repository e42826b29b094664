import static java.math.RoundingMode.*;

import com.google.common.math.IntMath;
import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.Arrays;
import org.apache.commons.codec.digest.MurmurHash3;

/** Real library code, from the class path. */
public class Libraries {
    public static void main(String[] args) {
        RoundingMode[] modes = {UP, DOWN, CEILING, FLOOR, HALF_UP, HALF_DOWN, HALF_EVEN};
        byte[] data = new byte[64];
        long seed = 1;
        for (int i = 0; i < 60; i++) {
            seed = seed * 6364136223846793005L + 1442695040888963407L;
            long big = (seed >>> 1 + i % 50) + 1;
            int small = (int) (seed >>> 40) + 1;
            RoundingMode mode = modes[i % modes.length];
            data[i] = (byte) (seed >> 33);
            long sum = IntMath.gcd(small, i * 30) + IntMath.sqrt(small, mode) + IntMath.log10(small, mode);
            sum = sum * 31 + IntMath.divide(-small, i + 1, mode) + IntMath.binomial(i, i / 3) + IntMath.pow(small, i);
            sum = sum * 31 + LongMath.gcd(big, small) + LongMath.sqrt(big, mode) + LongMath.log2(big, mode);
            sum = sum * 31 + LongMath.saturatedMultiply(big, small) + LongMath.binomial(i + 20, i / 2);
            sum = sum * 31 + MurmurHash3.hash32x86(data, 0, i, small) + Arrays.hashCode(MurmurHash3.hash128x64(data, 0, i, 7));
            System.out.println(sum + " " + IntMath.isPrime(small | 1));
        }
        System.out.println(LongMath.isPrime((1L << 61) - 1));
        try {
            IntMath.checkedMultiply(1 << 20, 1 << 20);
        } catch (ArithmeticException e) {
            System.out.println(e);
        }
    }
}
