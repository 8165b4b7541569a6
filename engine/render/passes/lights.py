"""Point and spot lights. A few plain ones are constants; otherwise they are clustered.

The clusters are cubes in world space rather than slices of the view's frustum, so they also serve vertices that lie
outside it, as the low preset's vertex lighting needs.
"""

from __future__ import annotations

import numpy as np

from engine.base.arrays import Floats
from engine.d3d import Format
from engine.render.draw_list import DrawList
from engine.render.gpu.macros import NO_DEFINES, Defines, defines
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import DataTexture
from engine.render.passes.context import PassContext
from engine.render.passes.frame import Frame
from engine.render.passes.light_kernels import (
    COLOR,
    GAP,
    HAS_SHADOW,
    POSITION,
    RADIUS,
    ROW,
    SHADER_FLOATS,
    add_visible,
    fill_clusters,
)
from engine.render.passes.models import ModelPass
from engine.render.passes.shadow_atlas import ShadowAtlas
from engine.render.quality import Preset

_POINT_LIGHTS = defines(POINT_LIGHTS=True)
_MAX_UNCLUSTERED = 8  # as frame.hlsli has it
_OMNI_COSINES = np.array([(-3, -2)], np.float32)  # the cosines of a point light
_CONE_FRACTIONS = np.array((0.5, 0.4), np.float32)  # a spot fades over the outer fifth of its cone
_CELLS_PER_RADIUS = 2.5, 8  # fewer lights get finer cells
_TARGET_ENTRIES = 16_000
_MAX_SIDES = 64, 8, 64  # cells
_MAX_EXTENT = 1 << 20  # cells; floats must count them exactly
_MAX_ENTRIES = 1 << 20


def light_defines(draw: DrawList, preset: Preset) -> Defines:
    """They follow what was submitted and not what is in view, so that turning the camera compiles nothing."""
    if not draw.lights:
        return NO_DEFINES
    has_shadows, has_spots = any(batch.shadow for batch in draw.lights), any(len(batch.cones) for batch in draw.lights)
    if not (has_shadows or has_spots) and sum([len(batch.positions) for batch in draw.lights]) <= _MAX_UNCLUSTERED:
        return _POINT_LIGHTS
    return defines(
        CLUSTERED_LIGHTS=1, SPOT_LIGHTS=has_spots, LIGHT_SHADOW_TAPS=has_shadows * min(preset.shadow_taps, 2)
    )


class LightPass(ResourceOwner):
    def __init__(self, gpu: PassContext, models: ModelPass) -> None:
        super().__init__(gpu.device)
        self.atlas = self.own(ShadowAtlas(gpu, models))
        self._shaders = gpu.shaders
        self._lights = self.own(DataTexture(gpu.device, Format.R32G32B32A32_FLOAT, "lights"))
        self._clusters = self.own(DataTexture(gpu.device, Format.R32_FLOAT, "light clusters"))
        self._ends, self._entries = np.zeros(0, np.int32), np.zeros(0, np.float32)

    def prepare(self, frame: Frame) -> None:
        """Give the shaders the lights that reach into a view. This may draw shadows, and so change the view."""
        if not frame.draw.lights:
            return
        lights = _visible(frame)
        if frame.light_defines >= _POINT_LIGHTS:
            arrays = {"_LightPositions": lights[:, POSITION], "LightColors": lights[:, COLOR]} if len(lights) else {}
            self._shaders.set_constants("_Lights", {"LightCount": len(lights), **arrays})
            return
        if any(batch.shadow for batch in frame.draw.lights):
            casters = np.flatnonzero(lights[:, HAS_SHADOW])
            self.atlas.update(frame, lights, casters[lights[casters, GAP].argsort(kind="stable")].tolist())
        self._shaders.share("_LightTable", self._lights.write(lights[:, :SHADER_FLOATS].reshape(-1, 4)))
        self._shaders.share("_Clusters", self._clusters.write(self._cluster(lights)))

    def _cluster(self, lights: Floats) -> Floats:
        if not len(self._ends):
            self._ends, self._entries = np.empty(np.prod(_MAX_SIDES) + 1, np.int32), np.empty(_MAX_ENTRIES, np.float32)
        if not len(lights):
            self._shaders.set_constants("_Lights", {"_ClusterExtent": (0, 0, 0)})
            return np.zeros(2, np.float32)
        centres, radii = lights[:, :3], lights[:, RADIUS, None]
        low = (centres - radii).min(axis=0)
        size = (centres + radii).max(axis=0) - low
        median_radius = np.partition(radii[:, 0], len(radii) // 2)[len(radii) // 2]
        cells_per_radius = min(
            max((_TARGET_ENTRIES / 4 / len(lights)) ** (1 / 3), _CELLS_PER_RADIUS[0]), _CELLS_PER_RADIUS[1]
        )
        scale = min(cells_per_radius / float(median_radius), _MAX_EXTENT / float(size.max()))
        while True:
            extent = [int(length * scale) + 1 for length in size.tolist()]
            sides = [min(1 << (cells - 1).bit_length(), most) for cells, most in zip(extent, _MAX_SIDES, strict=True)]
            grid = np.array((*low, scale), np.float32)
            length = fill_clusters(lights, grid, np.array(sides, np.int32), self._ends, self._entries)
            if length >= 0:
                break
            if extent == [1, 1, 1]:  # over a million lights in view
                self._entries = np.empty(8 * len(self._entries), np.float32)
            scale /= 2
        constants = {"_ClusterGrid": grid, "_ClusterExtent": tuple(extent), "_ClusterSides": tuple(sides)}
        self._shaders.set_constants("_Lights", constants)
        return self._entries[:length]


def _visible(frame: Frame) -> Floats:
    table = np.empty((sum([len(batch.positions) for batch in frame.draw.lights]), ROW), np.float32)
    eye, count = np.asarray(frame.eye), 0
    for *point_light, directions, cones, shadow in frame.draw.lights:
        cosines = np.cos(cones[:, None] * _CONE_FRACTIONS) if len(cones) else _OMNI_COSINES
        count = add_visible(table, count, *point_light, directions, cosines, shadow, frame.planes, eye, frame.is_srgb)
    return table[:count]
