"""Bakes one tile of the navigation surface: its spans, and the walls near each of its cells."""

from __future__ import annotations

import hashlib
import math
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.native import (
    F64,
    I64,
    Array,
    Value,
    Variable,
    break_if,
    continue_if,
    each,
    kernel,
    local_array,
    maximum,
    minimum,
    repeat,
    select,
    when,
)
from engine.world.navigation.geometry import BORDER, TILE, TileGeometry, indices_between
from engine.world.navigation.tables import Indices, Records, Row, add_to_bin, as_bytes, layout, sort_into_bins
from engine.world.navigation.voxels import (
    DIRECTIONS,
    FULL,
    INTERVAL,
    SIDE,
    TOLERANCE,
    VOXEL,
    Voxels,
    floor_height,
    voxelise,
)
from engine.world.navigation.walls import WALL, Wall, trace_walls
from engine.world.plane import XZ

CELL = 0.5
CELLS = int(TILE / CELL)  # a side of a tile
CELL_VOXELS = int(CELL / VOXEL)  # a side of a cell
WALL_RANGE = 0.75
"""A cell lists the walls that come this near it."""

SPAN = layout(height="f4", slope_x="f4", slope_z="f4", room="f4", column="i4", row="i4", mask="u2", is_roof="?")
"""The connected floor in one cell: a plane through its middle, and a bit for each voxel that it covers.

`room` is how far the whole cell is from every wall and ledge, up to `WALL_RANGE`; or -1 if it does not fill the cell.
"""
CELL_STARTS = layout(span="i4", wall="i4")


class Profile(NamedTuple):
    """What a surface is baked for. The body's radius comes in later, with the graph."""

    height: float = 1.8
    step: float = 0.35
    slope: float = math.radians(50)
    above: float | None = None
    """For collision and not walking: any terrain is a floor, and any obstacle higher than this is in the way."""


DEFAULT_PROFILE = Profile()


class BakedTile(NamedTuple):
    """Positions are measured as in `TileGeometry`."""

    cells: Records
    """One more than there are, so that the next one's starts are each one's ends."""
    spans: Records
    walls: Records
    wall_lists: Indices


_DTYPES = CELL_STARTS, SPAN, WALL, np.dtype(np.int32)
_KEPT_TILES = 8  # in memory: level ground repeats from tile to tile


class Baker:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._recent: dict[bytes, BakedTile] = {}

    def bake(self, geometry: TileGeometry) -> BakedTile:
        digest = hashlib.sha256(as_bytes(geometry.faces).data).digest()
        tile = self._recent.pop(digest, None) or self._read_or_bake(geometry, digest)
        self._recent[digest] = tile
        if len(self._recent) > _KEPT_TILES:
            del self._recent[next(iter(self._recent))]
        return tile

    def _read_or_bake(self, geometry: TileGeometry, digest: bytes) -> BakedTile:
        if not geometry.is_at_rest:
            return bake(geometry, self._profile)
        entry = CacheEntry("navigation", (digest, self._profile, source_stamp("world/navigation")))
        if (stored := entry.read()) is not None:
            return BakedTile._make(map(np.frombuffer, msgspec.msgpack.decode(stored, type=list[bytes]), _DTYPES))
        tile = bake(geometry, self._profile)
        entry.write(msgspec.msgpack.encode([part.tobytes() for part in tile]))
        return tile


def bake(geometry: TileGeometry, profile: Profile) -> BakedTile:
    least_normal = math.cos(min(profile.slope, math.pi / 2)) - 1e-6
    if profile.above is not None:  # lifted by a step, even a kerb is a wall
        geometry = TileGeometry(faces := geometry.faces.copy())
        faces["corners"][faces["height"] > profile.above + TOLERANCE, 1::3] += profile.step
        faces["climb"] = np.where(faces["height"] > profile.above + TOLERANCE, np.inf, 0)
    intervals, count = _scratch_intervals(), FULL
    while count == FULL:
        voxels = Voxels.pack(
            columns=np.zeros((SIDE, SIDE), np.int32),
            intervals=as_bytes(intervals),
            height=profile.height - TOLERANCE,
            step=profile.step + TOLERANCE,
            least_normal=least_normal,
            least_terrain_normal=least_normal if profile.above is None else 0.0,
        )
        if (count := voxelise(voxels, geometry.native)) == FULL:
            intervals = np.empty(4 * len(intervals), INTERVAL)

    walls = np.zeros(256, WALL)
    while (wall_count := trace_walls(voxels, geometry.native, as_bytes(walls))) == FULL:
        walls = np.zeros(8 * len(walls), WALL)
    walls = walls[:wall_count]

    cells, spans = np.zeros(CELLS * CELLS + 1, CELL_STARTS), np.zeros(count, SPAN)
    spans = spans[: _group(voxels, as_bytes(spans), cells["span"])].copy()
    cells["wall"], wall_lists = sort_into_bins(CELLS * CELLS, lambda *bins: _bin_walls(as_bytes(walls), *bins))
    _measure_room(as_bytes(spans), as_bytes(walls), cells["wall"], wall_lists)
    return BakedTile(cells, spans, walls, wall_lists)


@cache
def _scratch_intervals() -> Records:
    """Shared by all bakes, since faulting in fresh pages takes as long as filling them."""
    return np.empty(3 * SIDE * SIDE, INTERVAL)


@kernel
def _group(voxels: Voxels, spans: Array, starts: Array) -> Value:
    """Make a span of each connected set of floors in each cell, and return their number."""
    count, border = Variable(I64(0)), int(BORDER / VOXEL)
    for cell in each(I64(CELLS * CELLS)):
        column, row = cell % CELLS, cell // CELLS
        for voxel in each(I64(CELL_VOXELS**2)):
            x = border + column * CELL_VOXELS + voxel % CELL_VOXELS
            for index, floor in voxels.floors(x, border + row * CELL_VOXELS + voxel // CELL_VOXELS):
                continue_if(floor.is_grouped)
                span = Row(spans, count.value, SPAN)
                span.set(column=column, row=row, is_roof=floor.is_roof)
                _flood_cell(voxels, span, index, voxel)
                count.value += 1
        starts[cell + 1] = count.value.to(starts.element)
    return count.value


def _flood_cell(voxels: Voxels, span: Row, first: Value, first_voxel: Value) -> None:
    """Collect the floors that are linked to one, and fit a plane to them."""
    queue, places = local_array(I64, CELL_VOXELS**2), local_array(I64, CELL_VOXELS**2)
    done, queued, mask = Variable(I64(0)), Variable(I64(1)), Variable(1 << first_voxel)
    total, offsets, rises, runs = Variable(F64(0)), *([Variable(F64(0)) for _ in "xz"] for _ in range(3))
    queue[0], places[0] = first, first_voxel
    with repeat():
        break_if(done.value == queued.value)
        floor, voxel = voxels.interval(queue[done.value]), places[done.value]
        floor.is_grouped, height, place = True, floor_height(floor), (voxel % CELL_VOXELS, voxel // CELL_VOXELS)
        done.value, total.value = done.value + 1, total.value + height
        for axis in 0, 1:
            offsets[axis].value += place[axis].to(F64) - (CELL_VOXELS - 1) / 2
        for direction, (x, z) in enumerate(DIRECTIONS):
            axis, neighbour, other = direction // 2, floor.links[direction], voxel + (x + z * CELL_VOXELS)
            with when((neighbour > 0) & (place[axis] != (CELL_VOXELS - 1) * (direction & 1))):
                if direction & 1:
                    rises[axis].value += floor_height(voxels.interval(neighbour)) - height
                    runs[axis].value += 1
                with when(mask.value >> other & 1 == 0):
                    queue[queued.value], places[queued.value] = neighbour, other
                    queued.value, mask.value = queued.value + 1, mask.value | 1 << other
    slope_x, slope_z = (rise.value / maximum(run.value, 1) for rise, run in zip(rises, runs, strict=True))
    middle = (total.value - slope_x * offsets[0].value - slope_z * offsets[1].value) / done.value.to(F64)
    span.set(height=middle, slope_x=slope_x / VOXEL, slope_z=slope_z / VOXEL, mask=mask.value)


@kernel
def _bin_walls(walls: Array, places: Array, members: Array) -> None:
    for index in each(walls.shape[0]):
        wall = Wall(walls, index)
        start, end, reach = wall.start, wall.start + wall.along * wall.length, wall.radius + WALL_RANGE

        def cells(one: Value, other: Value, reach: Value = reach) -> tuple[Value, Value, int]:
            return (minimum(one, other) - reach - BORDER) / CELL, (maximum(one, other) + reach - BORDER) / CELL, CELLS

        for row in indices_between(*cells(start.z, end.z)):
            for column in indices_between(*cells(start.x, end.x)):
                center = XZ(*((along.to(F64) + 0.5) * CELL + BORDER for along in (column, row)))
                continue_if(wall.offset(center).length() > reach + CELL * math.sqrt(0.5))
                add_to_bin(places, members, row * CELLS + column, index)


@kernel
def _measure_room(spans: Array, walls: Array, starts: Array, wall_lists: Array) -> None:
    for index in each(spans.shape[0]):
        span, room = Row(spans, index, SPAN), Variable(F64(WALL_RANGE))
        cell, rise = span.row * CELLS + span.column, (abs(span.slope_x) + abs(span.slope_z)) * WALL_RANGE
        center = XZ(*((along.to(F64) + 0.5) * CELL + BORDER for along in (span.column, span.row)))
        for place in each(starts[cell], starts[cell + 1]):
            wall = Wall(walls, wall_lists[place])
            continue_if((span.height + rise < wall.low) | (span.height - rise > wall.high))
            # The cell reaches this far from its centre towards the wall.
            offset = wall.offset(center)
            reach = (abs(offset.x) + abs(offset.z)) / maximum(offset.length(), 1e-9) * (CELL / 2)
            room.value = minimum(offset.length() - reach - wall.radius, room.value)
        span.room = select(span.mask == (1 << CELL_VOXELS**2) - 1, maximum(room.value, 0), -1)
