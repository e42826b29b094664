package java.lang;

public final class Character implements Comparable<Character>, java.io.Serializable {
    public static final Class<Character> TYPE = new Class<>("char");
    public static final char MIN_VALUE = 0;
    public static final char MAX_VALUE = 0xffff;
    public static final int SIZE = 16;
    public static final int BYTES = 2;

    private final char value;

    public Character(char value) { this.value = value; }

    private static final class Cache {
        static final Character[] BOXES = new Character[128];

        static {
            for (int i = 0; i < BOXES.length; i++) BOXES[i] = new Character((char) i);
        }
    }

    public static Character valueOf(char value) {
        return value < 128 ? Cache.BOXES[value] : new Character(value);
    }

    public char charValue() { return value; }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Character other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Character && compareTo((Character) other) == 0; }
    public String toString() { return toString(value); }

    public static int hashCode(char value) { return value; }
    public static int compare(char a, char b) { return a - b; }
    public static String toString(char value) { return new String(new char[] {value}); }

    public static boolean isDigit(char c) { return ascii(c) >= '0' && c <= '9'; }
    public static boolean isUpperCase(char c) { return ascii(c) >= 'A' && c <= 'Z'; }
    public static boolean isLowerCase(char c) { return ascii(c) >= 'a' && c <= 'z'; }
    public static boolean isLetter(char c) { return isUpperCase(c) || isLowerCase(c); }
    public static boolean isLetterOrDigit(char c) { return isLetter(c) || isDigit(c); }
    public static boolean isWhitespace(char c) { return ascii(c) >= '\t' && c <= '\r' || c >= 0x1c && c <= ' '; }
    public static char toUpperCase(char c) { return isLowerCase(c) ? (char) (c - 'a' + 'A') : c; }
    public static char toLowerCase(char c) { return isUpperCase(c) ? (char) (c - 'A' + 'a') : c; }

    public static int digit(char c, int radix) {
        int digit = isDigit(c) ? c - '0' : isLetter(c) ? toLowerCase(c) - 'a' + 10 : -1;
        return digit < radix ? digit : -1;
    }

    public static char forDigit(int digit, int radix) {
        return digit < 0 || digit >= radix ? 0 : (char) (digit + (digit < 10 ? '0' : 'a' - 10));
    }

    /** There are no Unicode tables here, and an error is better than a wrong answer. */
    private static char ascii(char c) {
        if (c > 127) throw new UnsupportedOperationException("the core library classifies only ASCII characters");
        return c;
    }
}
