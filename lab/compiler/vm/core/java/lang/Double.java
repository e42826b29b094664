package java.lang;

public final class Double extends Number implements Comparable<Double> {
    public static final Class<Double> TYPE = new Class<>("double");
    public static final double POSITIVE_INFINITY = 1 / 0.0;
    public static final double NEGATIVE_INFINITY = -1 / 0.0;
    public static final double NaN = 0 / 0.0;
    public static final double MIN_VALUE = 0x1p-1074;
    public static final double MIN_NORMAL = 0x1p-1022;
    public static final double MAX_VALUE = 0x1.fffffffffffffp1023;
    public static final int SIZE = 64;
    public static final int BYTES = 8;

    private final double value;

    public Double(double value) { this.value = value; }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Double other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Double && compareTo((Double) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(double value) { return Long.hashCode(doubleToLongBits(value)); }
    public static Double valueOf(double value) { return new Double(value); }
    public static native String toString(double value);

    public static native long doubleToRawLongBits(double value);
    public static native double longBitsToDouble(long bits);
    public static long doubleToLongBits(double value) { return isNaN(value) ? 0x7ff8000000000000L : doubleToRawLongBits(value); }

    public boolean isNaN() { return isNaN(value); }
    public static boolean isNaN(double value) { return value != value; }
    public static boolean isInfinite(double value) { return Math.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(double value) { return Math.abs(value) < POSITIVE_INFINITY; }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }
    public static double sum(double a, double b) { return a + b; }

    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }
}
