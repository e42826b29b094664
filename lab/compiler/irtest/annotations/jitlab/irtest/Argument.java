package jitlab.irtest;

/** Random values are seeded by the test's name, so a test does the same every time. */
public enum Argument {
    /** Zero, false, an empty array, or an object from the constructor without parameters. */
    DEFAULT,
    NUMBER_42,
    NUMBER_MINUS_42,
    /** The type's MIN_VALUE. */
    MIN,
    /** The type's MAX_VALUE. */
    MAX,
    FALSE,
    TRUE,
    BOOLEAN_TOGGLE_FIRST_FALSE,
    BOOLEAN_TOGGLE_FIRST_TRUE,
    /** The same primitive value in every call. */
    RANDOM_ONCE,
    /** A new primitive value in every call. */
    RANDOM_EACH,
}
