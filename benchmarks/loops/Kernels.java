/** Runs one loop so many times over arrays of so many elements: Kernels NAME CALLS LENGTH. */
public class Kernels {
    static int sum(int[] values) {
        int total = 0;
        for (int i = 0; i < values.length; i++) total += values[i];
        return total;
    }

    static int dot(int[] left, int[] right) {
        int total = 0;
        for (int i = 0; i < left.length; i++) total += left[i] * right[i];
        return total;
    }

    public static void main(String[] arguments) {
        int length = Integer.parseInt(arguments[2]), result = 0;
        int[] rising = new int[length], falling = new int[length];
        for (int i = 0; i < length; i++) rising[i] = falling[length - 1 - i] = i;
        boolean isSum = arguments[0].equals("sum");
        for (int calls = Integer.parseInt(arguments[1]); calls > 0; calls--) {
            result ^= calls + (isSum ? sum(rising) : dot(rising, falling));
        }
        System.out.println(result);
    }
}
