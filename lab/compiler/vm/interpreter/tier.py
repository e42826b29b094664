"""Where a compiler plugs into the interpreter."""

import sys

from lab.compiler.classfile.structures import Method
from lab.compiler.vm.activations import Activation, Slots
from lab.compiler.vm.interpreter.frame import Frame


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

    def close(self) -> None:
        """Unmap what it has mapped."""
