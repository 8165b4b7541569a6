"""`apply_with` restores what it has seen before. That must equal setting it all, whatever has happened since."""

import random

import numpy as np
import pytest

from engine.d3d import Format, Texture2DDesc, Topology
from engine.d3d.errors import ReleasedError
from tests.d3d.rig import FLOAT4

TRIANGLES = Topology.TRIANGLE_LIST


def test_a_restored_block_draws_what_the_setters_draw(rig):
    device, context, effect, states = rig.device, rig.context, rig.effect, rig.device.states
    numbers = np.random.default_rng(0)
    rig.target(8, 8, depth=Format.D32_FLOAT)
    vertices = [
        rig.vertices(numbers.uniform(-2, 10, (12, 2)), numbers.random((12, 4)), numbers.random(12)) for _ in "ab"
    ]
    buffers = [device.create_vertex_buffer(each) for each in vertices]
    images = [device.create_texture2d(Texture2DDesc(2, 2, FLOAT4), numbers.random((2, 2, 4), "f4")) for _ in "ab"]
    passes = [effect.techniques[name].passes[0] for name in ("Paint", "Level")]
    fixed = [
        (states.alpha_blend, states.depth_none, states.cull_none),
        (states.additive, states.depth_default, states.cull_clockwise),
    ]
    disturbances = [
        lambda: context.ia_set_vertex_buffers(0, buffers[:1]),
        lambda: context.ia_set_primitive_topology(Topology.LINE_LIST),
        lambda: context.om_set_blend_state(states.opaque, sample_mask=0),
        lambda: context.rs_set_state(states.wireframe),
        lambda: context.ps_set_shader_resources(0, images[:1]),
        lambda: context.ps_set_samplers(0, [states.linear_clamp]),
        lambda: effect.apply("Paint"),
        lambda: context.read(rig.color),
        *[lambda: None] * 4,
    ]

    def pictures(apply):
        choose = random.Random(1).choice
        for _ in range(300):
            context.clear_render_target_view(rig.color, (0, 0, 0, 0))
            context.clear_depth_stencil_view(rig.depth)
            for _ in range(3):
                sampler, place = choose([states.point_wrap, states.linear_wrap]), (choose([0.3, 0.6]), 0.4, 0, 0)
                effect.update({"image": choose(images), "state": sampler, "place": place})
                choose(disturbances)()
                apply(choose(passes), (rig.layout, (choose(buffers),), None, TRIANGLES), choose(fixed))
                choose(disturbances)()
                context.draw(12)
            yield rig.read()

    def set_all(each, inputs, its_states):
        context.set_inputs(inputs)
        context.set_states(its_states)
        each.apply()

    expected = np.array(list(pictures(set_all)))
    np.testing.assert_array_equal(list(pictures(lambda each, *given: each.apply_with(*given))), expected)
    assert len(context.state_blocks) == 32
    assert expected.any(axis=(1, 2, 3)).mean() > 0.9


def test_a_block_does_not_outlive_its_buffer(rig):
    states = rig.device.states
    buffer = rig.device.create_vertex_buffer(rig.vertices(rig.corners()), "corners")
    given = (rig.layout, (buffer,), None, TRIANGLES), (states.opaque, states.depth_none, states.cull_none)
    paint = rig.effect.techniques["Paint"].passes[0]
    for _ in range(3):
        paint.apply_with(*given)
    buffer.release()
    rig.reset()
    with pytest.raises(ReleasedError, match="corners"):
        paint.apply_with(*given)
