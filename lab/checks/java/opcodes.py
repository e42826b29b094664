"""The JVM's instructions, by opcode."""

_RELATIONS = ("eq", "ne", "lt", "ge", "gt", "le")


def _accesses(verb: str) -> list[str]:
    return [
        *(type + verb for type in "ilfda"),
        *(f"{type}{verb}_{slot}" for type in "ilfda" for slot in range(4)),
        *(f"{type}a{verb}" for type in "ilfdabcs"),
    ]


def _names(text: str) -> list[str]:
    return text.split()


MNEMONICS = [
    *_names("nop aconst_null"),
    *(f"iconst_{value}" for value in range(-1, 6)),
    *_names("lconst_0 lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w"),
    *_accesses("load"),
    *_accesses("store"),
    *_names("pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap"),
    *(type + name for name in ("add", "sub", "mul", "div", "rem", "neg") for type in "ilfd"),
    *(type + name for name in ("shl", "shr", "ushr", "and", "or", "xor") for type in "il"),
    "iinc",
    *(f"{a}2{b}" for a in "ilfd" for b in "ilfd" if a != b),
    *_names("i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg"),
    *(test + relation for test in ("if", "if_icmp") for relation in _RELATIONS),
    *_names("if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch"),
    *_names("ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield"),
    *_names("invokevirtual invokespecial invokestatic invokeinterface invokedynamic"),
    *_names("new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit"),
    *_names("wide multianewarray ifnull ifnonnull goto_w jsr_w"),
]
OPCODES = {name: opcode for opcode, name in enumerate(MNEMONICS)}
ENDINGS = {name for name in MNEMONICS if name.endswith(("goto", "goto_w", "switch", "return", "throw"))}
"""Control never goes on to the instruction after one of these."""
