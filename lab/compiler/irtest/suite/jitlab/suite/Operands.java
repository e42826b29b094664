package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Addresses, operands in memory, and the shape of a loop's code. */
class Operands {
    static final int[] DIGITS = {3, 1, 4, 1, 5, 9, 2, 6};

    int field;
    double scale = 2;

    @Test
    @IR(applyIf = {"UseAddressingModes", "true"},
        counts = {IRNode.MACH_NODE, "decodeHeapOop", ">0"}, failOn = {IRNode.MACH_NODE_IN_LOOP, "decodeHeapOop"})
    @IR(applyIf = {"UseMemoryOperands", "true"}, failOn = {IRNode.MACH_NODE_IN_LOOP, "loadI"})
    static int aSumReadsItsArrayInPlace(int[] numbers) {
        int sum = 0;
        for (int number : numbers) sum += number;
        return sum;
    }

    @Test
    @IR(applyIf = {"UseAddressingModes", "true"}, failOn = "addI_rReg_imm .*]] 2 ", phase = CompilePhase.FINAL_CODE)
    @IR(applyIf = {"UseAddressingModes", "true"}, counts = {"addI_rReg_imm .*]] 2 ", "1"}, phase = CompilePhase.MATCHING)
    static int aConstantStepIsADisplacement(int i) {
        int[] fresh = new int[100];
        escape(fresh);
        return fresh[(i & 7) + 2];
    }

    @Test
    @IR(applyIf = {"UseMemoryOperands", "true"},
        counts = {IRNode.MACH_NODE, "addI_mem_imm", "1"}, failOn = {IRNode.MACH_LOAD, IRNode.MACH_STORE})
    void aFieldIsUpdatedInPlace() { field++; }

    @Test
    @IR(applyIf = {"UseMemoryOperands", "true"}, counts = {"mulD_reg .* reads .*scale", "1"}, phase = CompilePhase.FINAL_CODE)
    double aFactorIsReadInPlace(double x) { return scale * x; }

    @Test
    @IR(applyIf = {"UseMemoryOperands", "true"}, failOn = {IRNode.MACH_NODE, "loadRange"})
    static int aRangeCheckReadsTheLengthInPlace(int[] numbers, int i) { return numbers[i]; }

    @Test
    @IR(counts = {IRNode.MACH_NODE, "loadI", "1"})
    int aLoadBeforeAStoreStaysThere(int x) {
        int old = field;
        field = x;
        return x + old;
    }

    @Test
    @IR(applyIf = {"OptoCoalesce", "true"}, failOn = {IRNode.MACH_NODE_IN_LOOP, "MachSpillCopy"})
    static int aLoopsVariablesKeepTheirRegisters(int x) {
        int sum = 0;
        for (int bit = 1; bit != 0; bit <<= 1) sum = (x & bit) * 3 + (sum ^ 1);
        return sum;
    }

    @Test
    @IR(applyIf = {"BlockLayoutRotateLoops", "true"}, counts = {"top-of-loop", "1"}, phase = CompilePhase.FINAL_CODE)
    static int aLoopIsTestedAtItsBottom(int x) {
        int bits = 0;
        for (; x != 0; x >>>= 1) bits++;
        return bits;
    }

    @Run(test = {
        "aSumReadsItsArrayInPlace", "aConstantStepIsADisplacement", "aFieldIsUpdatedInPlace", "aFactorIsReadInPlace",
        "aRangeCheckReadsTheLengthInPlace", "aLoadBeforeAStoreStaysThere", "aLoopsVariablesKeepTheirRegisters",
        "aLoopIsTestedAtItsBottom",
    })
    void run() {
        expect(31, aSumReadsItsArrayInPlace(DIGITS));
        expect(0, aConstantStepIsADisplacement(-1));
        field = 4;
        aFieldIsUpdatedInPlace();
        expect(6, (long) aFactorIsReadInPlace(3));
        expect(9, aRangeCheckReadsTheLengthInPlace(DIGITS, 5));
        expect(12, aLoadBeforeAStoreStaysThere(7));
        expect(0, aLoopsVariablesKeepTheirRegisters(0));
        expect(3, aLoopIsTestedAtItsBottom(5));
    }
}
