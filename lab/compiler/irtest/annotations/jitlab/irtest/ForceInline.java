package jitlab.irtest;

import java.lang.annotation.*;

/** This method is inlined, however large or cold it is. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR})
public @interface ForceInline {}
