"""Decodes BC6H blocks to half floats. Pillow, which decodes the other kinds, would round these to 8 bits."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int32]


class _Mode(NamedTuple):
    number: str
    """The block's first bits, highest first."""
    precision: int
    layout: str
    """The fields that follow. `gy3:0` is bits 0 to 3 of green in end point y, and `rw10:11` has bit 11 first.

    The end points are w and x, then y and z if the block has a second region. Those that have fewer bits than
    `precision` are differences from w.
    """


_W10 = "rw9:0 gw9:0 bw9:0"
_GREEN_BLUE = "gy3:0 gx4:0 bz0 gz3:0 bx4:0 bz1 by3:0"
_RED = "ry4:0 bz2 rz4:0 bz3"
_SIXES = "rx5:0 gy3:0 gx5:0 gz3:0 bx5:0 by3:0 ry5:0 rz5:0"
_MODES = (
    _Mode("00", 10, f"gy4 by4 bz4 {_W10} rx4:0 gz4 {_GREEN_BLUE} {_RED}"),
    _Mode("01", 7, f"gy5 gz4 gz5 rw6:0 bz0 bz1 by4 gw6:0 by5 bz2 gy4 bw6:0 bz3 bz5 bz4 {_SIXES}"),
    _Mode("00010", 11, f"{_W10} rx4:0 rw10 gy3:0 gx3:0 gw10 bz0 gz3:0 bx3:0 bw10 bz1 by3:0 {_RED}"),
    _Mode(
        "00110", 11, f"{_W10} rx3:0 rw10 gz4 gy3:0 gx4:0 gw10 gz3:0 bx3:0 bw10 bz1 by3:0 ry3:0 bz0 bz2 rz3:0 gy4 bz3"
    ),
    _Mode("01010", 11, f"{_W10} rx3:0 rw10 by4 gy3:0 gx3:0 gw10 bz0 gz3:0 bx4:0 bw10 by3:0 ry3:0 bz2:1 rz3:0 bz3:4"),
    _Mode("01110", 9, f"rw8:0 by4 gw8:0 gy4 bw8:0 bz4 rx4:0 gz4 {_GREEN_BLUE} {_RED}"),
    _Mode("10010", 8, f"rw7:0 gz4 by4 gw7:0 bz2 gy4 bw7:0 bz4:3 rx5:0 {_GREEN_BLUE} ry5:0 rz5:0"),
    _Mode("10110", 8, f"rw7:0 bz0 by4 gw7:0 gy4:5 bw7:0 gz5 bz4 rx4:0 gz4 gy3:0 gx5:0 gz3:0 bx4:0 bz1 by3:0 {_RED}"),
    _Mode("11010", 8, f"rw7:0 bz1 by4 gw7:0 by5 gy4 bw7:0 bz4:5 rx4:0 gz4 gy3:0 gx4:0 bz0 gz3:0 bx5:0 by3:0 {_RED}"),
    _Mode("11110", 6, f"rw5:0 gz4 bz0 bz1 by4 gw5:0 gy5 by5 bz2 gy4 bw5:0 gz5 bz3 bz5 bz4 {_SIXES}"),
    _Mode("00011", 10, f"{_W10} rx9:0 gx9:0 bx9:0"),
    _Mode("00111", 11, f"{_W10} rx8:0 rw10 gx8:0 gw10 bx8:0 bw10"),
    _Mode("01011", 12, f"{_W10} rx7:0 rw10:11 gx7:0 gw10:11 bx7:0 bw10:11"),
    _Mode("01111", 16, f"{_W10} rx3:0 rw10:15 gx3:0 gw10:15 bx3:0 bw10:15"),
)

# For each way to split a block: a bit for each texel of the second region, and which of them has a short index.
_SECOND_REGIONS = np.frombuffer(
    bytes.fromhex(
        "CCCC 8888 EEEE ECC8 C880 FEEC FEC8 EC80 C800 FFEC FE80 E800 FFE8 FF00 FFF0 F000 "
        "F710 008E 7100 08CE 008C 7310 3100 8CCE 088C 3110 6666 366C 17E8 0FF0 718E 399C"
    ),
    ">u2",
)
_ANCHORS = np.array([15] * 17 + [2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2])
_TEXELS = np.arange(16)


def decode(blocks: NDArray[np.uint8], is_signed: bool) -> NDArray[np.float16]:
    """`[n, 16]` bytes as `[n, 16, 4]` colours. A block in a reserved mode is black."""
    colors = np.zeros((len(blocks), 16, 4), np.float16)
    colors[..., 3] = 1
    for mode in _MODES:
        chosen = blocks[:, 0] % (1 << len(mode.number)) == int(mode.number, 2)
        if chosen.any():
            colors[chosen, :, :3] = _decode_mode(mode, blocks[chosen], is_signed)
    return colors


def _decode_mode(mode: _Mode, blocks: NDArray[np.uint8], is_signed: bool) -> NDArray[np.float16]:
    bits = np.unpackbits(blocks, axis=1, bitorder="little")
    ends = _widen(_end_points(mode, bits, is_signed), mode.precision, is_signed)
    regions, weights = _regions_and_weights(blocks, is_split="ry" in mode.layout)
    start, end = (np.take_along_axis(ends, 2 * regions[..., None] + which, axis=1) for which in (0, 1))
    mixed = (start * (64 - weights[..., None]) + end * weights[..., None] + 32) >> 6
    # Scaling by 31/32 or 31/64 turns the largest number into the largest finite half float.
    halves = np.abs(mixed) * 31 >> (5 if is_signed else 6) | (mixed < 0) << 15
    return np.asarray(halves, np.uint16).view(np.float16)


def _end_points(mode: _Mode, bits: NDArray[np.uint8], is_signed: bool) -> Integers:
    """`[n, 4, 3]`, at the mode's precision."""
    ends, widths = np.zeros((len(bits), 4, 3), np.int32), np.ones((4, 3), np.int32)
    position = len(mode.number)
    for channel, point, last, first in re.findall(r"(\w)(\w)(\d+):?(\d*)", mode.layout):
        place = "wxyz".index(point), "rgb".index(channel)
        start, stop = int(first or last), int(last)
        for bit in range(start, stop + 1) if start <= stop else range(start, stop - 1, -1):
            ends[:, *place] |= bits[:, position].astype(np.int32) << bit
            widths[place] = max(widths[place], bit + 1)
            position += 1
    if widths[1, 0] < mode.precision:
        ends[:, 1:] = (ends[:, :1] + _signed(ends, widths)[:, 1:]) % (1 << mode.precision)
    return _signed(ends, mode.precision) if is_signed else ends


def _signed(values: Integers, width: Integers | int) -> Integers:
    return np.asarray(values << (32 - width) >> (32 - width), np.int32)


def _widen(values: Integers, precision: int, is_signed: bool) -> Integers:
    """Spread them over 16 bits, sign included."""
    if precision == 16:
        return values
    size, bits, full = np.abs(values), precision - is_signed, 0xFFFF >> is_signed
    wide = np.where(size >= (1 << bits) - 1, full, (2 * size + 1) * (full + 1) >> (bits + 1))
    return np.asarray(np.sign(values) * wide, np.int32)


def _regions_and_weights(blocks: NDArray[np.uint8], is_split: bool) -> tuple[Integers, Integers]:
    """For each texel its region, and how many 64ths of the way it lies between that region's end points."""
    upper = np.ascontiguousarray(blocks).view("<i8")[:, 1:]
    widths = np.tile(np.where(_TEXELS == 0, 3, 4) - is_split, (len(blocks), 1))
    regions = np.zeros_like(widths)
    if is_split:
        split = upper >> 13 & 31
        regions = _SECOND_REGIONS[split] >> _TEXELS & 1
        widths -= _ANCHORS[split] == _TEXELS
    ends = widths.cumsum(axis=1) + (18 if is_split else 1)
    indices = upper >> (ends - widths) & ((1 << widths) - 1)
    return regions.astype(np.int32), np.rint(indices * (64 / (7 if is_split else 15))).astype(np.int32)
