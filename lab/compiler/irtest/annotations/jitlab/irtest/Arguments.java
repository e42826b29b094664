package jitlab.irtest;

import java.lang.annotation.*;

/** A value for each parameter of a test that has no {@link Run} method. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Arguments {
    Argument[] values();
}
