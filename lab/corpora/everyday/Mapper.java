package everyday;

import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** Turns objects into maps by reflection, guided by an annotation. */
public class Mapper {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Column {
        String value();
        int width() default 10;
    }

    public static class Person {
        @Column("full_name") private String name = "Ada";
        @Column(value = "years", width = 3) private int age;

        public int older(int by) { return age += by; }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Person person = Person.class.getConstructor().newInstance();
        Method older = Person.class.getMethod("older", int.class);
        Map<String, Object> row = new TreeMap<>();
        for (int i = 0; i < 250; i++) {
            older.invoke(person, i % 2);
            for (Field field : Person.class.getDeclaredFields()) {
                Column column = field.getAnnotation(Column.class);
                row.put(column.value() + ":" + column.width(), field.get(person));
            }
        }
        System.out.println(row + " " + older);
    }
}
