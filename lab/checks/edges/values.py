"""Each type's edge values."""

import math
import struct
from collections.abc import Iterable

from lab.checks.java.expressions import Constant
from lab.checks.java.types import BITS, DOUBLE, FLOAT, INT, LONG, wrapped

# Where a byte, a char, a shift count, an instruction's operand, a float's fraction or the type itself ends.
_EXPONENTS = {
    INT: (1, 2, 3, 5, 6, 7, 8, 15, 16, 24, 30, 31),
    LONG: (1, 2, 5, 6, 7, 8, 16, 31, 32, 53, 62, 63),
}
# The last of each rounds differently by way of a double.
_IRREGULAR = {
    INT: (10, -100, 0x12345678, -0x61C88647),
    LONG: (10, -100, -0x61C8864680B583EB, 0x20000020000001),
}
_REALS = (0.0, 1.0, 2.0, 0.5, 0.1, 2.5, 3.0, 2.0**31, 2.0**63, 1e19, math.inf)
_LIMITS = {
    FLOAT: (2.0**-149, 2.0**-126, 2.0**24, 2.0**31 - 128, (2 - 2.0**-23) * 2.0**127),
    DOUBLE: (
        2.0**-1074,
        2.0**-1022,
        2.0**53,
        2.0**31 - 0.5,
        2.0**63 - 1024,
        1e39,
        (2 - 2.0**-52) * 2.0**1023,
    ),
}


def constants(type: str, values: Iterable[float]) -> list[Constant]:
    return [Constant(type, value) for value in values]


def limits(type: str) -> tuple[int, int]:
    return -(2 ** (BITS[type] - 1)), 2 ** (BITS[type] - 1) - 1


def _around_powers(type: str, exponents: Iterable[int]) -> set[int]:
    near = (
        sign * 2**exponent + step
        for exponent in exponents
        for sign, step in ((1, -1), (1, 0), (1, 1), (-1, 0))
    )
    return {wrapped(type, number) for number in near}


def _integers(type: str, numbers: Iterable[int]) -> list[Constant]:
    """The simplest come first, and so are the ones that a failure shows."""
    return constants(type, sorted(set(numbers), key=lambda number: (abs(number), number < 0)))


def _edge_integers(type: str) -> set[int]:
    below = {wrapped(type, -(2**exponent) - 1) for exponent in (7, 15, 31)}
    return {0, -1, -3, *below, *_IRREGULAR[type], *_around_powers(type, _EXPONENTS[type])}


def _reals(type: str, sizes: Iterable[float]) -> list[Constant]:
    exact = [struct.unpack("f", struct.pack("f", size))[0] if type == FLOAT else size for size in sizes]
    return constants(type, [*(sign * size for size in exact for sign in (1, -1)), math.nan])


def _few(type: str) -> list[Constant]:
    low, high = limits(type)
    return _integers(type, [0, 1, -1, 2, -7, BITS[type] + 1, 255, *_IRREGULAR[type][2:], low, high])


EDGES = {type: _integers(type, _edge_integers(type)) for type in BITS}
EDGES |= {type: _reals(type, _REALS + _LIMITS[type]) for type in _LIMITS}

FEW = {type: _few(type) for type in BITS}
"""For where every combination of several is tried."""
FEW |= {type: _reals(type, (0.0, 1.0, 0.1, _LIMITS[type][-1], math.inf)) for type in _LIMITS}

FACTORS = {
    type: _integers(
        type, {*range(-12, 26), *_edge_integers(type), *_around_powers(type, range(1, BITS[type]))}
    )
    for type in BITS
}
"""Multiplying or dividing by each of these may have code of its own."""

DISTANCES = {
    type: constants(
        INT, [*sorted({0, 1, 2, 3, 8, 16, 24, 31, 32, 33, bits - 8, bits - 1, bits, bits + 1}), -1]
    )
    for type, bits in BITS.items()
}
"""By the type of what is shifted."""
