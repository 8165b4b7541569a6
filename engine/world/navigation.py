"""Finds the way to a goal, for one walker or for thousands."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.world.grid import Grid
from engine.world.heightfield import Floats, as_points, lengths

Cells = NDArray[np.intp]

_KEPT_WAVES = 16
_NEAR_GOAL = 1.8  # in cells: the goal's own and the eight round it


class Navigator:
    """Knows which cells of a grid can be walked. `clear_of_walls` moves points a cell's width from any obstacle."""

    def __init__(self, grid: Grid, walkable: NDArray[np.bool_], clear_of_walls: Callable[[Floats], Floats]) -> None:
        self.grid = grid
        self.walkable = walkable
        self._clear_of_walls = clear_of_walls
        self._waves: dict[int, Wave] = {}

    def locate(self, points: Floats) -> tuple[Cells, Cells]:
        """Return a walkable cell for each point, and the points that are not in theirs."""
        cells = self.grid.cells_at(*points.T)
        astray = (~self.walkable.take(cells)).nonzero()[0]
        if len(astray):
            # The nearest walkable cell could lie across a thin fence, so step away from the fence first.
            cells[astray] = self.nearest.take(self.grid.cells_at(*self._clear_of_walls(points[astray]).T))
        return cells, astray

    def wave(self, goal: Floats) -> Wave:
        cell = int(self.locate(goal[None])[0][0])
        self._waves[cell] = wave = self._waves.pop(cell, None) or Wave(self.grid, self.walkable, cell)
        if len(self._waves) > _KEPT_WAVES:
            del self._waves[next(iter(self._waves))]
        return wave

    def route(self, start: Floats, goal: Floats) -> Floats | None:
        """Return the centres of the cells that lead from `start` to `goal`, if any do."""
        wave, cells = self.wave(goal), self.locate(start[None])[0]
        if wave.reach(cells, math.inf)[0] == math.inf:
            return None
        route = [int(cells[0])]
        while wave.costs[route[-1]] > 0:
            x, z = wave.headings[route[-1]].tolist()
            route.append(
                route[-1] + int(math.copysign(1, x) if abs(x) > abs(z) else math.copysign(self.grid.columns, z))
            )
        return self.grid.centers(np.array(route))

    @cached_property
    def nearest(self) -> Cells:
        """For each cell, the walkable one that is the fewest moves away."""
        nearest, settled = np.arange(self.grid.count), self.walkable.copy()
        front = self.walkable.nonzero()[0]
        while len(front):
            # Moves off the ring land on the ring again, which is harmless.
            around = np.clip(front[:, None] + self.grid.neighbours, 0, self.grid.count - 1).ravel()
            fresh = (~settled.take(around)).nonzero()[0]
            reached, first = np.unique(around.take(fresh), return_index=True)
            nearest[reached] = nearest.take(front.take(fresh.take(first) // 4))
            settled[reached] = True
            front = reached
        return nearest


class Wave:
    """The cost of walking from each cell to one of them, found by fast marching, one cell's width at a time.

    Unlike a search over eight neighbours, it gives headings at any angle. It spreads only as far as it is asked to,
    and a settled cell never changes, so no answer depends on what was asked before.
    """

    def __init__(self, grid: Grid, walkable: NDArray[np.bool_], goal: int) -> None:
        self.costs = np.full(grid.count, np.inf, dtype=np.float32)
        self.headings = np.zeros((grid.count, 2), dtype=np.float32)
        self._neighbours = grid.neighbours[:, None]
        self._unsettled = walkable.copy()
        self._unseen = walkable.copy()
        self._unseen[goal] = False
        self._front = np.array([goal] if walkable[goal] else [], dtype=np.intp)
        self._front_costs = np.zeros(len(self._front), dtype=np.float32)
        self._settled_below = 0

    def reach(self, cells: Cells, limit: float) -> NDArray[np.float32]:
        """Return the costs of `cells`, in cells' widths. What costs more than `limit` counts as out of reach."""
        waiting = cells
        while len(self._front) and self._settled_below <= limit:
            waiting = waiting[self._unsettled.take(waiting)]
            if not len(waiting):
                break
            for _ in range(4):  # looking at `waiting` costs more than a few spare advances
                self._advance()
        costs = self.costs.take(cells)
        return np.where(costs <= limit, costs, np.float32(np.inf))

    def _advance(self) -> None:
        self._settled_below += 1
        is_due = self._front_costs < self._settled_below
        settling = self._front[is_due]
        self.costs[settling] = self._front_costs[is_due]
        self._unsettled[settling] = False

        around = (settling + self._neighbours).ravel()
        fresh = np.unique(around[self._unseen.take(around)])
        self._unseen[fresh] = False
        self._front = front = np.concatenate([self._front[~is_due], fresh])

        # The cost rises by one per cell in its steepest direction: solve that from the cheaper neighbour on each axis.
        sides = self.costs.take(front + self._neighbours)
        before, after = sides[0::2], sides[1::2]
        cheaper = np.minimum(before, after)
        gap = np.minimum(np.abs(cheaper[0] - cheaper[1]), 1)
        self._front_costs = np.minimum(cheaper[0], cheaper[1]) + (gap + np.sqrt(2 - gap * gap)) / 2
        falls = np.maximum(self._front_costs - cheaper, 0)
        self.headings[front] = np.where(after < before, falls, -falls).T


class FlowField:
    """The way to one goal from everywhere. With no navigator the ground is open, and the way is straight."""

    def __init__(self, navigator: Navigator | None, goal: Floats, reach: float) -> None:
        self._navigator = navigator
        self._goal = goal
        self._reach = reach

    def directions(self, xz: ArrayLike) -> Floats:
        """Return a unit vector `[n, 2]` for each point, or zero where the goal is out of reach."""
        points = as_points(xz)
        if self._navigator is None:
            return _unit(self._goal - points) * np.isfinite(self.distances(points))[:, None]
        grid = self._navigator.grid
        cells, astray = self._navigator.locate(points)
        costs = self._wave.reach(cells, self._reach / grid.cell)
        headings = self._wave.headings.take(cells, axis=0).astype(np.float64)
        if len(astray):
            headings[astray] += (grid.centers(cells.take(astray)) - points[astray]) / grid.cell
        near = (costs < _NEAR_GOAL).nonzero()[0]
        headings[near] = self._goal - points[near]
        headings[(costs == np.inf).nonzero()[0]] = 0
        return _unit(headings)

    def distances(self, xz: ArrayLike) -> Floats:
        """Return the length of the way from each point, to within about a cell, or infinity if there is none."""
        points = as_points(xz)
        straight = lengths(*(self._goal - points).T)
        if self._navigator is None:
            return np.where(straight <= self._reach, straight, np.inf)
        cell = self._navigator.grid.cell
        costs = self._wave.reach(self._navigator.locate(points)[0], self._reach / cell)
        return np.where(costs < _NEAR_GOAL, straight, costs * cell)

    @cached_property
    def _wave(self) -> Wave:
        assert self._navigator is not None
        return self._navigator.wave(self._goal)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(lengths(*vectors.T), 1e-12)[:, None]
