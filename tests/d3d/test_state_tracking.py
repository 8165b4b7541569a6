"""Context and driver both skip work that they believe is done. No draw may depend on what came before it."""

import random

import numpy as np
import pytest

from engine.d3d import (
    BlendDesc,
    BufferDesc,
    ColorWrite,
    DepthStencilDesc,
    DepthStencilOpDesc,
    Device,
    Format,
    RasterizerDesc,
    Rect,
    RenderTargetBlendDesc,
    ShaderResourceViewDesc,
    StencilOp,
    Texture2DDesc,
    Topology,
    Viewport,
)
from tests.d3d.rig import FLOAT4, Rig

COUNTING = DepthStencilOpDesc(stencil_pass_op=StencilOp.INCR)
RED_ONLY = BlendDesc((RenderTargetBlendDesc(render_target_write_mask=ColorWrite.RED),))


class Stage(Rig):
    """Has three choices for each part of the pipeline."""

    def __init__(self, device):
        super().__init__(device)
        self.target(16, 16, depth=Format.D24_UNORM_S8_UINT)
        numbers, context, states = np.random.default_rng(0), self.context, device.states
        vertices = [
            self.vertices(numbers.uniform(-4, 20, (24, 2)), numbers.random((24, 4)), numbers.random(24))
            for _ in range(3)
        ]
        buffers = [device.create_vertex_buffer(each) for each in vertices]
        indices = device.create_index_buffer(numbers.integers(0, 16, 24).astype("u2"))
        self.image = device.create_texture2d(Texture2DDesc(4, 4, FLOAT4, mip_levels=0), numbers.random(64, "f4"))
        mip = device.create_shader_resource_view(self.image, ShaderResourceViewDesc(1, 1))
        rasterizers = [states.cull_none, states.cull_clockwise, states.get(RasterizerDesc(scissor_enable=True))]
        stencil = states.get(DepthStencilDesc(stencil_enable=True, front_face=COUNTING, back_face=COUNTING))
        self.effect["planes"] = [(1, 0, 0, 0.3), (0, 1, 0, 0.3)]
        self.parts = [
            (lambda each: context.ia_set_vertex_buffers(0, [each]), buffers),
            (lambda offset: context.ia_set_index_buffer(indices, Format.R16_UINT, offset), [0, 2, 6]),
            (context.ia_set_primitive_topology, [Topology.TRIANGLE_LIST, Topology.TRIANGLE_STRIP, Topology.LINE_LIST]),
            (context.rs_set_state, rasterizers),
            (context.rs_set_viewports, [[], [Viewport(2, 3, 9, 9)], [Viewport(0, 0, 16, 16, 0, 0.5)]]),
            (context.rs_set_scissor_rects, [[], [Rect(0, 0, 8, 12)], [Rect(5, 5, 16, 16)]]),
            (context.om_set_blend_state, [None, states.additive, states.get(RED_ONLY)]),
            (context.om_set_depth_stencil_state, [states.depth_none, states.depth_read, stencil]),
            (
                lambda each: context.om_set_render_targets(*each),
                [([self.color], self.depth), ([self.color], None), ([], self.depth)],
            ),
            (lambda each: self.effect.update({"image": each}), [self.image, mip, self.image]),
            (lambda each: self.effect.update({"state": each}), [None, states.point_wrap, states.linear_wrap]),
            (self.effect.apply, ["Sampled", "Counted", "Clipped"]),
            (
                lambda draw: draw(),
                [lambda: context.draw(9, 3), lambda: context.draw_indexed(12), lambda: context.draw_indexed(9, 3, 5)],
            ),
        ]

    def play(self, choices):
        for (use, options), choice in zip(self.parts, choices, strict=True):
            use(options[choice])

    def disturb(self, chance):
        """Do something that changes OpenGL's state, but not the picture."""
        with (
            self.device.create_texture2d(self.color.desc)
            if chance < 0.5
            else self.device.create_buffer(BufferDesc(4)) as spare
        ):
            if chance < 0.25:
                self.context.copy_resource(spare, self.color)

    def picture(self):
        return self.context.read(self.color), self.context.read(self.depth)


@pytest.mark.slow
def test_a_run_of_draws_gives_what_each_gives_on_a_new_device(driver):
    chance = random.Random(1)
    with Device(driver) as device:
        old = Stage(device)
        choices, expected = [0] * len(old.parts), old.picture()
        for _ in range(25):
            run = []
            for _ in range(4):
                choices = [chance.randrange(3) if chance.random() < 0.2 else choice for choice in choices]
                run.append(choices)
                old.play(choices)
                if chance.random() < 0.2:
                    old.disturb(chance.random())
            for step in run:
                with Device(driver) as fresh:
                    new = Stage(fresh)
                    new.context.update_subresource(new.color, expected[0])
                    new.context.update_subresource(new.depth, expected[1])
                    new.play(step)
                    expected = new.picture()
            for actual, wanted in zip(old.picture(), expected, strict=True):
                np.testing.assert_array_equal(actual, wanted)
        assert len(np.unique(expected[0])) > 100
