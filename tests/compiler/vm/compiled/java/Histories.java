/** A handler around a call that throws when asked to. */
public class Histories {
    static final Object lock = new Object();
    static int count;

    static void outOfLine(int what) {
        if (what == 1) throw new IllegalStateException();
    }

    static int guarded(int what) {
        if (what == 2) count++;
        try {
            outOfLine(what == 2 ? 1 : what);
        } catch (IllegalStateException e) {
            return -1;
        }
        return 0;
    }

    static int small(int what) {
        try {
            outOfLine(what);
            return 0;
        } catch (IllegalStateException e) {
            return -1;
        }
    }

    static int inlining(int what) {
        return small(what);
    }

    static void spin(int trips) {
        synchronized (lock) {
            for (int i = 0; i != trips; i++) outOfLine(0);
        }
    }
}
