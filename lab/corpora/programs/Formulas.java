package programs;

/**
 * The worst case for the IGVN verifier: once its small callees are inlined, `evaluate` is one graph of thousands
 * of nodes, and removing its short-lived objects takes thousands of steps.
 */
public class Formulas {
    /** A complex number with integer parts. */
    record Pair(int x, int y) {
        Pair plus(Pair other) {
            return new Pair(x + other.x, y + other.y);
        }

        Pair minus(Pair other) {
            return new Pair(x - other.x, y - other.y);
        }

        Pair times(Pair other) {
            return new Pair(x * other.x - y * other.y, x * other.y + y * other.x);
        }

        Pair turn() {
            return new Pair(-y, x);
        }
    }

    static int evaluate(int n, int seed) {
        Pair z = new Pair(seed, n * n + 1);
        int result;
        switch (n & 15) {
            case 0 -> {
                Pair p = z.plus(new Pair(50, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 1, 77)).minus(z.turn());
                result = q.x - q.y >>> 5;
            }
            case 1 -> {
                Pair p = z.plus(new Pair(6, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 2, 2)).plus(z.turn());
                result = q.x ^ q.y >>> 9;
            }
            case 2 -> {
                Pair p = z.plus(new Pair(27, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 3, 39)).minus(z.turn());
                result = q.x ^ q.y >>> 1;
            }
            case 3 -> {
                Pair p = z.minus(new Pair(42, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 4, 19)).minus(z.turn());
                result = q.x + q.y >>> 8;
            }
            case 4 -> {
                Pair p = z.minus(new Pair(84, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 5, 89)).plus(z.turn());
                result = q.x - q.y >>> 9;
            }
            case 5 -> {
                Pair p = z.minus(new Pair(57, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 6, 94)).plus(z.turn());
                result = q.x + q.y >>> 7;
            }
            case 6 -> {
                Pair p = z.minus(new Pair(68, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 7, 72)).minus(z.turn());
                result = q.x ^ q.y >>> 7;
            }
            case 7 -> {
                Pair p = z.minus(new Pair(4, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 8, 80)).plus(z.turn());
                result = q.x ^ q.y >>> 6;
            }
            case 8 -> {
                Pair p = z.minus(new Pair(47, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 9, 47)).minus(z.turn());
                result = q.x - q.y >>> 8;
            }
            case 9 -> {
                Pair p = z.plus(new Pair(77, n)).times(z);
                Pair q = p.plus(new Pair(p.y >> 10, 88)).plus(z.turn());
                result = q.x + q.y >>> 5;
            }
            case 10 -> {
                Pair p = z.minus(new Pair(40, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 11, 78)).minus(z.turn());
                result = q.x ^ q.y >>> 6;
            }
            case 11 -> {
                Pair p = z.plus(new Pair(42, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 12, 78)).minus(z.turn());
                result = q.x + q.y >>> 7;
            }
            case 12 -> {
                Pair p = z.plus(new Pair(5, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 13, 89)).plus(z.turn());
                result = q.x + q.y >>> 9;
            }
            case 13 -> {
                Pair p = z.plus(new Pair(85, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 14, 32)).minus(z.turn());
                result = q.x ^ q.y >>> 7;
            }
            case 14 -> {
                Pair p = z.plus(new Pair(15, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 15, 43)).minus(z.turn());
                result = q.x - q.y >>> 4;
            }
            default -> {
                Pair p = z.minus(new Pair(23, n)).times(z);
                Pair q = p.plus(new Pair(p.y >> 16, 45)).plus(z.turn());
                result = q.x - q.y >>> 8;
            }
        }
        return result;
    }

    public static void main(String[] args) {
        int value = 1;
        for (int n = 1; n <= 2400; n++) {
            value += evaluate(n, value);
            if (n % 600 == 0) System.out.println(n + ": " + value);
        }
    }
}
