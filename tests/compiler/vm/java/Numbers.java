/** Every arithmetic instruction, and the core library's numeric methods, on edge values. */
public class Numbers {
    static final int[] INTS = {0, 1, -1, 7, -33, 65535, 0x1000001, Integer.MIN_VALUE, Integer.MAX_VALUE};
    static final long[] LONGS = {0, 1, -1, 65, -1L << 32, 0x20000020000001L, Long.MIN_VALUE, Long.MAX_VALUE};
    static final double[] DOUBLES = {
        0, -0.0, 1, -1, 0.5, -2.5, 3, 0.49999999999999994, 1e10, -1e19, 1e300, 0x1p52 - 0.5, Double.MIN_VALUE,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    static void print(long... values) {
        for (long value : values) {
            System.out.print(value);
            System.out.print(" ");
        }
        System.out.println();
    }

    static void bits(double... values) {
        long hash = 0;
        for (double value : values) hash = hash * 31 + Double.hashCode(value);
        System.out.println(hash);
    }

    static void attempt(java.util.function.LongSupplier computation) {
        try {
            System.out.println(computation.getAsLong());
        } catch (ArithmeticException | NumberFormatException e) {
            System.out.println(e);
        }
    }

    static int flags(boolean... conditions) {
        int flags = 0;
        for (boolean condition : conditions) flags = flags * 2 + (condition ? 1 : 0);
        return flags;
    }

    public static void main(String[] args) {
        for (int a : INTS) {
            print(-a, (byte) a, (char) a, (short) a, Integer.bitCount(a), Integer.reverse(a), Integer.reverseBytes(a));
            print(Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a), Integer.highestOneBit(a));
            bits((float) a, a);
            System.out.println(Integer.toHexString(a) + " " + Integer.toBinaryString(a) + " " + Integer.toString(a, 36));
            for (int b : INTS) {
                bits(a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b, a >>> b, Integer.rotateLeft(a, b));
                print(flags(a < b, a <= b, a == b, a != b, a >= b, a > b), Integer.compareUnsigned(a, b));
                attempt(() -> a / b + 3L * (a % b) + Math.floorMod(a, b) + Integer.divideUnsigned(a, b));
                attempt(() -> Math.multiplyExact(a, b));
            }
        }
        for (long a : LONGS) {
            print(-a, (int) a, Long.reverse(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a));
            bits((float) a, a);
            System.out.println(Long.toUnsignedString(a) + " " + Long.toOctalString(a) + " " + Long.parseLong("" + a));
            for (long b : LONGS) {
                print(a + b ^ a - b ^ a * b, (a & b) + 3 * (a | b), a << b ^ a >> b, a >>> b, flags(a < b, a == b));
                attempt(() -> a / b + 3 * (a % b) + Math.floorDiv(a, b) + Long.remainderUnsigned(a, b));
                attempt(() -> Math.addExact(a, b));
                attempt(() -> Math.subtractExact(a, b));
                attempt(() -> Math.multiplyExact(a, b));
            }
        }
        for (double a : DOUBLES) {
            float x = (float) a;
            print((int) a, (long) a, (int) x, (long) x, Math.round(a), Math.round(x), Float.floatToIntBits(-x));
            bits(-a, Math.abs(a), Math.floor(a), Math.ceil(a), Math.rint(a), Math.sqrt(a), Math.signum(a));
            bits((float) Math.log(a), (float) Math.exp(a), (float) Math.sin(a), (float) Math.atan(a));
            for (double b : DOUBLES) {
                float y = (float) b;
                bits(a + b, a - b, a * b, a / b, a % b, Math.min(a, b), Math.max(a, b), (float) Math.pow(a, b));
                bits(x + y, x - y, x * y, x / y, x % y, Math.min(x, y), Math.max(x, y));
                print(flags(a < b, a > b, a == b, x < y, x > y, x == y), Double.compare(a, b), Float.compare(x, y));
            }
        }
        for (double a : new double[] {-0.0, 100, 0.001, 1e-4, 9999999, 1e7, 123456.789, 1 / 3.0, 1e100, 4.9e-324}) {
            System.out.println(a + " " + (float) a);
        }
        System.out.println(Float.MIN_VALUE + " " + Float.MAX_VALUE + " " + Double.MAX_VALUE + " " + Double.NaN);
        for (String text : new String[] {"", "-", "+7", "1x", "2147483647", "2147483648", "-2147483648", null}) {
            attempt(() -> Integer.parseInt(text));
        }
    }
}
