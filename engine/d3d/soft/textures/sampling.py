"""Sampling: chooses the mips from a pixel's footprint, and blends what the filter finds in each."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.d3d.enums import Filter
from engine.d3d.soft.rows import broadcast
from engine.d3d.soft.textures.cubes import CubeFace
from engine.d3d.soft.textures.filtering import LevelFilter, SamplePoint
from engine.d3d.soft.textures.handles import SamplerKey, ViewKey
from engine.d3d.soft.textures.interpolators import (
    ONE,
    Color,
    ComparisonInterpolator,
    FloatInterpolator,
    Interpolator,
    Unorm16Interpolator,
    choose,
)
from engine.native import (
    F32,
    I32,
    Record,
    Value,
    Variable,
    any_lane,
    break_if,
    ceil,
    clamp,
    each,
    least,
    maximum,
    minimum,
    repeat,
    rint,
    select,
    sqrt,
)

Gradients = tuple[Sequence[Value], Sequence[Value]]
_NO_LEVEL = 16


class Lookup(NamedTuple):
    """The arguments of a lookup, all F32 but the mask. With no `lod` or `gradients`, the lanes are quads of pixels."""

    coordinates: Sequence[Value]
    mask: Value
    offset: Sequence[Value] = ()
    reference: Value | None = None
    lod: Value | None = None
    bias: Value | None = None
    min_lod: Value | None = None
    gradients: Gradients | None = None


def needs_lod(view: ViewKey, sampler: SamplerKey) -> bool:
    filter = sampler.filter
    return view.has_mips or filter.min_linear != filter.mag_linear or filter is Filter.ANISOTROPIC


class Sampling:
    """Writes the code of one lookup. What a lane gets depends on no lane outside its quad."""

    def __init__(
        self, view_key: ViewKey, view: Record, sampler_key: SamplerKey, sampler: Record, lookup: Lookup
    ) -> None:
        self._view_key, self._view = view_key, view
        self._sampler_key, self._sampler = sampler_key, sampler
        self._lookup = lookup
        self._lanes = lookup.coordinates[0].lanes
        self._filter = Filter.MIN_MAG_MIP_POINT if view_key.format.is_integer else sampler_key.filter
        self._interpolator = self._choose_interpolator()
        self._place = self._find_place()

    def sample(self) -> list[Value]:
        if not needs_lod(self._view_key, self._sampler_key):
            return self._interpolator.finish(self._sample_mip(0, self._place, None))
        if self._is_anisotropic:
            return self._sample_anisotropic()
        return self._interpolator.finish(self._sample_mips(self._place, self._clamped(self._lod())))

    def gather(self, channel: int) -> list[Value]:
        top_left, top_right, bottom_left, bottom_right = self._level_filter(0).corners(self._place)[0]
        return [self._interpolator.finish(color)[channel] for color in (bottom_left, bottom_right, top_right, top_left)]

    def level_of_detail(self) -> list[Value]:
        lod = self._biased(self._taps()[1]) if self._is_anisotropic else self._lod()
        return [self._clamped_to_mips(self._clamped(lod)), lod]

    # Coordinates.

    def _choose_interpolator(self) -> Interpolator:
        format, reference = self._view_key.format, self._lookup.reference
        if reference is not None:
            return ComparisonInterpolator(format, self._sampler_key.comparison, F32[self._lanes](reference))
        is_filtered = self._filter is not Filter.MIN_MAG_MIP_POINT
        return Unorm16Interpolator(format) if self._view_key.fits_16_bits and is_filtered else FloatInterpolator(format)

    def _find_place(self) -> SamplePoint:
        key, coordinates = self._view_key, self._lookup.coordinates
        layer = None
        if key.is_array:
            step = 6 if key.is_cube else 1
            layer = clamp(rint(coordinates[-1]) * step, 0.0, self._view.levels.extent[2] - step).to(I32)
        if key.is_cube:
            face = CubeFace(coordinates[:3])
            return SamplePoint(face.coordinates(coordinates[:3]), (), layer, face)
        return SamplePoint(coordinates[: key.axes], self._lookup.offset, layer, None)

    # Mip selection.

    def _gradients(self) -> Gradients:
        """The derivatives of the texture coordinates along x and y."""
        face, lookup = self._place.face, self._lookup
        position = lookup.coordinates[:3] if face else self._place.coordinates
        along_x, along_y = lookup.gradients or [
            [broadcast(it, n) - broadcast(it, 0) for it in position] for n in (1, 2)
        ]
        return (face.gradient(position, along_x), face.gradient(position, along_y)) if face else (along_x, along_y)

    def _squared_texels(self, gradient: Sequence[Value]) -> Value:
        steps: list[Value] = [step * self._view.levels.extent[axis] for axis, step in enumerate(gradient)]
        first, *rest = [step * step for step in steps]
        return sum(rest, first)

    def _lod(self) -> Value:
        if self._lookup.lod is not None:
            return self._biased(self._lookup.lod)
        return self._biased(_log2_of_root(maximum(*map(self._squared_texels, self._gradients()))))

    def _biased(self, lod: Value) -> Value:
        lod += F32(self._sampler.bias)
        return lod if self._lookup.bias is None else lod + self._lookup.bias

    def _clamped(self, lod: Value) -> Value:
        lod = clamp(lod, self._sampler.min_lod, self._sampler.max_lod)
        return lod if self._lookup.min_lod is None else maximum(self._lookup.min_lod, lod)

    def _clamped_to_mips(self, lod: Value) -> Value:
        return clamp(lod, 0.0, (self._view.level_count - 1).to(F32))

    def _sample_mips(self, place: SamplePoint, lod: Value) -> Color:
        """Filter in each mip that some lane needs, all lanes at once. That is mostly one or two, and it keeps a
        mip's size and address scalars."""
        if not self._view_key.has_mips:
            return self._sample_mip(0, place, lod)
        position = (self._clamped_to_mips(lod) * ONE).to(I32)
        weight = position & ONE - 1
        if self._filter.mip_linear:
            first, last = position >> 16, position + (ONE - 1) >> 16
        else:
            first = last = position + ONE // 2 >> 16
        if lod.lanes > 1:
            first, last = select(self._lookup.mask, first, _NO_LEVEL), select(self._lookup.mask, last, -1)

        # Counting up to the first mip beats computing it: the branch is predicted, so texels are loaded
        # while the level of detail is still being computed.
        number = Variable(I32(0))
        with repeat():
            break_if(any_lane(first <= number.value))
            number.value += 1
        result = [Variable(part) for part in self._interpolator.blank(self._lanes)]
        with repeat():
            level, so_far = number.value, [part.value for part in result]
            break_if(~any_lane(last >= level))
            color = self._sample_mip(level, place, lod)
            if self._filter.mip_linear:
                so_far = self._interpolator.mix(so_far, color, select(last == level, weight, 0))
            for part, value in zip(result, choose(first == level, color, so_far), strict=True):
                part.value = value
            number.value = level + 1
        return [part.value for part in result]

    def _sample_mip(self, level: Value | int, place: SamplePoint, lod: Value | None) -> Color:
        filter, in_level = self._filter, self._level_filter(level)
        if lod is None or filter.min_linear == filter.mag_linear:
            return in_level.linear(place, None) if filter.min_linear else in_level.nearest(place)
        return in_level.linear(place, lod <= 0.0 if filter.min_linear else lod > 0.0)

    def _level_filter(self, level: Value | int) -> LevelFilter:
        return LevelFilter(
            self._view_key, self._sampler_key, self._interpolator, self._sampler.border, self._view.levels[level]
        )

    # Anisotropy.

    @property
    def _is_anisotropic(self) -> bool:
        is_flat = self._view_key.axes == 2 and not self._view_key.is_cube
        return self._filter is Filter.ANISOTROPIC and is_flat and self._lookup.lod is None

    def _taps(self) -> tuple[Value, Value, list[Value]]:
        """How many samples to take, the level of detail of each, and the axis along which they lie."""
        along_x, along_y = self._gradients()
        x, y = self._squared_texels(along_x), self._squared_texels(along_y)
        longer = maximum(x, y)
        # A footprint that is thinner than a texel is as good as one texel wide.
        stretch = clamp(sqrt(longer / maximum(minimum(x, y), 1.0)), 1.0, self._sampler.max_anisotropy)
        # The margin keeps rounding from doubling the work for a surface that faces the eye.
        count = ceil(stretch - 1 / 64)
        return count, _log2_of_root(longer / (stretch * stretch)), choose(x > y, list(along_x), list(along_y))

    def _sample_anisotropic(self) -> list[Value]:
        count, lod, axis = self._taps()
        lod, mask = self._clamped(self._biased(lod)), self._lookup.mask
        totals = [Variable(F32[self._lanes](0.0)) for _ in range(4)]
        for tap in each(-least(select(mask, -count.to(I32), 0))):
            along = (tap.to(F32) + 0.5) / count - 0.5
            moved = [centre + step * along for centre, step in zip(self._place.coordinates, axis, strict=True)]
            channels = self._interpolator.finish(self._sample_mips(self._place._replace(coordinates=moved), lod))
            for total, channel in zip(totals, channels, strict=True):
                total.value += select(mask & (tap.to(F32) < count), channel, 0.0)
        return [total.value / count for total in totals]


def _log2_of_root(square: Value) -> Value:
    """Exact at powers of two and straight between them, which is within 0.05: a float's bits are such a logarithm."""
    return (abs(square).view(I32) - (127 << 23)).to(F32) * 2.0**-24
