package programs;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;

/** A lock-free stack and a weak cache: the accesses whose barriers differ from a plain load's and store's. */
public class Atomics {
    static final VarHandle TOP, SPARE, SIZE, TOTAL;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            TOP = lookup.findVarHandle(Atomics.class, "top", Cell.class);
            SPARE = lookup.findVarHandle(Atomics.class, "spare", Cell.class);
            SIZE = lookup.findVarHandle(Atomics.class, "size", int.class);
            TOTAL = lookup.findVarHandle(Atomics.class, "total", long.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    record Cell(int value, Cell below) {}

    volatile Cell top;
    volatile Cell spare;
    volatile int size;
    volatile long total;
    WeakReference<Cell> cached = new WeakReference<>(null);

    int push(int value) {
        Cell seen;
        do {
            seen = (Cell) TOP.getVolatile(this);
        } while (!TOP.compareAndSet(this, seen, new Cell(value, seen)));
        return (int) SIZE.getAndAdd(this, 1);
    }

    Cell pop() {
        Cell seen;
        do {
            seen = top;
        } while (!TOP.weakCompareAndSet(this, seen, seen.below));
        int before = size;
        return (int) SIZE.compareAndExchange(this, before, before - 1) == before ? seen : null;
    }

    /** `spare` holds the cached cell strongly, so the result never depends on a collector. */
    long recycle(Cell cell) {
        Cell previous = cached.get();
        Cell old = (Cell) SPARE.getAndSet(this, cell);
        cached = new WeakReference<>(cell);
        Cell witness = (Cell) SPARE.compareAndExchange(this, old, (Cell) null);
        return (long) TOTAL.getAndAdd(this, previous == old && witness == cell ? (long) cell.value << 8 : -1L);
    }

    public static void main(String[] args) {
        Atomics stack = new Atomics();
        long digest = 0;
        for (int i = 0; i < 1500; i++) {
            digest += stack.push(i * i);
            if (i % 4 != 0) digest = digest * 3 ^ stack.recycle(stack.pop());
        }
        System.out.println("size " + stack.size + ", top " + stack.top.value + ", total " + stack.total);
        System.out.println("digest " + digest);
    }
}
