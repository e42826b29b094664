"""Java's arithmetic, where Python's differs."""

import math
from array import array
from collections.abc import Callable
from decimal import Decimal

_single = array("f", [0.0])


def to_int(value: int) -> int:
    return (value + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000


def to_long(value: int) -> int:
    return (value + 0x8000_0000_0000_0000 & 0xFFFF_FFFF_FFFF_FFFF) - 0x8000_0000_0000_0000


def to_short(value: int) -> int:
    return (value + 0x8000 & 0xFFFF) - 0x8000


def to_byte(value: int) -> int:
    return (value + 0x80 & 0xFF) - 0x80


def to_char(value: int) -> int:
    return value & 0xFFFF


NARROWINGS: dict[str, Callable[[int], int]] = {
    "Z": lambda value: value & 1,
    "B": to_byte,
    "C": to_char,
    "S": to_short,
}
"""What a store or a return does to an int, by the descriptor's first letter."""


def to_float(value: float) -> float:
    _single[0] = value
    return _single[0]


def long_to_float(value: int) -> float:
    """Going through a double would round twice, so the bits that it would lose become one sticky bit."""
    magnitude = abs(value)
    if magnitude >> 53 and magnitude & 0x7FF:
        magnitude = magnitude & ~0x7FF | 0x800
    return to_float(math.copysign(magnitude, value))


def truncate(value: float, bits: int) -> int:
    """Round toward zero, and saturate."""
    limit = 1 << bits - 1
    return 0 if math.isnan(value) else int(max(-limit, min(value, limit - 1)))


def quotient(left: int, right: int) -> int:
    return left // right if (left < 0) == (right < 0) else -(-left // right)


def remainder(left: int, right: int) -> int:
    return left % abs(right) if left >= 0 else -(-left % abs(right))


def float_quotient(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def float_remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and not math.isinf(left) else math.nan


def float_text(value: float, is_single: bool) -> str:
    """The shortest decimal of at least two digits that reads back as `value`, as Java has since 19."""
    if math.isnan(value):
        return "NaN"
    sign, magnitude = "-" if math.copysign(1, value) < 0 else "", abs(value)
    if magnitude in (0, math.inf):
        return sign + ("Infinity" if magnitude else "0.0")
    decimal = _shortest_single(magnitude) if is_single else Decimal(repr(magnitude)).normalize()
    if len(decimal.as_tuple().digits) == 1:
        decimal = Decimal(f"{magnitude:.1e}")
    digits, mark, exponent = format(decimal.normalize(), "f" if 1e-3 <= magnitude < 1e7 else "E").partition(
        "E"
    )
    return f"{sign}{digits}{'' if '.' in digits else '.0'}{mark}{exponent.lstrip('+')}"


def _shortest_single(magnitude: float) -> Decimal:
    for places in range(1, 8):
        nearest = Decimal(f"{magnitude:.{places}e}")
        # Above a power of two, floats are twice as far apart, so the next decimal up may do.
        for decimal in (nearest, nearest + Decimal(1).scaleb(nearest.adjusted() - places)):
            if to_float(float(decimal)) == magnitude:
                return decimal
    return Decimal(f"{magnitude:.8e}")
