"""The broad phase: a world's triangles, cached in tiles for static colliders and fetched anew for moving ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles, Floats, Ints
from engine.native import (
    F64,
    I64,
    Array,
    Packed,
    Value,
    Variable,
    break_if,
    each,
    floor,
    kernel,
    maximum,
    minimum,
    repeat,
    when,
)
from engine.world.bodies import ALL_LAYERS, KIND_CODES, Blocks, Bodies
from engine.world.controller.motion import Colliders, find_floors
from engine.world.controller.state import STATE
from engine.world.controller.triangles import TRIANGLE, add_triangles, as_table, record_at
from engine.world.heightfield import HeightField
from engine.world.plane import XZ
from engine.world.solids import FARTHEST, Compound, Solid, Surface, Terrain

_TILE = 8.0
_MARGIN = 0.2  # of a tile's width. A character that reaches further uses a larger tile
_LEAST_KEPT = 100_000  # triangles
_DEBRIS = 0.4  # a dynamic body no larger than this is kicked aside by a character's capsule, not climbed
_NO_GROUND = -1e30
_versions = count(1)


class Surroundings:
    """A tile holds the static triangles over a square and its margin, so each character needs only one."""

    def __init__(self, bodies: Bodies, ground_row: int, serials: Callable[[], NDArray[np.int64]]) -> None:
        """`serials` gives a number for each row, which changes when the row becomes another entity's."""
        self._bodies, self._ground_row, self._serials = bodies, ground_row, serials
        self._static_changes = bodies.watch(Blocks.WALKING, ("static",))
        self._moving_changes = bodies.watch(Blocks.WALKING, ("kinematic", "dynamic"))
        self._surfaces: WeakKeyDictionary[Solid, Surface] = WeakKeyDictionary()
        self._triangles = np.zeros(1024, TRIANGLE)
        self._tiles: dict[tuple[float, float, float], tuple[int, int]] = {}
        self._used, self._most_used = 0, _LEAST_KEPT
        self._version = float(next(_versions))
        self._colliders_version = -1
        self._moving_ranges = np.zeros(3, np.int64)
        self._find_moving()
        self._follow_ground()

    @property
    def has_moving(self) -> bool:
        self.refresh()
        return bool(len(self._moving_rows))

    def ground(self) -> HeightField:
        """With no ground, it lies further down than anything can fall."""
        if self._bodies[self._ground_row].solid is not self._ground:
            self._follow_ground()
        return self._heights

    def platforms(self) -> tuple[Floats, NDArray[np.int64]]:
        """Each row's matrix and serial number."""
        return self._bodies.hierarchy.matrices, self._serials()

    def for_step(self, table: Doubles, chosen: Ints, dt: float) -> Packed:
        """Return the `Colliders` for a step of these characters, and tell each which triangles are its own."""
        self.refresh()
        stale = np.empty(len(chosen), np.intp)
        is_full = self._used > self._most_used
        if is_full:
            self._tiles, self._used, self._version = {}, 0, float(next(_versions))
        for index in stale[: _choose_tiles(table, chosen, self._version, stale)].tolist():
            state = table[index].view(STATE)[0]
            key = float(state["tile_x"]), float(state["tile_z"]), float(state["tile_size"])
            state["tile_first"], state["tile_end"] = self._tiles.get(key) or self._build(key)
        if is_full:
            self._most_used = max(2 * self._used, _LEAST_KEPT)

        end = self._used
        self._moving_ranges[:] = end
        if len(self._moving_rows):
            near, area = np.zeros(len(self._moving_rows), bool), np.array([math.inf, math.inf, -math.inf, -math.inf])
            _mark_near(table, chosen, dt, self._moving_boxes, near, area)
            rows = self._moving_rows[near]
            is_dynamic = self._bodies.kinds[rows] == KIND_CODES["dynamic"]
            self._moving_ranges[1] = end = self._add(rows[~is_dynamic], area, end)
            self._moving_ranges[2] = self._add(rows[is_dynamic], area, end, is_dynamic=True)
        return self._colliders

    def floors(self, points: Doubles, radius: float, below: float, max_slope_cosine: float = 1e-3) -> Doubles:
        """For points [n, 2], the highest surface within `radius` and under `below`; or the ground; or -inf."""
        probes, heights = np.zeros(len(points), STATE), np.empty(len(points))
        probes["x"], probes["z"] = np.fmin(np.fmax(points, -FARTHEST), FARTHEST).T
        probes["y"], probes["rise"] = min(max(below, -FARTHEST), FARTHEST), -2 * FARTHEST  # they fall all the way
        probes["radius"], probes["least_up"], probes["layers"] = radius, max_slope_cosine, ALL_LAYERS
        find_floors(table := as_table(probes), self.for_step(table, np.arange(len(points)), 1.0), heights)
        return np.where(heights > _NO_GROUND, heights, -math.inf)

    def refresh(self) -> None:
        """Drop the tiles in which a static collider has come, moved or gone."""
        seen, self._colliders_version = self._colliders_version, self._bodies.version(Blocks.WALKING)
        if seen == self._colliders_version:
            return
        if len(self._moving_changes.take()):
            self._find_moving()
        self.ground()
        if len(boxes := self._static_changes.take()) and self._tiles:
            keys = list(self._tiles)
            areas = np.array([_area(key) for key in keys])
            for chunk in np.array_split(boxes[:, :, ::2], len(boxes) // 256 + 1):
                touched = (areas[:, None, :2] <= chunk[:, 1]) & (areas[:, None, 2:] >= chunk[:, 0])
                for index in np.flatnonzero(np.any(np.all(touched, axis=2), axis=1)).tolist():
                    self._tiles.pop(keys[index], None)
            if len(self._tiles) < len(keys):
                self._version = float(next(_versions))

    def _find_moving(self) -> None:
        rows = np.flatnonzero(self._bodies.matching(slice(None), Blocks.WALKING, ("kinematic", "dynamic")))
        boxes = self._bodies.boxes(rows)
        is_small = (boxes[:, 1] - boxes[:, 0]).max(axis=1) <= _DEBRIS
        kept = ~(is_small & (self._bodies.kinds[rows] == KIND_CODES["dynamic"]))
        self._moving_rows, self._moving_boxes = rows[kept], boxes[kept]

    def _follow_ground(self) -> None:
        """The ground is sampled as a height field. It is solid underneath, and a terrain's edges are walls."""
        self._ground = ground = self._bodies[self._ground_row].solid
        if isinstance(ground, Terrain):
            self._heights, self._edges = ground.height_field, np.array(ground.area, np.float64)
        else:
            self._heights = HeightField.level(_NO_GROUND if ground is None else 0.0)
            self._edges = np.array([-math.inf, -math.inf, math.inf, math.inf])
        self._pack()

    def _pack(self) -> None:
        self._table = as_table(self._triangles)
        self._colliders = Colliders.pack(
            ground=self._heights.native,
            edges=self._edges,
            triangles=self._table,
            indices=np.empty((1, len(self._triangles)), np.int32),
            moving=self._moving_ranges,
        )

    def _build(self, key: tuple[float, float, float]) -> tuple[int, int]:
        x0, z0, x1, z1 = area = _area(key)
        rows = self._bodies.within((x0, -math.inf, z0), (x1, math.inf, z1), Blocks.WALKING, ("static",))
        first, self._used = self._used, self._add(rows[rows != self._ground_row], np.array(area), self._used)
        self._used += 1  # so that empty tiles too are dropped in the end
        self._tiles[key] = first, self._used - 1
        return self._tiles[key]

    def _add(self, rows: Ints, area: Doubles, first: int, *, is_dynamic: bool = False) -> int:
        bodies, matrices = self._bodies, self._bodies.hierarchy.matrices
        for row in rows.tolist():
            body = bodies[row]
            assert body.solid is not None
            surface = self._surfaces.get(body.solid) or self._surfaces.setdefault(body.solid, body.solid.surface())
            is_closed = body.solid.is_convex or isinstance(body.solid, Compound)
            collider = *surface, matrices[row], area, row, bodies.bit_of(body.layer), is_closed, is_dynamic
            if (end := add_triangles(self._table, first, *collider)) > len(self._triangles):
                old, self._triangles = self._triangles[:first], np.zeros(2 * end, TRIANGLE)
                self._triangles[: len(old)] = old
                self._pack()
                add_triangles(self._table, first, *collider)
            first = end
        return first


def _area(key: tuple[float, float, float]) -> tuple[float, float, float, float]:
    x, z, size = key
    return (x - _MARGIN) * size, (z - _MARGIN) * size, (x + 1 + _MARGIN) * size, (z + 1 + _MARGIN) * size


@kernel
def _choose_tiles(states: Array, chosen: Array, version: Value, stale: Array) -> Value:
    """List the characters that need another tile, and return how many they are."""
    found = Variable(I64(0))
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        travel = XZ(body.offset_x, body.offset_z).length() + XZ(body.carry_x, body.carry_z).length()
        body.reach = body.radius * 3 + travel  # its own width, and room to be pushed aside
        size = Variable(F64(_TILE))
        with repeat():
            break_if(~(size.value * _MARGIN < body.reach))
            size.value *= 2
        x, z = floor(body.x / size.value), floor(body.z / size.value)
        is_other = (x != body.tile_x) | (z != body.tile_z) | (size.value != body.tile_size)
        with when(is_other | (version != body.tile_version)):
            body.tile_x, body.tile_z, body.tile_size, body.tile_version = x, z, size.value, version
            stale[found.value] = chosen[index]
            found.value += 1
    return found.value


@kernel
def _mark_near(states: Array, chosen: Array, dt: Value, boxes: Array, near: Array, area: Array) -> None:
    """Mark the boxes that a character may touch in this step, and grow `area` around those characters."""
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        tall = body.height + body.reach * 2 + abs(body.carry_y) + (abs(body.rise) + abs(body.gravity) * dt) * dt
        low, high = ([body.x + body.reach * s, body.y + tall * s, body.z + body.reach * s] for s in (-1, 1))
        for box in each(boxes.shape[0]):
            x, y, z = ((boxes[box, 0, n].to(F64) <= high[n]) & (boxes[box, 1, n].to(F64) >= low[n]) for n in range(3))
            with when(x & y & z):
                near[box] = True
                area[0], area[1] = minimum(area[0], low[0]), minimum(area[1], low[2])
                area[2], area[3] = maximum(area[2], high[0]), maximum(area[3], high[2])
