package java.util.concurrent;

import java.util.function.Supplier;

/** JDK 25 would give the common pool threads, as soon as a program names CompletableFuture. */
class ForkJoinPoolAmended {
    static ForkJoinPool asyncCommonPool() { return ForkJoinPool.commonPool(); }
}

/** As with all work of the common pool, the caller does it. */
class CompletableFutureAmended {
    static <T> CompletableFuture<T> supplyAsync(Supplier<T> task) { return CompletableFuture.supplyAsync(task, new Caller()); }
    static CompletableFuture<Void> runAsync(Runnable task) { return CompletableFuture.runAsync(task, new Caller()); }
    Executor defaultExecutor() { return new Caller(); }
}

class Caller implements Executor {
    public void execute(Runnable task) { task.run(); }
}
