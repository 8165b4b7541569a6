"""Pixel shaders that write to unordered access views."""

from functools import partial

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Format, Texture2DDesc, Viewport
from engine.d3d.debugger.history import pixel_history
from tests.d3d.rig import Rig
from tests.d3d.test_counters import contents, counted

BOTH = Bind.SHADER_RESOURCE | Bind.UNORDERED_ACCESS
OVERDRAW = """
RWTexture2D<uint> hits;
%s float4 main(float4 position : SV_Position) : SV_Target
{
    InterlockedAdd(hits[position.xy], 1);
    return 1;
}
"""


def counts(rig, width, height):
    return rig.device.create_texture2d(Texture2DDesc(width, height, Format.R32_UINT, BOTH))


@pytest.mark.parametrize(("attribute", "hidden_hits"), [("", 1), ("[earlydepthstencil]", 0)])
def test_hidden_pixels_write_unless_the_tests_are_early(compute, attribute, hidden_hits):
    compute.target(70, 3, depth=Format.D32_FLOAT)
    compute.fill(z=0.2, rect=(0, 0, 5, 3), color=(0, 0, 0, 0))
    hits = counts(compute, 70, 3)
    compute.shade(OVERDRAW % attribute, hits=hits)
    assert compute.context.read(hits)[..., 0].tolist() == [[hidden_hits] * 5 + [1] * 65] * 3
    assert compute.covered().tolist() == [[False] * 5 + [True] * 65] * 3


def test_helper_and_discarded_pixels_write_nothing(compute):
    source = """
    AppendStructuredBuffer<int> seen;
    float4 main(float4 position : SV_Position) : SV_Target
    {
        clip(position.x - 2);
        seen.Append(position.x * ddx(position.x) + 100 * floor(position.y));
        return 1;
    }
    """
    compute.target(69, 3)
    seen = counted(compute, [0] * 300)
    compute.shade(source, seen=seen)
    assert contents(compute, seen) == [100 * y + x for y in range(3) for x in range(2, 69)]


def test_each_draw_sees_what_the_one_before_wrote_anywhere(compute):
    source = """
    RWStructuredBuffer<uint> cells; uint pass_number;
    float4 main(float4 position : SV_Position) : SV_Target
    {
        uint x = position.x;
        return cells[pass_number * 200 + x] = cells[(pass_number - 1) * 200 + 199 - x] + x;
    }
    """
    compute.target(200, 1)
    cells = compute.device.create_buffer(BufferDesc(4 * 600, BOTH))
    for number in (1, 2):
        compute.shade(source, cells=cells, pass_number=number)
    assert compute.read()[0, :, 0].tolist() == [199] * 200


def test_with_no_target_the_viewport_is_the_area(compute):
    hits, context = counts(compute, 6, 4), compute.context
    context.om_set_render_targets([])
    context.rs_set_viewports([Viewport(1, 1, 2, 2)])
    compute.shade(OVERDRAW % "", hits=hits)
    context.rs_set_viewports([Viewport(2, 0, 4, 3)])
    context.draw(6)
    expected = np.zeros((4, 6))
    expected[1:3, 1:3] += 1
    expected[:3, 2:] += 1
    np.testing.assert_array_equal(context.read(hits)[..., 0], expected)


def test_views_are_bound_by_register_beside_any_targets(compute):
    source = "RWBuffer<float> out_ : register(u1); float4 main() : SV_Target { out_[1] = 7; return 0.5; }"
    numbers = compute.device.create_buffer(BufferDesc(8, BOTH, format=Format.R32_FLOAT))
    compute.load(compute.corners())
    compute.context.ps_set_shader(compute.device.create_pixel_shader(shader.compile_source(source)))
    compute.context.ps_set_unordered_access_views(1, [numbers])
    compute.context.draw(6)
    assert compute.context.read(numbers).view("f4").tolist() == [0, 7]
    assert (compute.read() == 0.5).all()


def test_a_multisampled_pixel_writes_once_for_each_triangle(compute):
    compute.target(4, 4, samples=4)
    hits = counts(compute, 4, 4)
    compute.shade(OVERDRAW % "", hits=hits)
    np.testing.assert_array_equal(compute.context.read(hits)[..., 0], 1 + np.eye(4)[::-1])


def test_on_soft_the_order_of_appends_repeats_and_a_writing_shader_can_be_traced(monkeypatch):
    source = """AppendStructuredBuffer<int> seen;
    float4 main(float4 at : SV_Position) : SV_Target { seen.Append(at.x + 256 * at.y); return 0.5; }"""
    orders = []
    for threads in "14":
        monkeypatch.setenv("EMBERFRAME_SOFT_THREADS", threads)
        with Device("soft") as device:
            rig = Rig(device)
            rig.target(256, 256)
            rig.shade(source, seen=(seen := counted(rig, np.zeros(256 * 256))))
            orders.append(rig.context.read(seen).tobytes())
            (touch,) = pixel_history(device, (3, 1), (256, 256), partial(rig.context.draw, 6))
            assert touch.after == (0.5,) * 4
            assert "OpAtomicIAdd" in str(touch.trace())
    assert orders[0] == orders[1]
