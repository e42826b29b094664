package java.lang;

import java.io.PrintStream;

public final class System {
    public static final PrintStream out = new PrintStream(1);
    public static final PrintStream err = new PrintStream(2);

    private System() {}

    public static native void arraycopy(Object source, int from, Object target, int to, int length);
    public static native int identityHashCode(Object object);
    public static native void exit(int status);
    public static native long nanoTime();
    public static long currentTimeMillis() { return nanoTime() / 1_000_000; }
    public static String lineSeparator() { return "\n"; }
    public static void gc() {}
}
