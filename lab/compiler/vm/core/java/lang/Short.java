package java.lang;

public final class Short extends Number implements Comparable<Short> {
    public static final Class<Short> TYPE = new Class<>("short");
    public static final short MIN_VALUE = -32768;
    public static final short MAX_VALUE = 32767;
    public static final int SIZE = 16;
    public static final int BYTES = 2;

    private final short value;

    public Short(short value) { this.value = value; }

    private static final class Cache {
        static final Short[] BOXES = new Short[256];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Short((short) (i - 128));
        }
    }

    public static Short valueOf(short value) {
        return value >= -128 && value < 128 ? Cache.BOXES[value + 128] : new Short(value);
    }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Short other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Short && compareTo((Short) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(short value) { return value; }
    public static int compare(short a, short b) { return a - b; }
    public static int toUnsignedInt(short value) { return value & 0xffff; }
    public static String toString(short value) { return Integer.toString(value); }
}
