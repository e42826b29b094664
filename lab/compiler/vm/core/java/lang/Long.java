package java.lang;

public final class Long extends Number implements Comparable<Long> {
    public static final Class<Long> TYPE = new Class<>("long");
    public static final long MIN_VALUE = 1L << 63;
    public static final long MAX_VALUE = ~MIN_VALUE;
    public static final int SIZE = 64;
    public static final int BYTES = 8;

    private final long value;

    public Long(long value) { this.value = value; }

    private static final class Cache {
        static final Long[] BOXES = new Long[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Long(i - 128);
        }
    }

    public static Long valueOf(long value) {
        return value >= -128 && value < 128 ? Cache.BOXES[(int) value + 128] : new Long(value);
    }

    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Long other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Long && compareTo((Long) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(long value) { return (int) (value ^ value >>> 32); }
    public static int compare(long a, long b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int compareUnsigned(long a, long b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static int signum(long value) { return compare(value, 0); }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }
    public static long sum(long a, long b) { return a + b; }

    public static long rotateLeft(long bits, int distance) { return bits << distance | bits >>> -distance; }
    public static long rotateRight(long bits, int distance) { return bits >>> distance | bits << -distance; }
    public static long lowestOneBit(long bits) { return bits & -bits; }
    public static long highestOneBit(long bits) { return bits == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(bits); }
    public static int numberOfTrailingZeros(long bits) { return bitCount(lowestOneBit(bits) - 1); }

    public static int bitCount(long bits) {
        long pairs = bits - (bits >>> 1 & 0x5555555555555555L);
        long nibbles = (pairs & 0x3333333333333333L) + (pairs >>> 2 & 0x3333333333333333L);
        long bytes = nibbles + (nibbles >>> 4) & 0x0f0f0f0f0f0f0f0fL;
        return (int) (bytes * 0x0101010101010101L >>> 56);
    }

    public static int numberOfLeadingZeros(long bits) {
        for (int distance = 1; distance < SIZE; distance *= 2) bits |= bits >>> distance;
        return bitCount(~bits);
    }

    private static long swap(long bits, long mask, int width) { return (bits & mask) << width | bits >>> width & mask; }

    public static long reverseBytes(long bits) {
        return rotateLeft(swap(swap(bits, 0x00ff00ff00ff00ffL, 8), 0x0000ffff0000ffffL, 16), 32);
    }

    public static long reverse(long bits) {
        return reverseBytes(swap(swap(swap(bits, 0x5555555555555555L, 1), 0x3333333333333333L, 2), 0x0f0f0f0f0f0f0f0fL, 4));
    }

    public static long divideUnsigned(long a, long b) {
        if (b < 0) return compareUnsigned(a, b) < 0 ? 0 : 1;
        long nearly = (a >>> 1) / b << 1;
        return compareUnsigned(a - nearly * b, b) < 0 ? nearly : nearly + 1;
    }

    public static long remainderUnsigned(long a, long b) { return a - divideUnsigned(a, b) * b; }

    public static String toString(long value) { return toString(value, 10); }
    public static String toUnsignedString(long value) { return toUnsignedString(value, 10); }
    public static String toHexString(long value) { return toUnsignedString(value, 16); }
    public static String toOctalString(long value) { return toUnsignedString(value, 8); }
    public static String toBinaryString(long value) { return toUnsignedString(value, 2); }

    public static String toUnsignedString(long value, int radix) {
        if (value >= 0) return toString(value, radix);
        return toString(divideUnsigned(value, radix), radix).concat(toString(remainderUnsigned(value, radix), radix));
    }

    // Printing and parsing work on negative numbers, of which there is one more.
    public static String toString(long value, int radix) {
        if (radix < 2 || radix > 36) radix = 10;
        char[] text = new char[radix < 10 ? 65 : 20];
        int start = text.length;
        long rest = value < 0 ? value : -value;
        do {
            int digit = (int) -(rest % radix);
            text[--start] = (char) (digit + (digit < 10 ? '0' : 'a' - 10));
            rest /= radix;
        } while (rest != 0);
        if (value < 0) text[--start] = '-';
        return new String(text, start, text.length - start);
    }

    public static Long valueOf(String text) { return parseLong(text); }
    public static long parseLong(String text) { return parseLong(text, 10); }
    public static long parseLong(String text, int radix) { return parse(text, radix, MIN_VALUE); }

    static long parse(String text, int radix, long least) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        boolean negative = text.startsWith("-");
        int next = negative || text.startsWith("+") ? 1 : 0;
        long limit = negative ? least : least + 1;
        long negated = 0;
        do {
            int digit = next < text.length() ? Character.digit(text.charAt(next), radix) : -1;
            if (digit < 0 || negated < (limit + digit) / radix) {
                String base = radix == 10 ? "" : " under radix " + radix;
                throw new NumberFormatException("For input string: \"" + text + "\"" + base);
            }
            negated = negated * radix - digit;
        } while (++next < text.length());
        return negative ? negated : -negated;
    }
}
