package programs;

/**
 * A handler is first entered long after it was pruned. Deoptimization has to rebuild both resources, close each
 * once with its fields intact, and keep the suppressed exceptions in order.
 */
public class LateFailure {
    static int failing = -1;
    static int closes;
    static long written;

    static final class Channel implements AutoCloseable {
        final String name;
        final int request;
        long buffered;

        Channel(String name, int request) {
            this.name = name;
            this.request = request;
        }

        @Override
        public void close() {
            closes++;
            written += buffered;
            if (request == failing) throw refusal(name, buffered);
        }
    }

    static RuntimeException refusal(String name, long buffered) {
        return new IllegalStateException(name + " lost " + buffered);
    }

    static int checksum(int request, int rounds) {
        if (rounds > 0) return checksum(request, rounds - 1) * 33 ^ request >> rounds;
        if (request == failing) throw new IllegalArgumentException("request " + request);
        return request;
    }

    static int serve(int request) {
        try (Channel log = new Channel("log", request); Channel reply = new Channel("reply", request)) {
            log.buffered = (long) request << 20;
            reply.buffered = request * 3L;
            int sum = checksum(request, 4);
            reply.buffered += sum;
            return sum;
        }
    }

    public static void main(String[] args) {
        long total = 0;
        failing = 2000;
        for (int request = 0; request < 3000; request++) {
            try {
                total += serve(request);
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage() + " failed after " + closes + " closes");
                for (Throwable suppressed : e.getSuppressed()) System.out.println("  " + suppressed.getMessage());
                failing += 900;
            }
        }
        System.out.println("total " + total + ", written " + written + ", closes " + closes);
    }
}
