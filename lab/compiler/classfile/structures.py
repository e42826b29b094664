"""What a class file holds, with every constant-pool index resolved."""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lab.compiler.classfile.cache import Recent
from lab.compiler.classfile.descriptors import Signature, descriptor_of, signature

PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL, SYNCHRONIZED, VOLATILE = (1 << bit for bit in range(7))
NATIVE, INTERFACE, ABSTRACT = 0x100, 0x200, 0x400


class MemberRef(NamedTuple):
    owner: str
    name: str
    descriptor: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}{'' if self.descriptor[0] == '(' else ':'}{self.descriptor}"


class MethodHandle(NamedTuple):
    reference_kind: int
    member: MemberRef


class Constant(NamedTuple):
    """`tag` is a kind (I, J, F, D), or Null, String, Class, MethodType, MethodHandle or Dynamic."""

    tag: str
    value: Any


class Dynamic(NamedTuple):
    """An invokedynamic call site, or a dynamically computed constant."""

    name: str
    descriptor: str
    bootstrap: MethodHandle
    arguments: tuple[Constant, ...]


class Switch(NamedTuple):
    default: int
    cases: dict[int, int]


class Instruction(NamedTuple):
    """One instruction, with short and wide forms folded into the plain one.

    | `op` | `operand` |
    |---|---|
    | `const` (for every push of a constant) | a `Constant` |
    | `iload` … `astore`, `ret` | the local's index |
    | `iinc` | (index, increment) |
    | `if…`, `goto`, `jsr` | the target's bytecode index |
    | `switch` (both forms) | a `Switch` |
    | field access, `invoke…` | a `MemberRef`; a `Dynamic` for `invokedynamic` |
    | `new`, `checkcast`, `instanceof` | a class name |
    | `newarray` (also for `anewarray`) | the array's class name |
    | `multianewarray` | (the array's class name, dimensions) |
    """

    bci: int
    op: str
    operand: Any
    next: int


class Handler(NamedTuple):
    """A row of the exception table. `catches` is None where it catches everything."""

    start: int
    end: int
    bci: int
    catches: str | None


class Annotation(NamedTuple):
    """Values are numbers, strings (for an enum constant or a class too), annotations, or lists of these."""

    type: str
    values: dict[str, Any]


@dataclass(eq=False, slots=True)
class Code:
    size: int
    max_locals: int
    handlers: tuple[Handler, ...]
    decode: Callable[[], dict[int, Instruction]]
    lines: bytes = b""
    """Pairs of bytecode index and line, as in the file. Few are ever read."""

    @property
    def instructions(self) -> dict[int, Instruction]:
        """By bytecode index, in order."""
        return _decoded(self)

    def line_at(self, bci: int) -> int | None:
        rows = _line_table(self)
        count = bisect_right(rows, bci, key=lambda row: row[0])
        return rows[count - 1][1] if count else None


@Recent
def _decoded(code: Code) -> dict[int, Instruction]:
    return code.decode()


@Recent
def _line_table(code: Code) -> list[tuple[int, int]]:
    return sorted(struct.iter_unpack(">HH", code.lines))


@dataclass(eq=False, slots=True)
class Method:
    owner: str
    name: str
    descriptor: str
    access: int
    code: Code | None = None
    annotations: tuple[Annotation, ...] = ()

    @property
    def id(self) -> str:
        """`p/C.m(I)V`, which is also the name of its case."""
        return f"{self.owner}.{self.name}{self.descriptor}"

    @property
    def signature(self) -> Signature:
        return signature(self.descriptor)

    @property
    def argument_descriptors(self) -> tuple[str, ...]:
        """The parameters, after the receiver if there is one."""
        receiver = () if self.is_static else (descriptor_of(self.owner),)
        return receiver + self.signature.parameters

    @property
    def is_static(self) -> bool:
        return bool(self.access & STATIC)

    @property
    def is_synchronized(self) -> bool:
        return bool(self.access & SYNCHRONIZED)

    def __repr__(self) -> str:
        return self.id


@dataclass(eq=False, slots=True)
class FieldInfo:
    name: str
    descriptor: str
    access: int
    constant: Constant | None = None


@dataclass(eq=False)
class ClassFile:
    name: str
    access: int
    superclass: str | None
    interfaces: tuple[str, ...] = ()
    fields: tuple[FieldInfo, ...] = ()
    methods: dict[tuple[str, str], Method] = field(default_factory=dict)
    """By name and descriptor."""
    source_file: str | None = None
    data: bytes = field(default=b"", repr=False)
    """What it was read from."""
