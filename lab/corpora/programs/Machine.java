package programs;

/** A stack machine: a dense switch in a hot loop, a sparse one, and a division that fails late. */
public class Machine {
    static final byte PUSH = 0, INPUT = 1, ADD = 2, MULTIPLY = 3, DIVIDE = 4, DUPLICATE = 5, SWAP = 6, SHIFT = 7, HALT = 8;

    static final byte[] CODE = {
        INPUT, DUPLICATE, MULTIPLY, PUSH, 23, SHIFT, PUSH, -101, ADD, INPUT, SWAP, INPUT, DIVIDE, ADD, HALT
    };

    static long run(byte[] code, long input) {
        long[] stack = new long[4];
        int top = -1;
        for (int at = 0; ; at++) {
            switch (code[at]) {
                case PUSH -> stack[++top] = code[++at];
                case INPUT -> stack[++top] = input;
                case ADD -> stack[--top] += stack[top + 1];
                case MULTIPLY -> stack[--top] *= stack[top + 1];
                case DIVIDE -> stack[--top] /= stack[top + 1];
                case SHIFT -> stack[--top] <<= stack[top + 1];
                case DUPLICATE -> stack[++top] = stack[top - 1];
                case SWAP -> {
                    long upper = stack[top];
                    stack[top] = stack[top - 1];
                    stack[top - 1] = upper;
                }
                case HALT -> {
                    return stack[top];
                }
                default -> throw new IllegalStateException("opcode " + code[at]);
            }
        }
    }

    static int weight(int residue) {
        return switch (residue) {
            case -900, 900 -> 11;
            case -101, 0 -> 7;
            case 1, 512 -> 5;
            default -> 3;
        };
    }

    public static void main(String[] args) {
        long digest = 0;
        for (int input = -1200; input < 300; input++) {
            try {
                digest = digest * weight(input % 1000) + run(CODE, input);
            } catch (ArithmeticException e) {
                System.out.println("input " + input + " divides by zero, at digest " + digest);
            }
        }
        System.out.println("digest " + digest);
    }
}
