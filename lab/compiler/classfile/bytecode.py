"""Decodes a method's bytes into instructions."""

from typing import Any

from lab.compiler.classfile.cursor import Cursor
from lab.compiler.classfile.descriptors import descriptor_of
from lab.compiler.classfile.pool import ConstantPool
from lab.compiler.classfile.structures import Constant, Handler, Instruction, Switch
from lab.compiler.errors import ClassFormatError

CONDITIONS = ("eq", "ne", "lt", "ge", "gt", "le")
BRANCHES = frozenset(
    [f"if{family}{condition}" for family in ("", "_icmp") for condition in CONDITIONS]
    + ["if_acmpeq", "if_acmpne", "ifnull", "ifnonnull"]
)
RETURNS = frozenset(["ireturn", "lreturn", "freturn", "dreturn", "areturn", "return"])
INVOKES = frozenset(["invokevirtual", "invokespecial", "invokestatic", "invokeinterface", "invokedynamic"])
KIND_OF_PREFIX = dict(zip("ilfdabcs", "IJFDAIII", strict=True))
"""The kind that an opcode works on, by its first letter."""
PREFIX_OF_KIND = dict(zip("IJFDA", "ilfda", strict=True)) | {"V": ""}
ELEMENT_OF_PREFIX = dict(zip("ilfdabcs", "IJFDLBCS", strict=True))
"""The first letter of the descriptor of the elements that an array opcode works on."""
SHUFFLES = {
    "nop": (0, ()),
    "pop": (1, ()),
    "pop2": (2, ()),
    "dup": (1, (0, 0)),
    "dup_x1": (2, (1, 0, 1)),
    "dup_x2": (3, (2, 0, 1, 2)),
    "dup2": (2, (0, 1, 0, 1)),
    "dup2_x1": (3, (1, 2, 0, 1, 2)),
    "dup2_x2": (4, (2, 3, 0, 1, 2, 3)),
    "swap": (2, (1, 0)),
}
"""How many slots of the stack are taken, and which are put back, where 0 is the deepest."""

_JUMPS = BRANCHES | {"goto", "switch", "jsr"}
_NO_FALL_THROUGH = RETURNS | {"goto", "switch", "athrow", "ret"}
_ARRAY_OF_CODE = dict(enumerate(["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"], start=4))

_Row = tuple[str, str, Any]


def _rows(form: str, names: str) -> list[_Row]:
    return [(name, form, None) for name in names.split()]


def _constants(tag: str, *values: Any) -> list[_Row]:
    return [("const", "", Constant(tag, value)) for value in values]


def _accesses(verb: str) -> list[_Row]:
    return [
        *[(prefix + verb, "local", None) for prefix in "ilfda"],
        *[(prefix + verb, "", index) for prefix in "ilfda" for index in range(4)],
        *[(f"{prefix}a{verb}", "", None) for prefix in "ilfdabcs"],
    ]


# By opcode: the plain name, the form of the bytes that follow, and the operand that the opcode implies.
_OPCODES: list[_Row] = [
    *_rows("", "nop"),
    *_constants("Null", 0),
    *_constants("I", *range(-1, 6)),
    *_constants("J", 0, 1),
    *_constants("F", 0.0, 1.0, 2.0),
    *_constants("D", 0.0, 1.0),
    *[("const", form, None) for form in ("byte", "short", "pool", "wide pool", "wide pool")],
    *_accesses("load"),
    *_accesses("store"),
    *_rows("", "pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap"),
    *[(prefix + op, "", None) for op in ("add", "sub", "mul", "div", "rem", "neg") for prefix in "ilfd"],
    *[(prefix + op, "", None) for op in ("shl", "shr", "ushr", "and", "or", "xor") for prefix in "il"],
    *_rows("increment", "iinc"),
    *_rows("", "i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg"),
    *[(f"if{family}{condition}", "jump", None) for family in ("", "_icmp") for condition in CONDITIONS],
    *_rows("jump", "if_acmpeq if_acmpne goto jsr"),
    *_rows("local", "ret"),
    ("switch", "table", None),
    ("switch", "lookup", None),
    *_rows("", "ireturn lreturn freturn dreturn areturn return"),
    *_rows("field", "getstatic putstatic getfield putfield"),
    *_rows("method", "invokevirtual invokespecial invokestatic"),
    *_rows("interface", "invokeinterface"),
    *_rows("dynamic", "invokedynamic"),
    *_rows("class", "new"),
    ("newarray", "primitive", None),
    ("newarray", "element", None),
    *_rows("", "arraylength athrow"),
    *_rows("class", "checkcast instanceof"),
    *_rows("", "monitorenter monitorexit"),
    *_rows("wide", "wide"),
    *_rows("dimensions", "multianewarray"),
    *_rows("jump", "ifnull ifnonnull"),
    *_rows("far jump", "goto jsr"),
]


def decode(code: bytes, handlers: tuple[Handler, ...], pool: ConstantPool) -> dict[int, Instruction]:
    cursor = Cursor(code, "an instruction")
    instructions = {}
    while (bci := cursor.position) < len(code):
        op, form, operand = _row(cursor)
        if form == "wide":
            op, form, _ = _row(cursor)
            if form not in ("local", "increment"):
                raise ClassFormatError(f"wide cannot modify {op}")
            operand = cursor.u2() if form == "local" else (cursor.u2(), cursor.signed(2))
        elif form:
            operand = _operand(form, bci, cursor, pool)
        instructions[bci] = Instruction(bci, op, operand, cursor.position)
    _check_targets(instructions, handlers)
    return instructions


def successors(instruction: Instruction) -> list[int]:
    """Where control goes next, exceptions apart. A fall-through or a default comes first."""
    _, op, operand, following = instruction
    if op in BRANCHES or op == "jsr":
        return [following, operand]
    if op not in _NO_FALL_THROUGH:
        return [following]
    if op == "switch":
        return [operand.default, *operand.cases.values()]
    return [operand] if op == "goto" else []


def _row(cursor: Cursor) -> _Row:
    opcode = cursor.u1()
    if opcode >= len(_OPCODES):
        raise ClassFormatError(f"unknown opcode {opcode}")
    return _OPCODES[opcode]


def _operand(form: str, bci: int, cursor: Cursor, pool: ConstantPool) -> Any:
    match form:
        case "method":
            return pool.member(cursor.u2(), "Method")
        case "local":
            return cursor.u1()
        case "field":
            return pool.member(cursor.u2(), "Field")
        case "jump" | "far jump":
            return bci + cursor.signed(2 if form == "jump" else 4)
        case "pool" | "wide pool":
            return pool.constant(cursor.u1() if form == "pool" else cursor.u2())
        case "byte" | "short":
            return Constant("I", cursor.signed(1 if form == "byte" else 2))
        case "class":
            return pool.class_name(cursor.u2())
        case "interface" | "dynamic":
            index, _unused = cursor.u2(), cursor.u2()
            return pool.dynamic(index, "InvokeDynamic") if form == "dynamic" else pool.member(index, "Method")
        case "increment":
            return cursor.u1(), cursor.signed(1)
        case "element":
            return "[" + descriptor_of(pool.class_name(cursor.u2()))
        case "primitive":
            if array := _ARRAY_OF_CODE.get(cursor.u1()):
                return array
            raise ClassFormatError("newarray names an unknown type")
        case "dimensions":
            name, dimensions = pool.class_name(cursor.u2()), cursor.u1()
            if not dimensions or not name.startswith("[" * dimensions):
                raise ClassFormatError(f"multianewarray cannot make {dimensions} dimensions of {name}")
            return name, dimensions
    return _switch(form, bci, cursor)


def _switch(form: str, bci: int, cursor: Cursor) -> Switch:
    cursor.take(-cursor.position % 4)
    default = bci + cursor.signed(4)
    if form == "table":
        keys = range(cursor.signed(4), cursor.signed(4) + 1)
        return Switch(default, {key: bci + cursor.signed(4) for key in keys})
    return Switch(default, {cursor.signed(4): bci + cursor.signed(4) for _ in range(cursor.u4())})


def _check_targets(instructions: dict[int, Instruction], handlers: tuple[Handler, ...]) -> None:
    if not instructions:
        raise ClassFormatError("the code is empty")
    jumps = [instruction for instruction in instructions.values() if instruction.op in _JUMPS]
    for instruction in *jumps, next(reversed(instructions.values())):
        # A jsr whose subroutine never returns may be the last instruction.
        for target in [instruction.operand] if instruction.op == "jsr" else successors(instruction):
            if target not in instructions:
                raise ClassFormatError(
                    f"the code goes from {instruction.bci} to {target}, which is no instruction"
                )
    for handler in handlers:
        if handler.bci not in instructions or handler.start not in instructions:
            raise ClassFormatError(f"the exception handler at {handler.bci} is not aligned with the code")
