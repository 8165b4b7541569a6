"""The layered navigation surface: baked tiles, loaded as kernels ask for them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Bundle,
    Operand,
    Packed,
    Value,
    Variable,
    any_lane,
    break_if,
    clamp,
    continue_if,
    each,
    floor,
    maximum,
    minimum,
    repeat,
    select,
    when,
)
from engine.world.navigation.bake import CELL, CELL_STARTS, CELL_VOXELS, CELLS, SPAN, WALL_RANGE, Baker, Profile
from engine.world.navigation.geometry import Tile, TileGeometry, tile_bounds
from engine.world.navigation.tables import Indices, Row, Table, as_bytes
from engine.world.navigation.voxels import VOXEL
from engine.world.navigation.walls import WALL, Wall
from engine.world.plane import XZ, VariableXZ

Number = TypeVar("Number", int, Value)

NO_SPAN, UNLOADED = 0, 1
"""Spans that stand for no floor, and for what lies in a tile that is not loaded."""
FARTHEST = 1e7
SAME_FLOOR = 0.6
"""How far from a floor's height a point still counts as on it."""
TILE_STRIDE = CELLS * CELLS + 1
LANES = 8

_VACANT, STALE, SKIPPED = 0, -1, -2  # in place of a slot in the directory
_STAMPS = itertools.count(1)
_MOST_REQUESTS = 256
_SPARE_SLOTS = 256  # how many replaced tiles may lie unused before the tables are rebuilt


class Directory:
    """A hash table from tiles to slots, with linear probing."""

    def __init__(self) -> None:
        self.entries = np.zeros((64, 3), np.int32)
        self._places: dict[Tile, int] = {}

    def __setitem__(self, tile: Tile, slot: int) -> None:
        if tile not in self._places:
            if 8 * len(self._places) >= len(self.entries):
                old, self._places = self.entries[list(self._places.values())].tolist(), {}
                self.entries = np.zeros((4 * len(self.entries), 3), np.int32)
                for x, z, other in old:
                    self[x, z] = other
            place = _hash(*tile, len(self.entries))
            while self.entries[place, 2] != _VACANT:
                place = (place + 1) % len(self.entries)
            self._places[tile] = place
        self.entries[self._places[tile]] = *tile, slot


def _hash(x: Number, z: Number, size: Number) -> Number:
    """Multipliers from the plastic number spread any block of tiles evenly, so the first probe nearly always hits."""
    return ((x * 3242174889 + z * 2447445414) & 0xFFFFFFFF) * size >> 32


class Surface:
    """Tiles lie end to end in shared tables. A kernel that meets a missing one requests it, and is run again."""

    def __init__(self, profile: Profile, geometry_of: Callable[[Tile], TileGeometry]) -> None:
        self.profile = profile
        self.generation = 0
        """Counts the times that the tables were emptied, which makes all indices meaningless."""
        self.version = 0
        """Counts the times that tiles were outdated."""
        self.stamp = 0
        """Like `version`, but no two surfaces share one."""
        self._geometry_of, self._baker = geometry_of, Baker(profile)
        self._requests = np.zeros((_MOST_REQUESTS + 1, 2), np.int32)
        self.empty()

    def empty(self) -> None:
        self.slots: dict[Tile, int] = {}
        self.spans, self._cells = Table(SPAN, 2), Table(CELL_STARTS, TILE_STRIDE)  # slot 0 has no spans and no walls
        self._walls, self._wall_lists = Table(WALL), Table(np.dtype(np.int32))
        self._directory = Directory()
        self._native: Packed | None = None
        self.generation, self.stamp = self.generation + 1, next(_STAMPS)

    @property
    def slot_count(self) -> int:
        return self._cells.count // TILE_STRIDE

    @property
    def wall_count(self) -> int:
        return self._walls.count

    @property
    def native(self) -> Packed:
        if self._native is None:
            self._native = NativeSurface.pack(
                directory=self._directory.entries,
                cells=as_bytes(self._cells.rows),
                spans=as_bytes(self.spans.rows),
                walls=as_bytes(self._walls.rows),
                wall_lists=self._wall_lists.rows,
                requests=self._requests,
                most_rise=max(0.95, self.profile.step + CELL * math.tan(min(self.profile.slope, 1.4))),
            )
        return self._native

    def run(self, kernel: Callable[..., int], *arguments: object) -> int:
        """Call a kernel with the surface until it has all its tiles. It must not read what it writes."""
        while True:
            result = kernel(self.native, *arguments)
            if not self._requests[0, 0]:
                return result
            for tile in self.take_requests():
                self.load(tile)

    def take_requests(self) -> list[Tile]:
        if not (count := self._requests.item(0, 0)):
            return []
        self._requests[0, 0] = 0
        return [(x, z) for x, z in self._requests[1 : count + 1].tolist()]

    def load(self, tile: Tile) -> int:
        """Return a tile's slot, baking it if need be."""
        if tile in self.slots:
            return self.slots[tile]
        baked, (x, z, _, _), slot = self._baker.bake(self._geometry_of(tile)), tile_bounds(tile), self.slot_count
        cells = self._cells.append(baked.cells)
        cells["span"] += self.spans.count
        cells["wall"] += self._wall_lists.count
        self._wall_lists.append(baked.wall_lists + np.int32(self._walls.count))
        spans, walls = self.spans.append(baked.spans), self._walls.append(baked.walls)
        spans["column"] += tile[0] * CELLS
        spans["row"] += tile[1] * CELLS
        walls["x"] += x
        walls["z"] += z
        self.slots[tile] = slot
        self.mark(tile, slot)
        return slot

    def spans_of(self, tile: Tile) -> Indices:
        first = self.slots[tile] * TILE_STRIDE
        return np.arange(*self._cells.rows["span"][[first, first + TILE_STRIDE - 1]], dtype=np.int32)

    def mark(self, tile: Tile, slot: int) -> None:
        self._directory[tile], self._native = slot, None

    def outdate(self, tiles: Iterable[Tile]) -> None:
        # Even if none is loaded: that may depend on what was drawn, and when fields are renewed must not.
        self.version, self.stamp = self.version + 1, next(_STAMPS)
        for tile in tiles:
            if self.slots.pop(tile, None):
                self.mark(tile, STALE)
        if self.slot_count > 2 * len(self.slots) + _SPARE_SLOTS:
            self.empty()


class Span(Row):
    def __init__(self, spans: Array, index: Operand) -> None:
        super().__init__(spans, index, SPAN)

    @property
    def corner(self) -> XZ:
        return XZ(self.column, self.row).to(F64) * CELL

    @property
    def center(self) -> XZ:
        return self.corner + XZ(F64(CELL / 2), F64(CELL / 2))

    def height_at(self, point: XZ) -> Value:
        height: Value = XZ(self.slope_x, self.slope_z).dot(point - self.center) + self.height
        return height

    def covers(self, x: Value, z: Value) -> Value:
        """Whether it has the voxel with those indices within the cell."""
        return I64(self.mask) >> (z * CELL_VOXELS + x) & 1 != 0


class Floor(NamedTuple):
    span: Value
    """`NO_SPAN` if there is no floor at the point itself."""
    height: Value


class NativeSurface(Bundle):
    directory: Array
    cells: Array
    spans: Array
    walls: Array
    wall_lists: Array
    requests: Array
    """Their number, and then the tiles."""
    most_rise: Value
    """Of a floor, across one cell."""

    def span(self, index: Operand) -> Span:
        return Span(self.spans, index)

    def slot_of(self, x: Value, z: Value) -> Value:
        """Not above 0 if the tile is not loaded."""
        place, slot = Variable(_hash(x, z, self.directory.shape[0])), Variable(I64(0))
        with repeat():
            entry = self.directory.row(place.value & self.directory.shape[0] - 1, 3).view(self.directory.element)
            slot.value = entry[2].to(I64)
            break_if(((entry[0].to(I64) == x) & (entry[1].to(I64) == z)) | (slot.value == _VACANT))
            place.value += 1
        return slot.value

    def request(self, x: Value, z: Value) -> None:
        count, is_known = self.requests[0, 0], Variable(BOOL(False))
        x, z = x.to(count.type), z.to(count.type)
        with when(count < _MOST_REQUESTS):
            for index in each(1, count + 1):
                is_known.value |= (self.requests[index, 0] == x) & (self.requests[index, 1] == z)
            with when(~is_known.value):
                self.requests[0, 0], self.requests[count + 1, 0], self.requests[count + 1, 1] = count + 1, x, z

    def cell(self, column: Value, row: Value) -> Value:
        x, z = tile_of(column), tile_of(row)
        slot = self.slot_of(x, z)
        with when(slot <= 0):
            self.request(x, z)
        return maximum(slot, 0) * TILE_STRIDE + (row & CELLS - 1) * CELLS + (column & CELLS - 1)

    def spans_in(self, cell: Value) -> Iterator[Value]:
        return each(*(Row(self.cells, at, CELL_STARTS).span for at in (cell, cell + 1)))

    def spans_at(self, point: XZ) -> Iterator[tuple[Value, Span]]:
        """Loop over the floors above and below a point."""
        x, z = _index(point.x, VOXEL), _index(point.z, VOXEL)
        shift = CELL_VOXELS.bit_length() - 1
        for index in self.spans_in(self.cell(x >> shift, z >> shift)):
            span = self.span(index)
            continue_if(~span.covers(x & CELL_VOXELS - 1, z & CELL_VOXELS - 1))
            yield index, span

    def floor_near(self, point: XZ, y: Value) -> Floor:
        """The floor that a walker at about that height is on."""
        found, height, least = Variable(I64(NO_SPAN)), Variable(y), Variable(self.most_rise)
        for index, span in self.spans_at(point):
            own = span.height_at(point)
            with when(abs(own - y) < least.value):
                found.value, height.value, least.value = index, own, abs(own - y)
        return Floor(found.value, height.value)

    def whole_spans(self, points: XZ, y: Value) -> Value:
        """`floor_near`'s spans for a vector of points, with no branches to mispredict.

        It serves only spans that fill their cells, in tiles that are loaded. Other lanes get `NO_SPAN`.
        """
        column, row = cell_of(points)
        x, z = tile_of(column), tile_of(row)
        entries = _hash(x, z, self.directory.shape[0])
        is_known = (self.directory[entries, 0].to(I64) == x) & (self.directory[entries, 1].to(I64) == z)
        slot = select(is_known, maximum(self.directory[entries, 2].to(I64), 0), 0)
        cell = slot * TILE_STRIDE + (row & CELLS - 1) * CELLS + (column & CELLS - 1)
        first, end = (Row(self.cells, at, CELL_STARTS).span for at in (cell, cell + 1))
        index, found = Variable(first), Variable(first.type(NO_SPAN))
        with repeat():
            break_if(~any_lane(is_left := (index.value < end) & (found.value == NO_SPAN)))
            candidate = select(is_left, index.value, NO_SPAN)
            found.value |= select(abs(self.span(candidate).height - y) < SAME_FLOOR, candidate, NO_SPAN)
            index.value += 1
        return select(self.span(found.value).room >= 0, found.value, NO_SPAN)

    def floor_under(self, point: XZ, y: Value, ground: Value) -> Floor:
        """The floor at or just under y, which is infinite for the top one. With none, the height is y or `ground`."""
        found, height = Variable(I64(NO_SPAN)), Variable(F64(-math.inf))
        for index, span in self.spans_at(point):
            own = span.height_at(point)
            with when((own <= y + SAME_FLOOR) & (own > height.value) & (~span.is_roof | (own >= y - SAME_FLOOR))):
                found.value, height.value = index, own
        # A point against a wall or just over a ledge has no voxel of its own floor, and must not drop to the next.
        with when((y - height.value > SAME_FLOOR) & (y < math.inf)):
            column, row = cell_of(point)
            for around in each(I64(9)):
                for index in self.spans_in(self.cell(column + around % 3 - 1, row + around // 3 - 1)):
                    with when(abs(self.span(index).height - y) <= SAME_FLOOR / 2):
                        found.value, height.value = NO_SPAN, y
        return Floor(found.value, select(height.value > -math.inf, height.value, ground))

    def walls_near(self, point: XZ, y: Value, reach: Operand) -> Iterator[Wall]:
        """Loop over the walls within `reach` of feet, along with others, and over some more than once."""
        extra = maximum(F64(reach) - WALL_RANGE, 0)
        (left, near), (right, far) = cell_of(point - XZ(extra, extra)), cell_of(point + XZ(extra, extra))
        for row in each(near, far + 1):
            for column in each(left, right + 1):
                cell = self.cell(column, row)
                for place in each(*(Row(self.cells, at, CELL_STARTS).wall for at in (cell, cell + 1))):
                    wall = Wall(self.walls, self.wall_lists[place])
                    # A wide body reaches up and down a hill.
                    slack = select(wall.is_on_terrain, extra * (self.most_rise / CELL), 0)
                    continue_if((y < wall.low - slack) | (y > wall.high + slack))
                    yield wall

    def clearance(self, points: XZ, center: XZ, y: Value, radius: Value, reach: Operand) -> Value:
        """How much room a body has to spare at each lane's point: negative where it overlaps a wall."""
        return clearance(self.walls_near(center, y, reach), points, radius)

    def deepest_overlap(self, point: XZ, y: Value, radius: Value, origin: XZ | None = None) -> tuple[Value, XZ]:
        """How deep a body is in a wall, or 0, and the way out. Leaving only the deepest slides it over seams.

        One that has passed through a wall on its way from `origin` is sent back.
        """
        deepest, way = Variable(F64(0)), VariableXZ(XZ(F64(0), F64(0)))
        for wall in self.walls_near(point, y, radius):
            offset, margin = wall.offset(point), wall.margin(radius)
            continue_if(offset.dot(offset) >= margin * margin)
            is_behind = ~wall.faces(point) & (abs(offset.dot(wall.along)) < 1e-9)
            has_passed = is_behind & (False if origin is None else wall.faces(origin))
            continue_if((is_behind | ~wall.concerns(point)) & ~has_passed)
            distance = select(has_passed, -offset.length(), offset.length())
            with when(margin - distance > deepest.value):
                deepest.value = margin - distance
                way.value = (offset * (1 / distance)).where(abs(distance) > 1e-9, wall.normal)
        return deepest.value, way.value


def clearance(walls: Iterable[Wall], points: XZ, radius: Value) -> Value:
    least = Variable(points.x.type(1))
    for wall in walls:
        spare = wall.offset(points).length() - wall.margin(radius)
        least.value = select(wall.concerns(points), minimum(spare, least.value), least.value)
    return least.value


def cell_of(point: XZ) -> tuple[Value, Value]:
    return _index(point.x, CELL), _index(point.z, CELL)


def tile_of(cell: Value) -> Value:
    return cell >> CELLS.bit_length() - 1


def _index(along: Value, size: float) -> Value:
    return floor(clamp(along, -FARTHEST, FARTHEST) * (1 / size)).to(I64)


def load_point(points: Array, row: Operand) -> tuple[XZ, Value]:
    """A row (x, y, z, ...) of any width of float."""
    return XZ(points[row, 0], points[row, 2]).to(F64), points[row, 1].to(F64)


def store_point(points: Array, row: Operand, point: XZ, y: Value) -> None:
    for axis, value in enumerate((point.x, y, point.z)):
        points[row, axis] = value.to(points.element)
