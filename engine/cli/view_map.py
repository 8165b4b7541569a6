"""The scene in which `view` shows a map, framed whole."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pyglm import glm

from engine.base.lifetime import Scope, Subscription
from engine.content.search_path import Source
from engine.content.tiled import read_map
from engine.content.tiled.extent import framed_cells, painted_cells
from engine.content.tiled.reader import check_size
from engine.managers.camera.lens import Lens
from engine.managers.camera.rigs import CameraPose, forward_of
from engine.managers.map.map_file import MapFile, convert
from engine.managers.map.tiled_objects import is_painted
from engine.managers.scene import Scene
from engine.render.draw_list import DrawList
from engine.render.environment import Environment
from engine.render.material import Material
from engine.world.points import Bounds

_MARGIN = 1.04
_STRAIGHT_DOWN = math.pi / 2
SLANTED = math.radians(50)
_TURN = 3.6  # radians for a drag of the picture's height
_PROP_HEIGHT = 4.0  # the room that is left above the ground


class Framed(NamedTuple):
    file: MapFile
    frame: Bounds  # the ground that the first view holds; an image or a tile object may reach beyond it


def read_framed(source: Source) -> Framed:
    """Keep only the part of a map that shows something, and put the corner of its frame at the origin.

    Neither empty margins nor the place of an infinite map's chunks can then change a pixel.
    """
    tiled = read_map(source)
    cells = frame = tiled.cells
    if not any(tiled.properties.get(name) for name in ("height_map", "splat_map", "ground_0")):
        cells, frame = painted_cells(tiled, is_painted) or cells, framed_cells(tiled, is_painted) or frame
    columns, rows = cells[2] - cells[0], cells[3] - cells[1]
    check_size(columns, rows, source.path)
    left, top, right, bottom = frame
    file = convert(tiled, cells, origin=(left, bottom))
    assert file.level.terrain is not None
    width, depth = file.level.terrain.size
    return Framed(file, (0, 0, width / columns * (right - left), depth / rows * (bottom - top)))


class MapView(Scene):
    """A flat map is seen from above in its own colours, as in Tiled. One with hills or props is lit and seen aslant."""

    def __init__(self, path: Path, interactive: bool = False) -> None:
        self._path = path
        self._interactive = interactive

    def enter(self) -> None:
        self._file = self.owner.data.load(self._path, read_framed)
        self._images = Scope()
        self.own(Subscription(self._images.close))
        self._show()
        self._start_camera()

    def _start_camera(self) -> None:
        self._pan, self._yaw, self._pitch, self._zoom = glm.vec3(), 0.0, self._first_pitch, 1.0
        if self._interactive:
            key = self.owner.key
            key.bind("turn", "mouse_left")
            key.bind("drag", "mouse_right", "mouse_middle")
            key.bind("quit", "escape")
            key.bind_vector("pan", "wasd", "arrows")

    def step(self, dt: float) -> None:
        if self._file.version != self._version:
            self._show()
        if self._interactive:
            self._handle_input(dt)

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.environment = self._environment
        eye = self._center + self._pan - forward_of(self._yaw, self._pitch) * self._radius * 2
        lens = Lens(height=self._span(draw.size), near=self._radius * 0.01, far=self._radius * 4)
        draw.view = lens.view(CameraPose(eye, self._yaw, self._pitch), _aspect(draw.size))

    def _show(self) -> None:
        self._version = self._file.version
        self._images.close()
        file, (x0, z0, x1, z1) = self._file.value
        level = file.textured(self._images)
        self.owner.map.use(level, str(self._path))

        heights = self.owner.map.terrain.heights
        is_flat = np.ptp(heights) == 0 and not any(thing.model for thing in level.objects)
        low = glm.vec3(x0, heights.min(), z0)
        high = glm.vec3(x1, heights.max() + (0 if is_flat else _PROP_HEIGHT), z1)
        self._center, self._half = (low + high) / 2, (high - low) / 2
        self._radius = glm.length(self._half)
        if is_flat:
            self._first_pitch, self._environment = _STRAIGHT_DOWN, Environment.plain()
            self.owner.map.ground_material = Material(lighting="unlit")
        else:
            self._first_pitch = SLANTED
            self._environment = Environment(sky=False, fog=False, shadow_distance=self._radius * 3)

    def _handle_input(self, dt: float) -> None:
        key, size = self.owner.key, self.owner.camera.size
        if key.pressed("quit"):
            self.owner.scene.pop()
        right, down = key.mouse_delta / size[1]  # in heights of the picture
        if key.down("turn"):
            self._yaw += right * _TURN
            self._pitch = min(max(self._pitch + down * _TURN, 0.1), _STRAIGHT_DOWN)
        self._zoom = min(max(self._zoom * 0.85**key.wheel, 0.01), 4.0)

        across, ahead = (-right, down) if key.down("drag") else key.vector("pan") * dt
        moved = forward_of(self._yaw + math.pi / 2, 0) * across + forward_of(self._yaw, 0) * ahead / math.sin(
            self._pitch
        )
        self._pan += moved * self._span(size)

    def _span(self, size: tuple[int, int]) -> float:
        """Return the metres from the picture's top to its bottom. Unzoomed, the first view just holds the map."""
        high = self._half.z * math.sin(self._first_pitch) + self._half.y * math.cos(self._first_pitch)
        return 2 * max(high, self._half.x / _aspect(size)) * _MARGIN * self._zoom


def _aspect(size: tuple[int, int]) -> float:
    return max(size[0], 1) / max(size[1], 1)
