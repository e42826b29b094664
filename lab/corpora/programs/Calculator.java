package programs;

/** A parser whose errors are common, so its handlers are entered while it is profiled and must be kept. */
public class Calculator {
    static final class SyntaxError extends Exception {
        final int column;

        SyntaxError(int column) {
            this.column = column;
        }
    }

    static final String[] LINES = {"x*x+7", "(x+3)*9", "x*(2+", "8/x", "4?x"};

    static int attempts;

    final String text;
    final int x;
    int column;

    Calculator(String text, int x) {
        this.text = text;
        this.x = x;
    }

    char peek() {
        return column < text.length() ? text.charAt(column) : '$';
    }

    int atom() throws SyntaxError {
        char c = peek();
        column++;
        if (c == 'x') return x;
        if (c >= '0' && c <= '9') return c - '0';
        if (c == '(') return expression(')');
        throw new SyntaxError(column);
    }

    /** Operators apply from left to right, as on a desk calculator. */
    int expression(char end) throws SyntaxError {
        int value = atom();
        while (true) {
            char c = peek();
            column++;
            if (c == end) return value;
            switch (c) {
                case '+' -> value += atom();
                case '*' -> value *= atom();
                case '/' -> value /= atom();
                default -> throw new SyntaxError(column);
            }
        }
    }

    static int evaluate(String line, int x) {
        try {
            return new Calculator(line, x).expression('$');
        } catch (SyntaxError e) {
            return -e.column;
        } catch (ArithmeticException e) {
            return Integer.MAX_VALUE;
        } finally {
            attempts++;
        }
    }

    public static void main(String[] args) {
        long[] digests = new long[LINES.length];
        for (int i = 0; i < 2000; i++) digests[i % 5] = digests[i % 5] * 3 + evaluate(LINES[i % 5], i % 13 - 6);
        for (int i = 0; i < LINES.length; i++) System.out.println(LINES[i] + " gives " + digests[i]);
        System.out.println(attempts + " attempts");
    }
}
