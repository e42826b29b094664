package jitlab.vm;

/** The constant labels of a switch that also has patterns. */
public final class SwitchLabels {
    public static boolean matches(Object value, String label) { return label.equals(value); }

    public static boolean matches(Object value, int label) {
        return value instanceof Number number ? number.intValue() == label : value instanceof Character c && c == label;
    }

    public static boolean matches(Object value, Class<?> type, String name) {
        return type.isInstance(value) && ((Enum<?>) value).name().equals(name);
    }
}
