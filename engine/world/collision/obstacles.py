"""Everything that stands in the way, and the questions that bodies and rays ask of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.native import (
    BOOL,
    F64,
    I32,
    Array,
    Bundle,
    Operand,
    Value,
    Variable,
    break_if,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    select,
)
from engine.world.bodies import Blocks
from engine.world.collision.boxes import Box, Boxes
from engine.world.collision.buckets import Buckets, index_boxes
from engine.world.plane import XZ, VariableXZ, one_or_each
from engine.world.points import Bounds

SKIN = 1e-4
"""An overlap this small, in metres, counts as touching."""

_PUSHES = 4


class Part(NamedTuple):
    boxes: Boxes
    height: float
    """Above the ground at each point, so a wall follows a hill."""
    blocks: Blocks


class Obstacles:
    """Upright boxes. Queries are answered within `bounds`, and those here are for walking."""

    def __init__(self, parts: Sequence[Part], bounds: Bounds) -> None:
        counts = [len(boxes) for boxes, _, _ in parts]
        boxes = Boxes.join(boxes for boxes, _, _ in parts)
        heights = np.repeat(np.array([height for _, height, _ in parts], dtype=np.float64), counts)
        blocks = np.repeat(np.array([blocks for _, _, blocks in parts], dtype=np.int64), counts)
        self.native = NativeObstacles.pack(
            table=np.ascontiguousarray(boxes.table.T),
            heights=heights,
            blocks=blocks,
            buckets=index_boxes(boxes, bounds),
        )

    def overlaps(self, points: Doubles, radius: float | Doubles, above: float = 0.0) -> NDArray[np.bool_]:
        """Tell which circles overlap an obstacle that is higher than `above`."""
        found = np.empty(len(points), bool)
        _overlaps(self.native, points, radii_for(points, radius), float(above), found)
        return found

    def push_out(self, points: Doubles, radius: float) -> Doubles:
        pushed = points.copy()
        _push_out(self.native, pushed, float(radius))
        return pushed

    def crossed(self, starts: Doubles, ends: Doubles, margin: float) -> NDArray[np.bool_]:
        """Tell which lines come within `margin` of an obstacle."""
        found = np.empty(len(starts), bool)
        _crossed(self.native, starts, ends, float(margin), found)
        return found


def radii_for(points: Doubles, radius: float | Doubles) -> Doubles:
    """Return one radius, or one for each point, as an array."""
    radii = np.asarray(radius, np.float64).reshape(-1)
    if len(radii) not in (1, len(points)):
        raise ValueError(f"expected one radius or one for each of {len(points)} points, not {len(radii)}")
    return radii


class Filter(NamedTuple):
    """Picks the obstacles that block something, and are higher than `above`."""

    blocks: Operand = Blocks.WALKING.value
    above: Operand = 0.0


_WALLS = Filter()


class NativeObstacles(Bundle):
    table: Array
    heights: Array
    blocks: Array
    buckets: Buckets

    def overlaps(self, point: XZ, radius: Operand, wanted: Filter = _WALLS) -> Value:
        found = Variable(BOOL(False))
        for box in self._boxes(self.buckets.near(point, radius), wanted):
            found.value |= _touches(box, point, radius)
        return found.value

    def push_out(self, point: XZ, radius: Value, wanted: Filter = _WALLS) -> tuple[XZ, Value]:
        """Return where a circle ends up, and whether its centre is still inside an obstacle."""
        place, buried = VariableXZ(point), Variable(BOOL(False))
        for attempt in each(_PUSHES + 1):
            # Leaving only the deepest overlap lets a body slide over the seam between two boxes.
            least, deepest = Variable(F64(math.inf)), Variable(I32(0))
            for box in self._boxes(self.buckets.near(place.value, radius), wanted):
                distance = box.distance(place.value)
                deepest.value = select(distance < least.value, box.index, deepest.value)
                least.value = minimum(distance, least.value)
            buried.value = (attempt == _PUSHES) & (least.value < SKIN)
            depth = radius - least.value
            break_if((attempt == _PUSHES) | ~(depth > SKIN))
            place.value += Box(self.table, deepest.value).normal(place.value) * depth
        return place.value, buried.value

    def crossed(self, start: XZ, end: XZ, margin: Operand, wanted: Filter = _WALLS) -> Value:
        found = Variable(BOOL(False))
        for box in self._boxes(self.buckets.along(start, end, margin), wanted):
            continue_if(found.value)
            enter, leave = box.span(start, end - start, margin)
            found.value = (enter < 1) & (leave > 0)
        return found.value

    def _boxes(self, indices: Iterator[Value], wanted: Filter) -> Iterator[Box]:
        for index in indices:
            if wanted is not _WALLS:  # everything blocks walking
                is_high = (self.heights[index] > wanted.above) | (F64(wanted.above) <= 0)
                continue_if(~is_high | (self.blocks[index] & wanted.blocks == 0))
            yield Box(self.table, index)


def _touches(box: Box, point: XZ, radius: Operand) -> Value:
    # A bare point on the seam of two boxes is inside, though it only touches either.
    return box.distance(point) < maximum(F64(radius) - SKIN, 1e-9)


@kernel
def _overlaps(obstacles: NativeObstacles, points: Array, radii: Array, above: Value, found: Array) -> None:
    for row in each(points.shape[0]):
        found[row] = obstacles.overlaps(XZ.load(points, row), radii[one_or_each(radii, row)], Filter(above=above))


@kernel
def _push_out(obstacles: NativeObstacles, points: Array, radius: Value) -> None:
    for row in each(points.shape[0]):
        pushed, _ = obstacles.push_out(XZ.load(points, row), radius)
        pushed.store(points, row)


@kernel
def _crossed(obstacles: NativeObstacles, starts: Array, ends: Array, margin: Value, found: Array) -> None:
    for row in each(starts.shape[0]):
        found[row] = obstacles.crossed(XZ.load(starts, row), XZ.load(ends, row), margin)
