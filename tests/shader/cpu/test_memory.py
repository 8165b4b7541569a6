"""Arrays and buffers, within their bounds and far outside them."""

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, Device, Effect, Format, Texture2DDesc
from engine.d3d.full_screen import full_screen_effect
from engine.shader import ShaderError, cpu
from tests.shader.cpu.rig import at_every_width, dispatch, draw, pixels
from tests.shader.judges import run

INDICES = np.int32([0, 3, 1, 4, -1, 2**30, -(2**31), 2**31 - 1, 2**28, 2])
INSIDE = (INDICES >= 0) & (INDICES < 4)
READER = """
cbuffer Values { float4 before; float4 values[4]; float4 after; };
struct Item { float a; float2 b; };
StructuredBuffer<Item> items; ByteAddressBuffer bytes; StructuredBuffer<int> indices; RWStructuredBuffer<float> got;
static const float table[4] = { 1, 2, 3, 4 };
groupshared float near[4], far[4];
[numthreads(%d, 1, 1)] void main(uint id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    int i = indices[%s];
    float mine[4] = { 1, 2, 3, 4 + before.x * 0 }, other[4] = { 9, 9, 9, 9 };
    other[i] = 9;
    for (int k = 0; k < 4; k++) { near[k] = k + 1; far[k] = 9; }
    float4 parts = float4(1, 2, 3, 4);
    got[id * 8] = values[i].y + after.x * 0;
    got[id * 8 + 1] = items[i].b.y;
    got[id * 8 + 2] = asfloat(bytes.Load(i == 3 ? 12 : i == 2 ? 8 : i == 1 ? 4 : i == 4 ? 16 : i));
    got[id * 8 + 3] = table[i];
    got[id * 8 + 4] = mine[i];
    got[id * 8 + 5] = near[i] * (far[id %% 4] + other[id %% 4]) / 18;
    got[id * 8 + 6] = parts[i];
}
"""


@pytest.mark.parametrize(("threads", "index"), [(10, "id"), (1, "group.x")], ids=["varying", "uniform"])
def test_reading_outside_gives_zero(threads, index):
    counts = np.float32([1, 2, 3, 4])
    got = dispatch(
        READER % (threads, index),
        groups=10 // threads,
        uniforms={"before": [9] * 4, "values": np.outer(counts, [0, 1, 0, 0]), "after": [9] * 4},
        buffers={
            "items": np.outer(counts, np.float32([0, 0, 1])),
            "bytes": counts,
            "indices": INDICES,
            "got": np.zeros(80),
        },
    )["got"]
    expected = np.where(INSIDE, INDICES.astype(float) + 1, 0)
    np.testing.assert_array_equal(got.reshape(10, 8)[:, :7], np.tile(expected[:, None], 7))


def test_writing_outside_does_nothing():
    got = at_every_width(
        dispatch,
        """StructuredBuffer<int> indices; RWStructuredBuffer<int2> pairs; RWStructuredBuffer<int> counts, sums;
        groupshared int low[4], high[4];
        [numthreads(10, 1, 1)] void main(uint id : SV_DispatchThreadID)
        {
            int i = indices[id], a[4] = { 0, 0, 0, 0 }, b[4] = { 0, 0, 0, 0 };
            pairs[i] = i + 1; InterlockedAdd(counts[i], 5); low[i] = 1; a[i] = 1; b[id % 4] = 0;
            GroupMemoryBarrierWithGroupSync();
            for (int k = 0; k < 4; k++) sums[id] += a[k] + b[k] + 10 * (low[k] + high[k]);
        }""",
        buffers={"indices": INDICES, "pairs": np.zeros((4, 2)), "counts": np.zeros(4), "sums": np.zeros(10)},
    )
    assert got["pairs"].tolist() == [[1, 1], [2, 2], [3, 3], [4, 4]]
    assert got["counts"].tolist() == [5] * 4
    assert got["sums"].tolist() == (40 + INSIDE).tolist()


def test_both_drivers_bound_a_local_array(driver):
    bytecode = shader.compile_source(
        "float4 main(float4 p : SV_Position) : SV_Target"
        "{ int i = p.x - 1.5; float a[2] = { 1, 2 }; a[i] += 10; return float4(a[i], a[0], a[1], 0); }"
    )
    got = run(bytecode, size=(4, 1), driver=driver)
    assert got[0, :, :3].tolist() == [[0, 1, 2], [11, 11, 2], [12, 1, 12], [0, 1, 2]]


def test_arrays_of_varyings_link_element_by_element(driver):
    text = "void VS(uint id : SV_VertexID, out float4 p : SV_Position, out float v[2] : V)"
    text += "{ p = float4(id == 2 ? 3 : -1, id == 1 ? 3 : -1, 0, 1); v[0] = 5; v[1] = 6; }"
    text += "float PS(float v[2] : V) : SV_Target { return v[0] * 10 + v[1]; }"
    with Device(driver) as device:
        context = device.context
        context.vs_set_shader(device.create_vertex_shader(shader.compile_source(text, "VS", "vs")))
        context.ps_set_shader(device.create_pixel_shader(shader.compile_source(text, "PS")))
        target = device.create_texture2d(Texture2DDesc(1, 1, Format.R32_FLOAT, Bind.RENDER_TARGET))
        context.om_set_render_targets([target])
        context.draw(3)
        assert context.read(target).item() == pytest.approx(56)


def test_a_load_that_straddles_the_end_keeps_the_words_that_are_there():
    got = dispatch(
        "ByteAddressBuffer given; RWStructuredBuffer<uint4> got;"
        "[numthreads(2, 1, 1)] void main(uint id : SV_DispatchThreadID)"
        "{ uint size; given.GetDimensions(size); got[id] = given.Load4(size - 8 - 4 * id); }",
        buffers={"given": np.uint32([1, 2, 3, 4]), "got": np.zeros((2, 4))},
    )
    assert got["got"].tolist() == [[3, 4, 0, 0], [2, 3, 4, 0]]


def test_large_arrays_are_filled_by_a_loop_and_live_off_the_stack():
    numbers = ", ".join(map(str, range(100)))
    got = draw(
        f"static int counted[100] = {{ {numbers} }};"
        "float4 main(float4 p : SV_Position) : SV_Target { float4 big[60000]; int x = p.x;"
        "big[x * 8000] = x; counted[x] += 1000; return big[x * 8000] + big[59999] + counted[3] + counted[99]; }",
        lanes=16,
    )
    x, _ = pixels()
    np.testing.assert_array_equal(got[..., 0], x + 102 + 1000 * (x == 3))


def test_arrays_beyond_the_limit_are_refused():
    arrays = "".join(f"float4x4 a{n}[60000]; a{n}[i] = 1; sum += a{n}[j][0];" for n in range(5))
    text = f"float4 main(int i : I, int j : J) : SV_Target {{ float4 sum = 0; {arrays} return sum; }}"
    with pytest.raises(ShaderError, match="bytes of arrays in a shader on the CPU is over the limit"):
        cpu.describe(shader.compile_source(text))


def test_each_lane_picks_its_own_texture():
    bytecode = shader.compile_source(
        "Texture2D<float> maps[3]; SamplerState s; float4 main(float4 p : SV_Position) : SV_Target"
        "{ return maps[(int)p.x - 1].Sample(s, 0.5) + maps[2].Load(0) * 10; }"
    )
    with Device("soft") as device:
        effect, single = Effect(device, full_screen_effect(bytecode)), Texture2DDesc(1, 1, Format.R32_FLOAT)
        effect["maps"] = [device.create_texture2d(single, np.float32([value])) for value in (1, 2, 3)]
        target = device.create_texture2d(Texture2DDesc(6, 1, Format.R32_FLOAT, Bind.RENDER_TARGET))
        device.context.om_set_render_targets([target])
        effect.apply()
        device.context.draw(3)
        assert device.context.read(target).ravel().tolist() == [30, 31, 32, 33, 30, 30]


def test_inputs_can_be_indexed():
    got = draw(
        "float4 main(float4 p : SV_Position, float4 v[2] : TEXCOORD) : SV_Target { return v[(int)p.x].w; }", (4, 1)
    )
    assert got[0, :, 0].tolist() == [1, 1, 0, 0]


def test_doubles_pass_through_memory():
    given = np.float64([1 + 2**-40, -3.5, 2**70])
    got = dispatch(
        "RWStructuredBuffer<double> data; groupshared double shared_[3];"
        "[numthreads(3, 1, 1)] void main(uint id : SV_DispatchThreadID)"
        "{ double mine[2]; mine[id % 2] = data[id] * 3; shared_[id] = mine[id % 2]; double kept = data[id];"
        "GroupMemoryBarrierWithGroupSync(); data[id] = shared_[2 - id] - kept; }",
        buffers={"data": given},
    )
    np.testing.assert_array_equal(got["data"], given[::-1] * 3 - given)
