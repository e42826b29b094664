package everyday;

import java.math.BigInteger;
import java.util.*;

public class KeyMath {
    public static void main(String[] args) {
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 30; i++) {
            factorial = factorial.multiply(BigInteger.valueOf(i));
            if (i % 10 == 0) System.out.println(i + "! = " + factorial);
        }
        BigInteger p = new BigInteger("1000000007"), q = new BigInteger("998244353"), e = BigInteger.valueOf(65537);
        BigInteger n = p.multiply(q), d = e.modInverse(p.subtract(BigInteger.ONE).multiply(q.subtract(BigInteger.ONE)));
        BigInteger secret = BigInteger.valueOf(123456789).modPow(e, n);
        System.out.println("cipher " + secret.toString(16));
        System.out.println("plain " + secret.modPow(d, n));
        System.out.println("gcd " + factorial.gcd(BigInteger.TWO.pow(100)));
        System.out.println("sqrt " + factorial.sqrt() + " bits " + factorial.bitLength());
        System.out.println(Arrays.toString(factorial.divideAndRemainder(n)));
        System.out.println(Arrays.toString(n.negate().shiftRight(20).toByteArray()));
        try {
            System.out.println(Math.multiplyExact(n.longValueExact(), 100L));
        } catch (ArithmeticException overflow) {
            System.out.println(overflow.getMessage());
        }
        System.out.println(Long.toUnsignedString(-1L) + " " + Integer.toBinaryString(42) + " " + Math.floorMod(-7, 3));
    }
}
