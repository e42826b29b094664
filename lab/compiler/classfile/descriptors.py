"""Field and method descriptors, and the kinds of value that they stand for.

A *kind* is what a value is on the operand stack: I (also boolean, byte, char and short), J, F, D, or A for a
reference. V is the kind of no value.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lab.compiler.errors import ClassFormatError

_FIELD = re.compile(r"\[{0,255}(?:[ZBCSIJFD]|L[^;]+;)")
_METHOD = re.compile(rf"\(((?:{_FIELD.pattern})*)\)(V|{_FIELD.pattern})")

ANY_OBJECT = "Ljava/lang/Object;"

KIND_OF = dict(zip("ZBCSIJFDL[V", "IIIIIJFDAAV", strict=True))
"""By a descriptor's first letter."""

SLOTS = {"I": 1, "J": 2, "F": 1, "D": 2, "A": 1, "V": 0}
"""How many local variables or stack entries a value of each kind takes."""


class Signature(NamedTuple):
    """The descriptors of a method's parameters, without the receiver, and of its result."""

    parameters: tuple[str, ...]
    result: str


@lru_cache(maxsize=8192)
def signature(descriptor: str) -> Signature:
    parts = _METHOD.fullmatch(descriptor)
    if not parts:
        raise ClassFormatError(f"{descriptor!r} is not a method descriptor")
    return Signature(tuple(_FIELD.findall(parts[1])), parts[2])


def check_field(descriptor: str) -> str:
    if not _FIELD.fullmatch(descriptor):
        raise ClassFormatError(f"{descriptor!r} is not a field descriptor")
    return descriptor


@lru_cache(maxsize=8192)
def kinds_of(descriptors: tuple[str, ...]) -> str:
    return "".join([KIND_OF[descriptor[0]] for descriptor in descriptors])


def slots(descriptors: Iterable[str]) -> int:
    return sum(SLOTS[KIND_OF[descriptor[0]]] for descriptor in descriptors)


def letter_of(descriptor: str) -> str:
    """The first letter, with L for every reference."""
    return descriptor[0].replace("[", "L")


def class_name_of(descriptor: str) -> str:
    """`Lp/C;` names the class `p/C`. An array's descriptor is its name."""
    return descriptor[1:-1] if descriptor[0] == "L" else descriptor


def descriptor_of(class_name: str) -> str:
    return class_name if class_name[0] == "[" else f"L{class_name};"
