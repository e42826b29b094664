package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Predication, counted loops, range-check elimination and unrolling. */
class Loops {
    static final int[] TEN = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    int[] elements = TEN;

    @Test
    @IR(applyIf = {"UseLoopPredicate", "true"},
        failOn = {IRNode.NULL_CHECK_TRAP, IRNode.MACH_NODE_IN_LOOP, "loadI|.*_mem"}, counts = {IRNode.PREDICATE_TRAP, "1"})
    @IR(applyIf = {"UseLoopPredicate", "false"}, failOn = IRNode.PREDICATE_TRAP, counts = {IRNode.NULL_CHECK_TRAP, "1"})
    static int aNullCheckAndItsLoadLeaveTwoLoops(Point point, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < count; j++) sum += point.x;
        }
        return sum;
    }

    @Test
    @IR(failOn = IRNode.PREDICATE_TRAP, counts = {IRNode.NULL_CHECK_TRAP, "1"})
    static int aCheckThatSomeTripsSkipStays(Point point, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) if (i % 2 == 0) sum += point.x;
        return sum;
    }

    @Test
    @IR(failOn = IRNode.LOOP_LIMIT_CHECK_TRAP, counts = {IRNode.COUNTED_LOOP, "1", IRNode.IF, "1"})
    static int theCountersRangeDecidesATest() {
        int sum = 0;
        for (int i = 0; i < 10; i += 3) sum += opaque(i < 0 || i > 12 ? 100 : i);
        return sum;
    }

    @Test
    @IR(counts = {IRNode.COUNTED_LOOP, "1", IRNode.LOOP_LIMIT_CHECK_TRAP, "1"})
    static int aCounterThatCouldOverflowIsChecked(int last) {
        int sum = 0;
        for (int i = 0; i <= last; i++) sum += opaque(i);
        return sum;
    }

    @Test
    @IR(failOn = IRNode.COUNTED_LOOP, counts = {IRNode.LOOP, "1"})
    static int aLongStrideMayStepOverAnInequality(int end) {
        int sum = 0;
        for (int i = 0; i != end; i += 2) sum += i;
        return sum;
    }

    @Test
    @IR(applyIf = {"RangeCheckElimination", "true"}, failOn = {IRNode.RANGE_CHECK_TRAP, IRNode.RANGE_PREDICATE_TRAP})
    @IR(applyIf = {"RangeCheckElimination", "false"}, counts = {IRNode.RANGE_CHECK_TRAP, ">= 3"})
    int aWholeArrayNeedsNoCheckInEitherDirection() {
        int sum = 0;
        for (int i = 0; i < elements.length; i++) sum += elements[i] * elements[elements.length - 1 - i];
        for (int i = elements.length - 1; i > 0; i -= 2) sum += elements[i - 1];
        return sum;
    }

    @Test
    @IR(failOn = IRNode.RANGE_CHECK_TRAP, counts = {IRNode.RANGE_PREDICATE_TRAP, "2"})
    static int neighboursShareTheChecksOfTheTwoEnds(int[] array, int offset, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += array[offset + 2 * i] * array[offset + 2 * i + 1];
        return sum;
    }

    @Test
    @IR(failOn = IRNode.RANGE_CHECK_TRAP, counts = {IRNode.RANGE_PREDICATE_TRAP, "2"})
    static int aSecondCounterKeepsStep(int[] array, int count) {
        int sum = 0, next = 0;
        do sum += array[next += 3]; while (--count > 0);
        return sum;
    }

    @Test
    @IR(failOn = IRNode.RANGE_PREDICATE_TRAP, counts = {IRNode.RANGE_CHECK_TRAP, ">= 1"})
    static int aLimitThatMovesIsNotCheckedAhead(int[] array, int end) {
        int sum = 0;
        for (int i = 0; i < end; i++) end -= (sum += array[i]) & 1;
        return sum;
    }

    @Test
    @IR(applyIf = {"UnrollLoops", "true"}, counts = {IRNode.COUNTED_LOOP, "2", IRNode.LOAD_I, "> 1"})
    @IR(applyIf = {"UnrollLoops", "false"}, counts = {IRNode.COUNTED_LOOP, "1", IRNode.LOAD_I, "1"})
    @IR(applyIf = {"LoopUnrollLimit", "10"}, counts = {IRNode.LOAD_I, "3"})
    static int aSmallLoopIsUnrolled(int[] array) {
        int sum = 0;
        for (int element : array) sum += element;
        return sum;
    }

    @Test
    @IR(counts = {IRNode.COUNTED_LOOP, "1", IRNode.LOAD_I, "1"})
    static int aLoopOfFewTripsIsNot(int[] array, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += array[i];
        return sum;
    }

    @Run(test = {
        "aNullCheckAndItsLoadLeaveTwoLoops", "aCheckThatSomeTripsSkipStays", "theCountersRangeDecidesATest",
        "aCounterThatCouldOverflowIsChecked", "aLongStrideMayStepOverAnInequality",
        "aWholeArrayNeedsNoCheckInEitherDirection", "neighboursShareTheChecksOfTheTwoEnds", "aSecondCounterKeepsStep",
        "aLimitThatMovesIsNotCheckedAhead", "aSmallLoopIsUnrolled", "aLoopOfFewTripsIsNot",
    })
    @Warmup(25)
    void run() {
        Point point = new Point(3, 4);
        expect(12, aNullCheckAndItsLoadLeaveTwoLoops(point, 2));
        expect(6, aCheckThatSomeTripsSkipStays(point, 4));
        expect(18, theCountersRangeDecidesATest());
        expect(6, aCounterThatCouldOverflowIsChecked(3));
        expect(6, aLongStrideMayStepOverAnInequality(6));
        expect(140, aWholeArrayNeedsNoCheckInEitherDirection());
        expect(140, neighboursShareTheChecksOfTheTwoEnds(TEN, 2, 4));
        expect(18, aSecondCounterKeepsStep(TEN, 3));
        expect(6, aLimitThatMovesIsNotCheckedAhead(TEN, 6));
        expect(45, aSmallLoopIsUnrolled(TEN));
        expect(1, aLoopOfFewTripsIsNot(TEN, 2));
    }
}
