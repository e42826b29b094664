import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;

/** The tests look at accesses to `f`, `n` and array elements. */
public class Accesses {
    static final VarHandle F, N;

    static {
        try {
            F = MethodHandles.lookup().findVarHandle(Accesses.class, "f", Object.class);
            N = MethodHandles.lookup().findVarHandle(Accesses.class, "n", int.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static Object shared;
    static volatile int fence;
    Object f, g;
    int n;

    static void call() {}
    static VarHandle handle() { return F; }

    static Object load(Accesses p) { return p.f; }
    static Object loadElement(Object[] a, int i) { return a[i]; }
    static Object referent(WeakReference<Object> r) { return r.get(); }
    static void store(Accesses p, Object v) { p.f = v; }
    static void storeElement(Object[] a, int i, Object v) { a[i] = v; }
    static void storeStatic(Object v) { shared = v; }
    static void storeNull(Accesses p) { p.f = null; }
    static void storeNotNull(Accesses p, Object v) { if (v != null) p.f = v; }
    static void storeConstant(Accesses p) { p.f = "text"; }
    static void storeInt(Accesses p, int v) { p.n = v; }

    static Object get(Accesses p) { return F.get(p); }
    static Object getVolatile(Accesses p) { return F.getVolatile(p); }
    static void set(Accesses p, Object v) { F.set(p, v); }
    static void setVolatile(Accesses p, Object v) { F.setVolatile(p, v); }
    static boolean compareAndSet(Accesses p, Object e, Object v) { return F.compareAndSet(p, e, v); }
    static boolean weakCompareAndSet(Accesses p, Object e, Object v) { return F.weakCompareAndSet(p, e, v); }
    static Object compareAndExchange(Accesses p, Object e, Object v) { return F.compareAndExchange(p, e, v); }
    static Object getAndSet(Accesses p, Object v) { return F.getAndSet(p, v); }
    static Object getAndSetNull(Accesses p) { return F.getAndSet(p, null); }
    static Object getAndSetNotNull(Accesses p) { return F.getAndSet(p, "text"); }
    static Object getAndSetThrough(VarHandle h, Accesses p, Object v) { return h.getAndSet(p, v); }
    static int getAndAdd(Accesses p) { return (int) N.getAndAdd(p, 1); }

    static Object fresh(Object v) { var p = new Accesses(); p.f = v; return p; }
    static Object freshNull() { var p = new Accesses(); p.f = null; return p; }
    static Object freshElement(Object v, int i) { var a = new Object[9]; a[i] = v; return a; }
    static Object freshLoad() { var p = new Accesses(); shared = p; fence = 0; return p.f; }
    static Object freshAtomic(Object v) { var p = new Accesses(); F.getAndSet(p, v); return p; }
    static Object freshAfterCall(Object v) { var p = new Accesses(); call(); p.f = v; return p; }
    static Object freshAfterAllocation(Object v) { var p = new Accesses(); shared = new int[1]; p.f = v; return p; }
    static Object freshAfterRemovedAllocation(Object v) { var p = new Accesses(); p.f = new Object[] {v}[0]; return p; }
    static Object freshAfterBranch(Object v, boolean b) { var p = new Accesses(); if (b) fence = 0; p.f = v; return p; }
    static Object freshAfterCallOnOneSide(Object v, boolean b) { var p = new Accesses(); if (b) call(); p.f = v; return p; }
    static Object freshInLoop(Object v, int k) { var p = new Accesses(); while (k-- > 0) p.f = v; return p; }
    static Object freshInLoopThatCalls(Object v, int k) { var p = new Accesses(); while (k-- > 0) { p.f = v; call(); } return p; }
    static Object freshInLoopThatAllocates(Object v, int k) { var p = new Accesses(); while (k-- > 0) { p.f = v; shared = new int[1]; } return p; }
    static void freshOnEachTrip(Object v, int k) { while (k-- > 0) { var p = new Accesses(); p.f = v; shared = p; call(); } }

    // The fence keeps a load from being eliminated, and is no safepoint.
    static boolean loadLoad(Accesses p) { Object a = p.f; fence = 0; return a == p.f; }
    static Object loadStore(Accesses p, Object v) { Object a = p.f; p.f = v; return a; }
    static boolean loadAtomic(Accesses p, Object v) { return p.f == F.getAndSet(p, v); }
    static Object storeLoad(Accesses p, Object v) { p.f = v; fence = 0; return p.f; }
    static void storeStore(Accesses p, Object v, Object w) { p.f = v; p.f = w; }
    static void storeAtomic(Accesses p, Object v) { p.f = v; F.getAndSet(p, v); }
    static Object atomicLoad(Accesses p, Object v) { F.getAndSet(p, v); return p.f; }
    static void atomicStore(Accesses p, Object v) { F.getAndSet(p, v); p.f = v; }
    static void atomicAtomic(Accesses p, Object v) { F.getAndSet(p, v); F.compareAndSet(p, v, p); }
    static boolean weakWeak(Object v) { var r = new WeakReference<>(v); shared = r; fence = 0; Object a = r.get(); fence = 0; return a == r.get(); }
    static void storeCallStore(Accesses p, Object v) { p.f = v; call(); p.f = v; }
    static void storeAllocationStore(Accesses p, Object v) { p.f = v; shared = new int[1]; p.f = v; }
    static void storeOnOneSide(Accesses p, Object v, boolean b) { if (b) p.f = v; p.f = v; }
    static void storeOtherObject(Accesses p, Accesses q, Object v) { p.f = v; q.f = v; }
    static void storeOtherField(Accesses p, Object v) { p.g = v; p.f = v; }
    static void storeElements(Object[] a, int i, int j, Object v) { a[i] = v; a[j] = v; a[i] = v; }
    static void storeThenLoop(Accesses p, Object v, int k) { p.f = v; while (k-- > 0) p.f = v; }
    static void storeThenLoopThatCalls(Accesses p, Object v, int k) { p.f = v; while (k-- > 0) { p.f = v; call(); } }
    static void storeAlongList(Accesses p, Object v) { while (p != null) { p.f = v; p = (Accesses) p.g; } }
}
