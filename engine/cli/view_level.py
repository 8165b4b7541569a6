"""The scene in which `view` shows a glTF level, with its colliders and its walkable surface."""

from __future__ import annotations

import math

import numpy as np
from pyglm import glm

from engine.base.arrays import Floats
from engine.cli.view_map import SLANTED, MapView
from engine.content.rest_pose import rest_geometry
from engine.render.draw_list import DrawList
from engine.render.environment import Environment
from engine.world.bodies import Blocks

_COLLIDERS = {"static": (0.9, 0.9, 0.9), "kinematic": (0.3, 0.6, 1), "dynamic": (1, 0.4, 0.9), "trigger": (1, 0.6, 0.1)}
_STEP = 1 / 60
_YAW = -0.5
_WALKABLE = (0.1, 1, 0.3)
_MOST_TRIANGLES = 100_000
_WIDEST = 160.0  # of the part whose walkable surface is shown
_HELP = "Drag: turn   Right drag: pan   Wheel: zoom   C: colliders   N: walkable surface   X: see through"


class LevelView(MapView):
    def enter(self) -> None:
        self.owner.time.scale = 0  # bodies stay where the file has them
        self._shown = {"colliders": True, "walkable": True, "through": False}
        self.owner.map.load(self._path)
        self.owner.map.on_reload(self._show)
        self._show()
        self._start_camera()
        self._yaw = _YAW
        if self._interactive:
            for action, control in zip(self._shown, "cnx", strict=True):
                self.owner.key.bind(action, control)

    def step(self, dt: float) -> None:
        if self._interactive:
            self._handle_input(_STEP)
            for action in filter(self.owner.key.pressed, self._shown):
                self._shown[action] = not self._shown[action]

    def draw(self, draw: DrawList, alpha: float) -> None:
        self._environment.sun_direction = draw.environment.sun_direction
        self._environment.sun_color = draw.environment.sun_color
        super().draw(draw, alpha)
        batches = [*(self._collider_lines if self._shown["colliders"] else ())]
        for lines, color in [*batches, (self._walkable_lines, _WALKABLE)] if self._shown["walkable"] else batches:
            draw.line(lines[:, 0], lines[:, 1], color, on_top=self._shown["through"])
        if self._interactive:
            draw.sprites.text(_HELP, (draw.size[0] / 2, draw.size[1] - 10), size=14, anchor="bottom")

    def _show(self) -> None:
        model = self.owner.data.model(self._path)
        low, high = map(glm.vec3, rest_geometry(model.value).bounds.tolist())
        model.release()
        self._center, self._half = (low + high) / 2, (high - low) / 2 + 0.5
        self._radius, self._first_pitch, (x, y, z) = glm.length(self._half), SLANTED, self._half
        cos, sin = math.cos(_YAW), abs(math.sin(_YAW))
        self._half = glm.vec3(x * cos + z * sin, y, x * sin + z * cos)  # as the first view sees it
        self._environment = Environment(sky=False, fog=False, shadow_distance=self._radius * 3)
        self._collider_lines = self._outline_colliders()
        self._walkable_lines = self.owner.map.navigator.lines(
            self._center.x, self._center.z, min(max(x, z), _WIDEST / 2)
        )

    def _outline_colliders(self) -> list[tuple[Floats, tuple[float, float, float]]]:
        bodies, (low, high), batches = self.owner.world.bodies, np.array([(-1e9,) * 3, (1e9,) * 3]), []
        for kind, color in _COLLIDERS.items():
            triangles, count = [np.zeros((0, 3, 3), np.float32)], 0
            for row in bodies.within(low, high, Blocks.ALL, [kind]).tolist():
                if count < _MOST_TRIANGLES:
                    triangles.append(bodies.triangles(row, low, high))
                    count += len(triangles[-1])
            batches.append(
                (np.concatenate(triangles)[:_MOST_TRIANGLES, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2, 3), color)
            )
        return batches
