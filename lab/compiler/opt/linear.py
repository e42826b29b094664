"""Sums of multiples of values, in numbers that never overflow. The loop passes reason in these.

last = a.length - 1;      a.length - 1 - last      →      0, which is known not to be negative
"""

from __future__ import annotations

from lab.compiler.ir.conditions import Compare
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.integers import Add, LShift, Mul, Sub, Widen
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import INT, LONG, IntType

_MAX_DEPTH = 4


class Linear:
    def __init__(self, terms: dict[Node, int], constant: int = 0) -> None:
        self.terms = {node: factor for node, factor in terms.items() if factor}
        self.constant = self.low = self.high = constant
        for node, factor in self.terms.items():
            ends = node.type.low * factor, node.type.high * factor
            self.low += min(ends)
            self.high += max(ends)

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.terms, self.constant + other)
        sums = {node: self.terms.get(node, 0) + factor for node, factor in other.terms.items()}
        return Linear(self.terms | sums, self.constant + other.constant)

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    def __mul__(self, scale: int) -> Linear:
        return Linear({node: factor * scale for node, factor in self.terms.items()}, self.constant * scale)

    def fits(self, limits: IntType) -> bool:
        return limits.low <= self.low and self.high <= limits.high

    def replacing(self, node: Node, value: Linear) -> Linear:
        return Linear(self.terms | {node: 0}, self.constant) + value * self.terms.get(node, 0)

    def build(self, graph: IdealGraph, kind: str) -> Node:
        """The result is exact if it fits the kind, whatever overflows on the way."""
        total = graph.constant(kind, 0)
        for node, factor in sorted(self.terms.items(), key=lambda term: term[1] < 0):
            value = node if node.kind == kind else graph.add(Widen(node))
            multiple = graph.add(Mul(value, graph.constant(kind, abs(factor))))
            total = graph.add((Add if factor > 0 else Sub)(total, multiple))
        return graph.add(Add(total, graph.constant(kind, self.constant)))

    def can_be_tested(self) -> bool:
        return all(side.fits(LONG) for side in self._sides())

    def is_negative(self, graph: IdealGraph) -> Node:
        """A test, in ints where nothing can overflow."""
        sides = self._sides()
        are_ints = all(side.fits(INT) for side in sides) and all(node.kind == "I" for node in self.terms)
        return graph.add(Compare("lt", *(side.build(graph, "I" if are_ints else "J") for side in sides)))

    def _sides(self) -> tuple[Linear, Linear]:
        """Their difference is this sum."""
        added = Linear({node: factor for node, factor in self.terms.items() if factor > 0})
        left = added if added.terms == self.terms else added + self.constant
        return left, left - self


def linear(node: Node, wrapping: bool = False, depth: int = _MAX_DEPTH) -> Linear:
    """The node's value. With `wrapping`, a sum that may differ from it by a multiple of 2^32."""
    if node.type.constant is not None:
        return Linear({}, node.type.constant)
    if depth and node.kind == "I" and type(node) in (Add, Sub, Mul, LShift):
        left, right = (linear(source, wrapping, depth - 1) for source in node.inputs)
        total = None
        if type(node) in (Add, Sub):
            total = left + right if type(node) is Add else left - right
        elif not right.terms:
            total = left * (right.constant if type(node) is Mul else 1 << right.constant % 32)
        if total and (wrapping or total.fits(INT)):
            return total
    return Linear({node: 1})
