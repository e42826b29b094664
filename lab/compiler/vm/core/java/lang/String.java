package java.lang;

import java.util.Arrays;

public final class String implements CharSequence, Comparable<String>, java.io.Serializable {
    final char[] value;

    public String() { value = new char[0]; }
    public String(String other) { value = other.value; }
    public String(char[] chars) { this(chars, 0, chars.length); }

    public String(char[] chars, int start, int count) {
        if (start < 0 || count < 0 || count > chars.length - start) {
            throw new StringIndexOutOfBoundsException("offset " + start + ", count " + count + ", length " + chars.length);
        }
        value = new char[count];
        System.arraycopy(chars, start, value, 0, count);
    }

    public native String intern();
    public String toString() { return this; }
    public int length() { return value.length; }
    public boolean isEmpty() { return value.length == 0; }
    public char[] toCharArray() { return value.clone(); }
    public int hashCode() {
        int hash = 0;
        for (char c : value) hash = 31 * hash + c;
        return hash;
    }

    public char charAt(int index) {
        if (index >= 0 && index < value.length) return value[index];
        throw new StringIndexOutOfBoundsException("String index out of range: " + index);
    }

    public boolean equals(Object other) {
        return this == other || other instanceof String && Arrays.equals(value, ((String) other).value);
    }

    public int compareTo(String other) {
        for (int i = 0; i < value.length && i < other.value.length; i++) {
            if (value[i] != other.value[i]) return value[i] - other.value[i];
        }
        return value.length - other.value.length;
    }

    public boolean startsWith(String prefix) { return startsWith(prefix, 0); }
    public boolean endsWith(String suffix) { return startsWith(suffix, value.length - suffix.value.length); }
    public boolean contains(CharSequence part) { return indexOf(part.toString()) >= 0; }

    public boolean startsWith(String prefix, int start) {
        if (start < 0 || prefix.value.length > value.length - start) return false;
        for (char c : prefix.value) {
            if (c != value[start++]) return false;
        }
        return true;
    }

    public int indexOf(int c) { return indexOf(c, 0); }
    public int indexOf(String part) { return indexOf(part, 0); }

    public int indexOf(int c, int from) {
        for (int i = Math.max(from, 0); i < value.length; i++) {
            if (value[i] == c) return i;
        }
        return -1;
    }

    public int indexOf(String part, int from) {
        for (int i = Math.min(Math.max(from, 0), value.length); i <= value.length; i++) {
            if (startsWith(part, i)) return i;
        }
        return -1;
    }

    public int lastIndexOf(int c) {
        int i = value.length - 1;
        while (i >= 0 && value[i] != c) i--;
        return i;
    }

    public CharSequence subSequence(int start, int end) { return substring(start, end); }
    public String substring(int start) { return substring(start, value.length); }

    public String substring(int start, int end) {
        if (start >= 0 && start <= end && end <= value.length) return new String(value, start, end - start);
        throw new StringIndexOutOfBoundsException("begin " + start + ", end " + end + ", length " + value.length);
    }

    public String trim() {
        int start = 0;
        int end = value.length;
        while (start < end && value[start] <= ' ') start++;
        while (start < end && value[end - 1] <= ' ') end--;
        return substring(start, end);
    }

    public String concat(String other) { return new StringBuilder(this).append(other.value).toString(); }

    public String repeat(int count) {
        if (count < 0) throw new IllegalArgumentException("count is negative: " + count);
        StringBuilder text = new StringBuilder();
        while (count-- > 0) text.append(value);
        return text.toString();
    }

    public String replace(char old, char replacement) {
        String copy = new String(value);
        for (int i = 0; i < value.length; i++) copy.value[i] = value[i] == old ? replacement : value[i];
        return copy;
    }

    public String toUpperCase() {
        String copy = new String(value);
        for (int i = 0; i < value.length; i++) copy.value[i] = Character.toUpperCase(value[i]);
        return copy;
    }

    public String toLowerCase() {
        String copy = new String(value);
        for (int i = 0; i < value.length; i++) copy.value[i] = Character.toLowerCase(value[i]);
        return copy;
    }

    public static String valueOf(Object object) { return object == null ? "null" : object.toString(); }
    public static String valueOf(char[] chars) { return new String(chars); }
    public static String valueOf(boolean value) { return Boolean.toString(value); }
    public static String valueOf(char value) { return Character.toString(value); }
    public static String valueOf(int value) { return Integer.toString(value); }
    public static String valueOf(long value) { return Long.toString(value); }
    public static String valueOf(float value) { return Float.toString(value); }
    public static String valueOf(double value) { return Double.toString(value); }
}
