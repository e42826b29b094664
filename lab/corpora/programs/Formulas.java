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
                q = q.times(p.turn()).plus(new Pair(q.y / 3, p.x % 5));
                result = q.x - q.y >>> 5;
                result += q.x / 3 % 7 + q.y / 7 % 13 + p.x / 11 % 19;
                result ^= p.y / 15 % 25 - z.x / 19 % 31 - seed / 23 % 37;
            }
            case 1 -> {
                Pair p = z.plus(new Pair(6, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 2, 2)).plus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 4, p.x % 7));
                result = q.x ^ q.y >>> 9;
                result += q.x / 5 % 9 + q.y / 9 % 15 + p.x / 13 % 21;
                result ^= p.y / 17 % 27 - z.x / 21 % 33 - seed / 25 % 39;
            }
            case 2 -> {
                Pair p = z.plus(new Pair(27, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 3, 39)).minus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 5, p.x % 9));
                result = q.x ^ q.y >>> 1;
                result += q.x / 7 % 11 + q.y / 11 % 17 + p.x / 15 % 23;
                result ^= p.y / 19 % 29 - z.x / 23 % 35 - seed / 27 % 41;
            }
            case 3 -> {
                Pair p = z.minus(new Pair(42, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 4, 19)).minus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 6, p.x % 11));
                result = q.x + q.y >>> 8;
                result += q.x / 9 % 13 + q.y / 13 % 19 + p.x / 17 % 25;
                result ^= p.y / 21 % 31 - z.x / 25 % 37 - seed / 29 % 43;
            }
            case 4 -> {
                Pair p = z.minus(new Pair(84, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 5, 89)).plus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 7, p.x % 13));
                result = q.x - q.y >>> 9;
                result += q.x / 11 % 15 + q.y / 15 % 21 + p.x / 19 % 27;
                result ^= p.y / 23 % 33 - z.x / 27 % 39 - seed / 31 % 45;
            }
            case 5 -> {
                Pair p = z.minus(new Pair(57, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 6, 94)).plus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 8, p.x % 15));
                result = q.x + q.y >>> 7;
                result += q.x / 13 % 17 + q.y / 17 % 23 + p.x / 21 % 29;
                result ^= p.y / 25 % 35 - z.x / 29 % 41 - seed / 33 % 47;
            }
            case 6 -> {
                Pair p = z.minus(new Pair(68, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 7, 72)).minus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 9, p.x % 17));
                result = q.x ^ q.y >>> 7;
                result += q.x / 15 % 19 + q.y / 19 % 25 + p.x / 23 % 31;
                result ^= p.y / 27 % 37 - z.x / 31 % 43 - seed / 35 % 49;
            }
            case 7 -> {
                Pair p = z.minus(new Pair(4, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 8, 80)).plus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 10, p.x % 19));
                result = q.x ^ q.y >>> 6;
                result += q.x / 17 % 21 + q.y / 21 % 27 + p.x / 25 % 33;
                result ^= p.y / 29 % 39 - z.x / 33 % 45 - seed / 37 % 51;
            }
            case 8 -> {
                Pair p = z.minus(new Pair(47, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 9, 47)).minus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 11, p.x % 21));
                result = q.x - q.y >>> 8;
                result += q.x / 19 % 23 + q.y / 23 % 29 + p.x / 27 % 35;
                result ^= p.y / 31 % 41 - z.x / 35 % 47 - seed / 39 % 53;
            }
            case 9 -> {
                Pair p = z.plus(new Pair(77, n)).times(z);
                Pair q = p.plus(new Pair(p.y >> 10, 88)).plus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 12, p.x % 23));
                result = q.x + q.y >>> 5;
                result += q.x / 21 % 25 + q.y / 25 % 31 + p.x / 29 % 37;
                result ^= p.y / 33 % 43 - z.x / 37 % 49 - seed / 41 % 55;
            }
            case 10 -> {
                Pair p = z.minus(new Pair(40, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 11, 78)).minus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 13, p.x % 25));
                result = q.x ^ q.y >>> 6;
                result += q.x / 23 % 27 + q.y / 27 % 33 + p.x / 31 % 39;
                result ^= p.y / 35 % 45 - z.x / 39 % 51 - seed / 43 % 57;
            }
            case 11 -> {
                Pair p = z.plus(new Pair(42, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 12, 78)).minus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 14, p.x % 27));
                result = q.x + q.y >>> 7;
                result += q.x / 25 % 29 + q.y / 29 % 35 + p.x / 33 % 41;
                result ^= p.y / 37 % 47 - z.x / 41 % 53 - seed / 45 % 59;
            }
            case 12 -> {
                Pair p = z.plus(new Pair(5, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 13, 89)).plus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 15, p.x % 29));
                result = q.x + q.y >>> 9;
                result += q.x / 27 % 31 + q.y / 31 % 37 + p.x / 35 % 43;
                result ^= p.y / 39 % 49 - z.x / 43 % 55 - seed / 47 % 61;
            }
            case 13 -> {
                Pair p = z.plus(new Pair(85, n)).times(z);
                Pair q = p.minus(new Pair(p.y >> 14, 32)).minus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 16, p.x % 31));
                result = q.x ^ q.y >>> 7;
                result += q.x / 29 % 33 + q.y / 33 % 39 + p.x / 37 % 45;
                result ^= p.y / 41 % 51 - z.x / 45 % 57 - seed / 49 % 63;
            }
            case 14 -> {
                Pair p = z.plus(new Pair(15, n)).times(z);
                Pair q = p.times(new Pair(p.y >> 15, 43)).minus(z.turn());
                q = q.times(p.turn()).plus(new Pair(q.y / 17, p.x % 33));
                result = q.x - q.y >>> 4;
                result += q.x / 31 % 35 + q.y / 35 % 41 + p.x / 39 % 47;
                result ^= p.y / 43 % 53 - z.x / 47 % 59 - seed / 51 % 65;
            }
            default -> {
                Pair p = z.minus(new Pair(23, n)).times(z);
                Pair q = p.plus(new Pair(p.y >> 16, 45)).plus(z.turn());
                q = q.times(p.turn()).minus(new Pair(q.y / 18, p.x % 35));
                result = q.x - q.y >>> 8;
                result += q.x / 33 % 37 + q.y / 37 % 43 + p.x / 41 % 49;
                result ^= p.y / 45 % 55 - z.x / 49 % 61 - seed / 53 % 67;
            }
        }
        return result;
    }

    public static void main(String[] args) {
        int value = 1;
        for (int n = 1; n <= 1600; n++) {
            value += evaluate(n, value);
            if (n % 400 == 0) System.out.println(n + ": " + value);
        }
    }
}
