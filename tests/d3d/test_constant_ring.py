"""The `gl` driver moves changing constants round a ring. No draw may notice."""

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, BufferDesc, Topology, Usage
from tests.support import floats

VERTEX = """
cbuffer Moving : register(b0) { float4 moving; };
float4 main() : SV_Position { return float4(moving.x, 0, 0, 1); }
"""
PIXEL = """
cbuffer Moving : register(b0) { float4 moving; };
cbuffer Lasting : register(b1) { float4 lasting; };
float4 main() : SV_Target { return float4(moving.y, lasting.xy, 1); }
"""
WIDTH = 256


def constants(device, size, data=None):
    return device.create_buffer(BufferDesc(size, Bind.CONSTANT_BUFFER, Usage.DYNAMIC), data)


@pytest.mark.parametrize("size", [16, 272, 16384, 65536])
def test_each_draw_reads_the_constants_of_its_time_through_laps_of_the_ring(rig, size):
    device, context = rig.device, rig.context
    rig.target(WIDTH, 1)
    moving, filler = constants(device, size), constants(device, 16384)
    bound, waiting = constants(device, 16, floats(1, 2, 0, 0)), constants(device, 16, floats(3, 4, 0, 0))
    context.ia_set_primitive_topology(Topology.POINT_LIST)
    context.vs_set_shader(device.create_vertex_shader(shader.compile_source(VERTEX, stage="vs")))
    context.ps_set_shader(device.create_pixel_shader(shader.compile_source(PIXEL)))
    context.vs_set_constant_buffers(0, [moving])
    context.ps_set_constant_buffers(0, [moving, bound])
    for x in range(WIDTH):
        if x == 200:
            context.ps_set_constant_buffers(1, [waiting])
        context.update_subresource(moving, floats((x + 0.5) / WIDTH * 2 - 1))
        context.update_subresource(filler, floats(x))
        context.update_subresource(moving, floats(x), offset=4)
        context.draw(1)
    assert rig.read()[0].tolist() == [[x, *((1, 2) if x < 200 else (3, 4)), 1] for x in range(WIDTH)]


def test_constants_can_be_copied_to_and_from_other_buffers(rig):
    device, context = rig.device, rig.context
    first, second = constants(device, 16, floats(1, 2, 3, 4)), constants(device, 16)
    plain = device.create_buffer(BufferDesc(16, Bind.VERTEX_BUFFER))
    context.copy_resource(plain, first)
    context.copy_resource(second, plain)
    assert context.read(second).view(np.float32).tolist() == [1, 2, 3, 4]
