"""Turns the IR's image operations into the plain requests of `host.py`."""

from collections.abc import Sequence
from dataclasses import replace

from engine.native import F32, I32, Value
from engine.shader import ir
from engine.shader.cpu.arithmetic import Scalars, element
from engine.shader.cpu.host import Atomic, Host, Sample, Texel
from engine.shader.cpu.program import letter, texture
from engine.shader.cpu.references import Reference, follow
from engine.shader.cpu.resources import for_each_slot
from engine.shader.cpu.signature import Texture
from engine.shader.cpu.state import State
from engine.shader.errors import ShaderError
from engine.shader.interface import check_image_use, image_of
from engine.shader.ir import Dim, ImageOperand, ops
from engine.shader.ir.rules import coordinates, image_operands
from engine.shader.ir.shapes import scalars, size

_QUERIES = (ops.ImageSize, ops.ImageSizeLod, ops.ImageLevels, ops.ImageSamples)

_Optional = dict[ImageOperand, list[ir.Value]]


class Images:
    def __init__(self, state: State, host: Host) -> None:
        self._state = state
        self._host = host

    def emit(self, inst: ir.Inst, reference: Reference) -> Scalars:
        state, variable = self._state, reference.variable
        if image_of(variable).dim is Dim.SUBPASS:
            raise ShaderError("subpass inputs are not supported; load from a texture", inst.position)
        check_image_use(inst, image_of(variable))

        def in_slot(slot: int, mask: Value) -> Scalars:
            if isinstance(inst.args[0].type, ir.SampledImage):
                return self._with_sampler(inst, texture(variable, slot), reference, mask)
            if inst.op in _QUERIES:
                return self._query(inst, texture(variable, slot))
            return self._access(inst, texture(variable, slot), image_of(variable), mask)

        mask = state.mask & state.alive if inst.op is ops.ImageWrite else state.mask
        return for_each_slot(state, inst, reference, letter(variable), mask, in_slot)

    def atomic(
        self, inst: ir.Inst, reference: Reference, operation: Atomic, value: Value, expected: Value | None
    ) -> Scalars:
        state, pointer = self._state, inst.args[0]
        assert isinstance(pointer, ir.Inst)
        address = self._vectors(pointer.args[1], coordinates(image_of(reference.variable), sampled=False))
        value, expected = state.spread(value), None if expected is None else state.spread(expected)

        def in_slot(slot: int, mask: Value) -> Scalars:
            texel = Texel(texture(reference.variable, slot), address, mask, (0,), 0, self._integer(pointer.args[2]))
            return [self._host.textures.atomic(texel, operation, value, expected).view(I32)]

        return for_each_slot(state, inst, reference, "u", state.mask & state.alive, in_slot)

    def _query(self, inst: ir.Inst, texture: Texture) -> Scalars:
        textures = self._host.textures
        if inst.op is ops.ImageLevels:
            found: Sequence[Value] = [textures.levels(texture)]
        elif inst.op is ops.ImageSamples:
            found = [textures.samples(texture)]
        else:
            found = textures.size(texture, self._integer(inst.args[1]) if inst.op is ops.ImageSizeLod else 0)
        varies = self._state.program.divergence.varies(inst)
        return _typed(inst, [value if varies else value.lane(0) for value in found])

    def _access(self, inst: ir.Inst, texture: Texture, image: ir.Image, mask: Value) -> Scalars:
        optional = _optional(inst)
        address = list(self._vectors(inst.args[1], coordinates(image, sampled=False)))
        for axis, step in enumerate(self._offset(optional)):
            address[axis] += step
        level, sample = (
            self._integer(optional[flag][0]) if flag in optional else 0
            for flag in (ImageOperand.LOD, ImageOperand.SAMPLE)
        )
        texel = Texel(texture, tuple(address), mask, self._channels(inst), level, sample)
        if inst.op is not ops.ImageWrite:
            return _typed(inst, self._host.textures.load(texel))
        given = self._vectors(inst.args[2], 4)
        self._host.textures.store(texel, [*given, *[given[0].type(0)] * (4 - len(given))])
        return []

    def _with_sampler(self, inst: ir.Inst, texture: Texture, reference: Reference, mask: Value) -> Scalars:
        def in_slot(slot: int, lanes: Value) -> Scalars:
            return _typed(
                inst, self._lookup(inst, self._request(inst, texture, image_of(reference.variable), slot, lanes))
            )

        program, sampler = self._state.program, follow(inst.args[0], to_sampler=True)
        if sampler == reference:  # each texture brings its own
            shift = program.first_slot(sampler.variable, "s") - program.first_slot(sampler.variable, "t")
            return in_slot(texture.slot + shift, mask)
        return for_each_slot(self._state, inst, sampler, "s", mask, in_slot)

    def _request(self, inst: ir.Inst, texture: Texture, image: ir.Image, sampler: int, mask: Value) -> Sample:
        optional = _optional(inst)
        lod, bias, min_lod = (
            self._float(optional[flag][0]) if flag in optional else None
            for flag in (ImageOperand.LOD, ImageOperand.BIAS, ImageOperand.MIN_LOD)
        )
        gradients = [self._vectors(each, image.axes) for each in optional.get(ImageOperand.GRAD, ())]
        point = self._vectors(inst.args[1], coordinates(image, sampled=True))
        if len(point) < coordinates(image, sampled=True):  # asking for the level of detail needs no layer
            point += (F32[self._state.lanes](0),)
        if image.dim is Dim.RECT:  # counted in texels
            sizes = self._host.textures.size(texture, 0)
            point = tuple(part / extent.to(F32) for part, extent in zip(point, sizes, strict=False))
        is_gather = inst.op in (ops.Gather, ops.GatherCompare)
        return Sample(
            texture,
            sampler,
            point,
            mask,
            self._channels(inst),
            self._offset(optional),
            self._vectors(inst.args[2], 1)[0] if inst.op in ops.COMPARING else None,
            0.0 if is_gather else lod,
            bias,
            min_lod,
            (gradients[0], gradients[1]) if gradients else None,
        )

    def _lookup(self, inst: ir.Inst, request: Sample) -> Sequence[Value]:
        textures, constants = self._host.textures, self._state.program.module.constants
        if inst.op is ops.ImageLod:
            return textures.level_of_detail(request)
        if inst.op not in (ops.Gather, ops.GatherCompare):
            return textures.sample(request)
        channel = self._integer(inst.args[2]) if inst.op is ops.Gather else 0
        if not isinstance(channel, int):
            raise ShaderError("the component to gather must be a constant", inst.position)
        for offsets in _optional(inst).get(ImageOperand.CONST_OFFSETS, ()):
            assert isinstance(offsets, ir.Constant)
            # Each of four offsets moves a footprint, of which the top left texel is wanted.
            moved = [self._integers(constants.part(offsets, at)) for at in range(4)]
            return [textures.gather(replace(request, offset=each, channels=(3,)), channel & 3)[3] for each in moved]
        return textures.gather(request, channel & 3)

    # Operands

    def _vectors(self, value: ir.Value, count: int) -> tuple[Value, ...]:
        parts = self._state[value][:count]
        return tuple(self._state.spread(part.to(F32) if part.type.kind == "float" else part) for part in parts)

    def _channels(self, inst: ir.Inst) -> tuple[int, ...]:
        return tuple(sorted(self._state.program.demand.get(inst, range(4))))

    def _offset(self, optional: _Optional) -> tuple[Value | int, ...]:
        found = optional.get(ImageOperand.CONST_OFFSET) or optional.get(ImageOperand.OFFSET)
        return self._integers(found[0]) if found else ()

    def _integers(self, value: ir.Value) -> tuple[Value | int, ...]:
        if isinstance(value, ir.Constant):
            return tuple((each.bits ^ 2**31) - 2**31 for each in self._state.program.module.constants.components(value))
        return tuple(self._state[value])

    def _integer(self, value: ir.Value) -> Value | int:
        return self._integers(value)[0]

    def _float(self, value: ir.Value) -> Value | float:
        return float(value.value) if isinstance(value, ir.Literal) else self._state[value][0].to(F32)


def _optional(inst: ir.Inst) -> _Optional:
    return image_operands(inst.args, inst.op.literals_at, inst.literals) if inst.op.literals_at else {}


def _typed(inst: ir.Inst, values: Sequence[Value]) -> Scalars:
    pairs = zip(values[: size(inst.type)], scalars(inst.type), strict=True)
    return [value.view(F32 if type.kind == "float" else I32).to(element(type)) for value, type in pairs]
