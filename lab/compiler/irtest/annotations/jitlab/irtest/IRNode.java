package jitlab.irtest;

/** Kinds of node, for the rules of {@link IR}. A rule that names no phase checks each in its default phase. */
public final class IRNode {
    private IRNode() {}

    // Ideal nodes. They exist up to AFTER_MACRO_EXPANSION, and default to BEFORE_MACRO_EXPANSION.
    public static final String ADD = "_#ADD#_";
    public static final String ADD_I = "_#ADD_I#_";
    public static final String ADD_L = "_#ADD_L#_";
    public static final String ADD_F = "_#ADD_F#_";
    public static final String ADD_D = "_#ADD_D#_";
    public static final String SUB = "_#SUB#_";
    public static final String SUB_I = "_#SUB_I#_";
    public static final String SUB_L = "_#SUB_L#_";
    public static final String SUB_F = "_#SUB_F#_";
    public static final String SUB_D = "_#SUB_D#_";
    public static final String MUL = "_#MUL#_";
    public static final String MUL_I = "_#MUL_I#_";
    public static final String MUL_L = "_#MUL_L#_";
    public static final String MUL_F = "_#MUL_F#_";
    public static final String MUL_D = "_#MUL_D#_";
    public static final String DIV = "_#DIV#_";
    public static final String DIV_I = "_#DIV_I#_";
    public static final String DIV_L = "_#DIV_L#_";
    public static final String DIV_F = "_#DIV_F#_";
    public static final String DIV_D = "_#DIV_D#_";
    public static final String MOD = "_#MOD#_";
    public static final String MOD_I = "_#MOD_I#_";
    public static final String MOD_L = "_#MOD_L#_";
    public static final String AND = "_#AND#_";
    public static final String AND_I = "_#AND_I#_";
    public static final String AND_L = "_#AND_L#_";
    public static final String OR = "_#OR#_";
    public static final String OR_I = "_#OR_I#_";
    public static final String OR_L = "_#OR_L#_";
    public static final String XOR = "_#XOR#_";
    public static final String XOR_I = "_#XOR_I#_";
    public static final String XOR_L = "_#XOR_L#_";
    public static final String LSHIFT = "_#LSHIFT#_";
    public static final String LSHIFT_I = "_#LSHIFT_I#_";
    public static final String LSHIFT_L = "_#LSHIFT_L#_";
    public static final String RSHIFT = "_#RSHIFT#_";
    public static final String RSHIFT_I = "_#RSHIFT_I#_";
    public static final String RSHIFT_L = "_#RSHIFT_L#_";
    public static final String URSHIFT = "_#URSHIFT#_";
    public static final String URSHIFT_I = "_#URSHIFT_I#_";
    public static final String URSHIFT_L = "_#URSHIFT_L#_";
    public static final String MIN = "_#MIN#_";
    public static final String MIN_I = "_#MIN_I#_";
    public static final String MIN_L = "_#MIN_L#_";
    public static final String MIN_F = "_#MIN_F#_";
    public static final String MIN_D = "_#MIN_D#_";
    public static final String MAX = "_#MAX#_";
    public static final String MAX_I = "_#MAX_I#_";
    public static final String MAX_L = "_#MAX_L#_";
    public static final String MAX_F = "_#MAX_F#_";
    public static final String MAX_D = "_#MAX_D#_";
    public static final String ABS = "_#ABS#_";
    public static final String ABS_I = "_#ABS_I#_";
    public static final String ABS_L = "_#ABS_L#_";
    public static final String ABS_F = "_#ABS_F#_";
    public static final String ABS_D = "_#ABS_D#_";
    public static final String ROTATE_LEFT = "_#ROTATE_LEFT#_";
    public static final String ROTATE_LEFT_I = "_#ROTATE_LEFT_I#_";
    public static final String ROTATE_LEFT_L = "_#ROTATE_LEFT_L#_";
    public static final String ROTATE_RIGHT = "_#ROTATE_RIGHT#_";
    public static final String ROTATE_RIGHT_I = "_#ROTATE_RIGHT_I#_";
    public static final String ROTATE_RIGHT_L = "_#ROTATE_RIGHT_L#_";
    public static final String POP_COUNT = "_#POP_COUNT#_";
    public static final String POP_COUNT_I = "_#POP_COUNT_I#_";
    public static final String POP_COUNT_L = "_#POP_COUNT_L#_";
    public static final String COUNT_LEADING_ZEROS = "_#COUNT_LEADING_ZEROS#_";
    public static final String COUNT_LEADING_ZEROS_I = "_#COUNT_LEADING_ZEROS_I#_";
    public static final String COUNT_LEADING_ZEROS_L = "_#COUNT_LEADING_ZEROS_L#_";
    public static final String COUNT_TRAILING_ZEROS = "_#COUNT_TRAILING_ZEROS#_";
    public static final String COUNT_TRAILING_ZEROS_I = "_#COUNT_TRAILING_ZEROS_I#_";
    public static final String COUNT_TRAILING_ZEROS_L = "_#COUNT_TRAILING_ZEROS_L#_";
    public static final String MUL_HI = "_#MUL_HI#_";
    public static final String MUL_HI_L = "_#MUL_HI_L#_";
    public static final String CMOVE = "_#CMOVE#_";
    public static final String CMOVE_I = "_#CMOVE_I#_";
    public static final String CMOVE_L = "_#CMOVE_L#_";
    public static final String CMOVE_P = "_#CMOVE_P#_";
    public static final String NEG = "_#NEG#_";
    public static final String NEG_F = "_#NEG_F#_";
    public static final String NEG_D = "_#NEG_D#_";
    public static final String SQRT = "_#SQRT#_";
    public static final String SQRT_D = "_#SQRT_D#_";
    public static final String COMPARE_AND_SWAP = "_#COMPARE_AND_SWAP#_";
    public static final String COMPARE_AND_SWAP_I = "_#COMPARE_AND_SWAP_I#_";
    public static final String COMPARE_AND_SWAP_L = "_#COMPARE_AND_SWAP_L#_";
    public static final String COMPARE_AND_SWAP_P = "_#COMPARE_AND_SWAP_P#_";
    public static final String WEAK_COMPARE_AND_SWAP = "_#WEAK_COMPARE_AND_SWAP#_";
    public static final String WEAK_COMPARE_AND_SWAP_I = "_#WEAK_COMPARE_AND_SWAP_I#_";
    public static final String WEAK_COMPARE_AND_SWAP_L = "_#WEAK_COMPARE_AND_SWAP_L#_";
    public static final String WEAK_COMPARE_AND_SWAP_P = "_#WEAK_COMPARE_AND_SWAP_P#_";
    public static final String COMPARE_AND_EXCHANGE = "_#COMPARE_AND_EXCHANGE#_";
    public static final String COMPARE_AND_EXCHANGE_I = "_#COMPARE_AND_EXCHANGE_I#_";
    public static final String COMPARE_AND_EXCHANGE_L = "_#COMPARE_AND_EXCHANGE_L#_";
    public static final String COMPARE_AND_EXCHANGE_P = "_#COMPARE_AND_EXCHANGE_P#_";
    public static final String GET_AND_SET = "_#GET_AND_SET#_";
    public static final String GET_AND_SET_I = "_#GET_AND_SET_I#_";
    public static final String GET_AND_SET_L = "_#GET_AND_SET_L#_";
    public static final String GET_AND_SET_P = "_#GET_AND_SET_P#_";
    public static final String GET_AND_ADD = "_#GET_AND_ADD#_";
    public static final String GET_AND_ADD_I = "_#GET_AND_ADD_I#_";
    public static final String GET_AND_ADD_L = "_#GET_AND_ADD_L#_";
    public static final String CON = "_#CON#_";
    public static final String CON_I = "_#CON_I#_";
    public static final String CON_L = "_#CON_L#_";
    public static final String CON_F = "_#CON_F#_";
    public static final String CON_D = "_#CON_D#_";
    public static final String CON_P = "_#CON_P#_";
    public static final String CMP = "_#CMP#_";
    public static final String CMP_I = "_#CMP_I#_";
    public static final String CMP_L = "_#CMP_L#_";
    public static final String CMP_F = "_#CMP_F#_";
    public static final String CMP_D = "_#CMP_D#_";
    public static final String CMP_P = "_#CMP_P#_";
    public static final String CONV = "_#CONV#_";
    public static final String CONV_I2L = "_#CONV_I2L#_";
    public static final String CONV_L2I = "_#CONV_L2I#_";
    public static final String CONV_I2B = "_#CONV_I2B#_";
    public static final String CONV_I2S = "_#CONV_I2S#_";
    public static final String CONV_I2F = "_#CONV_I2F#_";
    public static final String CONV_I2D = "_#CONV_I2D#_";
    public static final String CONV_L2F = "_#CONV_L2F#_";
    public static final String CONV_L2D = "_#CONV_L2D#_";
    public static final String CONV_F2I = "_#CONV_F2I#_";
    public static final String CONV_F2L = "_#CONV_F2L#_";
    public static final String CONV_F2D = "_#CONV_F2D#_";
    public static final String CONV_D2I = "_#CONV_D2I#_";
    public static final String CONV_D2L = "_#CONV_D2L#_";
    public static final String CONV_D2F = "_#CONV_D2F#_";
    public static final String LOAD = "_#LOAD#_";
    public static final String LOAD_B = "_#LOAD_B#_";
    public static final String LOAD_UB = "_#LOAD_UB#_";
    public static final String LOAD_S = "_#LOAD_S#_";
    public static final String LOAD_US = "_#LOAD_US#_";
    public static final String LOAD_I = "_#LOAD_I#_";
    public static final String LOAD_L = "_#LOAD_L#_";
    public static final String LOAD_F = "_#LOAD_F#_";
    public static final String LOAD_D = "_#LOAD_D#_";
    public static final String LOAD_P = "_#LOAD_P#_";
    public static final String STORE = "_#STORE#_";
    public static final String STORE_B = "_#STORE_B#_";
    public static final String STORE_C = "_#STORE_C#_";
    public static final String STORE_S = "_#STORE_S#_";
    public static final String STORE_I = "_#STORE_I#_";
    public static final String STORE_L = "_#STORE_L#_";
    public static final String STORE_F = "_#STORE_F#_";
    public static final String STORE_D = "_#STORE_D#_";
    public static final String STORE_P = "_#STORE_P#_";
    public static final String LOAD_RANGE = "_#LOAD_RANGE#_";
    /** Followed by a field. */
    public static final String LOAD_OF_FIELD = "_#LOAD_OF_FIELD#_";
    /** Followed by a class. */
    public static final String LOAD_OF_CLASS = "_#LOAD_OF_CLASS#_";
    /** Followed by a field. */
    public static final String STORE_OF_FIELD = "_#STORE_OF_FIELD#_";
    /** Followed by a class. */
    public static final String STORE_OF_CLASS = "_#STORE_OF_CLASS#_";
    public static final String MEMBAR = "_#MEMBAR#_";
    public static final String INSTANCE_OF = "_#INSTANCE_OF#_";
    public static final String IF = "_#IF#_";
    public static final String JUMP = "_#JUMP#_";
    public static final String LOOP = "_#LOOP#_";

    // From AFTER_LOOP_OPTS to AFTER_MACRO_EXPANSION. The default is BEFORE_MACRO_EXPANSION.
    public static final String COUNTED_LOOP = "_#COUNTED_LOOP#_";

    // In every phase. The default is BEFORE_MACRO_EXPANSION.
    public static final String PHI = "_#PHI#_";

    // Macro nodes. They exist up to BEFORE_MACRO_EXPANSION, which is their default.
    public static final String ALLOC = "_#ALLOC#_";
    /** Followed by a class. */
    public static final String ALLOC_OF = "_#ALLOC_OF#_";
    public static final String ALLOC_ARRAY = "_#ALLOC_ARRAY#_";
    /** Followed by the elements' type. */
    public static final String ALLOC_ARRAY_OF = "_#ALLOC_ARRAY_OF#_";
    public static final String LOCK = "_#LOCK#_";
    public static final String UNLOCK = "_#UNLOCK#_";

    // Calls and uncommon traps, in every phase. The default is BEFORE_MACRO_EXPANSION.
    public static final String CALL = "_#CALL#_";
    /** Followed by a method. */
    public static final String CALL_OF_METHOD = "_#CALL_OF_METHOD#_";
    /** Followed by a method. */
    public static final String STATIC_CALL_OF_METHOD = "_#STATIC_CALL_OF_METHOD#_";
    /** Followed by a method. */
    public static final String DYNAMIC_CALL_OF_METHOD = "_#DYNAMIC_CALL_OF_METHOD#_";
    public static final String TRAP = "_#TRAP#_";
    public static final String NULL_CHECK_TRAP = "_#NULL_CHECK_TRAP#_";
    public static final String RANGE_CHECK_TRAP = "_#RANGE_CHECK_TRAP#_";
    public static final String CLASS_CHECK_TRAP = "_#CLASS_CHECK_TRAP#_";
    public static final String ARRAY_CHECK_TRAP = "_#ARRAY_CHECK_TRAP#_";
    public static final String DIV_BY_ZERO_TRAP = "_#DIV_BY_ZERO_TRAP#_";
    public static final String NEGATIVE_LENGTH_TRAP = "_#NEGATIVE_LENGTH_TRAP#_";
    public static final String UNSTABLE_IF_TRAP = "_#UNSTABLE_IF_TRAP#_";
    public static final String INTRINSIC_TRAP = "_#INTRINSIC_TRAP#_";
    public static final String UNINITIALIZED_TRAP = "_#UNINITIALIZED_TRAP#_";
    public static final String UNREACHED_TRAP = "_#UNREACHED_TRAP#_";
    public static final String PREDICATE_TRAP = "_#PREDICATE_TRAP#_";
    public static final String RANGE_PREDICATE_TRAP = "_#RANGE_PREDICATE_TRAP#_";
    public static final String LOOP_LIMIT_CHECK_TRAP = "_#LOOP_LIMIT_CHECK_TRAP#_";

    // What the back end makes. The default is FINAL_CODE.
    public static final String CALL_ALLOCATOR = "_#CALL_ALLOCATOR#_";
    public static final String MACH_LOAD = "_#MACH_LOAD#_";
    public static final String MACH_STORE = "_#MACH_STORE#_";
    /** Followed by a regex for the node's name. */
    public static final String MACH_NODE = "_#MACH_NODE#_";
    /** Followed by a regex for the node's name. */
    public static final String MACH_NODE_IN_LOOP = "_#MACH_NODE_IN_LOOP#_";
    public static final String MACH_SPILL_COPY = "_#MACH_SPILL_COPY#_";
    public static final String BARRIER = "_#BARRIER#_";
    public static final String G1_LOAD_P = "_#G1_LOAD_P#_";
    /** Followed by the barrier's words. */
    public static final String G1_LOAD_P_WITH_BARRIER_FLAG = "_#G1_LOAD_P_WITH_BARRIER_FLAG#_";
    public static final String G1_STORE_P = "_#G1_STORE_P#_";
    /** Followed by the barrier's words. */
    public static final String G1_STORE_P_WITH_BARRIER_FLAG = "_#G1_STORE_P_WITH_BARRIER_FLAG#_";
    public static final String G1_COMPARE_AND_SWAP_P = "_#G1_COMPARE_AND_SWAP_P#_";
    /** Followed by the barrier's words. */
    public static final String G1_COMPARE_AND_SWAP_P_WITH_BARRIER_FLAG = "_#G1_COMPARE_AND_SWAP_P_WITH_BARRIER_FLAG#_";
    public static final String G1_COMPARE_AND_EXCHANGE_P = "_#G1_COMPARE_AND_EXCHANGE_P#_";
    /** Followed by the barrier's words. */
    public static final String G1_COMPARE_AND_EXCHANGE_P_WITH_BARRIER_FLAG = "_#G1_COMPARE_AND_EXCHANGE_P_WITH_BARRIER_FLAG#_";
    public static final String G1_GET_AND_SET_P = "_#G1_GET_AND_SET_P#_";
    /** Followed by the barrier's words. */
    public static final String G1_GET_AND_SET_P_WITH_BARRIER_FLAG = "_#G1_GET_AND_SET_P_WITH_BARRIER_FLAG#_";
    public static final String Z_LOAD_P = "_#Z_LOAD_P#_";
    /** Followed by the barrier's words. */
    public static final String Z_LOAD_P_WITH_BARRIER_FLAG = "_#Z_LOAD_P_WITH_BARRIER_FLAG#_";
    public static final String Z_STORE_P = "_#Z_STORE_P#_";
    /** Followed by the barrier's words. */
    public static final String Z_STORE_P_WITH_BARRIER_FLAG = "_#Z_STORE_P_WITH_BARRIER_FLAG#_";
    public static final String Z_COMPARE_AND_SWAP_P = "_#Z_COMPARE_AND_SWAP_P#_";
    /** Followed by the barrier's words. */
    public static final String Z_COMPARE_AND_SWAP_P_WITH_BARRIER_FLAG = "_#Z_COMPARE_AND_SWAP_P_WITH_BARRIER_FLAG#_";
    public static final String Z_COMPARE_AND_EXCHANGE_P = "_#Z_COMPARE_AND_EXCHANGE_P#_";
    /** Followed by the barrier's words. */
    public static final String Z_COMPARE_AND_EXCHANGE_P_WITH_BARRIER_FLAG = "_#Z_COMPARE_AND_EXCHANGE_P_WITH_BARRIER_FLAG#_";
    public static final String Z_GET_AND_SET_P = "_#Z_GET_AND_SET_P#_";
    /** Followed by the barrier's words. */
    public static final String Z_GET_AND_SET_P_WITH_BARRIER_FLAG = "_#Z_GET_AND_SET_P_WITH_BARRIER_FLAG#_";
}
