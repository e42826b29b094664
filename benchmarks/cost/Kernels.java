/** Each public method takes a number of turns, and allocates little, since the JIT has no collector. */
public class Kernels {
    static final class Point {
        int x, y;
        Point next;
        Point(int x, int y) { this.x = x; this.y = y; }
        int dot(Point other) { return x * other.x + y * other.y; }
    }

    interface Step { int after(int value); }
    static final class Twice implements Step { public int after(int value) { return 2 * value + 1; } }
    static final class Half implements Step { public int after(int value) { return value >>> 1; } }

    static final int[] NUMBERS = new int[256];
    static final Point[] POINTS = new Point[256];
    static final Step[] STEPS = {new Twice(), new Half()};

    static {
        for (int i = 0; i < 256; i++) {
            NUMBERS[i] = (i * 167 + 13) & 255;
            POINTS[i] = new Point(i, NUMBERS[i]);
        }
    }

    public static int hash(int turns) {
        int hash = 1;
        for (int i = 0; i < turns; i++) hash = hash * 31 + NUMBERS[i & 255];
        return hash;
    }

    public static int scale(int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += i * 9 ^ NUMBERS[i & 255] * 16;
        return sum;
    }

    public static int hailstones(int turns) {
        int value = 27;
        for (int i = 0; i < turns; i++) value = value == 1 ? 27 : (value & 1) == 0 ? value >> 1 : value * 3 + 1;
        return value;
    }

    public static int digits(int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum = (sum * 8 + i / 10) % 1009;
        return sum;
    }

    public static int fields(int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            Point point = POINTS[i & 255];
            if (point.x > point.y) sum += point.x - point.y;
            sum ^= point.x * point.y + POINTS[i & 255].y;
        }
        return sum;
    }

    public static int links(int turns) {
        for (int i = 0; i < turns; i++) POINTS[i & 255].next = POINTS[NUMBERS[i & 255]];
        return turns;
    }

    public static int temporaries(int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i += 4) sum += new Point(i, sum).dot(POINTS[i & 255]);
        return sum;
    }

    public static int calls(int turns) {
        int value = 1;
        for (int i = 0; i < turns; i++) value = STEPS[(i & 15) == 0 ? 1 : 0].after(value);
        return value;
    }

    public static int guarded(int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) {
            try {
                sum += NUMBERS[NUMBERS[i & 255]];
            } catch (ArrayIndexOutOfBoundsException never) {
                sum = -1;
            }
        }
        return sum;
    }

    public static int pressure(int turns) {
        int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, j = 9, k = 10, l = 11, m = 12, n = 13, o = 14;
        for (int i = 0; i < turns; i += 8) {
            for (int inner = 0; inner < 8; inner++) {
                a += b ^ inner; b += c * 4; c ^= d + a; d += NUMBERS[a & 255];
            }
            e += f; f ^= g; g += h * 7; h -= j; j ^= k; k += l; l -= m; m ^= n; n += o; o += d;
        }
        return a + b + c + d + e + f + g + h + j + k + l + m + n + o;
    }

    public static int polynomial(int turns) {
        double sum = 0;
        for (int i = 0; i < turns; i++) sum += (NUMBERS[i & 255] * 0.5 + 1.5) * NUMBERS[i & 255] - i * 15;
        return (int) sum;
    }
}
