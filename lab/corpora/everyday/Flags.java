package everyday;

import java.util.*;

/** Sets of small numbers in a BitSet. */
public class Flags {
    public static void main(String[] args) {
        BitSet primes = new BitSet();
        primes.set(2, 20_000);
        for (int p = 2; p >= 0 && p < 142; p = primes.nextSetBit(p + 1)) {
            for (int multiple = p * p; multiple < 20_000; multiple += p) primes.clear(multiple);
        }
        BitSet twins = primes.get(2, 20_000);
        twins.and(primes);
        System.out.println(primes.cardinality() + " " + twins.cardinality() + " " + twins.get(0, 50));
        System.out.println(twins.stream().asLongStream().map(Long::reverse).reduce(0, (a, b) -> a ^ b));
    }
}
