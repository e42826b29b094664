package programs;

/** Recursion, array allocation, bounds checks and branches that cannot be predicted. */
public class Sorting {
    static void swap(int[] values, int i, int j) {
        int first = values[i];
        values[i] = values[j];
        values[j] = first;
    }

    static void quicksort(int[] values, int low, int high) {
        if (high - low < 2) return;
        int pivot = values[high - 1], split = low;
        for (int i = low; i < high - 1; i++) {
            if (values[i] < pivot) swap(values, i, split++);
        }
        swap(values, split, high - 1);
        quicksort(values, low, split);
        quicksort(values, split + 1, high);
    }

    static int[] mergesort(int[] values, int low, int high) {
        if (high - low == 1) return new int[] {values[low]};
        int middle = low + high >>> 1;
        int[] left = mergesort(values, low, middle), right = mergesort(values, middle, high);
        int[] merged = new int[high - low];
        for (int i = 0, j = 0; i + j < merged.length; ) {
            merged[i + j] = j == right.length || i < left.length && left[i] <= right[j] ? left[i++] : right[j++];
        }
        return merged;
    }

    static int digest(int[] values) {
        int digest = 0;
        for (int value : values) digest = digest * 31 + value;
        return digest;
    }

    public static void main(String[] args) {
        long seed = 42;
        for (int round = 0; round < 4; round++) {
            int[] values = new int[350];
            for (int i = 0; i < values.length; i++) {
                seed = seed * 0x5deece66dL + 11;
                values[i] = (int) (seed >> 17);
            }
            int merged = digest(mergesort(values, 0, values.length));
            quicksort(values, 0, values.length);
            System.out.println(values[0] + " to " + values[349] + ": " + merged + " " + digest(values));
        }
    }
}
