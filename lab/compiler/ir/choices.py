"""Values that are one of two, chosen without a branch."""

from lab.compiler.ir.integers import Commutative
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.ir.types import IntType, Type, integers, meet


class CMove(Node):
    """Inputs: a condition, the value if it does not hold, and the value if it does. Both are computed."""

    def __init__(self, condition: Node, otherwise: Node, chosen: Node) -> None:
        super().__init__(chosen.kind, condition, otherwise, chosen)

    @property
    def name(self) -> str:
        return "CMove" + SUFFIX[self.kind]

    def value(self) -> Type:
        return meet(self.inputs[1].type, self.inputs[2].type)

    def identity(self) -> Node | None:
        condition, *values = self.inputs
        answer: int | None = 0 if values[0] is values[1] else condition.type.constant
        return None if answer is None else values[answer]


class Min(Commutative):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        return min(a.low, b.low), min(a.high, b.high)

    def identity(self) -> Node | None:
        order = _in_order(*self.inputs)
        return order[0] if order else None


class Max(Commutative):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        return max(a.low, b.low), max(a.high, b.high)

    def identity(self) -> Node | None:
        order = _in_order(*self.inputs)
        return order[1] if order else None


def _in_order(a: Node, b: Node) -> tuple[Node, Node] | None:
    """The lesser first, if their ranges say which that is."""
    return (a, b) if a is b or a.type.high <= b.type.low else (b, a) if b.type.high <= a.type.low else None


class Abs(Node):
    """Of an integer. MIN_VALUE stays negative."""

    def __init__(self, value: Node) -> None:
        super().__init__(value.kind, value)

    @property
    def name(self) -> str:
        return "Abs" + SUFFIX[self.kind]

    def value(self) -> IntType:
        _, low, high = self.inputs[0].type
        return integers(self.kind, max(low, -high, 0), max(-low, high))

    def identity(self) -> Node | None:
        source: Node = self.inputs[0]
        return source if source.type.low >= 0 else None
