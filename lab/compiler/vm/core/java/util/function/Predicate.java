package java.util.function;

public interface Predicate<T> {
    boolean test(T value);

    default Predicate<T> negate() {
        return new Predicate<T>() {
            public boolean test(T value) { return !Predicate.this.test(value); }
        };
    }
}
