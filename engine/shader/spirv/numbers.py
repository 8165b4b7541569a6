"""Literal numbers in SPIR-V's text, spelt as SPIRV-Tools spells them."""

import math
import re

from engine.shader.ir.types import Scalar
from engine.shader.ir.values import from_bits, to_bits
from engine.shader.spirv.binary import Words

_INTEGER = re.compile(r"[+-]?(0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20})")
_DECIMAL = re.compile(r"[+-]?([0-9]++\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_HEXADECIMAL = re.compile(r"([+-]?)0[xX]([0-9a-fA-F]++)\.?([0-9a-fA-F]*)[pP]([+-]?[0-9]{1,5})")
_FLOAT_FORMATS = {16: (10, 15), 32: (23, 127), 64: (52, 1023)}  # the bits of the fraction, and the exponent's bias

WORD = Scalar("uint")


def size_in_words(type: Scalar) -> int:
    return max(type.width // 32, 1)


def parse(text: str, type: Scalar) -> Words | None:
    """Return None if `text` is not a number of this type."""
    bits = _parse_float(text, type) if type.kind == "float" else _parse_integer(text, type)
    return None if bits is None else tuple(bits >> 32 * at & 0xFFFFFFFF for at in range(size_in_words(type)))


def _parse_integer(text: str, type: Scalar) -> int | None:
    if not _INTEGER.fullmatch(text):
        return None
    is_hexadecimal, is_signed = "x" in text.lower(), type.kind == "int"
    value, span = int(text, 16 if is_hexadecimal else 10), 1 << type.width
    if not -(span // 2) * is_signed <= value < (span // 2 if is_signed and not is_hexadecimal else span):
        return None
    return int(from_bits(type, value % span))  # a narrow one is sign-extended to its word


def _parse_float(text: str, type: Scalar) -> int | None:
    if _DECIMAL.fullmatch(text):
        bits = to_bits(type, float(text))
        return bits if math.isfinite(from_bits(type, bits)) else None
    if not (match := _HEXADECIMAL.fullmatch(text)):
        return None
    sign, whole, fraction, exponent = match.groups()
    fraction_bits, bias = _FLOAT_FORMATS[type.width]
    if int(exponent) == bias + 1 and whole == "1":  # how infinities and NaNs are written
        payload = int(fraction or "0", 16) << fraction_bits >> 4 * len(fraction)
        return (sign == "-") << type.width - 1 | (2 * bias + 1) << fraction_bits | payload
    try:
        return to_bits(type, float.fromhex(text))
    except OverflowError:
        return None


def spell(words: Words, type: Scalar) -> str:
    bits = sum(word << 32 * at for at, word in enumerate(words)) % (1 << type.width)
    value = from_bits(type, bits)
    if type.kind != "float":
        return str(value)
    fraction_bits, bias = _FLOAT_FORMATS[type.width]
    sign, fraction = "-" * (bits >> type.width - 1), bits % (1 << fraction_bits)
    if not math.isfinite(value):
        digits = -(-fraction_bits // 4)
        return (
            f"{sign}0x1.{fraction << 4 * digits - fraction_bits:0{digits}x}".rstrip("0").rstrip(".") + f"p+{bias + 1}"
        )
    if type.width == 16 or 0 < abs(value) < 2.0 ** (1 - bias):
        mantissa, exponent = math.frexp(abs(value))
        digits_text = (2 * mantissa).hex().partition("p")[0].rstrip("0").rstrip(".")
        return f"{sign}{digits_text}p{exponent - bool(value):+}"
    return f"{value:.{9 if type.width == 32 else 17}g}"
