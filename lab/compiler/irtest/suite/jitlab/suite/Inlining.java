package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Which calls are inlined, and what the receivers' profile adds. */
class Inlining {
    interface Shape { int corners(); }
    static class Triangle implements Shape { public int corners() { return 3; } }
    static class Square implements Shape { public int corners() { return 4; } }
    static class Pentagon implements Shape { public int corners() { return 5; } }

    static int twice(int x) { return x + x; }
    static int scrambled(int x) { return ((((((x * 31 + 1) * 31 + x) * 31 + 2) * 31 + x) * 31 + 3) * 31 + x) * 31 + 4; }

    @ForceInline
    static int forced(int x) { return ((((((x * 31 + 1) * 31 + x) * 31 + 2) * 31 + x) * 31 + 3) * 31 + x) * 31 + 4; }

    @Test
    @IR(counts = {IRNode.CALL, "1", IRNode.STATIC_CALL_OF_METHOD, "Support::opaque", "1"})
    static int aSmallMethodIsInlinedUnlessForbidden(int x) { return opaque(twice(x)); }

    @Test
    @IR(failOn = IRNode.CALL, applyIf = {"FreqInlineSize", ">= 50"})
    static int aLargerMethodIsInlinedWhereItIsHot(int x) { return scrambled(x); }

    @Test
    @IR(failOn = {IRNode.CALL_OF_METHOD, "forced"})
    @IR(counts = {IRNode.CALL_OF_METHOD, "scrambled", "1"}, applyIf = {"MaxInlineSize", "<= 35"})
    static int whereItIsColdItMustBeForced(boolean rare, int x) { return rare ? scrambled(x) - forced(x) : 0; }

    @Test
    @IR(failOn = {IRNode.CALL, IRNode.IF}, counts = {IRNode.CLASS_CHECK_TRAP, "1"})
    static int oneReceiverIsGuessed(Shape shape) { return shape.corners(); }

    @Test
    @IR(failOn = IRNode.CALL, counts = {IRNode.IF, "1", IRNode.CLASS_CHECK_TRAP, "1"})
    static int twoReceiversAreTested(Shape shape) { return shape.corners(); }

    @Test
    @IR(failOn = IRNode.CLASS_CHECK_TRAP, counts = {IRNode.DYNAMIC_CALL_OF_METHOD, "corners", "1"})
    static int threeReceiversAreCalled(Shape shape) { return shape.corners(); }

    @Test
    @IR(failOn = {IRNode.CALL, IRNode.TRAP, IRNode.ALLOC})
    static int aLambdaLeavesNoTrace(int corners) {
        Shape shape = () -> corners;
        return shape.corners();
    }

    final Shape[] shapes = {new Triangle(), new Square(), new Pentagon()};
    int round;

    @Run(test = {
        "aSmallMethodIsInlinedUnlessForbidden", "aLargerMethodIsInlinedWhereItIsHot", "whereItIsColdItMustBeForced",
        "oneReceiverIsGuessed", "twoReceiversAreTested", "threeReceiversAreCalled", "aLambdaLeavesNoTrace",
    })
    void run(RunInfo info) {
        round++;
        expect(8, aSmallMethodIsInlinedUnlessForbidden(4));
        expect(scrambled(round), aLargerMethodIsInlinedWhereItIsHot(round));
        expect(0, whereItIsColdItMustBeForced(round % 20 == 1, round));
        int surprise = info.isWarmUp() ? 0 : 2;
        expect(3 + surprise, oneReceiverIsGuessed(shapes[surprise]));
        expect(3 + round % 2, twoReceiversAreTested(shapes[round % 2]));
        expect(3 + round % 3, threeReceiversAreCalled(shapes[round % 3]));
        expect(6, aLambdaLeavesNoTrace(6));
    }
}
