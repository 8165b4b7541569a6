"""One world's navigation: its surfaces and graphs, kept up to date, and the queries on them.

Queries take `[n, 4]` arrays from `Navigator.queries`, and do not look for changes: call `refresh` first.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Doubles, Floats
from engine.native import Array, Value, each, kernel, select
from engine.world.heightfield import NativeGround
from engine.world.navigation import collision
from engine.world.navigation.bake import Profile
from engine.world.navigation.colliders import Colliders
from engine.world.navigation.distance_field import DistanceField
from engine.world.navigation.flow import GoalField, Walkers
from engine.world.navigation.geometry import TILE, Role
from engine.world.navigation.graph import MOST_TILES, Graph
from engine.world.navigation.route import Route, find_route
from engine.world.navigation.sight import unobstructed
from engine.world.navigation.surface import NO_SPAN, UNLOADED, Surface
from engine.world.navigation.walls import LEAST_RADIUS
from engine.world.plane import XZ
from engine.world.points import as_points_with_y

K = TypeVar("K")
V = TypeVar("V")
Mask = NDArray[np.bool_]

_KEPT_SURFACES, _KEPT_GRAPHS, _KEPT_FIELDS = 32, 64, 4
_SNAP, _FAR_SNAP = 2.0, 16.0
_OPAQUE = np.array([Role.OPAQUE.value], np.int64)


class Navigator:
    def __init__(self, colliders: Colliders) -> None:
        self.colliders = colliders
        self.profile = Profile()
        """The default."""
        self.links = np.zeros((0, 7))
        """Off-mesh links: a start, an end and a cost in metres. A change replaces the array."""
        self._added_links: dict[object, Doubles] = {}
        self._surfaces: dict[Profile, Surface] = {}
        self._graphs: dict[tuple[Surface, float], tuple[Graph, DistanceField]] = {}
        self._fields: dict[tuple[Graph, int], GoalField] = {}

    def refresh(self) -> None:
        if (tiles := self.colliders.take_changed_tiles()) != []:
            for surface in self._surfaces.values():
                surface.outdate(list(surface.slots) if tiles is None else tiles)

    def add_links(self, links: Doubles) -> Callable[[], None]:
        """Return what removes them."""

        def join() -> None:
            self.links = np.concatenate([np.zeros((0, 7)), *self._added_links.values()])

        def remove() -> None:
            del self._added_links[remove]
            join()

        self._added_links[remove] = links
        join()
        return remove

    def has_floor_near(self, queries: Doubles) -> Mask:
        if self.colliders.is_open_ground:
            return np.ones(len(queries), bool)
        return np.asarray(self.graph(LEAST_RADIUS).locate(queries, 1)[0] != NO_SPAN)

    def surface(self, profile: Profile | None = None) -> Surface:
        profile = profile or self.profile
        return _recent(self._surfaces, profile, _KEPT_SURFACES, lambda: Surface(profile, self.colliders.geometry))

    def graph(self, radius: float, profile: Profile | None = None) -> Graph:
        return self._graph_and_scratch(radius, profile)[0]

    def goal_field(self, graph: Graph) -> GoalField:
        return GoalField(graph, partial(self.colliders.is_plain, slope=graph.surface.profile.slope))

    @property
    def snap(self) -> float:
        """How far a point on no floor may be from one. On the ground it is in an obstacle, and not in the void."""
        return _SNAP if self.colliders.ground is None else _FAR_SNAP

    def queries(self, points: ArrayLike) -> Doubles:
        """From one or many (x, z) or (x, y, z). A point under the ground counts as on it."""
        points = as_points_with_y(points)
        queries = np.empty((len(points), 4))
        _make_queries(self.colliders.height_field.native, self.colliders.ground is not None, points, queries)
        return queries

    def floors(self, queries: Doubles, profile: Profile | None = None) -> Doubles:
        """Return the points `[n, 3]` on their floors."""
        points = queries[:, :3].copy()
        if self.colliders.is_open_ground:
            points[:, 1] = 0
        else:
            self.surface(profile).run(collision.find_floors, queries, points[:, 1])
        return points

    def is_open(self, queries: Doubles, radii: Doubles, profile: Profile | None = None) -> Mask:
        found = np.ones(len(queries), bool)
        if not self.colliders.is_open_ground:
            self.surface(profile).run(collision.find_open, queries, radii, found)
        return found

    def push_out(self, queries: Doubles, radii: Doubles, profile: Profile | None = None) -> Doubles:
        """Return `[n, 3]`."""
        if self.colliders.is_open_ground:
            return self.floors(queries)
        if (edge := self.colliders.edge) is not None:
            queries, margin = queries.copy(), np.maximum(radii[:, None], 1e-6)
            inside = np.fmin(np.fmax(queries[:, ::2], margin + edge[:2]), edge[2:] - margin)
            if len(moved := np.flatnonzero((inside != queries[:, ::2]).any(axis=1))):
                queries[:, ::2], queries[moved, 3] = inside, self.colliders.height_field.heights(inside[moved])
        pushed, buried = np.empty((len(queries), 3)), np.empty(len(queries), bool)
        self.surface(profile).run(collision.push_out, queries, radii, pushed, buried)
        if buried.any():
            pushed[buried] = self._nearest_nodes(queries[buried], LEAST_RADIUS, profile)
        return pushed

    def nearest_open(self, queries: Doubles, radius: float, profile: Profile | None = None) -> Doubles:
        """Return `[n, 3]`."""
        radii = np.array([float(radius)])
        pushed = self.push_out(queries, radii, profile)
        if (wedged := ~self.is_open(standing(pushed), radii, profile)).any():
            pushed[wedged] = self._nearest_nodes(standing(pushed[wedged]), radius, profile)
        return pushed

    def any_floors(self, xz: Doubles, chances: Doubles) -> Doubles:
        """Return points `[m, 3]` on floors over some of `xz`, so that all floors get the same share of them."""
        queries, surface = self.queries(xz), self.surface()
        if self.colliders.is_open_ground:
            return self.floors(queries)
        layers = surface.run(collision.pick_floors, queries, chances, 1)
        surface.run(collision.pick_floors, queries, chances, layers)
        return queries[~np.isnan(queries[:, 1]), :3]

    def on_same_floor(self, query: Doubles, points: Doubles) -> Mask:
        """Tell which of some standing points `[n, 3]` have no floor between theirs and that of one query."""
        same = np.ones(len(points), bool)
        if not self.colliders.is_open_ground:
            self.surface().run(collision.find_same_floor, query, points, same)
        return same

    def in_view(self, starts: Doubles, ends: Doubles, roles: NDArray[np.int64] = _OPAQUE) -> Mask:
        """Tell which segments, from and to `[n, 3]`, meet no face with their `Role`: one for all, or one each."""
        if self.colliders.is_open_ground:
            return np.ones(len(starts), bool)
        return unobstructed(self.colliders.geometry, self.colliders.area, starts, ends, roles)

    def can_walk(self, starts: Doubles, ends: Doubles, radii: Doubles, profile: Profile | None = None) -> Mask:
        """Tell which straight walks between points `[n, 3]` touch no wall. An end with a y of NaN is on any floor."""
        can = np.ones(len(starts), bool)
        if not self.colliders.is_open_ground:
            self.surface(profile).run(collision.find_walkable, starts, ends, radii, can)
        return can

    def route(self, start: Doubles, goal: Doubles, radius: float, profile: Profile | None = None) -> Route | None:
        """From one query to another. A goal that is too near a wall, or inside one, is moved out."""
        queries, edge = np.concatenate([start, goal]), self.colliders.edge
        if self.colliders.is_open_ground:
            return Route(self.floors(queries), np.zeros(2, bool))
        if edge is not None and not (edge[0] <= goal[0, 0] <= edge[2] and edge[1] <= goal[0, 2] <= edge[3]):
            return None
        graph, scratch = self._graph_and_scratch(radius, profile)
        nodes, heights, is_own = graph.locate(queries, self.snap)
        if NO_SPAN in nodes.tolist():
            return None
        ends = queries[:, :3].copy()
        ends[:, 1] = heights
        radii, has_room = np.array([float(radius)]), graph.surface.spans.rows["room"][nodes[1]] >= radius
        if not (is_own[1] and (has_room or self.is_open(goal, radii, profile)[0])):
            ends[1], node = self.push_out(goal, radii, profile)[0], graph.positions(nodes[1:])
            if (
                abs(ends[1, 1] - node[0, 1]) > 1
                or not self.can_walk(node, ends[1:], np.maximum(radii, LEAST_RADIUS), profile)[0]
            ):
                ends[1] = node[0]
        is_plain = partial(self.colliders.is_plain, slope=graph.surface.profile.slope)
        try:
            return find_route(graph, scratch, ends, nodes, is_plain)
        finally:
            if len(graph.tiles) > MOST_TILES // 2:  # a search far and wide should not keep its memory
                graph.surface.empty()
                self.colliders.forget_geometry()

    def guide(self, goal: Doubles, queries: Doubles, radius: float, reach: float, profile: Profile) -> Walkers:
        """The fields of the last few goals are kept."""
        graph = self.graph(radius, profile)
        key = graph, int(graph.locate(goal, self.snap)[0][0])
        field = self._fields.get(key)
        if field is None and len(self._fields) == _KEPT_FIELDS and (oldest := next(iter(self._fields)))[0] is graph:
            field = self._fields.pop(oldest)  # clearing what it touched is cheaper than making new arrays
        field = _recent(self._fields, key, _KEPT_FIELDS, lambda: field or self.goal_field(graph))
        field.aim(goal, self.snap)
        field.guide(walkers := Walkers(graph, queries, self.snap), reach)
        return walkers

    def lines(self, x: float, z: float, reach: float) -> Floats:
        """For showing the walkable surface round a place: the links `[n, 2, 3]` for a body of the usual size."""
        if self.colliders.is_open_ground:
            return np.zeros((0, 2, 3), np.float32)
        graph, surface = self.graph(0.4), self.surface()
        xs, zs = (range(math.floor((mid - reach) / TILE), math.floor((mid + reach) / TILE) + 1) for mid in (x, z))
        for tile in (tiles := list(product(xs, zs))):
            graph.load(tile)
        nodes = np.concatenate([surface.spans_of(tile) for tile in tiles])
        onward = graph.nodes.rows["links"][nodes, 1::2]
        pairs = np.stack(np.broadcast_arrays(nodes[:, None], onward), axis=-1)[onward > UNLOADED]
        points = graph.positions(pairs.ravel()).astype(np.float32)
        points[:, 1] += 0.1  # clear of the steps of stairs
        return points.reshape(-1, 2, 3)

    def outline_profile(self, above: float) -> Profile:
        """For queries that ask only about obstacles higher than `above`."""
        if self.colliders.edge is None and above <= self.profile.step:
            return self.profile
        return self.profile._replace(step=max(self.profile.step, above), above=max(above, 0.0))

    def _graph_and_scratch(self, radius: float, profile: Profile | None) -> tuple[Graph, DistanceField]:
        key = self.surface(profile), max(round(float(radius), 3), LEAST_RADIUS)
        pair = _recent(self._graphs, key, _KEPT_GRAPHS, lambda: (graph := Graph(*key), DistanceField(graph)))
        pair[0].refresh(self.links)
        return pair

    def _nearest_nodes(self, queries: Doubles, radius: float, profile: Profile | None) -> Doubles:
        """A point with no floor anywhere near stays where it is."""
        graph, points = self.graph(radius, profile), self.floors(queries, profile)
        nodes = graph.locate(queries, _FAR_SNAP)[0]
        if (unplaced := nodes == NO_SPAN).any():
            reach = _FAR_SNAP if self.colliders.edge is None else 4 * _FAR_SNAP
            nodes[unplaced] = graph.locate(queries[unplaced], reach, through_walls=True)[0]
        points[nodes != NO_SPAN] = graph.positions(nodes[nodes != NO_SPAN])
        return points


@kernel
def _make_queries(ground: NativeGround, has_ground: Value, points: Array, queries: Array) -> None:
    has_y = points.shape[1] == 3
    for row in each(points.shape[0]):
        x, y, z = points[row, 0], select(has_y, points[row, 1], math.inf), points[row, points.shape[1] - 1]
        height = ground.height(XZ(x, z))
        queries[row, 0], queries[row, 1], queries[row, 2] = x, select(has_ground & (y < height), height, y), z
        queries[row, 3] = select(has_y & ~has_ground, y, height)


def standing(points: Doubles) -> Doubles:
    """The queries for points `[n, 3]` that are known to be at the height of their floors."""
    return np.ascontiguousarray(points[:, [0, 1, 2, 1]], np.float64)


def along_link(starts: Doubles, ends: Doubles, shares: Doubles) -> Doubles:
    """Where bodies are on their way over off-mesh links: they rise early and fall late, to clear the ledge."""
    offsets = ends - starts
    rise, run = offsets[:, 1], np.sqrt(offsets[:, 0] ** 2 + offsets[:, 2] ** 2)
    points: Doubles = starts + offsets * shares[:, None]
    points[:, 1] += (np.abs(rise) + np.minimum(run, 4)) * shares * (1 - shares)
    return points


def _recent(cache: dict[K, V], key: K, size: int, make: Callable[[], V]) -> V:
    """A least-recently-used cache in a dict."""
    cache[key] = value = cache.pop(key) if key in cache else make()
    if len(cache) > size:
        del cache[next(iter(cache))]
    return value
