package java.lang;

import java.util.Arrays;

public final class StringBuilder implements CharSequence, java.io.Serializable {
    private char[] chars;
    private int length;

    public StringBuilder() { this(32); }
    public StringBuilder(int capacity) { chars = new char[capacity]; }

    public StringBuilder(String text) {
        this();
        append(text.value);
    }

    public int length() { return length; }
    public char charAt(int index) { return chars[checked(index)]; }
    public void setCharAt(int index, char c) { chars[checked(index)] = c; }
    public String toString() { return new String(chars, 0, length); }
    public String substring(int start) { return substring(start, length); }
    public String substring(int start, int end) { return toString().substring(start, end); }
    public CharSequence subSequence(int start, int end) { return substring(start, end); }

    public StringBuilder append(String text) { return append((text == null ? "null" : text).value); }
    public StringBuilder append(Object value) { return append(String.valueOf(value)); }
    public StringBuilder append(CharSequence value) { return append(String.valueOf(value)); }
    public StringBuilder append(boolean value) { return append(Boolean.toString(value)); }
    public StringBuilder append(int value) { return append(Integer.toString(value)); }
    public StringBuilder append(long value) { return append(Long.toString(value)); }
    public StringBuilder append(float value) { return append(Float.toString(value)); }
    public StringBuilder append(double value) { return append(Double.toString(value)); }

    public StringBuilder append(char c) {
        makeRoom(1);
        chars[length++] = c;
        return this;
    }

    public StringBuilder append(char[] more) {
        makeRoom(more.length);
        System.arraycopy(more, 0, chars, length, more.length);
        length += more.length;
        return this;
    }

    public StringBuilder insert(int index, char c) { return insert(index, String.valueOf(c)); }
    public StringBuilder insert(int index, int value) { return insert(index, String.valueOf(value)); }

    public StringBuilder insert(int index, String text) {
        String rest = substring(index);
        length = index;
        return append(text).append(rest);
    }

    public StringBuilder deleteCharAt(int index) {
        System.arraycopy(chars, checked(index) + 1, chars, index, --length - index);
        return this;
    }

    public void setLength(int wanted) {
        if (wanted < 0) throw new StringIndexOutOfBoundsException("String index out of range: " + wanted);
        while (length < wanted) append('\0');
        length = wanted;
    }

    public StringBuilder reverse() {
        for (int i = 0; i < length / 2; i++) swap(i, length - 1 - i);
        // A surrogate pair keeps its order.
        for (int i = 1; i < length; i++) {
            if (chars[i - 1] >> 10 == 0xdc00 >> 10 && chars[i] >> 10 == 0xd800 >> 10) swap(i - 1, i++);
        }
        return this;
    }

    private void swap(int i, int j) {
        char first = chars[i];
        chars[i] = chars[j];
        chars[j] = first;
    }

    private void makeRoom(int more) {
        if (more > chars.length - length) chars = Arrays.copyOf(chars, 2 * length + more);
    }

    private int checked(int index) {
        if (index >= 0 && index < length) return index;
        throw new StringIndexOutOfBoundsException("index " + index + ", length " + length);
    }
}
