package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Exception handlers that were never entered are pruned. */
class Handlers {
    static int closed;

    static final class Resource implements AutoCloseable {
        final int value;

        Resource(int value) { this.value = value; }
        public void close() { closed += value; }
    }

    @DontInline
    static int risky(int x) {
        if (x < 0) throw new IllegalStateException();
        return x;
    }

    @ForceInline
    static int caught(int x) {
        try {
            return risky(x);
        } catch (IllegalStateException e) {
            return 0;
        }
    }

    @Test
    @IR(counts = {IRNode.UNREACHED_TRAP, "1"}, applyIf = {"ProfileExceptionHandlers", "true"})
    @IR(failOn = IRNode.UNREACHED_TRAP, applyIf = {"ProfileExceptionHandlers", "false"})
    static int neverThrew(int x) { return caught(x); }

    @Run(test = "neverThrew")
    static void throwOnlyInCompiledCode(RunInfo info) { expect(0, neverThrew(info.isWarmUp() ? 0 : -1)); }

    @Test
    @IR(failOn = IRNode.UNREACHED_TRAP, applyIf = {"StressPrunedExceptionHandlers", "false"})
    @IR(counts = {IRNode.UNREACHED_TRAP, "1"},
        applyIfAnd = {"ProfileExceptionHandlers", "true", "StressPrunedExceptionHandlers", "true"})
    static int threwWhileProfiled(int x) { return caught(x); }

    int round;

    @Run(test = "threwWhileProfiled")
    void throwOnce() { expect(0, threwWhileProfiled(++round == 50 ? -1 : 0)); }

    @Test
    @IR(counts = {IRNode.UNREACHED_TRAP, "1"},
        applyIfAnd = {"ProfileExceptionHandlers", "true", "ProfileStartThreshold", "> 0"})
    static int threwBeforeItHadAProfile(int x) { return caught(x); }

    @Run(test = "threwBeforeItHadAProfile")
    void throwAtOnce() { expect(0, threwBeforeItHadAProfile(++round == 1 ? -1 : 0)); }

    /** The hidden handler's call of close() is too cold to inline, so the resource would escape into it. */
    @Test
    @IR(failOn = IRNode.ALLOC, applyIf = {"ProfileExceptionHandlers", "true"})
    @IR(counts = {IRNode.ALLOC_OF, "Resource", "1"}, applyIf = {"ProfileExceptionHandlers", "false"})
    static void tryWithResources(int x) {
        try (Resource resource = new Resource(x)) {
            risky(resource.value);
        }
    }

    @Run(test = "tryWithResources")
    static void closeEvenAfterAnException(RunInfo info) {
        int x = info.isWarmUp() ? 1 : -1, thrown = 0;
        closed = 0;
        try {
            tryWithResources(x);
        } catch (IllegalStateException e) {
            thrown = 1;
        }
        expect(x < 0 ? 1 : 0, thrown);
        expect(x, closed);
    }
}
