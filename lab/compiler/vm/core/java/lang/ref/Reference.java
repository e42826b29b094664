package java.lang.ref;

/** There is no collector, so only `clear` clears a reference. */
public abstract class Reference<T> {
    private T referent;

    Reference(T referent) { this.referent = referent; }

    public T get() { return referent; }
    public void clear() { referent = null; }
    public final boolean refersTo(T object) { return referent == object; }
    public static void reachabilityFence(Object object) {}
}
