"""Transcendental functions of single precision, made of operations that IEEE 754 defines to the bit.

Each reduces its argument to a short interval, and applies a minimax polynomial whose coefficients start at the constant
term. docs/compiler.md gives their errors. Like a GPU's, they take and give zero in place of a denormal.
"""

import math
from collections.abc import Sequence

from engine.native import F32, I32, U32, Operand, Value, floor, fma, maximum, minimum, select, sqrt

_SMALLEST_NORMAL = 2.0**-126
_SIGN = -(2**31)
_ROOT_HALF = 0x3F3504F3

# Parts with so few bits that their products with a whole number are exact.
_QUARTER_TURN = (float.fromhex("0x1.92p0"), float.fromhex("0x1.fb4p-12"), 7.54978995e-08)
_LOG_OF_2 = (float.fromhex("0x1.62ep-1"), math.log(2) - float.fromhex("0x1.62ep-1"))

_EXP2 = (1.0, 0.6931513, 0.24016444, 0.055799913, 0.009017029, 0.0018671305)  # of x, from 0 to 1
_LOG2 = (2.88539, 0.96179885, 0.5767136, 0.43175474)  # log2((1 + t) / (1 - t)) / t, of t squared
_SIN = (-1.6666654611e-1, 8.3321608736e-3, -1.9515295891e-4)  # (sin(x) - x) / x^3, of x squared
_COS = (4.166664568298827e-2, -1.388731625493765e-3, 2.443315711809948e-5)  # (cos(x) - 1 + x^2 / 2) / x^4, likewise
_ATAN = (1.0, -0.33333167, 0.19994137, -0.14214206, 0.10678929, -0.07580553, 0.04355324, -0.016580997, 0.0029745433)
_SINH = tuple(1 / math.factorial(power) for power in (1, 3, 5, 7, 9))  # sinh(x) / x, of x squared


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    total = x * coefficients[-1] + coefficients[-2]
    for coefficient in coefficients[-3::-1]:
        total = total * x + coefficient
    return total


def _limited(x: Value, low: float, high: float) -> Value:
    """Unlike `clamp`, it keeps a NaN."""
    return minimum(high, maximum(low, x))


def _flipped(x: Value, sign: Value) -> Value:
    """Negate `x` where the top bit of `sign` is set."""
    return (x.view(I32) ^ (sign.view(I32) & _SIGN)).view(F32)


# Powers and logarithms


def exp2(x: Value) -> Value:
    x = _limited(x, -127, 128)
    whole = floor(x)
    return _polynomial(x - whole, _EXP2) * _power_of_two(whole)


def exp(x: Value) -> Value:
    x = _limited(x, -88, 89)
    whole = floor(x * math.log2(math.e))
    rest = x - whole * _LOG_OF_2[0] - whole * _LOG_OF_2[1]
    return _polynomial(rest * math.log2(math.e), _EXP2) * _power_of_two(whole)


def _power_of_two(whole: Value) -> Value:
    """It is 0 at -127, and infinite at 128."""
    return ((whole.to(I32) + 127) << 23).view(F32)


def log2(x: Value) -> Value:
    exponent = (x.view(I32) - _ROOT_HALF) >> 23
    mantissa = (x.view(I32) - (exponent << 23)).view(F32)  # from the root of a half to the root of two
    t = (mantissa - 1) / (mantissa + 1)
    result = select(x < math.inf, t * _polynomial(t * t, _LOG2) + exponent.to(F32), x)
    return select(x >= _SMALLEST_NORMAL, result, select(x > -_SMALLEST_NORMAL, F32(-math.inf), math.nan))


def log(x: Value) -> Value:
    return log2(x) * math.log(2)


def power(x: Value, y: Operand) -> Value:
    """As on a GPU, a negative base gives NaN, and so does 0 to the 0."""
    return exp2(log2(x) * y)


def _log_of_one_plus(x: Value) -> Value:
    """The quotient makes up for what is lost in rounding the sum."""
    rounded = (1 + x) - 1
    return select((rounded == 0) | (x == math.inf), x, log(1 + x) * (x / rounded))


# Trigonometric functions


def _sine_and_cosine(x: Value) -> tuple[Value, Value]:
    """Cephes's method, rounded as llvmpipe rounds it, since hashes like `fract(sin(x) * 43758.5)` show the last bit."""
    quadrant = (minimum(abs(x) * (4 / math.pi), 2.0**30).to(I32) + 1) >> 1
    reduced = abs(x)
    for part in _QUARTER_TURN:
        reduced = fma(quadrant.to(F32), -part, reduced)
    reduced = select(abs(x) < math.inf, _limited(reduced, -1024, 1024), math.nan)
    square = reduced * reduced
    sine = fma(fma(fma(square, _SIN[2], _SIN[1]), square, _SIN[0]) * square, reduced, reduced)
    cosine = fma(fma(square, _COS[2], _COS[1]), square, _COS[0]) * square * square - square * 0.5 + 1
    is_odd = quadrant << 31 < 0
    return (
        _flipped(_limited(select(is_odd, cosine, sine), -1, 1), quadrant << 30 ^ x.view(I32)),
        _flipped(_limited(select(is_odd, sine, cosine), -1, 1), quadrant + 1 << 30),
    )


def sin(x: Value) -> Value:
    return _sine_and_cosine(x)[0]


def cos(x: Value) -> Value:
    return _sine_and_cosine(x)[1]


def tan(x: Value) -> Value:
    sine, cosine = _sine_and_cosine(x)
    return sine / cosine


def atan2(y: Value, x: Value) -> Value:
    rise, run = abs(y), abs(x)
    is_steep = rise > run
    slope = select(rise == run, 1, select(is_steep, run, rise) / select(is_steep, rise, run))
    angle = slope * _polynomial(slope * slope, _ATAN)
    angle = select(is_steep, math.pi / 2 - angle, angle)
    angle = select(x < 0, math.pi - angle, angle)
    return select(rise + run == 0, 0, _flipped(angle, y))


def atan(x: Value) -> Value:
    return atan2(x, F32(1))


def asin(x: Value) -> Value:
    return atan2(x, sqrt((1 - x) * (1 + x)))


def acos(x: Value) -> Value:
    return atan2(sqrt((1 - x) * (1 + x)), x)


# Hyperbolic functions


def sinh(x: Value) -> Value:
    grown = exp(abs(x))
    return select(abs(x) < 1, x * _polynomial(x * x, _SINH), _flipped((grown - 1 / grown) * 0.5, x))


def cosh(x: Value) -> Value:
    grown = exp(abs(x))
    return (grown + 1 / grown) * 0.5


def tanh(x: Value) -> Value:
    x = _limited(x, -10, 10)
    return sinh(x) / cosh(x)


def asinh(x: Value) -> Value:
    size = abs(x)
    near = _log_of_one_plus(size + size * size / (1 + sqrt(1 + size * size)))
    return _flipped(select(size < 1e9, near, log(size) + math.log(2)), x)


def acosh(x: Value) -> Value:
    over = x - 1
    near = _log_of_one_plus(over + sqrt(over) * sqrt(x + 1))
    return select(x < 1e9, near, log(x) + math.log(2))


def atanh(x: Value) -> Value:
    size = abs(x)
    return _flipped(_log_of_one_plus((size + size) / (1 - size)) * 0.5, x)


# Half precision. Not every processor converts it, and the library routine that LLVM would call may not be there.


def to_half(x: Value) -> Value:
    """The 16 bits of the nearest half, in an I32."""
    size, bits = abs(x), abs(x).view(I32)
    normal = (bits - (112 << 23) + 0xFFF + (bits >> 13 & 1)) >> 13
    denormal = (size + 0.5).view(I32) - 0x3F000000  # the sum's last bit is worth the smallest half
    finite = select(size < 2.0**-14, denormal, minimum(normal, 0x7C00))
    return select(x != x, 0x7E00, finite) | (x.view(U32) >> 16).view(I32) & 0x8000


def from_half(bits: Value) -> Value:
    """The half in the low 16 bits of an I32."""
    size = bits & 0x7FFF
    normal = (size << 13) + select(size >= 0x7C00, I32(224 << 23), 112 << 23)
    return _flipped(select(size < 0x400, size.to(F32) * 2.0**-24, normal.view(F32)), bits << 16)
