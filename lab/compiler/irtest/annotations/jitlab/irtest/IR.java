package jitlab.irtest;

import java.lang.annotation.*;

/** A rule about the graph of a {@link Test}. A node is an {@link IRNode}, or a regex for the dump. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Repeatable(IRs.class)
public @interface IR {
    /** Nodes of which there must be none. */
    String[] failOn() default {};

    /** Nodes, each followed by how many there must be: "2", or a comparison such as ">= 1" or "!= 0". */
    String[] counts() default {};

    /** The rule must hold after each of these. */
    CompilePhase[] phase() default CompilePhase.DEFAULT;

    /** A flag and a value, which for a number may be a comparison. The rule is checked only if they agree. */
    String[] applyIf() default {};

    /** A flag and a value that must not agree. */
    String[] applyIfNot() default {};

    /** Flags and values, of which all must agree. */
    String[] applyIfAnd() default {};

    /** Flags and values, of which one must agree. */
    String[] applyIfOr() default {};
}
