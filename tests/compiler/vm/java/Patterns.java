/** It needs Java 25. */
public class Patterns {
    sealed interface Shape {}
    record Circle(int radius) implements Shape {}
    enum Simple implements Shape { DOT, LINE }

    static String of(Shape shape) {
        return switch (shape) {
            case null -> "none";
            case Circle(int radius) when radius > 5 -> "large";
            case Circle circle -> "small";
            case Simple.DOT -> "dot";
            case Simple.LINE -> "line";
        };
    }

    static int of(Simple simple, String word, Character letter) {
        return switch (simple) { case LINE -> 1; case Simple other -> 2; }
                + switch (word) { case "a" -> 10; case String other when other.isEmpty() -> 20; default -> 30; }
                + switch (letter) { case 'x' -> 100; case Character other -> 200; };
    }

    void main() {
        Shape[] shapes = {null, new Circle(9), new Circle(1), Simple.DOT, Simple.LINE};
        int mixed = 0;
        for (int i = 0; i < 500; i++) {
            mixed = mixed * 31 + of(shapes[i % 5]).hashCode() + of(Simple.values()[i % 2], "ab".substring(0, i % 3), (char) ('x' + i % 7));
        }
        IO.println(mixed);
        IO.println(java.lang.foreign.MemorySegment.ofArray(new long[] {258}).get(java.lang.foreign.ValueLayout.JAVA_BYTE, 1));
    }
}
