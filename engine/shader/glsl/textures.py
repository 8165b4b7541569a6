"""Sampling, fetching and querying textures. A 1D texture becomes a 2D one, a texel high, as the device stores it."""

from collections.abc import Callable
from typing import NamedTuple

from engine.shader import ir
from engine.shader.glsl import features
from engine.shader.glsl.context import Context, call, cast, first, vector_name
from engine.shader.glsl.resources import Element, Resources
from engine.shader.interface import check_image_use, image_of, slot_count
from engine.shader.ir import Dim, ImageOperand, ops
from engine.shader.ir.rules import coordinates, image_operands

_MOST_ARMS = 16


class Handle(NamedTuple):
    """A texture, a sampler or a pair. It has no text of its own: the use decides which uniform it is."""

    resource: Element
    sampler: Element | None = None

    def fixed(self, index: int | str, value: int) -> "Handle":
        """The same, once it is known what one index is."""
        return Handle(self.resource.fixed(index, value), self.sampler and self.sampler.fixed(index, value))


class Textures:
    def __init__(self, context: Context, resources: Resources, text: Callable[[ir.Value], str]) -> None:
        self._context = context
        self._resources = resources
        self._text = text

    def write(self, inst: ir.Inst, handle: Handle) -> str:
        """GLSL 330 cannot index textures by a variable, so there each element gets an arm of a conditional."""
        index = next((each.index for each in handle if each and isinstance(each.index, str)), None)
        can_index = self._context.requirements.highest >= features.INDEXED_RESOURCES.core
        count = max((slot_count(each.variable) for each in handle if each and each.index == index), default=0)
        if index is None or can_index or not inst.op.has_result or count > _MOST_ARMS:
            return self._operation(inst, handle)
        arms = [self.write(inst, handle.fixed(index, at)) for at in range(count)]
        return "(" + "".join(f"{index} == {at} ? {arm} : " for at, arm in enumerate(arms[:-1])) + f"{arms[-1]})"

    def _operation(self, inst: ir.Inst, handle: Handle) -> str:
        op, image = inst.op, image_of(handle.resource.variable)
        check_image_use(inst, image)
        if image.writable:
            name = self._resources.image(handle.resource, reads=op is ops.ImageRead)
        else:
            name = self._resources.texture(handle.resource, handle.sampler, op in ops.COMPARING)
        if image.dim is Dim.D1:
            image = self._context.module.types.image(image.texel, Dim.D2, image.arrayed, False, image.writable, "")
        if op.literals_at is None:
            return self._query(inst, image, name)
        optional = image_operands(inst.args, op.literals_at, inst.literals)
        if op in (ops.Fetch, ops.ImageRead, ops.ImageWrite):
            text = self._texel(inst, image, name, optional)
        elif op in (ops.Gather, ops.GatherCompare):
            text = self._gather(inst, image, name, optional)
        else:
            text = self._sample(inst, image, name, optional)
        if not isinstance(inst.type, ir.Numeric) or op in (ops.SampleCompare, ops.SampleCompareLod):
            return text
        types = self._context.module.types
        text = first(text, types.vector(image.texel, 4), inst.type.count)
        return cast(text, types.numeric(image.texel, inst.type.count), inst.type.scalar.kind)

    def _int(self, value: ir.Value) -> str:
        return cast(self._text(value), value.type, "int")

    def texel_address(self, image: ir.Image, coordinate: ir.Value) -> str:
        address = first(self._int(coordinate), coordinate.type, coordinates(image, sampled=False))
        return _with_y(address, "int", "0", image.arrayed) if image.dim is Dim.D1 else address

    def _texel(self, inst: ir.Inst, image: ir.Image, name: str, optional: dict[ImageOperand, list[ir.Value]]) -> str:
        address = self.texel_address(_declared(inst), inst.args[1])
        if image.dim is Dim.SUBPASS:
            address = f"(ivec2(gl_FragCoord.xy) + {address})"
        if offset := _offset(optional):
            padded = [_step(inst, self._int(offset), "int"), *["0"] * image.arrayed]
            address = f"({address} + {call(vector_name('int', image.axes + image.arrayed), padded)})"
        args = [name, address, *map(self._int, optional.get(ImageOperand.SAMPLE, ()))]
        if inst.op is ops.ImageWrite:
            texel = inst.args[2]
            padding = ["0"] * (4 - (texel.type.parts or 1))
            return call("imageStore", [*args, call(vector_name(image.texel.kind, 4), [self._text(texel), *padding])])
        if image.writable:
            return call("imageLoad", args)
        # Out of range, GLSL leaves a fetch undefined, and Direct3D gives 0.
        level = [*map(self._int, optional.get(ImageOperand.LOD, ()))] or ["0"] * _has_levels(image)
        count = coordinates(image, sampled=False)
        vector, checks = vector_name("uint", count), []
        size = self._resources.size(name, vector, call("textureSize", [name, *["0"] * _has_levels(image)]))
        if level not in ([], ["0"]):
            self._context.requirements.counts_levels = True
            checks.append(f"uint({level[0]}) < uint(ef_levels({name}))")
            size = f"max({size} >> {call(vector, [*level * image.axes, *['0'] * image.arrayed])}, 1u)"
        sides = [call(vector, [address]), size]
        checks.append(f"all({call('lessThan', sides)})" if count > 1 else " < ".join(sides))
        if image.multisampled and self._context.requirements.highest >= features.QUERY_SAMPLES.core:
            self._context.require(features.QUERY_SAMPLES)
            checks.append(f"uint({args[-1]}) < uint(textureSamples({name}))")
        return f"({' && '.join(checks)} ? {call('texelFetch', args + level)} : {vector_name(image.texel.kind, 4)}(0))"

    def _point(self, inst: ir.Inst, count: int) -> str:
        if _declared(inst).dim is Dim.D1:
            return _with_y(first(self._text(inst.args[1]), inst.args[1].type, count - 1), "float", "0.5", count == 3)
        return first(self._text(inst.args[1]), inst.args[1].type, count)

    def _gather(self, inst: ir.Inst, image: ir.Image, name: str, optional: dict[ImageOperand, list[ir.Value]]) -> str:
        self._context.require(features.GATHER)
        function, args = "textureGather", [name, self._point(inst, coordinates(image, sampled=True))]
        if inst.op is ops.GatherCompare:
            args.append(self._text(inst.args[2]))
        constants = self._context.module.constants
        if offset := _offset(optional):
            function, args = function + "Offset", [*args, self._int(offset)]
        for offsets in optional.get(ImageOperand.CONST_OFFSETS, ()):
            assert isinstance(offsets, ir.Constant)
            four = [self._int(constants.part(ir.default_of(offsets), index)) for index in range(4)]
            function, args = function + "Offsets", [*args, call("ivec2[4]", four)]
        if inst.op is ops.Gather:
            if not isinstance(inst.args[2], ir.Constant):
                raise self._context.error("the component to gather must be a constant")
            args.append(str(constants.components(inst.args[2])[0].bits & 3))
        return call(function, args)

    def _sample(self, inst: ir.Inst, image: ir.Image, name: str, optional: dict[ImageOperand, list[ir.Value]]) -> str:
        count, compares = coordinates(image, sampled=True), inst.op in ops.COMPARING
        point, offset = self._point(inst, count), _offset(optional)
        if offset and image.dim is Dim.CUBE:
            raise self._context.error("a cube map cannot be sampled with an offset")
        if offset and not isinstance(offset, ir.Constant):  # GLSL wants a constant, so move the point instead
            texels = _step(inst, self._text(offset), "int")
            shift = f"{vector_name('float', image.axes)}({texels}) / {self._extent(image, name)}"
            point, offset = f"({point} + {call(vector_name('float', count), [shift, *['0.0'] * image.arrayed])})", None
        suffix, level = self._level(inst, image, name, optional)
        args = [point]
        if compares:
            suffix, level = self._level_for_comparing(inst, image, suffix, level, bool(offset))
            reference = self._text(inst.args[2])
            parts = [point, reference]
            args = parts if count == 4 else [call(vector_name("float", count + 1), parts)]
        offsets = [_step(inst, self._int(offset), "int")] if offset else []
        args += level + offsets if suffix else offsets + level  # a bias comes last
        return call(f"texture{suffix}{'Offset' * bool(offset)}", [name, *args])

    def _extent(self, image: ir.Image, name: str) -> str:
        size = f"textureSize({name}, 0)"
        return f"float({size}.x)" if image.dim is Dim.CUBE else f"{vector_name('float', image.axes)}({size})"

    def _level(
        self, inst: ir.Inst, image: ir.Image, name: str, optional: dict[ImageOperand, list[ir.Value]]
    ) -> tuple[str, list[str]]:
        """The function's suffix, and the operands that choose the mip level."""
        bias, lod, grad, least = (
            list(map(self._text, optional.get(flag, ())))
            for flag in (ImageOperand.BIAS, ImageOperand.LOD, ImageOperand.GRAD, ImageOperand.MIN_LOD)
        )
        grad = [_step(inst, each, "float") for each in grad]
        if image.dim is Dim.RECT:
            return "", []
        if not least:
            return ("Grad", grad) if grad else ("Lod", lod) if lod else ("", bias)
        # No core version can clamp the level, so work it out.
        if grad:
            spans = [f"length({each} * {self._extent(image, name)})" for each in grad]
            lod = [f"log2({call('max', spans)})"]
        elif not lod:
            self._context.require(features.QUERY_LOD)
            lod = [" + ".join([call("textureQueryLod", [name, self._point(inst, image.axes)]) + ".y", *bias])]
        return "Lod", [f"max({lod[0]}, {least[0]})"]

    def _level_for_comparing(
        self, inst: ir.Inst, image: ir.Image, suffix: str, level: list[str], has_offset: bool
    ) -> tuple[str, list[str]]:
        """GLSL lacks many forms of comparison for cube maps and 2D arrays. Gradients can stand in for most."""
        is_cube, is_layered = image.dim is Dim.CUBE, image.arrayed
        if suffix == "Lod" and level == ["0.0"] and (is_cube or is_layered):
            return ("", []) if is_cube and is_layered else ("Grad", [f"vec{image.axes}(0.0)"] * 2)
        if is_layered and has_offset and not level:
            return "Grad", [call(derivative, [self._point(inst, image.axes)]) for derivative in ("dFdx", "dFdy")]
        if suffix == "Grad" and is_cube and is_layered:
            raise self._context.error("GLSL cannot compare with an array of cube maps by gradients")
        if (suffix == "Lod" and (is_cube or is_layered)) or (not suffix and level and is_layered):
            self._context.require(features.SHADOW_LOD)
        return suffix, level

    def _query(self, inst: ir.Inst, image: ir.Image, name: str) -> str:
        op, context, noun = inst.op, self._context, "image" if image.writable else "texture"
        if op is ops.ImageLod:
            context.require(features.QUERY_LOD)
            return call("textureQueryLod", [name, self._point(inst, image.axes)])
        if op is ops.ImageLevels and (image.writable or not _has_levels(image)):
            text = "1"
        elif op is ops.ImageLevels:
            context.require(features.QUERY_LEVELS)
            text = f"textureQueryLevels({name})"
        elif op is ops.ImageSamples and not image.multisampled:
            text = "1"
        elif op is ops.ImageSamples:
            context.require(features.QUERY_SAMPLES)
            text = f"{noun}Samples({name})"
        elif image.writable:
            context.require(features.IMAGE_SIZE)
            text = f"imageSize({name})"
        else:
            level = [self._int(inst.args[1]) if op is ops.ImageSizeLod else "0"] * _has_levels(image)
            text = call("textureSize", [name, *level])
        if op in (ops.ImageSize, ops.ImageSizeLod) and _declared(inst).dim is Dim.D1:
            text += ".xz" if image.arrayed else ".x"
        assert isinstance(inst.type, ir.Numeric)
        return text if inst.type.scalar.kind == "int" else f"{context.type(inst.type)}({text})"


def _declared(inst: ir.Inst) -> ir.Image:
    type = inst.args[0].type
    image = type.image if isinstance(type, ir.SampledImage) else type
    assert isinstance(image, ir.Image)
    return image


def _step(inst: ir.Inst, text: str, kind: str) -> str:
    """An offset or a gradient."""
    return _with_y(text, kind, "0", False) if _declared(inst).dim is Dim.D1 else text


def _with_y(text: str, kind: str, y: str, has_layer: bool) -> str:
    return call(vector_name(kind, 2 + has_layer), [text, y]) + ".xzy" * has_layer


def _offset(optional: dict[ImageOperand, list[ir.Value]]) -> ir.Value | None:
    found = optional.get(ImageOperand.CONST_OFFSET) or optional.get(ImageOperand.OFFSET)
    return found[0] if found else None


def _has_levels(image: ir.Image) -> bool:
    return not image.multisampled and image.dim not in (Dim.BUFFER, Dim.RECT)
