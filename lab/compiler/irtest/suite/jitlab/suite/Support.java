package jitlab.suite;

import jitlab.irtest.*;

final class Support {
    static Object kept;

    static void expect(long wanted, long found) {
        if (wanted != found) throw new AssertionError("expected " + wanted + ", found " + found);
    }

    /** A call about which the compiler knows nothing. */
    @DontInline
    static int opaque(int value) { return value; }

    @DontInline
    static void escape(Object object) { kept = object; }

    static final class Point {
        int x, y;

        @ForceInline
        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }
    }
}
