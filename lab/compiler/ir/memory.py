"""Nodes that read or change memory, and the macro nodes for allocating and locking.

There are no memory edges between writes: the chain of control orders them. A load floats. Its *memory* input
is a control node, and it reads memory as it is just after that node.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from lab.compiler.classfile.descriptors import KIND_OF, letter_of
from lab.compiler.classfile.structures import Method
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.state import Deoptimizing, FrameState
from lab.compiler.ir.types import LENGTH, IntType, Type, instance_of
from lab.compiler.ir.values import Result
from lab.compiler.model.classes import Field, Klass
from lab.compiler.model.layout import ARRAY_ELEMENTS

_NAME_SUFFIX = {"Z": "UB", "B": "B", "C": "US", "S": "S", "I": "I", "J": "L", "F": "F", "D": "D", "L": "P"}


class Location(NamedTuple):
    """A slice of memory: one field of all objects, or all elements of one type. Two slices never overlap."""

    name: str
    letter: str
    """The descriptor's first letter, with L for every reference."""
    offset: int

    @staticmethod
    def of_field(field: Field) -> Location:
        return Location(repr(field), letter_of(field.info.descriptor), field.offset)

    @staticmethod
    def of_elements(letter: str) -> Location:
        return Location(f"[{letter}", letter, ARRAY_ELEMENTS)


class Load(Node):
    """Inputs: the range check or None, memory, the object, and the index or None."""

    is_pinned = True

    def __init__(
        self,
        guard: Control | None,
        memory: Control,
        base: Node,
        index: Node | None,
        location: Location,
        known: Type,
    ) -> None:
        super().__init__(KIND_OF[location.letter], guard, memory, base, index)
        self.location = location
        self.declared = known

    @property
    def name(self) -> str:
        return "Load" + _NAME_SUFFIX[self.location.letter]

    def attributes(self) -> Hashable:
        return self.location, self.declared

    def details(self) -> str:
        return self.location.name

    def value(self) -> Type:
        array = self.inputs[2].type.klass if self.kind == "A" and self.inputs[3] else None
        return instance_of(array.element) if array else self.declared


class ArrayLength(Node):
    name = "LoadRange"

    def __init__(self, array: Node) -> None:
        super().__init__("I", array)

    def value(self) -> IntType:
        return LENGTH

    def identity(self) -> Node | None:
        allocation = allocation_of(self.inputs[0])
        return allocation.length if allocation else None


class Store(Control):
    """Inputs: control, the value, the object (None for the thread's state), and the index or None."""

    def __init__(
        self, control: Control, value: Node, base: Node | None, index: Node | None, location: Location
    ) -> None:
        super().__init__(control, value, base, index)
        self.location = location

    @property
    def name(self) -> str:
        return "Store" + _NAME_SUFFIX[self.location.letter].replace("UB", "B").replace("US", "C")

    def details(self) -> str:
        return self.location.name


class Clobber(Control):
    """After this, any memory may have changed."""


class MemBar(Clobber):
    """Keeps loads on their side of a volatile access. A fence is an instruction too."""

    def __init__(self, control: Control, is_fence: bool) -> None:
        super().__init__(control)
        self.is_fence = is_fence

    @property
    def name(self) -> str:
        return "MemBarVolatile" if self.is_fence else "MemBarAcquire"


class HandleAccess(Clobber):
    """A load, store or atomic through a VarHandle, which may lead to any field.

    Inputs: control, the new value, the object, the offset unless `location` has it, and the expected value.
    """

    def __init__(
        self,
        control: Control,
        operation: str,
        base: Node,
        offset: Node | None,
        location: Location,
        value: Node | None = None,
        expected: Node | None = None,
    ) -> None:
        super().__init__(control, value, base, offset, expected)
        self.operation = operation
        self.location = location

    @property
    def name(self) -> str:
        return self.operation + _NAME_SUFFIX[self.location.letter]

    def details(self) -> str:
        return self.location.name


class Call(Clobber):
    """Inputs: control, the `HeldLocks` or None, then the arguments.

    A call that `catches` ends its block with two projections. From any other, an exception leaves the method.
    """

    def __init__(
        self,
        control: Control,
        locks: Node | None,
        arguments: list[Node],
        method: Method,
        is_virtual: bool,
        catches: bool,
    ) -> None:
        super().__init__(control, locks, *arguments)
        self.method = method
        self.is_virtual = is_virtual
        self.catches = catches

    @property
    def name(self) -> str:
        return "CallDynamicJava" if self.is_virtual else "CallStaticJava"

    def details(self) -> str:
        return self.method.id


class Allocate(Deoptimizing):
    """A macro node. Its operand is an array's length, or None. It traps when the heap is full."""

    def __init__(self, control: Control, state: FrameState, klass: Klass, length: Node | None = None) -> None:
        super().__init__(control, state, "heap_full", length)
        self.klass = klass

    @property
    def name(self) -> str:
        return "AllocateArray" if self.klass.is_array else "Allocate"

    @property
    def length(self) -> Node | None:
        length: Node | None = self.inputs[2]
        return length

    def details(self) -> str:
        return f"allocationKlass:{self.klass.name}"


def allocation_of(reference: Node) -> Allocate | None:
    maker = reference.inputs[0] if type(reference) is Result else None
    return maker if type(maker) is Allocate else None


class Monitor(Control):
    """A macro node. Inputs: control and the object. There is one thread, so it orders no memory."""


class Lock(Monitor):
    pass


class Unlock(Monitor):
    pass
