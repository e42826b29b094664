package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Tests that an earlier test or a type has answered, and branches that the profile never saw. */
class Branches {
    @Test
    @IR(counts = {IRNode.NULL_CHECK_TRAP, "1", IRNode.RANGE_CHECK_TRAP, "1"})
    static int oneCheckServesTwoAccesses(int[] numbers, int index) { return numbers[index]++; }

    @Test
    @IR(counts = {IRNode.IF, "2"}, phase = CompilePhase.AFTER_PARSING)
    @IR(counts = {IRNode.IF, "1"})
    static int aRepeatedTestGoes(int x, int y) {
        if (x >= y) return 0;
        int z = opaque(x);
        return positiveIfLess(x, y, z);
    }

    @ForceInline
    static int positiveIfLess(int x, int y, int z) { return x < y ? z : -z; }

    @Test
    @IR(failOn = {IRNode.CLASS_CHECK_TRAP, IRNode.NULL_CHECK_TRAP}, counts = {IRNode.INSTANCE_OF, "1"})
    static int aCastAfterInstanceofIsFree(Object object) { return object instanceof Point ? ((Point) object).x : -1; }

    @Test
    @IR(failOn = {IRNode.IF, IRNode.TRAP})
    static int aRangeDecidesATest(int x) { return (x & 7) < 8 ? 1 : 2; }

    @Test
    @IR(failOn = {IRNode.IF, IRNode.CALL}, counts = {IRNode.UNSTABLE_IF_TRAP, "1"})
    static int aBranchNeverTakenIsPruned(int x) { return x < 0 ? opaque(-x) : x; }

    @Test
    @IR(failOn = IRNode.TRAP, counts = {IRNode.IF, "1", IRNode.CALL, "1"})
    static int aBranchOnceTakenStays(int x) { return x < 0 ? opaque(-x) : x; }

    @Test
    @Warmup(0)
    @Arguments(values = Argument.NUMBER_42)
    @IR(failOn = IRNode.UNSTABLE_IF_TRAP, counts = {IRNode.IF, "1"}, phase = CompilePhase.ITER_GVN2)
    static int nothingIsPrunedWithoutAProfile(int x) { return x < 0 ? x * x : x; }

    int round;

    @Run(test = {
        "oneCheckServesTwoAccesses", "aRepeatedTestGoes", "aCastAfterInstanceofIsFree", "aRangeDecidesATest",
        "aBranchNeverTakenIsPruned", "aBranchOnceTakenStays",
    })
    void run(RunInfo info) {
        expect(5, oneCheckServesTwoAccesses(new int[] {4, 5}, 1));
        expect(3, aRepeatedTestGoes(3, 4) + aRepeatedTestGoes(4, 3));
        expect(-1, positiveIfLess(4, 3, 1));
        expect(6, aCastAfterInstanceofIsFree(new Point(7, 0)) + aCastAfterInstanceofIsFree(this));
        expect(1, aRangeDecidesATest(-1));
        expect(3, aBranchNeverTakenIsPruned(info.isWarmUp() ? 3 : -3));
        expect(3, aBranchOnceTakenStays(++round == 50 ? -3 : 3));
    }
}
