"""The bit layout of the uncompressed formats, and packing one texel from Python numbers."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.d3d.formats import Format

_LARGEST_HALF = 0x7BFF


class BitField(NamedTuple):
    """Where a channel lies in a texel."""

    word: int
    shift: int
    bits: int
    kind: str
    """UNORM, SNORM, UINT, SINT, FLOAT or SRGB."""

    @property
    def ones(self) -> int:
        return (1 << self.bits) - 1


@cache
def bit_fields(format: Format) -> dict[int, BitField]:
    """By channel, from 0 for red or depth. A format's name lists them from the lowest bit up."""
    layout, kind = format.name.split("_")[:2]
    found, position = {}, 0
    for letter, bits in re.findall(r"([A-Z])(\d+)", layout):
        is_srgb = format.is_srgb and letter != "A"
        found[max("RGBA".find(letter), 0)] = BitField(*divmod(position, 32), int(bits), "SRGB" if is_srgb else kind)
        position += int(bits)
    return found


def pack_uint(format: Format, values: Sequence[int]) -> bytes:
    """A texel with the low bits of each value, whatever the channels' type."""
    fields = bit_fields(format).items()
    texel = sum((int(values[channel]) & it.ones) << 32 * it.word + it.shift for channel, it in fields)
    return texel.to_bytes(format.size, "little")


def pack_float(format: Format, values: Sequence[float]) -> bytes:
    """The nearest texel of a FLOAT, UNORM or SNORM format."""
    fields = bit_fields(format)
    return pack_uint(format, [_float_bits(fields[channel], values[channel]) for channel in range(len(fields))])


def _float_bits(field: BitField, value: float) -> int:
    if field.kind != "FLOAT":
        is_signed = field.kind == "SNORM"
        return round(float(np.clip(np.nan_to_num(value), -is_signed, 1)) * (field.ones >> is_signed))
    with np.errstate(over="ignore"):
        if field.bits >= 16:
            return int.from_bytes(np.array(value, f"<f{field.bits // 8}").tobytes(), "little")
        # Floats of 11 and 10 bits are half floats with no sign and fewer digits.
        half, dropped = int(np.float16(max(value, 0)).view(np.uint16)) & 0x7FFF, 15 - field.bits
    return (min(half + (1 << dropped - 1), _LARGEST_HALF) if value < np.inf else half) >> dropped
