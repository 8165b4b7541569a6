"""A lit cube with a mipmapped texture, drawn by BasicEffect."""

import numpy as np
from PIL import Image
from stage import begin_frame, bind_cube, lit_effect

from engine.d3d import Device, Texture2DDesc

row, column = np.mgrid[:64, :64] // 16
TEXELS = np.uint8([(240, 130, 30, 255), (250, 245, 230, 255)])[(row + column) % 2]

with Device() as device:
    swap_chain = begin_frame(device)
    bind_cube(device)

    effect = lit_effect(device)
    effect.texture = device.create_texture2d(Texture2DDesc(64, 64, mip_levels=0), TEXELS)
    effect.sampler = device.states.anisotropic_clamp
    effect.apply()
    device.context.draw_indexed(36)

    Image.fromarray(swap_chain.read()).save("textured_cube.png")
