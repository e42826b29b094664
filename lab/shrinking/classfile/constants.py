"""Entries of a constant pool, with their references resolved, and the descriptors in them."""

import re
import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

OBJECT = "java/lang/Object"

_DESCRIPTOR = re.compile(r"\[*(?:L[^;]+;|[ZBCSIJFD])")


class Tag(IntEnum):
    TEXT = 1
    INT = 3
    FLOAT = 4
    LONG = 5
    DOUBLE = 6
    CLASS = 7
    STRING = 8
    FIELD = 9
    METHOD = 10
    INTERFACE_METHOD = 11
    NAME_AND_TYPE = 12
    METHOD_HANDLE = 15
    METHOD_TYPE = 16
    DYNAMIC = 17
    INVOKE_DYNAMIC = 18


NUMBERS = {Tag.INT: "I", Tag.FLOAT: "F", Tag.LONG: "J", Tag.DOUBLE: "D"}
MEMBERS = Tag.FIELD, Tag.METHOD, Tag.INTERFACE_METHOD
LAYOUTS = {"I": ">i", "F": ">f", "J": ">q", "D": ">d"}

_CLASSES = {Tag.CLASS: "Class", Tag.STRING: "String"}
_CLASSES |= {Tag.METHOD_HANDLE: "invoke/MethodHandle", Tag.METHOD_TYPE: "invoke/MethodType"}


class Constant(NamedTuple):
    """A number has its bytes, since NaN equals nothing. A text is a plain `str`."""

    tag: Tag
    parts: tuple[Any, ...]

    @property
    def descriptor(self) -> str:
        """Of a member, of a call site, or of the value that it loads."""
        if self.tag in _CLASSES:
            return f"Ljava/lang/{_CLASSES[self.tag]};"
        return NUMBERS.get(self.tag) or str(self.parts[1].parts[1])

    @property
    def owner(self) -> str:
        """Of a member."""
        return self.parts[0].name if self.tag in MEMBERS else ""

    @property
    def name(self) -> str:
        """Of a class, a member or a call site."""
        return str(self.parts[0] if self.tag is Tag.CLASS else self.parts[1].parts[0])

    @property
    def value(self) -> float:
        """Of a number."""
        value: float = struct.unpack(LAYOUTS[NUMBERS[self.tag]], self.parts[0])[0]
        return value

    def within(self) -> Iterator["Constant"]:
        """Itself, and all that it refers to."""
        yield self
        for part in self.parts:
            for each in part if type(part) is tuple else [part]:
                yield from each.within() if isinstance(each, Constant) else ()


def number(kind: str, value: float) -> Constant:
    tag = next(tag for tag, its in NUMBERS.items() if its == kind)
    return Constant(tag, (struct.pack(LAYOUTS[kind], value),))


def of_class(name: str) -> Constant:
    return Constant(Tag.CLASS, (name,))


def descriptors_in(text: str) -> list[str]:
    """Void is none."""
    return _DESCRIPTOR.findall(text)


def split(descriptor: str) -> tuple[list[str], list[str]]:
    """A method's parameters and its result."""
    parameters, _, result = descriptor.rpartition(")")
    return descriptors_in(parameters), descriptors_in(result)


def class_of(descriptor: str) -> str:
    """As the pool names a class or an array."""
    return descriptor[1:-1] if descriptor[0] == "L" else descriptor


def array_of(name: str) -> str:
    return f"[{name}" if name[0] == "[" else f"[L{name};"
