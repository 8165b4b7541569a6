"""Fast-marching distance field over the graph."""

from __future__ import annotations

import math
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.native import (
    BOOL,
    F32,
    F64,
    I32,
    I64,
    Array,
    Bundle,
    Packed,
    Value,
    Variable,
    break_if,
    continue_if,
    each,
    kernel,
    leave,
    maximum,
    minimum,
    repeat,
    select,
    sqrt,
    when,
)
from engine.world.navigation.bake import CELL
from engine.world.navigation.graph import Graph, NativeGraph
from engine.world.navigation.surface import UNLOADED, tile_of
from engine.world.navigation.tables import Indices
from engine.world.navigation.voxels import step_of
from engine.world.plane import XZ
from engine.world.rows import grown

_BAND = 0.6875  # under the least that a move can cost, 1 / sqrt(2), and exact in binary
_SETTLED, _SEEN, _BANDS, _BORDERS_UNLOADED = range(4)
_SPARE_PLACES = 4096
EVERYWHERE = np.zeros(0, bool)


class DistanceField:
    """The cost of walking from each node to the nearest goal, in cells.

    Unlike a search over eight neighbours, it gives headings at any angle. It spreads only as far as it is asked to,
    and a settled node never changes, so no answer depends on what was asked before.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._counts = np.zeros(4, np.int64)
        self._costs, self._seen = np.full(2, np.inf, np.float32), np.ones(2, bool)
        self._queue, self._estimates = np.empty(0, np.int32), np.empty(0, np.float32)
        self._native: Packed | None = None

    @property
    def settled(self) -> int:
        """How many nodes have their cost by now."""
        return int(self._counts[_SETTLED])

    @property
    def native(self) -> Packed:
        spans = self._graph.surface.spans
        if self._native is None or len(self._costs) < spans.count:
            if (size := len(spans.rows)) > len(self._costs):
                self._costs, self._seen = grown(self._costs, size, np.inf), grown(self._seen, size)
            arrays = {"costs": self._costs, "seen": self._seen, "queue": self._queue, "estimates": self._estimates}
            self._native = NativeField.pack(counts=self._counts, **arrays)
        return self._native

    def restart(self, goals: Indices) -> None:
        if len(goals) > len(self._queue):
            self._grow_queue(len(goals))
        _restart(self.native, goals)

    def costs(self, nodes: Indices, limit: float, hopeless: NDArray[np.bool_], corridor: NDArray[np.bool_]) -> Floats:
        """Return the cost of each node, or infinity above `limit`.

        The field does not spread for nodes in `hopeless` regions, nor beyond a `corridor` of regions. Either may be
        empty. It may stop short with tiles requested: load them, and call again.
        """
        costs = np.empty(len(nodes), np.float32)
        while needed := _spread(self._graph.native, self.native, nodes, limit, hopeless, corridor, costs):
            self._grow_queue(needed)
        return costs

    def _grow_queue(self, needed: int) -> None:
        """Most fields cover a small part of the surface."""
        size = needed + needed // 4 + _SPARE_PLACES
        self._queue, self._estimates, self._native = grown(self._queue, size), grown(self._estimates, size), None


class Slope(NamedTuple):
    """Where the cost falls from one node."""

    downhill: XZ
    direction: Value
    """Of the link along which it falls most."""
    jump: Value
    """The one that is the best way on, or -1."""


class NativeField(Bundle):
    counts: Array
    costs: Array
    """Infinite until a node is settled."""
    seen: Array
    queue: Array
    """The settled nodes, and after them the front: those that have a settled neighbour."""
    estimates: Array
    """What each node of the front would cost."""

    @property
    def settled_below(self) -> Value:
        return self.counts[_BANDS].to(F32) * _BAND

    def longest_queue(self, graph: NativeGraph) -> Value:
        """After one more advance: each jump may join the front, and each of those adds its four neighbours."""
        seen, jumps = self.counts[_SEEN], graph.jumps.shape[0]
        return seen + jumps + 4 * (seen - self.counts[_SETTLED] + jumps) + 1

    def advance(self, graph: NativeGraph, corridor: Array) -> None:
        """Settle the nodes in the next band of costs."""
        queue, estimates = self.queue, self.estimates
        self.counts[_BANDS] += 1
        first, bound = self.counts[_SETTLED], self.settled_below
        settled, seen = Variable(first), Variable(self.counts[_SEEN])
        for _, jump in graph.each_jump():
            cost = self._through(jump.end, jump.cost)
            with when((cost < bound) & (self.costs[jump.start] == math.inf)):
                queue[seen.value], estimates[seen.value], self.seen[jump.start] = jump.start.to(I32), cost, True
                seen.value += 1
        for place in each(first, seen.value):
            with when(estimates[place] < bound):
                node = queue[place]
                self.costs[node] = minimum(estimates[place], self.costs[node])
                queue[place], estimates[place] = queue[settled.value], estimates[settled.value]
                queue[settled.value] = node
                settled.value += 1
        for place in each(first, settled.value):
            links = graph.node(queue[place]).links
            for direction in range(4):
                neighbour = links[direction]
                is_new = Variable(~self.seen[neighbour])
                with when((corridor.shape[0] > 0) & is_new.value):
                    is_new.value &= corridor[graph.node(neighbour).region]
                queue[seen.value] = neighbour.to(I32)  # kept only if new: a branch here would be a coin toss
                seen.value += is_new.value.to(I64)
                self.seen[neighbour] |= is_new.value
        borders_unloaded = Variable(BOOL(False))
        for place in each(settled.value, seen.value):
            links = [graph.node(queue[place]).links[direction] for direction in range(4)]
            borders_unloaded.value |= reduce(or_, (link == UNLOADED for link in links))
            estimates[place] = maximum(self._estimate(links), bound)
        self.counts[_BORDERS_UNLOADED] = borders_unloaded.value.to(I64)
        self.counts[_SETTLED], self.counts[_SEEN] = settled.value, seen.value

    def request_tiles(self, graph: NativeGraph) -> Value:
        """Request the tiles that the front borders. Return whether there are any."""
        is_waiting = Variable(BOOL(False))
        for place in each(self.counts[_SETTLED], self.counts[_SEEN] * self.counts[_BORDERS_UNLOADED]):
            index = self.queue[place]
            links = graph.node(index).links
            for direction in each(I64(4)):
                continue_if(links[direction] != UNLOADED)
                span, (x, z) = graph.surface.span(index), step_of(direction)
                graph.surface.request(tile_of(span.column + x), tile_of(span.row + z))
                is_waiting.value = True
        return is_waiting.value

    def is_exhausted(self, graph: NativeGraph) -> Value:
        is_done = Variable(self.counts[_SETTLED] == self.counts[_SEEN])
        for _, jump in graph.each_jump():
            is_done.value &= (self.costs[jump.end] == math.inf) | (self.costs[jump.start] < math.inf)
        return is_done.value

    def slope(self, graph: NativeGraph, node: Value) -> Slope:
        """Every node that is cheaper than a settled one is settled too, so later advances change nothing here."""
        left, right, near, far = (self.costs[graph.node(node).links[direction]] for direction in range(4))
        own, best_jump = self.costs[node], Variable(I64(-1))
        fall = XZ(maximum(own - minimum(left, right), 0), maximum(own - minimum(near, far), 0))
        downhill = XZ(select(right < left, fall.x, -fall.x), select(far < near, fall.z, -fall.z)).to(F64)
        for index, jump in graph.each_jump():
            with when((jump.start == node) & (self._through(jump.end, jump.cost) <= own)):
                best_jump.value = index
        return Slope(
            downhill, select(fall.z > fall.x, 2 + (far < near).to(I64), (right < left).to(I64)), best_jump.value
        )

    def _through(self, end: Value, metres: Value) -> Value:
        return self.costs[end] + maximum(metres / CELL, 1).to(F32)

    def _estimate(self, links: list[Value]) -> Value:
        """Cost rises by one a cell in its steepest direction: solve that from the best neighbour on each axis."""
        left, right, near, far = (self.costs[link] for link in links)
        across, along = minimum(left, right), minimum(near, far)
        gap = minimum(abs(across - along), 1)
        return minimum(across, along) + (gap + sqrt(2 - gap * gap)) / 2


@kernel
def _restart(field: NativeField, goals: Array) -> None:
    for place in each(field.counts[_SEEN]):
        node = field.queue[place]
        field.costs[node], field.seen[node] = math.inf, False
    count = Variable(I64(0))
    for row in each(goals.shape[0]):
        continue_if(field.seen[goals[row]])
        field.queue[count.value], field.estimates[count.value], field.seen[goals[row]] = goals[row], 0, True
        count.value += 1
    field.counts[_SETTLED], field.counts[_SEEN], field.counts[_BANDS] = 0, count.value, 0
    field.counts[_BORDERS_UNLOADED] = 1


@kernel
def _spread(
    graph: NativeGraph, field: NativeField, nodes: Array, limit: Value, hopeless: Array, corridor: Array, costs: Array
) -> Value:
    """Return 0, or else the length that the queue must have before the field can go on."""
    is_waiting = Variable(BOOL(False))
    for row in each(nodes.shape[0]):
        node = nodes[row]
        with repeat():
            break_if((field.costs[node] < math.inf) | (node <= UNLOADED) | is_waiting.value)
            break_if(field.is_exhausted(graph) | (field.settled_below.to(F64) > limit))
            with when(corridor.shape[0] == 0):
                is_hopeless = hopeless[graph.node(node).region]
                break_if(is_hopeless)
                is_waiting.value = field.request_tiles(graph)
                break_if(is_waiting.value)
            with when((needed := field.longest_queue(graph)) > field.queue.shape[0]):
                leave(needed)
            field.advance(graph, corridor)
        costs[row] = select(field.costs[node].to(F64) <= limit, field.costs[node], math.inf)
    return I64(0)
