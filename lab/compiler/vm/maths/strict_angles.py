"""StrictMath's trigonometric functions, and their inverses."""

import itertools
import math
from collections.abc import Iterable
from functools import reduce
from operator import add, mul

from lab.compiler.vm.maths.nearest import PI_BITS, half_pi
from lab.compiler.vm.maths.words import high_word, of_high_word, polynomial, shortened

_HALF_PI, _HALF_PI_LOW = math.pi / 2, 6.12323399573676603587e-17
_DIGIT = 0xFFFFFF
_TWO_OVER_PI = 6.36619772367581382433e-01
_HALF_PI_PIECES = (
    (1.57079632673412561417e00, 6.07710050650619224932e-11),
    (6.07710050630396597660e-11, 2.02226624879595063154e-21),
    (2.02226624871116645580e-21, 8.47842766036889956997e-32),
)
"""33 bits at a time, each with all that remains after it."""
_SIN = (
    *(-1.66666666666666324348e-01, 8.33333333332248946124e-03, -1.98412698298579493134e-04),
    *(2.75573137070700676789e-06, -2.50507602534068634195e-08, 1.58969099521155010221e-10),
)
_COS = (
    *(4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05),
    *(-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11),
)
_TAN = (
    *(3.33333333333334091986e-01, 1.33333333333201242699e-01, 5.39682539762260521377e-02),
    *(2.18694882948595424599e-02, 8.86323982359930005737e-03, 3.59207910759131235356e-03),
    *(1.45620945432529025516e-03, 5.88041240820264096874e-04, 2.46463134818469906812e-04),
    *(7.81794442939557092300e-05, 7.14072491382608190305e-05, -1.85586374855275456654e-05),
    2.59073051863633712884e-05,
)
_ATAN = (
    *(3.33333333333329318027e-01, -1.99999999998764832476e-01, 1.42857142725034663711e-01),
    *(-1.11111104054623557880e-01, 9.09088713343650656196e-02, -7.69187620504482999495e-02),
    *(6.66107313738753120669e-02, -5.83357013379057348645e-02, 4.97687799461593236017e-02),
    *(-3.65315727442169155270e-02, 1.62858201153657823623e-02),
)
_ASIN_ABOVE = (
    *(1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01),
    *(-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05),
)
_ASIN_BELOW = (
    *(1.0, -2.40339491173441421878e00, 2.02094576023350569471e00),
    *(-6.88283971605453293030e-01, 7.70381505559019352791e-02),
)


def _reduced(x: float) -> tuple[int, float, float]:
    """The nearest multiple of pi / 2 to an x that is not negative, and what is left, in two parts."""
    word = high_word(x)
    if word <= 0x3FE921FB:  # About pi / 4.
        return 0, x, 0.0
    if word > 0x413921FB:  # About 2 ** 19 quarter turns.
        return _reduced_by_digits(x)
    turns = int(x * _TWO_OVER_PI + 0.5)
    (piece, tail), *finer = _HALF_PI_PIECES
    r, w = x - turns * piece, turns * tail
    may_cancel = turns >= 32 or word == high_word(turns * _HALF_PI)
    for (piece, tail), bearable in zip(finer, (16, 49), strict=True):
        if may_cancel and (word >> 20) - (high_word(abs(r - w)) >> 20) > bearable:  # Leading bits were lost.
            r, before = r - turns * piece, r
            w = turns * tail - ((before - r) - turns * piece)
    return turns, r - w, (r - (r - w)) - w


def _reduced_by_digits(x: float) -> tuple[int, float, float]:
    """Long multiplication by 2 / pi, in digits of 24 bits. Where it is cut short shows in the last bit."""
    mantissa, exponent = math.frexp(x)
    whole, scale = int(mantissa * 2**72), exponent - 24
    two_over_pi = (1 << 2 * PI_BITS) // half_pi()
    first = max((scale - 3) // 24, 0)
    top = 24 * (first + 1) - scale  # The bits of fraction in the first column.
    for columns in itertools.count(5):
        cuts = (two_over_pi >> PI_BITS - 24 * (first + columns - at) for at in range(3))
        product = sum(map(mul, (whole >> 48, whole >> 24 & _DIGIT, whole & _DIGIT), cuts))
        unit = 1 << top + 24 * (columns - 1)
        turns = (product + unit // 2) // unit
        rest = product - turns * unit
        if abs(rest) >> 24 * 4:
            break
    places = range((abs(rest).bit_length() - 1) // 24 * 24, -1, -24)
    digits = [(abs(rest) & _DIGIT << place) / unit for place in places]
    factors = [math.ldexp(half_pi() >> PI_BITS - bits & _DIGIT, -bits) for bits in range(23, 120, 24)]
    terms = [_in_order(map(mul, factors, digits[at::-1])) for at in range(len(digits))]
    high, sign = _in_order(reversed(terms)), math.copysign(1, rest)
    return turns, sign * high, sign * _in_order([terms[0] - high, *terms[1:]])


def _in_order(terms: Iterable[float]) -> float:
    """`sum` makes up for rounding in some versions of Python."""
    return reduce(add, terms)


def _small_sine(x: float, tail: float | None) -> float:
    if abs(x) < 2**-27:
        return x
    z = x * x
    cube, rest = z * x, polynomial(_SIN[1:], z)
    if tail is None:
        return x + cube * (_SIN[0] + z * rest)
    return x - ((z * (0.5 * tail - cube * rest) - tail) - cube * _SIN[0])


def _small_cosine(x: float, tail: float) -> float:
    z, word = x * x, high_word(abs(x))
    quarter = 0.0 if word < 0x3FD33333 else 0.28125 if word > 0x3FE90000 else of_high_word(word - 0x200000)
    return (1 - quarter) - ((0.5 * z - quarter) - (z * (z * polynomial(_COS, z)) - x * tail))


def _sine(size: float, more_turns: int) -> float:
    if not math.isfinite(size):
        return math.nan
    turns, x, tail = _reduced(size)
    quadrant = turns + more_turns
    value = _small_cosine(x, tail) if quadrant & 1 else _small_sine(x, tail if turns else None)
    return -value if quadrant & 2 else value


def sin(x: float) -> float:
    return math.copysign(1, x) * _sine(abs(x), 0)


def cos(x: float) -> float:
    return _sine(abs(x), 1)


def _small_tangent(x: float, tail: float, is_turned: bool) -> float:
    """For an x that is not negative. A quarter turn on, the tangent is -1 / tan x."""
    if x < 2**-28 and not is_turned:
        return x
    if is_mirrored := high_word(x) >= 0x3FE59428:
        x, tail = (_HALF_PI / 2 - x) + (_HALF_PI_LOW / 2 - tail), 0.0
    z = x * x
    cube, series = z * x, polynomial(_TAN[1::2], z * z) + z * polynomial(_TAN[2::2], z * z)
    rest = tail if x < 2**-28 and not is_mirrored else (tail + z * (cube * series + tail)) + _TAN[0] * cube
    value = x + rest
    if is_mirrored:
        one = -1 if is_turned else 1
        return one - 2 * (x - (value * value / (value + one) - rest))
    if not is_turned:
        return value
    short, inverse = shortened(value), shortened(-1 / value)
    return inverse + -1 / value * ((1 + inverse * short) + inverse * (rest - (short - x)))


def tan(x: float) -> float:
    if not math.isfinite(x):
        return math.nan
    turns, rest, tail = _reduced(abs(x))
    sign = math.copysign(1, rest)
    return math.copysign(1, x) * sign * _small_tangent(sign * rest, sign * tail, turns % 2 == 1)


def atan(x: float) -> float:
    size = abs(x)
    if size < 7 / 16:
        reduced, high, low = size, 0.0, 0.0
    elif size < 11 / 16:
        reduced, high, low = (
            (2 * size - 1) / (2 + size),
            4.63647609000806093515e-01,
            2.26987774529616870924e-17,
        )
    elif size < 19 / 16:
        reduced, high, low = (size - 1) / (size + 1), _HALF_PI / 2, _HALF_PI_LOW / 2
    elif size < 39 / 16:
        reduced, high, low = (
            (size - 1.5) / (1 + 1.5 * size),
            9.82793723247329054082e-01,
            1.39033110312309984516e-17,
        )
    else:
        reduced, high, low = -1 / size, _HALF_PI, _HALF_PI_LOW
    z = reduced * reduced
    w = z * z
    series = z * polynomial(_ATAN[::2], w) + w * polynomial(_ATAN[1::2], w)
    return math.copysign(high - ((reduced * series - low) - reduced), x)


def atan2(y: float, x: float) -> float:
    if not (x and y and math.isfinite(x) and math.isfinite(y)):
        return math.atan2(y, x)
    angle = atan(abs(y / x))
    return math.copysign(angle if x > 0 else math.pi - (angle - 2 * _HALF_PI_LOW), y)


def _asin_ratio(z: float) -> float:
    return z * polynomial(_ASIN_ABOVE, z) / polynomial(_ASIN_BELOW, z)


def asin(x: float) -> float:
    if not abs(x) < 1:
        return x * _HALF_PI if abs(x) == 1 else math.nan
    if abs(x) < 0.5:
        return x + x * _asin_ratio(x * x)
    z = (1 - abs(x)) * 0.5
    root, ratio = math.sqrt(z), _asin_ratio(z)
    if high_word(abs(x)) >= 0x3FEF3333:  # About 0.975.
        return math.copysign(_HALF_PI - (2 * (root + root * ratio) - _HALF_PI_LOW), x)
    short = shortened(root)
    small = 2 * root * ratio - (_HALF_PI_LOW - 2 * ((z - short * short) / (root + short)))
    return math.copysign(_HALF_PI / 2 - (small - (_HALF_PI / 2 - 2 * short)), x)


def acos(x: float) -> float:
    if not abs(x) < 1:
        return {1.0: 0.0, -1.0: math.pi}.get(x, math.nan)
    if abs(x) < 0.5:
        return _HALF_PI - (x - (_HALF_PI_LOW - x * _asin_ratio(x * x)))
    z = (1 - abs(x)) * 0.5
    root, ratio = math.sqrt(z), _asin_ratio(z)
    if x < 0:
        return math.pi - 2 * (root + (ratio * root - _HALF_PI_LOW))
    short = shortened(root)
    return 2 * (short + (ratio * root + (z - short * short) / (root + short)))
