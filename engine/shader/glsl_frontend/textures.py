"""GLSL's texture and image functions. Their signatures follow from the type of the first argument.

A texture's first row is its top, and in OpenGL's dialect its bottom. So there, every 2D coordinate is flipped.
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from engine.shader import ir
from engine.shader.glsl_frontend.conversions import Overload
from engine.shader.glsl_frontend.library import atomics, flip_y, instantiate
from engine.shader.glsl_frontend.names import TYPES
from engine.shader.hlsl import types
from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.lowering import resources
from engine.shader.hlsl.lowering.call_site import CallSite
from engine.shader.hlsl.lowering.values import Handle
from engine.shader.hlsl.types import Array, Numeric, Object, Role, Type
from engine.shader.ir import ops

# The names from before GLSL 1.30, and from ES 1.00.
_LEGACY = re.compile(r"(?:texture|shadow)(?:[123]D|Cube|2DRect|[12]DArray)((?:Proj)?(?:Lod|Grad)?)(?:EXT|ARB)?")


def _kind(site: CallSite) -> Object:
    kind = site.given["sampler"]
    assert isinstance(kind, Object)
    return kind


def _is_flipped(site: CallSite) -> bool:
    return site.b.module.opengl_origin and _kind(site).dimension == "2D"


def _image(site: CallSite) -> ir.Value:
    value = site.b.load(resources.pointer(site.b, site.handle("sampler")))
    return site.b.op(ops.Uncombine, value) if isinstance(value.type, ir.SampledImage) else value


def _sampled(site: CallSite) -> ir.Value:
    b, handle = site.b, site.handle("sampler")
    value = b.load(resources.pointer(b, handle))
    return b.op(ops.Combine, value, b.load(resources.pointer(b, handle.sampler))) if handle.sampler else value


def _size(site: CallSite) -> ir.Value:
    b, kind = site.b, _kind(site)
    type = b.types.numeric(b.types.i32, (2 if kind.dimension == "Cube" else kind.axes) + kind.arrayed)
    if not kind.has_mips:
        return b.op(ops.ImageSize, _image(site), type=type)
    level = site["lod"] if site.given.get("lod") is types.INT else b.constants.i32(0)
    return b.op(ops.ImageSizeLod, _image(site), level, type=type)


def _converted(site: CallSite, vector: ir.Value, is_point: bool = False) -> ir.Value:
    """A float coordinate or gradient, as the IR takes it: normalised, with y pointing down."""
    b = site.b
    if "Rect" in _kind(site).name:
        vector = b.op(ops.FDiv, vector, b.convert(_size(site), b.types.f32))
    return flip_y(b, vector, b.constants.f32(1) if is_point else None) if _is_flipped(site) else vector


def _offset(site: CallSite, offset: ir.Value | None) -> ir.Value | None:
    return flip_y(site.b, offset) if offset and _is_flipped(site) else offset


def _sample(is_projective: bool, site: CallSite) -> ir.Value:
    b, kind, point = site.b, _kind(site), site["P"]
    if is_projective:
        point = b.op(ops.FDiv, point, b.splat(b.extract(point, point.type.parts - 1), point.type.parts))
    count = kind.axes + kind.arrayed
    reference = site.get("compare") or (b.extract(point, max(count, 2)) if kind.name.endswith("Shadow") else None)
    gradients = (_converted(site, site["dPdx"]), _converted(site, site["dPdy"])) if site.get("dPdx") else None
    lod, bias = site.get("lod"), site.get("bias")
    if not (lod or gradients) and (b.stage != "ps" or "Rect" in kind.name):  # no derivatives, so the top level
        lod, bias = b.constants.f32(0), None
    op = ((ops.Sample, ops.SampleLod), (ops.SampleCompare, ops.SampleCompareLod))[bool(reference)][
        bool(lod or gradients)
    ]
    operands = [_converted(site, b.swizzle(point, range(count)), is_point=True), *filter(None, [reference])]
    offset = _offset(site, site.get("offset"))
    texel = b.image(op, _sampled(site), *operands, bias=bias, lod=lod, grad=gradients, offset=offset)
    return b.splat(texel, site.result.count) if reference else texel


def _gather(site: CallSite) -> ir.Value:
    b, reference, point = site.b, site.get("compare"), _converted(site, site["P"], is_point=True)
    op, third = (ops.GatherCompare, reference) if reference else (ops.Gather, site.get("comp") or b.constants.i32(0))

    def gather(offset: ir.Value | None) -> ir.Value:
        texels = b.image(op, _sampled(site), point, third, offset=_offset(site, offset))
        return b.swizzle(texels, (3, 2, 1, 0)) if _is_flipped(site) else texels

    if offsets := site.get("offsets"):
        return b.vector(*(b.extract(gather(offset), 3) for offset in b.parts(offsets)))
    return gather(site.get("offset"))


def _address(site: CallSite) -> ir.Value:
    b, address = site.b, site.get("P") or site.b.constants.zero(site.b.types.vector(site.b.types.i32, 2))
    if offset := site.get("offset"):
        address = b.op(ops.IAdd, address, b.vector(offset, b.constants.i32(0)) if _kind(site).arrayed else offset)
    if _is_flipped(site):
        address = flip_y(b, address, b.op(ops.ISub, b.extract(_size(site), 1), b.constants.i32(1)))
    return address


def _fetch(site: CallSite) -> ir.Value:
    b, kind = site.b, _kind(site)
    op = ops.ImageRead if kind.writable or kind.dimension == "SubpassData" else ops.Fetch
    lod = (site.get("lod") or b.constants.i32(0)) if kind.has_mips else None
    return b.image(op, _image(site), _address(site), lod=lod, sample=site.get("sample"))


def _store(site: CallSite) -> None:
    site.b.image(ops.ImageWrite, _image(site), _address(site), site["data"], sample=site.get("sample"))


def _texel_pointer(site: CallSite) -> ir.Value:
    b = site.b
    image = resources.pointer(b, site.handle("sampler"))
    return b.op(ops.TexelPointer, image, _address(site), site.get("sample") or b.constants.i32(0))


def _count(op: ir.Op, site: CallSite) -> ir.Value:
    return site.b.op(op, _image(site), type=site.b.types.i32)


def _level_of_detail(site: CallSite) -> ir.Value:
    return site.b.op(ops.ImageLod, _sampled(site), _converted(site, site["P"], is_point=True))


def _vec(size: int, base: types.Base = types.FLOAT.base) -> str:
    return types.row(base, size).glsl_name


def _sampling(kind: Object) -> Iterator[Builtin]:
    count, is_shadow, is_cube = kind.axes + kind.arrayed, kind.name.endswith("Shadow"), kind.dimension == "Cube"
    result, offset, direction = (
        "float" if is_shadow else "Texel",
        f", {_vec(kind.axes, types.INT.base)} offset",
        _vec(kind.axes),
    )
    plain = (
        "vec4 P, float compare" if is_shadow and count == 4 else f"{_vec(max(count + 1, 3) if is_shadow else count)} P"
    )
    projective = [] if is_cube or kind.arrayed else ["vec4 P"] if is_shadow else ["vec4 P", f"{_vec(count + 1)} P"]
    for proj, point in [("", plain), *(("Proj", each) for each in projective)]:
        for level, extra in (("", ""), ("Lod", ", float lod"), ("Grad", f", {direction} dPdx, {direction} dPdy")):
            for suffix in ("", "Offset")[: 2 - is_cube]:
                parameters = f"Self sampler, {point}{extra}{offset * bool(suffix)}{', float bias?' * (not level)}"
                yield Builtin(f"{result} texture{proj}{level}{suffix}({parameters})", partial(_sample, bool(proj)))
    yield Builtin(f"vec2 textureQueryLod(Self sampler, {direction} P)", _level_of_detail, pixels_only=True)
    if kind.dimension in ("2D", "Cube"):
        start, end = f"Self sampler, {_vec(count)} P" + ", float compare" * is_shadow, ", int comp?" * (not is_shadow)
        for suffix, extra in [("", ""), ("Offset", offset), ("Offsets", ", Offsets offsets")][: 1 if is_cube else 3]:
            yield Builtin(f"Texel textureGather{suffix}({start}{extra}{end})", _gather)


@lru_cache(maxsize=256)
def _functions(kind: Object) -> list[Builtin]:
    whole, noun, sample = types.INT.base, "image" if kind.writable else "texture", ", int sample" * kind.multisampled
    if kind.dimension == "SubpassData":
        return [Builtin(f"Texel subpassLoad(Self sampler{sample})", _fetch, pixels_only=True)]
    lod = ", int lod" * (kind.has_mips and "Rect" not in kind.name)
    address = f"Self sampler, {_vec(min(kind.axes + kind.arrayed, 3), whole)} P{lod}{sample}"
    size = _vec((2 if kind.dimension == "Cube" else kind.axes) + kind.arrayed, whole)
    found = [Builtin(f"{size} {noun}Size(Self sampler{lod})", _size)]
    if kind.multisampled or lod:
        name, op = (f"{noun}Samples", ops.ImageSamples) if sample else ("textureQueryLevels", ops.ImageLevels)
        found.append(Builtin(f"int {name}(Self sampler)", partial(_count, op)))
    if kind.writable:
        found += [
            Builtin(f"Texel imageLoad({address})", _fetch),
            Builtin(f"void imageStore({address}, Texel data)", _store),
        ]
        return [*found, *(atomics("imageAtomic", "S", address, _texel_pointer) if kind.element != types.FLOAT4 else ())]
    if kind.dimension != "Cube":
        found.append(Builtin(f"Texel texelFetch({address})", _fetch))
        found.append(Builtin(f"Texel texelFetchOffset({address}, {_vec(kind.axes, whole)} offset)", _fetch))
    return [*found, *(_sampling(kind) if kind.combined else ())]


@lru_cache(maxsize=1024)
def overloads(name: str, kind: Type) -> list[Overload]:
    if not (isinstance(kind, Object) and kind.role is Role.TEXTURE and isinstance(kind.element, Numeric)):
        return []
    wanted = f"texture{legacy[1]}" if (legacy := _LEGACY.fullmatch(name)) else name.replace("LOD", "Lod")
    base = kind.element.base
    known = {"Self": kind, "Texel": types.vector(base, 4), "S": types.scalar(base), "Offsets": Array(TYPES["ivec2"], 4)}
    found = [each for builtin in _functions(kind) if builtin.name == wanted for each in instantiate(builtin, known)]
    return [each._replace(result=types.FLOAT4) for each in found] if name.startswith("shadow") else found


def examples(name: str) -> list[Overload]:
    """The overloads for one likely type, to show when a call suits none. Empty if `name` is no texture function."""
    kinds = ("sampler2D", "uimage2D", "sampler2DMS", "image2DMS", "subpassInput")
    return next(filter(None, (overloads(name, TYPES[kind]) for kind in kinds)), [])


def names() -> set[str]:
    kinds = [TYPES[name] for name in ("sampler2D", "uimage2D")]
    return {builtin.name for kind in kinds if isinstance(kind, Object) for builtin in _functions(kind)}


def _combine(site: CallSite) -> Handle:
    texture = site.handle("texture")
    return Handle(texture.resource, texture.index, site.handle("sampler"))


COMBINE = Builtin("T sampler(T texture, sampler sampler)", _combine)
