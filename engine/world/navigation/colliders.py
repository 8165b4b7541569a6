"""What the navigation surface is baked from: a world's colliders, tile by tile."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, Ints
from engine.native import F64, I64, Array, Value, Variable, continue_if, each, kernel, select
from engine.world.bodies import Blocks, Bodies
from engine.world.heightfield import HeightField
from engine.world.navigation.bake import DEFAULT_PROFILE
from engine.world.navigation.geometry import BINS, BORDER, FACE, TILE, Face, Role, Tile, TileGeometry, tile_bounds
from engine.world.navigation.tables import Table, as_bytes
from engine.world.points import Bounds
from engine.world.solids import Box, Compound, Cylinder, Ground, Plane, Solid, Surface, Terrain
from engine.world.vectors import cross, dot

HEAVY = 50.0
"""The mass in kilograms from which a dynamic body is an obstacle."""

_STEPS_PER_RENEWAL = 10  # of the tiles under bodies that keep moving
_LARGEST_SOLID_MESH = 10.0  # a closed mesh that is wider than this both ways may be a room or a sky
_MOST_LISTED_TILES = 4096
_EDGE_HEIGHT = 1e4
_MARGIN = 2.0  # with the border, room to walk round what lies in the next tile
_IDENTITY = np.eye(3, 4, dtype=np.float32)
_HASH_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
_SOLID, _OPAQUE, _CLOSED, _CONVEX, _TERRAIN = map(int, Role)  # operators on an IntFlag are slow
_RAYS = int(Blocks.RAYS)
_MOVING = "kinematic", "dynamic"


class _Mover(NamedTuple):
    """A kinematic or heavy body, as it stood when its tiles were last renewed."""

    solid: Solid | None
    matrix: Floats
    box: Floats


class Colliders:
    def __init__(self, bodies: Bodies, ground_row: int, is_obstacle: Callable[[Ints], NDArray[np.bool_]]) -> None:
        """`is_obstacle` tells which rows are a map's obstacles, whose tops are roofs unless steps lead up to them."""
        self._bodies, self._ground_row, self._is_obstacle = bodies, ground_row, is_obstacle
        self._static_changes = bodies.watch(Blocks.PATHS, ["static"])
        self._moving_changes = bodies.watch(Blocks.PATHS, _MOVING)
        self._movers: dict[int, _Mover] = {}
        self._moving_rows: Ints = np.zeros(0, np.intp)
        self._has_moved, self._steps_since_renewal, self._version = True, 0, -1
        self._geometry: dict[Tile, TileGeometry] = {}
        self._meshes: WeakKeyDictionary[Solid, tuple[Surface, bool]] = WeakKeyDictionary()
        self._index_static()

    def count_step(self) -> None:
        self._steps_since_renewal += 1

    def take_changed_tiles(self) -> list[Tile] | None:
        """Return the tiles whose colliders have changed since the last call, or `None` for all."""
        seen, self._version = self._version, self._bodies.version(Blocks.PATHS)
        if seen == self._version and not self._has_moved:
            return []
        if len(boxes := self._static_changes.take()):
            self._index_static()
        if len(self._moving_changes.take()) or self._has_moved:
            boxes = np.concatenate([boxes, *(box[None] for box in self._follow_movers())])
        if not len(boxes):
            return []
        vars(self).pop("area", None)
        low, high = (boxes[:, 0, ::2] - BORDER) // TILE, (boxes[:, 1, ::2] + BORDER) // TILE + 1
        if (high - low).prod(axis=1).max() > _MOST_LISTED_TILES:
            self.forget_geometry()
            return None
        ranges = dict.fromkeys(map(tuple, np.hstack([low, high]).astype(int).tolist()))
        tiles = [tile for x0, z0, x1, z1 in ranges for tile in product(range(x0, x1), range(z0, z1))]
        for tile in tiles:
            self._geometry.pop(tile, None)
        return tiles

    @property
    def is_open_ground(self) -> bool:
        """Whether there is only level, endless ground, which needs no surface."""
        return isinstance(self.ground, Plane) and not len(self._rows) and not self._movers

    @property
    def edge(self) -> Bounds | None:
        """Of the terrain. Nothing can leave it."""
        return self.ground.area if isinstance(self.ground, Terrain) else None

    @cached_property
    def area(self) -> Bounds:
        """All that there is lies within it, but endless ground."""
        boxes = [self._boxes.T[:, [0, 2, 3, 5]], *(mover.box[:, ::2].reshape(1, 4) for mover in self._movers.values())]
        corners = np.concatenate([*boxes, np.reshape(self.edge or (), (-1, 4))])
        if not len(corners):
            return 0.0, 0.0, 0.0, 0.0
        (x0, z0), (x1, z1) = corners[:, :2].min(axis=0).tolist(), corners[:, 2:].max(axis=0).tolist()
        return x0, z0, x1, z1

    def is_plain(self, tile: Tile, slope: float) -> bool:
        """Whether a tile and a margin round it are open, walkable ground."""
        x0, z0, x1, z1 = np.add(tile_bounds(tile), (-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)).tolist()
        if self.ground is None or len(self._static_within((x0, z0, x1, z1))) or self._movers_within((x0, z0, x1, z1)):
            return False
        if not isinstance(self.ground, Terrain):
            return True
        field = self.height_field
        if min(x0 - field.bounds[0], z0 - field.bounds[1], field.bounds[2] - x1, field.bounds[3] - z1) < 0:
            return False
        if field.lowest == field.highest:
            return True
        points, triangles = self.ground.patch(*_corners((x0, z0, x1, z1)))
        first, second, third = points[triangles.T]
        normals = np.cross(second - first, third - first)
        return bool((np.abs(normals[:, 1]) >= math.cos(slope) * np.linalg.norm(normals, axis=1)).all())

    def geometry(self, tile: Tile) -> TileGeometry:
        if tile not in self._geometry:
            self._geometry[tile] = self._gather(tile_bounds(tile))
        return self._geometry[tile]

    def forget_geometry(self) -> None:
        self._geometry.clear()

    def _index_static(self) -> None:
        bodies, solid = self._bodies, self._bodies[self._ground_row].solid
        rows = np.flatnonzero(bodies.matching(slice(None), Blocks.PATHS, ["static"]))
        self._rows = rows[rows != self._ground_row]
        self._boxes = np.ascontiguousarray(bodies.boxes(self._rows).reshape(-1, 6).T)
        if solid is not getattr(self, "ground", ...):
            self.ground = solid if isinstance(solid, Ground) else None
            self.height_field = solid.height_field if isinstance(solid, Terrain) else HeightField.level(0.0)

    def _follow_movers(self) -> list[Floats]:
        """Bodies that come or go count at once, and those that move at intervals. Return the boxes that changed."""
        bodies, is_due = self._bodies, not 0 < self._steps_since_renewal < _STEPS_PER_RENEWAL
        rows, self._has_moved = np.flatnonzero(bodies.matching(slice(None), Blocks.PATHS, _MOVING)), not is_due
        if not is_due and np.array_equal(rows, self._moving_rows):
            return []
        old, self._movers, self._moving_rows, changed = self._movers, {}, rows, []
        is_kinematic = bodies.matching(rows, Blocks.PATHS, ["kinematic"]).tolist()
        for row, is_obstacle in zip(rows.tolist(), is_kinematic, strict=True):
            if not is_obstacle and bodies[bodies.owner(row)].mass < HEAVY:
                continue
            solid, matrix, known = bodies[row].solid, bodies.hierarchy.matrices[row], old.get(row)
            if known and known.solid is solid and (not is_due or np.abs(known.matrix - matrix).max() < 1e-3):
                self._movers[row] = old.pop(row)
            else:
                self._movers[row] = mover = _Mover(solid, matrix.copy(), bodies.boxes(np.array([row]))[0])
                changed.append(mover.box)
        if is_due:
            self._steps_since_renewal = 0
        return changed + [mover.box for mover in old.values()]

    def _static_within(self, bounds: Bounds) -> Ints:
        x0, _, z0, x1, _, z1 = self._boxes
        return np.flatnonzero((x0 <= bounds[2]) & (x1 >= bounds[0]) & (z0 <= bounds[3]) & (z1 >= bounds[1]))

    def _movers_within(self, bounds: Bounds) -> list[int]:
        low, high = _corners(bounds)
        return [row for row, it in self._movers.items() if (it.box[0] <= high).all() and (it.box[1] >= low).all()]

    def _gather(self, bounds: Bounds) -> TileGeometry:
        bodies, faces, places = self._bodies, _Faces(bounds), self._static_within(bounds)
        self._add_ground(faces, bounds)
        static, movers = self._rows[places].tolist(), self._movers_within(bounds)
        matrices, rises = bodies.hierarchy.matrices, self._rises(places, bounds)
        placed = [(row, matrices[row], rise) for row, rise in zip(static, rises, strict=True)]
        for row, matrix, (height, climb) in placed + [(row, self._movers[row].matrix, (0, 0)) for row in movers]:
            body = bodies[row]
            roles = _SOLID | _OPAQUE * bool(int(body.blocks) & _RAYS)
            for part in body.solid.parts if isinstance(body.solid, Compound) else filter(None, [body.solid]):
                if not (isinstance(part, Cylinder) and faces.add_cylinder(part, matrix, roles, height, climb)):
                    surface, is_closed = self._mesh_of(part)
                    if part.is_convex:
                        faces.add(surface, matrix, roles | _CLOSED | _CONVEX, height, climb)
                    else:
                        is_solid = is_closed and (height > 0 or _is_small(part, matrix))
                        faces.add(surface, matrix, roles | _CLOSED * is_solid, height, climb)
        return TileGeometry(faces.finish(), is_at_rest=not movers)

    def _add_ground(self, faces: _Faces, bounds: Bounds) -> None:
        if (ground := self.ground) is None:
            return
        roles, edge = _SOLID | _OPAQUE | _TERRAIN, self.edge or bounds
        (x0, z0), (x1, z1) = map(max, bounds[:2], edge[:2]), map(min, bounds[2:], edge[2:])
        if x0 > x1 or z0 > z1:
            return
        if (field := self.height_field).lowest < field.highest:
            faces.add(ground.patch(*_corners(bounds)), _IDENTITY, roles)
        else:  # cut to the tile, so that all tiles of level ground are alike, and are baked once
            points, triangles = Plane().patch(*_corners((x0, z0, x1, z1)))
            faces.add((points + np.array([0, field.lowest, 0], np.float32), triangles), _IDENTITY, roles)
        if (x0, z0, x1, z1) != bounds:
            left, near, right, far = edge
            fence = Box(((right - left) / 2, _EDGE_HEIGHT, (far - near) / 2), ((left + right) / 2, 0, (near + far) / 2))
            points, triangles = fence.surface()
            faces.add((points, triangles[np.ptp(points[triangles, 1], axis=1) > 0]), _IDENTITY, _SOLID)

    def _rises(self, places: Ints, bounds: Bounds) -> Iterator[tuple[float, float]]:
        """For each static collider that is a map's obstacle, its height, and the least step that gets on top of it."""
        if self.ground is None or not self._is_obstacle(self._rows[places]).any():
            return iter([(0.0, 0.0)] * len(places))
        around = self._static_within((bounds[0] - TILE, bounds[1] - TILE, bounds[2] + TILE, bounds[3] + TILE))
        x0, _, z0, x1, top, z1 = self._boxes[:, around].astype(np.float64)
        heights = np.maximum(top - self.height_field.heights(np.column_stack([x0 + x1, z0 + z1]) / 2), 1e-3)
        climbs, steps = heights.copy(), np.flatnonzero(heights <= DEFAULT_PROFILE.step).tolist()
        while steps:
            on = steps.pop()
            gaps = np.maximum(np.maximum(x0 - x1[on], x0[on] - x1), np.maximum(z0 - z1[on], z0[on] - z1))
            reached = np.flatnonzero(
                (gaps < 0.2) & (climbs > DEFAULT_PROFILE.step) & (top - top[on] <= DEFAULT_PROFILE.step)
            )
            climbs[reached] = DEFAULT_PROFILE.step
            steps += reached.tolist()
        rises = np.column_stack([heights, climbs]) * self._is_obstacle(self._rows[around])[:, None]
        return map(tuple, rises[around.searchsorted(places)].tolist())

    def _mesh_of(self, solid: Solid) -> tuple[Surface, bool]:
        if solid not in self._meshes:
            surface = solid.surface()
            self._meshes[solid] = surface, solid.is_convex or _encloses_a_volume(surface)
        return self._meshes[solid]


def _corners(bounds: Bounds) -> tuple[Floats, Floats]:
    low, high = np.array([(bounds[0], -np.inf, bounds[1]), (bounds[2], np.inf, bounds[3])], np.float32)
    return low, high


def _is_small(solid: Solid, matrix: Floats) -> bool:
    size = np.abs(matrix[::2, :3]) @ (solid.bounds[1] - solid.bounds[0])
    return bool(size.min() < _LARGEST_SOLID_MESH)


def _encloses_a_volume(surface: Surface) -> bool:
    """Whether every edge has its reverse, and the triangles face outwards."""
    points, triangles = surface
    bits = (points + np.float32(0)).view(np.uint32).astype(np.uint64)  # adding 0 makes -0 into 0
    keys = (bits * _HASH_FACTORS).sum(axis=1)[triangles]
    # A sum over the edges of a hash that changes sign with their direction.
    if ((keys >> np.uint64(29)) * (np.roll(keys, 1, axis=1) - np.roll(keys, -1, axis=1))).sum():
        return False
    first, second, third = points[triangles.T].astype(np.float64)
    return bool((first * np.cross(second, third)).sum() > 0)


class _Faces:
    """Collects the faces that reach into a tile, in its own coordinates."""

    def __init__(self, bounds: Bounds) -> None:
        self._x, self._z, self._table = float(bounds[0]), float(bounds[1]), Table(FACE)
        self._colliders = itertools.count()
        self._reserve(1)

    def add(self, surface: Surface, matrix: Floats, roles: int, height: float = 0.0, climb: float = 0.0) -> None:
        table = self._table
        facts = matrix, self._x, self._z, next(self._colliders), roles, float(height), float(climb)
        while (end := _place(*surface, *facts, self._bytes, table.count)) >= len(table.rows):
            self._reserve(2 * end + 64)
        table.count = end

    def add_cylinder(self, solid: Cylinder, matrix: Floats, roles: int, height: float, climb: float) -> bool:
        """Return false if it is tilted or stretched, and must be added as triangles."""
        (xx, xy, xz, x), (yx, yy, yz, y), (zx, zy, zz, z) = matrix.tolist()
        scale, (cx, cy, cz) = math.hypot(xx, zx), solid.center
        if max(abs(xy), abs(zy), abs(yx), abs(yz), abs(scale - math.hypot(xz, zz))) > 1e-5 * scale:
            return False
        x, y, z = x + xx * cx + xz * cz - self._x, y + yy * cy, z + zx * cx + zz * cz - self._z
        bottom, top = y - abs(yy) * solid.half_height, y + abs(yy) * solid.half_height
        corners = x, bottom, z, x, top, z, x, top, z
        self._reserve(1)
        self._table.rows[self._table.count] = corners, solid.radius * scale, height, climb, roles, next(self._colliders)
        self._table.count += 1
        return True

    def finish(self) -> NDArray[np.void]:
        return self._bytes[: self._table.count].copy().view(FACE)[:, 0]  # NumPy copies records field by field

    def _reserve(self, more: int) -> None:
        if self._table.reserve(more):
            self._bytes = as_bytes(self._table.rows)


@kernel
def _place(
    points: Array,
    triangles: Array,
    matrix: Array,
    x: Value,
    z: Value,
    collider: Value,
    roles: Value,
    height: Value,
    climb: Value,
    faces: Array,
    first: Value,
) -> Value:
    """Return the new number of faces. If that fills `faces`, some may be missing."""
    rows = [[matrix[row, column].to(F64) for column in range(4)] for row in range(3)]
    shifts, is_mirrored = (rows[0][3] - x, rows[1][3], rows[2][3] - z), dot(rows[0], cross(rows[1], rows[2])) < 0
    count = Variable(I64(first))
    for triangle in each(triangles.shape[0]):
        continue_if(count.value >= faces.shape[0])
        face = Face(faces, count.value)
        for corner in range(3):
            index = triangles[triangle, select(is_mirrored, I64(2 - corner), corner)]
            point = [points[index, axis].to(F64) for axis in range(3)]
            for axis in range(3):
                face.corners[3 * corner + axis] = dot(rows[axis], point) + shifts[axis]
        face.set(radius=0, height=height, climb=climb, roles=roles, collider=collider)
        (left, right), (near, far) = face.extent(0), face.extent(2)
        count.value += ((right >= 0) & (left <= BINS) & (far >= 0) & (near <= BINS)).to(I64)
    return count.value
