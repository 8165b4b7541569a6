"""One walker's route: the coarse search, a distance field within its corridor, and string pulling."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.native import (
    BOOL,
    F64,
    I64,
    Array,
    Value,
    Variable,
    break_if,
    kernel,
    maximum,
    minimum,
    otherwise,
    repeat,
    select,
    when,
)
from engine.world.navigation.collision import can_walk
from engine.world.navigation.distance_field import EVERYWHERE, DistanceField, NativeField
from engine.world.navigation.geometry import Tile
from engine.world.navigation.graph import Graph, NativeGraph
from engine.world.navigation.regions import find_corridor
from engine.world.navigation.surface import NativeSurface, load_point, store_point
from engine.world.navigation.tables import Indices
from engine.world.plane import XZ


class Route(NamedTuple):
    corners: Doubles
    """`[n, 3]`"""
    is_jump: NDArray[np.bool_]
    """Whether each corner is reached by an off-mesh link."""


def find_route(
    graph: Graph, field: DistanceField, ends: Doubles, nodes: Indices, is_plain: Callable[[Tile], bool]
) -> Route | None:
    """`ends` are the start and the goal `[2, 3]`, and `nodes` theirs. `field` is used as scratch."""
    surface, radius = graph.surface, graph.radius
    if surface.run(_is_straight, ends, radius) and not len(graph.jumps):
        return Route(ends, np.zeros(2, bool))
    if (corridor := find_corridor(graph, nodes.item(0), nodes.item(1), is_plain)) is None:
        return None
    field.restart(nodes[1:])
    cost = field.costs(nodes[:1], math.inf, EVERYWHERE, corridor).item()
    # The cost falls by at least 1 / sqrt(2) a node, and a node may bring a portal. The fourth column marks jumps.
    chain = np.zeros((int(3 * cost) + 8, 4))
    chain = chain[: _descend(graph.native, field.native, int(nodes[0]), ends, chain)]
    corners = np.empty_like(chain)
    corners = corners[: surface.run(_pull_string, chain, radius, corners)]
    return Route(corners[:, :3].copy(), corners[:, 3] != 0)


@kernel
def _is_straight(surface: NativeSurface, ends: Array, radius: Value) -> Value:
    return can_walk(surface, *load_point(ends, 0), *load_point(ends, 1), radius)


@kernel
def _descend(graph: NativeGraph, field: NativeField, start: Value, ends: Array, chain: Array) -> Value:
    """Write every point from the start down the field to the goal, and return their number."""
    node, count = Variable(start), Variable(I64(0))

    def add(point: XZ, y: Value) -> None:
        store_point(chain, count.value, point, y)
        count.value += 1

    add(*load_point(ends, 0))
    with repeat():
        here = node.value
        add(place := graph.position(here), graph.height(here, place))
        break_if(field.costs[here] == 0)
        slope = field.slope(graph, here)
        with when(slope.jump >= 0):
            chain[count.value, 3] = 1
            for index, jump in graph.each_jump():
                node.value = select(index == slope.jump, jump.end, node.value)
        with otherwise():
            node.value = graph.node(here).links[slope.direction]
            with when(~(graph.node(here).is_roomy & graph.node(node.value).is_roomy)):
                add(portal := graph.portal(here, slope.direction), graph.height(here, portal))
    add(*load_point(ends, 1))
    return count.value


@kernel
def _pull_string(surface: NativeSurface, chain: Array, radius: Value, corners: Array) -> Value:
    """Keep the points between which a body can walk straight, and return their number."""
    here, count, last = Variable(I64(0)), Variable(I64(0)), chain.shape[0] - 1
    with repeat():
        start, y = load_point(chain, here.value)
        store_point(corners, count.value, start, y)
        corners[count.value, 3] = chain[here.value, 3]
        count.value += 1
        break_if(here.value == last)
        stop = Variable(here.value)
        with repeat():
            break_if(select(stop.value == last, F64(1), chain[minimum(stop.value + 1, last), 3]) != 0)
            stop.value += 1
        # The stride doubles until a point is out of view, and then the last one in view is found by bisection.
        seen, hidden = Variable(here.value + 1), Variable(maximum(stop.value, here.value + 1) + 1)
        stride, is_growing = Variable(I64(8)), Variable(BOOL(True))
        with repeat():
            break_if(hidden.value - seen.value <= select(is_growing.value, 1, 1 + (seen.value - here.value >> 5)))
            ahead = minimum(seen.value + stride.value, hidden.value - 1)
            probe = select(is_growing.value, ahead, seen.value + hidden.value >> 1)
            is_seen = can_walk(surface, start, y, *load_point(chain, probe), radius)
            seen.value, hidden.value = select(is_seen, probe, seen.value), select(is_seen, hidden.value, probe)
            stride.value, is_growing.value = 2 * stride.value, is_growing.value & is_seen
        here.value = seen.value
    return count.value
