"""Finds the way to a goal, for one walker or for thousands."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.world.collision import Blocks, Obstacles
from engine.world.grid import Grid, distinct
from engine.world.heightfield import Floats, as_points, lengths

Cells = NDArray[np.intp]
Mask = NDArray[np.bool_]

_KEPT_WAVES = 16
_ASKS_AHEAD = 16  # how far the course of a moving goal is foreseen
_WORTH_FORESEEING = 32  # in cells: a smaller wave takes about a millisecond
_BAND = 0.6875  # under the least that a move can cost, 1 / sqrt(2), and exact in binary
_LEAD = 0.3  # in cells: how far ahead on its way a walker aims in a tight place
_OFF_CENTER = ((0, 0), (0.45, 0), (-0.45, 0), (0, 0.45), (0, -0.45))
_NEAR_GOAL = 1.8  # in cells: the goal's own and the eight round it


class Navigator:
    """Knows which cells of a grid a body can walk on. It can walk between any two that share a side."""

    def __init__(
        self, grid: Grid, obstacles: Obstacles, ground_is_fit: Callable[[Floats], Mask], radius: float
    ) -> None:
        self.grid = grid
        self.nodes = grid.centers(np.arange(grid.count))
        """The place to make for in each cell: its centre, unless an obstacle is too near that."""
        self._obstacles = obstacles
        self._radius = radius
        self._waves: dict[int, Wave] = {}
        self._regions = np.zeros(grid.count, dtype=np.intp)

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

    def _admit_tight_cells(self, cells: Cells, ground_is_fit: Callable[[Floats], Mask]) -> None:
        """Let in the cells that have room off their centres, so that a gate need not line up with the grid."""
        grid, obstacles = self.grid, self._obstacles
        cells = cells[self._roomy[cells[:, None] + grid.neighbours].any(axis=1)]
        cells = cells[~obstacles.overlaps(self.nodes[cells], 0.0)]
        for offset in _OFF_CENTER:
            cells = cells[~self.walkable.take(cells)]
            nodes, _ = obstacles.push_out(self.nodes[cells] + np.multiply(offset, grid.cell), self._radius * 1.2)
            fits = (grid.cells_at(*nodes.T) == cells) & ~obstacles.overlaps(nodes, self._radius) & ground_is_fit(nodes)
            is_black = np.add(*np.divmod(cells, grid.columns)) % 2 == 0
            for chosen in (fits & is_black, fits & ~is_black):  # as on a chessboard, so that no two are neighbours
                chosen[chosen] = ~self._is_cut_off(cells[chosen], nodes[chosen])
                self.nodes[cells[chosen]], self.walkable[cells[chosen]] = nodes[chosen], True
                self._roomy[cells[chosen, None] + grid.neighbours] = False  # to be entered with care

    def _is_cut_off(self, cells: Cells, nodes: Floats) -> Mask:
        """Tell from which nodes an obstacle bars the way to some walkable neighbour of their cell."""
        around = cells[:, None] + self.grid.neighbours
        starts, ends = np.repeat(nodes, 4, axis=0), self.nodes[around.ravel()]
        cut = self._obstacles.crossed(starts, ends, Blocks.WALKING, self._radius * 0.99, 0.0).reshape(-1, 4)
        return np.asarray((self.walkable[around] & cut).any(axis=1))

    def locate(self, points: Floats) -> tuple[Cells, Cells]:
        """Return a walkable cell for each point, and the points that are hemmed in by an obstacle."""
        cells = self.grid.cells_at(*points.T)
        hemmed = (~self._roomy.take(cells)).nonzero()[0]
        if len(astray := hemmed[~self.walkable.take(cells.take(hemmed))]):
            cells[astray] = self._in_sight(points[astray], cells.take(astray))
        return cells, hemmed

    def _in_sight(self, points: Floats, cells: Cells) -> Cells:
        """Return the nearest of the surrounding walkable cells that does not lie across a fence."""
        ring = np.add.outer(np.array([-1, 0, 1]) * self.grid.columns, [-1, 0, 1]).ravel()
        around = np.clip(cells[:, None] + ring, 0, self.grid.count - 1)
        point, side = self.walkable[around].nonzero()
        starts, ends = points[point], self.nodes[around[point, side]]
        hidden = self._obstacles.crossed(starts, ends, Blocks.WALKING, 0.0, 0.0)
        gaps = np.full(around.shape, np.inf)
        gaps[point, side] = np.where(hidden, np.inf, lengths(*(ends - starts).T))
        best = np.arange(len(cells)), gaps.argmin(axis=1)
        return np.where(gaps[best] < np.inf, around[best], self.nearest.take(cells))

    def wave(self, goal: Floats) -> Wave:
        return self._wave_to(int(self.locate(goal[None])[0][0]))

    def foresee(self, wave: Wave, goal: Floats, cost: float) -> None:
        """Spread the waves of the cells that a moving goal is about to enter, a little each time, as far as `cost`.

        That changes no answer. It only spares the step in which the goal enters a cell the work of a whole wave.
        """
        before, wave.latest_goal = wave.latest_goal, goal
        if cost < _WORTH_FORESEEING or before is None or not (stride := goal - before).any():
            return
        course = self.locate(goal + stride * np.arange(_ASKS_AHEAD)[:, None])[0]
        cells = [cell for cell in dict.fromkeys(course.tolist()) if cell != wave.goal]
        # Half as much again as keeps pace with the goal, since it may cross two borders in quick succession.
        allowance = 1.5 * cost * float(np.abs(stride).sum()) / self.grid.cell
        for cell in cells[:2]:
            coming = self._wave_to(cell)
            coming.latest_goal, start = goal, coming.settled_below
            coming.spread(min(cost + 2, start + allowance))
            if (allowance := allowance - (coming.settled_below - start)) <= 0:
                break

    def _wave_to(self, cell: int) -> Wave:
        wave = self._waves.pop(cell, None) or Wave(self.grid, self.walkable, self._roomy, self._regions, cell)
        self._waves[cell] = wave
        if len(self._waves) > _KEPT_WAVES:
            del self._waves[next(iter(self._waves))]
        return wave

    def route(self, start: Floats, goal: Floats) -> Floats | None:
        """Return the nodes of the cells that lead from `start` to `goal`, if any do."""
        wave, cells = self.wave(goal), self.locate(start[None])[0]
        if wave.reach(cells, math.inf)[0] == math.inf:
            return None
        route = [int(cells[0])]
        while wave.costs[route[-1]] > 0:
            route.append(int(wave.onward[route[-1]]))
        return self.nodes[route]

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
    """The cost of walking from each cell to one of them, found by fast marching.

    Unlike a search over eight neighbours, it gives headings at any angle. It spreads only as far as it is asked to,
    and a settled cell never changes, so no answer depends on what was asked before.
    """

    def __init__(self, grid: Grid, walkable: Mask, roomy: Mask, regions: Cells, goal: int) -> None:
        """All waves share `regions`. One that runs out numbers the cells that it reached, which were 0 until then."""
        self.costs = np.full(grid.count, np.inf, dtype=np.float32)
        self.headings = np.zeros((grid.count, 2), dtype=np.float32)
        self.onward = np.full(grid.count, goal, dtype=np.int32)
        """For each cell, the neighbour that is most on the way."""
        self.goal = goal
        self.latest_goal: Floats | None = None  # the very place that it was last asked about
        self._grid = grid
        self._roomy = roomy
        self._regions = regions
        self._unseen = walkable.copy()
        self._unseen[goal] = False
        self._front = np.array([goal] if walkable[goal] else [], dtype=np.intp)
        self._front_costs = np.zeros(len(self._front), dtype=np.float32)
        self.settled_below = 0.0

    def reach(self, cells: Cells, limit: float) -> NDArray[np.float32]:
        """Return the costs of `cells`, in cells' widths. What costs more than `limit` counts as out of reach."""
        region = self._regions[self.goal]  # what lies in another is not worth flooding this one for
        waiting, settled = cells[self._regions.take(cells) == region], []
        while len(self._front) and self.settled_below <= limit:
            waiting = waiting[self.costs.take(waiting) == np.inf]
            if not len(waiting):
                break
            settled += [self._advance() for _ in range(4)]  # a look at `waiting` costs more than a spare advance
        self._conclude(settled)
        costs = self.costs.take(cells)
        return np.where(costs <= limit, costs, np.float32(np.inf))

    def spread(self, cost: float) -> None:
        """Settle every cell that costs less than this."""
        settled = []
        while len(self._front) and self.settled_below < cost:
            settled.append(self._advance())
        self._conclude(settled)

    def _conclude(self, settled: list[Cells]) -> None:
        if settled:
            self._aim(np.concatenate(settled))
            if not len(self._front):
                self._regions[self.costs < np.inf] = self._regions[self.goal] or self.goal + 1

    def _advance(self) -> Cells:
        """Settle the cells in the next band of costs, and return them."""
        neighbours = self._grid.neighbours[:, None]
        self.settled_below += _BAND
        is_due = self._front_costs < self.settled_below
        settling = self._front[is_due]
        self.costs[settling] = self._front_costs[is_due]

        around = (settling + neighbours).ravel()
        fresh = distinct(around[self._unseen.take(around)])
        self._unseen[fresh] = False
        self._front = np.concatenate([self._front[~is_due], fresh])

        # The cost rises by one per cell in its steepest direction: solve that from the cheaper neighbour on each axis.
        left, right, near, far = self.costs.take(self._front + neighbours)
        across, along = np.minimum(left, right), np.minimum(near, far)
        gap = np.minimum(np.abs(across - along), 1)
        costs = np.minimum(across, along) + (gap + np.sqrt(2 - gap * gap)) / 2
        self._front_costs = np.maximum(costs, self.settled_below)
        return settling

    def _aim(self, cells: Cells) -> None:
        """Point settled cells downhill. Every cheaper cell is settled too, so later advances change nothing."""
        cells = cells[self.costs.take(cells) > 0]
        sides = self.costs.take(cells + self._grid.neighbours[:, None])
        before, after = sides[0::2], sides[1::2]
        falls = np.maximum(self.costs.take(cells) - np.minimum(before, after), 0)
        signs = np.where(after < before, 1, -1)
        moves = signs * [[1], [self._grid.columns]]
        along = falls[1] > falls[0]
        self.onward[cells] = cells + np.where(along, moves[1], moves[0])
        # Between two good neighbours may stand a tree.
        falls *= self._roomy.take(cells + moves[0] + moves[1]) | np.array([~along, along])
        self.headings[cells] = (falls * signs / lengths(*falls)).T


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
        cells, hemmed = self._navigator.locate(points)
        costs = self._wave.reach(cells, self._reach / grid.cell)
        self._navigator.foresee(self._wave, self._goal, float(costs.max(initial=0, where=costs < np.inf)))
        headings = self._wave.headings.take(cells, axis=0).astype(np.float64)
        if len(hemmed):
            nodes, own = self._navigator.nodes, cells.take(hemmed)
            onward = self._wave.onward.take(own)
            headings[hemmed] = _pursue(points[hemmed], nodes[own], nodes[onward], grid.cell * _LEAD)
        near = (costs < _NEAR_GOAL).nonzero()[0]
        headings[near] = self._goal - points[near]
        headings[(costs == np.inf).nonzero()[0]] = 0
        return _unit(headings)

    def distances(self, xz: ArrayLike) -> Floats:
        """Return the length of the way from each point, to within about a tenth, or infinity if there is none."""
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


def _pursue(points: Floats, starts: Floats, ends: Floats, lead: float) -> Floats:
    """Return the ways to places `lead` further along each line than the points are."""
    along = _unit(ends - starts)
    progress = ((points - starts) * along).sum(axis=1)
    ahead: Floats = np.clip(progress, 0, lengths(*(ends - starts).T)) + lead
    return starts + along * ahead[:, None] - points


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(lengths(*vectors.T), 1e-12)[:, None]
