"""Writes the code that turns a texel's bits into channels, and back, for every format that is not compressed.

A texel is a list of U32 words, which are vectors of any width or scalars. One of 1 or 2 bytes is the low end of a word.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engine.base.color import decode_srgb
from engine.d3d.bit_fields import BitField, bit_fields
from engine.d3d.enums import ColorWrite, Comparison
from engine.d3d.formats import Format
from engine.native import (
    BOOL,
    F16,
    F32,
    I32,
    U16,
    U32,
    Value,
    clamp,
    converts_halves,
    minimum,
    rint,
    select,
    sqrt,
    table,
)
from engine.shader.cpu.elementary import from_half, to_half

COMPARISONS: dict[Comparison, Callable[[Value, Value], Value]] = {
    Comparison.NEVER: lambda new, old: BOOL[old.lanes](False),
    Comparison.LESS: operator.lt,
    Comparison.EQUAL: operator.eq,
    Comparison.LESS_EQUAL: operator.le,
    Comparison.GREATER: operator.gt,
    Comparison.NOT_EQUAL: operator.ne,
    Comparison.GREATER_EQUAL: operator.ge,
    Comparison.ALWAYS: lambda new, old: BOOL[old.lanes](True),
}
RANGES = {"UNORM": (0.0, 1.0), "SRGB": (0.0, 1.0), "SNORM": (-1.0, 1.0)}
"""What a field of each normalised kind can hold."""

# sRGB's curve as a polynomial in the fourth root, lowest power first. It is right to 0.005 of a level.
_SRGB_CURVE = (-0.06169903, 0.1653359, 1.243988, -0.5589503, 0.2752712, -0.063957)
_LARGEST_HALF = 0x7BFF


@cache
def srgb_to_linear_table() -> NDArray[np.float32]:
    """The linear value of each of the 256 sRGB levels."""
    return decode_srgb(np.arange(256) / 255).astype(np.float32)


def word_count(format: Format) -> int:
    return -(-format.size // 4)


def channel_bits(format: Format, channels: ColorWrite) -> list[int]:
    """For each word, the bits that hold these channels."""
    masks = [0] * word_count(format)
    for channel, field in bit_fields(format).items():
        if channels.value >> channel & 1:
            masks[field.word] |= field.ones << field.shift
    return masks


def decode(format: Format, words: Sequence[Value]) -> list[Value]:
    """Four channels of F32, I32 or U32, as shaders see them. Those that the format lacks are from (0, 0, 0, 1)."""
    found = {channel: _decode(field, words[field.word].view(U32)) for channel, field in bit_fields(format).items()}
    return [found[channel] if channel in found else found[0].type(channel // 3) for channel in range(4)]


def encode(format: Format, channels: Sequence[Value]) -> list[Value]:
    """The nearest texel that the format can hold. Where it has no NaN, that becomes 0."""
    words = [U32[channels[0].lanes](0)] * word_count(format)
    for channel, field in bit_fields(format).items():
        words[field.word] |= _encode(field, channels[channel]).view(U32) << field.shift
    return words


def _decode(field: BitField, word: Value) -> Value:
    if field.kind in ("SNORM", "SINT"):
        number = (word << 32 - field.shift - field.bits).view(I32) >> 32 - field.bits
    else:
        number = word >> field.shift & field.ones
    match field.kind:
        case "UNORM":
            return _fraction(number, field.ones)
        case "SNORM":
            return clamp(_fraction(number, field.ones >> 1), -1.0, 1.0)
        case "SRGB":
            return table(srgb_to_linear_table())[number.view(I32)]
        case "FLOAT":
            return number.view(F32) if field.bits == 32 else _from_small_float(number, field.bits)
    return number


def _encode(field: BitField, value: Value) -> Value:
    half = field.ones >> 1
    match field.kind:
        case "UINT":
            return minimum(value.view(U32), field.ones)
        case "SINT":
            return clamp(value.view(I32), -half - 1, half).view(U32) & field.ones
    value = value.view(F32)
    match field.kind:
        case "UNORM":
            return rint(clamp(value, 0.0, 1.0) * field.ones).to(I32)
        case "SNORM":
            return rint(clamp(select(value == value, value, 0.0), -1.0, 1.0) * half).to(I32).view(U32) & field.ones
        case "SRGB":
            return rint(_srgb(clamp(value, 0.0, 1.0)) * field.ones).to(I32)
    return value if field.bits == 32 else _to_small_float(value, field.bits)


def _fraction(number: Value, whole: int) -> Value:
    """Multiplying is quicker than dividing, where it still turns `whole` into exactly 1."""
    value, step = number.view(I32).to(F32), np.float32(1 / whole)
    return value * float(step) if np.float32(whole) * step == 1 else value / whole


def _srgb(linear: Value) -> Value:
    root, curve = sqrt(sqrt(linear)), linear.type(_SRGB_CURVE[-1])
    for coefficient in reversed(_SRGB_CURVE[:-1]):
        curve = curve * root + coefficient
    return select(linear <= 0.0031308, linear * 12.92, curve)


# Floats of 11 and 10 bits are half floats with no sign and fewer digits.


def _from_small_float(number: Value, bits: int) -> Value:
    half = number if bits == 16 else number << 15 - bits
    return half.to(U16).view(F16).to(F32) if converts_halves() else from_half(half.view(I32))


def _to_small_float(value: Value, bits: int) -> Value:
    """Too much becomes infinite in 16 bits, and in fewer the largest that is finite."""
    if bits == 16:
        return value.to(F16).view(U16).to(U32) if converts_halves() else to_half(value).view(U32)
    dropped, half = 15 - bits, _to_small_float(select(value < 0.0, 0.0, value), 16) & 0x7FFF
    return select(value < np.inf, minimum(half + (1 << dropped - 1), _LARGEST_HALF), half) >> dropped
