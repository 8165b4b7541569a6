"""Append and consume buffers, and the counters of structured buffers."""

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Effect
from engine.testing import run_compute
from tests.d3d.rig import Rig
from tests.manual import python_blocks
from tests.processes import ROOT

EVEN = """
ConsumeStructuredBuffer<int> source; AppendStructuredBuffer<int> even;
[numthreads(10, 1, 1)] void main() { int number = source.Consume(); if (number % 2 == 0) even.Append(number); }
"""


def counted(rig, numbers, count=0):
    desc = BufferDesc(bind_flags=Bind.UNORDERED_ACCESS, structure_byte_stride=4, counter=True)
    buffer = rig.device.create_buffer(desc, np.int32(numbers))
    if count:
        rig.context.set_structure_count(buffer, count)
    return buffer


def count_of(rig, buffer):
    with rig.device.create_buffer(BufferDesc(8)) as dest:
        rig.context.copy_structure_count(dest, 4, buffer)
        return rig.context.read(dest).view("u4")[1]


def contents(rig, buffer):
    return sorted(rig.context.read(buffer).view("i4")[: count_of(rig, buffer)])


def test_counters_carry_on_from_one_dispatch_to_the_next(compute):
    source, even = counted(compute, range(100), 100), counted(compute, [-1] * 100)
    compute.dispatch(EVEN, 3, source=source, even=even)
    assert (count_of(compute, source), contents(compute, even)) == (70, list(range(70, 100, 2)))
    compute.context.dispatch(2)
    assert (count_of(compute, source), contents(compute, even)) == (50, list(range(50, 100, 2)))
    compute.context.set_structure_count(even, 0)
    compute.context.dispatch(1)
    assert contents(compute, even) == list(range(40, 50, 2))


def test_appending_to_a_full_buffer_only_counts(compute):
    even = counted(compute, [-1] * 3)
    compute.dispatch(EVEN, source=counted(compute, [8] * 10, 10), even=even)
    assert (count_of(compute, even), contents(compute, even)) == (10, [8, 8, 8])


def test_counters_take_none_of_the_eight_slots(compute):
    source = "RWStructuredBuffer<int> lists[5] : register(u3); [numthreads(4, 1, 1)] void main() {%s}"
    body = "".join(f"lists[{n}][lists[{n}].IncrementCounter()] = {n};" for n in (0, 4))
    lists = [counted(compute, [9] * 8, n) for n in range(5)]
    compute.context.cs_set_shader(
        compute.device.create_compute_shader(shader.compile_source(source % body, stage="cs"))
    )
    compute.context.cs_set_unordered_access_views(0, [counted(compute, [0])] * 3 + lists)
    compute.context.dispatch(1)
    assert [contents(compute, each) for each in lists] == [[0] * 4, [9], [9] * 2, [9] * 3, [4] * 4 + [9] * 4]


def test_a_buffer_without_a_counter_can_be_given_one_by_name(compute):
    plain = [compute.device.create_buffer(BufferDesc(size, Bind.UNORDERED_ACCESS)) for size in (40, 4)]
    compute.dispatch(EVEN, source=counted(compute, range(10), 10), even=plain[0], even_counter=plain[1])
    assert compute.context.read(plain[1]).view("u4") == 5


def test_a_counter_is_no_leak_and_goes_with_its_buffer():
    with Device("null") as device:
        rig = Rig(device)
        live, children = device.live_objects(), len(device.children)
        with counted(rig, [0], 1):
            assert device.live_objects() == [*live, "unnamed Buffer"]
        assert len(device.children) == children


@pytest.mark.parametrize("name", ["source", "even"])
def test_without_the_debug_layer_a_missing_counter_does_no_harm(compute, name):
    with Device(compute.device.driver, debug=False) as device:
        rig = Rig(device)
        buffers = {"source": counted(rig, range(10), 10), "even": counted(rig, [0] * 10)}
        rig.dispatch(EVEN, **buffers | {name: device.create_buffer(BufferDesc(40, Bind.UNORDERED_ACCESS))})
        assert count_of(rig, buffers[name]) == {"source": 10, "even": 0}[name]


def test_the_manual_s_example_runs():
    (example,) = python_blocks(ROOT / "docs" / "compute.md")
    exec(example, {})


def test_run_compute_makes_counters_typed_buffers_and_1d_textures(compute, tmp_path):
    (path := tmp_path / "scale.hlsl").write_text("""
    ConsumeStructuredBuffer<int> source; AppendStructuredBuffer<int> dest;
    Buffer<int2> gains; Texture1DArray<int> steps; RWBuffer<float> sum;
    [numthreads(1, 1, 1)] void main() { dest.Append(source.Consume() * gains[1].y); sum[1] += steps[uint2(2, 1)]; }
    """)
    buffers = {"source": [1, 2, 3], "dest": [0, 0], "gains": [[1, 2], [3, 4]], "sum": [0.5, 0.5]}
    found = run_compute(path, driver=compute.device.driver, buffers=buffers, textures={"steps": [[1, 2, 3], [4, 5, 6]]})
    found = {name: values.tolist() for name, values in found.items()}
    assert found == {
        "source": [1, 2, 3],
        "source_counter": [2],
        "dest": [12, 0],
        "dest_counter": [1],
        "sum": [0.5, 6.5],
    }


def test_an_effect_with_counters_reloads(compute, tmp_path):
    def compiled(number):
        (path := tmp_path / "add.fx").write_text(f"""
        AppendStructuredBuffer<int> list; [numthreads(1, 1, 1)] void main() {{ list.Append({number}); }}
        technique11 Add {{ pass {{ SetComputeShader(CompileShader(cs_5_0, main())); }} }}""")
        return shader.compile_effect(path)

    effect = Effect(compute.device, compiled(1))
    effect["list"] = numbers = counted(compute, [0, 0])
    for _ in range(2):
        effect.apply()
        compute.context.dispatch(1)
        effect.reload(compiled(2))
    assert contents(compute, numbers) == [1, 2]
