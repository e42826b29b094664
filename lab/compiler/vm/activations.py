"""What the VM's one loop runs: an interpreter's frame, a class's initialization, or compiled code.

`VM.call` resumes the last entry of `vm.frames`, or hands it an exception, until the list is empty.

    To call         `vm.invoke(method, slots)`, then return from `resume`. The result comes to `receive`
    To return       `vm.finish(result)`
    To throw        Raise `Throw`, which goes to the `catch` of whatever is then on top
    To catch        `vm.find_handler(method, bci, exception)`, which also notes that it was entered
    To initialize   Return from `resume` while `vm.initializer.initialize(klass)` is false, and ask again
    To deoptimize   Replace itself with frames from `vm.new_frame`, and raise any pending `Throw`

`vm.tier` is offered each call and each back edge past its thresholds, and may answer with an activation to
run instead. The VM itself compiles nothing: `driver/tier.py` has the tier that does.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from lab.compiler.classfile.structures import Method

Slots = list[Any]
"""Values as in the JVMS's locals and stack: a long or a double is followed by a slot that means nothing."""
Place = tuple[Method, int]
"""A method, and a bytecode index in it."""


class Throw(Exception):
    """Throws a Java exception at whichever activation is then on top."""

    def __init__(self, exception: int) -> None:
        self.exception = exception


class Activation(ABC):
    """An entry of `vm.frames`. The VM calls only the one on top."""

    __slots__ = ()

    def places(self) -> Iterable[Place]:
        """Where its Java frames stand, the innermost first."""
        return ()

    @abstractmethod
    def resume(self) -> None:
        """Run until `vm.invoke`, `vm.finish`, a `Throw`, or any other change to `vm.frames`."""

    @abstractmethod
    def receive(self, result: Any) -> None:
        """Keep what the callee returned, for the next `resume`. It is None for a void method."""

    @abstractmethod
    def catch(self, exception: int) -> None:
        """Get ready to resume at a handler, or else leave `vm.frames` and raise `Throw` again."""
