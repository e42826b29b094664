"""What a driver notes after each call of a kernel, and how to say it in words."""

import struct
from typing import NamedTuple

from lab.checks import world
from lab.checks.driver.support import PACKAGE
from lab.checks.java.classes import Class
from lab.checks.java.expressions import Constant, Expression
from lab.checks.java.places import Static
from lab.checks.java.types import (
    DOUBLE,
    FLOAT,
    INT,
    NUMBERS,
    OBJECT,
    VOID,
    class_type,
    is_reference,
    spelled,
    widened,
)
from lab.checks.kernels import Kernel

_OUTCOME = class_type(f"{PACKAGE}/Outcome")
THROWN = Static(INT, "thrown", _OUTCOME)
_RETURNED = {type: Static(type, f"returned{spelled(type).title()}", _OUTCOME) for type in (*NUMBERS, OBJECT)}
OUTCOME = Class(_OUTCOME, fields=[THROWN, *_RETURNED.values()])

_LAYOUTS = {FLOAT: ("<i", "<f"), DOUBLE: ("<q", "<d")}


class Column(NamedTuple):
    value: Expression
    check: int | None = None
    """None if it belongs to all the kernel's checks."""
    name: str = ""
    """Of a place in memory."""

    def describe(self, number: int) -> str:
        if self.value is THROWN:
            known = 0 < number <= len(world.EXCEPTIONS)
            return (
                spelled(world.EXCEPTIONS[number - 1]) if known else "an error" if number else "no exception"
            )
        return f"{self.name} = " * bool(self.name) + _text(self.value.type, number)


def _text(type: str, number: int) -> str:
    if is_reference(type):
        return f"an object with checksum {number % 2**64:016x}" if number else "null"
    if type in _LAYOUTS:
        bits, real = _LAYOUTS[type]
        return str(Constant(type, struct.unpack(real, struct.pack(bits, number))[0]))
    return str(Constant(type, number))


def returned(type: str) -> Static:
    return _RETURNED[OBJECT if is_reference(type) else widened(type)]


def columns(kernel: Kernel) -> list[Column]:
    """The exception comes first, since it makes the others meaningless."""
    found = [Column(THROWN), *(Column(slot, check) for check, slot in enumerate(kernel.slots))]
    if kernel.result != VOID:
        found.append(Column(returned(kernel.result)))
    objects = [each for each in kernel.variables if is_reference(each.type)]
    return found + [Column(each, name=str(each)) for each in [*objects, *kernel.watched]]
