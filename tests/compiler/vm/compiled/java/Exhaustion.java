public class Exhaustion {
    static Object kept;
    static int depth;

    static synchronized long dive(long a) {
        depth++;
        return dive(a + 1) * a;
    }

    static int overflow() {
        try {
            return (int) dive(0);
        } catch (StackOverflowError e) {
            return -1;
        }
    }

    static int fill() {
        try {
            while (true) kept = new Object[] {kept, new long[40]};
        } catch (OutOfMemoryError e) {
            return -1;
        }
    }

    static int hugeArray() {
        try {
            kept = new long[1 << 30];
            return 0;
        } catch (OutOfMemoryError e) {
            return -1;
        }
    }

    static int array(int length) {
        try {
            return (int) (new long[length])[length - 1];
        } catch (OutOfMemoryError e) {
            return -1;
        } catch (NegativeArraySizeException e) {
            return -2;
        }
    }
}
