/** A Stranger has a number where a Shape has a reference, so a load above its check finds no object. */
public class Hoisting {
    static class Shape {
        Object tag = "tag";
    }

    static class Circle extends Shape {}

    static class Square extends Shape {}

    static class Stranger {
        int number = -256;
    }

    static int merged(Object thing, int rounds) {
        int sum = 0;
        if (thing == null) return -1;
        for (int i = 0; i < rounds; i++) {
            Shape shape;
            if (thing instanceof Circle) shape = (Circle) thing;
            else if (thing instanceof Square) shape = (Square) thing;
            else continue;
            sum += shape.tag instanceof String ? 1 : 0;
        }
        return sum;
    }

    static int stored(Shape[] shapes, Object thing, int rounds) {
        int sum = 0;
        if (thing == null) return -1;
        Object[] objects = shapes;
        for (int i = 0; i < rounds; i++) {
            objects[0] = thing;
            sum += shapes[0].tag instanceof String ? 1 : 0;
        }
        return sum;
    }

    static int mergedArrays(Object[] things, int rounds) {
        int sum = 0;
        if (things[0] == null) return -1;
        for (int i = 0; i < rounds; i++) {
            Shape[] shapes;
            if (things instanceof Circle[]) shapes = (Circle[]) things;
            else if (things instanceof Square[]) shapes = (Square[]) things;
            else continue;
            sum += shapes[0].tag instanceof String ? 1 : 0;
        }
        return sum;
    }

    /** After the merge, the compiler knows less about `shapes` than the bytecode's verifier does. */
    static int storedAfterMerge(Shape[] either, Circle[] or, Object thing, int rounds) {
        int sum = 0;
        if (thing == null) return -1;
        Shape[] shapes = thing instanceof Circle ? or : either;
        Object[] objects = (Object[]) (Object) shapes;
        for (int i = 0; i < rounds; i++) {
            objects[0] = thing;
            sum += shapes[0].tag instanceof String ? 1 : 0;
        }
        return sum;
    }

    static int run(String name, int kind) {
        Object[][] arrays = {new Circle[] {new Circle()}, new Square[] {new Square()}, {new Stranger()}};
        Object thing = arrays[kind][0];
        return switch (name) {
            case "merged" -> merged(thing, 5);
            case "mergedArrays" -> mergedArrays(arrays[kind], 5);
            case "stored" -> stored(new Shape[1], thing, 5);
            default -> storedAfterMerge(new Shape[1], new Circle[1], thing, 5);
        };
    }

    public static void main(String[] args) {
        for (String name : new String[] {"merged", "mergedArrays", "stored", "storedAfterMerge"}) {
            int sum = 0;
            for (int i = 0; i < 330; i++) {
                try {
                    sum += run(name, i % (i < 300 ? 2 : 3));
                } catch (ArrayStoreException e) {
                    sum--;
                }
            }
            System.out.println(sum);
        }
    }
}
