package programs;

/**
 * The hidden handler of try-with-resources has a call of close() that is too cold to inline, so the resource
 * escapes. Once that handler is pruned, `use` allocates nothing.
 */
public class Resources {
    static long closed;

    static final class Resource implements AutoCloseable {
        final int id;
        final int weight;

        Resource(int id) {
            this.id = id;
            this.weight = id * 7;
        }

        @Override
        public void close() {
            closed += id ^ weight;
        }
    }

    /** Over 325 bytes, so it is never inlined, and the compiler must assume that it can throw. */
    static int work(int x) {
        int a = x + 0x243f6a88, b = x ^ 0x13198a2e, c = x * 0x299f31d1, d = ~x;
        a += b; d ^= a; d = d << 16 | d >>> 16;
        c += d; b ^= c; b = b << 12 | b >>> 20;
        a += b; d ^= a; d = d << 8 | d >>> 24;
        c += d; b ^= c; b = b << 7 | b >>> 25;
        if ((x & 1) == 0) {
            a += c; b ^= a; b = b << 13 | b >>> 19;
            d += b; c ^= d; c = c << 17 | c >>> 15;
            a += c; b ^= a; b = b << 9 | b >>> 23;
            d += b; c ^= d; c = c << 21 | c >>> 11;
            a += c; b ^= a; b = b << 6 | b >>> 26;
        } else {
            b += d; a ^= b; a = a << 11 | a >>> 21;
            c += a; d ^= c; d = d << 19 | d >>> 13;
            b += d; a ^= b; a = a << 14 | a >>> 18;
            c += a; d ^= c; d = d << 23 | d >>> 9;
            b += d; a ^= b; a = a << 10 | a >>> 22;
        }
        c += d; b ^= c; b = b << 5 | b >>> 27;
        return a + b ^ c + d;
    }

    static int use(int id) {
        try (Resource resource = new Resource(id)) {
            return work(resource.id);
        }
    }

    public static void main(String[] args) {
        int digest = 0;
        for (int id = 0; id < 5000; id++) digest = digest * 31 + use(id);
        System.out.println("digest " + digest);
        System.out.println("closed " + closed);
    }
}
