import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.function.*;

/** What the language and the core library do, apart from arithmetic. */
public class Language {
    interface Action { void run() throws Exception; }
    interface Marker {}
    interface Source<T> { T get(); }
    interface Text { String get(); }
    interface Both extends Source<String>, Text {}
    interface Greeter { Object NOTE = note("Greeter"); default String greet() { return "hello"; } }
    interface Plain { Object NOTE = note("Plain"); }
    enum Color { RED, GREEN { public String toString() { return "green"; } } }
    record Point(int x, long y, double z, String name, boolean on, char mark, byte small, float ratio) {}

    static class Base { static { note("Base"); } String name() { return "base"; } }
    static class Derived extends Base implements Plain, Greeter, Cloneable {
        static final String CONSTANT = "constant";
        static { note("Derived"); }
        int count;
        long total;
        double ratio;
        String label;
        String name() { return "derived of " + super.name(); }
        Derived copy() throws CloneNotSupportedException { return (Derived) clone(); }
    }
    static class Secretive { private static Object NOTE = "private"; }
    static class Heir extends Secretive implements Plain {}
    static class Broken { static int value = 1; static { if (read() == 1) throw new IllegalStateException("broken"); } }
    static class Resource implements AutoCloseable {
        public void close() { throw new IllegalStateException("close"); }
    }

    static int read() { return Broken.value; }
    static Object note(Object what) { System.out.println(what); return what; }
    static int recurse(int n) { return recurse(n + 1) + 1; }
    static long twice(long n) { return 2 * n; }

    static void fails(boolean withMessage, Action action) {
        try {
            action.run();
            note("no exception");
        } catch (Throwable e) {
            note(withMessage ? e + " " + e.getCause() + Arrays.toString(e.getSuppressed()) : e.getClass().getName());
        }
    }

    static void initialization() {
        note(Derived.CONSTANT + new Derived[1].length);
        note(new Derived().name() + new Derived().greet());
        note(Heir.NOTE);
        fails(true, Language::read);
        fails(false, Language::read);
    }

    static void exceptions() {
        int[] none = null;
        Object[] strings = new String[2];
        fails(false, () -> note(none[0]));
        fails(false, () -> note(none.length));
        fails(false, () -> { throw null; });
        fails(false, () -> { synchronized (strings[0]) { note("locked"); } });
        fails(false, () -> note((String) (Object) 1));
        fails(false, () -> recurse(0));
        fails(false, () -> "abc".charAt(3));
        fails(true, () -> strings[0] = 1);
        fails(true, () -> strings[-1] = "");
        fails(true, () -> note(new int[0][-2]));
        fails(true, () -> { try (Resource r = new Resource()) { throw new Exception("body", new Error()); } });
        fails(false, () -> System.arraycopy(new Object[] {"a", 1}, 0, strings, 0, 2));
        fails(false, () -> System.arraycopy(new int[1], 0, new long[1], 0, 1));
        fails(false, () -> System.arraycopy(strings, 1, strings, 0, 2));
        fails(true, () -> Color.valueOf("BLUE"));
        note(Arrays.toString(strings));
    }

    static void lambdas() {
        long big = 1L << 40;
        int small = 3;
        Function<Integer, Long> widened = Language::twice;
        ToLongFunction<Character> unboxed = Language::twice;
        IntFunction<Object> boxed = Language::twice;
        Function<String, StringBuilder> made = StringBuilder::new;
        IntFunction<int[]> array = int[]::new;
        Consumer<Long> dropped = Language::twice;
        ToDoubleFunction<String> unbound = String::length;
        IntSupplier generic = ((Supplier<Integer>) () -> 4)::get;
        Both both = (Both & Marker & Serializable) () -> "both" + big + small;
        dropped.accept(1L);
        note(widened.andThen(n -> n + big).apply(4) + " " + unboxed.applyAsLong('a') + " " + boxed.apply(5));
        note(made.apply("abc").reverse() + " " + array.apply(2).length + unbound.applyAsDouble("four") + generic.getAsInt());
        note(((Source<String>) both).get() + ((Text) both).get() + (both instanceof Marker) + (both instanceof Serializable));
    }

    static void objects() throws Exception {
        Point point = new Point(1, -2, 0.5, "p", true, 'c', (byte) -1, 1.5f);
        note(point + " " + point.hashCode() + point.equals(new Point(1, -2, 0.5, "p", true, 'c', (byte) -1, 1.5f)));
        note(point.equals(null) + " " + point.equals(new Point(1, -2, 0.5, null, true, 'c', (byte) -1, 1.5f)));
        switch (Color.valueOf("GREEN")) { case RED -> note("red"); case GREEN -> note(Arrays.toString(Color.values())); }
        switch ("BB") { case "Aa" -> note("Aa"); case "BB" -> note("BB"); default -> note("neither"); }
        note(int[][].class.getName() + int[][].class.getSimpleName() + Point.class.getSimpleName() + Marker.class + int.class);
        note(Base.class.isInstance(new Derived()) + " " + (new String[0][0] instanceof Object[][]) + Derived.class.getSuperclass());
        note((Integer.valueOf(127) == Integer.valueOf(127)) + " " + ("ab" == new String("ab").intern()));
        note("\1\2 é\0😀" + 'x' + (short) 1 + null + new StringBuilder("a😀b").reverse() + '\ud800' + "😀".length());
        note(" Trim me ".trim().toUpperCase().replace('M', 'W').repeat(2).substring(1).indexOf("WE", 6));
        long[][][] cube = new long[2][3][];
        long[] row = cube[1][2] = new long[] {5, 3, 9, -1, 4};
        Derived derived = new Derived();
        note(row[0]++ + (derived.total += 2) + derived.count++ + ((new int[1][1])[0][0] = 2) + derived.copy().total);
        Arrays.sort(row);
        note(Arrays.toString(Arrays.copyOf(row.clone(), 6)) + cube[0][0] + new WeakReference<>("weak").get());
    }

    static void handles() throws Exception {
        VarHandle count = MethodHandles.lookup().findVarHandle(Derived.class, "count", int.class);
        VarHandle total = MethodHandles.lookup().findVarHandle(Derived.class, "total", long.class);
        VarHandle ratio = MethodHandles.lookup().findVarHandle(Derived.class, "ratio", double.class);
        VarHandle label = MethodHandles.lookup().findVarHandle(Derived.class, "label", String.class);
        Derived d = new Derived();
        count.set(d, Integer.MAX_VALUE);
        total.setVolatile(d, 5);
        note(count.getAndAdd(d, 1) + " " + (long) count.get(d) + total.getAndSet(d, (Object) 7L) + d.total);
        note(label.compareAndSet(d, null, "a") + " " + label.compareAndSet(d, "b", "c") + label.compareAndExchange(d, "a", "z"));
        note(ratio.compareAndSet(d, -0.0, 1.0) + d.label);
        fails(false, () -> label.set(d, new Object()));
        fails(false, () -> count.set(d, 1L));
        fails(false, () -> count.get((Derived) null));
        fails(false, () -> count.get(new Object()));
        fails(false, () -> MethodHandles.lookup().findVarHandle(Derived.class, "count", long.class));
    }

    public static void main(String[] args) throws Exception {
        initialization();
        exceptions();
        lambdas();
        objects();
        handles();
    }
}
