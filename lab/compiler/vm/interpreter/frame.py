"""An interpreted method's activation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from lab.compiler.classfile.structures import Method
from lab.compiler.vm.activations import Activation, Place, Slots, Throw
from lab.compiler.vm.runtime import Runtime

LEAVE = -1
"""What a step returns when another activation may be on top. It has set the frame's `bci`."""


class Runnable(Protocol):
    """What a frame needs of its method's `Routine`."""

    vm: Runtime
    method: Method
    steps: list[Step]
    """By bytecode index."""
    continuations: dict[int, tuple[int, int]]
    """For each call: the next instruction, and the slots that the result takes."""

    def link(self, bci: int, frame: Frame) -> int:
        """Make the step for that instruction, and return where to go on."""


class Frame(Activation):
    __slots__ = ("bci", "locals", "locks", "routine", "stack")

    def __init__(
        self, routine: Runnable, bci: int, local_slots: Slots, stack: Slots, locks: list[int]
    ) -> None:
        self.routine = routine
        self.bci = bci
        """The instruction to run next, or the call that is in progress."""
        self.locals = local_slots
        self.stack = stack
        self.locks = locks
        """The objects locked, in order. A synchronized method's own lock comes first."""

    @property
    def method(self) -> Method:
        return self.routine.method

    def places(self) -> tuple[Place]:
        return ((self.routine.method, self.bci),)

    def resume(self) -> None:
        steps, bci, stack, local = self.routine.steps, self.bci, self.stack, self.locals
        try:
            while bci >= 0:
                bci = steps[bci](self, stack, local)
        except Exception:
            self.bci = bci
            raise

    def receive(self, result: Any) -> None:
        self.bci, slots = self.routine.continuations[self.bci]
        if slots:
            self.stack.append(result)
            if slots == 2:
                self.stack.append(0)

    def catch(self, exception: int) -> None:
        vm = self.routine.vm
        handler = vm.find_handler(self.method, self.bci, exception)
        if handler is None:
            vm.frames.pop()
            self.release_locks()
            raise Throw(exception)
        self.bci, self.stack = handler, [exception]

    def release_locks(self) -> None:
        """For a frame that has left the stack, which should hold no lock but its method's own."""
        vm = self.routine.vm
        for reference in self.locks:
            vm.heap.unlock(reference)
        if len(self.locks) != self.method.is_synchronized:
            raise vm.error("IllegalMonitorStateException")


Step = Callable[[Frame, Slots, Slots], int]
