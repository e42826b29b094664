package java.lang;

public final class Float extends Number implements Comparable<Float> {
    public static final Class<Float> TYPE = new Class<>("float");
    public static final float POSITIVE_INFINITY = 1 / 0f;
    public static final float NEGATIVE_INFINITY = -1 / 0f;
    public static final float NaN = 0 / 0f;
    public static final float MIN_VALUE = 0x1p-149f;
    public static final float MIN_NORMAL = 0x1p-126f;
    public static final float MAX_VALUE = 0x1.fffffep127f;
    public static final int SIZE = 32;
    public static final int BYTES = 4;

    private final float value;

    public Float(float value) { this.value = value; }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Float other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Float && compareTo((Float) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(float value) { return floatToIntBits(value); }
    public static Float valueOf(float value) { return new Float(value); }
    public static native String toString(float value);

    public static native int floatToRawIntBits(float value);
    public static native float intBitsToFloat(int bits);
    public static int floatToIntBits(float value) { return isNaN(value) ? 0x7fc00000 : floatToRawIntBits(value); }

    public boolean isNaN() { return isNaN(value); }
    public static boolean isNaN(float value) { return value != value; }
    public static boolean isInfinite(float value) { return Math.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(float value) { return Math.abs(value) < POSITIVE_INFINITY; }
    public static float min(float a, float b) { return Math.min(a, b); }
    public static float max(float a, float b) { return Math.max(a, b); }
    public static float sum(float a, float b) { return a + b; }

    public static int compare(float a, float b) {
        return a < b ? -1 : a > b ? 1 : Integer.compare(floatToIntBits(a), floatToIntBits(b));
    }
}
