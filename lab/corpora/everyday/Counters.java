package everyday;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;

/** Concurrent collections, atomics and locks, on one thread. */
public class Counters {
    public static void main(String[] args) throws Exception {
        ConcurrentMap<String, LongAdder> seen = new ConcurrentHashMap<>();
        ConcurrentSkipListMap<Integer, Integer> ranks = new ConcurrentSkipListMap<>();
        Queue<Integer> recent = new ConcurrentLinkedQueue<>();
        AtomicReference<String> last = new AtomicReference<>("");
        AtomicIntegerArray slots = new AtomicIntegerArray(4);
        Lock lock = new ReentrantLock();
        for (int i = 0; i < 800; i++) {
            lock.lock();
            try {
                seen.computeIfAbsent("k" + i % 6, key -> new LongAdder()).add(i);
            } finally {
                lock.unlock();
            }
            ranks.merge(i % 50, 1, Integer::sum);
            recent.add(i);
            if (i > 2) recent.remove();
            last.getAndSet("v" + slots.addAndGet(i % 4, i));
        }
        System.out.println(seen + " " + ranks.headMap(3) + " " + recent + " " + last + " " + slots);
        System.out.println(CompletableFuture.completedFuture(20).thenApply(n -> n + 1).thenCombine(CompletableFuture.completedFuture(2), Math::multiplyExact).get());
        System.out.println(new ArrayBlockingQueue<String>(1).poll(5, TimeUnit.MILLISECONDS) + " " + ThreadLocal.withInitial(() -> 3).get());
    }
}
