"""Divides by a constant with shifts, or by multiplying with its reciprocal (Granlund and Montgomery, 1994).

    x / 8       →      x + (x >> 31 >>> 29) >> 3
    x / 10      →      (int) (x * 0x66666667L >> 34) - (x >> 31)
    x % 10      →      x - x / 10 * 10

It runs late, because the range of a remainder is known only while it is one node.
"""

from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.integers import (
    Add,
    Div,
    Mod,
    Mul,
    MulHi,
    RShift,
    Shift,
    Sub,
    Truncate,
    URShift,
    Widen,
)
from lab.compiler.ir.node import Node
from lab.compiler.ir.types import BITS


def divide_by_constants(graph: IdealGraph) -> bool:
    """Return whether anything changed."""
    divisions = [node for node in graph.all(Div, Mod) if node.inputs[2].type.constant]
    for node in divisions:
        graph.position = node.position
        dividend, divisor = node.inputs[1], node.inputs[2].type.constant
        result = _quotient(graph, dividend, abs(divisor))
        if type(node) is Mod:
            multiple = graph.add(Mul(result, graph.constant(node.kind, abs(divisor))))
            result = graph.add(Sub(dividend, multiple))
        elif divisor < 0:
            result = graph.add(Sub(graph.constant(node.kind, 0), result))
        graph.replace(node, result)
    return bool(divisions)


def reciprocal(divisor: int, bits: int) -> tuple[int, int]:
    """The least `m` and `p` for which `x * m >> p` is `x / divisor`, less 1 if `x` is negative."""

    def is_enough(precision: int) -> bool:
        return divisor - (1 << precision) % divisor <= 1 << precision - bits + 1

    precision = bits - 1 + divisor.bit_length()
    while precision > bits and is_enough(precision - 1):
        precision -= 1
    return (1 << precision) // divisor + 1, precision


def _quotient(graph: IdealGraph, dividend: Node, divisor: int) -> Node:
    def shift(operation: type[Shift], value: Node, distance: int) -> Node:
        return graph.add(operation(value, graph.constant("I", distance)))

    if divisor == 1:
        return dividend
    bits = BITS[dividend.kind]
    sign = shift(RShift, dividend, bits - 1)
    if divisor.bit_count() == 1:
        distance = divisor.bit_length() - 1
        return shift(RShift, graph.add(Add(dividend, shift(URShift, sign, bits - distance))), distance)
    multiplier, precision = reciprocal(divisor, bits)
    factor = graph.constant("J", multiplier)
    if dividend.kind == "I":
        product = graph.add(Mul(graph.add(Widen(dividend)), factor))
        return graph.add(Sub(graph.add(Truncate(shift(RShift, product, precision))), sign))
    product = graph.add(MulHi(dividend, factor))
    if multiplier >= 1 << 63:  # As a long it is 2^64 too small.
        product = graph.add(Add(product, dividend))
    return graph.add(Sub(shift(RShift, product, precision - bits), sign))
