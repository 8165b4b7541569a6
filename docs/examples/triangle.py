"""One triangle, with every step spelt out as in Direct3D 11."""

from pathlib import Path

import numpy as np
from PIL import Image

from engine import shader
from engine.d3d import Bind, BufferDesc, Device, Format, InputElement, SwapChain, Topology, Usage, Viewport

SOURCE = Path(__file__).with_suffix(".hlsl")
VERTICES = np.array([[0, 0.8, 1, 0, 0], [0.8, -0.8, 0, 1, 0], [-0.8, -0.8, 0, 0, 1]], np.float32)  # clockwise

with Device() as device:
    context = device.context
    swap_chain = SwapChain(device, (256, 256))

    vertex_shader = device.create_vertex_shader(shader.compile_file(SOURCE, "vertex_main", "vs"))
    pixel_shader = device.create_pixel_shader(shader.compile_file(SOURCE, "pixel_main", "ps"))
    layout = device.create_input_layout(
        [InputElement("POSITION", Format.R32G32_FLOAT), InputElement("COLOR", Format.R32G32B32_FLOAT)]
    )
    vertices = device.create_buffer(BufferDesc(VERTICES.nbytes, Bind.VERTEX_BUFFER, Usage.IMMUTABLE), VERTICES)
    target = device.create_render_target_view(swap_chain.back_buffer)

    context.clear_render_target_view(target, (0, 0, 0, 1))
    context.om_set_render_targets([target])
    context.rs_set_viewports([Viewport(0, 0, 256, 256)])
    context.ia_set_input_layout(layout)
    context.ia_set_vertex_buffers(0, [vertices], strides=[20], offsets=[0])
    context.ia_set_primitive_topology(Topology.TRIANGLE_LIST)
    context.vs_set_shader(vertex_shader)
    context.ps_set_shader(pixel_shader)
    context.draw(3)

    swap_chain.present()
    Image.fromarray(swap_chain.read()).save("triangle.png")
