package jitlab.irtest;

import java.lang.annotation.*;

/** The method is warmed up in the interpreter, compiled, checked against its {@link IR} rules, and run. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Test {}
