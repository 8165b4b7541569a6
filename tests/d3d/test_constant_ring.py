"""Buffers that change between draws: each draw sees its own contents, and no write waits for the GPU."""

from unittest.mock import Mock

import moderngl
import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Map, Topology, Usage
from engine.d3d.gl import buffers
from engine.d3d.gl.constants import MAP_INVALIDATE_BUFFER_BIT, MAP_UNSYNCHRONIZED_BIT
from engine.d3d.gl.context import GlContext
from tests.d3d.rig import Rig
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
    check_changing_constants(rig, size)


def check_changing_constants(rig, size):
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


def test_constants_can_be_written_in_place(monkeypatch):
    monkeypatch.setattr(buffers, "IN_PLACE_RENDERERS", ("llvmpipe",))
    with Device("gl") as device:
        check_changing_constants(Rig(device), 272)


@pytest.fixture
def as_on_macos(monkeypatch):
    """A rig with no persistent mapping, and a function that lists the calls that would wait there from now on."""
    supports = GlContext.supports
    monkeypatch.setattr(
        GlContext, "supports", lambda gl, *what: "ARB_buffer_storage" not in what and supports(gl, *what)
    )

    def watch():
        waits, raw = [], device.backend._gl.raw
        for name in ("write", "read", "read_into"):
            method = getattr(moderngl.Buffer, name)
            monkeypatch.setattr(moderngl.Buffer, name, lambda *given, n=name, m=method: waits.append(n) or m(*given))
        raw.MapBufferRange = maps = Mock(wraps=raw.MapBufferRange)
        is_free = MAP_UNSYNCHRONIZED_BIT | MAP_INVALIDATE_BUFFER_BIT  # the second orphans the buffer
        return lambda: waits + ["map" for call in maps.call_args_list if not call.args[3] & is_free]

    with Device("gl") as device:
        yield Rig(device), watch


def test_constants_never_wait_on_macos(as_on_macos):
    rig, watch = as_on_macos
    waits = watch()
    check_changing_constants(rig, 272)
    assert waits() == []


@pytest.mark.parametrize("gives_size", [False, True])
def test_appending_to_a_dynamic_buffer_never_waits_on_macos_after_the_first_time(as_on_macos, gives_size):
    rig, watch = as_on_macos
    rig.target(8, 1)
    rig.load([(0, 0)])
    rig.context.ia_set_primitive_topology(Topology.POINT_LIST)
    buffer = rig.device.create_buffer(BufferDesc(128, Bind.VERTEX_BUFFER, Usage.DYNAMIC))
    rig.context.ia_set_vertex_buffers(0, [buffer])
    for pixel in range(8):
        slot = pixel % 4
        mode = Map.WRITE_NO_OVERWRITE if slot else Map.WRITE_DISCARD
        with rig.context.map(buffer, mode, offset=32 * slot, size=32 if gives_size else None) as memory:
            memory[:32].view("f4")[:] = rig.vertices([(pixel + 0.5, 0.5)], color=(pixel, 0, 0, 1))
        rig.context.draw(1, slot)
        if pixel == 1:
            waits = watch()
    assert waits() == []
    assert rig.read()[0, :, 0].tolist() == list(range(8))


def test_a_copy_into_bound_constants_stays_on_the_gpu(as_on_macos):
    rig, watch = as_on_macos
    dest = rig.device.create_buffer(BufferDesc(16, Bind.CONSTANT_BUFFER), floats(1, 2, 3, 4))
    source = rig.device.create_vertex_buffer(floats(9))
    rig.shade("cbuffer Block { float4 color; }; float4 main() : SV_Target { return color; }", Block=dest)
    waits = watch()
    rig.context.copy_subresource_region(dest, 0, 4, 0, 0, source)
    rig.context.draw(6)
    assert waits() == []
    assert rig.read()[0, 0].tolist() == [1, 9, 3, 4]
