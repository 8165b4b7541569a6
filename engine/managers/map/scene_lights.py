"""A glTF scene's lights, about as bright as Blender shows them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from engine.base.color import encode_srgb
from engine.content.model import ModelLight
from engine.managers.world.light import Light

if TYPE_CHECKING:
    from engine.base.arrays import Floats
    from engine.render.draw_list import DrawList

_LUX_OF_WHITE = 683 * math.pi  # under which Blender shows a white, matt surface as 1
# Our falloff ends at a radius. With these it stays within half again of the inverse square, from a fifth of the radius
# to three quarters.
_BRIGHTNESS_AT_THE_RADIUS, _INTENSITY = 0.04, 0.8


class SceneLight(Light):
    """A node that is a light. As in glTF, it shines along its -z."""

    def submit_light(self, draw: DrawList, matrix: Floats) -> None:
        super().submit_light(draw, matrix * (1, 1, -1, 1))


def light_settings(light: ModelLight, reach: float | None) -> dict[str, float | None]:
    """`reach` takes the place of the range that the file gives."""
    natural = math.sqrt(light.intensity / _LUX_OF_WHITE / _BRIGHTNESS_AT_THE_RADIUS)
    radius = min(natural, reach or light.range or math.inf)
    intensity = _INTENSITY * (natural / radius) ** 2 if radius else 0.0
    return {
        "radius": radius,
        "intensity": intensity,
        "cone": max(light.outer_cone, 1e-3) if light.kind == "spot" else None,
    }


def light_color(light: ModelLight) -> tuple[float, ...]:
    """In sRGB, as the engine's colours are; glTF's are linear. A sun's includes its strength."""
    strength = light.intensity / _LUX_OF_WHITE if light.kind == "directional" else 1
    return tuple(encode_srgb(np.multiply(light.color, strength)).tolist())
