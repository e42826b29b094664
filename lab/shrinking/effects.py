"""What each instruction does to the types in a frame."""

from collections.abc import Iterator

from lab.checks.java.opcodes import MNEMONICS
from lab.shrinking.classfile import forms
from lab.shrinking.classfile.constants import array_of, class_of, split
from lab.shrinking.classfile.structures import (
    CONSTRUCTOR,
    NULL,
    THIS,
    TOP,
    Frame,
    Instruction,
    Type,
    Uninitialized,
    slots_of,
)

# How many slots are taken, and which are put back, where 0 is the deepest.
_SHUFFLES = {
    "dup": (1, "00"),
    "dup_x1": (2, "101"),
    "dup_x2": (3, "2012"),
    "dup2": (2, "0101"),
    "dup2_x1": (3, "12012"),
    "dup2_x2": (4, "230123"),
    "swap": (2, "10"),
}


class Unverifiable(Exception):
    """The JVM's verifier might refuse the code."""


def _plain() -> Iterator[tuple[str, str, str]]:
    """Instructions with what they take and give, where A is any reference."""
    for prefix, kind in (forms.KINDS | dict(zip("abcs", "AIII", strict=True))).items():
        yield from (
            (prefix + op, kind * 2, kind) for op in ("add", "sub", "mul", "div", "rem", "and", "or", "xor")
        )
        yield from ((prefix + op, f"{kind}I", kind) for op in ("shl", "shr", "ushr"))
        yield from ((prefix + op, kind * 2, "I") for op in ("cmp", "cmpl", "cmpg"))
        yield from ((f"{prefix}2{other}", kind, forms.KINDS.get(other, "I")) for other in "ilfdbcs")
        yield from ((prefix + op, kind, "") for op in ("store", "return"))
        yield f"{prefix}neg", kind, kind
        yield f"{prefix}aload", "AI", kind
        yield f"{prefix}astore", f"AI{kind}", ""
    yield from ((op, "AA" if op.startswith("if_") else "A", "") for op in MNEMONICS if op.startswith("if"))
    yield from ((op, "A", "") for op in ("pop", "athrow", "monitorenter", "monitorexit"))
    yield from ((op, "", "") for op in ("nop", "goto", "goto_w", "return", "iinc"))
    yield from [("pop2", "AA", ""), ("tableswitch", "I", ""), ("lookupswitch", "I", "")]
    yield from [("arraylength", "A", "I"), ("instanceof", "A", "I")]


_PLAIN = {op: (len(slots_of(*takes)), slots_of(*gives)) for op, takes, gives in _plain() if op in MNEMONICS}


def is_load(instruction: Instruction) -> bool:
    return instruction.op[1:] == "load"


def is_defined(instruction: Instruction, frame: Frame) -> bool:
    """Whether the local that it reads, if any, has a value of its kind."""
    op, operand, *_ = instruction
    if op == "iinc":
        return frame.locals[int(operand[0])] == "I"
    if op == "aload":
        return not isinstance(frame.locals[operand], str)
    return not is_load(instruction) or frame.locals[operand] == forms.KINDS[op[0]]


def step(instruction: Instruction, frame: Frame, owner: str) -> tuple[tuple[Type, ...], Frame]:
    """What it takes from the stack, and the frame after it, in a method of that class."""
    count, given = _effect(instruction, frame)
    if (depth := len(frame.stack) - count) < 0:
        raise Unverifiable
    op, operand, *_ = instruction
    variables, stack, taken = list(frame.locals), [*frame.stack[:depth], *given], frame.stack[depth:]
    if op in _SHUFFLES:
        stack += [taken[int(each)] for each in _SHUFFLES[op][1]]
    elif op == "aaload":
        arrays = taken[0] if isinstance(taken[0], frozenset) else NULL
        stack[-1] = frozenset(class_of(array[1:]) for array in arrays)
    elif op[1:] == "store":
        variables[operand : operand + count] = taken
        if operand and variables[operand - 1] in ("J", "D"):
            variables[operand - 1] = TOP
    elif op == "invokespecial" and operand.name == CONSTRUCTOR:
        made = frozenset([owner if taken[0] == THIS else operand.owner])
        variables, stack = ([made if it == taken[0] else it for it in each] for each in (variables, stack))
    return taken, Frame(tuple(variables), tuple(stack))


def _effect(instruction: Instruction, frame: Frame) -> tuple[int, tuple[Type, ...]]:
    op, operand, *_ = instruction
    if op in _PLAIN:
        return _PLAIN[op]
    if op in _SHUFFLES:
        return _SHUFFLES[op][0], ()
    if op == "aload":
        return 0, (frame.locals[operand] if is_defined(instruction, frame) else NULL,)
    if is_load(instruction):
        return 0, slots_of(forms.KINDS[op[0]])
    if op.startswith("invoke"):
        parameters, result = split(operand.descriptor)
        return len(slots_of(*parameters)) + (op not in ("invokestatic", "invokedynamic")), slots_of(*result)
    if op.startswith(("get", "put")):
        value, holders = slots_of(operand.descriptor), op.endswith("field")
        return (holders, value) if op.startswith("get") else (holders + len(value), ())
    match op:
        case "const":
            return 0, slots_of(operand.descriptor) if operand else (NULL,)
        case "new":
            return 0, (Uninitialized(instruction.origin),)
        case "checkcast":
            return 1, (frozenset([operand.name]),)
        case "newarray":
            return 1, slots_of(forms.ARRAYS[operand])
        case "anewarray":
            return 1, slots_of(array_of(operand.name))
        case "multianewarray":
            return operand[1], slots_of(operand[0].name)
    raise Unverifiable  # A subroutine.
