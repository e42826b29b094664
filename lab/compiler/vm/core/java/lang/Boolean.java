package java.lang;

public final class Boolean implements Comparable<Boolean>, java.io.Serializable {
    public static final Class<Boolean> TYPE = new Class<>("boolean");
    public static final Boolean TRUE = new Boolean(true);
    public static final Boolean FALSE = new Boolean(false);

    private final boolean value;

    public Boolean(boolean value) { this.value = value; }

    public boolean booleanValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Boolean other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Boolean && compareTo((Boolean) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(boolean value) { return value ? 1231 : 1237; }
    public static Boolean valueOf(boolean value) { return value ? TRUE : FALSE; }
    public static int compare(boolean a, boolean b) { return a == b ? 0 : a ? 1 : -1; }
    public static String toString(boolean value) { return value ? "true" : "false"; }
}
