"""Filters within one mip: finds the texels around a place, loads them and mixes them.

Every index is clamped as a float, where NaN becomes the lower bound, so no coordinate can lead outside the storage.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

from engine.d3d.enums import Address
from engine.d3d.soft import texels
from engine.d3d.soft.textures.cubes import CubeFace
from engine.d3d.soft.textures.handles import SamplerKey, ViewKey
from engine.d3d.soft.textures.interpolators import ONE, Color, Interpolator, choose
from engine.d3d.soft.textures.memory import gather
from engine.native import F32, I32, I64, U8, U32, Pointer, Record, Value, clamp, floor, maximum, minimum, select

# Rows and bytes to prefetch around a lookup. A triangle may cross a texture in any direction, which defeats the
# hardware prefetcher, and cache misses are most of what a lookup costs.
_PREFETCH_OFFSETS = ((-6, -48), (-6, 48), (5, -48), (5, 48))


class SamplePoint(NamedTuple):
    coordinates: Sequence[Value]
    """One for each axis, from 0 to 1 across the texture or the face."""
    offset: Sequence[Value]
    """F32 texels for each axis, or nothing."""
    layer: Value | None
    """Of an array; for a cube, that of its first face. It is in range."""
    face: CubeFace | None


def byte_offset(level: Record, texel_size: int, indices: Sequence[Value]) -> Value:
    """Of a column, a row and perhaps a layer."""
    column, *rest = (index.view(U32) for index in indices)
    return sum((index * level.pitch[axis] for axis, index in enumerate(rest, 1)), column * texel_size)


class LevelFilter:
    def __init__(
        self, view: ViewKey, sampler: SamplerKey, interpolator: Interpolator, border: Pointer, level: Record
    ) -> None:
        self._view = view
        self._addresses = sampler.addresses[: view.axes]
        self._interpolator = interpolator
        self._border = border
        self._level = level
        self._base = Pointer(level.texels, U8)
        self._extent: list[Value] = [level.extent[axis] for axis in range(view.axes)]

    def nearest(self, place: SamplePoint) -> Color:
        indices = [floor(each) for each in self._in_texels(place)]
        if place.face:
            column, row = (minimum(index, self._extent[0] - 1.0).to(I32) for index in indices)
            return self._load([column, row, _layer(place, place.face.number)])
        return self._addressed(indices, place)

    def linear(self, place: SamplePoint, is_nearest: Value | None) -> Color:
        """`is_nearest` marks lanes that want the nearest texel after all."""
        quick = (Address.CLAMP, Address.WRAP) if self._view.has_apron else (Address.CLAMP,)
        is_flat = self._view.axes == 2 and not place.face
        if is_nearest is None and is_flat and all(address in quick for address in self._addresses):
            colors, weights = self._block(place)
        else:
            colors, weights = self.corners(place, is_nearest)
        for weight in weights:
            colors = [self._interpolator.mix(*pair, weight) for pair in zip(colors[::2], colors[1::2], strict=True)]
        return colors[0]

    def corners(self, place: SamplePoint, is_nearest: Value | None = None) -> tuple[list[Color], list[Value]]:
        """The 4 or 8 texels around a place, row by row, and for each axis the weight of the later ones."""
        centred = [
            each - 0.5 if is_nearest is None else select(is_nearest, floor(each), each - 0.5)
            for each in self._in_texels(place)
        ]
        firsts = [floor(each) for each in centred]
        weights = [clamp((each - floor(each)) * ONE, 0.0, ONE - 1.0).to(I32) for each in centred]
        corners = [indices[::-1] for indices in product(*[(first, first + 1.0) for first in reversed(firsts)])]
        if place.face:
            return self._across_edges(corners, place, place.face), weights
        return [self._addressed(indices, place) for indices in corners], weights

    def _block(self, place: SamplePoint) -> tuple[list[Color], list[Value]]:
        """`corners`, where they lie side by side in memory: one address for all, and one load for each row."""
        format, level = self._view.format, self._level
        x, y = self._fixed_point(place, 0), self._fixed_point(place, 1)
        indices = [x >> 16, y >> 16] + ([] if place.layer is None else [place.layer])
        offsets, count = byte_offset(level, format.size, indices), texels.word_count(format)
        pitch = level.pitch[1].to(I64)
        for rows, across in _PREFETCH_OFFSETS:
            self._base.skip(offsets.lane(0)).skip(pitch * rows + across).prefetch()
        bottom = self._base.skip(-format.size)  # the offsets are those of the bottom right texel
        colors = []
        for row in (bottom.skip(-pitch), bottom):
            if format.size < 4:
                both = gather(row, offsets, 1)[0]
                words = [both, both >> 8 * format.size]
            else:
                words = gather(row, offsets, 2 * count)
            colors += [self._interpolator.from_words(words[:count]), self._interpolator.from_words(words[count:])]
        return colors, [x & ONE - 1, y & ONE - 1]

    def _fixed_point(self, place: SamplePoint, axis: int) -> Value:
        """The index of the later texel in the upper 16 bits, and its weight in the lower."""
        coordinate, extent = place.coordinates[axis], self._extent[axis]
        if place.offset:
            coordinate += place.offset[axis] / extent
        if self._addresses[axis] is Address.WRAP:
            return (maximum(coordinate - floor(coordinate), 0.0) * (extent * ONE) + (ONE + 1) / 2).to(I32)
        return clamp(coordinate * (extent * ONE) + (ONE + 1) / 2, ONE, extent * ONE).to(I32)

    def _in_texels(self, place: SamplePoint) -> list[Value]:
        scaled = [each * extent for each, extent in zip(place.coordinates, self._extent, strict=True)]
        return [each + step for each, step in zip(scaled, place.offset, strict=True)] if place.offset else scaled

    def _addressed(self, indices: Sequence[Value], place: SamplePoint) -> Color:
        """The texel at whole F32 indices, which may lie outside."""
        axes = list(zip(indices, self._extent, self._addresses, strict=True))
        inner = [clamp(_fold(index, extent, address), 0.0, extent - 1.0).to(I32) for index, extent, address in axes]
        color = self._load(inner if place.layer is None else [*inner, place.layer])
        inside = [(index >= 0.0) & (index < extent) for index, extent, address in axes if address is Address.BORDER]
        if not inside:
            return color
        border = self._interpolator.from_channels([self._border[channel] for channel in range(4)])
        return choose(reduce(Value.__and__, inside), color, border)

    def _across_edges(self, corners: Sequence[Sequence[Value]], place: SamplePoint, face: CubeFace) -> list[Color]:
        """Only three texels meet at a cube's corner, so their mean stands in for the fourth."""
        side = self._extent[0]
        colors, lacking = [], []
        for column, row in corners:
            x, y, number = face.texel(column, row, side)
            colors.append(self._load([x, y, _layer(place, number)]))
            lacking.append(((column < 0.0) | (column >= side)) & ((row < 0.0) | (row >= side)))
        if self._view.format.is_integer:
            return colors
        a, b, c, d = colors
        three = choose(lacking[0], d, a), choose(lacking[1], d, b), choose(lacking[2], d, c)
        mean = self._interpolator.mix(
            self._interpolator.mix(three[0], three[1], I32(ONE // 2)), three[2], I32(ONE // 3)
        )
        return [choose(lacks, mean, color) for lacks, color in zip(lacking, colors, strict=True)]

    def _load(self, indices: Sequence[Value]) -> Color:
        format = self._view.format
        offsets = byte_offset(self._level, format.size, indices)
        return self._interpolator.from_words(gather(self._base, offsets, texels.word_count(format)))


def _layer(place: SamplePoint, face: Value) -> Value:
    return face if place.layer is None else place.layer + face


def _fold(index: Value, extent: Value, address: Address) -> Value:
    """Bring a whole number to where only clamping is left to do."""
    if address is Address.WRAP:
        return index - floor((index + 0.5) * (F32(1.0) / extent)) * extent
    if address is Address.MIRROR:
        index = _fold(index, extent * 2.0, Address.WRAP)
        return minimum(index, extent * 2.0 - 1.0 - index)
    return maximum(index, -1.0 - index) if address is Address.MIRROR_ONCE else index
