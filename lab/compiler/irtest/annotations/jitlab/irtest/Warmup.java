package jitlab.irtest;

import java.lang.annotation.*;

/** How often a test, or its {@link Run} method, is called before the test is compiled. The default is 200. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Warmup {
    int value();
}
