package jitlab.irtest;

import java.lang.annotation.*;

/** Calls of this method stay calls. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface DontInline {}
