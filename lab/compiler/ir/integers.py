"""Arithmetic on int and long. Rewrites move constants to the right and outwards, and never back."""

from __future__ import annotations

from typing import ClassVar

from lab.compiler.ir.node import SUFFIX, Control, Graph, Node
from lab.compiler.ir.types import BITS, INT, NARROW, IntType, integers
from lab.compiler.ir.values import Constant
from lab.compiler.model import numerics


class Binary(Node):
    neutral: ClassVar[int | None] = None
    """The right operand that changes nothing."""

    def __init__(self, left: Node, right: Node) -> None:
        super().__init__(left.kind, left, right)

    @property
    def name(self) -> str:
        return type(self).__name__ + SUFFIX[self.kind]

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        """The least and greatest result before overflow, if they are known."""
        raise NotImplementedError

    def value(self) -> IntType:
        bounds = self.bounds(self.inputs[-2].type, self.inputs[-1].type)
        return integers(self.kind, *(bounds or (0, 1 << 64)))

    def identity(self) -> Node | None:
        left: Node = self.inputs[-2]
        return left if self.neutral is not None and self.inputs[-1].type.constant == self.neutral else None


class Commutative(Binary):
    """Associative too."""

    def ideal(self, graph: Graph) -> Node | None:
        left, right = self.inputs
        operation = type(self)
        if in_wrong_order(left, right):
            return graph.add(operation(right, left))
        if type(right) is Constant and type(left) is operation and type(left.inputs[1]) is Constant:
            return graph.add(operation(left.inputs[0], graph.add(operation(left.inputs[1], right))))
        return None


def in_wrong_order(left: Node, right: Node) -> bool:
    """One order for the operands of a symmetric operation lets value numbering find `b + a` from `a + b`."""
    return (type(left) is Constant, left.id) > (type(right) is Constant, right.id)


def _log2(value: int | None) -> int | None:
    return value.bit_length() - 1 if value and value > 0 and value & value - 1 == 0 else None


class Add(Commutative):
    neutral = 0

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        return a.low + b.low, a.high + b.high


class Sub(Binary):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        return (0, 0) if self.inputs[0] is self.inputs[1] else (a.low - b.high, a.high - b.low)

    def identity(self) -> Node | None:
        """`(x + y) - y` is `x`."""
        left, right = self.inputs
        if type(left) is Add and right in left.inputs:
            other: Node = left.inputs[0] if left.inputs[1] is right else left.inputs[1]
            return other
        return None

    def ideal(self, graph: Graph) -> Node | None:
        left, right = self.inputs
        if type(right) is Constant:
            return graph.add(Add(left, graph.constant(self.kind, -right.type.constant)))
        return None


class Mul(Commutative):
    neutral = 1

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high]
        return min(corners), max(corners)

    def ideal(self, graph: Graph) -> Node | None:
        if distance := _log2(self.inputs[1].type.constant):
            return graph.add(LShift(self.inputs[0], graph.constant("I", distance)))
        return super().ideal(graph)


class And(Commutative):
    neutral = -1

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        if a.constant is not None and b.constant is not None:
            return a.low & b.low, a.low & b.low
        limits = [side.high for side in (a, b) if side.low >= 0]
        return (0, min(limits)) if limits else None

    def identity(self) -> Node | None:
        left: Node = self.inputs[0]
        mask = self.inputs[1].type.constant
        is_covered = mask is not None and _log2(mask + 1) and 0 <= left.type.low <= left.type.high <= mask
        return left if is_covered or left is self.inputs[1] else super().identity()


def _bitwise_bounds(a: IntType, b: IntType) -> tuple[int, int] | None:
    return (0, (1 << max(a.high, b.high).bit_length()) - 1) if a.low >= 0 and b.low >= 0 else None


class Or(Commutative):
    neutral = 0

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        if a.constant is not None and b.constant is not None:
            return a.low | b.low, a.low | b.low
        return _bitwise_bounds(a, b)


class Xor(Commutative):
    neutral = 0

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        if a.constant is not None and b.constant is not None:
            return a.low ^ b.low, a.low ^ b.low
        return (0, 0) if self.inputs[0] is self.inputs[1] else _bitwise_bounds(a, b)


class Shift(Binary):
    """Only the low 5 bits of the distance count, or 6 for a long."""

    def distance(self) -> int | None:
        count: int | None = self.inputs[1].type.constant
        return None if count is None else count % BITS[self.kind]

    def identity(self) -> Node | None:
        shifted: Node = self.inputs[0]
        return shifted if self.distance() == 0 else None


class LShift(Shift):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        distance = self.distance()
        return None if distance is None else (a.low << distance, a.high << distance)

    def ideal(self, graph: Graph) -> Node | None:
        """`x << a << b` is `x << (a + b)`, or 0 once every bit has gone."""
        inner, outer_distance = self.inputs[0], self.distance()
        if outer_distance is None or type(inner) is not LShift or type(inner.inputs[1]) is not Constant:
            return None
        total = outer_distance + (inner.distance() or 0)
        if total >= BITS[self.kind]:
            return graph.constant(self.kind, 0)
        return graph.add(LShift(inner.inputs[0], graph.constant("I", total)))


class RShift(Shift):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        distance = self.distance()
        return (
            (min(a.low, 0), max(a.high, 0)) if distance is None else (a.low >> distance, a.high >> distance)
        )


class URShift(Shift):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        distance, span = self.distance(), 1 << BITS[self.kind]
        if distance is None:
            return (0, a.high) if a.low >= 0 else None
        low, high = (0, span - 1) if a.low < 0 <= a.high else (a.low % span, a.high % span)
        return low >> distance, high >> distance


class Division(Binary):
    """Pinned below the test that the divisor is not zero."""

    is_pinned = True

    def __init__(self, control: Control | None, dividend: Node, divisor: Node) -> None:
        Node.__init__(self, dividend.kind, control, dividend, divisor)


class Div(Division):
    neutral = 1

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        if not b.constant:
            return None
        ends = numerics.quotient(a.low, b.low), numerics.quotient(a.high, b.low)
        return min(ends), max(ends)


class Mod(Division):
    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        if a.constant is not None and b.constant:
            remainder = numerics.remainder(a.low, b.low)
            return remainder, remainder
        largest = max(-b.low, b.high, 1) - 1
        return -largest if a.low < 0 else 0, largest if a.high > 0 else 0

    def ideal(self, graph: Graph) -> Node | None:
        _, dividend, divisor = self.inputs
        if _log2(divisor.type.constant) and dividend.type.low >= 0:
            return graph.add(And(dividend, graph.constant(self.kind, divisor.type.constant - 1)))
        return None


class MulHi(Binary):
    """The upper 64 bits of the signed product of two longs."""

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int]:
        products = [left * right >> 64 for left in (a.low, a.high) for right in (b.low, b.high)]
        return min(products), max(products)


class Widen(Node):
    name = "ConvI2L"

    def __init__(self, value: Node) -> None:
        super().__init__("J", value)

    def value(self) -> IntType:
        return IntType("J", self.inputs[0].type.low, self.inputs[0].type.high)


class Truncate(Node):
    name = "ConvL2I"

    def __init__(self, value: Node) -> None:
        super().__init__("I", value)

    def value(self) -> IntType:
        return integers("I", self.inputs[0].type.low, self.inputs[0].type.high)

    def identity(self) -> Node | None:
        source = self.inputs[0]
        return source.inputs[0] if type(source) is Widen else None


class SignExtend(Node):
    """To a byte (`B`) or a short (`S`) and back."""

    def __init__(self, value: Node, letter: str) -> None:
        super().__init__("I", value)
        self.letter = letter

    @property
    def name(self) -> str:
        return "ConvI2" + self.letter

    def attributes(self) -> str:
        return self.letter

    def value(self) -> IntType:
        source, limits = self.inputs[0].type, NARROW[self.letter]
        if source.constant is None:
            return limits
        result = (source.low - limits.low) % (-2 * limits.low) + limits.low
        return IntType("I", result, result)

    def identity(self) -> Node | None:
        source: Node = self.inputs[0]
        return source if source.type.within(NARROW[self.letter]) else None


def narrow(graph: Graph, value: Node, letter: str) -> Node:
    """What is read back after `value` is stored in a field whose descriptor starts with `letter`."""
    limits = NARROW.get(letter, INT)
    if limits is INT or value.type.within(limits):
        return value
    if limits.low < 0:
        return graph.add(SignExtend(value, letter))
    return graph.add(And(value, graph.constant("I", limits.high)))
