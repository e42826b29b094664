package java.lang.invoke;

/** A handle on an instance field. Its methods are signature polymorphic: each takes its call site's types. */
public final class VarHandle {
    private int offset;
    private Class<?> holder;
    private Class<?> type;
    // Empty arrays of those two types. Compiled code tests an object as if to store it there.
    private Object holders;
    private Object contents;

    private VarHandle() {}

    public final native Object get(Object... arguments);
    public final native Object getVolatile(Object... arguments);
    public final native void set(Object... arguments);
    public final native void setVolatile(Object... arguments);
    public final native boolean compareAndSet(Object... arguments);
    public final native boolean weakCompareAndSet(Object... arguments);
    public final native Object compareAndExchange(Object... arguments);
    public final native Object getAndSet(Object... arguments);
    public final native Object getAndAdd(Object... arguments);
}
