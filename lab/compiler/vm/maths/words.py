"""What the strict functions share: the halves of a double, and polynomials."""

import struct


def high_word(x: float) -> int:
    return int.from_bytes(struct.pack(">d", x)[:4])


def of_high_word(word: int) -> float:
    return float(struct.unpack(">d", word.to_bytes(4) + bytes(4))[0])


def shortened(x: float) -> float:
    """Without its low word, so that its square is exact."""
    return of_high_word(high_word(x))


def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in reversed(coefficients):
        total = coefficient + x * total
    return total
