package jitlab.suite;

import static jitlab.suite.Support.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import jitlab.irtest.*;

/** Each collector's barriers, as they are in the final code. */
class Barriers {
    static final VarHandle FIELD;

    static {
        try {
            FIELD = MethodHandles.lookup().findVarHandle(Barriers.class, "field", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    Object field;

    @Test
    @Arguments(values = Argument.DEFAULT)
    @IR(counts = {IRNode.G1_STORE_P_WITH_BARRIER_FLAG, "pre post", "1"}, applyIf = {"UseG1GC", "true"})
    @IR(counts = {IRNode.Z_STORE_P_WITH_BARRIER_FLAG, "strong", "1"}, applyIf = {"UseZGC", "true"})
    @IR(failOn = IRNode.BARRIER, applyIf = {"UseEpsilonGC", "true"})
    void store(Object value) { field = value; }

    @Test
    @IR(counts = {IRNode.G1_STORE_P_WITH_BARRIER_FLAG, "pre", "1"}, applyIf = {"UseG1GC", "true"})
    void storeNull() { field = null; }

    @Test
    @IR(counts = {IRNode.G1_STORE_P_WITH_BARRIER_FLAG, "pre post notnull", "1"}, applyIf = {"UseG1GC", "true"})
    void storeThis() { field = this; }

    @Test
    @Arguments(values = Argument.DEFAULT)
    @IR(failOn = IRNode.BARRIER, applyIfAnd = {"UseG1GC", "true", "ReduceInitialCardMarks", "true"})
    @IR(counts = {IRNode.G1_STORE_P_WITH_BARRIER_FLAG, "post", "1"},
        applyIfAnd = {"UseG1GC", "true", "ReduceInitialCardMarks", "false"})
    @IR(counts = {IRNode.Z_STORE_P_WITH_BARRIER_FLAG, "elided", "1"}, applyIf = {"UseZGC", "true"})
    static Barriers storeIntoAFreshObject(Object value) {
        Barriers fresh = new Barriers();
        fresh.field = value;
        return fresh;
    }

    @Test
    @IR(failOn = IRNode.BARRIER, applyIfNot = {"UseZGC", "true"})
    @IR(counts = {IRNode.Z_LOAD_P_WITH_BARRIER_FLAG, "strong", "1"}, applyIf = {"UseZGC", "true"})
    Object load() { return field; }

    @Test
    @IR(counts = {IRNode.G1_LOAD_P_WITH_BARRIER_FLAG, "pre", "1"}, applyIf = {"UseG1GC", "true"})
    @IR(counts = {IRNode.Z_LOAD_P_WITH_BARRIER_FLAG, "weak", "1"}, applyIf = {"UseZGC", "true"})
    static Object loadAReferent(WeakReference<?> reference) { return reference.get(); }

    @Test
    @IR(counts = {IRNode.COMPARE_AND_SWAP_P, "1"})
    @IR(counts = {IRNode.G1_COMPARE_AND_SWAP_P_WITH_BARRIER_FLAG, "pre post", "1"}, applyIf = {"UseG1GC", "true"})
    @IR(counts = {IRNode.Z_COMPARE_AND_SWAP_P_WITH_BARRIER_FLAG, "strong", "1"}, applyIf = {"UseZGC", "true"})
    boolean compareAndSet(Object expected, Object value) { return FIELD.compareAndSet(this, expected, value); }

    @Test
    @IR(counts = {IRNode.G1_GET_AND_SET_P_WITH_BARRIER_FLAG, "pre post", "1"}, applyIf = {"UseG1GC", "true"})
    @IR(counts = {IRNode.Z_GET_AND_SET_P_WITH_BARRIER_FLAG, "strong", "1"}, applyIf = {"UseZGC", "true"})
    Object getAndSet(Object value) { return FIELD.getAndSet(this, value); }

    @Run(test = {"loadAReferent", "compareAndSet", "getAndSet"})
    void run() {
        expect(1, loadAReferent(new WeakReference<>(this)) == this ? 1 : 0);
        expect(1, compareAndSet(null, this) ? 1 : 0);
        expect(1, getAndSet(null) == this ? 1 : 0);
    }
}
