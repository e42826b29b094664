"""The functions of `Math` that are intrinsics in HotSpot. Each gives the double nearest to the exact value.

HotSpot's results are nearly always those. The work is in integers, so it is the same on every machine, as the
host's C library would not be. A *fixed* number is an integer that counts units of 2 ** -_BITS.
"""

import math
from functools import cache

_BITS = 160
_ONE = 1 << _BITS
_TINY = 2.0**-30
"""Below it, sin x, tan x and tanh x round to x."""
PI_BITS = 1024 + 2 * _BITS
"""Enough to take whole turns off the largest double."""
_STEP = 7
"""exp and log look up this many leading bits of their argument, which leaves a short series."""


def _odd_series(x: int, bits: int, sign: int) -> int:
    """atanh x, or with a negative sign atan x, for an x that is not negative."""
    total, square, n = 0, x * x >> bits, 1
    while x:
        total += x // n if n & 2 == 0 else sign * (x // n)
        x, n = x * square >> bits, n + 2
    return total


def _log_of_ratio(above: int, below: int) -> int:
    return 2 * _odd_series((above - below << _BITS) // (above + below), _BITS, 1)


@cache
def _log_of_step(step: int) -> int:
    return _log_of_ratio(step, 1 << _STEP)


@cache
def half_pi() -> int:
    """By Machin's formula, to PI_BITS."""
    fifth, rest = (_odd_series((1 << PI_BITS) // n, PI_BITS, -1) for n in (5, 239))
    return 8 * fifth - 2 * rest


def _times(x: float, fixed: int) -> int:
    above, below = x.as_integer_ratio()
    return above * fixed // below


def _fixed_log(x: float) -> int:
    mantissa, exponent = math.frexp(x)
    whole = int(mantissa * 2**54)  # From 1 to 2, in units of 2 ** -53.
    step = whole >> 53 - _STEP
    rest = _log_of_ratio(whole, step << 53 - _STEP)
    return (exponent - 1) * _LN2 + _log_of_step(step) + rest


def _exp_series(x: int) -> int:
    total, term, n = 0, _ONE, 1
    while term:
        total, term, n = total + term, (term * x >> _BITS) // n, n + 1
    return total


@cache
def _exp_of_step(step: int) -> int:
    return _exp_series(step << _BITS - _STEP)


def _exp_parts(x: int) -> tuple[int, int]:
    """A fixed number from 1 to 2, and the power of two to multiply it by."""
    twos, rest = divmod(x, _LN2)
    step, rest = divmod(rest, _ONE >> _STEP)
    return _exp_of_step(step) * _exp_series(rest) >> _BITS, twos


def _rounded_exp(x: int) -> float:
    if abs(x) > 800 * _ONE:
        return math.inf if x > 0 else 0.0
    mantissa, twos = _exp_parts(x)
    return _quotient(mantissa << max(twos, 0), _ONE << max(-twos, 0))


def _quotient(above: int, below: int) -> float:
    """Python rounds a quotient of integers correctly."""
    try:
        return above / below
    except OverflowError:
        return math.inf


_LN2 = _log_of_ratio(2, 1)
_LN10 = 3 * _LN2 + _log_of_ratio(5, 4)


def exp(x: float) -> float:
    return _rounded_exp(_times(x, _ONE)) if math.isfinite(x) else max(x, 0.0)


def log(x: float) -> float:
    return _fixed_log(x) / _ONE if 0 < x < math.inf else _special_log(x)


def log10(x: float) -> float:
    return _fixed_log(x) / _LN10 if 0 < x < math.inf else _special_log(x)


def _special_log(x: float) -> float:
    return -math.inf if x == 0 else x if x > 0 else math.nan


def power(x: float, y: float) -> float:
    if y == 0:
        return 1.0
    if math.isnan(x) or math.isnan(y) or (abs(x) == 1 and math.isinf(y)):
        return math.nan
    if x == 0 or math.isinf(x) or math.isinf(y):
        size = math.inf if (abs(x) > 1) == (y > 0) else 0.0
    elif x < 0 and y % 1:
        return math.nan
    elif y % 1 == 0 and abs(y) <= 64:  # Quicker, and exact where the value lies midway between two doubles.
        above, below = abs(x).as_integer_ratio()[:: 1 if y > 0 else -1]
        size = _quotient(above ** int(abs(y)), below ** int(abs(y)))
    else:
        size = _rounded_exp(_times(y, _fixed_log(abs(x))))
    return math.copysign(size, x) if y % 2 == 1 else size


def tanh(x: float) -> float:
    if not _TINY < abs(x) < 20:
        return math.copysign(1, x) if abs(x) >= 20 else x
    mantissa, twos = _exp_parts(_times(2 * abs(x), _ONE))
    return math.copysign(((mantissa << twos) - _ONE) / ((mantissa << twos) + _ONE), x)


def cbrt(x: float) -> float:
    return math.copysign(_rounded_exp(_fixed_log(abs(x)) // 3), x) if x and math.isfinite(x) else x


def _quarter_turns(x: float) -> tuple[int, int]:
    """The nearest multiple of pi / 2, and what is left as a fixed number."""
    quarter = half_pi()
    turns, rest = divmod(_times(x, 1 << PI_BITS) + quarter // 2, quarter)
    return turns, rest - quarter // 2 >> PI_BITS - _BITS


def _fixed_sine(turns: int, rest: int) -> int:
    """Of so many quarter turns, and the rest."""
    total, square = 0, rest * rest >> _BITS
    term, n = (_ONE, 1) if turns & 1 else (rest, 2)
    while term:
        total, term, n = total + term, -((term * square >> _BITS) // (n * n + n)), n + 2
    return -total if turns & 2 else total


def sin(x: float) -> float:
    if not _TINY < abs(x) < math.inf:
        return math.nan if math.isinf(x) else x
    turns, rest = _quarter_turns(x)
    return _fixed_sine(turns, rest) / _ONE


def cos(x: float) -> float:
    if not math.isfinite(x):
        return math.nan
    turns, rest = _quarter_turns(x)
    return _fixed_sine(turns + 1, rest) / _ONE


def tan(x: float) -> float:
    if not _TINY < abs(x) < math.inf:
        return math.nan if math.isinf(x) else x
    turns, rest = _quarter_turns(x)
    return _fixed_sine(turns, rest) / _fixed_sine(turns + 1, rest)
