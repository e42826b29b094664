"""The contract between compiled code and the runtime that installs and runs it.

Register r15 holds the arena's address. Compiled code has a stack of its own, and no frame
pointer: a return address identifies its `Site`, which knows the frame's size. Every call may change every
register. To ask anything of the runtime, code calls the exit stub, which saves the registers and returns to
Python.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from lab.compiler.classfile.structures import Method
from lab.compiler.model.classes import Klass

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = range(16)
XMM0, XMM15 = 16, 31
HEAP, SCRATCH, FLOAT_SCRATCH = R15, R11, XMM15

# The thread's state, beside the words that layout.py names.
BUFFER_END = 32
"""Compiled code allocates up to here, then asks the runtime for more."""
EXIT_STUB = 40
STACK_LIMIT = 48
MARKING = 128
"""A byte that turns G1's pre-barrier on."""
BAD_MASK = 132
"""ZGC's barrier takes its slow path for a reference with any of these bits."""
BARRIER_OPERAND = 136
EXTRA_ARGUMENTS = 1024
MAX_ARGUMENTS = 256

# G1's post-barrier sets a card to DIRTY when a reference leads from one region to another.
REGION_SHIFT = 20
CARD_SHIFT = 9
DIRTY = 1

SMALL_FRAME = 512
"""The stack check ignores a frame up to this size, and a method with no calls then skips the check."""
STACK_SLACK = 64 << 10
"""The room below the stack limit that makes this safe, and that a signal handler may use."""

_ARGUMENT_REGISTERS = {False: (RSI, RDX, RCX, R8, R9, RDI), True: tuple(range(XMM0, XMM0 + 8))}


def is_float(kind: str) -> bool:
    return kind in "FD"


def result_register(kind: str) -> int:
    """A caught exception arrives like a result. An int or a reference is zero-extended in any register."""
    return XMM0 if is_float(kind) else RAX


@lru_cache(maxsize=1024)
def argument_places(kinds: str) -> tuple[int, ...]:
    """For each argument a register, or an offset from EXTRA_ARGUMENTS up, which the callee reads at once."""
    free = {floating: iter(registers) for floating, registers in _ARGUMENT_REGISTERS.items()}
    return tuple(next(free[is_float(kind)], EXTRA_ARGUMENTS + 8 * n) for n, kind in enumerate(kinds))


class Symbol(NamedTuple):
    """A 32-bit number that is added to the code when it is installed.

    | `kind` | `target` | Number |
    |---|---|---|
    | `class_id`, `mirror`, `statics` | a class | Its id, its Class object, its block of statics |
    | `string` | a text | The interned String |
    | `subtypes` | a class | A table of bytes by class id: 1 for a subtype |
    | `element_subtypes` | | A table by an array's class id: the `subtypes` table of its elements |
    | `entry` | a method | A cell that holds the address to call |
    | `dispatch` | a method | A table of such cells by the receiver's class id |
    | `cases` | offsets in this code | A jump table with their addresses |
    | `cards` | | G1's card table |
    | `counter` | a number | One of this code's 64-bit counters |
    """

    kind: str
    target: Any = None

    def __str__(self) -> str:
        if self.kind == "cases":
            return " ".join([self.kind, *(f"{offset:04x}" for offset in self.target)])
        return self.kind if self.target is None else f"{self.kind} {self.target!a}"


class Value(NamedTuple):
    """Where the runtime finds a value at a site."""

    place: Literal["register", "stack", "constant", "symbol", "virtual"]
    kind: str
    which: Any
    """A register, an offset from the frame's bottom, a number, a Symbol, or an index into `objects`."""


class FrameImage(NamedTuple):
    method: Method
    bci: int
    variables: dict[int, Value]
    """The live ones, by local."""
    stack: list[Value | None]
    locks: list[Value]


class ObjectImage(NamedTuple):
    klass: Klass
    length: int | None
    contents: list[tuple[int, str, Value]]
    """Offset, descriptor letter and value."""


class DebugInfo(NamedTuple):
    frames: list[FrameImage]
    """The outermost first."""
    objects: list[ObjectImage]


@dataclass(eq=False)
class Site:
    """A place where compiled code calls out."""

    frame_size: int


@dataclass(eq=False)
class CallSite(Site):
    method: Method
    is_virtual: bool
    bytecodes: list[tuple[Method, int]]
    """The call, then the calls through which it was inlined."""
    locks: int


@dataclass(eq=False)
class TrapSite(Site):
    reason: str
    debug: Callable[[], DebugInfo]
    """Few traps are ever taken, so this is worked out on demand."""


@dataclass(eq=False)
class AllocationSite(TrapSite):
    """Keeps every register but `result`. The other two hold the class id and an array's length."""

    result: int | None
    class_id: int
    length: int | None = None


class BarrierSite(Site):
    """Logs the reference at BARRIER_OPERAND. It keeps every register, and is no safepoint."""


class ThrowSite(Site):
    """The exception is in rax."""


class StackOverflowSite(Site):
    pass


@dataclass
class CompiledCode:
    code: bytes
    relocations: list[tuple[int, Symbol]]
    sites: dict[int, Site]
    """By the offset of the return address."""
    landings: dict[int, int]
    """Where an exception resumes, for each call site that handles one."""
    instruction_counts: list[int]
    """How many instructions run for each tick of each counter."""
    block_counters: dict[int, int]
    """The counter at the start of each block that has code."""
    blocks: dict[int, bytes] = field(default_factory=dict)
    """The instructions of each of those, without counters. Stubs are in no block."""
