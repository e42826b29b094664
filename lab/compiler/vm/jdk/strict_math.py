"""Functions that JDK 17 has only in C, with the results that Java specifies: those of fdlibm, bit for bit.

Each reduces its argument and evaluates a polynomial. The coefficients and the order of the operations decide
the last bit, so neither may change.
"""

import math
import struct

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_HALF_PI, _HALF_PI_LOW = math.pi / 2, 6.12323399573676603587e-17
_LOG = (
    *(6.666666666666735130e-01, 3.999999999940941908e-01, 2.857142874366239149e-01, 2.222219843214978396e-01),
    *(1.818357216161805012e-01, 1.531383769920937332e-01, 1.479819860511658591e-01),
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


def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in reversed(coefficients):
        total = coefficient + x * total
    return total


def _high_word(x: float) -> int:
    return int.from_bytes(struct.pack(">d", x)[:4])


def _shortened(x: float) -> float:
    """Without its low word, so that its square is exact."""
    return float(struct.unpack(">d", struct.pack(">d", x)[:4] + bytes(4))[0])


def log(x: float) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else x if x > 0 else math.nan
    mantissa, k = math.frexp(x)
    top = _high_word(mantissa) & 0xFFFFF
    if top < 0x6A09C:  # Below the root of a half.
        mantissa, k = 2 * mantissa, k - 1
    f, high, low = mantissa - 1, k * _LN2_HIGH, k * _LN2_LOW
    if (top + 2) & 0xFFFFF < 3:
        return high - ((f * f * (0.5 - f * (1 / 3)) - low) - f)
    s = f / (2 + f)
    z = s * s
    w = z * z
    rest = z * _polynomial(_LOG[::2], w) + w * _polynomial(_LOG[1::2], w)
    if 0x6147A <= top <= 0x6B851:
        half_square = 0.5 * f * f
        return high - ((half_square - (s * (half_square + rest) + low)) - f)
    return high - ((s * (f - rest) - low) - f)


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
    series = z * _polynomial(_ATAN[::2], w) + w * _polynomial(_ATAN[1::2], w)
    return math.copysign(high - ((reduced * series - low) - reduced), x)


def atan2(y: float, x: float) -> float:
    if not (x and y and math.isfinite(x) and math.isfinite(y)):
        return math.atan2(y, x)
    angle = atan(abs(y / x))
    return math.copysign(angle if x > 0 else math.pi - (angle - 2 * _HALF_PI_LOW), y)


def _asin_ratio(z: float) -> float:
    return z * _polynomial(_ASIN_ABOVE, z) / _polynomial(_ASIN_BELOW, z)


def asin(x: float) -> float:
    if not abs(x) < 1:
        return x * _HALF_PI if abs(x) == 1 else math.nan
    if abs(x) < 0.5:
        return x + x * _asin_ratio(x * x)
    z = (1 - abs(x)) * 0.5
    root, ratio = math.sqrt(z), _asin_ratio(z)
    if _high_word(abs(x)) >= 0x3FEF3333:  # About 0.975.
        return math.copysign(_HALF_PI - (2 * (root + root * ratio) - _HALF_PI_LOW), x)
    short = _shortened(root)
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
    short = _shortened(root)
    return 2 * (short + (ratio * root + (z - short * short) / (root + short)))
