"""The ground and the obstacles on it, taken together: where a body can stand, see and go."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Bundle,
    Packed,
    Value,
    Variable,
    break_if,
    clamp,
    each,
    kernel,
    minimum,
    repeat,
    select,
    when,
)
from engine.world.bodies import Blocks
from engine.world.collision import Obstacles, Part
from engine.world.collision.obstacles import Filter, NativeObstacles, radii_for
from engine.world.grid import Grid
from engine.world.heightfield import HeightField, NativeGround
from engine.world.navigation import Navigator
from engine.world.plane import XZ, one_or_each
from engine.world.points import lengths

_MOST_PATH_CELLS = 1024  # on one side; a larger site gets larger cells
_SHORTCUT_CELLS = 64


class Site:
    """Nothing can leave the bounds of `ground`, unless the site is `endless`; then nothing is in the way either."""

    def __init__(
        self, ground: HeightField, parts: Sequence[Part], max_slope: float, path_cell: float, *, endless: bool = False
    ) -> None:
        self.ground = ground
        self._parts = parts
        self.endless = endless
        x0, z0, x1, z1 = ground.bounds
        self._grid = Grid(ground.bounds, max(path_cell, max(x1 - x0, z1 - z0) / _MOST_PATH_CELLS))
        self._steepest = math.tan(min(max_slope, math.pi / 2))
        self._navigators: dict[float, Navigator] = {}

    @classmethod
    def open(cls) -> Site:
        """Level ground at height 0, without end."""
        return cls(HeightField.level(0.0), (), math.pi / 2, 1.0, endless=True)

    @cached_property
    def obstacles(self) -> Obstacles:
        """Indexed on demand, so that a game with no map loads no machine code."""
        return Obstacles(self._parts, self.ground.bounds)

    @cached_property
    def _native(self) -> Packed:
        x0, z0, x1, z1 = map(float, self.ground.bounds)
        return NativeSite.pack(ground=self.ground.native, obstacles=self.obstacles.native, x0=x0, z0=z0, x1=x1, z1=z1)

    def is_open(self, points: Doubles, radius: float | Doubles, above: float = 0.0) -> NDArray[np.bool_]:
        if self.endless:
            return np.ones(len(points), dtype=bool)
        found = np.empty(len(points), bool)
        _is_open(self._native, points, radii_for(points, radius), float(above), found)
        return found

    def push_out(self, points: Doubles, radius: float | Doubles, above: float = 0.0) -> Doubles:
        pushed = points.copy()
        if not self.endless:
            buried = np.empty(len(points), bool)
            if _push_out(self._native, pushed, radii_for(points, radius), float(above), buried):
                pushed[buried] = self._nearest_cells(points[buried], 0.0)
        return pushed

    def settle(self, points: NDArray[np.float32], radii: NDArray[np.float32], heights: NDArray[np.float32]) -> None:
        """`push_out` and the ground's heights for a crowd, in place."""
        if self.endless:
            heights.fill(0)
            return
        buried = np.empty(len(points), bool)
        if _push_out(self._native, points, radii, 0.0, buried):
            points[buried] = self._nearest_cells(points[buried].astype(np.float64), 0.0)
        self.ground.write_heights(points, heights)

    def nearest_open(self, points: Doubles, radius: float) -> Doubles:
        pushed = self.push_out(points, radius)
        wedged = ~self.is_open(pushed, radius)
        if wedged.any():
            pushed[wedged] = self._nearest_cells(pushed[wedged], radius)
        return pushed

    def is_gentle(self, points: Doubles) -> NDArray[np.bool_]:
        return lengths(*self.ground.gradients(points).T) <= self._steepest

    def can_see(self, starts: Doubles, ends: Doubles, eye_height: float) -> NDArray[np.bool_]:
        """Either side may be a single point."""
        if len(starts) != len(ends) and 1 not in (len(starts), len(ends)):
            raise ValueError(f"expected as many points on each side, or one, not {len(starts)} and {len(ends)}")
        seen = np.ones(len(ends) if len(starts) == 1 else len(starts), bool)
        if not self.endless:
            is_hilly = bool(self.ground.highest - self.ground.lowest > eye_height)
            _can_see(self._native, starts, ends, float(eye_height), is_hilly, seen)
        return seen

    def navigator(self, radius: float) -> Navigator:
        """Return the navigator for bodies of this size."""
        radius = max(radius, self._grid.cell * 0.4)  # smaller bodies share one
        if radius not in self._navigators:

            def ground_is_fit(points: Doubles) -> NDArray[np.bool_]:
                (x0, z0, x1, z1), (x, z) = self.ground.bounds, points.T
                is_on_the_map = (x >= x0 + radius) & (x <= x1 - radius) & (z >= z0 + radius) & (z <= z1 - radius)
                return np.asarray(self.is_gentle(points) & is_on_the_map)

            self._navigators[radius] = Navigator(self._grid, self.obstacles, ground_is_fit, radius)
        return self._navigators[radius]

    def path(self, start: Doubles, goal: Doubles, radius: float) -> Doubles | None:
        if self.endless:
            return np.array([start, goal])
        route = self.navigator(radius).route(start, goal)
        if route is None:
            return None
        route = np.concatenate([start[None], route, self.nearest_open(goal[None], radius)])
        kept = _cut_corners(self._native, route, radius * 0.99, self._steepest, self._grid.cell / 2)
        return route[:kept]

    def _nearest_cells(self, points: Doubles, radius: float) -> Doubles:
        navigator = self.navigator(radius)
        return navigator.nodes[navigator.nearest.take(self._grid.cells_at(points))]


class NativeSite(Bundle):
    ground: NativeGround
    obstacles: NativeObstacles
    x0: Value
    z0: Value
    x1: Value
    z1: Value

    def within_bounds(self, point: XZ, radius: Value) -> XZ:
        x = clamp(point.x, self.x0 + radius, self.x1 - radius)
        return XZ(x, clamp(point.z, self.z0 + radius, self.z1 - radius))


@kernel
def _is_open(site: NativeSite, points: Array, radii: Array, above: Value, found: Array) -> None:
    for row in each(points.shape[0]):
        point, radius = XZ.load(points, row), radii[one_or_each(radii, row)]
        off_the_edge = site.within_bounds(point, radius).differs(point)
        found[row] = ~(off_the_edge | site.obstacles.overlaps(point, radius, Filter(above=above)))


@kernel
def _push_out(site: NativeSite, points: Array, radii: Array, above: Value, buried: Array) -> Value:
    """Those that are still buried stay where they were. Return whether there are any."""
    wanted, any_buried = Filter(above=above), Variable(BOOL(False))
    for row in each(points.shape[0]):
        point, radius = XZ.load(points, row).to(F64), radii[one_or_each(radii, row)].to(F64)
        pushed, buried[row] = site.obstacles.push_out(site.within_bounds(point, radius), radius, wanted)
        inside = site.within_bounds(pushed, radius)
        with when(inside.differs(pushed)):  # one that was pushed over the edge may be back in the obstacle now
            buried[row] |= site.obstacles.overlaps(inside, 0.0, wanted)
        point.where(buried[row], inside).to(points.element).store(points, row)
        any_buried.value |= buried[row]
    return any_buried.value


@kernel
def _can_see(site: NativeSite, starts: Array, ends: Array, eye_height: Value, is_hilly: Value, seen: Array) -> None:
    ground = site.ground
    for row in each(seen.shape[0]):
        start, end = XZ.load(starts, one_or_each(starts, row)), XZ.load(ends, one_or_each(ends, row))
        seen[row] = ~site.obstacles.crossed(start, end, 0.0, Filter(Blocks.RAYS.value, eye_height))
        with when(is_hilly & seen[row]):
            first, last = ground.height(start), ground.height(end)
            for share, point in ground.samples_along(start, end, minimum(ground.spacing_x, ground.spacing_z)):
                seen[row] &= ground.height(point) <= first + (last - first) * share + eye_height


@kernel
def _cut_corners(site: NativeSite, route: Array, margin: Value, steepest: Value, spacing: Value) -> Value:
    """Move to the front of `route` the points between which a body can walk straight, and return how many they are."""

    def can_walk(start: XZ, end: XZ) -> Value:
        can = Variable(~site.obstacles.crossed(start, end, margin))
        with when(can.value):
            for _, point in site.ground.samples_along(start, end, spacing):
                can.value &= site.ground.gradient(point).length() <= steepest
        return can.value

    last, here, kept = route.shape[0] - 1, Variable(I64(0)), Variable(I64(1))
    with repeat():
        break_if(here.value >= last)
        # Try the farthest first: from the start, the goal itself.
        start, farthest = XZ.load(route, kept.value - 1), minimum(here.value + _SHORTCUT_CELLS, last)
        ahead = Variable(select(here.value == 0, last, farthest))
        with repeat():
            break_if((ahead.value == here.value + 1) | can_walk(start, XZ.load(route, ahead.value)))
            ahead.value = minimum(ahead.value - 1, farthest)
        XZ.load(route, ahead.value).store(route, kept.value)
        here.value, kept.value = ahead.value, kept.value + 1
    return kept.value
