"""Compute shaders: shared memory, barriers and atomics, at every width and on several threads."""

import numpy as np
import pytest

from engine.shader import ShaderError
from tests.shader.cpu.rig import at_every_width, dispatch


def test_system_values_of_a_group_that_fills_no_vector():
    got = dispatch(
        "RWStructuredBuffer<uint4> got; [numthreads(3, 1, 2)] void main(uint3 id : SV_DispatchThreadID,"
        "uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID, uint index : SV_GroupIndex)"
        "{ got[(id.z * 2 + id.y) * 6 + id.x] += uint4(group.x + 2 * group.y, local.x + 10 * local.z, index, 1); }",
        groups=(2, 2),
        buffers={"got": np.zeros((2, 2, 6, 4))},
    )["got"]
    z, y, x = np.indices((2, 2, 6))
    np.testing.assert_array_equal(got, np.stack([x // 3 + 2 * y, x % 3 + 10 * z, x % 3 + 3 * z, x * 0 + 1], -1))


def test_a_prefix_sum_waits_at_barriers_in_a_loop_in_a_function():
    given = np.random.default_rng(1).integers(0, 99, (3, 50))
    got = at_every_width(
        dispatch,
        """RWStructuredBuffer<int> data; groupshared int sums[50]; int count;
        void Step(uint i, uint reach)
        {
            int earlier = i >= reach ? sums[i - reach] : 0;
            GroupMemoryBarrierWithGroupSync();
            sums[i] += earlier;
            GroupMemoryBarrierWithGroupSync();
        }
        [numthreads(50, 1, 1)] void main(uint id : SV_DispatchThreadID, uint i : SV_GroupIndex)
        {
            int own[2]; own[i % 2] = data[id];
            bool is_odd = own[i % 2] % 2;
            sums[i] = own[i % 2];
            GroupMemoryBarrierWithGroupSync();
            if (sums[0] >= 0) for (uint reach = 1; reach < count; reach *= 2) Step(i, reach);
            data[id] = (sums[i] - own[i % 2]) * (is_odd ? -1 : 1);
        }""",
        groups=3,
        uniforms={"count": 50},
        buffers={"data": given},
    )
    np.testing.assert_array_equal(got["data"], (given.cumsum(1) - given) * np.where(given % 2, -1, 1))


def test_threads_that_have_returned_hold_nobody_up():
    got = dispatch(
        "RWStructuredBuffer<int> got; groupshared int seen[32];"
        "[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex)"
        "{ if (i < 13) return; seen[i] = i; GroupMemoryBarrierWithGroupSync(); got[i] = seen[44 - i]; }",
        buffers={"got": np.zeros(32)},
    )
    assert got["got"].tolist() == [0] * 13 + list(range(31, 12, -1))


def test_each_atomic():
    values = np.random.default_rng(2).integers(-999, 999, 600).astype(np.int32)
    got = dispatch(
        """StructuredBuffer<int> values; RWStructuredBuffer<int> s; RWStructuredBuffer<uint> u; groupshared int count;
        [numthreads(20, 1, 1)] void main(uint id : SV_DispatchThreadID, uint i : SV_GroupIndex)
        {
            int v = values[id];
            InterlockedAdd(s[0], v); InterlockedMin(s[1], v); InterlockedMax(s[2], v); InterlockedXor(s[3], v);
            InterlockedOr(s[4], v & 0x155); InterlockedAnd(s[5], v | 0xF0);
            InterlockedMin(u[0], (uint)v); InterlockedMax(u[1], (uint)v);
            if (v > 0) InterlockedAdd(count, 1);
            GroupMemoryBarrierWithGroupSync();
            if (i == 0) InterlockedAdd(u[2], count);
        }""",
        groups=30,
        threads=4,
        buffers={"values": values, "s": [0, 0, 0, 0, 0, -1], "u": [2**32 - 1, 0, 0]},
    )
    assert got["s"].tolist() == [values.sum(), values.min(), values.max(), np.bitwise_xor.reduce(values), 0x155, 0xF0]
    assert got["u"].tolist() == [values.view(np.uint32).min(), values.view(np.uint32).max(), (values > 0).sum()]


def test_what_atomics_return_is_the_same_at_every_width_and_thread_count():
    got = at_every_width(
        dispatch,
        """RWStructuredBuffer<uint> state, list;
        [numthreads(24, 1, 1)] void main(uint id : SV_DispatchThreadID)
        {
            uint place, old;
            for (uint k = 0; k < id % 3; k++) { InterlockedAdd(state[0], 1, place); list[place] = id; }
            InterlockedCompareExchange(state[1], 0, id + 7, old);
            InterlockedExchange(state[2], id, old);
        }""",
        groups=20,
        buffers={"state": np.zeros(3), "list": np.zeros(480)},
    )
    assert got["state"].tolist() == [480, 7, 479]
    assert sorted(got["list"]) == np.repeat(np.arange(480), np.arange(480) % 3).tolist()


def test_an_endless_loop_around_a_barrier_is_named():
    with pytest.raises(ShaderError, match=r"^test.hlsl:3:\d+: error: this loop has not ended"):
        dispatch(
            "RWStructuredBuffer<int> got; groupshared int done;\n[numthreads(64, 1, 1)] void main() {\n"
            "while (!done) GroupMemoryBarrierWithGroupSync();\ngot[0] = 1; }",
            groups=1000,
            buffers={"got": [0]},
        )
