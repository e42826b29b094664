"""What the interpreter needs to take over from compiled code."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from lab.compiler.classfile.structures import Method
from lab.compiler.ir.node import Control, Node
from lab.compiler.model.classes import Klass


class FrameState(Node):
    """An interpreter frame. Inputs: the caller's state, the live locals, the stack, then the locks.

    The innermost frame runs the instruction at `bci` again. A caller waits there for the result of its call.
    """

    is_numbered = False

    def __init__(
        self,
        method: Method,
        bci: int,
        caller: FrameState | None,
        variables: Mapping[int, Node],
        stack: Sequence[Node | None],
        locks: Sequence[Node],
    ) -> None:
        self.live_locals = sorted(variables)
        super().__init__("V", caller, *map(variables.get, self.live_locals), *stack, *locks)
        self.method = method
        self.bci = bci
        self.stack_size = len(stack)

    def details(self) -> str:
        live = ",".join(map(str, self.live_locals))
        return f"{self.method.name}@{self.bci} locals:[{live}] stack:{self.stack_size}"


class HeldLocks(Node):
    """The objects that are locked during a call, in all inlined frames."""

    def __init__(self, locks: Sequence[Node]) -> None:
        super().__init__("V", *locks)


class VirtualObject(Node):
    """The identity of an object that escape analysis replaced by its fields. `length` is an array's."""

    is_numbered = False

    def __init__(self, klass: Klass, length: int | None) -> None:
        super().__init__("V")
        self.klass = klass
        self.length = length

    def details(self) -> str:
        return self.klass.name


class ObjectState(Node):
    """A virtual object's contents at one trap. Inputs: the object, then a value for each of `places`."""

    def __init__(
        self, virtual: VirtualObject, places: tuple[tuple[int, str], ...], values: list[Node]
    ) -> None:
        super().__init__("V", virtual, *values)
        self.places = places
        """The offset and the descriptor's first letter. What is not listed is zero."""

    def attributes(self) -> Hashable:
        return self.places


class Deoptimizing(Control):
    """Inputs: control, the frame state, the node's own operands, then a state for each virtual object."""

    def __init__(self, control: Control, state: FrameState, reason: str, *operands: Node | None) -> None:
        super().__init__(control, state, *operands)
        self.reason = reason

    def object_states(self) -> list[ObjectState]:
        return [source for source in self.inputs[2:] if type(source) is ObjectState]

    def details(self) -> str:
        return f"uncommon_trap(reason='{self.reason}')"
