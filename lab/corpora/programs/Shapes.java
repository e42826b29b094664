package programs;

/** Call sites that see one, two and many classes, and one that meets a new class after it was compiled. */
public class Shapes {
    interface Shape {
        double area();

        default int corners() {
            return 0;
        }
    }

    record Circle(double radius) implements Shape {
        public double area() {
            return Math.PI * radius * radius;
        }
    }

    abstract static class Polygon implements Shape {
        final int width;
        final int height;

        Polygon(int width, int height) {
            this.width = width;
            this.height = height;
        }

        public double area() {
            return width * height;
        }

        public int corners() {
            return 4;
        }
    }

    static class Rectangle extends Polygon {
        Rectangle(int width, int height) {
            super(width, height);
        }
    }

    static final class Triangle extends Polygon {
        Triangle(int width, int height) {
            super(width, height);
        }

        public double area() {
            return super.area() / 2;
        }

        public int corners() {
            return 3;
        }
    }

    static Shape make(int kind, int size) {
        return switch (kind) {
            case 0 -> new Rectangle(size, size + 2);
            case 1 -> new Triangle(size, 7);
            default -> new Circle(size / 8.0);
        };
    }

    static double ofOneClass(Shape shape) {
        return shape.area() + shape.corners();
    }

    static double ofTwoClasses(Polygon polygon) {
        return polygon.area() * polygon.corners();
    }

    static double ofManyClasses(Shape shape) {
        return shape instanceof Polygon polygon ? shape.area() - polygon.width : shape.area() - shape.corners();
    }

    public static void main(String[] args) {
        double one = 0, two = 0, many = 0;
        for (int i = 0; i < 3000; i++) {
            one += ofOneClass(make(i < 2400 ? 0 : 2, i % 50));
            two += ofTwoClasses((Polygon) make(i & 1, i % 31));
            many += ofManyClasses(make(i % 3, i % 23));
        }
        System.out.println(one + " " + two + " " + many);
    }
}
