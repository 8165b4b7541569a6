"""Flow fields: the way to the nearest of some goals, for any number of walkers."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles, Floats
from engine.native import (
    F64,
    I32,
    I64,
    Array,
    Value,
    Variable,
    break_if,
    clamp,
    continue_if,
    each,
    kernel,
    otherwise,
    when,
)
from engine.world.navigation.bake import CELL
from engine.world.navigation.collision import is_clear
from engine.world.navigation.distance_field import EVERYWHERE, DistanceField, NativeField
from engine.world.navigation.geometry import Tile
from engine.world.navigation.graph import Graph, NativeGraph
from engine.world.navigation.regions import find_components, find_corridor
from engine.world.navigation.surface import NO_SPAN, load_point
from engine.world.navigation.tables import Indices
from engine.world.plane import XZ, VariableXZ

NO_JUMP = -1
LONGEST_RUN = 0.41
"""How far a walker may go on one direction."""

_NEAR_GOAL = 1.8  # in cells: the goal's own and the eight round it
_LOOK_AHEAD = 0.6
_BRUSH = 0.05  # an overlap that a walker slides past
_FAR = 200.0  # a reach beyond which it pays to ask first whether there is any way


class Walkers:
    """Points located on a graph, and the way that each has been given."""

    def __init__(self, graph: Graph, points: Doubles, snap: float) -> None:
        self.points = points
        self.nodes, self.heights, _ = graph.locate(points, snap)
        self.directions = np.zeros((len(points), 2))
        """Shorter than 1 where a walker must slow down, so as not to overshoot a tight turn within `LONGEST_RUN`."""
        self.distances = np.full(len(points), math.inf)
        self.jumps = np.full(len(points), NO_JUMP, np.int32)
        """The row of `Graph.jumps` that each should take from where it is."""


class GoalField:
    """A distance field that can be aimed at new goals, and that loads the tiles into which it spreads."""

    def __init__(self, graph: Graph, is_plain: Callable[[Tile], bool]) -> None:
        self.graph, self.field = graph, DistanceField(graph)
        self.goals = np.zeros((0, 4))
        self._is_plain = is_plain
        self.nodes: Indices = np.zeros(0, np.int32)
        """Those of the goals that have one."""
        self._aimed_at: object = None
        self._labelled_at: object = None
        self._hopeless_at: object = None
        self._labels, self._is_open, self._hopeless = np.zeros(0, np.int32), np.zeros(0, bool), np.zeros(0, bool)

    def aim(self, goals: Doubles, snap: float) -> None:
        """What has been found is kept while the goals stay in their cells."""
        nodes, heights, _ = self.graph.locate(goals, snap)
        self.goals, self.nodes = goals.copy(), nodes[nodes != NO_SPAN]
        self.goals[:, 1] = self.goals[:, 3] = heights
        if (key := (self.graph.version, nodes.tobytes())) != self._aimed_at:
            self._aimed_at, self._hopeless_at = key, None
            self.field.restart(self.nodes)

    def guide(self, walkers: Walkers, reach: float) -> int:
        """Give a way to those who have none yet, and are within a walk of `reach`. Return how many are left."""
        costs = self.costs(walkers.nodes, reach)
        inputs = self.field.native, self.goals, walkers.points, walkers.heights, walkers.nodes, costs
        return self.graph.run(_guide, *inputs, walkers.directions, walkers.distances, walkers.jumps)

    def costs(self, nodes: Indices, reach: float) -> Floats:
        """The length of each node's way, in cells, or infinity beyond a walk of `reach` metres."""
        graph = self.graph
        if reach > _FAR:
            nodes = self._without_the_cut_off(nodes)
        while True:
            costs = self.field.costs(nodes, reach / CELL, self._hopeless_regions(), EVERYWHERE)
            if not (tiles := graph.surface.take_requests()):
                return costs
            for tile in tiles:
                graph.load(tile)

    def _hopeless_regions(self) -> NDArray[np.bool_]:
        """Those that are known to be cut off from all goals. A field would flood the whole map in search of one."""
        graph = self.graph
        if self._labelled_at != (stamp := (graph.version, graph.regions.count)):
            self._labelled_at, (self._labels, self._is_open) = stamp, find_components(graph)
        if self._hopeless_at != stamp:
            self._hopeless_at, is_open = stamp, self._is_open
            own = self._labels[graph.nodes.rows["region"][self.nodes]]
            may_connect = is_open & is_open[own].any()
            may_connect[own] = True
            self._hopeless = ~may_connect[self._labels]
        return self._hopeless

    def _without_the_cut_off(self, nodes: Indices) -> Indices:
        """Settle by the coarse search whether those whose fate depends on unloaded tiles have a way."""
        while True:
            self._hopeless_regions()
            region_of = self.graph.nodes.rows["region"]
            own = self._labels[region_of[self.nodes]]
            is_decided = ~self._is_open | ~self._is_open[own].any()
            is_decided[own] = True
            if is_decided.all():
                return nodes
            labels = self._labels[region_of[nodes]]
            if not len(rows := np.flatnonzero(~is_decided[labels])):
                return nodes
            start = int(nodes[rows[0]])
            if all(find_corridor(self.graph, start, goal, self._is_plain) is None for goal in self.nodes.tolist()):
                nodes = np.where(labels == labels[rows[0]], np.int32(NO_SPAN), nodes)


@kernel
def _guide(
    graph: NativeGraph,
    field: NativeField,
    goals: Array,
    points: Array,
    heights: Array,
    nodes: Array,
    costs: Array,
    directions: Array,
    distances: Array,
    jumps: Array,
) -> Value:
    left = Variable(I64(0))
    for row in each(points.shape[0]):
        cost = costs[row].to(F64)
        left.value += ((cost == math.inf) & (distances[row] == math.inf)).to(I64)
        continue_if((cost == math.inf) | (distances[row] < math.inf))
        (point, _), node = load_point(points, row), nodes[row].to(I64)
        slope, distance = field.slope(graph, node), Variable(cost * CELL)
        heading = VariableXZ(slope.downhill.unit() * _LOOK_AHEAD)
        with when(cost < _NEAR_GOAL):
            heading.value = _to_nearest_goal(goals, point, heights[row])
            distance.value = heading.value.length()
        with when(slope.jump != NO_JUMP):
            for index, jump in graph.each_jump():
                heading.value = (graph.position(jump.end) - point).where(index == slope.jump, heading.value)
        with otherwise(), when((cost > 0) & ~graph.node(node).is_roomy):
            heading.value = _thread(graph, point, heights[row], node, slope.direction, point + heading.value) - point
        (heading.value.unit() * clamp(heading.value.length() / LONGEST_RUN, 0.25, 1)).store(directions, row)
        distances[row], jumps[row] = distance.value, slope.jump.to(I32)
    return left.value


def _to_nearest_goal(goals: Array, point: XZ, y: Value) -> XZ:
    least, best = Variable(F64(math.inf)), VariableXZ(point)
    for row in each(goals.shape[0]):
        goal, height = load_point(goals, row)
        with when((gap := (goal - point).length() + abs(height - y)) < least.value):
            least.value, best.value = gap, goal - point
    return best.value


def _thread(graph: NativeGraph, point: XZ, y: Value, node: Value, direction: Value, wanted: XZ) -> XZ:
    """Near walls, aim at the first that is in clear view: the wanted place, the next node, the portal, its node."""
    aim, (depth, _) = VariableXZ(wanted), graph.surface.deepest_overlap(point, y, graph.radius)
    for attempt in each(3):
        start = point + (aim.value - point) * 0.25
        break_if(is_clear(graph.surface, start, aim.value, y, graph.radius, _BRUSH + depth / 2))
        nearer = graph.portal(node, direction).where(attempt == 1, graph.position(node))
        aim.value = graph.position(graph.node(node).links[direction]).where(attempt == 0, nearer)
    return aim.value
