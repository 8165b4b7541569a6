"""How the soft driver queues, splits and caches its work, none of which may show in a pixel."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from engine.d3d import (
    Bind,
    Blend,
    BlendDesc,
    BufferDesc,
    Device,
    DriverError,
    Fill,
    Format,
    InputElement,
    QueryKind,
    Texture2DDesc,
    Topology,
    Viewport,
)
from engine.d3d.soft import batches, routines, workers
from engine.native import cache as code_cache
from engine.native import machine
from engine.shader import ShaderError
from tests.d3d.rig import ELEMENTS, FLOAT4, Rig
from tests.d3d.soft.scene import load, rasterize, soup, use_shader
from tests.processes import ROOT
from tests.support import slow

LEAVES = """
Texture2D leaf;
SamplerState wrap;

float4 main(Corner corner) : SV_Target
{
    float4 color = leaf.Sample(wrap, corner.color.xy * 3) + fwidth(corner.color);
    for (float x = corner.color.z; x < 1; x += 0.3)
        color.rgb = sin(color.gbr + x);
    clip(color.a - 0.3);
    return color;
}
"""
ENDLESS = """float4 main(Corner corner) : SV_Target
{
    while (corner.color.x >= 0)
        corner.color.x = abs(corner.color.x - 1);
    return corner.color;
}
"""

AT_EXIT = """
import atexit
from engine.d3d import Device
from tests.d3d.rig import Rig

rig = Rig(Device("soft"))
rig.target(200, 4)
rig.fill()
atexit.register(lambda: print(rig.covered().sum()))
"""


@pytest.fixture(scope="module")
def unchecked_rig():
    with Device("soft", debug=False) as device:
        yield Rig(device)


@pytest.fixture
def unchecked(unchecked_rig):
    unchecked_rig.reset()
    return unchecked_rig


def busy_picture(monkeypatch, lanes, threads, samples):
    """Many chunks of solid triangles, then blended ones that sample, loop and discard. Also what a query counted."""
    monkeypatch.setenv("EMBERFRAME_SOFT_LANES", str(lanes))
    monkeypatch.setenv("EMBERFRAME_SOFT_THREADS", str(threads))
    with Device("soft") as device:
        assert device.renderer.startswith(f"CPU, {lanes} lanes, {threads} thread")
        rig, context, query = Rig(device), device.context, device.create_query(QueryKind.OCCLUSION)
        rig.target(150, 130, FLOAT4, Format.D24_UNORM_S8_UINT, samples)
        rasterize(rig)
        load(rig, soup(4000, spread=0.05))
        context.draw(12000)

        noise = np.random.default_rng(3).integers(0, 256, (16, 16, 4), np.uint8)
        context.om_set_blend_state(device.states.non_premultiplied)
        load(rig, soup(3000, spread=0.03, seed=2))
        use_shader(rig, LEAVES, "centroid")
        context.ps_set_shader_resources(0, [device.create_texture2d(Texture2DDesc(16, 16, mip_levels=0), noise)])
        context.ps_set_samplers(0, [device.states.anisotropic_wrap])
        context.begin(query)
        context.draw(9000)
        context.end(query)
        count = context.get_data(query, wait=True)
        assert count > 1000
        return count, *(texture.handle.levels[0].texels.tobytes() for texture in (rig.color, rig.depth))


@pytest.mark.parametrize("samples", [1, slow(4)])
def test_the_bytes_are_the_same_for_any_lanes_and_threads(monkeypatch, samples):
    pictures = {busy_picture(monkeypatch, lanes, threads, samples) for lanes in (4, 8, 16) for threads in (1, 4)}
    assert len(pictures) == 1


@pytest.mark.slow
def test_the_bytes_are_the_same_on_the_oldest_processor_of_this_kind(monkeypatch):
    """With the code model of Windows and macOS too."""
    image = busy_picture(monkeypatch, 8, 1, 1)
    oldest = machine.host()._replace(processor="generic", features="")
    for module in (machine, code_cache):
        monkeypatch.setattr(module, "host", lambda: oldest)
    monkeypatch.setattr(machine, "_NEAR_CONSTANTS", False)
    assert busy_picture(monkeypatch, 4, 1, 1) == image


@pytest.mark.parametrize(("module", "limit"), [(workers, "ROUND_BYTES"), (batches, "ROUND_CHUNKS")])
def test_a_draw_that_does_not_fit_is_drawn_in_rounds(monkeypatch, module, limit):
    whole = busy_picture(monkeypatch, 8, 4, 1)
    starts, start = [], workers.Workers.start
    monkeypatch.setattr(workers.Workers, "start", lambda *arguments: starts.append(start(*arguments)))
    monkeypatch.setattr(module, limit, 3)
    assert busy_picture(monkeypatch, 8, 4, 1) == whole
    assert len(starts) >= 4


@pytest.mark.parametrize(("mesh", "instances"), [(1, 1500), (170, 7), (513, 3)])
def test_instances_keep_their_ids_and_order_across_chunks(rig, mesh, instances):
    rig.target(mesh, 1)
    rig.context.ia_set_primitive_topology(Topology.POINT_LIST)
    rig.context.om_set_blend_state(rig.device.states.get(BlendDesc.of(Blend.ONE, Blend.BLEND_FACTOR)), [0.5] * 4)
    rig.load([(x + 0.5, 0.5) for x in range(mesh)], technique="Counted")
    rig.context.ia_set_index_buffer(rig.device.create_index_buffer(np.arange(mesh, dtype="u4")[::-1].copy()))
    rig.context.draw_indexed_instanced(mesh, instances)
    expected = np.zeros((mesh, 2), np.float32)
    for instance in range(instances):
        expected = expected * np.float32(0.5) + np.float32([(x, instance) for x in range(mesh)])
    np.testing.assert_array_equal(rig.read()[0, :, :2], expected)


@pytest.mark.parametrize("size", [32, 1 << 20])
def test_a_queued_draw_keeps_the_vertices_that_it_was_given(rig, size):
    buffer = rig.device.create_buffer(BufferDesc(size, Bind.VERTEX_BUFFER))
    rig.context.ia_set_vertex_buffers(0, [buffer])
    rig.context.ia_set_primitive_topology(Topology.POINT_LIST)
    rig.effect.apply("Paint")
    for x in range(3):
        rig.context.update_subresource(buffer, rig.vertices([(x + 0.5, 0.5)]))
        rig.context.draw(1)
    buffer.release()
    np.testing.assert_array_equal(rig.covered(), rig.mask((0, 0), (1, 0), (2, 0)))


def test_a_draw_samples_all_that_the_one_before_it_drew(rig):
    """It reads the far corner, which belongs to the last tile; and then that texture is drawn on again."""
    first = rig.target(200, 200)
    rig.fill((0.25, 0, 0, 1))
    second = rig.target(200, 200)
    rig.effect.update({"image": first, "place": (0.99, 0.99, 0, 0)})
    rig.fill(technique="Level")
    rig.effect["place"] = 0, 0, 0, 0
    rig.fill(technique="Level", rect=(150, 150, 200, 200))
    rig.context.om_set_render_targets([first])
    rig.fill((0.75, 0, 0, 1))
    assert (rig.context.read(second)[..., 0] == 0.25).all()


@pytest.mark.parametrize("topology", Topology)
@pytest.mark.parametrize("fill", Fill)
def test_no_vertex_can_reach_outside_the_viewport(unchecked, topology, fill):
    random = np.random.default_rng(4)
    odd = np.float32([np.nan, np.inf, -np.inf, 3e38, -3e38, 1e-45, 0, -0.0, 1e-20, 1e9, -1, 1])
    vertices = soup(600)
    is_odd = random.random(vertices.shape) < 0.3
    vertices[is_odd] = random.choice(odd, is_odd.sum())
    unchecked.target(80, 80, Format.R8G8B8A8_UNORM, Format.D16_UNORM)
    unchecked.context.clear_render_target_view(unchecked.color, (0.2, 0.4, 0.6, 0.8))
    unchecked.context.rs_set_viewports([Viewport(7, 9, 61, 63)])
    unchecked.context.ia_set_primitive_topology(topology)
    unchecked.effect["planes"] = random.normal(size=(2, 4))
    for technique in ("Paint", "Clipped"):
        rasterize(unchecked, fill_mode=fill, depth_clip_enable=technique == "Paint", slope_scaled_depth_bias=1e30)
        load(unchecked, vertices, technique)
        unchecked.context.draw(len(vertices))
    drawn = (unchecked.read() != (51, 102, 153, 204)).any(-1)
    assert drawn.sum() == drawn[9:72, 7:68].sum() > 0


def test_what_lies_past_a_buffer_reads_as_zeros(unchecked):
    rig, context = unchecked, unchecked.context
    rig.target(4, 1)
    context.clear_render_target_view(rig.color, (9, 9, 9, 9))
    context.ia_set_primitive_topology(Topology.POINT_LIST)
    rig.load([(x + 0.5, 0.5) for x in range(4)])
    context.ia_set_input_layout(rig.device.create_input_layout([ELEMENTS[0], InputElement("COLOR", FLOAT4, 1)]))
    colors = rig.device.create_vertex_buffer(np.ones(10, np.float32))
    context.ia_set_vertex_buffers(0, [rig.buffer, colors], [32, 16], [0, 0])
    context.ia_set_index_buffer(rig.device.create_index_buffer(np.uint32([2, 0xFFFF_FFFF, 1 << 27, 4])))
    context.draw_indexed(1000)
    context.draw_indexed(5, 1 << 40, -7)
    context.draw_instanced(5, 2, 1 << 31, 1 << 33)
    context.draw(-3)
    assert rig.read()[0, :, 0].tolist() == [1, 9, 0, 9]


def test_targets_that_differ_get_what_both_have(unchecked):
    small = unchecked.target(3, 2)
    large = unchecked.target(300, 200, depth=Format.D32_FLOAT, samples=4)
    unchecked.context.om_set_render_targets([small, large], unchecked.depth)
    unchecked.fill(technique="Both")
    assert unchecked.context.read(small).all()


def test_an_endless_loop_is_an_error_at_its_line_and_the_device_goes_on(rig):
    rig.load(rig.corners())
    use_shader(rig, ENDLESS)
    rig.context.draw(6)
    with pytest.raises(ShaderError, match=r":9:\d+: .*has not ended"):
        rig.read()
    rig.fill()
    assert rig.covered().all()


def test_an_interrupt_drops_the_work_and_leaves_the_device_usable(rig, monkeypatch):
    work = workers.Workers._work

    def interrupted(self, task, number, max_tasks):
        if number == 0:
            raise KeyboardInterrupt
        work(self, task, number, max_tasks)

    rig.load(rig.corners())
    rig.context.draw_instanced(6, 1 << 31)
    with monkeypatch.context() as patch:
        patch.setattr(workers.Workers, "_work", interrupted)
        with pytest.raises(KeyboardInterrupt):
            rig.context.finish()
    rig.fill((0.5, 0, 0, 1))
    assert (rig.read()[..., 0] == 0.5).all()


def test_queued_draws_finish_while_python_exits():
    environment = os.environ | {"EMBERFRAME_SOFT_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", AT_EXIT], cwd=ROOT, env=environment, capture_output=True, check=True)
    assert (done.stdout.strip(), done.stderr) == (b"800", b"")


def test_values_are_not_part_of_a_key(rig):
    counts, state = set(), rig.device.states.get(BlendDesc.of(Blend.BLEND_FACTOR, Blend.ZERO))
    for step in range(1, 4):
        rig.target(4 * step, 8, depth=Format.D24_UNORM_S8_UINT)
        rasterize(rig, depth_bias=step, front_counter_clockwise=step == 2)
        rig.context.om_set_blend_state(state, [step] * 4)
        rig.context.om_set_depth_stencil_state(None, step)
        rig.fill()
        assert (rig.read() == step).all()
        counts.add(len(rig.device.backend._routines))
    assert len(counts) == 1


def test_routines_are_bounded_and_go_with_the_device_as_its_threads_do(monkeypatch):
    loaded, load_code = [], routines.native.load
    monkeypatch.setattr(routines.native, "load", lambda *a, **k: loaded.append(load_code(*a, **k)) or loaded[-1])
    monkeypatch.setattr(routines, "MAX_ROUTINES", 6)
    monkeypatch.setenv("EMBERFRAME_SOFT_THREADS", "3")
    threads = set(threading.enumerate())
    with Device("soft") as device:
        rig = Rig(device)
        rig.target(200, 4)
        for x, technique in enumerate(["Paint", "Flat", "Facing", "Where"] * 2):
            rig.fill(technique=technique, rect=(x, 0, x + 1, 4))
            assert sum(not code._engine.closed for code in loaded) <= 6 + 5
        assert rig.covered().sum() == 32
        assert any(code._engine.closed for code in loaded)
        assert set(threading.enumerate()) - threads
    assert all(code._engine.closed for code in loaded)
    assert not set(threading.enumerate()) - threads


@pytest.mark.parametrize(("name", "text", "remedy"), [("LANES", "5", "4, 8, 16"), ("THREADS", "all", "1 to 16")])
def test_a_bad_setting_says_what_would_do(monkeypatch, name, text, remedy):
    monkeypatch.setenv(f"EMBERFRAME_SOFT_{name}", text)
    with pytest.raises(DriverError, match=f"EMBERFRAME_SOFT_{name} is '{text}'; use {remedy}"):
        Device("soft")
