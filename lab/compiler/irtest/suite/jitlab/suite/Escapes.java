package jitlab.suite;

import static jitlab.suite.Support.*;

import jitlab.irtest.*;

/** Scalar replacement and lock elimination. */
class Escapes {
    @Test
    @IR(counts = {IRNode.ALLOC_OF, "Point", "1"}, phase = CompilePhase.AFTER_PARSING)
    @IR(failOn = {IRNode.ALLOC, IRNode.STORE}, applyIf = {"DoEscapeAnalysis", "true"})
    @IR(counts = {IRNode.ALLOC, "1"}, applyIf = {"DoEscapeAnalysis", "false"})
    static int aLocalObjectGoes(int x, int y) {
        Point point = new Point(x, y);
        return opaque(point.x) - point.y;
    }

    @Test
    @IR(counts = {IRNode.ALLOC_OF, "Support$Point", "1"})
    static int anArgumentOfACallStays(int x) {
        Point point = new Point(x, x);
        escape(point);
        return point.y;
    }

    @Test
    @IR(failOn = {IRNode.ALLOC, IRNode.ALLOC_ARRAY})
    static int anObjectInALocalArrayGoes(int x) {
        Point[] points = {new Point(x, 1), new Point(2, x)};
        return points[0].x * points[1].x;
    }

    @Test
    @IR(counts = {IRNode.ALLOC_ARRAY_OF, "int", "1"})
    static int anArrayWithAVariableIndexStays(int index) { return new int[] {4, 5, 6}[index]; }

    @Test
    @IR(failOn = {IRNode.ALLOC, IRNode.LOAD}, counts = {IRNode.LOOP, "1", IRNode.PHI, "2"})
    static int aFieldBecomesAPhi(int count) {
        Point sum = new Point(0, 0);
        for (int i = 0; i < count; i++) sum.x += i;
        return sum.x;
    }

    @Test
    @IR(failOn = {IRNode.ALLOC, IRNode.LOCK, IRNode.UNLOCK}, counts = {IRNode.UNSTABLE_IF_TRAP, "1"})
    static int aTrapRebuildsTheObjectAndItsLock(int x) {
        Point point = new Point(x, 5);
        synchronized (point) {
            if (x < 0) escape(point);
            return point.x + point.y;
        }
    }

    @Test
    @IR(counts = {IRNode.LOCK, "1", IRNode.UNLOCK, "1"})
    static int aSharedObjectKeepsItsLock(Point point) {
        synchronized (point) {
            return point.x;
        }
    }

    @Run(test = {
        "aLocalObjectGoes", "anArgumentOfACallStays", "anObjectInALocalArrayGoes", "aFieldBecomesAPhi",
        "anArrayWithAVariableIndexStays", "aTrapRebuildsTheObjectAndItsLock", "aSharedObjectKeepsItsLock",
    })
    static void run(RunInfo info) {
        expect(4, aLocalObjectGoes(7, 3));
        expect(7, anArgumentOfACallStays(7));
        expect(14, anObjectInALocalArrayGoes(7));
        expect(6, anArrayWithAVariableIndexStays(2));
        expect(3, aFieldBecomesAPhi(3));
        expect(7, aSharedObjectKeepsItsLock(new Point(7, 0)));
        int x = info.isWarmUp() ? 1 : -1;
        expect(x + 5, aTrapRebuildsTheObjectAndItsLock(x));
        if (x < 0) expect(5, ((Point) kept).y);
    }
}
