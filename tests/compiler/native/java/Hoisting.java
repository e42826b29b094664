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

    public static void main(String[] args) {
        Object[] things = {new Circle(), new Square(), new Stranger()};
        int sum = 0;
        for (int i = 0; i < 900; i++) {
            Object thing = things[i % (i < 800 ? 2 : 3)];
            sum += merged(thing, 5);
            try {
                sum += stored(new Shape[1], thing, 5);
            } catch (ArrayStoreException e) {
                sum--;
            }
        }
        System.out.println(sum);
    }
}
