package java.util;

public final class Arrays {
    private Arrays() {}

    public static void fill(boolean[] array, boolean value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static boolean[] copyOf(boolean[] array, int length) { return copyOfRange(array, 0, length); }

    public static boolean[] copyOfRange(boolean[] array, int from, int to) {
        boolean[] copy = new boolean[to - from];
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(boolean[] a, boolean[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && a[i] == b[i]) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(boolean[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (boolean element : array) hash = 31 * hash + Boolean.hashCode(element);
        return hash;
    }

    public static String toString(boolean[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void fill(byte[] array, byte value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static byte[] copyOf(byte[] array, int length) { return copyOfRange(array, 0, length); }

    public static byte[] copyOfRange(byte[] array, int from, int to) {
        byte[] copy = new byte[to - from];
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(byte[] a, byte[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && a[i] == b[i]) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(byte[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (byte element : array) hash = 31 * hash + Byte.hashCode(element);
        return hash;
    }

    public static String toString(byte[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void fill(char[] array, char value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static char[] copyOf(char[] array, int length) { return copyOfRange(array, 0, length); }

    public static char[] copyOfRange(char[] array, int from, int to) {
        char[] copy = new char[to - from];
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(char[] a, char[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && a[i] == b[i]) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(char[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (char element : array) hash = 31 * hash + Character.hashCode(element);
        return hash;
    }

    public static String toString(char[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void fill(int[] array, int value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static int[] copyOf(int[] array, int length) { return copyOfRange(array, 0, length); }

    public static int[] copyOfRange(int[] array, int from, int to) {
        int[] copy = new int[to - from];
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(int[] a, int[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && a[i] == b[i]) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(int[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (int element : array) hash = 31 * hash + Integer.hashCode(element);
        return hash;
    }

    public static String toString(int[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void fill(long[] array, long value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static long[] copyOf(long[] array, int length) { return copyOfRange(array, 0, length); }

    public static long[] copyOfRange(long[] array, int from, int to) {
        long[] copy = new long[to - from];
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(long[] a, long[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && a[i] == b[i]) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(long[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (long element : array) hash = 31 * hash + Long.hashCode(element);
        return hash;
    }

    public static String toString(long[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void fill(double[] array, double value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static double[] copyOf(double[] array, int length) { return copyOfRange(array, 0, length); }

    public static double[] copyOfRange(double[] array, int from, int to) {
        double[] copy = new double[to - from];
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(double[] a, double[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && Double.compare(a[i], b[i]) == 0) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(double[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (double element : array) hash = 31 * hash + Double.hashCode(element);
        return hash;
    }

    public static String toString(double[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void fill(Object[] array, Object value) {
        for (int i = 0; i < array.length; i++) array[i] = value;
    }

    public static <T> T[] copyOf(T[] array, int length) { return copyOfRange(array, 0, length); }

    @SuppressWarnings("unchecked")
    public static <T> T[] copyOfRange(T[] array, int from, int to) {
        T[] copy = (T[]) java.lang.reflect.Array.newInstance(array.getClass().getComponentType(), to - from);
        System.arraycopy(array, from, copy, 0, Math.min(to, array.length) - from);
        return copy;
    }

    public static boolean equals(Object[] a, Object[] b) {
        if (a == null || b == null) return a == b;
        int i = 0;
        while (i < a.length && i < b.length && Objects.equals(a[i], b[i])) i++;
        return i == a.length && i == b.length;
    }

    public static int hashCode(Object[] array) {
        if (array == null) return 0;
        int hash = 1;
        for (Object element : array) hash = 31 * hash + Objects.hashCode(element);
        return hash;
    }

    public static String toString(Object[] array) {
        if (array == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < array.length; i++) text.append(i == 0 ? "" : ", ").append(array[i]);
        return text.append(']').toString();
    }

    public static void sort(int[] array) {
        for (int gap = array.length / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
            for (int next = gap; next < array.length; next++) {
                int moving = array[next];
                int hole = next;
                for (; hole >= gap && array[hole - gap] > moving; hole -= gap) array[hole] = array[hole - gap];
                array[hole] = moving;
            }
        }
    }

    public static void sort(long[] array) {
        for (int gap = array.length / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
            for (int next = gap; next < array.length; next++) {
                long moving = array[next];
                int hole = next;
                for (; hole >= gap && array[hole - gap] > moving; hole -= gap) array[hole] = array[hole - gap];
                array[hole] = moving;
            }
        }
    }
}
