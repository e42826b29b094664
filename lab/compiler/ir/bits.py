"""Rotations, and counts of an integer's bits."""

from typing import ClassVar

from lab.compiler.ir.integers import Shift
from lab.compiler.ir.node import SUFFIX, Node
from lab.compiler.ir.types import BITS, IntType


class Rotate(Shift):
    direction: ClassVar[int]

    def bounds(self, a: IntType, b: IntType) -> tuple[int, int] | None:
        distance, width = self.distance(), BITS[self.kind]
        if distance is None or a.constant is None:
            return None
        moved = a.low % (1 << width) << self.direction * distance % width
        return moved | moved >> width, moved | moved >> width


class RotateLeft(Rotate):
    direction = 1


class RotateRight(Rotate):
    direction = -1


class BitCount(Node):
    def __init__(self, value: Node) -> None:
        super().__init__("I", value)

    @property
    def name(self) -> str:
        return type(self).__name__ + SUFFIX[self.inputs[0].kind]

    def count(self, bits: int, width: int) -> int:
        """`bits` is not negative."""
        raise NotImplementedError

    def value(self) -> IntType:
        known: IntType = self.inputs[0].type
        width = BITS[known.kind]
        if known.constant is None:
            return IntType("I", 0, width)
        count = self.count(known.low % (1 << width), width)
        return IntType("I", count, count)


class PopCount(BitCount):
    def count(self, bits: int, width: int) -> int:
        return bits.bit_count()


class CountLeadingZeros(BitCount):
    def count(self, bits: int, width: int) -> int:
        return width - bits.bit_length()


class CountTrailingZeros(BitCount):
    def count(self, bits: int, width: int) -> int:
        return (bits & -bits).bit_length() - 1 if bits else width
