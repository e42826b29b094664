import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;

/** Each access mode on each type, beside plain accesses to the same fields, and then with wrong types. */
public class Handles {
    static class Base { int i; long l; String s; Object o; Runnable r; int[] a; byte b; }
    static class Derived extends Base { int j; }

    static final VarHandle I, L, S, O, A;
    static VarHandle changing;
    static long digest;

    static {
        try {
            I = MethodHandles.lookup().findVarHandle(Base.class, "i", int.class);
            L = MethodHandles.lookup().findVarHandle(Base.class, "l", long.class);
            S = MethodHandles.lookup().findVarHandle(Base.class, "s", String.class);
            O = MethodHandles.lookup().findVarHandle(Base.class, "o", Object.class);
            A = MethodHandles.lookup().findVarHandle(Base.class, "a", int[].class);
            changing = MethodHandles.lookup().findVarHandle(Base.class, "i", int.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static void mix(long value) { digest = digest * 31 + value; }
    static void mix(boolean value) { mix(value ? 1 : 2); }

    static void ints(VarHandle h, Derived p, int k) {
        p.i = -k;
        mix((int) h.get(p));
        int before = p.i;
        h.set(p, k);
        mix(before * 3 + p.i);
        h.setVolatile(p, k + 1);
        mix((int) h.getVolatile(p));
        mix(h.compareAndSet(p, k + (k & 1), 7));
        mix(h.weakCompareAndSet(p, 7, k));
        mix((int) h.compareAndExchange(p, k, k));
        mix((int) h.compareAndExchange(p, k, -1));
        mix((int) h.getAndSet(p, Integer.MAX_VALUE));
        mix((int) h.getAndAdd(p, k) + k + p.i);
    }

    static void longs(Base p, int k) {
        long big = (long) k << 33;
        L.set(p, big);
        mix(L.compareAndSet(p, 0L, 1L));
        mix(L.weakCompareAndSet(p, big, ~big));
        mix((long) L.compareAndExchange(p, ~big, big + 1));
        mix((long) L.getAndAdd(p, -k));
        L.getAndAdd(p, 1);
        mix((long) L.getAndSet(p, big) + p.l);
        L.setVolatile(p, 1L << 40);
        mix((long) L.get(p) + (long) L.getVolatile(p));
    }

    static void references(Base p, String text) {
        S.set(p, text);
        mix(S.compareAndSet(p, "even", null));
        mix(S.weakCompareAndSet(p, null, "other"));
        mix(((String) S.compareAndExchange(p, text, text)).length());
        mix(((String) S.getAndSet(p, "x")).length() + p.s.length());
        O.setVolatile(p, p);
        mix(O.compareAndExchange(p, p, p) == O.getVolatile(p));
        A.set(p, new int[text.length()]);
        mix(((int[]) A.get(p)).length);
    }

    static void locals(int k) {
        Base p = new Base(), inner = new Base();
        p.i = k;
        inner.i = 5;
        I.getAndAdd(p, 2);
        O.set(p, inner);
        ((Base) p.o).i += p.i;
        mix(inner.i + new WeakReference<>(inner).get().i);
        int sum = 0;
        for (int trip = 0; trip < 3; trip++) {
            sum += p.i;
            I.compareAndSet(p, k + 2 + trip, k + 3 + trip);
        }
        mix(sum);
    }

    static class Empty extends WeakReference<Object> {
        Empty(Object referent) { super(referent); }
        @Override public Object get() { return null; }
    }

    static boolean isCleared(WeakReference<Object> reference) { return reference.get() == null; }

    interface Attempt { Object on(VarHandle h, Object p, Object v); }

    /** Right for long enough to be compiled, then wrong, then both while it is compiled again. */
    static void misuse(Attempt attempt, VarHandle right, Object value, VarHandle h, Object p, Object v) {
        Base base = new Base();
        for (int k = 0; k < 60; k++) {
            attempt.on(right, base, value);
            if (k < 30) continue;
            String outcome;
            try {
                outcome = "" + attempt.on(h, p, v);
            } catch (RuntimeException e) {
                outcome = e.getClass().getName();
            }
            if (k == 30 || k == 59) System.out.println(outcome);
        }
    }

    static void misuses() throws ReflectiveOperationException {
        Base p = new Base();
        VarHandle r = MethodHandles.lookup().findVarHandle(Base.class, "r", Runnable.class);
        VarHandle b = MethodHandles.lookup().findVarHandle(Base.class, "b", byte.class);
        VarHandle j = MethodHandles.lookup().findVarHandle(Derived.class, "j", int.class);
        misuse((h, q, v) -> h.getAndSet(q, v), S, "s", S, "no holder", "s");
        misuse((h, q, v) -> h.getAndSet(q, v), S, "s", S, null, "s");
        misuse((h, q, v) -> h.getAndSet(q, v), S, "s", null, p, "s");
        misuse((h, q, v) -> h.getAndSet(q, v), S, "s", S, p, 1);
        misuse((h, q, v) -> h.getAndSet(q, v), S, "s", r, p, "s");
        misuse((h, q, v) -> h.getAndSet(q, v), S, "s", I, p, 3);
        misuse((h, q, v) -> h.compareAndSet(q, v, null), S, "s", S, p, 1);
        misuse((h, q, v) -> (String) h.getAndSet(q, v), S, "s", O, p, 1);
        misuse((h, q, v) -> (int) h.getAndAdd(q, 200), I, null, b, p, null);
        misuse((h, q, v) -> (int) h.getAndAdd(q, 1), I, null, j, p, null);
        misuse((h, q, v) -> (int) h.get(q), I, null, L, p, null);
        misuse((h, q, v) -> (long) h.get(q), L, null, I, p, null);
        misuse((h, q, v) -> h.compareAndSet(q, 0, 1), I, null, L, p, null);
        System.out.println(p.i + " " + p.l + " " + p.s + " " + p.o + " " + p.r + " " + p.b);
        Derived derived = new Derived();
        misuse((h, q, v) -> (int) (changing = h).get(q) + (int) changing.getAndAdd(q, 5), I, null, j, derived, null);
        Attempt throughStatic = (h, q, v) -> (int) changing.getAndAdd(q, 5);
        misuse((h, q, v) -> throughStatic.on(changing = h, q, v), I, null, j, derived, null);
        System.out.println(derived.i + " " + derived.j);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Derived p = new Derived();
        for (int k = 0; k < 60; k++) {
            ints(I, p, k);
            longs(p, k);
            references(p, k % 2 == 0 ? "even" : "odd");
            locals(k);
            mix(isCleared(k < 50 ? new WeakReference<>(p) : new Empty(p)));
        }
        System.out.println(digest);
        misuses();
    }
}
