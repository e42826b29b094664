package java.lang;

import java.lang.StackWalker.StackFrame;
import java.util.IdentityHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The whole library is one named module. It exports what the JDK's modules do, and opens only sun.misc. */
abstract class ModuleAmended {
    abstract boolean isNamed();

    boolean canRead(Module other) { return true; }
    boolean canUse(Class<?> service) { return true; }
    void implAddReads(Module other, boolean tellsVm) {}
    void implAddExportsOrOpens(String name, Module other, boolean open, boolean tellsVm) {}
    void ensureNativeAccess(Class<?> owner, String method, Class<?> caller, boolean isJni) {}

    boolean implIsExportedOrOpen(String name, Module other, boolean open) {
        if ((Object) this != Object.class.getModule() || other == (Object) this || name.equals("sun.misc")) return true;
        return !open && (name.startsWith("java.") || name.startsWith("javax."));
    }

    java.io.InputStream getResourceAsStream(String name) {
        return jitlab.vm.Resources.open(name.startsWith("/") ? name.substring(1) : name, isNamed());
    }
}

class StackTraceElementAmended {
    static boolean isHashedInJavaBase(Module module) { return module.isNamed(); }
}

class StackWalkerAmended {
    <T> T walk(Function<? super Stream<StackFrame>, ? extends T> walker) { return walker.apply(PlainFrame.ofCallers()); }
    void forEach(Consumer<? super StackFrame> action) { PlainFrame.ofCallers().forEach(action); }
    Class<?> getCallerClass() { return PlainFrame.ofCallers().skip(1).findFirst().orElseThrow().getDeclaringClass(); }
}

/** There are no signals. */
class TerminatorAmended {
    static void setup() {}
}

class ShutdownAmended {
    static void logRuntimeExit(int status) {}
}

/** Hooks run on the one thread, in turn. */
class ApplicationShutdownHooksAmended {
    static IdentityHashMap<Thread, Thread> hooks;

    static void runHooks() {
        Iterable<Thread> waiting = hooks.keySet();
        hooks = null;
        for (Thread hook : waiting) {
            try {
                hook.run();
            } catch (Throwable thrown) {
                hook.getUncaughtExceptionHandler().uncaughtException(hook, thrown);
            }
        }
    }
}

/** HotSpot does not run the bytecode of these either, and its results are nearer to the exact ones. */
class MathAmended {
    static native double cos(double x);
    static native double exp(double x);
    static native double log(double x);
    static native double log10(double x);
    static native double pow(double x, double y);
    static native double sin(double x);
    static native double tan(double x);

    static double cbrt(double x) { return hasMoreIntrinsics() ? nearestCbrt(x) : StrictMath.cbrt(x); }
    static double tanh(double x) { return hasMoreIntrinsics() ? nearestTanh(x) : StrictMath.tanh(x); }

    private static native boolean hasMoreIntrinsics();
    private static native double nearestCbrt(double x);
    private static native double nearestTanh(double x);
}

class StrictMathAmended {
    static native double sqrt(double x);
}
