"""The number formats in which a filter interpolates texels.

A weight is an I32 from 0 to 65535, in 65536ths. Mixing with a weight of 0, or two equal colours, changes nothing.
"""

from collections.abc import Sequence
from typing import Protocol

from engine.d3d.bit_fields import bit_fields
from engine.d3d.enums import Comparison
from engine.d3d.formats import Format
from engine.d3d.soft import texels
from engine.native import F32, I32, U8, U16, U32, Value, clamp, select, shuffle

ONE = 1 << 16
Color = list[Value]
"""Vectors of 32-bit lanes, whose meaning is the interpolator's."""


class Interpolator(Protocol):
    def blank(self, lanes: int) -> Color: ...

    def from_words(self, words: Sequence[Value]) -> Color: ...

    def from_channels(self, channels: Sequence[Value]) -> Color: ...

    def mix(self, first: Color, second: Color, weight: Value) -> Color: ...

    def finish(self, color: Color) -> list[Value]:
        """Four channels."""


class FloatInterpolator:
    """A vector for each channel. It serves any format."""

    def __init__(self, format: Format) -> None:
        self._format = format
        self._fields = bit_fields(format)
        self._may_be_infinite = self._fields[0].kind == "FLOAT"

    def blank(self, lanes: int) -> Color:
        return [F32[lanes](0.0)] * 4

    def from_words(self, words: Sequence[Value]) -> Color:
        return [channel.view(F32) for channel in texels.decode(self._format, words)]  # integers are never mixed

    def from_channels(self, channels: Sequence[Value]) -> Color:
        """Clamp to the format's range and channels, without rounding to its precision."""
        if self._format.is_integer:
            channels = [clamp(channel, -(2.0**30), 2.0**30).to(I32).view(F32) for channel in channels]
        missing = self.from_words([U32(0)] * 4)
        return [self._fit(channels[n]) if n in self._fields else missing[n] for n in range(4)]

    def mix(self, first: Color, second: Color, weight: Value) -> Color:
        part = weight.to(F32) * (1 / ONE)
        mixed = [a + (b - a) * part for a, b in zip(first, second, strict=True)]
        if self._may_be_infinite:
            return [select(weight == 0, a, each) for a, each in zip(first, mixed, strict=True)]
        return mixed

    def finish(self, color: Color) -> list[Value]:
        return color

    def _fit(self, value: Value) -> Value:
        bounds = texels.RANGES.get(self._fields[0].kind)
        return clamp(value, *bounds) if bounds else value


class ComparisonInterpolator(FloatInterpolator):
    """Percentage-closer filtering: each texel counts as 1 if it passes the comparison, and else as 0."""

    def __init__(self, format: Format, comparison: Comparison, reference: Value) -> None:
        super().__init__(format)
        self._may_be_infinite = False
        self._comparison = comparison
        self._reference = self._fit(reference)

    def blank(self, lanes: int) -> Color:
        return [F32[lanes](0.0)]

    def from_words(self, words: Sequence[Value]) -> Color:
        return self._compare(super().from_words(words)[0])

    def from_channels(self, channels: Sequence[Value]) -> Color:
        return self._compare(self._fit(channels[0]))

    def finish(self, color: Color) -> list[Value]:
        return color * 4

    def _compare(self, depth: Value) -> Color:
        passes = texels.COMPARISONS[self._comparison](self._reference, depth)
        return [select(passes, self._reference.type(1.0), 0.0)]


class Unorm16Interpolator:
    """Two channels of 16 bits in each lane: half the instructions, and no conversion until the end.

    It serves four UNORM channels of 8 or 16 bits.
    """

    def __init__(self, format: Format) -> None:
        self._format = format

    def blank(self, lanes: int) -> Color:
        return [U32[lanes](0)] * 2

    def from_words(self, words: Sequence[Value]) -> Color:
        if len(words) == 2:
            return list(words)
        # A byte that is written twice is the same fraction in 16 bits.
        places = [bit_fields(self._format)[channel].shift // 8 for channel in range(4)]
        data = words[0].view(U8)
        return [
            shuffle(data, [lane + place for lane in range(0, data.lanes, 4) for place in (a, a, b, b)]).view(U32)
            for a, b in (places[:2], places[2:])
        ]

    def from_channels(self, channels: Sequence[Value]) -> Color:
        return texels.encode(Format.R16G16B16A16_UNORM, channels)

    def mix(self, first: Color, second: Color, weight: Value) -> Color:
        halves = I32[first[0].lanes](weight).view(U16)
        part = shuffle(halves, [n & ~1 for n in range(halves.lanes)]).to(U32)

        def share(word: Value) -> Value:
            return (word.view(U16).to(U32) * part >> 16).to(U16)

        return [(a.view(U16) - share(a) + share(b)).view(U32) for a, b in zip(first, second, strict=True)]

    def finish(self, color: Color) -> list[Value]:
        return texels.decode(Format.R16G16B16A16_UNORM, color)


def choose(condition: Value, if_true: Color, if_false: Color) -> Color:
    return [select(condition, a, b) for a, b in zip(if_true, if_false, strict=True)]
