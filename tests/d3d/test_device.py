"""Lifetimes, several devices, the swap chain, and what reaches the driver."""

import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

from engine.base.errors import EngineError, FreedError
from engine.d3d import BufferDesc, Device, DriverError, Format, RasterizerDesc, SwapChain, Texture2DDesc, Viewport
from tests.d3d.rig import Rig
from tests.processes import usage


def test_a_driver_that_is_not_there():
    with pytest.raises(DriverError, match="did you mean 'soft'"):
        Device("sotf")


@pytest.mark.skipif(sys.platform != "linux", reason="hides Linux's EGL")
def test_with_no_opengl_the_package_is_named(monkeypatch):
    monkeypatch.setenv("GLCONTEXT_LINUX_LIBEGL", "libAbsent.so")
    with pytest.raises(DriverError, match=r"apt install libegl1.*or use the 'soft' driver"):
        Device("gl")


def test_leaks_are_listed_by_label():
    with Device("null") as device:
        texture = device.create_texture2d(Texture2DDesc(1, 1, label="grass"))
        device.create_shader_resource_view(texture)
        device.context.ps_set_shader_resources(0, [texture])
        device.create_buffer(BufferDesc(4))
        assert device.live_objects() == ["grass", "grass", "unnamed Buffer"]
        for _ in range(2):
            texture.release()
        assert device.live_objects() == ["unnamed Buffer"]


def test_a_shared_state_outlives_a_holder_that_releases_it(null):
    null.device.states.additive.release()
    null.context.om_set_blend_state(null.device.states.additive)
    assert null.device.states.additive.desc.render_target[0].blend_enable


def test_what_is_kept_from_a_released_device_is_named_and_harms_no_other(driver):
    with Device(driver) as old:
        kept, context, chain = old.create_buffer(BufferDesc(label="loot"), b"old"), old.context, SwapChain(old, (1, 1))
    with Device(driver) as new:
        same_name = new.create_buffer(BufferDesc(), b"new")
        for use, name in [
            (lambda: kept.size, "Buffer 'loot'"),
            (lambda: new.context.read(kept), "Buffer 'loot'"),
            (lambda: context.draw(3), "context"),
            (lambda: old.live_objects(), "the device"),
            (chain.read, "the device"),
        ]:
            with pytest.raises(FreedError, match=name):
                use()
        for thing in (kept, chain, old):
            thing.release()
        assert new.context.read(same_name).tobytes() == b"new"


def test_two_devices_take_turns(rig, driver):
    with Device(driver) as device:
        other = Rig(device)
        for each, value in ((rig, 1), (other, 10)):
            each.context.om_set_blend_state(each.device.states.additive)
            each.fill((value, 0, 0, 1))
        for each in (rig, other, rig):
            each.context.draw(6)
        assert (other.read()[0, 0, 0], rig.read()[0, 0, 0]) == (20, 3)
    rig.context.draw(6)
    assert rig.read()[0, 0, 0] == 4


def test_a_swap_chain_is_read_and_resized(rig):
    with SwapChain(rig.device, (3, 2)) as chain:
        rig.context.om_set_render_targets([chain.back_buffer])
        rig.fill((1, 0.2, 0, 1), rect=(0, 0, 4, 2))
        chain.present()
        np.testing.assert_array_equal(chain.read()[:, 0], np.uint8([(255, 51, 0, 255), (0, 0, 0, 0)]), strict=True)
        old = chain.back_buffer
        chain.resize((3, 2))
        assert chain.back_buffer is old
        chain.resize((0, 0))
        assert chain.read().shape == (1, 1, 4)
        with pytest.raises(FreedError, match="back buffer"):
            rig.context.draw(6)


def test_state_that_is_set_again_does_not_reach_the_driver(null):
    context, states = null.context, null.device.states
    null.load(null.corners())
    image = null.device.create_texture2d(Texture2DDesc(1, 1))
    null.device.backend.bind = bind = Mock()
    for _ in range(3):
        context.om_set_render_targets([null.color])
        context.om_set_blend_state(states.additive)
        context.om_set_depth_stencil_state(states.depth_none, 1)
        context.rs_set_state(states.cull_none)
        context.rs_set_viewports([Viewport(0, 0, 2, 2)])
        context.ia_set_input_layout(null.layout)
        context.ia_set_vertex_buffers(0, [null.buffer])
        null.effect.update({"image": image, "state": states.point_wrap})
        null.effect.apply("Sampled")
        context.draw(6)
    assert (bind.call_count, context.draw_calls) == (1, 3)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_two_hundred_devices_leave_nothing_behind(driver):
    def cycle(count):
        for _ in range(count):
            with Device(driver) as device:
                rig = Rig(device)
                rig.target(256, 256, depth=Format.D32_FLOAT)
                rig.fill()
                assert rig.covered().all()
        return usage()

    (early, *counts), (late, *late_counts) = cycle(20), cycle(180)
    assert late < early * 1.05
    assert late_counts == counts


def test_a_state_that_is_in_force_cannot_be_set_again_once_it_is_released(null):
    state = null.device.create_rasterizer_state(RasterizerDesc())
    null.context.rs_set_state(state)
    state.release()
    with pytest.raises(FreedError, match="RasterizerState"):
        null.context.rs_set_state(state)


@pytest.mark.parametrize(
    "use",
    [
        lambda rig: rig.device.create_buffer(BufferDesc(16)),
        lambda rig: rig.context.draw(6),
        lambda rig: rig.context.finish(),
        lambda rig: rig.context.read(rig.buffer),
        Rig.read,
    ],
)
def test_another_thread_is_refused(null, use):
    null.load(null.corners())
    with ThreadPoolExecutor(1, "loader") as pool, pytest.raises(EngineError, match=r"belongs to .*, not to 'loader_0'"):
        pool.submit(use, null).result()
