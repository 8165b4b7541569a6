"""The coarse search: A* over the graph's regions, which loads tiles as it goes, and their connected components."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from engine.native import (
    I64,
    Array,
    Value,
    Variable,
    break_if,
    continue_if,
    each,
    each_bit,
    kernel,
    leave,
    maximum,
    otherwise,
    repeat,
    select,
    sqrt,
    when,
)
from engine.world.navigation.geometry import TILE, Tile
from engine.world.navigation.graph import Graph, NativeGraph
from engine.world.navigation.surface import SKIPPED, STALE
from engine.world.navigation.tables import Indices
from engine.world.navigation.voxels import step_of
from engine.world.vectors import dot, subtract

_GREED = 1.1  # the weight of the estimate, which makes up for the zigzag between regions' centres
_FIRST_BUDGET = 16  # tiles
_SHORT = 40.0  # metres
_NEARBY = 128  # tiles that a search loads before it begins to skip open ground


def find_corridor(graph: Graph, start: int, goal: int, is_plain: Callable[[Tile], bool]) -> NDArray[np.bool_] | None:
    """Return which regions lie along a short way between two nodes, or `None` if there is no way.

    The search runs from both ends in turn, so a walled-in end is found out at the cost of its own room. A long one
    skips tiles that `is_plain` calls open ground, except on the straight line: it can follow their outline instead.
    """
    surface, regions = graph.surface, graph.nodes.rows["region"][[start, goal]].tolist()
    budget, loaded, is_backward, skipped = _FIRST_BUDGET, 0, False, list[Tile]()
    try:
        while True:
            count, size = graph.regions.count, graph.edges.count + len(graph.jumps) + 1
            corridor, costs, parents = np.zeros(count, bool), np.full(count, math.inf), np.empty(count, np.int32)
            ends, batch = regions[::-1] if is_backward else regions, 4 + loaded // 8
            heap = np.empty(size), np.empty(size, np.int32)
            is_found = _search(graph.native, *ends, is_backward, batch, costs, parents, *heap, corridor)
            if not (tiles := surface.take_requests()):
                return corridor if is_found else None
            for tile in tiles:
                is_far = loaded > _NEARBY and tile not in surface.slots
                if is_far and not _is_on_the_line(graph, regions, tile) and is_plain(tile):
                    surface.mark(tile, SKIPPED)
                    skipped.append(tile)
                else:
                    graph.load(tile)
                    loaded += 1
            if loaded > budget:
                budget, is_backward = 2 * loaded, not is_backward
    finally:
        for tile in skipped:
            surface.mark(tile, surface.slots.get(tile, STALE))


def _is_on_the_line(graph: Graph, regions: list[int], tile: Tile) -> bool:
    start, end = (complex(region["x"], region["z"]) for region in graph.regions.rows[regions])
    offset = complex(tile[0] + 0.5, tile[1] + 0.5) * TILE - start
    share = min(max((offset / (end - start)).real, 0), 1) if end != start else 0
    return abs(offset - (end - start) * share) < TILE


def find_components(graph: Graph) -> tuple[Indices, NDArray[np.bool_]]:
    """Return each region's component, and whether each component borders tiles that are not loaded."""
    labels, is_open = np.zeros(graph.regions.count, np.int32), np.zeros(graph.regions.count, bool)
    _label(graph.native, labels, is_open, np.empty(graph.regions.count, np.int32))
    return labels, is_open


def _unloaded_beside(graph: NativeGraph, index: Value) -> Iterator[tuple[Value, Value]]:
    region = graph.region(index)
    for direction in each_bit(region.borders):
        across, along = step_of(direction)
        x, z = region.tile_x + across, region.tile_z + along
        continue_if(graph.is_ready(x, z))
        yield x, z


def _distance(graph: NativeGraph, one: Value, other: Value) -> Value:
    offset = subtract(*([region.x, region.y, region.z] for region in map(graph.region, (one, other))))
    return sqrt(dot(offset, offset))


class _Heap:
    """A binary min-heap inside a kernel."""

    def __init__(self, keys: Array, items: Array) -> None:
        self._keys, self._items, self.size = keys, items, Variable(I64(0))

    def push(self, key: Value, item: Value) -> None:
        place = Variable(self.size.value)
        self.size.value += 1
        with repeat():
            parent = maximum(place.value - 1 >> 1, 0)
            break_if((place.value == 0) | (self._keys[parent] <= key))
            self._move(parent, place)
        self._keys[place.value], self._items[place.value] = key, item.to(self._items.element)

    def pop(self) -> Value:
        self.size.value = last = self.size.value - 1
        top, key, item, place = self._items[0], self._keys[last], self._items[last], Variable(I64(0))
        with repeat():
            left = 2 * place.value + 1
            break_if(left >= last)
            child = select(self._keys[left + 1] < self._keys[left], left + 1, left)
            break_if(key <= self._keys[child])
            self._move(child, place)
        self._keys[place.value], self._items[place.value] = key, item
        return top.to(I64)

    def _move(self, source: Value, hole: Variable) -> None:
        self._keys[hole.value], self._items[hole.value] = self._keys[source], self._items[source]
        hole.value = source


@kernel
def _search(
    graph: NativeGraph,
    start: Value,
    goal: Value,
    is_backward: Value,
    batch: Value,
    costs: Array,
    parents: Array,
    keys: Array,
    items: Array,
    corridor: Array,
) -> Value:
    """Return whether the goal was reached. It stops early once it has requested a `batch` of tiles."""
    surface, heap, closed = graph.surface, _Heap(keys, items), corridor

    def relax(region: Value, cost: Value, parent: Value) -> None:
        with when(~closed[region] & (cost < costs[region])):
            costs[region], parents[region] = cost, parent.to(parents.element)
            heap.push(cost + _GREED * _distance(graph, region, goal), region)

    relax(start, _distance(graph, start, start), start)
    with repeat():
        with when((heap.size.value == 0) | (surface.requests[0, 0].to(I64) >= batch)):
            leave(I64(0))
        here = heap.pop()
        break_if(here == goal)
        continue_if(closed[here])
        closed[here], before = True, parents[here].to(I64)
        for x, z in _unloaded_beside(graph, here):
            with when(surface.slot_of(x, z) != SKIPPED):
                surface.request(x, z)
        # Measuring from the region before cuts the corner, so that a diagonal costs what it should.
        detour = costs[here] - _distance(graph, before, here)
        for neighbour in graph.neighbours_of(here):
            relax(neighbour, maximum(detour + _distance(graph, before, neighbour), costs[here]), here)
        for _, jump in graph.each_jump():
            first, second = graph.node(jump.start).region, graph.node(jump.end).region
            with when(select(is_backward, second, first) == here):
                relax(select(is_backward, first, second), costs[here] + jump.cost, here)

    for region in each(corridor.shape[0]):
        corridor[region] = False
    on_the_way = Variable(goal)
    with repeat():
        corridor[on_the_way.value] = True
        with when(costs[goal] < _SHORT):  # on a long way, string pulling makes up for a narrow corridor
            for neighbour in graph.neighbours_of(on_the_way.value):
                corridor[neighbour] = True
        break_if(on_the_way.value == start)
        on_the_way.value = parents[on_the_way.value].to(I64)
    return I64(1)


@kernel
def _label(graph: NativeGraph, labels: Array, is_open: Array, stack: Array) -> None:
    size = Variable(I64(0))

    def visit(region: Value, label: Value) -> None:
        with when(labels[region] == 0):
            labels[region], stack[size.value] = label.to(labels.element), region.to(stack.element)
            size.value += 1

    for seed in each(1, labels.shape[0]):
        with when(graph.region(seed).is_alive):
            visit(seed, seed)
        with repeat():
            break_if(size.value == 0)
            size.value -= 1
            here = stack[size.value].to(I64)
            for _ in _unloaded_beside(graph, here):
                is_open[seed] = True
            for neighbour in graph.neighbours_of(here):
                visit(neighbour, seed)
            for _, jump in graph.each_jump():
                first, second = graph.node(jump.start).region, graph.node(jump.end).region
                with when(first == here):
                    visit(second, seed)
                with otherwise(), when(second == here):
                    visit(first, seed)
