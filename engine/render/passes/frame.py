"""What all the passes of one view share."""

from __future__ import annotations

from typing import Any

from pyglm import glm

from engine.render.draw_list import DrawList
from engine.render.draw_views import CameraItem, CustomItem, PostItem
from engine.render.gpu.macros import NO_DEFINES, Defines, defines
from engine.render.material import Lighting
from engine.render.passes.culling import as_rows
from engine.render.passes.environment_constants import EnvironmentConstants
from engine.render.view import frustum_planes, oblique_projection

FINE_TRIANGLE = 3.0
"""Triangles up to this size, in metres, may be lit and fogged per vertex."""


class Frame:
    def __init__(
        self,
        draw: DrawList,
        camera: CameraItem,
        env_constants: EnvironmentConstants,
        size: tuple[int, int],
        light_defines: Defines = NO_DEFINES,
    ) -> None:
        """`size` is that of the scene's target: the viewport's, times the render scale."""
        self.draw = draw
        self.camera = camera
        self.view = view = camera.view
        self.size = size
        self.layers = self.caster_layers = camera.layers
        self.slot = 0
        """Its index among the frame's views, which keys the state that it keeps between frames."""
        self.overlays: list[Frame] = []
        """Views with no background, which are drawn into this one's targets."""
        self.posts: list[PostItem | CustomItem] = []
        self.environment = camera.environment or draw.environment
        self.is_srgb = bool(draw.environment.srgb)
        self.env_constants = env_constants
        self.preset = env_constants.preset
        self.linear = env_constants.linear

        self.projection = oblique_projection(view)
        self.view_projection = self.projection * view.view
        self.frustum = frustum_planes(self.view_projection)
        self.planes = as_rows(self.frustum)
        self.eye = glm.vec3(view.position)
        across, upwards, ahead = (glm.row(view.view, n) for n in range(3))
        self.right, self.up, self.forward = across.xyz, upwards.xyz, ahead.xyz
        self.axes = as_rows([across, upwards, ahead])
        """Right, up and forward as planes through the camera. The last one measures depth."""
        self.is_perspective = bool(self.projection[2, 3])
        self.is_mirrored = glm.determinant(view.view) < 0
        self.light_defines = light_defines
        self._lights = env_constants.shadow_defines | env_constants.ambient_defines | light_defines
        self.has_uniform_lighting = not light_defines and not self.environment.fog
        self.variant_key = env_constants.fog_defines, self._lights, self.environment.lighting
        """The view's part of the key that selects a model's shader."""

    def lit(self, lighting: Lighting, *, small_triangles: bool = False) -> Defines:
        """The macros for a surface that is lit in this way. `small_triangles` says that its triangles are all small."""
        macros = self.env_constants.fog_defines | _LIGHTINGS[lighting]
        if (
            small_triangles
            and lighting == "lambert"
            and self.preset.vertex_lighting
            and self._lights.isdisjoint(_PER_PIXEL_LIGHTS)
        ):
            macros |= VERTEX_LIGHT
        return macros if lighting == "unlit" else macros | self._lights

    def pixel_footprint(self, pixels: float) -> tuple[float, float]:
        """The world size of that many pixels, as a slope by depth and a constant."""
        scale = 2 * pixels / (abs(self.projection[1, 1]) * self.size[1])
        return scale * self.projection[2, 3], scale * self.projection[3, 3]

    def constants(self) -> dict[str, Any]:
        """The camera's part of the `_View` buffer of frame.hlsli."""
        return {
            "ViewProjection": self.view_projection,
            "_ClipToView": glm.inverse(self.projection),
            "_ViewToWorld": glm.inverse(self.view.view),
            "CameraPosition": self.eye,
            "_Handedness": -1.0 if self.is_mirrored else 1.0,
            "Resolution": self.size,
        }


PROBES = defines(PROBES=True)
VERTEX_LIGHT = defines(VERTEX_LIGHT=True)
# Spot cones and shadows have edges that vertex lighting would miss.
_PER_PIXEL_LIGHTS = defines(SPOT_LIGHTS=True, LIGHT_SHADOW_TAPS=1)
_LIGHTINGS: dict[Lighting, Defines] = {
    "pbr": defines(LIGHTING_PBR=True),
    "lambert": defines(),
    "toon": defines(LIGHTING_TOON=True),
    "unlit": defines(LIGHTING_UNLIT=True),
}
