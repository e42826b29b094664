package programs;

import java.util.Iterator;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Lambdas, boxes and iterators, which cost nothing only if they are inlined and then do not escape. */
public class Pipelines {
    record Range(int start, int end) implements Iterable<Integer> {
        public Iterator<Integer> iterator() {
            return new Iterator<>() {
                int next = start;

                public boolean hasNext() {
                    return next < end;
                }

                public Integer next() {
                    return next++;
                }
            };
        }
    }

    static long reduce(Range range, IntPredicate keep, IntUnaryOperator map, LongBinaryOperator combine) {
        long result = 0;
        for (int value : range) {
            if (keep.test(value)) result = combine.applyAsLong(result, map.applyAsInt(value));
        }
        return result;
    }

    static long window(int start) {
        int salt = start * 40503;
        return reduce(new Range(start, start + 3), value -> value % 4 != 0, value -> value * salt >> 3, Long::sum);
    }

    static int boxed(int value, int step) {
        Function<Integer, Integer> shift = n -> n - step;
        return shift.andThen(Math::abs).apply(value);
    }

    public static void main(String[] args) {
        long windows = 0;
        int boxes = 0;
        for (int i = 0; i < 1500; i++) {
            windows = windows * 7 + window(i);
            boxes = boxes * 5 + boxed(i, 700);
        }
        System.out.println("windows " + windows + ", boxes " + boxes);
    }
}
