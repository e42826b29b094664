package jitlab.irtest;

import java.lang.annotation.*;

/** What javac makes of a repeated {@link IR}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface IRs {
    IR[] value();
}
