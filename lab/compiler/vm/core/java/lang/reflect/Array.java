package java.lang.reflect;

public final class Array {
    private Array() {}

    public static native Object newInstance(Class<?> element, int length);
}
