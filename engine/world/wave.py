"""What spreads from cell to cell over a grid: the cost of walking to a goal, and which cells hang together."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.native import (
    F32,
    F64,
    I32,
    I64,
    Array,
    Bundle,
    Value,
    Variable,
    break_if,
    clamp,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    repeat,
    select,
    sqrt,
    when,
)
from engine.world.grid import Grid, NativeGrid
from engine.world.plane import XZ

Cells = NDArray[np.intp]
Mask = NDArray[np.bool_]
Labels = NDArray[np.int32]

_BAND = 0.6875  # under the least that a move can cost, 1 / sqrt(2), and exact in binary
_SETTLED, _SEEN, _BANDS = range(3)  # what a wave counts
_NONE = -1


class Wave:
    """The cost of walking from each cell to one of them, found by fast marching.

    Unlike a search over eight neighbours, it gives headings at any angle. It spreads only as far as it is asked to,
    and a settled cell never changes, so no answer depends on what was asked before.
    """

    def __init__(self, grid: Grid, walkable: Mask, regions: Labels, goal: int) -> None:
        unseen, queue, estimates = walkable.copy(), np.empty(grid.count, np.int32), np.empty(grid.count, np.float32)
        unseen[goal], queue[0], estimates[0] = False, goal, 0
        self._counts = np.array([0, walkable[goal], 0], np.int64)
        costs = np.full(grid.count, np.inf, np.float32)
        self.native = NativeWave.pack(
            grid=grid.native,
            regions=regions,
            goal=goal,
            costs=costs,
            unseen=unseen,
            queue=queue,
            estimates=estimates,
            counts=self._counts,
        )

    @property
    def settled(self) -> int:
        """How many cells have their cost by now."""
        return int(self._counts[_SETTLED])

    def reach(self, cells: Cells, limit: float) -> NDArray[np.float32]:
        """Return the costs of `cells`, in cells' widths. What costs more than `limit` counts as out of reach."""
        costs = np.empty(len(cells), np.float32)
        _reach(self.native, cells, float(limit), costs)
        return costs

    def route(self, start: int) -> Cells:
        """Return the cells from one that has been reached to the goal."""
        cells = np.empty(self.settled, np.intp)
        return cells[: _descend(self.native, start, cells)]


class Slope(NamedTuple):
    """Where the cost falls from one cell."""

    downhill: XZ
    straight: XZ
    """The same, along only the axis on which it falls more."""
    onward: Value
    """The neighbour that lies that way."""
    diagonal: Value
    """The cell between the better neighbours on both axes."""


class NativeWave(Bundle):
    grid: NativeGrid
    regions: Array
    goal: Value
    costs: Array
    """Infinite until a cell is settled."""
    unseen: Array
    queue: Array
    """The settled cells, and after them the front: those that have a settled neighbour."""
    estimates: Array
    """What each cell of the front would cost."""
    counts: Array

    @property
    def settled_below(self) -> Value:
        return self.counts[_BANDS].to(F32) * _BAND

    def advance(self) -> None:
        """Settle the cells in the next band of costs."""
        queue, estimates = self.queue, self.estimates
        self.counts[_BANDS] += 1
        first, bound = self.counts[_SETTLED], self.settled_below
        settled, seen = Variable(first), Variable(self.counts[_SEEN])
        for place in each(first, seen.value):
            with when(estimates[place] < bound):
                cell = queue[place]
                self.costs[cell] = estimates[place]
                queue[place], estimates[place] = queue[settled.value], estimates[settled.value]
                queue[settled.value] = cell
                settled.value += 1
        for place in each(first, settled.value):
            for neighbour in self.grid.neighbours(queue[place].to(I64)):
                queue[seen.value] = neighbour.to(I32)  # kept only if new: a branch here would be a coin toss
                seen.value += self.unseen[neighbour].to(I64)
                self.unseen[neighbour] = False
        for place in each(settled.value, seen.value):
            estimates[place] = maximum(self._estimate(queue[place].to(I64)), bound)
        self.counts[_SETTLED], self.counts[_SEEN] = settled.value, seen.value

    def slope(self, cell: Value) -> Slope:
        """Every cell that is cheaper than a settled one is settled too, so later advances change nothing here."""
        left, right, near, far = (self.costs[neighbour].to(F64) for neighbour in self.grid.neighbours(cell))
        own = self.costs[cell].to(F64)
        fall = XZ(maximum(own - minimum(left, right), 0), maximum(own - minimum(near, far), 0))
        sign_x, sign_z = select(right < left, I64(1), -1), select(far < near, I64(1), -1)
        move_x, move_z, along_z = sign_x, sign_z * self.grid.columns, fall.z > fall.x
        downhill = XZ(fall.x * sign_x.to(F64), fall.z * sign_z.to(F64))
        straight = XZ(select(along_z, 0, downhill.x), select(along_z, downhill.z, 0))
        return Slope(downhill, straight, cell + select(along_z, move_z, move_x), cell + move_x + move_z)

    def _estimate(self, cell: Value) -> Value:
        """Cost rises by one a cell in its steepest direction: solve that from the best neighbour on each axis."""
        left, right, near, far = (self.costs[neighbour] for neighbour in self.grid.neighbours(cell))
        across, along = minimum(left, right), minimum(near, far)
        gap = minimum(abs(across - along), 1)
        return minimum(across, along) + (gap + sqrt(2 - gap * gap)) / 2


@kernel
def _reach(wave: NativeWave, cells: Array, limit: Value, costs: Array) -> None:
    for row in each(cells.shape[0]):
        cell = cells[row]
        with repeat():
            break_if(wave.costs[cell] < math.inf)
            break_if(wave.regions[cell] != wave.regions[wave.goal])  # it is not worth flooding this region for
            break_if((wave.counts[_SETTLED] == wave.counts[_SEEN]) | (wave.settled_below.to(F64) > limit))
            wave.advance()
        costs[row] = select(wave.costs[cell].to(F64) <= limit, wave.costs[cell], math.inf)


@kernel
def _descend(wave: NativeWave, start: Value, cells: Array) -> Value:
    cell, count = Variable(start), Variable(I64(0))
    with repeat():
        cells[count.value] = cell.value
        count.value += 1
        break_if(cell.value == wave.goal)
        cell.value = wave.slope(cell.value).onward
    return count.value


def survey(grid: Grid, walkable: Mask) -> tuple[Labels, Labels]:
    """Return for each cell a number that it shares with all that can be walked to, and the nearest walkable cell."""
    regions, queue = np.full(grid.count, _NONE, np.int32), np.empty(grid.count, np.int32)
    _number_regions(grid.native, walkable, regions, queue)
    nearest = np.arange(grid.count, dtype=np.int32)
    if walkable.any():
        nearest[~walkable] = _NONE
        _find_nearest(grid.native, walkable, nearest, queue)
    return regions, nearest


@kernel
def _number_regions(grid: NativeGrid, walkable: Array, regions: Array, queue: Array) -> None:
    for cell in each(regions.shape[0]):
        continue_if(~walkable[cell] | (regions[cell] != _NONE))
        regions[cell] = queue[0] = cell.to(I32)
        _flood(grid, regions, queue, I64(1), within=walkable)


@kernel
def _find_nearest(grid: NativeGrid, walkable: Array, nearest: Array, queue: Array) -> None:
    count = Variable(I64(0))
    for cell in each(nearest.shape[0]):
        queue[count.value] = cell.to(I32)
        count.value += walkable[cell].to(I64)
    _flood(grid, nearest, queue, count.value)


def _flood(grid: NativeGrid, labels: Array, queue: Array, count: Value, within: Array | None = None) -> None:
    """Hand the labels of the cells in the queue on to their neighbours that have none, breadth first."""
    done, queued = Variable(I64(0)), Variable(count)
    with repeat():
        break_if(done.value == queued.value)
        cell = queue[done.value].to(I64)
        done.value += 1
        for neighbour in grid.neighbours(cell):
            other = clamp(neighbour, 0, labels.shape[0] - 1)  # moves off the ring land on the ring again
            is_new = labels[other] == _NONE
            with when(is_new if within is None else is_new & within[other]):
                labels[other], queue[queued.value] = labels[cell], other.to(I32)
                queued.value += 1
