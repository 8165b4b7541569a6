"""Shader constants and macros that depend only on the environment and the preset, cached until those change."""

from __future__ import annotations

from dataclasses import fields
from operator import attrgetter, is_
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from engine.base.arrays import Floats, unit
from engine.content.assets import Asset
from engine.render.arrays import Color, as_colors, to_linear
from engine.render.environment import Environment
from engine.render.gpu.macros import defines
from engine.render.material import Lighting, check_choice
from engine.render.passes.daylight import daylight
from engine.render.quality import Preset

_VALUES = attrgetter(*(field.name for field in fields(Environment)))
_COLORS_KEPT = 64
_IMMUTABLE = {float, int, bool, str, tuple, type(None)}


class EnvironmentConstants:
    def __init__(self, environment: Environment, preset: Preset, hdr: bool | None = None) -> None:
        """`hdr` overrides the choice of the scene's target, for views whose passes or output need one kind."""
        check_choice("lighting", environment.lighting, Lighting)
        self.preset = preset
        self._source = _snapshot(environment)
        self._linear_colors: dict[tuple[object, ...], tuple[float, ...]] = {}
        self._srgb = environment.srgb

        self.daylight = daylight(environment.time_of_day)
        given = environment.sun_direction
        self.sun_direction = glm.vec3(*(self.daylight.direction if given is None else unit(np.array(given))).tolist())
        self.has_shadows = environment.shadows and environment.shadow_distance > 0
        has_post = preset.hdr and (environment.tone_mapping or environment.antialiasing or environment.bloom > 0)
        self.is_hdr = has_post if hdr is None else hdr
        self.has_bloom = self.is_hdr and preset.hdr and environment.bloom > 0
        is_antialiased = self.is_hdr and preset.hdr and environment.antialiasing
        self.samples = preset.samples if is_antialiased else 1
        self.has_fxaa = is_antialiased and self.samples == 1
        self.output_defines = defines(
            HDR=self.is_hdr, TONE_MAPPING=environment.tone_mapping, NO_SRGB=not environment.srgb
        )
        """The macros for tone mapping and output encoding."""
        self.fog_defines = self.output_defines | defines(DISTANCE_FOG=environment.fog)
        self.shadow_defines = defines(
            SHADOW_CASCADES=len(preset.cascades) * self.has_shadows, SHADOW_TAPS=preset.shadow_taps * self.has_shadows
        )
        self.ambient_defines = defines(
            SKY_IMAGE=environment.sky_image is not None and environment.ambient_color is None
        )
        self.constants = {
            "_AmbientIntensity": environment.ambient_intensity,
            "_HasSky": environment.sky,
            "_CloudLight": self.daylight.cloud_light,
            "_CloudShade": self.daylight.cloud_shade,
            "_CloudCover": environment.clouds,
            "_Starlight": self.daylight.stars,
            "Wind": environment.wind,
            "Exposure": environment.exposure,
            "FogStart": environment.fog_start,
            "FogScale": 1 / max(environment.fog_end - environment.fog_start, 1e-6),
            **self._sun_and_sky(environment),
        }
        """Its part of the `Frame` buffer of frame.hlsli."""

    def matches(self, environment: Environment, preset: Preset) -> bool:
        is_untouched = all(map(is_, _VALUES(environment), self._source))  # only immutable values are kept as they are
        return preset is self.preset and (is_untouched or _snapshot(environment) == self._source)

    def linear_rgb(self, color: Color) -> tuple[float, ...]:
        """`linear`, for one colour that is asked for on every frame."""
        if (key := tuple(color)) not in self._linear_colors:
            if len(self._linear_colors) >= _COLORS_KEPT:
                self._linear_colors.clear()
            self._linear_colors[key] = tuple(self.linear(color)[:3].tolist())
        return self._linear_colors[key]

    def linear(self, colors: ArrayLike) -> Floats:
        """Convert a game's colours to the shaders' working space."""
        given = as_colors(colors)
        return to_linear(given) if self._srgb else given.copy()

    def _sun_and_sky(self, environment: Environment) -> dict[str, Any]:
        day = self.daylight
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


def _snapshot(environment: Environment) -> list[object]:
    """Vectors and arrays can be changed in place, so their numbers are copied."""
    return [
        value if type(value) in _IMMUTABLE else value.key if isinstance(value, Asset) else np.asarray(value).tolist()
        for value in _VALUES(environment)
    ]
