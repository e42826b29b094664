/** For each diff in this folder, a call whose result a miscompile changes. */
public class Witnesses {
    static int shiftTwice(int x) { return x << 20 << 20; }

    static boolean equalsItself(double d) { return d == d; }

    static int times31(int x) { return x * 31; }

    static boolean stores(Object[] array, Integer value) {
        try {
            array[0] = value;
            return true;
        } catch (ArrayStoreException e) {
            return false;
        }
    }

    public static void main(String[] args) {
        int shifted = 0, product = 0;
        boolean equal = false, stored = false;
        for (int i = 0; i < 300; i++) {
            shifted = shiftTwice(1);
            equal = equalsItself(Double.NaN);
            product = times31(1);
            stored = stores(new String[1], 1);
        }
        System.out.println("shiftTwice " + shifted);
        System.out.println("equalsItself " + equal);
        System.out.println("times31 " + product);
        System.out.println("stores " + stored);
    }
}
