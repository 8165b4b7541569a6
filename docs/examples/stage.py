"""What several examples need: a cube, a camera, and targets to draw on."""

import numpy as np
from pyglm import glm

from engine import BasicEffect
from engine.d3d import Bind, Format, InputElement, SwapChain, Texture2DDesc

SIZE = (256, 256)
SKY = (0.1, 0.15, 0.25, 1)


def bind_cube(device):
    """Bind a cube from -1 to 1, with 36 indices."""
    vertices = []
    for normal in (*np.eye(3), *-np.eye(3)):
        up = np.array([0, 0, 1] if normal[1] else [0, 1, 0])
        right = np.cross(normal, up)
        vertices += [[*normal + (2 * u - 1) * right + (1 - 2 * v) * up, *normal, u, v] for v in (0, 1) for u in (0, 1)]
    indices = np.arange(0, 24, 4)[:, None] + (0, 1, 2, 2, 1, 3)
    elements = [
        InputElement("POSITION", Format.R32G32B32_FLOAT),
        InputElement("NORMAL", Format.R32G32B32_FLOAT),
        InputElement("TEXCOORD", Format.R32G32_FLOAT),
    ]
    device.context.ia_set_input_layout(device.create_input_layout(elements))
    device.context.ia_set_vertex_buffers(0, [device.create_vertex_buffer(np.float32(vertices))])
    device.context.ia_set_index_buffer(device.create_index_buffer(np.uint16(indices)), Format.R16_UINT)


def lit_effect(device, eye=(3, 2.5, -4)):
    effect = BasicEffect(device)
    effect.enable_default_lighting()
    effect.view = glm.lookAtLH(eye, (0, 0, 0), (0, 1, 0))
    effect.projection = glm.perspectiveLH_ZO(glm.radians(45), SIZE[0] / SIZE[1], 0.1, 100)
    return effect


def begin_frame(device):
    """Make, clear and bind a back buffer and a depth-stencil buffer."""
    swap_chain = SwapChain(device, SIZE)
    depth = device.create_texture2d(Texture2DDesc(*SIZE, Format.D24_UNORM_S8_UINT, Bind.DEPTH_STENCIL))
    device.context.clear_render_target_view(swap_chain.back_buffer, SKY)
    device.context.clear_depth_stencil_view(depth)
    device.context.om_set_render_targets([swap_chain.back_buffer], depth)
    return swap_chain
