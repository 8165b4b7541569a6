"""Blending, depth, stencil and targets, against pixels that are worked out here."""

import operator

import numpy as np
import pytest

from engine.d3d import (
    Bind,
    Blend,
    BlendDesc,
    BlendOp,
    ColorWrite,
    Comparison,
    DepthStencilDesc,
    DepthStencilOpDesc,
    Format,
    QueryKind,
    RenderTargetBlendDesc,
    StencilOp,
    Texture2DDesc,
)
from tests.d3d.rig import FLOAT4

SOURCE, DEST, FACTOR = np.array([[0.9, 0.5, 0.2, 0.7], [0.1, 0.3, 0.8, 0.4], [0.25, 0.75, 0.5, 0.125]])
FACTORS = {
    "ZERO": 0,
    "ONE": 1,
    "SRC_COLOR": SOURCE,
    "SRC_ALPHA": SOURCE[3],
    "DEST_COLOR": DEST,
    "DEST_ALPHA": DEST[3],
    "BLEND_FACTOR": FACTOR,
    "SRC_ALPHA_SAT": np.array([min(SOURCE[3], 1 - DEST[3])] * 3 + [1]),
}
COMPARISONS = {
    Comparison.NEVER: lambda new, old: False,
    Comparison.LESS: operator.lt,
    Comparison.EQUAL: operator.eq,
    Comparison.LESS_EQUAL: operator.le,
    Comparison.GREATER: operator.gt,
    Comparison.NOT_EQUAL: operator.ne,
    Comparison.GREATER_EQUAL: operator.ge,
    Comparison.ALWAYS: lambda new, old: True,
}
STENCIL_OPS = {
    StencilOp.KEEP: lambda old: old,
    StencilOp.ZERO: lambda old: 0,
    StencilOp.REPLACE: lambda old: 77,
    StencilOp.INCR_SAT: lambda old: min(old + 1, 255),
    StencilOp.DECR_SAT: lambda old: max(old - 1, 0),
    StencilOp.INVERT: lambda old: 255 - old,
    StencilOp.INCR: lambda old: (old + 1) % 256,
    StencilOp.DECR: lambda old: (old - 1) % 256,
}


def blended(rig, state):
    rig.context.clear_render_target_view(rig.color, DEST)
    rig.context.om_set_blend_state(rig.device.states.get(state) if isinstance(state, BlendDesc) else state, FACTOR)
    rig.fill(SOURCE)
    return rig.read()[0, 0]


def use_depth_stencil(rig, reference=0, **fields):
    rig.context.om_set_depth_stencil_state(rig.device.states.get(DepthStencilDesc(**fields)), reference)


def stencil(rig):
    return rig.context.read(rig.depth)[..., 0] >> 24


@pytest.mark.parametrize("blend", Blend)
def test_blend_factors(rig, blend):
    name = blend.name.removeprefix("INV_")
    factor = FACTORS[name] if name == blend.name else 1 - FACTORS[name]
    np.testing.assert_allclose(blended(rig, BlendDesc.of(blend, Blend.ONE)), SOURCE * factor + DEST, atol=1e-6)
    np.testing.assert_allclose(blended(rig, BlendDesc.of(Blend.ONE, blend)), SOURCE + DEST * factor, atol=1e-6)


@pytest.mark.parametrize("op", BlendOp)
def test_blend_operations(rig, op):
    source, dest = SOURCE * SOURCE[3], DEST * FACTOR
    expected = {
        BlendOp.ADD: source + dest,
        BlendOp.SUBTRACT: source - dest,
        BlendOp.REV_SUBTRACT: dest - source,
        BlendOp.MIN: np.minimum(SOURCE, DEST),
        BlendOp.MAX: np.maximum(SOURCE, DEST),
    }[op]
    np.testing.assert_allclose(blended(rig, BlendDesc.of(Blend.SRC_ALPHA, Blend.BLEND_FACTOR, op)), expected, atol=1e-6)


def test_alpha_blends_apart_from_colour(rig):
    target = RenderTargetBlendDesc(True, Blend.ONE, Blend.ONE, BlendOp.ADD, Blend.ZERO, Blend.ONE, BlendOp.SUBTRACT)
    np.testing.assert_allclose(blended(rig, BlendDesc((target,))), [*(SOURCE + DEST)[:3], -DEST[3]], atol=1e-6)


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("opaque", SOURCE),
        ("alpha_blend", SOURCE + DEST * 0.3),
        ("additive", SOURCE * 0.7 + DEST),
        ("non_premultiplied", SOURCE * 0.7 + DEST * 0.3),
    ],
)
def test_blend_presets(rig, preset, expected):
    np.testing.assert_allclose(blended(rig, getattr(rig.device.states, preset)), expected, atol=1e-6)


def test_a_write_mask_holds_for_draws_and_not_for_clears(rig):
    state = BlendDesc((RenderTargetBlendDesc(render_target_write_mask=ColorWrite.RED | ColorWrite.BLUE),))
    for _ in range(2):
        np.testing.assert_allclose(blended(rig, state), np.where([1, 0, 1, 0], SOURCE, DEST), atol=1e-6)
        rig.context.clear_render_target_view(rig.color, (0, 0, 0, 0))
        assert not rig.read().any()


def test_each_target_has_its_own_output_and_blend(rig):
    first, second = rig.color, rig.target(4, 4)
    rig.context.clear_render_target_view(first, DEST)
    rig.context.clear_render_target_view(second, DEST)
    rig.context.om_set_render_targets([first, second])
    adding = RenderTargetBlendDesc(True, Blend.ONE, Blend.ONE, dest_blend_alpha=Blend.ONE)
    rig.context.om_set_blend_state(rig.device.states.get(BlendDesc((RenderTargetBlendDesc(), adding))))
    rig.fill(SOURCE, technique="Both")
    np.testing.assert_allclose(rig.context.read(second)[0, 0], SOURCE[::-1] + DEST, atol=1e-6)
    np.testing.assert_allclose(rig.context.read(first)[0, 0], SOURCE, atol=1e-6)

    rig.fill(FACTOR)  # writes the first alone
    np.testing.assert_allclose(rig.context.read(second)[0, 0], SOURCE[::-1] + DEST, atol=1e-6)


def test_an_srgb_target_encodes_and_blends_as_linear(rig):
    rig.target(1, 1, Format.R8G8B8A8_UNORM_SRGB)
    linear = SOURCE * 0.7 + DEST * 0.3
    expected = np.array([*(1.055 * linear[:3] ** (1 / 2.4) - 0.055), linear[3]]) * 255
    np.testing.assert_allclose(blended(rig, rig.device.states.non_premultiplied), expected, atol=1.5)


@pytest.mark.parametrize("function", Comparison)
def test_depth_and_stencil_comparisons(rig, function):
    expected = [COMPARISONS[function](new, 2) for new in (1, 2, 3)]
    rig.target(3, 1, depth=Format.D32_FLOAT)
    rig.context.clear_depth_stencil_view(rig.depth, 0.5)
    use_depth_stencil(rig, depth_func=function)
    for x in range(3):
        rig.fill(z=(x + 1) / 4, rect=(x, 0, x + 1, 1))
    assert list(rig.covered()[0]) == expected

    rig.target(3, 1, depth=Format.D24_UNORM_S8_UINT)
    rig.context.clear_depth_stencil_view(rig.depth, stencil=0xF2)
    face = DepthStencilOpDesc(stencil_func=function)
    for x in range(3):
        use_depth_stencil(rig, x + 1, stencil_enable=True, stencil_read_mask=0x0F, front_face=face)
        rig.fill(rect=(x, 0, x + 1, 1))
    assert list(rig.covered()[0]) == expected


@pytest.mark.parametrize("op", StencilOp)
def test_stencil_operations(rig, op):
    rig.target(1, 1, depth=Format.D24_UNORM_S8_UINT)
    use_depth_stencil(rig, 77, stencil_enable=True, front_face=DepthStencilOpDesc(stencil_pass_op=op))
    for old in (0, 9, 255):
        rig.context.clear_depth_stencil_view(rig.depth, stencil=old)
        rig.fill()
        assert stencil(rig).item() == STENCIL_OPS[op](old)


def test_each_outcome_and_face_has_its_own_stencil_operation(rig):
    rig.target(4, 1, depth=Format.D24_UNORM_S8_UINT)
    rig.context.clear_depth_stencil_view(rig.depth, 0.5, 0x35)
    rig.context.rs_set_state(rig.device.states.cull_none)
    front = DepthStencilOpDesc(StencilOp.INVERT, StencilOp.DECR, StencilOp.INCR, Comparison.EQUAL)
    back = DepthStencilOpDesc(stencil_pass_op=StencilOp.ZERO)
    for x, (reference, z, order) in enumerate([(0, 0.1, 1), (0x35, 0.9, 1), (0x35, 0.1, 1), (0, 0.1, -1)]):
        use_depth_stencil(
            rig, reference, stencil_enable=True, stencil_write_mask=0x0F, front_face=front, back_face=back
        )
        rig.draw(rig.corners((x, 0, x + 1, 1))[::order], z=z)
    assert list(stencil(rig)[0]) == [0x3A, 0x34, 0x36, 0x30]


@pytest.mark.parametrize(
    ("preset", "z", "drawn", "depth"),
    [
        ("depth_default", 0.25, True, 0.25),
        ("depth_default", 0.5, True, 0.5),
        ("depth_read", 0.25, True, 0.5),
        ("depth_read", 0.75, False, 0.5),
        ("depth_none", 0.75, True, 0.5),
        ("depth_reverse_z", 0.75, True, 0.75),
    ],
)
def test_depth_presets(rig, preset, z, drawn, depth):
    rig.target(1, 1, depth=Format.D32_FLOAT)
    rig.context.om_set_depth_stencil_state(getattr(rig.device.states, preset))
    rig.fill()
    rig.context.clear_depth_stencil_view(rig.depth, 0.5)  # whatever the mask
    rig.context.clear_render_target_view(rig.color, (0, 0, 0, 0))
    rig.fill(z=z)
    assert (rig.covered().item(), rig.context.read(rig.depth).item()) == (drawn, depth)


def test_a_clear_can_leave_depth_or_stencil_alone(rig):
    rig.target(1, 1, depth=Format.D24_UNORM_S8_UINT)
    rig.context.clear_depth_stencil_view(rig.depth, None, 7)
    assert rig.context.read(rig.depth).item() == 0x07FFFFFF
    rig.context.clear_depth_stencil_view(rig.depth, 0, None)
    assert rig.context.read(rig.depth).item() == 0x07000000


@pytest.mark.parametrize("with_color", [False, True])
def test_with_no_pixel_shader_only_depth_is_written(rig, with_color):
    rig.target(2, 2, depth=Format.D32_FLOAT)
    rig.context.clear_render_target_view(rig.color, DEST)
    rig.context.om_set_render_targets([rig.color] * with_color, rig.depth)
    rig.fill(z=0.25, technique="DepthOnly")
    assert (rig.context.read(rig.depth) == 0.25).all()
    np.testing.assert_allclose(rig.read()[0, 0], DEST, atol=1e-6)


def resolved(rig):
    plain = rig.device.create_texture2d(Texture2DDesc(*rig.size, rig.color.format, Bind.NONE))
    rig.context.resolve_subresource(plain, 0, rig.color)
    return rig.context.read(plain)


def test_a_resolve_averages_samples_and_keeps_range(rig):
    rig.target(3, 2, Format.R16G16B16A16_FLOAT, Format.D24_UNORM_S8_UINT, samples=4)
    rig.fill((8, 0, 0, 1), rect=(0, 0, 1.5, 1))
    np.testing.assert_array_equal(resolved(rig)[..., 0], [[8, 4, 0], [0, 0, 0]])


def test_the_sample_mask_chooses_samples_that_a_shader_can_load(rig):
    source = rig.target(1, 1, FLOAT4, samples=4)
    rig.context.om_set_blend_state(None, sample_mask=0b0100)
    rig.fill()
    rig.context.om_set_blend_state(None)
    assert [rig.look_up("OneSample", (0, 0, 0, index), samples=source)[0] for index in range(4)] == [0, 0, 1, 0]


def test_alpha_to_coverage(rig):
    rig.target(4, 4, FLOAT4, samples=4)
    rig.context.om_set_blend_state(rig.device.states.get(BlendDesc(alpha_to_coverage_enable=True)))
    rig.fill((1, 1, 1, 0.5))
    assert resolved(rig)[..., 0].mean() == pytest.approx(0.5, abs=0.13)


@pytest.mark.parametrize(("kind", "expected"), [(QueryKind.OCCLUSION, 12), (QueryKind.OCCLUSION_PREDICATE, 1)])
def test_occlusion_queries_count_what_passes(rig, kind, expected):
    rig.target(4, 4, depth=Format.D32_FLOAT)
    rig.fill(z=0.1, rect=(0, 0, 2, 2))
    query = rig.device.create_query(kind)
    for result in (expected, 0):
        rig.context.begin(query)
        rig.fill()
        rig.context.end(query)
        assert rig.context.get_data(query, wait=True) == result


def test_timers_nest_and_lie_between_timestamps(rig):
    kinds = QueryKind.TIMESTAMP, QueryKind.TIME_ELAPSED, QueryKind.TIME_ELAPSED, QueryKind.TIMESTAMP
    before, outer, inner, after = queries = [rig.device.create_query(kind) for kind in kinds]
    rig.context.end(before)
    for query in (outer, inner):
        rig.fill()
        rig.context.finish()
        rig.context.begin(query)
    for query in (inner, outer, after):
        rig.fill()
        rig.context.finish()
        rig.context.end(query)
    rig.context.finish()
    start, long, short, end = (rig.context.get_data(query) for query in queries)
    assert 0 < short < long < end - start


@pytest.mark.parametrize("format", [Format.D24_UNORM_S8_UINT, Format.D32_FLOAT_S8X24_UINT])
def test_depth_and_stencil_are_cleared_apart(rig, format):
    def cleared(**parts):
        rig.context.clear_depth_stencil_view(rig.depth, **parts)
        words = rig.context.read(rig.depth)[-1, -1]
        if format.count == 1:
            return round((words[0] & 0xFFFFFF) / 0xFFFFFF, 6), words[0] >> 24
        return words.view("f4")[0], words[1] & 0xFF

    rig.target(5, 3, depth=format)
    assert cleared(depth=0.25, stencil=7) == (0.25, 7)
    assert cleared(depth=None, stencil=0x1F8) == (0.25, 0xF8)
    assert cleared(depth=3, stencil=None) == (1, 0xF8)
    assert cleared(depth=None, stencil=None) == (1, 0xF8)


def test_srgb_samples_are_resolved_as_light(rig):
    format = Format.R8G8B8A8_UNORM_SRGB
    samples = rig.target(9, 2, format, samples=4)
    rig.context.om_set_blend_state(None, sample_mask=0b0101)
    rig.fill()
    rig.context.resolve_subresource(rig.target(9, 2, format), 0, samples)
    np.testing.assert_allclose(rig.read(), np.broadcast_to([188, 188, 188, 128], (2, 9, 4)), atol=1)
