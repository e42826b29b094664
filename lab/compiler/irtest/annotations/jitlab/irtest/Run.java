package jitlab.irtest;

import java.lang.annotation.*;

/** The method calls these tests of its class, and may check their results. It may take a {@link RunInfo}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Run {
    String[] test();
}
