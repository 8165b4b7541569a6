"""An index of boxes by place, so that a query meets only those that are near it."""

from collections.abc import Iterator

import numpy as np

from engine.native import (
    F64,
    Array,
    Bundle,
    Operand,
    Packed,
    Value,
    clamp,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    select,
    when,
)
from engine.world.collision.boxes import Box, Boxes
from engine.world.grid import Grid, NativeGrid
from engine.world.plane import XZ
from engine.world.points import Bounds

_CELL = 1.0
_MOST_CELLS = 1024  # on one side
_MARGIN = 0.6  # a body no wider than this needs to look in one cell only
_HALF_DIAGONAL = 0.7072


def index_boxes(boxes: Boxes, bounds: Bounds) -> Packed:
    """List for each cell of a grid the boxes that come near it, all end to end in one array."""
    longest = max(bounds[2] - bounds[0], bounds[3] - bounds[1])
    grid = Grid(bounds, max(_CELL, longest / _MOST_CELLS))
    extents, starts = np.column_stack(boxes.extents()), np.zeros(grid.count + 1, np.intp)
    _enter_boxes(grid.native, boxes.table.T, extents, starts[1:], np.empty(0, np.int32))
    starts = np.cumsum(starts)
    members = np.empty(starts[-1], np.int32)
    _enter_boxes(grid.native, boxes.table.T, extents, starts.copy(), members)
    return Buckets.pack(grid=grid.native, starts=starts, members=members)


@kernel
def _enter_boxes(grid: NativeGrid, table: Array, extents: Array, places: Array, members: Array) -> None:
    """Put each box at the next place of every cell near it. With no room in `members`, this only counts."""
    for index in each(table.shape[0]):
        box, reach = Box(table, index), XZ(extents[index, 0] + _MARGIN, extents[index, 1] + _MARGIN)
        low, high = box.center - reach, box.center + reach
        for row in each(grid.row_at(low.z), grid.row_at(high.z) + 1):
            for column in each(grid.column_at(low.x), grid.column_at(high.x) + 1):
                continue_if(box.distance(grid.center(column, row)) > _MARGIN + grid.cell * _HALF_DIAGONAL)
                cell = row * grid.columns + column
                with when(members.shape[0] > 0):
                    members[places[cell]] = index.to(members.element)
                places[cell] += 1


class Buckets(Bundle):
    """Its loops give the index of every box within `reach`, along with a few others, and some more than once."""

    grid: NativeGrid
    starts: Array
    members: Array

    def near(self, point: XZ, reach: Operand) -> Iterator[Value]:
        slack = _beyond_margin(reach)
        for row in each(self.grid.row_at(point.z - slack), self.grid.row_at(point.z + slack) + 1):
            yield from self._in_row(row, point.x - slack, point.x + slack)

    def along(self, start: XZ, end: XZ, reach: Operand) -> Iterator[Value]:
        grid, slack, line = self.grid, _beyond_margin(reach) + 1e-6, end - start
        depth = select(abs(line.z) < 1e-12, 1e-12, line.z)
        near, far = minimum(start.z, end.z) - slack, maximum(start.z, end.z) + slack
        for row in each(grid.row_at(near), grid.row_at(far) + 1):
            edge = grid.z + row.to(F64) * grid.cell
            one, other = (
                start.x + line.x * clamp((z - start.z) / depth, 0, 1) for z in (edge - slack, edge + grid.cell + slack)
            )
            yield from self._in_row(row, minimum(one, other) - slack, maximum(one, other) + slack)

    def _in_row(self, row: Value, left: Value, right: Value) -> Iterator[Value]:
        first, last = (row * self.grid.columns + self.grid.column_at(x) for x in (left, right))
        for place in each(self.starts[first], self.starts[last + 1]):
            yield self.members[place]


def _beyond_margin(reach: Operand) -> Value:
    return maximum(F64(reach) - _MARGIN, 0)
