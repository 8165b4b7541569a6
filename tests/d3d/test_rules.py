"""Each rule of the debug layer: a call that breaks it, on the driver that draws nothing."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine import d3d, shader
from engine.d3d import (
    Bind,
    BlendDesc,
    Box,
    BufferDesc,
    ConstantBuffer,
    Device,
    Dimension,
    Effect,
    Format,
    InputElement,
    Map,
    QueryKind,
    RenderTargetViewDesc,
    SamplerDesc,
    ShaderResourceViewDesc,
    SwapChain,
    Texture1DDesc,
    Texture2DDesc,
    Usage,
    ValidationError,
    Viewport,
)
from engine.shader.effect import CompiledEffect, Parameter, Pass, Selector, Technique
from tests.d3d.rig import ELEMENTS, FLOAT4, Rig

ROOT = Path(d3d.__file__).parents[2]
COMPUTE = """
StructuredBuffer<float2> source; RWStructuredBuffer<float2> dest;
[numthreads(1, 1, 1)] void main() { dest[0] = source[0]; }
"""
WRITING = "RWBuffer<uint> t;", "t[0] = 1"
COPYING = "RWBuffer<uint> t; Buffer<uint> s;", "t[0] = s[1]"
COUNTING = "RWStructuredBuffer<float2> t;", "t[t.IncrementCounter()].x"


def texture(rig, width=4, height=4, data=None, **fields):
    return rig.device.create_texture2d(Texture2DDesc(width, height, label="it", **fields), data)


def buffer(rig, size=64, flags=Bind.NONE, data=None, **fields):
    return rig.device.create_buffer(BufferDesc(size, flags, label="it", **fields), data)


def multisampled(rig):
    return texture(rig, bind_flags=Bind.RENDER_TARGET, sample_count=4)


def pixel_shader(rig, declarations, color, inputs=""):
    source = f"{declarations} float4 main({inputs}) : SV_Target {{ return {color}; }}"
    return rig.device.create_pixel_shader(shader.compile_source(source, "main", "ps"), "mine")


def lacking(rig, **features):
    rig.device.features = replace(rig.device.features, **features)
    return rig


def released(thing):
    thing.release()
    return thing


def draw_after(rig, change, technique="Paint"):
    """A good draw, then the same one after `change`."""
    rig.fill(technique=technique)
    change()
    rig.context.draw(6)


def indexed(rig, indices, *arguments):
    rig.load(rig.corners())
    rig.context.ia_set_index_buffer(rig.device.create_index_buffer(np.uint16(indices), "indices"), Format.R16_UINT)
    rig.context.draw_indexed(*arguments)


def instanced(rig, instances):
    rig.load(rig.corners())
    layout_with(rig, *(replace(element, instance_step_rate=1) for element in ELEMENTS))()
    rig.context.draw_instanced(3, instances)


def sampling(rig, image):
    rig.effect["image"] = image
    return rig


def choose(rig, index):
    selector = Selector("choice", (rig.effect.compiled.bytecodes[0],))
    technique = Technique("T", (Pass("", {}, selectors={"vs": selector}),))
    choice = Parameter("choice", "constant", "int", default=index)
    Effect(rig.device, CompiledEffect((technique,), {"choice": choice})).apply()


def dispatch(rig, source, dest, groups=1):
    rig.context.cs_set_shader(rig.device.create_compute_shader(shader.compile_source(COMPUTE, "main", "cs")))
    rig.context.cs_set_shader_resources(0, [source])
    rig.context.cs_set_unordered_access_views(0, [dest])
    rig.context.dispatch(groups)


def structured(rig, stride=8, **fields):
    return buffer(rig, 64, Bind.SHADER_RESOURCE | Bind.UNORDERED_ACCESS, structure_byte_stride=stride, **fields)


def typed(rig):
    return buffer(rig, 64, Bind.SHADER_RESOURCE | Bind.UNORDERED_ACCESS, format=Format.R32_UINT)


def arguments(rig, *numbers):
    return buffer(rig, 0, Bind.INDIRECT_ARGS, np.uint32(numbers))


def writing_vertex_shader():
    return shader.compile_source("RWBuffer<uint> t; float4 main() : SV_Position { return t[0] = 1; }", stage="vs")


def draw_with(rig, declarations, color, reads=None, writes=None, targets=None):
    rig.load(rig.corners())
    rig.context.ps_set_shader(pixel_shader(rig, declarations, color))
    rig.context.ps_set_shader_resources(0, [reads])
    rig.context.ps_set_unordered_access_views(0, [writes])
    rig.context.om_set_render_targets([rig.color] if targets is None else targets)
    rig.context.draw(6)


def write_to_the_target(rig):
    both = texture(rig, bind_flags=Bind.RENDER_TARGET | Bind.UNORDERED_ACCESS)
    draw_with(rig, "RWTexture2D<float4> t;", "t[uint2(0, 0)] = 1", writes=both, targets=[both])


def layout_with(rig, *elements):
    return lambda: rig.context.ia_set_input_layout(rig.device.create_input_layout(elements, "other"))


def query(rig, kind=QueryKind.OCCLUSION):
    return rig.device.create_query(kind, "it")


def copy(rig, dest, source, x=0, box=None):
    rig.context.copy_subresource_region(dest, 0, x, 0, 0, source, 0, box)


# The rule, a part of its message, and a call that breaks it.
CASES = [
    ("object-released", "Buffer 'it'", lambda r: r.context.ia_set_index_buffer(released(buffer(r)))),
    ("object-released", "Buffer 'vertices'", lambda r: draw_after(r, lambda: r.buffer.release())),
    ("object-released", "'color'", lambda r: draw_after(r, r.color.release)),
    ("object-released", "'rig layout'", lambda r: draw_after(r, r.layout.release)),
    ("object-released", "'rig: Paint", lambda r: draw_after(r, r.effect.release)),
    ("object-released", "'it'", lambda r: draw_after(sampling(r, image := texture(r)), image.release, "Level")),
    ("object-foreign", "another device", lambda r: r.context.om_set_render_targets([Rig(Device("null")).color])),
    ("object-foreign", "another device", lambda r: r.context.rs_set_state(Device("null").states.cull_none)),
    ("object-type", "where a BlendState", lambda r: r.context.om_set_blend_state(r.device.states.cull_none)),
    ("unsupported", "OpenGL 4.3", lambda r: structured(lacking(r, compute=False))),
    ("unsupported", "compute shaders", lambda r: dispatch(lacking(r, compute=False), None, None)),
    ("unsupported", "lacks Format.R8G8B8A8", lambda r: texture(lacking(r, formats=frozenset()))),
    ("unsupported", "arrays of cubes", lambda r: texture(lacking(r, cube_arrays=False), array_size=12, cube=True)),
    (
        "slot-shared",
        "both a and b in t1",
        lambda r: pixel_shader(r, "Texture2D a[2] : register(t0), b : register(t1);", "a[1].Load(0) + b.Load(0)"),
    ),
    ("unsupported", "Texture2DMS", lambda r: pixel_shader(r, "Texture2DMSArray<float4> t;", "t.Load(0, 0)")),
    ("unsupported", "only a pixel or compute", lambda r: r.device.create_vertex_shader(writing_vertex_shader())),
    ("unsupported", "unordered access", lambda r: pixel_shader(lacking(r, compute=False), *WRITING)),
    ("unsupported", "indirect draws", lambda r: arguments(lacking(r, compute=False), 0)),
    ("buffer-format", "not SNORM", lambda r: buffer(r, format=Format.R8_SNORM)),
    ("buffer-format", "RGBA order", lambda r: buffer(r, format=Format.B8G8R8A8_UNORM)),
    ("buffer-format", "1, 2 or 4", lambda r: buffer(r, 12, Bind.UNORDERED_ACCESS, format=Format.R32G32B32_FLOAT)),
    ("buffer-format", "whole elements", lambda r: buffer(r, 24, format=FLOAT4)),
    ("buffer-format", "up to 3 ", lambda r: buffer(lacking(r, max_typed_buffer_elements=3), format=FLOAT4)),
    ("data-type", "64-bit", lambda r: buffer(r, data=np.zeros(4), format=FLOAT4)),
    ("data-type", "64-bit", lambda r: buffer(r, 32, Bind.INDIRECT_ARGS, np.array([3, 1, 0, 0], np.int64))),
    ("texture-format", "is 1D", lambda r: r.device.create_texture1d(Texture1DDesc(4, Format.BC1_UNORM))),
    ("resource-dimension", "is a Texture1D", lambda r: draw_with(r, "Texture1D t;", "t[0]", reads=texture(r, 4, 1))),
    ("resource-type", "has no format", lambda r: draw_with(r, "Buffer<float> t;", "t[0]", reads=structured(r))),
    ("resource-type", "Buffer<uint4>", lambda r: draw_with(r, "Buffer<float> t;", "t[0]", reads=typed(r))),
    ("resource-unbound", "(t0)", lambda r: draw_with(r, "Buffer<float> t;", "t[0]")),
    ("resource-unbound", "(u0)", lambda r: draw_with(r, *WRITING)),
    ("counter-buffer", "structure_byte_stride", lambda r: buffer(r, 64, Bind.UNORDERED_ACCESS, counter=True)),
    ("counter-missing", "counter=True", lambda r: r.context.set_structure_count(structured(r), 0)),
    ("counter-missing", "'it' has no", lambda r: draw_with(r, *COUNTING, writes=structured(r))),
    ("counter-range", "cannot be -1", lambda r: r.context.set_structure_count(structured(r, counter=True), -1)),
    ("region-range", "62 to 66", lambda r: r.context.copy_structure_count(buffer(r), 62, structured(r, counter=True))),
    ("clear-format", "_uint", lambda r: r.context.clear_unordered_access_view_float(typed(r), (0, 0, 0, 0))),
    ("clear-values", "four integers", lambda r: r.context.clear_unordered_access_view_uint(typed(r), (0.5, 0, 0, 0))),
    ("clear-values", "four integers", lambda r: r.context.clear_unordered_access_view_uint(typed(r), 0)),
    ("bind-flags", "UNORDERED_ACCESS", lambda r: r.context.clear_unordered_access_view_uint(r.color, (0, 0, 0, 0))),
    ("read-write-hazard", "also a target", lambda r: write_to_the_target(r)),
    ("read-write-hazard", "being written", lambda r: draw_with(r, *COPYING, reads=(it := typed(r)), writes=it)),
    ("viewport-missing", "rs_set_viewports", lambda r: draw_with(r, *WRITING, writes=typed(r), targets=[])),
    ("slot-range", "0 to 7", lambda r: r.context.ps_set_unordered_access_views(8, [None])),
    ("bind-flags", "INDIRECT_ARGS", lambda r: r.context.dispatch_indirect(buffer(r))),
    ("indirect-range", "16 bytes at 4", lambda r: r.context.draw_instanced_indirect(arguments(r, 3, 1, 0, 0), 4)),
    ("indirect-range", "multiple of 4", lambda r: r.context.dispatch_indirect(arguments(r, 1, 1, 1, 1), 2)),
    ("shader-missing", "compute", lambda r: r.context.dispatch_indirect(arguments(r, 1, 1, 1))),
    (
        "slot-range",
        "u0 to u7",
        lambda r: r.device.create_compute_shader(
            shader.compile_source(COMPUTE.replace("dest;", "dest : register(u8);"), "main", "cs")
        ),
    ),
    ("data-type", "64-bit", lambda r: r.device.create_vertex_buffer(np.zeros(3))),
    ("data-type", "a list", lambda r: r.device.create_index_buffer([0, 1, 2])),
    ("buffer-size", "byte_width is 0", lambda r: buffer(r, 0)),
    ("constant-buffer-size", "multiple of 16", lambda r: buffer(r, 20, Bind.CONSTANT_BUFFER)),
    ("structure-stride", "divides its 64", lambda r: structured(r, 12)),
    ("data-size", "make it larger", lambda r: buffer(r, 4, data=bytes(5))),
    ("data-size", "uint8 of shape", lambda r: texture(r, data=np.zeros((4, 4, 3), "u1"))),
    ("data-size", "2 parts", lambda r: texture(r, mip_levels=3, data=[bytes(64), bytes(16)])),
    ("data-size", "take 64 bytes", lambda r: r.context.update_subresource(texture(r), bytes(63))),
    ("bind-flags", "remove that flag", lambda r: buffer(r, 4, Bind.RENDER_TARGET)),
    ("bind-flags", "add Bind.RENDER_TARGET", lambda r: r.context.om_set_render_targets([texture(r)])),
    ("bind-flags", "add Bind.CONSTANT_BUFFER", lambda r: r.context.ps_set_constant_buffers(0, [buffer(r)])),
    ("usage-data", "give it some", lambda r: buffer(r, usage=Usage.IMMUTABLE)),
    ("usage-bind", "Bind.NONE", lambda r: texture(r, usage=Usage.STAGING)),
    ("usage-bind", "use DEFAULT", lambda r: texture(r, usage=Usage.DYNAMIC, bind_flags=Bind.RENDER_TARGET)),
    ("usage-immutable", "DEFAULT", lambda r: r.context.update_subresource(r.device.create_index_buffer(b"12"), b"1")),
    ("texture-size", "0 x 4", lambda r: texture(r, 0)),
    ("texture-size", "1 to 16384", lambda r: texture(r, 20000)),
    ("texture-size", "2 GiB", lambda r: texture(r, 16384, 16384, format=FLOAT4)),
    ("texture-mips", "1 to 3", lambda r: texture(r, mip_levels=4)),
    ("texture-format", "RENDER_TARGET", lambda r: texture(r, format=Format.BC1_UNORM, bind_flags=Bind.RENDER_TARGET)),
    ("texture-cube", "square", lambda r: texture(r, 4, 2, cube=True, array_size=6)),
    ("texture-samples", "power of two", lambda r: texture(r, bind_flags=Bind.RENDER_TARGET, sample_count=3)),
    ("texture-samples", "one mip", lambda r: texture(r, bind_flags=Bind.RENDER_TARGET, sample_count=4, mip_levels=2)),
    ("texture-multisampled", "resolve_subresource", lambda r: r.context.read(multisampled(r))),
    ("mips-format", "for each one", lambda r: r.context.generate_mips(texture(r, format=Format.R8_UINT))),
    ("view-range", "mips 1 to 1", lambda r: r.device.create_render_target_view(r.color, RenderTargetViewDesc(1))),
    (
        "view-dimension",
        "TextureCube",
        lambda r: r.device.create_shader_resource_view(
            r.color, ShaderResourceViewDesc(dimension=Dimension.TEXTURECUBE)
        ),
    ),
    ("layout-semantic", "twice", lambda r: layout_with(r, *ELEMENTS, InputElement("Color0", FLOAT4))()),
    ("layout-format", "for textures", lambda r: layout_with(r, InputElement("A", Format.D32_FLOAT))()),
    ("layout-slot", "0 to 2047", lambda r: layout_with(r, InputElement("A", FLOAT4, 0, 1 << 40))()),
    ("layout-slot", "one rate", lambda r: layout_with(r, *ELEMENTS, InputElement("A", FLOAT4, 0, None, 1))()),
    (
        "shader-stage",
        "stage='ps'",
        lambda r: r.device.create_pixel_shader(shader.compile_source(COMPUTE, "main", "cs")),
    ),
    ("sampler-anisotropy", "1 to 16", lambda r: r.device.create_sampler_state(SamplerDesc(max_anisotropy=32))),
    ("sampler-lod", "swap", lambda r: r.device.create_sampler_state(SamplerDesc(min_lod=2, max_lod=1))),
    ("blend-targets", "1 to 8", lambda r: r.device.create_blend_state(BlendDesc(()))),
    ("swap-chain-format", "R8G8B8A8_UNORM", lambda r: SwapChain(r.device, (1, 1), FLOAT4)),
    ("slot-range", "0 to 15", lambda r: r.context.ps_set_samplers(15, [None, None])),
    (
        "vertex-stride",
        "0 to 2048",
        lambda r: r.context.ia_set_vertex_buffers(0, [buffer(r, 4, Bind.VERTEX_BUFFER)], [-4]),
    ),
    ("index-format", "R16_UINT", lambda r: r.context.ia_set_index_buffer(buffer(r, 4, Bind.INDEX_BUFFER), FLOAT4)),
    ("viewport-range", "max_depth <= 1", lambda r: r.context.rs_set_viewports([Viewport(0, 0, 1, 1, 0, 2)])),
    ("map-usage", "Usage.DYNAMIC", lambda r: r.context.map(buffer(r), Map.WRITE_DISCARD).__enter__()),
    ("region-range", "within 64", lambda r: r.context.update_subresource(buffer(r), bytes(8), offset=60)),
    ("region-range", "no subresource 1", lambda r: r.context.read(r.color, 1)),
    ("region-range", "stay within", lambda r: copy(r, texture(r), texture(r), 1)),
    (
        "region-blocks",
        "multiples of 4",
        lambda r: r.context.update_subresource(
            texture(r, format=Format.BC1_UNORM), bytes(8), box=Box(1, 0, 0, 4, 4, 1)
        ),
    ),
    ("copy-mismatch", "kind or size", lambda r: r.context.copy_resource(buffer(r), texture(r))),
    ("copy-mismatch", "format", lambda r: r.context.copy_resource(r.color, texture(r))),
    ("copy-overlap", "another buffer", lambda r: copy(r, same := buffer(r), same, 2, Box(0, 0, 0, 4, 1, 1))),
    ("resolve-mismatch", "same size", lambda r: r.context.resolve_subresource(texture(r, 2), 0, multisampled(r))),
    ("query-order", "call begin first", lambda r: r.context.end(query(r))),
    ("query-order", "call end alone", lambda r: r.context.begin(query(r, QueryKind.TIMESTAMP))),
    ("query-order", "still open", lambda r: [r.context.begin(query(r)) for _ in range(2)]),
    ("query-order", "has not ended", lambda r: r.context.get_data(query(r))),
    ("shader-missing", "vs_set_shader", lambda r: r.context.draw(3)),
    ("shader-missing", "cs_set_shader", lambda r: r.context.dispatch(1)),
    ("target-missing", "om_set_render_targets", lambda r: draw_after(r, lambda: r.context.om_set_render_targets([]))),
    ("layout-missing", "POSITION0", lambda r: draw_after(r, lambda: r.context.ia_set_input_layout(None))),
    (
        "layout-mismatch",
        "COLOR0, but InputLayout 'other' has only POSITION0",
        lambda r: draw_after(r, layout_with(r, ELEMENTS[0])),
    ),
    ("layout-type", "declare it as float", lambda r: r.fill(technique="Whole")),
    ("vertex-buffer-unbound", "slot 0", lambda r: draw_after(r, lambda: r.context.ia_set_vertex_buffers(0, [None]))),
    ("index-buffer-missing", "ia_set_index_buffer", lambda r: draw_after(r, lambda: r.context.draw_indexed(3))),
    ("dispatch-size", "65535", lambda r: dispatch(r, structured(r), structured(r), 70000)),
    (
        "stage-linkage",
        "NORMAL0",
        lambda r: draw_after(
            r,
            lambda: r.context.ps_set_shader(pixel_shader(r, "", "n", "float4 n : NORMAL")),
        ),
    ),
    (
        "constant-buffer-unbound",
        "ps_set_constant_buffers(0",
        lambda r: draw_after(r, lambda: r.context.ps_set_constant_buffers(0, [None]), "Level"),
    ),
    (
        "constant-buffer-small",
        "has 16 bytes",
        lambda r: draw_after(
            r, lambda: r.context.ps_set_constant_buffers(0, [buffer(r, 16, Bind.CONSTANT_BUFFER)]), "Level"
        ),
    ),
    ("resource-unbound", "dest (u0)", lambda r: dispatch(r, structured(r), None)),
    ("resource-dimension", "is a TextureCube", lambda r: r.look_up("Around", (0,) * 4, cube=texture(r))),
    ("resource-type", "holds uint", lambda r: r.look_up("Loaded", (0,) * 4, numbers=texture(r))),
    ("structure-mismatch", "8 bytes", lambda r: dispatch(r, structured(r, 16), structured(r))),
    ("read-write-hazard", "'color' as image", lambda r: sampling(r, r.color).fill(technique="Level")),
    ("read-write-hazard", "as source", lambda r: dispatch(r, same := structured(r), same)),
    (
        "target-size",
        "(4, 4)",
        lambda r: draw_after(r, lambda: r.context.om_set_render_targets([r.color, r.target(2, 2)])),
    ),
    (
        "target-size",
        "4 samples",
        lambda r: draw_after(r, lambda: r.context.om_set_render_targets([r.color, multisampled(r)])),
    ),
    ("target-twice", "two slots", lambda r: draw_after(r, lambda: r.context.om_set_render_targets([r.color] * 2))),
    ("target-type", "return uint", lambda r: draw_after(r, lambda: r.target(4, 4, Format.R32_UINT))),
    ("draw-negative", "-1", lambda r: draw_after(r, lambda: r.context.draw(-1))),
    (
        "draw-past-vertices",
        "1 to 6, but Buffer 'vertices' holds 6",
        lambda r: draw_after(r, lambda: r.context.draw(6, 1)),
    ),
    ("draw-past-vertices", "0 to 6", lambda r: indexed(r, [0, 6, 1], 3)),
    ("draw-past-vertices", "-1 to 1", lambda r: indexed(r, [0, 2, 1], 3, 0, -1)),
    ("draw-past-vertices", "instance 6", lambda r: instanced(r, 7)),
    ("draw-past-indices", "holds 3", lambda r: indexed(r, [0, 1, 2], 3, 1)),
    ("parameter-unknown", "did you mean 'place'", lambda r: r.effect.update({"plase": 1})),
    ("technique-unknown", "did you mean 'Paint'", lambda r: r.effect.apply("paint")),
    ("shader-index", "0 to 0", lambda r: choose(r, 1)),
    ("constant-shape", "place is float4", lambda r: r.effect.update({"place": (1, 2)})),
    (
        "constant-buffer-layout",
        "in an include",
        lambda r: r.effect.update(
            {"$Globals": ConstantBuffer(r.device, replace(r.effect.layout("$Globals"), members=()))}
        ),
    ),
]


@pytest.mark.parametrize(("rule", "part", "call"), CASES, ids=[case[0] for case in CASES])
def test_rule(null, rule, part, call):
    with pytest.raises(ValidationError) as raised:
        call(null)
    assert raised.value.rule == rule
    assert part in str(raised.value)
    assert "; " in str(raised.value), "a message ends with its remedy"


def test_every_rule_is_tested_and_documented():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "engine/d3d").rglob("*.py"))
    rules = set(re.findall(r'(?:Validation|Released)Error\(\s*"([a-z-]+)"', source))
    assert rules == {case[0] for case in CASES}
    documented = re.findall(r"`([a-z]+(?:-[a-z]+)*)`", (ROOT / "docs/device.md").read_text(encoding="utf-8"))
    assert rules - set(documented) == set()


def test_an_unbound_texture_warns_once(null, caplog):
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            null.look_up("Level", (0, 0, 0, 0))
    assert len(caplog.messages) == 1
    assert "image (t0)" in caplog.text


def test_what_a_draw_does_not_use_breaks_no_rule(null):
    null.context.ps_set_shader_resources(0, [null.color])
    stale = buffer(null, 4, Bind.VERTEX_BUFFER | Bind.INDEX_BUFFER)
    null.context.ia_set_vertex_buffers(1, [stale])
    null.context.ia_set_index_buffer(stale)
    stale.release()
    null.fill()
    assert null.context.draw_calls == 1


def test_a_refused_draw_is_refused_until_it_is_mended(null):
    null.load(null.corners())
    null.context.om_set_render_targets([null.color] * 2)
    for _ in range(2):
        with pytest.raises(ValidationError, match="two slots"):
            null.context.draw(6)
    null.context.om_set_render_targets([null.color])
    null.context.draw(6)
    assert null.context.draw_calls == 1


def test_rewritten_indices_are_checked_again(null):
    indices = buffer(null, 12, Bind.INDEX_BUFFER)
    null.load(null.corners())
    null.context.ia_set_index_buffer(indices)
    null.context.draw_indexed(3)
    null.context.update_subresource(indices, np.uint32([6]), offset=8)
    with pytest.raises(ValidationError, match="0 to 6"):
        null.context.draw_indexed(3)


def test_with_debug_off_draws_are_not_checked():
    with Device("null", debug=False) as device:
        indexed(Rig(device), [0, 6, 1], 3)
        assert device.context.draw_calls == 1


def test_64_bit_vertices_are_refused_after_a_good_write_too():
    with Device("null") as device:
        vertices = device.create_buffer(BufferDesc(64, Bind.VERTEX_BUFFER))
        device.context.update_subresource(vertices, np.zeros(3, np.float32))
        with pytest.raises(ValidationError, match="64-bit"):
            device.context.update_subresource(vertices, np.zeros(3))


def test_paused_checks_still_follow_the_indices_and_resume_with_all_state(null):
    null.context.check_draws(False)
    indexed(null, [0, 6, 1], 3)
    null.context.check_draws(True)
    with pytest.raises(ValidationError, match="0 to 6"):
        null.context.draw_indexed(3)


def test_bindings_that_passed_are_checked_again_after_a_release(null):
    image = texture(null)
    with pytest.raises(ValidationError, match="object-released"):
        draw_after(sampling(null, image), image.release, "Sampled")
