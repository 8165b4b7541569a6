"""Indirect draws and dispatches do what the direct calls do with the same numbers."""

from unittest.mock import Mock

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Format, InputElement, Topology, ValidationError
from tests.d3d.rig import Rig
from tests.d3d.test_counters import EVEN, contents, counted

VERTEX = """
float4 main(float x : X, float y : Y, uint id : SV_VertexID, uint instance : SV_InstanceID, out float4 ids : IDS)
    : SV_Position
{
    ids = float4(%s, instance, 0, 1);
    return float4((float2(%s, y) + 0.5) / 4 - 1, 0, 1);
}
"""
PIXEL = "float4 main(nointerpolation float4 ids : IDS) : SV_Target { return ids; }"
INPUTS = {"attributes": ("0", "x"), "ids": ("id", "id"), "both": ("id", "x")}
LAYOUT = [InputElement("X", Format.R32_FLOAT), InputElement("Y", Format.R32_FLOAT, 1, instance_step_rate=1)]


def arguments(rig, *numbers):
    return rig.device.create_buffer(BufferDesc(bind_flags=Bind.INDIRECT_ARGS), np.int32(numbers))


def set_up_points(rig, inputs, strides=(), index_offset=0):
    """Vertex n is in column n, and instance n in row n."""
    device, context = rig.device, rig.context
    shaders = {"vs": shader.compile_source(VERTEX % INPUTS[inputs], stage="vs"), "ps": shader.compile_source(PIXEL)}
    rig.use(shaders, {})
    context.ia_set_primitive_topology(Topology.POINT_LIST)
    context.ia_set_input_layout(device.create_input_layout(LAYOUT))
    context.ia_set_vertex_buffers(0, [device.create_vertex_buffer(np.arange(8, dtype="f4"))] * 2, strides)
    context.ia_set_index_buffer(device.create_index_buffer(np.uint16([0, 5, 2, 4, 3])), Format.R16_UINT, index_offset)


@pytest.mark.parametrize("numbers", [(3, 2, 4, 5), (2, 3, 1, 2, 4), (2, 1, 1, -1, 0), (0, 1, 0, 0), (2, 0, 0, 0, 0)])
@pytest.mark.parametrize(
    ("inputs", "options"),
    [
        ("attributes", {}),
        ("ids", {}),
        ("both", {}),
        ("attributes", {"index_offset": 2}),
        ("attributes", {"strides": (0, 4)}),
    ],
)
def test_a_draw_matches_the_direct_one(compute, inputs, options, numbers):
    context, is_indexed = compute.context, len(numbers) == 5
    set_up_points(compute, inputs, **options)
    compute.target(8, 8)
    (context.draw_indexed_instanced if is_indexed else context.draw_instanced)(*numbers)
    expected = compute.read()
    assert expected.any() == all(numbers[:2])
    compute.target(8, 8)
    draw = context.draw_indexed_instanced_indirect if is_indexed else context.draw_instanced_indirect
    draw(arguments(compute, 9, 9, 9, *numbers), 12)
    np.testing.assert_array_equal(compute.read(), expected)


@pytest.mark.parametrize(
    ("inputs", "base", "options", "repeats"),
    [
        ("both", 0, {}, 30_000),  # more than the ring holds
        ("both", 1, {}, 1),
        ("attributes", 1, {}, 1),
        ("both", 0, {"index_offset": 2}, 1),
        ("both", 0, {"strides": (4, 0)}, 1),
    ],
)
def test_a_multi_draw_matches_its_draws_made_singly(rig, inputs, base, options, repeats):
    repeats = repeats if rig.device.driver == "gl" else 1
    draws = np.int32([(2, 3, 1, base, 4)] * repeats + [(1, 1, 3, 0, 0), (0, 1, 0, 0, 0), (1, 2, 0, 0, 1)] * repeats)
    with Device(rig.device.driver, debug=False) as device:
        rig, context = Rig(device), device.context
        set_up_points(rig, inputs, **options)
        rig.target(8, 8)
        context.multi_draw_indexed(draws)
        found = rig.read()
        assert context.draw_calls == len(draws)
        rig.target(8, 8)
        for count, instances, first, base_vertex, first_instance in np.unique(draws, axis=0).tolist():
            offsets = 0, 0 if options.get("strides") else 4 * first_instance  # so that no base instance is involved
            buffer = context.pipeline.vertex_streams[0].buffer
            context.ia_set_vertex_buffers(0, [buffer] * 2, options.get("strides", ()), offsets)
            context.draw_indexed_instanced(count, instances, first, base_vertex)
        assert found.any()
        np.testing.assert_array_equal(found, rig.read())


def test_a_counter_sizes_a_dispatch_and_a_draw_with_nothing_read_back(compute):
    with Device(compute.device.driver, debug=False) as device:
        rig, context = Rig(device), device.context
        device.backend.read_buffer = reads = Mock(wraps=device.backend.read_buffer)
        even, sizes = counted(rig, [0] * 40), arguments(rig, 0, 1, 1, 0, 1, 0, 0)
        rig.dispatch(EVEN, source=counted(rig, [1] * 47 + [2] * 3, 50), even=even)
        context.copy_structure_count(sizes, 0, even)
        context.copy_structure_count(sizes, 12, even)
        effect = rig.dispatch(EVEN, 0, source=counted(rig, range(50), 50), even=even)
        context.dispatch_indirect(sizes)
        set_up_points(rig, "ids")
        rig.target(8, 8)
        context.draw_instanced_indirect(sizes, 12)
        assert device.driver == "soft" or not reads.called
        assert rig.covered().sum() == 3
        assert contents(rig, effect["even"]) == [2, 2, 2, *range(20, 50, 2)]


def test_the_debug_layer_checks_the_arguments_themselves(compute):
    set_up_points(compute, "attributes")
    with pytest.raises(ValidationError, match=r"vertices 6 to 8.*draw-past-vertices"):
        compute.context.draw_instanced_indirect(arguments(compute, 3, 1, 6, 0))
    with pytest.raises(ValidationError, match="draw-past-indices"):
        compute.context.draw_indexed_instanced_indirect(arguments(compute, 6, 1, 0, 0, 0))
    compute.dispatch(EVEN, 0, source=counted(compute, [0]), even=counted(compute, [0]))
    with pytest.raises(ValidationError, match="dispatch-size"):
        compute.context.dispatch_indirect(arguments(compute, 1, 65536, 1))
