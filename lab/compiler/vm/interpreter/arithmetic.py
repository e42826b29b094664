"""Steps that compute."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import add, and_, mul, neg, or_, sub, xor
from typing import Any

from lab.compiler.classfile.structures import Instruction
from lab.compiler.model.numerics import (
    float_quotient,
    float_remainder,
    long_to_float,
    quotient,
    remainder,
    to_byte,
    to_char,
    to_float,
    to_int,
    to_long,
    to_short,
    truncate,
)
from lab.compiler.vm.activations import Slots
from lab.compiler.vm.interpreter.frame import Frame, Step
from lab.compiler.vm.interpreter.routine import Linker, Routine

_Binary = Callable[[Any, Any], Any]

_WIDE = "ld"


def _binary(operation: _Binary, routine: Routine, instruction: Instruction) -> Step:
    _, op, _, following = instruction
    right_slots = 1 if op in ("lshl", "lshr", "lushr") else 2

    def on_ints(frame: Frame, stack: Slots, local: Slots) -> int:
        right = stack.pop()
        value = operation(stack[-1], right)
        stack[-1] = value if -0x8000_0000 <= value <= 0x7FFF_FFFF else to_int(value)
        return following

    def on_longs(frame: Frame, stack: Slots, local: Slots) -> int:
        if right_slots == 2:
            stack.pop()
        right = stack.pop()
        value = operation(stack[-2], right)
        stack[-2] = value if -(1 << 63) <= value < 1 << 63 else to_long(value)
        return following

    def on_floats(frame: Frame, stack: Slots, local: Slots) -> int:
        right = stack.pop()
        stack[-1] = to_float(operation(stack[-1], right))
        return following

    def on_doubles(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.pop()
        right = stack.pop()
        stack[-2] = operation(stack[-2], right)
        return following

    return {"i": on_ints, "l": on_longs, "f": on_floats, "d": on_doubles}[op[0]]


def with_constant(right: int, instruction: Instruction) -> Step | None:
    """One step for an integer constant and the next instruction, if that computes and cannot throw."""
    _, op, _, following = instruction
    operation = _BINARY.get(op) or (_DIVISIONS.get(op) if right else None)
    if not operation:
        return None

    def on_int(frame: Frame, stack: Slots, local: Slots) -> int:
        value = operation(stack[-1], right)
        stack[-1] = value if -0x8000_0000 <= value <= 0x7FFF_FFFF else to_int(value)
        return following

    def on_long(frame: Frame, stack: Slots, local: Slots) -> int:
        stack[-2] = (operation(stack[-2], right) + (1 << 63) & (1 << 64) - 1) - (1 << 63)
        return following

    return on_int if op[0] == "i" else on_long


def _division(operation: _Binary, routine: Routine, instruction: Instruction) -> Step:
    def checked(left: int, right: int) -> Any:
        if not right:
            raise routine.vm.error("ArithmeticException", "/ by zero")
        return operation(left, right)

    return _binary(checked, routine, instruction)


def _unary(operation: Callable[[Any], Any], routine: Routine, instruction: Instruction) -> Step:
    _, op, _, following = instruction
    takes_wide, gives_wide = op[0] in _WIDE, op[2 if op[1] == "2" else 0] in _WIDE

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        if takes_wide:
            stack.pop()
        stack[-1] = operation(stack[-1])
        if gives_wide:
            stack.append(0)
        return following

    return step


def _int_to_long(routine: Routine, instruction: Instruction) -> Step:
    following = instruction.next

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        stack.append(0)
        return following

    return step


def _comparison(routine: Routine, instruction: Instruction) -> Step:
    _, op, _, following = instruction
    size, unordered = 2 if op[0] in _WIDE else 1, 1 if op[-1] == "g" else -1

    def step(frame: Frame, stack: Slots, local: Slots) -> int:
        left, right = stack[-2 * size], stack[-size]
        stack[-2 * size :] = [
            -1 if left < right else 1 if left > right else 0 if left == right else unordered
        ]
        return following

    return step


_INTEGRAL: dict[str, _Binary] = {"add": add, "sub": sub, "mul": mul, "and": and_, "or": or_, "xor": xor}
_FLOATING: dict[str, _Binary] = {
    "add": add,
    "sub": sub,
    "mul": mul,
    "div": float_quotient,
    "rem": float_remainder,
}
_BINARY: dict[str, _Binary] = {
    **{prefix + name: operation for prefix in "il" for name, operation in _INTEGRAL.items()},
    **{prefix + name: operation for prefix in "fd" for name, operation in _FLOATING.items()},
    "ishl": lambda value, distance: value << (distance & 31),
    "ishr": lambda value, distance: value >> (distance & 31),
    "iushr": lambda value, distance: (value & 0xFFFF_FFFF) >> (distance & 31),
    "lshl": lambda value, distance: value << (distance & 63),
    "lshr": lambda value, distance: value >> (distance & 63),
    "lushr": lambda value, distance: (value & 0xFFFF_FFFF_FFFF_FFFF) >> (distance & 63),
}
_DIVISIONS: dict[str, _Binary] = {"idiv": quotient, "ldiv": quotient, "irem": remainder, "lrem": remainder}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "ineg": lambda value: to_int(-value),
    "lneg": lambda value: to_long(-value),
    **dict.fromkeys(["fneg", "dneg"], neg),
    **dict.fromkeys(["i2d", "l2d", "f2d"], float),
    **dict.fromkeys(["i2f", "d2f"], to_float),
    **dict.fromkeys(["f2i", "d2i"], partial(truncate, bits=32)),
    **dict.fromkeys(["f2l", "d2l"], partial(truncate, bits=64)),
    "i2b": to_byte,
    "i2c": to_char,
    "i2s": to_short,
    "l2i": to_int,
    "l2f": long_to_float,
}

LINKERS: dict[str, Linker] = {
    **{op: partial(_binary, operation) for op, operation in _BINARY.items()},
    **{op: partial(_unary, operation) for op, operation in _UNARY.items()},
    **{op: partial(_division, operation) for op, operation in _DIVISIONS.items()},
    "i2l": _int_to_long,
    **dict.fromkeys(["lcmp", "fcmpl", "fcmpg", "dcmpl", "dcmpg"], _comparison),
}
