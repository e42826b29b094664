"""What the VM's one loop runs, and where a compiler plugs in. docs/runtime.md shows how they fit together."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from lab.compiler.classfile.model import Method

if TYPE_CHECKING:
    from lab.compiler.runtime.interpreter.frame import Frame

Slots = list[Any]
"""Values as in the JVMS's locals and stack: a long or a double is followed by a slot that means nothing."""


class Throw(Exception):
    """Throws a Java exception at whichever activation is then on top."""

    def __init__(self, exception: int) -> None:
        self.exception = exception


class Activation(ABC):
    """An entry of `vm.frames`. The VM calls only the one on top."""

    __slots__ = ()

    @abstractmethod
    def resume(self) -> None:
        """Run until `vm.invoke`, `vm.finish`, a `Throw`, or any other change to `vm.frames`."""

    @abstractmethod
    def receive(self, result: Any) -> None:
        """Keep what the callee returned, for the next `resume`. It is None for a void method."""

    @abstractmethod
    def catch(self, exception: int) -> None:
        """Get ready to resume at a handler, or else leave `vm.frames` and raise `Throw` again."""


class Tier:
    """Is offered every call and back edge past its thresholds. This one declines them all."""

    invocation_threshold = sys.maxsize
    back_edge_threshold = sys.maxsize

    def enter(self, method: Method, arguments: Slots) -> Activation | None:
        """What to push in place of an interpreter frame. It takes a synchronized method's lock itself."""
        return None

    def enter_loop(self, frame: Frame) -> Activation | None:
        """What replaces `frame`, which stands at the head of a loop. It inherits the frame's locks."""
        return None
