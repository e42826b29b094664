"""A class, with only what running it needs. Nothing here changes: an edit makes a copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lab.shrinking.classfile.constants import Constant, class_of, split

PRIVATE, STATIC = 0x2, 0x8
CONSTRUCTOR, INITIALIZER = "<init>", "<clinit>"
FIRST_WITH_FRAMES = 50


class Uninitialized(NamedTuple):
    origin: int | None  # Of its `new`.


Type = str | frozenset[str] | Uninitialized
"""Of one slot: a primitive's letter, or the classes that a reference may have."""

TOP = "-"
"""Unusable, as the second slot of a long is."""
NULL: frozenset[str] = frozenset()
THIS = Uninitialized(None)


def slots_of(*descriptors: str) -> tuple[Type, ...]:
    slots: list[Type] = []
    for each in descriptors:
        if each[0] in "L[":
            slots.append(frozenset([class_of(each)]))
        else:
            slots += [each, TOP] if each in "JD" else ["F" if each == "F" else "I"]
    return tuple(slots)


class Frame(NamedTuple):
    locals: tuple[Type, ...]
    stack: tuple[Type, ...] = ()


class Instruction(NamedTuple):
    """Short and wide forms are one, and `const` loads any constant."""

    op: str
    operand: Any = None
    targets: tuple[int, ...] = ()  # Indices of instructions. A switch has its default first.
    origin: int | None = None  # Its offset in the file that was read, to which profiles refer.
    declared: Frame | None = None  # By that file.
    takes: tuple[Type, ...] | None = None  # What it is known to accept from the stack.


class Handler(NamedTuple):
    start: int
    stop: int
    target: int
    caught: str | None
    origin: int  # Of its target.


@dataclass(frozen=True, eq=False)
class Code:
    instructions: tuple[Instruction, ...]
    handlers: tuple[Handler, ...]
    max_stack: int
    max_locals: int
    frames: Mapping[int, Frame] = field(default_factory=dict)  # By instruction. Those that are written.
    widenings: frozenset[tuple[str, str]] = frozenset()  # Pairs of a class and one that it is assignable to.


@dataclass(frozen=True, eq=False)
class Member:
    """A field or a method."""

    owner: str
    access: int
    name: str
    descriptor: str
    code: Code | None = None
    value: Constant | None = None
    marks: tuple[str, ...] = ()  # Annotations with no elements, such as those that steer inlining.

    @property
    def id(self) -> str:
        """A method's is that of the subject protocol."""
        return f"{self.owner}.{self.name}{'' if self.is_method else ':'}{self.descriptor}"

    @property
    def is_method(self) -> bool:
        return self.descriptor[0] == "("

    @property
    def is_virtual(self) -> bool:
        return self.is_method and not self.access & (STATIC | PRIVATE) and self.name[0] != "<"

    def entry(self) -> tuple[Type, ...]:
        """The locals that a method starts with."""
        parameters = slots_of(*split(self.descriptor)[0])
        if self.access & STATIC:
            return parameters
        is_new = self.name == CONSTRUCTOR and self.owner != "java/lang/Object"
        return THIS if is_new else frozenset([self.owner]), *parameters


@dataclass(frozen=True, eq=False)
class Class:
    version: tuple[int, int]  # Minor, then major.
    access: int
    name: str
    parent: str | None
    interfaces: tuple[str, ...]
    members: tuple[Member, ...]
    nest_host: str | None = None
    nest_members: tuple[str, ...] = ()

    @property
    def has_frames(self) -> bool:
        return self.version[1] >= FIRST_WITH_FRAMES
