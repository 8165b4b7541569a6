"""Each primitive over a pixel, what became of it, and its shader's trace."""

import pytest

from engine import shader
from engine.base.errors import EngineError
from engine.d3d import Comparison, DepthStencilDesc, DepthStencilOpDesc, Device, Effect, Format
from engine.d3d.debugger.history import pixel_history
from tests.d3d.rig import Rig

FENCE = """
cbuffer Idle { float spare; };
Texture2D idle;
struct Corner { float4 position : SV_Position; float4 color : COLOR; float2 unread : UNREAD; };
Corner VS(float4 position : POSITION, float4 color : COLOR) { Corner c = { position, color, 7, 8 }; return c; }
float4 PS(Corner corner) : SV_Target
{
    float wasted = spare + corner.unread.y + idle.Load(0).x;
    float4 lit = corner.color * GAIN;
    clip(lit.a - 0.5);
    return lit;
}
technique11 Fence { pass { VertexShader = compile vs_5_0 VS(); PixelShader = compile ps_5_0 PS(); } }
"""


@pytest.fixture
def rig():
    with Device("soft") as device:
        yield Rig(device)


def test_each_way_that_a_primitive_can_end(rig, tmp_path):
    (path := tmp_path / "fence.fx").write_text(FENCE)
    device, context = rig.device, rig.context
    fence = Effect(device, shader.compile_effect(path, {"GAIN": 2}), "fence")
    fence.update({"spare": 100, "idle": rig.target(1, 1)})
    context.clear_render_target_view(rig.color, (20, 0, 0, 0))
    small, target = rig.target(2, 2), rig.target(4, 4, Format.R8G8B8A8_UNORM, Format.D24_UNORM_S8_UINT)
    never = DepthStencilOpDesc(stencil_func=Comparison.NEVER)

    def draw():
        context.om_set_render_targets([small])
        rig.fill()
        context.om_set_render_targets([target], rig.depth)
        context.clear_render_target_view(target, (0, 0, 1, 1))
        context.clear_depth_stencil_view(rig.depth)
        context.om_set_depth_stencil_state(None)
        for context.label, color, z, rect in [("wall", (1, 0, 0, 1), 0.5, None), ("aside", 1, 0.1, (2, 0, 4, 4))]:
            rig.fill(color, z, rect)
        context.label = "fence"
        colors = [(0, 0.1, 0, 0.2)] * 6 + [(0, 0.3, 0, 0.5)] * 6 + [(0, 0.4, 0, 0.5)] * 6
        rig.load(rig.corners() * 3, colors, [0.25] * 12 + [0.75] * 6)
        fence.apply()
        context.draw(18)
        context.label = "ghost"
        context.om_set_depth_stencil_state(device.states.get(DepthStencilDesc(stencil_enable=True, front_face=never)))
        rig.fill(z=0)

    history = pixel_history(device, (1, 1), (4, 4), draw)
    assert [(each.label, each.draw, each.primitive, each.result) for each in history] == [
        ("wall", 1, 0, "drawn"),
        ("fence", 3, 0, "discarded"),
        ("fence", 3, 2, "drawn"),
        ("fence", 3, 4, "failed the depth test"),
        ("ghost", 4, 0, "failed the stencil test"),
    ]
    wall, _, drawn, hidden, _ = history
    assert history.drawn == [wall, drawn]
    assert [(each.passed_stencil, each.passed_depth) for each in history] == [
        (None, True), (None, None), (None, True), (None, False), (False, None)
    ]  # fmt: skip
    assert (wall.before, wall.after, drawn.after) == ((0, 0, 255, 255), (255, 0, 0, 255), (0, 153, 0, 255))
    assert hidden.before == hidden.after == tuple(rig.read()[1, 1])
    assert (hidden.depth, hidden.depth_before) == pytest.approx((0.75, 0.25))
    assert "[3]  fence: failed the depth test" in str(history)

    traces = [each.trace() for each in history[1:4]]
    assert [each.values("lit")[0][1] for each in traces] == pytest.approx([0.2, 0.6, 0.8])
    assert [each.discarded for each in traces] == [True, False, False]
    assert traces[0].values("wasted") == [128]  # which the optimised shader neither reads nor binds
    assert hidden.after == tuple(rig.read()[1, 1])

    path.write_text(FENCE.replace("GAIN", "9"))  # then the bytecode that really ran is traced
    assert drawn.trace().values("lit")[0][1] == pytest.approx(0.6)
    assert "$Trace" not in str(device.live_objects())


def test_samples_that_share_a_run_of_the_shader_are_one_entry(rig):
    rig.target(2, 2, Format.R16G16B16A16_FLOAT, samples=4)
    history = pixel_history(rig.device, (0, 1), (2, 2), lambda: rig.fill((0.5, 2, 0, 1)))
    assert sorted(sample for each in history for sample in each.samples) == [0, 1, 2, 3]
    assert [(each.primitive, each.after) for each in history] == [(0, (0.5, 2, 0, 1)), (1, (0.5, 2, 0, 1))]
    assert history[1].trace().outputs == {"SV_Target0": (0.5, 2, 0, 1)}


def test_what_cannot_be_shown_is_said(rig):
    rig.target(4, 4, depth=Format.D32_FLOAT)
    with pytest.raises(EngineError, match="pixel 4,0 is outside the 4x4 picture; use 0,0 to 3,3"):
        pixel_history(rig.device, (4, 0), (4, 4), rig.fill)
    assert str(pixel_history(rig.device, (0, 0), (4, 4), lambda: None)) == "No draw touches pixel 0,0."
    (touch,) = pixel_history(rig.device, (0, 0), (4, 4), lambda: rig.fill(technique="DepthOnly"))
    with pytest.raises(EngineError, match="draw 1 has no pixel shader"):
        touch.trace()
