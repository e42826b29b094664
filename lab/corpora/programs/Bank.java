package programs;

/** Nested locks, locks on objects that never escape, and a late exception that leaves two locks behind it. */
public class Bank {
    static final class Account {
        long balance = 1_000_000;
        boolean frozen;

        synchronized void add(long amount) {
            if (frozen) throw new IllegalStateException("frozen at " + balance);
            balance += amount;
        }
    }

    static final class Tally {
        private long sum;

        synchronized Tally add(long amount) {
            sum += amount;
            return this;
        }
    }

    static long fees;

    static synchronized void charge(long fee) {
        fees += fee;
    }

    static long fee(long amount) {
        Tally tally = new Tally();
        synchronized (tally) {
            return tally.add(amount >> 6).add(amount % 7).sum;
        }
    }

    static void transfer(Account from, Account to, long amount) {
        synchronized (from) {
            synchronized (to) {
                long fee = fee(amount);
                from.add(-amount - fee);
                to.add(amount);
                charge(fee);
            }
        }
    }

    public static void main(String[] args) {
        Account[] accounts = new Account[7];
        for (int i = 0; i < accounts.length; i++) accounts[i] = new Account();
        int seed = 17;
        for (int day = 0; day < 3000; day++) {
            seed = seed * 1103515245 + 12345;
            Account from = accounts[(seed >>> 8) % 7];
            from.frozen = day == 2500;
            try {
                transfer(from, accounts[(seed >>> 16) % 7], seed >>> 20);
            } catch (IllegalStateException e) {
                System.out.println("day " + day + ": " + e.getMessage());
                from.frozen = false;
            }
        }
        for (Account account : accounts) System.out.println(account.balance);
        System.out.println("fees " + fees);
    }
}
