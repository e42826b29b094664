package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Constant folding, identities and value numbering. */
class Algebra {
    @Test
    @IR(failOn = {IRNode.ADD, IRNode.MUL, IRNode.DIV, IRNode.TRAP}, phase = CompilePhase.AFTER_PARSING)
    static int constantsFoldWhileParsing() {
        int six = 6, seven = 7;
        return (six * seven + six) / seven;
    }

    @Test
    @IR(failOn = {IRNode.ADD, IRNode.MUL, IRNode.AND, IRNode.OR, IRNode.LSHIFT})
    static int neutralOperands(int x) { return (((x + 0) * 1 & -1) | 0) << 32; }

    @Test
    @IR(failOn = IRNode.SUB, counts = {IRNode.ADD_L, "1"})
    static long constantsGather(long x) { return 3 + x + 4 - 5; }

    @Test
    @IR(failOn = {IRNode.ADD, IRNode.SUB, IRNode.XOR})
    static int operandsCancel(int x, int y) { return (x + y) - y + (y ^ y); }

    @Test
    @IR(failOn = IRNode.MUL, counts = {IRNode.LSHIFT_I, "1"})
    static int productsBecomeOneShift(int x) { return x * 8 * 4; }

    @Test
    @IR(failOn = {IRNode.DIV, IRNode.DIV_BY_ZERO_TRAP}, counts = {IRNode.MUL_L, "1"})
    static int divisionByAConstant(int x) { return x / 7; }

    @Test
    @IR(counts = {IRNode.DIV_I, "1", IRNode.DIV_BY_ZERO_TRAP, "1"})
    static int divisionByAVariable(int x, int y) { return x / y; }

    @Test
    @IR(failOn = {IRNode.MOD, IRNode.SUB}, counts = {IRNode.AND_I, "1"})
    static int remainderOfANaturalNumber(int x) { return (x >>> 1) % 16; }

    /** -0.0 + 0.0 is 0.0. */
    @Test
    @IR(counts = {IRNode.ADD_D, "1"})
    static double addingZeroToADoubleStays(double x) { return x + 0.0; }

    @Test
    @IR(counts = {IRNode.MUL_I, "1"})
    static int operandsInEitherOrderAreOneValue(int x, int y) { return x * y + y * x; }

    @Test
    @IR(counts = {IRNode.SUB_I, "2"})
    static int differencesInEitherOrderAreTwo(int x, int y) { return (x - y) * (y - x); }

    @Test
    @IR(failOn = {IRNode.PHI, IRNode.IF}, counts = {IRNode.MUL_I, "1"})
    static int equalValuesNeedNoPhi(boolean which, int x, int y) { return which ? x * y : y * x; }

    @Run(test = {
        "constantsFoldWhileParsing", "neutralOperands", "constantsGather", "operandsCancel",
        "productsBecomeOneShift", "divisionByAConstant", "divisionByAVariable", "remainderOfANaturalNumber",
        "addingZeroToADoubleStays", "operandsInEitherOrderAreOneValue", "differencesInEitherOrderAreTwo",
        "equalValuesNeedNoPhi",
    })
    static void run() {
        expect(6, constantsFoldWhileParsing());
        expect(-9, neutralOperands(-9));
        expect(Long.MIN_VALUE + 1, constantsGather(Long.MAX_VALUE));
        expect(5, operandsCancel(5, Integer.MAX_VALUE));
        expect(-96, productsBecomeOneShift(-3));
        expect(-306783378, divisionByAConstant(Integer.MIN_VALUE));
        expect(Integer.MIN_VALUE, divisionByAVariable(Integer.MIN_VALUE, -1));
        expect(15, remainderOfANaturalNumber(-1));
        expect(0, Double.doubleToRawLongBits(addingZeroToADoubleStays(-0.0)));
        expect(84, operandsInEitherOrderAreOneValue(6, 7));
        expect(-9, differencesInEitherOrderAreTwo(5, 2));
        expect(equalValuesNeedNoPhi(true, 6, 7), equalValuesNeedNoPhi(false, 6, 7));
    }
}
