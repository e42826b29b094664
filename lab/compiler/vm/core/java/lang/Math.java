package java.lang;

public final class Math {
    public static final double E = 2.718281828459045;
    public static final double PI = 3.141592653589793;

    private Math() {}

    public static native double sqrt(double x);
    public static native double pow(double x, double y);
    public static native double exp(double x);
    public static native double log(double x);
    public static native double log10(double x);
    public static native double sin(double x);
    public static native double cos(double x);
    public static native double tan(double x);
    public static native double atan2(double y, double x);
    public static double atan(double x) { return atan2(x, 1); }

    public static int abs(int x) { return x < 0 ? -x : x; }
    public static long abs(long x) { return x < 0 ? -x : x; }
    public static float abs(float x) { return x > 0 ? x : 0 - x; }
    public static double abs(double x) { return x > 0 ? x : 0 - x; }
    public static float signum(float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static double signum(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

    public static int min(int a, int b) { return a < b ? a : b; }
    public static int max(int a, int b) { return a > b ? a : b; }
    public static long min(long a, long b) { return a < b ? a : b; }
    public static long max(long a, long b) { return a > b ? a : b; }

    // Where neither is greater, the sum is right both for NaN and for zeros of either sign.
    public static float max(float a, float b) { return a > b ? a : a < b || a == b && a != 0 ? b : a + b; }
    public static double max(double a, double b) { return a > b ? a : a < b || a == b && a != 0 ? b : a + b; }
    public static float min(float a, float b) { return -max(-a, -b); }
    public static double min(double a, double b) { return -max(-a, -b); }

    // From 2^52 up, every double is whole.
    public static double rint(double x) { return abs(x) < 0x1p52 ? signum(x) * (abs(x) + 0x1p52 - 0x1p52) : x; }
    public static double ceil(double x) { return -floor(-x); }
    public static int round(float x) { return (int) floor(x + 0.5); }

    public static double floor(double x) {
        double nearest = rint(x);
        return nearest > x ? nearest - 1 : nearest;
    }

    public static long round(double x) {
        double below = floor(x);
        return (long) (x - below >= 0.5 ? below + 1 : below);
    }

    public static int floorDiv(int a, int b) { return (int) floorDiv((long) a, (long) b); }
    public static long floorDiv(long a, int b) { return floorDiv(a, (long) b); }
    public static long floorDiv(long a, long b) { return (a ^ b) < 0 && a % b != 0 ? a / b - 1 : a / b; }
    public static int floorMod(int a, int b) { return a - floorDiv(a, b) * b; }
    public static int floorMod(long a, int b) { return (int) floorMod(a, (long) b); }
    public static long floorMod(long a, long b) { return a - floorDiv(a, b) * b; }

    public static int addExact(int a, int b) { return toIntExact((long) a + b); }
    public static int subtractExact(int a, int b) { return toIntExact((long) a - b); }
    public static int multiplyExact(int a, int b) { return toIntExact((long) a * b); }
    public static int negateExact(int x) { return subtractExact(0, x); }
    public static long addExact(long a, long b) { return unlessOverflow(a + b, a + b < a != b < 0); }
    public static long subtractExact(long a, long b) { return unlessOverflow(a - b, a - b > a != b < 0); }
    public static long multiplyExact(long a, int b) { return multiplyExact(a, (long) b); }
    public static long negateExact(long x) { return subtractExact(0, x); }

    public static long multiplyExact(long a, long b) {
        return b == -1 ? negateExact(a) : unlessOverflow(a * b, b != 0 && a * b / b != a);
    }

    public static int toIntExact(long x) {
        if (x != (int) x) throw new ArithmeticException("integer overflow");
        return (int) x;
    }

    private static long unlessOverflow(long result, boolean overflow) {
        if (overflow) throw new ArithmeticException("long overflow");
        return result;
    }
}
