package everyday;

import java.math.*;
import java.util.*;

/** Number theory in BigInteger. */
public class Primes {
    public static void main(String[] args) {
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 400; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
        System.out.println(factorial.bitLength() + " " + factorial.toString().substring(0, 30));
        BigInteger prime = BigInteger.TWO.pow(127).subtract(BigInteger.ONE), base = new BigInteger(100, new Random(5));
        System.out.println(base.modPow(prime.subtract(BigInteger.ONE), prime) + " " + base.modInverse(prime).toString(36));
        System.out.println(factorial.gcd(base) + " " + prime.sqrt() + " " + BigInteger.valueOf(1_000_000).nextProbablePrime());
    }
}
