"""The methods of textures, and Direct3D 9's `tex2D` family."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from engine.shader import ir
from engine.shader.hlsl import types
from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.lowering import resources
from engine.shader.hlsl.lowering.call_site import CallSite, Emit
from engine.shader.hlsl.lowering.values import Emitter, Handle, Value
from engine.shader.hlsl.types import Object, Role
from engine.shader.ir import ops
from engine.shader.multisampling import SAMPLE_PATTERNS


def _kind(site: CallSite) -> Object:
    return resources.resource_of(site.b, site.handle()).type


def _image(site: CallSite) -> ir.Value:
    return site.b.load(resources.pointer(site.b, site.handle()))


def _combined(site: CallSite) -> ir.Value:
    b = site.b
    return b.op(ops.Combine, _image(site), b.load(resources.pointer(b, site.handle("sampler"))))


def _give_status(site: CallSite) -> None:
    site.set_output("status", site.b.constants.u32(1))  # everything is mapped


def _sample(site: CallSite, level_zero: bool = False) -> Value:
    b, reference = site.b, site.get("reference")
    level = b.constants.f32(0) if level_zero else site.get("level")
    gradients = (site["ddx"], site["ddy"]) if "ddx" in site.values else None
    point, offset = site["point"], site.get("offset")
    if offset and not isinstance(offset, ir.Literal | ir.Composite):
        point, offset = _shifted(site, point, offset, level), None
    clamp = site.get("clamp")
    if isinstance(clamp, ir.Literal) and clamp.value <= 0:
        clamp = None
    is_explicit = bool(level or gradients)
    op = ((ops.Sample, ops.SampleLod), (ops.SampleCompare, ops.SampleCompareLod))[bool(reference)][is_explicit]
    operands = [_combined(site), point, *filter(None, [reference])]
    texel = b.image(op, *operands, bias=site.get("bias"), lod=level, grad=gradients, offset=offset, min_lod=clamp)
    _give_status(site)
    return b.convert(texel, b.types.f32) if reference else resources.from_texel(b, texel, site.result)


def _shifted(site: CallSite, point: ir.Value, offset: ir.Value, level: ir.Value | None) -> ir.Value:
    """Only a constant offset can be left to the sampler. Microsoft's compiler gets one by unrolling the loop."""
    b, kind = site.b, _kind(site)
    mip = b.convert(level, b.types.i32) if level else b.constants.i32(0)
    size = b.swizzle(b.op(ops.ImageSizeLod, _image(site), mip), range(kind.axes))
    shift = b.op(ops.FDiv, b.convert(offset, b.types.f32), b.convert(size, b.types.f32))
    return b.op(ops.FAdd, point, b.vector(shift, b.constants.f32(0)) if kind.arrayed else shift)


def _gather(site: CallSite, channel: int) -> Value:
    b, reference = site.b, site.get("reference")
    op, third = (ops.GatherCompare, reference) if reference else (ops.Gather, b.constants.i32(channel))
    if "offset4" in site.values:
        each = [b.image(op, _combined(site), site["point"], third, offset=site[f"offset{at + 1}"]) for at in range(4)]
        texels = b.vector(*(b.extract(gathered, at) for at, gathered in enumerate(each)))
    else:
        texels = b.image(op, _combined(site), site["point"], third, offset=site.get("offset"))
    _give_status(site)
    return resources.from_texel(b, texels, site.result)


def _load(site: CallSite) -> Value:
    b, kind = site.b, _kind(site)
    count, location = kind.axes + kind.arrayed, site.get("location") or b.constants.zero(b.types.vector(b.types.i32, 2))
    coordinates = b.swizzle(location, range(count))
    if offset := site.get("offset"):
        coordinates = b.op(ops.IAdd, coordinates, b.vector(offset, b.constants.i32(0)) if kind.arrayed else offset)
    layer = b.extract(location, count) if kind.has_mips else site.get("sample")
    _give_status(site)
    return resources.Texel(b, site.result, site.handle(), coordinates, layer).load()


def _size(site: CallSite) -> ir.Value:
    if _kind(site).has_mips:
        return site.b.op(ops.ImageSizeLod, _image(site), site.get("level") or site.b.constants.u32(0))
    return site.b.op(ops.ImageSize, _image(site))


def _dimensions(site: CallSite) -> None:
    b, size = site.b, _size(site)
    names = [name for name in ("width", "height", "depth", "layers") if name in site.places]
    for name, extent in zip(names, b.scalars(size), strict=True):
        site.set_output(name, extent)
    for count, op in (("levels", ops.ImageLevels), ("samples", ops.ImageSamples)):
        if count in site.places:
            site.set_output(count, b.op(op, _image(site)))


def _level_of_detail(site: CallSite, clamped: bool) -> Value:
    return site.b.extract(site.b.op(ops.ImageLod, _combined(site), site["point"]), 0 if clamped else 1)


def _sample_position(site: CallSite) -> Value:
    b = site.b
    pair = b.types.vector(b.types.f32, 2)
    places = chain(*SAMPLE_PATTERNS.values())  # the counts double, so the pattern for n starts at n - 1
    positions = [b.constants.numeric(pair, (x / 16, y / 16)) for x, y in places]
    table = b.spill(b.constants.composite(b.types.array(pair, len(positions)), positions))
    count, index = b.op(ops.ImageSamples, _image(site)), site["index"]
    at = b.op(ops.IAdd, b.op(ops.ISub, count, b.number(count, 1)), index)
    return b.load(b.access(table, b.select(b.op(ops.ULessThan, index, count), at, b.number(at, 0))))


_POINT = "SamplerState sampler, Point point"
_COMPARED = "SamplerComparisonState sampler, Point point, float reference"
_STATUS = "out uint status?"
_ENDING = f"Offset offset?, float clamp?, {_STATUS}"
_FOUR_OFFSETS = ", ".join(f"Offset offset{number}" for number in range(1, 5))
_SIZE = "out uint width, out Height height, out Depth depth, out Layers layers"

_SAMPLING = [
    Builtin(f"Element Sample({_POINT}, {_ENDING})", _sample, pixels_only=True, remedy="use SampleLevel"),
    Builtin(
        f"Element SampleBias({_POINT}, float bias, {_ENDING})", _sample, pixels_only=True, remedy="use SampleLevel"
    ),
    Builtin(f"Element SampleLevel({_POINT}, float level, Offset offset?, {_STATUS})", _sample),
    Builtin(f"Element SampleGrad({_POINT}, Direction ddx, Direction ddy, {_ENDING})", _sample),
    *(
        Builtin(f"float {name}(SamplerState sampler, Direction point)", emit, pixels_only=True)
        for name, emit in [
            ("CalculateLevelOfDetail", partial(_level_of_detail, clamped=True)),
            ("CalculateLevelOfDetailUnclamped", partial(_level_of_detail, clamped=False)),
        ]
    ),
    Builtin(f"void GetDimensions(uint level, {_SIZE}, out uint levels)", _dimensions),
]
_COMPARING = [
    Builtin(f"float SampleCmp({_COMPARED}, {_ENDING})", _sample, pixels_only=True, remedy="use SampleCmpLevelZero"),
    Builtin(f"float SampleCmpLevelZero({_COMPARED}, Offset offset?, {_STATUS})", partial(_sample, level_zero=True)),
]
_GATHERING = [
    Builtin(f"Four {name}({start}, {offsets}, {_STATUS})", partial(_gather, channel=channel))
    for name, start, channel in [
        *((f"Gather{name}", _POINT, channel) for channel, name in enumerate(("Red", "Green", "Blue", "Alpha"))),
        ("Gather", _POINT, 0),
        ("GatherCmp", _COMPARED, 0),
        ("GatherCmpRed", _COMPARED, 0),
    ]
    for offsets in ("Offset offset?", _FOUR_OFFSETS)
]
_LOAD = Builtin(f"Element Load(Location location, SampleIndex sample, Offset offset?, {_STATUS})", _load)
_DIMENSIONS = Builtin(f"void GetDimensions({_SIZE}, out Samples samples)", _dimensions)
LENGTH = Builtin("Size Length()", _size)
_SAMPLE_POSITION = Builtin("float2 GetSamplePosition(uint index)", _sample_position)
_SUBPASS_LOAD = Builtin("Element SubpassLoad(SampleIndex sample)", _load, pixels_only=True)


def methods(kind: Object) -> Iterator[Builtin]:
    if kind.role is not Role.TEXTURE or not kind.element:
        return
    if kind.dimension == "SubpassData":
        yield _SUBPASS_LOAD
        return
    yield _DIMENSIONS
    if kind.dimension != "Cube":
        yield _LOAD
    if kind.multisampled:
        yield _SAMPLE_POSITION
    if kind.has_mips:
        yield from _SAMPLING
        yield from _COMPARING if kind.dimension != "3D" else ()
        yield from _GATHERING if kind.dimension in ("2D", "Cube") else ()


def _legacy(texture: str, axes: int, w: str = "") -> Emit:
    """A Direct3D 9 sampler brings its own texture. `w` says what the fourth coordinate is for."""

    def emit(site: CallSite) -> Value:
        b, sampler, point = site.b, site.handle("sampler"), site["point"]
        kind = types.BUILT_IN[texture]
        assert isinstance(kind, Object)
        site.values["self"] = Handle(resources.resource_of(b, sampler).companion(kind), sampler.index)
        coordinates = b.swizzle(point, range(axes))
        if w == "divisor":
            coordinates = b.op(ops.FDiv, coordinates, b.splat(b.extract(point, 3), axes))
        elif w:
            site.values[w] = b.extract(point, 3)
        site.values["point"] = _padded(b, coordinates, 0.5)
        site.values |= {name: _padded(b, site[name], 0) for name in ("ddx", "ddy") if name in site.values}
        return _sample(site)

    return emit


def _padded(b: Emitter, value: ir.Value, y: float) -> ir.Value:
    """Direct3D 9's 1D textures were 2D ones with a single row."""
    return b.vector(value, b.constants.f32(y)) if isinstance(value.type, ir.Scalar) else value


def _legacy_family(shape: str, texture: str, axes: int) -> list[Builtin]:
    name, sampler, point = f"float4 tex{shape}", f"sampler{shape} sampler", f"float{axes}"
    gradients, implicit = f"{point} point, {point} ddx, {point} ddy", f"use tex{shape}lod"
    return [
        Builtin(f"{name}({sampler}, {point} point)", _legacy(texture, axes), pixels_only=True, remedy=implicit),
        Builtin(f"{name}({sampler}, {gradients})", _legacy(texture, axes)),
        Builtin(f"{name}grad({sampler}, {gradients})", _legacy(texture, axes)),
        Builtin(f"{name}lod({sampler}, float4 point)", _legacy(texture, axes, "level")),
        Builtin(
            f"{name}bias({sampler}, float4 point)", _legacy(texture, axes, "bias"), pixels_only=True, remedy=implicit
        ),
        Builtin(
            f"{name}proj({sampler}, float4 point)", _legacy(texture, axes, "divisor"), pixels_only=True, remedy=implicit
        ),
    ]


DIRECT3D_9 = [
    *_legacy_family("1D", "Texture2D", 1),
    *_legacy_family("2D", "Texture2D", 2),
    *_legacy_family("3D", "Texture3D", 3),
    *_legacy_family("CUBE", "TextureCube", 3),
]
