/** Each method behaves differently once, long after it was compiled. */
public class Rebuilding {
    static final int LATE = 700;
    static Node kept;

    static final class Node {
        Node next;
        int[] marks;
        long weight;
        double share;
        byte tiny;
    }

    interface Shape { int sides(); }
    static final class Triangle implements Shape { public int sides() { return 3; } }
    static final class Square implements Shape { public int sides() { return 4; } }
    static final class Pentagon implements Shape { public int sides() { return 5; } }
    static final class Lazy { static int value = announce(); }

    static int announce() {
        System.out.println("initialized");
        return 7;
    }

    static int ring(int n) {
        Node a = new Node(), b = new Node();
        a.next = b;
        b.next = a;
        b.marks = new int[] {n, -n};
        a.weight = (long) n << 33;
        b.share = n / 8.0;
        a.tiny = (byte) n;
        if (n == LATE) kept = a;
        return a.next.marks[1];
    }

    static long inner(Node node, long extra, int n) {
        synchronized (node) {
            if (n == LATE) System.out.println("inner " + node.weight + " " + extra);
            return node.weight + extra;
        }
    }

    static double nested(int n) {
        Node node = new Node();
        node.weight = n;
        synchronized (node) {
            synchronized (Rebuilding.class) {
                return n * 0.5 + inner(node, 1L << 40, n);
            }
        }
    }

    static int checks(int[] numbers, Object[] names, Object text, Shape shape, int index, int divisor) {
        names[0] = text;
        return numbers[index] / divisor + ((Comparable<?>) text).hashCode() + shape.sides() + new int[index].length;
    }

    static int lazily(int n) {
        return n >= LATE ? Lazy.value : n;
    }

    static double many(int a, long b, float c, double d, int e, long f, float g, double h, int i, long j,
            float k, double l, int m, long n, float o, double p, Node q, float r, double s, byte t) {
        if (a == LATE) System.out.println("many " + m + " " + n + " " + r + " " + s + " " + t);
        return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q.weight + r + s + t;
    }

    static double passMany(int n, Node node) {
        return many(n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, -n, -1L << 50, 15, 16, node, n / 4f, 1e10, (byte) -n);
    }

    public static void main(String[] args) {
        double total = 0;
        int[] numbers = {1, 2, 3};
        Shape[] shapes = {new Triangle(), new Square(), new Pentagon()};
        Node node = new Node();
        for (int n = 0; n < 1000; n++) total += ring(n) + nested(n) + lazily(n) + passMany(n, node);
        System.out.println((kept.next.next == kept) + " " + kept.weight + " " + kept.next.share + " " + kept.tiny);
        System.out.println(kept.next.marks[0] + " " + kept.next.marks[1] + " " + kept.marks);
        for (int n = 0; n < 4000; n++) {
            int fault = n < 300 ? 0 : n % 9;
            try {
                total += checks(fault == 1 ? null : numbers, fault == 2 ? new Integer[1] : new Object[1],
                        fault == 3 ? node : "text", shapes[fault % 4 == 0 ? fault / 4 : 0],
                        fault == 5 ? 3 : 1, fault == 6 ? 0 : 1);
            } catch (RuntimeException e) {
                total += e.getClass().getName().length();
            }
        }
        System.out.println((long) total);
    }
}
