"""How instructions are laid out in a file, for both reading and writing."""

from lab.checks.java.opcodes import MNEMONICS
from lab.shrinking.classfile.constants import Constant, number

KINDS = dict(zip("ilfd", "IJFD", strict=True))
"""By the first letter of an instruction."""
PREFIXES: dict[object, str] = {kind: prefix for prefix, kind in KINDS.items()}

JUMPS = {name: "h" for name in MNEMONICS if name.startswith("if")} | {"goto": "h", "jsr": "h"}
JUMPS |= {"goto_w": "i", "jsr_w": "i"}
ON_LOCALS = {"ret", *(type + verb for type in "ilfda" for verb in ("load", "store"))}
ON_CONSTANTS = {name for name in MNEMONICS if name.startswith(("get", "put", "invoke"))}
ON_CONSTANTS |= {"new", "anewarray", "multianewarray", "checkcast", "instanceof"}

SHORT_CONSTANTS: dict[str, Constant | None] = {"aconst_null": None}
SHORT_CONSTANTS |= {it: number(KINDS[it[0]], int(it[7:])) for it in MNEMONICS[2:] if it[1:7] == "const_"}

ARRAYS = dict(enumerate(["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"], start=4))
"""By the operand of `newarray`."""

FRAME_TYPES = "-IFDJ"
"""By their tags in a stack map, where the next are null, `this`, a class and a new object."""
NULL_TAG, THIS_TAG, CLASS_TAG, NEW_TAG = range(5, 9)
FULL_FRAME = 255
