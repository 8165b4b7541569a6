"""Finds the way to a goal, for one walker or for thousands."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Doubles
from engine.native import F64, I64, Array, Bundle, Value, Variable, clamp, continue_if, each, kernel, otherwise, when
from engine.world.collision import Obstacles
from engine.world.collision.obstacles import NativeObstacles
from engine.world.grid import Grid, NativeGrid
from engine.world.plane import XZ, VariableXZ
from engine.world.points import as_points, lengths
from engine.world.wave import Cells, Mask, NativeWave, Wave, survey

_KEPT_WAVES = 4
_LEAD = 0.3  # in cells: how far ahead on its way a walker aims in a tight place
_OFF_CENTER = ((0, 0), (0.45, 0), (-0.45, 0), (0, 0.45), (0, -0.45))
_NEAR_GOAL = 1.8  # in cells: the goal's own and the eight round it


class Navigator:
    """Knows which cells of a grid a body can walk on. It can walk between any two that share a side."""

    def __init__(
        self, grid: Grid, obstacles: Obstacles, ground_is_fit: Callable[[Doubles], Mask], radius: float
    ) -> None:
        self.grid = grid
        self.nodes = grid.centers(np.arange(grid.count))
        """The place to make for in each cell: its centre, unless an obstacle is too near that."""
        self._obstacles = obstacles
        self._radius = radius
        self._waves: dict[int, Wave] = {}

        # Just under half a cell: a fence between two centres closes one of them, and a wall of whole cells neither.
        fit = ground_is_fit(self.nodes)
        self.walkable = fit & ~obstacles.overlaps(self.nodes, max(radius, grid.cell * 0.49))
        # A corner can reach in between two centres and be far enough from both.
        close = (self.walkable & obstacles.overlaps(self.nodes, math.hypot(radius, grid.cell / 2))).nonzero()[0]
        for move in (1, grid.columns):
            cells = close[self.walkable.take(close + move)]
            halfway = (self.nodes[cells] + self.nodes[cells + move]) / 2
            self.walkable[cells[obstacles.overlaps(halfway, math.hypot(radius, grid.cell / 4))]] = False
        self._roomy = self.walkable.copy()
        self._admit_tight_cells((fit & ~self.walkable).nonzero()[0], ground_is_fit)

        self._regions, self.nearest = survey(grid, self.walkable)
        self.native = NativeNavigator.pack(
            grid=grid.native,
            obstacles=obstacles.native,
            nodes=self.nodes,
            walkable=self.walkable,
            roomy=self._roomy,
            nearest=self.nearest,
        )

    def _admit_tight_cells(self, cells: Cells, ground_is_fit: Callable[[Doubles], Mask]) -> None:
        """Let in the cells that have room off their centres, so that a gate need not line up with the grid."""
        grid, obstacles = self.grid, self._obstacles
        cells = cells[self._roomy[cells[:, None] + grid.neighbours].any(axis=1)]
        cells = cells[~obstacles.overlaps(self.nodes[cells], 0.0)]
        for offset in _OFF_CENTER:
            cells = cells[~self.walkable.take(cells)]
            nodes = obstacles.push_out(self.nodes[cells] + np.multiply(offset, grid.cell), self._radius * 1.2)
            fits = (grid.cells_at(nodes) == cells) & ~obstacles.overlaps(nodes, self._radius) & ground_is_fit(nodes)
            is_black = np.add(*np.divmod(cells, grid.columns)) % 2 == 0
            for chosen in (fits & is_black, fits & ~is_black):  # as on a chessboard, so that no two are neighbours
                chosen[chosen] = ~self._is_cut_off(cells[chosen], nodes[chosen])
                self.nodes[cells[chosen]], self.walkable[cells[chosen]] = nodes[chosen], True
                self._roomy[cells[chosen, None] + grid.neighbours] = False  # to be entered with care

    def _is_cut_off(self, cells: Cells, nodes: Doubles) -> Mask:
        """Tell from which nodes an obstacle bars the way to some walkable neighbour of their cell."""
        around = cells[:, None] + self.grid.neighbours
        starts, ends = np.repeat(nodes, 4, axis=0), self.nodes[around.ravel()]
        cut = self._obstacles.crossed(starts, ends, self._radius * 0.99).reshape(-1, 4)
        return np.asarray((self.walkable[around] & cut).any(axis=1))

    def locate(self, points: Doubles) -> Cells:
        """Return a walkable cell for each point."""
        cells = np.empty(len(points), np.intp)
        _locate(self.native, points, cells)
        return cells

    def wave(self, goal: Doubles) -> Wave:
        cell = self.locate(goal[None]).item()
        wave = self._waves.pop(cell, None) or Wave(self.grid, self.walkable, self._regions, cell)
        self._waves[cell] = wave
        if len(self._waves) > _KEPT_WAVES:
            del self._waves[next(iter(self._waves))]
        return wave

    def route(self, start: Doubles, goal: Doubles) -> Doubles | None:
        """Return the nodes of the cells that lead from `start` to `goal`, if any do."""
        wave, cells = self.wave(goal), self.locate(start[None])
        if wave.reach(cells, math.inf)[0] == math.inf:
            return None
        return self.nodes[wave.route(cells.item())]


class NativeNavigator(Bundle):
    grid: NativeGrid
    obstacles: NativeObstacles
    nodes: Array
    walkable: Array
    roomy: Array
    """The walkable cells that are not hemmed in by an obstacle."""
    nearest: Array


@kernel
def _locate(navigator: NativeNavigator, points: Array, cells: Array) -> None:
    grid = navigator.grid
    for row in each(points.shape[0]):
        point = XZ.load(points, row)
        cells[row] = cell = grid.cell_at(point)
        continue_if(navigator.walkable[cell])
        # Take the nearest of the surrounding walkable cells that does not lie across a fence.
        cells[row], least = navigator.nearest[cell].to(I64), Variable(F64(math.inf))
        for side in each(I64(9)):
            other = clamp(cell + (side // 3 - 1) * grid.columns + side % 3 - 1, 0, grid.columns * grid.rows - 1)
            node = XZ.load(navigator.nodes, other)
            gap = (node - point).length()
            continue_if(~navigator.walkable[other] | ~(gap < least.value))
            continue_if(navigator.obstacles.crossed(point, node, 0.0))
            cells[row], least.value = other, gap


class FlowField:
    """The way to one goal from everywhere. With no navigator the ground is open, and the way is straight."""

    def __init__(self, navigator: Navigator | None, goal: Doubles, reach: float) -> None:
        self._navigator = navigator
        self._goal = goal
        self._reach = reach

    def directions(self, xz: ArrayLike) -> Doubles:
        """Return a unit vector `[n, 2]` for each point, or zero where the goal is out of reach."""
        points = as_points(xz)
        if self._navigator is None:
            distances = np.maximum(self.distances(points), 1e-12)
            return np.asarray((self._goal - points) / distances[:, None])
        navigator, directions = self._navigator, np.empty((len(points), 2))
        cells = navigator.locate(points)
        costs = self._wave.reach(cells, self._reach / navigator.grid.cell)
        _directions(navigator.native, self._wave.native, self._goal, points, cells, costs, directions)
        return directions

    def distances(self, xz: ArrayLike) -> Doubles:
        """Return the length of the way from each point, to within about a tenth, or infinity if there is none."""
        points = as_points(xz)
        straight = lengths(*(self._goal - points).T)
        if self._navigator is None:
            return np.where(straight <= self._reach, straight, np.inf)
        cell = self._navigator.grid.cell
        costs = self._wave.reach(self._navigator.locate(points), self._reach / cell)
        return np.where(costs < _NEAR_GOAL, straight, costs * cell)

    @cached_property
    def _wave(self) -> Wave:
        assert self._navigator is not None
        return self._navigator.wave(self._goal)


@kernel
def _directions(
    navigator: NativeNavigator, wave: NativeWave, goal: Array, points: Array, cells: Array, costs: Array, out: Array
) -> None:
    grid = navigator.grid
    for row in each(points.shape[0]):
        point, cell, cost = XZ.load(points, row), cells[row], costs[row]
        heading = VariableXZ((XZ(goal[0], goal[1]) - point).where(cost < _NEAR_GOAL))
        with when((cost >= _NEAR_GOAL) & (cost < math.inf)):
            slope = wave.slope(cell)
            with when(navigator.roomy[grid.cell_at(point)]):
                # Between two good neighbours may stand a tree.
                heading.value = slope.downhill.where(navigator.roomy[slope.diagonal], slope.straight)
            with otherwise():
                here, onward = XZ.load(navigator.nodes, cell), XZ.load(navigator.nodes, slope.onward)
                heading.value = _pursue(point, here, onward, grid.cell * _LEAD)
        heading.value.unit().store(out, row)


def _pursue(point: XZ, start: XZ, end: XZ, lead: Value) -> XZ:
    """Return the way to the place `lead` further along the line than the point is."""
    along = (end - start).unit()
    progress = clamp((point - start).dot(along), 0, (end - start).length())
    return start + along * (progress + lead) - point
