package everyday;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

public class Metrics {
    static final ThreadLocal<StringBuilder> TRACE = ThreadLocal.withInitial(StringBuilder::new);

    public static void main(String[] args) throws Exception {
        ConcurrentMap<String, LongAdder> hits = new ConcurrentHashMap<>();
        AtomicInteger ids = new AtomicInteger();
        AtomicLong longest = new AtomicLong();
        List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
        listeners.add(page -> hits.computeIfAbsent(page, k -> new LongAdder()).increment());
        listeners.add(page -> longest.accumulateAndGet(page.length(), Math::max));
        listeners.add(page -> TRACE.get().append(page.charAt(0)));
        BlockingQueue<String> queue = new LinkedBlockingQueue<>(5);
        for (String page : List.of("home", "cart", "home", "checkout", "home", "help"))
            System.out.println("#" + ids.incrementAndGet() + " " + page + (queue.offer(page) ? " queued" : " dropped"));
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        try {
            for (String page; (page = queue.poll()) != null; ) for (var listener : listeners) listener.accept(page);
        } finally {
            lock.unlock();
        }
        System.out.println(new ConcurrentSkipListMap<>(hits) + " longest " + longest + " trace " + TRACE.get());
        AtomicReference<String> state = new AtomicReference<>("new");
        System.out.println(state.compareAndSet("new", "running") + " " + state.compareAndSet("new", "done") + " " + state);
        System.out.println(CompletableFuture.completedFuture(20).thenApply(n -> n + 1).thenCombine(CompletableFuture.completedFuture(2), (a, b) -> a * b).get());
        System.out.println(TimeUnit.HOURS.toSeconds(3) + " " + lock.isLocked());
    }
}
