package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Jump tables, conditional moves, division by constants, and intrinsics. */
class Lowering {
    @Test
    @IR(applyIf = {"UseJumpTables", "true"}, failOn = IRNode.IF, counts = {IRNode.JUMP, "1"})
    static int aDenseSwitchIsATable(int key) {
        return switch (key) { case 0 -> 5; case 1 -> 9; case 2 -> 11; case 3 -> 2; case 5 -> 1; case 6 -> 8; default -> 0; };
    }

    @Test
    @IR(failOn = IRNode.JUMP)
    static int aSparseSwitchIsASearch(int key) {
        return switch (key) { case 0 -> 5; case 100 -> 9; case 200 -> 11; case 300 -> 2; case 500 -> 1; default -> 0; };
    }

    @Test
    @IR(applyIf = {"ConditionalMoveLimit", "3"}, failOn = IRNode.IF, counts = {IRNode.CMOVE_I, "1"})
    static int anEvenChoiceIsAMove(int x) { return x < 4 ? x + 7 : 3; }

    @Test
    @IR(failOn = IRNode.CMOVE)
    static int aPredictableChoiceIsABranch(int x) { return x < 1 ? x + 7 : 3; }

    @Test
    @IR(failOn = IRNode.CMOVE)
    static int aLoadStaysBelowItsTest(Point point) { return point != null ? point.x : 3; }

    @Test
    @IR(applyIf = {"OptimizeConstantDivision", "true"},
        failOn = {IRNode.DIV, IRNode.MOD}, counts = {IRNode.MUL_HI_L, "1"})
    static long aQuotientAndARemainderShareAProduct(long x) { return x / -10 + x % 10; }

    @Test
    @IR(failOn = IRNode.RANGE_CHECK_TRAP)
    static int aRemainderKeepsItsRange(int x) { return (new int[] {1, 2, 3})[(x >>> 1) % 3]; }

    @Test
    @IR(applyIf = {"InlineMathNatives", "true"},
        failOn = {IRNode.IF, IRNode.CALL, IRNode.TRAP},
        counts = {IRNode.MIN_I, "1", IRNode.MAX_D, "1", IRNode.ABS_L, "1", IRNode.ABS_D, "1", IRNode.SQRT_D, "1"})
    static double mathIsInstructions(int i, long l, double d) {
        return Math.min(i, 3) + Math.abs(l) + Math.max(Math.sqrt(Math.abs(d)), d);
    }

    @Test
    @IR(applyIf = {"InlineMathNatives", "true"}, failOn = {IRNode.MIN, IRNode.ABS})
    static int aRangeDecidesAMinimum(int x) { return Math.min(Math.abs(x & 7), 7); }

    @Test
    @IR(applyIf = {"UsePopCountInstruction", "true"}, counts = {IRNode.POP_COUNT_I, "1", IRNode.POP_COUNT_L, "1"})
    @IR(applyIf = {"UseBitIntrinsics", "true"}, counts = {
        IRNode.ROTATE_LEFT_I, "1", IRNode.ROTATE_RIGHT_L, "1",
        IRNode.COUNT_LEADING_ZEROS_I, "1", IRNode.COUNT_TRAILING_ZEROS_L, "1",
    })
    static int bitsAreInstructions(int i, long l) {
        return Integer.bitCount(i) + Long.bitCount(l) + Integer.numberOfLeadingZeros(Integer.rotateLeft(i, 5))
            + Long.numberOfTrailingZeros(Long.rotateRight(l, i));
    }

    static final int[] CASES = {5, 9, 11, 2, 0, 1, 8, 0};
    int round;

    @Run(test = {
        "aDenseSwitchIsATable", "aSparseSwitchIsASearch", "anEvenChoiceIsAMove", "aPredictableChoiceIsABranch",
        "aLoadStaysBelowItsTest", "aQuotientAndARemainderShareAProduct", "aRemainderKeepsItsRange",
        "mathIsInstructions", "aRangeDecidesAMinimum", "bitsAreInstructions",
    })
    void run() {
        int key = ++round & 7;
        expect(CASES[key], aDenseSwitchIsATable(key));
        expect(key == 6 ? 0 : CASES[key], aSparseSwitchIsASearch(key * 100));
        expect(key < 4 ? key + 7 : 3, anEvenChoiceIsAMove(key));
        expect(key < 1 ? 7 : 3, aPredictableChoiceIsABranch(key));
        expect(key < 4 ? 1 : 3, aLoadStaysBelowItsTest(key < 4 ? new Point(1, 2) : null));
        expect(922337203685477572L, aQuotientAndARemainderShareAProduct(Long.MIN_VALUE));
        expect(2, aRemainderKeepsItsRange(-1));
        expect(12, (long) mathIsInstructions(4, -5, -16));
        expect(7, aRangeDecidesAMinimum(-1));
        expect(1 + 1 + 25 + 62, bitsAreInstructions(2, 1));
    }
}
