"""The nodes that macro nodes expand to."""

from lab.compiler.ir.memory import Location
from lab.compiler.ir.node import Control, Node
from lab.compiler.ir.state import Deoptimizing


class ReadThread(Control):
    """Reads a word of the thread's state, which the runtime may change."""

    def __init__(self, control: Control, location: Location) -> None:
        super().__init__(control)
        self.location = location

    def details(self) -> str:
        return self.location.name


class Increment(Control):
    """Adds to a word of an object, or of the thread's state where the object is None."""

    def __init__(self, control: Control, base: Node | None, location: Location, amount: int) -> None:
        super().__init__(control, base)
        self.location = location
        self.amount = amount

    def details(self) -> str:
        return f"{self.location.name} {self.amount:+}"


class CallAllocator(Deoptimizing):
    """The slow way to allocate. Its operands are the class id and an array's length or None."""

    def details(self) -> str:
        return ""
