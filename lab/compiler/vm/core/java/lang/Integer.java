package java.lang;

public final class Integer extends Number implements Comparable<Integer> {
    public static final Class<Integer> TYPE = new Class<>("int");
    public static final int MIN_VALUE = 1 << 31;
    public static final int MAX_VALUE = ~MIN_VALUE;
    public static final int SIZE = 32;
    public static final int BYTES = 4;

    private final int value;

    public Integer(int value) { this.value = value; }

    private static final class Cache {
        static final Integer[] BOXES = new Integer[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Integer(i - 128);
        }
    }

    public static Integer valueOf(int value) {
        return value >= -128 && value < 128 ? Cache.BOXES[value + 128] : new Integer(value);
    }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Integer && compareTo((Integer) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(int value) { return value; }
    public static int compare(int a, int b) { return a < b ? -1 : a == b ? 0 : 1; }
    public static int compareUnsigned(int a, int b) { return compare(a + MIN_VALUE, b + MIN_VALUE); }
    public static int signum(int value) { return compare(value, 0); }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
    public static int sum(int a, int b) { return a + b; }

    public static int rotateLeft(int bits, int distance) { return bits << distance | bits >>> -distance; }
    public static int rotateRight(int bits, int distance) { return bits >>> distance | bits << -distance; }
    public static int lowestOneBit(int bits) { return bits & -bits; }
    public static int highestOneBit(int bits) { return bits == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(bits); }
    public static int numberOfTrailingZeros(int bits) { return bitCount(lowestOneBit(bits) - 1); }
    public static int bitCount(int bits) { return Long.bitCount(toUnsignedLong(bits)); }
    public static int numberOfLeadingZeros(int bits) { return Long.numberOfLeadingZeros(toUnsignedLong(bits)) - 32; }
    public static int reverse(int bits) { return (int) (Long.reverse(bits) >>> 32); }
    public static int reverseBytes(int bits) { return rotateLeft(bits & 0xff00ff00, 8) | rotateRight(bits & 0xff00ff, 8); }

    public static long toUnsignedLong(int value) { return value & 0xffffffffL; }
    public static int divideUnsigned(int a, int b) { return (int) (toUnsignedLong(a) / toUnsignedLong(b)); }
    public static int remainderUnsigned(int a, int b) { return (int) (toUnsignedLong(a) % toUnsignedLong(b)); }

    public static String toString(int value) { return Long.toString(value, 10); }
    public static String toString(int value, int radix) { return Long.toString(value, radix); }
    public static String toUnsignedString(int value) { return Long.toString(toUnsignedLong(value)); }
    public static String toHexString(int value) { return Long.toString(toUnsignedLong(value), 16); }
    public static String toOctalString(int value) { return Long.toString(toUnsignedLong(value), 8); }
    public static String toBinaryString(int value) { return Long.toString(toUnsignedLong(value), 2); }

    public static Integer valueOf(String text) { return parseInt(text); }
    public static int parseInt(String text) { return parseInt(text, 10); }
    public static int parseInt(String text, int radix) { return (int) Long.parse(text, radix, MIN_VALUE); }
}
