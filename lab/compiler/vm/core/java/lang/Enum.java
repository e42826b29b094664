package java.lang;

public abstract class Enum<E extends Enum<E>> implements Comparable<E>, java.io.Serializable {
    private final String name;
    private final int ordinal;

    protected Enum(String name, int ordinal) {
        this.name = name;
        this.ordinal = ordinal;
    }

    public final String name() { return name; }
    public final int ordinal() { return ordinal; }
    public String toString() { return name; }
    public final int compareTo(E other) { return ordinal - other.ordinal(); }

    public static <T extends Enum<T>> T valueOf(Class<T> type, String name) {
        if (name == null) throw new NullPointerException("Name is null");
        for (Enum<?> constant : type.enumConstants()) {
            if (constant.name.equals(name)) return type.cast(constant);
        }
        throw new IllegalArgumentException("No enum constant " + type.getName().replace('$', '.') + '.' + name);
    }
}
