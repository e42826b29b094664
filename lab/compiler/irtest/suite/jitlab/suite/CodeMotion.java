package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Where code motion and the register allocator put things. */
class CodeMotion {
    int field;

    @Test
    @IR(failOn = {IRNode.MACH_NODE_IN_LOOP, "mulI.*"}, counts = {IRNode.MACH_NODE, "mulI.*", "1"})
    int anInvariantLeavesTheLoop(int count, int x, int y) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += x * y;
        return sum;
    }

    @Test
    @IR(failOn = {IRNode.MACH_NODE_IN_LOOP, "loadI"}, counts = {IRNode.MACH_LOAD, "1"})
    int anInvariantLoadLeavesTheLoop(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += field;
        return sum;
    }

    @Test
    @IR(counts = {IRNode.MACH_NODE_IN_LOOP, "loadI", "1"}, phase = CompilePhase.GLOBAL_CODE_MOTION)
    int aLoadStaysBelowAStoreInTheLoop(int count, CodeMotion other) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            other.field = i;
            sum += field;
        }
        return sum;
    }

    /** The multiplication follows the heading of a block with a frequency under 0.1. */
    @Test
    @IR(counts = {"Freq: 0\\.0.*\\n(\\d.*\\n)*?\\d+ mulI", "1"}, phase = CompilePhase.GLOBAL_CODE_MOTION)
    int aValueSinksToItsRareUse(boolean rare, int x, int y) {
        int product = x * y;
        return rare ? opaque(product) : 0;
    }

    /** Both arrays have one size, so after the call nothing needs the length until the allocator does. */
    @Test
    @IR(counts = {"loadConI .*<- class_id .*\\n(\\d+ MachSpillCopy .*\\[rsp.*\\n)+\\d+ CallAllocator", "1"},
        phase = CompilePhase.FINAL_CODE)
    @IR(counts = {IRNode.ALLOC_ARRAY_OF, "Point", "1", IRNode.ALLOC_ARRAY, "2", IRNode.ALLOC_OF, "Point", "1"})
    Point[] aSpillBetweenTheClassAndTheAllocator(int length) {
        escape(new int[length]);
        Point[] points = new Point[length];
        points[0] = new Point(1, 2);
        return points;
    }

    int round;

    @Run(test = {
        "anInvariantLeavesTheLoop", "anInvariantLoadLeavesTheLoop", "aLoadStaysBelowAStoreInTheLoop",
        "aValueSinksToItsRareUse", "aSpillBetweenTheClassAndTheAllocator",
    })
    void run() {
        expect(126, anInvariantLeavesTheLoop(3, 6, 7));
        expect(3, aLoadStaysBelowAStoreInTheLoop(3, this));
        expect(6, anInvariantLoadLeavesTheLoop(3));
        boolean rare = ++round % 20 == 1;
        expect(rare ? 42 : 0, aValueSinksToItsRareUse(rare, 6, 7));
        expect(3, aSpillBetweenTheClassAndTheAllocator(3).length);
    }
}
