"""Which vertices a draw reads."""

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Format, InputElement, Map, Topology, Usage
from tests.d3d.rig import ELEMENTS, FLOAT4, Rig

CENTRES = [(x + 0.5, 0.5) for x in range(8)]


@pytest.fixture
def row(rig):
    """Vertex n is a point on pixel n."""
    rig.target(8, 1)
    rig.context.ia_set_primitive_topology(Topology.POINT_LIST)
    rig.load(CENTRES)
    return rig


def lit(rig):
    return list(np.flatnonzero(rig.covered()))


def test_a_draw_starts_at_a_vertex(row):
    row.context.draw(np.int64(2), np.int32(3))
    assert lit(row) == [3, 4]


@pytest.mark.parametrize("format", [Format.R16_UINT, Format.R32_UINT])
@pytest.mark.parametrize("base", [0, 2, -1])
def test_an_indexed_draw_adds_offset_start_and_base(row, format, base):
    indices = row.device.create_index_buffer(np.array([0, 0, 1, 5, 3], format.dtype))
    row.context.ia_set_index_buffer(indices, format, format.size)
    row.context.draw_indexed(2, 1, base)
    assert lit(row) == [1 + base, 5 + base]


def test_a_negative_base_vertex_moves_the_vertices_and_not_their_ids(row):
    source = """float4 main(float4 p : POSITION, uint id : SV_VertexID, out float4 color : COLOR) : SV_Position
    { color = float4(id, 0, 0, 1); return p; }"""
    row.context.vs_set_shader(row.device.create_vertex_shader(shader.compile_source(source, stage="vs")))
    row.context.ia_set_index_buffer(row.device.create_index_buffer(np.uint32([3, 9])))
    row.context.draw_indexed(2, 0, -2)
    row.context.draw_indexed(1)
    assert row.read()[0, :, 0].tolist() == [0, 3, 0, 3, 0, 0, 0, 9]


def test_ids_count_as_in_direct3d(row):
    """Neither holds the start that the draw was given; an indexed vertex's id is its index."""
    row.effect.apply("Counted")
    row.context.draw_instanced(2, 3, 1, 5)
    row.context.ia_set_index_buffer(row.device.create_index_buffer(np.uint32([3])))
    row.context.draw_indexed(1, 0, 4)
    np.testing.assert_array_equal(row.read()[0, [1, 2, 7], :2], [(0, 2), (1, 2), (3, 0)])


@pytest.mark.parametrize(("rate", "start", "pixels"), [(1, 0, [0, 1, 2, 3]), (1, 2, [2, 3, 4, 5]), (2, 3, [3, 4])])
@pytest.mark.parametrize("indexed", [False, True])
def test_instances_step_from_their_start(row, rate, start, pixels, indexed):
    shift = InputElement("shift0", Format.R32_FLOAT, 1, instance_step_rate=rate)
    row.context.ia_set_input_layout(row.device.create_input_layout([shift, *ELEMENTS]))
    row.context.ia_set_vertex_buffers(1, [row.device.create_vertex_buffer(np.arange(8, dtype="f4") / 4)])
    row.effect.apply("Shifted")
    if indexed:
        row.context.ia_set_index_buffer(row.device.create_index_buffer(np.uint32([2])))
        row.context.draw_indexed_instanced(1, 4, 0, -2, start)
    else:
        row.context.draw_instanced(1, 4, 0, start)
    assert lit(row) == pixels


@pytest.mark.parametrize(("stride", "pixels"), [(None, [0, 3, 4, 6]), (0, [0, 1])])
def test_draws_that_differ_only_in_their_numbers(row, stride, pixels):
    shift = InputElement("shift0", Format.R32_FLOAT, 1, instance_step_rate=1)
    shifts = row.device.create_vertex_buffer(np.arange(8, dtype="f4") / 4)
    row.context.ia_set_input_layout(row.device.create_input_layout([shift, *ELEMENTS]))
    row.context.ia_set_vertex_buffers(1, [shifts], () if stride is None else [stride])
    row.context.ia_set_index_buffer(row.device.create_index_buffer(np.uint32([0, 1])))
    row.effect.apply("Shifted")
    for first, base, instance in [(0, 0, 0), (0, 0, 3), (0, 0, 0), (1, 0, 3), (0, 1, 5), (0, 0, 0)]:
        row.context.draw_indexed_instanced(1, 1, first, base, instance)
    assert lit(row) == pixels


def test_stride_and_offset_can_change_between_draws(row):
    row.context.ia_set_vertex_buffers(0, [row.buffer], [96], [32])
    row.context.draw(2)
    row.context.ia_set_vertex_buffers(0, [row.buffer], [0], [7 * 32])
    row.context.draw(3)
    assert lit(row) == [1, 4, 7]


@pytest.mark.parametrize("format", [Format.R16_UINT, Format.R32_UINT])
def test_an_index_of_all_ones_cuts_a_strip(rig, format):
    rig.target(3, 1)
    rig.load([(x, y) for left in (0, 2) for y in (0, 1) for x in (left, left + 1)])
    indices = np.array([0, 1, 2, 3, np.iinfo(format.dtype).max, 4, 5, 6, 7], format.dtype)
    rig.context.rs_set_state(rig.device.states.cull_none)
    rig.context.ia_set_primitive_topology(Topology.TRIANGLE_STRIP)
    rig.context.ia_set_index_buffer(rig.device.create_index_buffer(indices), format)
    rig.context.draw_indexed(9)
    assert lit(rig) == [0, 2]


@pytest.mark.parametrize(
    ("format", "data", "expected"),
    [
        (Format.R32G32_FLOAT, [2, -3], (2, -3, 0, 1)),
        (Format.R16G16B16A16_FLOAT, [1.5, 2, 3, 4], (1.5, 2, 3, 4)),
        (Format.R8G8B8A8_UNORM, [255, 51, 0, 102], (1, 0.2, 0, 0.4)),
        (Format.B8G8R8A8_UNORM, [255, 51, 0, 102], (0, 0.2, 1, 0.4)),
        (Format.R16G16_SNORM, [32767, -32767], (1, -1, 0, 1)),
        (Format.R10G10B10A2_UNORM, [1023 | 341 << 20 | 2 << 30], (1, 0, 1 / 3, 2 / 3)),
        (Format.R8G8B8A8_UINT, [1, 2, 3, 200], (1, 2, 3, 200)),
        (Format.R16G16_SINT, [-5, 7], (-5, 7, 0, 1)),
    ],
)
def test_vertex_formats(row, format, data, expected):
    layout = row.device.create_input_layout([InputElement("POSITION", FLOAT4), InputElement("COLOR", format, 1)])
    row.context.ia_set_input_layout(layout)
    row.context.ia_set_vertex_buffers(1, [row.device.create_vertex_buffer(np.array(data, format.dtype))])
    row.effect.apply("Whole" if format.is_integer else "Paint")
    row.context.draw(1)
    np.testing.assert_allclose(row.read()[0, 0], expected, atol=1e-4)


def test_each_draw_sees_what_was_mapped_before_it(row):
    buffer = row.device.create_buffer(BufferDesc(64, Bind.VERTEX_BUFFER, Usage.DYNAMIC))
    row.context.ia_set_vertex_buffers(0, [buffer])
    for pixel, mode, slot in [(1, Map.WRITE_DISCARD, 0), (6, Map.WRITE_DISCARD, 0), (3, Map.WRITE_NO_OVERWRITE, 1)]:
        with row.context.map(buffer, mode, offset=32 * slot, size=32) as memory:
            memory.view("f4")[:] = row.vertices([CENTRES[pixel]])
        row.context.draw(1, slot)
    assert lit(row) == [1, 3, 6]
    np.testing.assert_array_equal(row.context.read(buffer).view("f4"), row.vertices([CENTRES[6], CENTRES[3]]).ravel())


def test_without_the_debug_layer_a_negative_count_draws_nothing(driver):
    with Device(driver, debug=False) as device:
        rig = Rig(device)
        rig.load(rig.corners())
        rig.context.ia_set_index_buffer(device.create_index_buffer(np.arange(6, dtype=np.uint32)))
        rig.context.draw(-1)
        rig.context.draw_instanced(6, -1)
        rig.context.draw_indexed(-1)
        assert not rig.covered().any()
