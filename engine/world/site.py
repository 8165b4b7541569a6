"""The ground and the obstacles on it, taken together: where a body can stand, see and go."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.world.collision import Blocks, Obstacles, Part
from engine.world.collision.boxes import points_along
from engine.world.grid import Grid
from engine.world.heightfield import Floats, HeightField, lengths
from engine.world.navigation import Navigator

_MOST_PATH_CELLS = 1024  # on one side; a larger site gets larger cells
_SHORTCUT_CELLS = 64


@dataclass(frozen=True, slots=True)
class RayHit:
    point: glm.vec3
    normal: glm.vec3
    distance: float


class Site:
    """Nothing can leave the bounds of `ground`, unless the site is `endless`; then nothing is in the way either."""

    def __init__(
        self, ground: HeightField, parts: Sequence[Part], max_slope: float, path_cell: float, *, endless: bool = False
    ) -> None:
        self.ground = ground
        self.obstacles = Obstacles(parts, ground.bounds)
        self.endless = endless
        x0, z0, x1, z1 = ground.bounds
        self._grid = Grid(ground.bounds, max(path_cell, max(x1 - x0, z1 - z0) / _MOST_PATH_CELLS))
        self._steepest = math.tan(min(max_slope, math.pi / 2))
        self._navigators: dict[float, Navigator] = {}

    @classmethod
    def open(cls) -> Site:
        """Level ground at height 0, without end."""
        return cls(HeightField(np.zeros((2, 2)), (0, 0, 1, 1)), (), math.pi / 2, 1.0, endless=True)

    def is_open(self, points: Floats, radius: float | Floats, above: float = 0.0) -> NDArray[np.bool_]:
        if self.endless:
            return np.ones(len(points), dtype=bool)
        off_the_edge = _differ(self._within_bounds(points, radius), points)
        return ~(off_the_edge | self.obstacles.overlaps(points, radius, above))

    def push_out(self, points: Floats, radius: float | Floats, above: float = 0.0) -> Floats:
        if self.endless:
            return points.copy()
        inside = self._within_bounds(points, radius)
        if len(points) == 1 and not self.obstacles.may_touch(inside.item(0), inside.item(1), np.max(radius)):
            return inside
        pushed, buried = self.obstacles.push_out(inside, radius, above)
        inside = self._within_bounds(pushed, radius)
        # One that was pushed over the edge may be back in the obstacle now.
        returned = _differ(inside, pushed).nonzero()[0]
        if len(returned):
            buried = np.union1d(buried, returned[self.obstacles.overlaps(inside[returned], 0.0, above)])
        if len(buried):
            inside[buried] = self._nearest_cells(points[buried], 0.0)
        return inside

    def nearest_open(self, points: Floats, radius: float) -> Floats:
        pushed = self.push_out(points, radius)
        wedged = ~self.is_open(pushed, radius)
        if wedged.any():
            pushed[wedged] = self._nearest_cells(pushed[wedged], radius)
        return pushed

    def keep_clear(self, point: glm.vec3, radius: float) -> glm.vec3:
        """Move a camera's ball out of the ground and the walls: aside where there is room, and otherwise upwards."""
        x, y, z = point
        if self.obstacles.may_touch(x, z, radius):
            above = y - radius - self.ground.height(x, z)
            pushed, buried = self.obstacles.push_out(np.array([(x, z)]), radius, above, Blocks.CAMERA)
            if len(buried):
                y = self.ground.height(x, z) + self.obstacles.top(x, z, radius, math.inf, Blocks.CAMERA) + radius
            else:
                x, z = pushed[0].tolist()
        return glm.vec3(x, max(y, self.ground.height(x, z) + radius), z)

    def is_gentle(self, points: Floats) -> NDArray[np.bool_]:
        return lengths(*self.ground.gradients(points).T) <= self._steepest

    def raycast(
        self, origin: Floats, direction: Floats, distance: float, blocks: Blocks, radius: float
    ) -> RayHit | None:
        """Sweep a ball along a ray, whose `direction` is a unit vector."""
        normal = None
        if (to_ground := self.ground.raycast(origin - (0, radius, 0), direction, distance)) is not None:
            distance = to_ground
            normal = np.array(self.ground.normal(*(origin + direction * distance)[::2]))
        if not self.endless and (
            hit := self.obstacles.raycast(self.ground, origin, direction, distance, blocks, radius)
        ):
            distance, normal = hit
        if normal is None:
            return None
        return RayHit(glm.vec3(*(origin + direction * distance)), glm.vec3(*normal), distance)

    def can_see(self, starts: Floats, ends: Floats, eye_height: float) -> NDArray[np.bool_]:
        if self.endless:
            return np.ones(len(starts), dtype=bool)
        hidden = self.obstacles.crossed(starts, ends, Blocks.RAYS, 0.0, eye_height)
        if self.ground.highest - self.ground.lowest > eye_height:
            line, share, points = points_along(starts, ends, min(self.ground.spacing))
            first, last = self.ground.heights(starts).take(line), self.ground.heights(ends).take(line)
            hidden[line[self.ground.heights(points) > first + (last - first) * share + eye_height]] = True
        return ~hidden

    def navigator(self, radius: float) -> Navigator:
        """Return the navigator for bodies of this size."""
        radius = max(radius, self._grid.cell * 0.4)  # smaller bodies share one
        if radius not in self._navigators:

            def ground_is_fit(points: Floats) -> NDArray[np.bool_]:
                return self.is_gentle(points) & ~_differ(self._within_bounds(points, radius), points)

            self._navigators[radius] = Navigator(self._grid, self.obstacles, ground_is_fit, radius)
        return self._navigators[radius]

    def path(self, start: Floats, goal: Floats, radius: float) -> Floats | None:
        if self.endless:
            return np.array([start, goal])
        route = self.navigator(radius).route(start, goal)
        if route is None:
            return None
        route = np.concatenate([start[None], route, self.nearest_open(goal[None], radius)])
        if self._can_walk(route[:1], route[-1:], radius)[0]:
            return route[[0, -1]]
        kept = [0]
        while (here := kept[-1]) < len(route) - 1:
            ahead = np.arange(here + 1, min(here + _SHORTCUT_CELLS, len(route)))
            direct = self._can_walk(np.broadcast_to(route[here], (len(ahead), 2)), route[ahead], radius)
            kept.append(int(ahead[direct].max(initial=here + 1)))
        return route[kept]

    def _can_walk(self, starts: Floats, ends: Floats, radius: float) -> NDArray[np.bool_]:
        blocked = self.obstacles.crossed(starts, ends, Blocks.WALKING, radius * 0.99, 0.0)
        line, _, points = points_along(starts, ends, self._grid.cell / 2)
        blocked[line[~self.is_gentle(points)]] = True
        return ~blocked

    def _nearest_cells(self, points: Floats, radius: float) -> Floats:
        navigator = self.navigator(radius)
        return navigator.nodes[navigator.nearest.take(self._grid.cells_at(*points.T))]

    def _within_bounds(self, points: Floats, radius: float | Floats) -> Floats:
        x0, z0, x1, z1 = self.ground.bounds
        inside = np.empty((len(points), 2))
        np.minimum(np.maximum(points[:, 0], x0 + radius), x1 - radius, out=inside[:, 0])
        np.minimum(np.maximum(points[:, 1], z0 + radius), z1 - radius, out=inside[:, 1])
        return inside


def _differ(points: Floats, others: Floats) -> NDArray[np.bool_]:
    return np.asarray((points[:, 0] != others[:, 0]) | (points[:, 1] != others[:, 1]))
