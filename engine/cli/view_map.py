"""The scene in which `view` shows a map, framed whole."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from pyglm import glm

from engine.base.limits import MAP_CELLS
from engine.content.search_path import Source
from engine.content.tiled import read_map
from engine.content.tiled.picture import painted_cells
from engine.managers.camera.lens import Lens
from engine.managers.camera.rigs import Shot, heading
from engine.managers.map.map_file import MapFile, convert
from engine.managers.map.tiled_objects import is_painted
from engine.managers.scene import Scene
from engine.render.draw_list import DrawList
from engine.render.environment import Environment
from engine.render.material import Material

_MARGIN = 1.04
_STRAIGHT_DOWN = math.pi / 2
_SLANTED = math.radians(50)
_PROP_HEIGHT = 4.0  # the room that is left above the ground


def read_framed(source: Source) -> MapFile:
    """Keep only the part of a map that shows something, and move it to the origin.

    Neither empty margins nor the place of an infinite map's chunks can then change a pixel.
    """
    tiled = read_map(source)
    is_landscape = any(tiled.properties.get(name) for name in ("height_map", "splat_map", "ground_0"))
    left, top, right, bottom = cells = (not is_landscape and painted_cells(tiled, is_painted)) or tiled.cells
    MAP_CELLS.check((right - left) * (bottom - top), source.path)
    return convert(tiled, cells, origin=(left, bottom))


class MapView(Scene):
    """A flat map is seen from above in its own colours, as in Tiled. One with hills or props is lit and seen aslant."""

    def __init__(self, path: Path, interactive: bool = False) -> None:
        self._path = path
        self._interactive = interactive

    def enter(self) -> None:
        owner = self.owner
        level = owner.data.load(self._path, read_framed).value.textured(self._scope)
        owner.map.use(level, str(self._path))

        heights, (x0, z0, x1, z1) = level.terrain.heights, level.bounds
        is_flat = np.ptp(heights) == 0 and not any(thing.model for thing in level.objects)
        if is_flat:
            owner.map.ground_material = Material(lighting="unlit")
        low = glm.vec3(x0, heights.min(), z0)
        high = glm.vec3(x1, heights.max() + (0 if is_flat else _PROP_HEIGHT), z1)
        self._half = (high - low) / 2
        self._radius = glm.length(self._half)
        lit = Environment(sky=False, fog=False, shadow_distance=self._radius * 3)
        self._environment = Environment.plain() if is_flat else lit
        self._first_pitch = _STRAIGHT_DOWN if is_flat else _SLANTED
        self._center, self._yaw, self._pitch, self._zoom = low + self._half, 0.0, self._first_pitch, 1.0

        if self._interactive:
            owner.key.bind("turn", "mouse_left")
            owner.key.bind("drag", "mouse_right", "mouse_middle")
            owner.key.bind("quit", "escape")
            owner.key.bind_vector("pan", "wasd", "arrows")

    def step(self, dt: float) -> None:
        if not self._interactive:
            return
        key, size = self.owner.key, self.owner.size
        if key.pressed("quit"):
            self.owner.scene.pop()
        if key.down("turn"):
            self._yaw += key.mouse_delta.x * 0.005
            self._pitch = min(max(self._pitch + key.mouse_delta.y * 0.005, 0.1), _STRAIGHT_DOWN)
        self._zoom = min(max(self._zoom * 0.85**key.wheel, 0.01), 4.0)

        across, ahead = key.vector("pan") * dt  # in heights of the picture
        if key.down("drag"):
            across, ahead = glm.vec2(-key.mouse_delta.x, key.mouse_delta.y) / max(size[1], 1)
        moved = heading(self._yaw + math.pi / 2, 0) * across + heading(self._yaw, 0) * ahead / math.sin(self._pitch)
        self._center += moved * self._span(size)

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.environment = self._environment
        eye = self._center - heading(self._yaw, self._pitch) * self._radius * 2
        lens = Lens(height=self._span(draw.size), near=self._radius * 0.01, far=self._radius * 4)
        draw.view = lens.view(Shot(eye, self._yaw, self._pitch), _aspect(draw.size))

    def _span(self, size: tuple[int, int]) -> float:
        """Return the metres from the picture's top to its bottom. Unzoomed, the first view just holds the map."""
        high = self._half.z * math.sin(self._first_pitch) + self._half.y * math.cos(self._first_pitch)
        return 2 * max(high, self._half.x / _aspect(size)) * _MARGIN * self._zoom


def _aspect(size: tuple[int, int]) -> float:
    return max(size[0], 1) / max(size[1], 1)
