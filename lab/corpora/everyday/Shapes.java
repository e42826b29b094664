package everyday;

import java.lang.reflect.*;
import java.util.*;

public class Shapes {
    sealed interface Shape permits Circle, Box { double area(); }
    record Circle(double radius) implements Shape {
        Circle { if (radius <= 0) throw new IllegalArgumentException("radius " + radius); }
        public double area() { return Math.PI * radius * radius; }
    }
    record Box(int width, int height) implements Shape { public double area() { return width * height; } }
    static class Canvas {
        private String title = "untitled";
        private int layers = 2;
        public String describe(String prefix) { return prefix + title + "/" + layers; }
    }

    public static void main(String[] args) throws Exception {
        for (Shape shape : List.of(new Circle(1.5), new Box(3, 4), new Box(2, 2))) {
            System.out.println(shape.getClass().getSimpleName() + " " + shape + " " + shape.area());
            if (shape instanceof Box box && box.width() == box.height()) System.out.println("  a square, equal: " + box.equals(new Box(2, 2)));
        }
        try {
            new Circle(-1);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
        Canvas canvas = Canvas.class.getDeclaredConstructor().newInstance();
        Field[] fields = Canvas.class.getDeclaredFields();
        Arrays.sort(fields, Comparator.comparing(Field::getName));
        for (Field field : fields) {
            field.setAccessible(true);
            System.out.println(Modifier.toString(field.getModifiers()) + " " + field.getType().getName() + " " + field.getName() + " = " + field.get(canvas));
        }
        System.out.println(Canvas.class.getMethod("describe", String.class).invoke(canvas, "canvas "));
        System.out.println(Shape.class.isAssignableFrom(Box.class) + " " + Box.class.isRecord() + " " + int[].class.getName());
        System.out.println(Class.forName("java.util.ArrayList").getSuperclass());
    }
}
