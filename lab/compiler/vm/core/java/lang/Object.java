package java.lang;

public class Object {
    public final native Class<?> getClass();
    public int hashCode() { return System.identityHashCode(this); }
    public boolean equals(Object other) { return this == other; }
    public String toString() { return getClass().getName() + '@' + Integer.toHexString(hashCode()); }

    protected Object clone() throws CloneNotSupportedException {
        if (this instanceof Cloneable) return shallowCopy();
        throw new CloneNotSupportedException(getClass().getName());
    }

    private native Object shallowCopy();
}
