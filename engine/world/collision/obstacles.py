"""Everything that stands in the way, indexed so that a query meets only the boxes that are near it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.world.collision.boxes import Boxes, Indices, points_along, spread
from engine.world.grid import Grid, distinct
from engine.world.heightfield import Bounds, Floats, HeightField, lengths

SKIN = 1e-4
"""An overlap this small, in metres, counts as touching."""

_PUSHES = 4
_LEAST_MARGIN = 0.5
_MOST_BUCKETS = 1024


class Blocks(IntFlag):
    WALKING = 1
    RAYS = 2
    CAMERA = 4
    ALL = WALKING | RAYS | CAMERA


class Part(NamedTuple):
    boxes: Boxes
    height: float
    """Above the ground at each point, so a wall follows a hill."""
    blocks: Blocks


class Obstacles:
    """Upright boxes. Queries are answered within `bounds`."""

    def __init__(self, parts: Sequence[Part], bounds: Bounds) -> None:
        counts = [len(boxes) for boxes, _, _ in parts]
        self._boxes = Boxes.join(boxes for boxes, _, _ in parts)
        self._heights = np.repeat(np.array([height for _, height, _ in parts], dtype=np.float64), counts)
        self._blocks = np.repeat(np.array([blocks for _, _, blocks in parts], dtype=np.uint8), counts)
        self._reaches = lengths(self._boxes.half_length, self._boxes.half_width) + self._boxes.radius
        self._bounds = bounds
        self._buckets: dict[float, _Buckets] = {}

    @property
    def state(self) -> tuple[object, ...]:
        """All that decides the answers."""
        return self._boxes.table, self._heights, self._blocks

    def may_touch(self, x: float, z: float, radius: float) -> bool:
        """A quick look for one circle, which spares most single queries the fixed cost of arrays."""
        return not self._buckets_for(radius).is_empty(x, z)

    def overlaps(self, points: Floats, radius: float | Floats, above: float = 0.0) -> NDArray[np.bool_]:
        """Tell which circles overlap an obstacle that is higher than `above`."""
        x, z = points.T
        radii = np.broadcast_to(radius, len(x))
        point, box = self._near(x, z, radii.max(initial=0), above)
        found = np.zeros(len(x), dtype=bool)
        if len(point):
            # A bare point on the seam of two boxes is inside, though it only touches either.
            limit = np.maximum(radii.take(point) - SKIN, 1e-9)
            found[point[self._boxes.take(box).distances(x.take(point), z.take(point)) < limit]] = True
        return found

    def push_out(
        self, points: Floats, radius: float | Floats, above: float = 0.0, blocks: Blocks = Blocks.WALKING
    ) -> tuple[Floats, Indices]:
        """Move circles out of the obstacles higher than `above`. Also return those whose centres are still inside."""
        pushed = points.copy()
        x, z = pushed.T
        radii = np.broadcast_to(radius, len(x))
        reach = radii.max(initial=0)
        point, box = self._near(x, z, reach, above, blocks)
        for attempt in range(_PUSHES + 1):
            if not len(point):
                break
            distances = self._boxes.take(box).distances(x.take(point), z.take(point))
            if attempt == _PUSHES:
                return pushed, distinct(point[distances < SKIN])
            # Leaving only the deepest overlap lets a body slide over the seam between two boxes.
            depths = radii.take(point) - distances
            pairs = _deepest(point, depths)
            moved = point.take(pairs)
            if not len(moved):
                break
            out_x, out_z = self._boxes.take(box.take(pairs)).normals(x.take(moved), z.take(moved))
            x[moved] += out_x * depths.take(pairs)
            z[moved] += out_z * depths.take(pairs)
            point, box = self._near(x.take(moved), z.take(moved), reach, above, blocks)
            point = moved.take(point)
        return pushed, np.empty(0, dtype=np.intp)

    def top(self, x: float, z: float, radius: float, up_to: float, blocks: Blocks = Blocks.WALKING) -> float:
        """Return the height of the highest obstacle, no higher than `up_to`, under a circle. Bare ground is 0."""
        if not self.may_touch(x, z, radius):
            return 0.0
        xs, zs = np.array([x]), np.array([z])
        _, box = self._near(xs, zs, radius, blocks=blocks)
        box = box[self._heights.take(box) <= up_to]
        if not len(box):
            return 0.0
        under = self._boxes.take(box).distances(xs, zs) < max(radius - SKIN, 1e-9)
        return float(self._heights.take(box)[under].max(initial=0.0))

    def crossed(self, starts: Floats, ends: Floats, blocks: Blocks, margin: float, above: float) -> NDArray[np.bool_]:
        """Tell which lines come within `margin` of an obstacle that is higher than `above`."""
        line, box = self._along(starts, ends, blocks, margin, above)
        enter, leave = self._boxes.take(box).spans(starts[line], (ends - starts)[line], margin)
        found = np.zeros(len(starts), dtype=bool)
        found[line[(enter < 1) & (leave > 0)]] = True
        return found

    def raycast(
        self, ground: HeightField, origin: Floats, direction: Floats, distance: float, blocks: Blocks, margin: float
    ) -> tuple[float, Floats] | None:
        """Return the distance to the first obstacle, grown by `margin`, and its normal there."""
        start, heading = origin[None, ::2], direction[None, ::2]
        box = self._beside(origin[0], origin[2], direction[0] * distance, direction[2] * distance, margin)
        box = box[self._blocks.take(box) & int(blocks) != 0]
        if not len(box):
            return None
        enter, leave = self._boxes.take(box).spans(start, heading, margin)
        met = (enter <= distance) & (leave > 0)
        if not met.any():
            return None
        box, enter, leave = box[met], np.maximum(enter[met], 0), np.minimum(leave[met], distance)

        def over_top(at: Floats) -> Floats:
            tops = ground.heights(start + heading * at[:, None]) + self._heights.take(box) + margin
            return np.asarray(origin[1] + direction[1] * at - tops)

        entering, leaving = over_top(enter), over_top(leave)
        through_top = (entering > 0) & (leaving <= 0)
        share = np.divide(entering, entering - leaving, out=np.zeros(len(box)), where=through_top)
        hits = np.where((entering <= 0) | through_top, enter + (leave - enter) * share, np.inf)
        first = int(hits.argmin())
        if hits[first] == np.inf:
            return None
        if through_top[first]:
            return float(hits[first]), np.array([0.0, 1.0, 0.0])
        x, z = self._boxes.take(box[first : first + 1]).normals(*(start + heading * hits[first]).T)
        return float(hits[first]), np.array([x[0], 0.0, z[0]])

    def _buckets_for(self, reach: float) -> _Buckets:
        margin = _LEAST_MARGIN * 2 ** math.ceil(math.log2(max(reach / _LEAST_MARGIN, 1)))
        if margin not in self._buckets:
            self._buckets[margin] = _Buckets(self._boxes, self._bounds, margin)
        return self._buckets[margin]

    def _near(
        self, x: Floats, z: Floats, reach: float, above: float = 0.0, blocks: Blocks = Blocks.WALKING
    ) -> tuple[Indices, Indices]:
        """Return pairs of a point and a box, sorted by point, that include all within `reach` of each other."""
        point, box = self._buckets_for(reach).pairs(x, z)
        if not len(box) or (above <= 0 and blocks is Blocks.WALKING):  # everything blocks walking
            return point, box
        wanted = (self._heights.take(box) > above) & (self._blocks.take(box) & int(blocks) != 0)
        return point[wanted], box[wanted]

    def _beside(self, x: float, z: float, dx: float, dz: float, margin: float) -> Indices:
        """Return the boxes whose enclosing circles come within `margin` of one line: for that, buckets cost more."""
        to_x, to_z = self._boxes.x - x, self._boxes.z - z
        share = np.minimum(np.maximum((to_x * dx + to_z * dz) / max(dx * dx + dz * dz, 1e-18), 0), 1)
        return np.flatnonzero(lengths(to_x - share * dx, to_z - share * dz) <= self._reaches + margin)

    def _along(
        self, starts: Floats, ends: Floats, blocks: Blocks, margin: float, above: float = 0.0
    ) -> tuple[Indices, Indices]:
        """Return pairs of a line and a box that include all within `margin` of each other."""
        line, _, points = points_along(starts, ends, 1.0)
        point, box = self._near(points[:, 0], points[:, 1], margin + 0.5, above, blocks)
        return np.divmod(distinct(line.take(point) * len(self._boxes) + box), len(self._boxes))


class _Buckets:
    """For each cell of a grid, the boxes that come within `margin` of it."""

    def __init__(self, boxes: Boxes, bounds: Bounds, margin: float) -> None:
        longest = max(bounds[2] - bounds[0], bounds[3] - bounds[1])
        self._grid = grid = Grid(bounds, max(margin, longest / _MOST_BUCKETS))
        wide, deep = (extent + margin for extent in boxes.extents())
        left, right = grid.columns_at(boxes.x - wide), grid.columns_at(boxes.x + wide)
        near, far = grid.rows_at(boxes.z - deep), grid.rows_at(boxes.z + deep)
        box, place = spread((right - left + 1) * (far - near + 1))
        row, column = np.divmod(place, (right - left + 1).take(box))
        cells = (near.take(box) + row) * grid.columns + left.take(box) + column
        close = boxes.take(box).distances(*grid.centers(cells).T) <= margin + grid.cell * math.sqrt(0.5)
        self._boxes = box[close][np.argsort(cells[close], kind="stable")]
        self._counts = np.bincount(cells[close], minlength=grid.count)
        self._starts = np.cumsum(self._counts) - self._counts

    def is_empty(self, x: float, z: float) -> bool:
        return not self._counts.item(self._grid.cell_at(x, z))

    def pairs(self, x: Floats, z: Floats) -> tuple[Indices, Indices]:
        cells = self._grid.cells_at(x, z)
        counts = self._counts.take(cells)
        busy = counts.nonzero()[0]
        if not len(busy):
            return busy, busy
        which, place = spread(counts.take(busy))
        point = busy.take(which)
        return point, self._boxes.take(self._starts.take(cells.take(point)) + place)


def _deepest(point: Indices, depths: Floats) -> Indices:
    """Return the pair with the greatest depth for each point that overlaps anything."""
    pairs = (depths > SKIN).nonzero()[0]
    pairs = pairs.take(np.lexsort((-depths.take(pairs), point.take(pairs))))
    owners = point.take(pairs)
    first = np.ones(len(pairs), dtype=bool)
    first[1:] = owners[1:] != owners[:-1]
    return pairs[first]
