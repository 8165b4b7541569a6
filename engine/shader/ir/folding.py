"""Constant folding, bit for bit as Direct3D computes. `ops` assigns these functions to operations."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from engine.shader.ir.types import Numeric, Scalar, Type, Vector
from engine.shader.ir.values import Constant, Constants, Literal, Number, from_bits, to_bits

# Returns None to leave the operation to run time.
Folder = Callable[[Constants, Type, Sequence[Constant], tuple[int, ...]], Constant | None]

_SMALLEST_NORMAL = 2.0**-126
_ALL_ONES = 0xFFFFFFFF


def componentwise(function: Callable[..., Any], operands: str) -> Folder:
    """Fold by applying `function` to each component, with each operand read as its signature letter says."""

    def fold(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant | None:
        assert isinstance(type, Numeric)
        columns = []
        for arg, letter in zip(args, operands, strict=True):
            literals = constants.components(arg)
            if letter in "ISU" and literals[0].type.width != 32:
                return None
            columns.append([_read(literal, letter) for literal in literals] * (type.count // len(literals)))
        try:
            results = [function(*row) for row in zip(*columns, strict=True)]
        except (ArithmeticError, ValueError):  # outside the function's domain: the driver knows what it gives
            return None
        return constants.numeric(type, [_rounded(type.scalar, result) for result in results])

    return fold


def _read(literal: Literal, letter: str) -> Number:
    if letter == "S":
        return _signed(literal.bits)
    return literal.bits if letter == "U" else _flushed(literal.type, literal.value)


def _signed(bits: int) -> int:
    return bits - (bits >> 31 << 32)


def _flushed(type: Scalar, value: Number) -> Number:
    """Single-precision arithmetic takes and gives zero in place of a denormal."""
    if type.kind == "float" and type.width == 32 and abs(value) < _SMALLEST_NORMAL:
        return math.copysign(0.0, value)
    return value


def _rounded(type: Scalar, value: Number) -> Number:
    return _flushed(type, from_bits(type, to_bits(type, value)))


# Scalar arithmetic


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def signed_divide(a: int, b: int) -> int:
    """Round towards zero. Direct3D divides the magnitudes, and puts the sign back."""
    quotient = unsigned_divide(abs(a), abs(b))
    return -quotient if (a < 0) != (b < 0) else quotient


def signed_remainder(a: int, b: int) -> int:
    remainder = unsigned_remainder(abs(a), abs(b))
    return -remainder if a < 0 else remainder


def unsigned_divide(a: int, b: int) -> int:
    return a // b if b else _ALL_ONES


def unsigned_remainder(a: int, b: int) -> int:
    return a % b if b else _ALL_ONES


def to_signed(x: float) -> int:
    return 0 if math.isnan(x) else int(min(max(x, -(2.0**31)), 2.0**31 - 1))


def to_unsigned(x: float) -> int:
    return 0 if math.isnan(x) else int(min(max(x, 0.0), 2.0**32 - 1))


def rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    """Python's rounding functions give integers, which have no infinity and no negative zero."""
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def smaller(a: float, b: float) -> float:
    return b if math.isnan(a) else min(a, b)


def larger(a: float, b: float) -> float:
    return b if math.isnan(a) else max(a, b)


def clamp(x: float, low: float, high: float) -> float:
    return smaller(larger(x, low), high)


def sign(x: float) -> int:
    return (x > 0) - (x < 0)


def power(x: float, y: float) -> float:
    """A GPU has no other way to a power, so a base of zero or less is left to it."""
    return math.exp2(y * math.log2(x))


def lowest_bit(x: int) -> int:
    return (x & -x).bit_length() - 1


def highest_bit(x: int) -> int:
    return (~x if x < 0 else x).bit_length() - 1


def reverse_bits(x: int) -> int:
    return int(f"{x:032b}"[::-1], 2)


# Whole values


def construct(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant:
    if isinstance(type, Vector):
        args = [literal for arg in args for literal in constants.components(arg)]
    return constants.composite(type, args)


def extract(constants: Constants, type: Type, args: Sequence[Constant], path: tuple[int, ...]) -> Constant:
    value = args[0]
    for index in path:
        value = constants.part(value, index)
    return value


def insert(constants: Constants, type: Type, args: Sequence[Constant], path: tuple[int, ...]) -> Constant:
    new, whole = args
    if not path:
        return new
    parts = [constants.part(whole, index) for index in range(type.parts)]
    parts[path[0]] = insert(constants, type.part(path[0]), [new, parts[path[0]]], path[1:])
    return constants.composite(type, parts)


def extract_dynamic(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant | None:
    index = constants.components(args[1])[0].bits
    return constants.part(args[0], index) if index < args[0].type.parts else None


def shuffle(constants: Constants, type: Type, args: Sequence[Constant], picks: tuple[int, ...]) -> Constant:
    both = constants.components(args[0]) + constants.components(args[1])
    return constants.composite(type, [both[pick] for pick in picks])


def select(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant:
    chosen = [a if flag.bits else b for flag, a, b in zip(*map(constants.components, args), strict=True)]
    return constants.composite(type, chosen) if isinstance(type, Vector) else chosen[0]


def bitcast(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant:
    assert isinstance(type, Numeric)
    bits = sum(part.bits << at * part.type.width for at, part in enumerate(constants.components(args[0])))
    width = type.scalar.width
    parts = [constants.bits(type.scalar, bits >> at * width & (1 << width) - 1) for at in range(type.count)]
    return constants.composite(type, parts) if isinstance(type, Vector) else parts[0]


def transpose(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant:
    scalars = constants.components(args[0])
    columns = [constants.composite(type.part(0), scalars[at :: type.parts]) for at in range(type.parts)]
    return constants.composite(type, columns)


Rounder = Callable[[float], float]


def vectorwise(function: Callable[..., Sequence[Number]]) -> Folder:
    """Fold by giving `function` a way to round each step, and then each operand as a list."""

    def fold(constants: Constants, type: Type, args: Sequence[Constant], _: tuple[int, ...]) -> Constant | None:
        assert isinstance(type, Numeric)
        operands = [[_read(literal, "F") for literal in constants.components(arg)] for arg in args]
        return constants.numeric(type, function(lambda value: _rounded(type.scalar, value), *operands))

    return fold


def remainder(whole: Callable[[float], int]) -> Callable[[Rounder, list[float], list[float]], list[float]]:
    """A GPU rounds the quotient first, so 0.15 % 0.05 is 0 there, where the exact answer is nearly 0.05."""

    def apply(rounded: Rounder, a: list[float], b: list[float]) -> list[float]:
        quotients = [rounding(whole)(rounded(divide(x, y))) for x, y in zip(a, b, strict=True)]
        return [rounded(x - rounded(y * quotient)) for x, y, quotient in zip(a, b, quotients, strict=True)]

    return apply


def dot(rounded: Rounder, a: list[float], b: list[float]) -> list[float]:
    total = -0.0
    for x, y in zip(a, b, strict=True):
        total = rounded(total + rounded(x * y))
    return [total]


def scale(rounded: Rounder, vector: list[float], factor: list[float]) -> list[float]:
    return [rounded(x * factor[0]) for x in vector]


def length(rounded: Rounder, vector: list[float]) -> list[float]:
    return [rounded(math.sqrt(dot(rounded, vector, vector)[0]))]


def normalize(rounded: Rounder, vector: list[float]) -> list[float]:
    return scale(rounded, vector, [rounded(divide(1.0, length(rounded, vector)[0]))])


def cross(rounded: Rounder, a: list[float], b: list[float]) -> list[float]:
    return [rounded(rounded(a[i] * b[j]) - rounded(a[j] * b[i])) for i, j in ((1, 2), (2, 0), (0, 1))]
