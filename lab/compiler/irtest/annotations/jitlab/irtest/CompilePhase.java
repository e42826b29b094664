package jitlab.irtest;

/** The graph that a rule sees is the one that `lab jit dump --phase` prints. */
public enum CompilePhase {
    /** Each {@link IRNode}'s own. */
    DEFAULT,
    AFTER_PARSING,
    ITER_GVN1,
    AFTER_EA,
    ITER_GVN2,
    AFTER_IRREDUCIBLE_LOOPS,
    AFTER_LOOP_OPTS,
    AFTER_LOWERING,
    BEFORE_MACRO_EXPANSION,
    AFTER_MACRO_EXPANSION,
    MATCHING,
    GLOBAL_CODE_MOTION,
    FINAL_CODE,
}
