"""StrictMath's logarithms, and what it makes of the exponential function."""

import math

from lab.compiler.vm.maths.words import high_word, polynomial

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_LOG10_OF_2_HIGH, _LOG10_OF_2_LOW = 3.01029995663611771306e-01, 3.69423907715893078616e-13
_LOG10_OF_E, _LOG2_OF_E = 4.34294481903251816668e-01, 1.44269504088896338700e00
_LARGEST_EXPONENT = 7.09782712893383973096e02
_LARGEST_HYPERBOLIC = 7.10475860073943863426e02
_LOG = (
    *(6.666666666666735130e-01, 3.999999999940941908e-01, 2.857142874366239149e-01, 2.222219843214978396e-01),
    *(1.818357216161805012e-01, 1.531383769920937332e-01, 1.479819860511658591e-01),
)
_EXP = (
    *(1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05),
    *(-1.65339022054652515390e-06, 4.13813679705723846039e-08),
)
_EXPM1 = (
    *(1.0, -3.33333333333331316428e-02, 1.58730158725481460165e-03, -7.93650757867487942473e-05),
    *(4.00821782732936239552e-06, -2.01099218183624371326e-07),
)


def log(x: float) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else x if x > 0 else math.nan
    mantissa, k = math.frexp(x)
    top = high_word(mantissa) & 0xFFFFF
    if top < 0x6A09C:  # Below the root of a half.
        mantissa, k = 2 * mantissa, k - 1
    f, high, low = mantissa - 1, k * _LN2_HIGH, k * _LN2_LOW
    if (top + 2) & 0xFFFFF < 3:
        return high - ((f * f * (0.5 - f * (1 / 3)) - low) - f)
    s = f / (2 + f)
    z = s * s
    w = z * z
    rest = z * polynomial(_LOG[::2], w) + w * polynomial(_LOG[1::2], w)
    if 0x6147A <= top <= 0x6B851:
        half_square = 0.5 * f * f
        return high - ((half_square - (s * (half_square + rest) + low)) - f)
    return high - ((s * (f - rest) - low) - f)


def log10(x: float) -> float:
    if not 0 < x < math.inf:
        return log(x)
    mantissa, k = math.frexp(x)
    if k > 0:
        mantissa, k = 2 * mantissa, k - 1
    return (k * _LOG10_OF_2_LOW + _LOG10_OF_E * log(mantissa)) + k * _LOG10_OF_2_HIGH


def log1p(x: float) -> float:
    if not -1 < x < math.inf:
        return log(x + 1)
    size = high_word(abs(x))
    if size < 0x3E200000:
        return x if size < 0x3C900000 else x - x * x * 0.5
    f, k, lost, is_near_one = x, 0, 0.0, False
    if size >= (0x3FDA827A if x > 0 else 0x3FD2BEC4):  # 1 + x is beyond the roots of 2 and of a half.
        u = 1 + x if x < 2**53 else x
        mantissa, k = math.frexp(u)
        lost = (1 - (u - x) if k > 1 else x - (u - 1)) / u if x < 2**53 else 0.0
        top = high_word(mantissa) & 0xFFFFF
        if top < 0x6A09E:
            mantissa, k = 2 * mantissa, k - 1
        f, is_near_one = mantissa - 1, top == 0 or top > 0xFFFFC
    high, low, half_square = k * _LN2_HIGH, k * _LN2_LOW + lost if k else 0.0, 0.5 * f * f
    if is_near_one:
        return high - ((half_square * (1 - 2 / 3 * f) - low) - f)
    s = f / (2 + f)
    z = s * s
    return high - ((half_square - (s * (half_square + z * polynomial(_LOG, z)) + low)) - f)


def _doublings(x: float) -> tuple[int, float, float]:
    """How often ln 2 goes into x, and the two parts whose difference is left."""
    size = high_word(abs(x))
    if size <= 0x3FD62E42:
        return 0, x, 0.0
    k = int(math.copysign(1, x) if size < 0x3FF0A2B2 else _LOG2_OF_E * x + math.copysign(0.5, x))
    return k, x - k * _LN2_HIGH, k * _LN2_LOW


def _exp(x: float) -> float:
    """Only for the hyperbolic functions: from half of ln 2 up to where it would overflow."""
    k, high, low = _doublings(x)
    r = high - low
    c = r - r * r * polynomial(_EXP, r * r)
    return math.ldexp(1 - ((low - r * c / (2 - c)) - high) if k else 1 - (r * c / (c - 2) - r), k)


def expm1(x: float) -> float:
    if not 2**-54 <= abs(x) <= _LARGEST_EXPONENT:
        return x if not abs(x) > 1 else math.inf if x > 0 else -1.0
    if x < 0 and high_word(-x) >= 0x4043687A:
        return -1.0
    k, high, low = _doublings(x)
    r = high - low
    half_square = r * (0.5 * r)
    series = polynomial(_EXPM1, half_square)
    t = 3 - series * (0.5 * r)
    e = half_square * ((series - t) / (6 - r * t))
    if k == 0:
        return r - (r * e - half_square)
    lost = (high - r) - low
    e = (r * (e - lost) - lost) - half_square
    if k == -1:
        return 0.5 * (r - e) - 0.5
    if k == 1:
        return -2 * (e - (r + 0.5)) if r < -0.25 else 1 + 2 * (r - e)
    if not 0 < k <= 56:
        return math.ldexp(1 - (e - r), k) - 1
    unit = math.ldexp(1, -k)
    return math.ldexp((1 - unit) - (e - r) if k < 20 else (r - (e + unit)) + 1, k)


def _half_exp(size: float) -> float:
    if high_word(size) < 0x40862E42:
        return 0.5 * _exp(size)
    if size > _LARGEST_HYPERBOLIC:
        return math.inf
    root = _exp(0.5 * size)
    return 0.5 * root * root


def sinh(x: float) -> float:
    if not (size := abs(x)) >= 2**-28:
        return x
    if size >= 22:
        return math.copysign(_half_exp(size), x)
    t = expm1(size)
    return math.copysign(0.5, x) * (2 * t - t * t / (t + 1) if size < 1 else t + t / (t + 1))


def cosh(x: float) -> float:
    if not (size := abs(x)) < 22:
        return x if math.isnan(x) else _half_exp(size)
    if high_word(size) < 0x3FD62E43:
        t = expm1(size)
        return 1 + t * t / ((1 + t) + (1 + t))
    t = _exp(size)
    return 0.5 * t + 0.5 / t


def tanh(x: float) -> float:
    if not 2**-55 <= (size := abs(x)) < 22:
        return math.copysign(1, x) if size >= 22 else x
    t = expm1(2 * size if size >= 1 else -2 * size)
    return math.copysign(1 - 2 / (t + 2) if size >= 1 else -t / (t + 2), x)
