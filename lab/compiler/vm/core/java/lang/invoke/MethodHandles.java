package java.lang.invoke;

public final class MethodHandles {
    private MethodHandles() {}

    public static Lookup lookup() { return new Lookup(); }

    public static final class Lookup {
        Lookup() {}

        public native VarHandle findVarHandle(Class<?> holder, String name, Class<?> type)
                throws NoSuchFieldException, IllegalAccessException;
    }
}
