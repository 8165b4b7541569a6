"""What all the passes of one frame share."""

from __future__ import annotations

from typing import Any

from pyglm import glm

from engine.render.draw_list import DrawList
from engine.render.gpu.macros import Defines, defines
from engine.render.material import Lighting
from engine.render.passes.culling import as_rows
from engine.render.passes.environment_constants import EnvironmentConstants
from engine.render.view import frustum_planes

FINE_TRIANGLE = 3.0
"""Triangles up to this size, in metres, may be lit and fogged per vertex."""


class Frame:
    def __init__(self, draw: DrawList, derived: EnvironmentConstants, size: tuple[int, int]) -> None:
        self.draw = draw
        self.size = size
        self.environment = draw.environment
        self.is_srgb = bool(draw.environment.srgb)
        self.derived = derived
        self.preset = derived.preset
        self.linear = derived.linear

        self.projection = draw.view.projection
        self.view_projection = self.projection * draw.view.view
        self.frustum = frustum_planes(self.view_projection)
        self.planes = as_rows(self.frustum)
        self.eye = glm.vec3(draw.view.position)
        across, upwards, ahead = (glm.row(draw.view.view, n) for n in range(3))
        self.right, self.up, self.forward = across.xyz, upwards.xyz, ahead.xyz
        self.axes = as_rows([across, upwards, ahead])
        """Right, up and forward as planes through the camera. The last one measures depth."""
        self.is_perspective = bool(self.projection[2, 3])
        self._lights = derived.shadow_defines | _POINT_LIGHTS if draw.lights else derived.shadow_defines
        self.has_even_light = not draw.lights and not draw.environment.fog
        self.style = derived.fog_defines, self._lights, draw.environment.lighting
        """The frame's part of the key that selects a model's shader."""

    def lit(self, lighting: Lighting, *, is_fine: bool = False) -> Defines:
        """The macros for a surface that is lit in this way. `is_fine` says that its triangles are all small."""
        macros = self.derived.fog_defines | _LIGHTINGS[lighting]
        if is_fine and lighting == "lambert" and self.preset.vertex_lighting:
            macros |= VERTEX_LIGHT
        return macros if lighting == "unlit" else macros | self._lights

    def width_of(self, pixels: float) -> tuple[float, float]:
        """The world size of that many pixels, as a slope by depth and a constant."""
        scale = 2 * pixels / (abs(self.projection[1, 1]) * self.size[1])
        return scale * self.projection[2, 3], scale * self.projection[3, 3]

    def constants(self) -> dict[str, Any]:
        """The camera's part of the `Frame` buffer of frame.hlsli."""
        return {
            "ViewProjection": self.view_projection,
            "CameraPosition": self.eye,
            "Time": self.draw.time,
            "Resolution": self.size,
        }


VERTEX_LIGHT = defines(VERTEX_LIGHT=True)
_POINT_LIGHTS = defines(POINT_LIGHTS=True)
_LIGHTINGS: dict[Lighting, Defines] = {
    "pbr": defines(LIGHTING_PBR=True),
    "lambert": defines(),
    "toon": defines(LIGHTING_TOON=True),
    "unlit": defines(LIGHTING_UNLIT=True),
}
