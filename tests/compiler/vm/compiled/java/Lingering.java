public class Lingering {
    static int open;
    static boolean fails;

    static synchronized int descend(int depth) {
        open++;
        try {
            if (depth > 0) return descend(depth - 1) + 1;
            return 100 / (fails ? 0 : 1);
        } finally {
            open--;
        }
    }

    static int unwind(int depth) {
        fails = true;
        try {
            return descend(depth);
        } catch (ArithmeticException e) {
            return open;
        }
    }

    static class Table {
        static int sum;

        static {
            for (int i = 0; i < 2000; i++) add(i);
        }

        static int add(int amount) {
            return sum += amount;
        }
    }
}
