package programs;

/**
 * Long-running nests that only OSR can compile. The outer loop can go around the inner one, which leaves at
 * two places, so entering at the inner loop makes the graph irreducible.
 */
public class Sieve {
    static long mix(long digest, int value) {
        return (digest << 5) - digest + value;
    }

    static long primes(int limit) {
        long digest = 0;
        candidates:
        for (int n = 2; n < limit; n++) {
            if (n % 2 != 0) {
                for (int divisor = 3; divisor * divisor <= n; divisor += 2) {
                    if (n % divisor == 0) continue candidates;
                }
            }
            digest = mix(digest, n);
        }
        return digest;
    }

    static long hailstones(int limit) {
        long digest = 0;
        for (int start = 1; start < limit; start++) {
            int steps = 0;
            if (start % 4 == 3) {
                for (long n = start; n >= start; steps++) n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
                if (steps < 8) continue;
            }
            digest = mix(digest, steps);
        }
        return digest;
    }

    /** A plain nest, which stays reducible wherever it is entered. */
    static long lattice(int radius) {
        long digest = 0;
        for (int x = 0; x < radius; x++) {
            for (int y = 0; x * x + y * y < radius * radius; y++) digest = mix(digest, x ^ y);
        }
        return digest;
    }

    public static void main(String[] args) {
        System.out.println("primes " + primes(5000));
        System.out.println("hailstones " + hailstones(4000));
        System.out.println("lattice " + lattice(80));
    }
}
