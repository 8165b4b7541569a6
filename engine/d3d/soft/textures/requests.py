"""Emits a shader's texture operations, specialised for the kinds of view and sampler that are bound."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from engine.d3d.enums import Dimension
from engine.d3d.formats import Format
from engine.d3d.soft import texels
from engine.d3d.soft.textures.filtering import byte_offset
from engine.d3d.soft.textures.handles import SAMPLER, VIEW, SamplerKey, ViewKey
from engine.d3d.soft.textures.interpolators import ComparisonInterpolator
from engine.d3d.soft.textures.memory import gather, scatter
from engine.d3d.soft.textures.sampling import Lookup, Sampling, needs_lod
from engine.native import (
    BOOL,
    F32,
    I32,
    U8,
    U32,
    Pointer,
    Record,
    Value,
    Variable,
    any_lane,
    each,
    maximum,
    select,
    subroutine,
    when,
)
from engine.shader.cpu.atomics import update_lanes
from engine.shader.cpu.host import Atomic, Sample, Texel
from engine.shader.cpu.signature import Texture


class ShaderTextures:
    """The `Textures` of a shader's host. The two functions give the key in a slot, and load its handle's address.

    A slot that is empty, or holds another kind of texture than the shader declares, reads as zeros.
    """

    def __init__(
        self,
        view: Callable[[Texture], tuple[ViewKey | None, Value]],
        sampler: Callable[[int], tuple[SamplerKey, Value]],
    ) -> None:
        self._find_view = view
        self._find_sampler = sampler

    def sample(self, request: Sample) -> Sequence[Value]:
        return self._look_up(request, request.channels, Sampling.sample)

    def gather(self, request: Sample, channel: int) -> Sequence[Value]:
        return self._look_up(request, (0, 1, 2, 3), Sampling.gather, channel)

    def level_of_detail(self, request: Sample) -> Sequence[Value]:
        return self._look_up(request, (0, 1), Sampling.level_of_detail)[:2]

    def load(self, texel: Texel) -> Sequence[Value]:
        key, view = self._view(texel.texture)
        if key is None:
            return [U32(0)] * 4
        return _load(key, view, _indices(texel), _integer(texel.level))

    def store(self, texel: Texel, channels: Sequence[Value]) -> None:
        key, view = self._view(texel.texture)
        if key is not None:
            base, offsets, inside = _locate(key, view.levels, _indices(texel))
            padded = [*channels, *[U32(0)] * (4 - len(channels))]
            words = texels.encode(key.format, [channel.type[offsets.lanes](channel) for channel in padded])
            scatter(base, offsets, key.format.size, words, inside & texel.mask)

    def atomic(self, texel: Texel, operation: Atomic, value: Value, expected: Value | None) -> Value:
        key, view = self._view(texel.texture)
        if key is None or key.format.size != 4:
            return U32(0)
        base, offsets, inside = _locate(key, view.levels, _indices(texel))
        return update_lanes(base.skip(offsets), operation, value, expected, inside & texel.mask)

    def size(self, texture: Texture, level: Value | int) -> Sequence[Value]:
        key, view = self._view(texture)
        if key is None:
            return [I32(0)] * 3
        level = _integer(level)
        exists = level.view(U32) < view.level_count.view(U32)
        sides = [maximum(view.levels.size[axis] >> level, 1) for axis in range(key.axes)]
        layers = view.levels.size[2] // (6 if key.is_cube else 1)
        if texture.dimension in ("1d", "buffer"):
            del sides[1]
        return [select(exists, side, 0) for side in [*sides, *[layers] * texture.arrayed]]

    def levels(self, texture: Texture) -> Value:
        key, view = self._view(texture)
        return I32(0) if key is None else I32(view.level_count)

    def samples(self, texture: Texture) -> Value:
        key, view = self._view(texture)
        return I32(0 if key is None else view.levels.size[2] if texture.multisampled else 1)

    def _view(self, texture: Texture) -> tuple[ViewKey | None, Record]:
        key, address = self._find_view(texture)
        return key if key and key.fits(texture) else None, Record(address, VIEW)

    def _look_up(
        self, request: Sample, wanted: tuple[int, ...], method: Callable[..., list[Value]], *arguments: int
    ) -> list[Value]:
        (key, view), (sampler_key, sampler) = self._view(request.texture), self._find_sampler(request.sampler)
        if key is None or key.dimension in (Dimension.TEXTURE2DMS, Dimension.BUFFER):
            if request.reference is None:
                return [F32(0.0)] * 4
            return (
                ComparisonInterpolator(Format.D16_UNORM, sampler_key.comparison, request.reference).from_words([U32(0)])
                * 4
            )
        lookup = _lookup(request, with_lod=method is Sampling.level_of_detail or needs_lod(key, sampler_key))
        found = _sample(method, arguments, wanted, key, view, sampler_key, Record(sampler, SAMPLER), lookup)
        return [found[wanted.index(channel)] if channel in wanted else F32(0.0) for channel in range(4)]


@subroutine
def _sample(
    method: Callable[..., list[Value]],
    arguments: tuple[int, ...],
    wanted: tuple[int, ...],
    view_key: ViewKey,
    view: Record,
    sampler_key: SamplerKey,
    sampler: Record,
    lookup: Lookup,
) -> list[Value]:
    """Returning only the channels that are wanted lets LLVM drop the work on the others."""
    channels = method(Sampling(view_key, view, sampler_key, sampler, lookup), *arguments)
    return [channels[index] for index in wanted]


def _lookup(request: Sample, with_lod: bool) -> Lookup:
    """It leaves out what cannot matter, so that more lookups share their code."""
    lanes = request.mask.lanes
    if request.texture.dimension == "1d":
        request = _as_2d(request)
    coordinates = [F32[lanes](each) for each in request.coordinates]
    is_moved = any(isinstance(step, Value) or step for step in request.offset)
    offset = [_integer(step).to(F32) for step in request.offset] if is_moved else []
    if not with_lod:
        return Lookup(coordinates, BOOL(True), offset, request.reference)
    lod, bias, min_lod = (
        each if each is None or isinstance(each, Value) else F32(each)
        for each in (request.lod, request.bias, request.min_lod)
    )
    return Lookup(coordinates, request.mask, offset, request.reference, lod, bias, min_lod, request.gradients)


def _as_2d(request: Sample) -> Sample:
    """Sample the middle of the one row that a 1D texture is stored as."""
    x, *layer = request.coordinates
    along_x, along_y = ((*gradient, x.type(0.0)) for gradient in request.gradients or ((), ()))
    return replace(
        request,
        coordinates=(x, x.type(0.5), *layer),
        offset=request.offset and (*request.offset, 0),
        gradients=request.gradients and (along_x, along_y),
    )


def _integer(number: Value | int) -> Value:
    return number.view(I32) if isinstance(number, Value) else I32(number)


def _indices(texel: Texel) -> list[Value]:
    given = [*texel.coordinates, *[texel.sample] * texel.texture.multisampled]
    if texel.texture.dimension == "1d":
        given.insert(1, 0)
    return [I32[texel.mask.lanes](_integer(index)) for index in given]


def _locate(key: ViewKey, level: Record, indices: Sequence[Value]) -> tuple[Pointer, Value, Value]:
    """A mip's address, each lane's offset from there, and whether it is inside. Those outside have an offset of 0."""
    tests = [index.view(U32) < level.size[axis].view(U32) for axis, index in enumerate(indices)]
    inside = reduce(Value.__and__, tests)
    return Pointer(level.texels, U8), select(inside, byte_offset(level, key.format.size, indices), 0), inside


@subroutine
def _load(key: ViewKey, view: Record, indices: list[Value], level: Value) -> list[Value]:
    def from_level(number: Value | int, is_wanted: Value, others: Sequence[Value]) -> list[Value]:
        base, offsets, inside = _locate(key, view.levels[number], indices)
        channels = texels.decode(key.format, gather(base, offsets, texels.word_count(key.format)))
        return [select(inside & is_wanted, new.view(U32), old) for new, old in zip(channels, others, strict=True)]

    zeros = [U32[indices[0].lanes](0)] * 4
    if not key.has_mips:
        return from_level(0, level == 0, zeros)
    result = [Variable(zero) for zero in zeros]
    for number in each(view.level_count):
        with when(any_lane(level == number)):
            found = from_level(number, level == number, [part.value for part in result])
            for part, value in zip(result, found, strict=True):
                part.value = value
    return [part.value for part in result]
