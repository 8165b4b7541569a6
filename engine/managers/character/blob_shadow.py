"""Blob shadows: a soft disc on the floor under a character, which shows a player where a jump will land."""

from functools import cache

import numpy as np
from pyglm import glm

from engine.content.assets import Asset
from engine.content.image import Image
from engine.render.draw_list import DrawList

_DEPTH, _SINK = 0.7, 0.15  # the decal's box lies mostly under the floor, so that it darkens little of the feet
_OPACITY = 0.62


def draw_blob_shadow(draw: DrawList, floor: glm.vec3, diameter: float) -> None:
    box = glm.translate(floor - glm.vec3(0, _SINK, 0)) * glm.scale(glm.vec3(diameter, _DEPTH, diameter))
    draw.decal(_disc(), box)


@cache
def _disc() -> Asset[Image]:
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    pixels = np.zeros((64, 64, 4), np.uint8)
    pixels[..., 3] = 255 * _OPACITY * np.clip((1 - np.hypot(x, y)) * 4, 0, 1)
    return Asset.of(Image.from_pixels(pixels), "blob shadow")
