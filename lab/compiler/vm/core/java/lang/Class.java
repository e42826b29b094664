package java.lang;

public final class Class<T> {
    private final String name;

    /** Only for primitive types. The runtime makes the other mirrors. */
    Class(String name) { this.name = name; }

    public String getName() { return name; }
    public boolean desiredAssertionStatus() { return false; }
    public boolean isArray() { return name.charAt(0) == '['; }
    public native boolean isPrimitive();
    public native boolean isInterface();
    public native boolean isAssignableFrom(Class<?> other);
    public native Class<? super T> getSuperclass();
    public boolean isInstance(Object object) { return object != null && isAssignableFrom(object.getClass()); }
    public String toString() { return isPrimitive() ? name : (isInterface() ? "interface " : "class ") + name; }

    public Class<?> getComponentType() {
        if (!isArray()) return null;
        Class<?>[] primitives = {
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class
        };
        int primitive = "ZBCSIJFD".indexOf(name.charAt(1));
        return primitive < 0 ? elementClass() : primitives[primitive];
    }

    /** Read from the name, which javac makes as `Outer$Member`, `Outer$1Local` or, with no name, `Outer$1`. */
    public String getSimpleName() {
        if (isArray()) return getComponentType().getSimpleName() + "[]";
        int start = Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1;
        while (start < name.length() && name.charAt(start) <= '9') start++;
        return name.substring(start);
    }

    @SuppressWarnings("unchecked")
    public T cast(Object object) {
        if (object == null || isInstance(object)) return (T) object;
        throw new ClassCastException("Cannot cast " + object.getClass().name + " to " + name);
    }

    private native Class<?> elementClass();
    native Enum<?>[] enumConstants();
}
