"""A compute shader moves sparks, and a vertex shader reads the same buffer to draw them. Needs OpenGL 4.3."""

from pathlib import Path

import numpy as np
from PIL import Image

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Effect, SwapChain, Topology

COUNT = 4096
START = np.random.default_rng(1).normal((0, -0.9, 0, 2.4), (0, 0, 0.3, 0.3), (COUNT, 4)).astype(np.float32)

with Device() as device:
    context = device.context
    swap_chain = SwapChain(device, (256, 256))
    context.clear_render_target_view(swap_chain.back_buffer, (0, 0, 0, 1))
    context.om_set_render_targets([swap_chain.back_buffer])
    context.ia_set_primitive_topology(Topology.POINT_LIST)

    desc = BufferDesc(bind_flags=Bind.UNORDERED_ACCESS | Bind.SHADER_RESOURCE, structure_byte_stride=16)
    particles = device.create_buffer(desc, START)
    effect = Effect(device, shader.compile_effect(Path(__file__).with_suffix(".fx")))
    effect["moving"] = effect["shown"] = particles

    for step in range(60):
        effect.apply("Move")
        context.dispatch(COUNT // 64)
        if step % 10 == 9:
            effect.apply("Show")
            context.draw(COUNT)

    end = context.read(particles).view(np.float32).reshape(COUNT, 4)
    Image.fromarray(swap_chain.read()).save("compute_particles.png")
