"""What all the passes of one frame share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.render.arrays import Floats, to_linear, unit
from engine.render.draw_list import DrawList
from engine.render.gpu.shader_library import Defines, defines
from engine.render.material import Lighting, check_choice
from engine.render.passes.culling import frustum_planes, spheres_inside
from engine.render.passes.daylight import daylight
from engine.render.quality import Preset

FINE_TRIANGLE = 3.0
"""Up to this size, in metres, light and fog may be worked out at a triangle's corners."""


class Frame:
    def __init__(self, draw: DrawList, preset: Preset, size: tuple[int, int]) -> None:
        self.draw = draw
        self.preset = preset
        self.size = size
        self.environment = environment = draw.environment
        check_choice("lighting", environment.lighting, Lighting)

        self.view = np.array(draw.view.view, np.float32)
        self.projection = np.array(draw.view.projection, np.float32)
        self.view_projection = self.projection @ self.view
        self.planes = frustum_planes(self.view_projection)
        self.eye = np.array(draw.view.position, np.float32)
        self.right, self.up, self.forward = self.view[:3, :3]
        self.is_perspective = bool(self.projection[3, 2])

        self.daylight = daylight(environment.time_of_day)
        given = environment.sun_direction
        self.sun_direction = self.daylight.direction if given is None else unit(np.array(given))
        self.has_shadows = environment.shadows and environment.shadow_distance > 0
        self.is_hdr = preset.hdr and (environment.tone_mapping or environment.antialiasing or environment.bloom > 0)
        self.film = defines(HDR=self.is_hdr, TONE_MAPPING=environment.tone_mapping, NO_SRGB=not environment.srgb)
        """The macros that say how light becomes a pixel."""
        self.air = self.film | defines(DISTANCE_FOG=environment.fog)
        self._lights = defines(POINT_LIGHTS=bool(draw.lights))
        if self.has_shadows:
            self._lights |= defines(SHADOW_CASCADES=len(preset.cascades), SHADOW_TAPS=preset.shadow_taps)

    def lit(self, lighting: Lighting, *, is_fine: bool = False) -> Defines:
        """The macros for a surface that is lit in this way. `is_fine` says that its triangles are all small."""
        macros = self.air | _LIGHTINGS[lighting]
        if is_fine and lighting == "lambert" and self.preset.thrifty:
            macros |= VERTEX_LIGHT
        return macros if lighting == "unlit" else macros | self._lights

    def linear(self, colors: ArrayLike) -> Floats:
        """Turn colours as a game gives them into those that shaders work with."""
        return to_linear(colors) if self.environment.srgb else np.array(colors, np.float32)

    def depths(self, points: Floats) -> Floats:
        """How far before the camera [3, n] points lie."""
        result: Floats = self.forward @ points + self.view[2, 3]
        return result

    def pixels_per_metre(self, distances: Floats) -> Floats:
        """How large things appear at these distances from the camera."""
        depth_divisor = np.maximum(self.projection[3, 2] * distances + self.projection[3, 3], 1e-6)
        result: Floats = self.projection[1, 1] * self.size[1] / 2 / depth_divisor
        return result

    def constants(self) -> dict[str, Any]:
        """The `Frame` buffer of frame.hlsli, but for the shadow's part."""
        environment = self.environment
        return {
            "ViewProjection": self.view_projection,
            "CameraPosition": self.eye,
            "Time": self.draw.time,
            "Resolution": self.size,
            "Wind": environment.wind,
            "Exposure": environment.exposure,
            "FogStart": environment.fog_start,
            "FogScale": 1 / max(environment.fog_end - environment.fog_start, 1e-6),
            **self._sun_and_sky(),
            **self._point_lights(),
        }

    def _sun_and_sky(self) -> dict[str, Any]:
        environment, day = self.environment, self.daylight
        sun, above, below, horizon, haze = day.sun, day.sky_light, day.ground_light, day.horizon, day.haze
        if environment.sun_color is not None:
            sun = self.linear(environment.sun_color)[:3]
        if environment.ambient_color is not None:
            above = below = self.linear(environment.ambient_color)[:3]
        if environment.fog_color is not None or not environment.sky:
            fog_color = environment.background if environment.fog_color is None else environment.fog_color
            horizon, haze = self.linear(fog_color)[:3], np.zeros(3, np.float32)
        return {
            "SunDirection": self.sun_direction,
            "SunColor": sun * environment.sun_intensity,
            "SkyLight": above * environment.ambient_intensity,
            "GroundLight": below * environment.ambient_intensity,
            "ZenithColor": day.zenith if environment.sky else above * environment.ambient_intensity,
            "HorizonColor": horizon,
            "HazeColor": haze,
        }

    def _point_lights(self) -> dict[str, Any]:
        if not self.draw.lights:
            return {"LightCount": 0}
        positions, colors, radii, intensities = (np.concatenate(field) for field in zip(*self.draw.lights, strict=True))
        seen = np.flatnonzero(spheres_inside(self.planes, positions.T, radii) & (radii > 0))
        if not len(seen):
            return {"LightCount": 0}
        gaps = np.linalg.norm(positions[seen] - self.eye, axis=1) - radii[seen]
        kept = seen[np.argsort(gaps, kind="stable")[: self.preset.lights]]
        return {
            "LightCount": len(kept),
            "LightPlaces": np.column_stack((positions[kept], 1 / radii[kept] ** 2)),
            "LightColors": self.linear(colors[kept]) * intensities[kept, None],
        }


VERTEX_LIGHT = defines(VERTEX_LIGHT=True)
_LIGHTINGS: dict[Lighting, Defines] = {
    "pbr": defines(LIGHTING_PBR=True),
    "lambert": defines(),
    "toon": defines(LIGHTING_TOON=True),
    "unlit": defines(LIGHTING_UNLIT=True),
}
