"""The map manager's queries for open ground, line of sight and pathfinding."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arguments import check_all_finite, check_finite
from engine.base.arrays import Doubles
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.base.lifetime import Scopes, Subscription, is_freed
from engine.managers.manager import Manager
from engine.managers.map.level import Level, MapObject
from engine.world import navigation
from engine.world.points import flatten

if TYPE_CHECKING:
    from engine.managers.world import World
    from engine.world.navigation import FlowField, Navigator
    from engine.world.navigation.route import Route

_SCATTER_ROUNDS = 200
_DEFAULT_RADIUS = 0.4
_WIDEST_CIRCLE = 250.0  # every tile under it must be baked
_MAX_RADIUS = 12.0  # a body must fit within a tile and its neighbours


class NavigationQueries(Manager):
    """In every query, (x, z) means the top walkable floor there, and (x, y, z) the floor at or just under y."""

    def __init__(self, scopes: Scopes) -> None:
        super().__init__(scopes)
        self._navigators: dict[World, Navigator] = {}

    @property
    @abstractmethod
    def name(self) -> str | None: ...

    @property
    @abstractmethod
    @internal
    def world(self) -> World: ...

    @property
    @abstractmethod
    def _level(self) -> Level | None: ...

    def is_open(self, xz: ArrayLike, radius: ArrayLike = 0.0, *, above: float = 0.0) -> NDArray[np.bool_]:
        """Tell which circles are on the map and clear of all obstacles that are higher than `above`."""
        navigator = self.navigator
        queries = navigator.queries(xz)
        return navigator.is_open(queries, _radii(radius, len(queries)), navigator.outline_profile(above))

    def push_out(self, xz: ArrayLike, radius: ArrayLike, *, above: float = 0.0) -> Doubles:
        """Return the centres `[n, 2]`, moved the shortest way out of obstacles and back over the map's edge."""
        navigator = self.navigator
        queries = navigator.queries(xz)
        return _xz(navigator.push_out(queries, _radii(radius, len(queries)), navigator.outline_profile(above)))

    def nearest_open(self, xz: ArrayLike, radius: float = 0.0) -> Doubles:
        """Like `push_out`, but a circle that is wedged in a narrow gap goes to where it fits."""
        navigator = self.navigator
        return _xz(navigator.nearest_open(navigator.queries(xz), _radius(radius), navigator.outline_profile(0)))

    def nearest_positions(self, points: ArrayLike, radius: float = 0.0) -> Doubles:
        """Like `nearest_open`, but `[n, 3]`, and on walkable floors: off steep ground, and up low steps."""
        navigator = self.navigator
        return navigator.nearest_open(navigator.queries(points), _radius(radius))

    def random_points(
        self, random: np.random.Generator, count: int, radius: float = 0.0, *, within: MapObject | None = None
    ) -> Doubles:
        """Return `count` places `[n, 2]` where a body can stand, evenly spread over an object or the whole map."""
        return _xz(self._scatter(random, count, radius, within, all_floors=False))

    def random_positions(
        self, random: np.random.Generator, count: int, radius: float = 0.0, *, within: MapObject | None = None
    ) -> Doubles:
        """Like `random_points`, but `[n, 3]`, and spread over all floors."""
        return self._scatter(random, count, radius, within, all_floors=True)

    def can_see(self, from_xz: ArrayLike, to_xz: ArrayLike, *, eye_height: float = 1.0) -> NDArray[np.bool_]:
        """Tell which pairs of places have a line of sight, `eye_height` above their floors. Either side may be one."""
        navigator, lift = self.navigator, check_finite("eye_height", eye_height)
        sides = navigator.queries(from_xz), navigator.queries(to_xz)
        eyes = navigator.floors(np.concatenate(sides))
        eyes[:, 1] += lift
        starts, ends = eyes[: len(sides[0])], eyes[len(sides[0]) :]
        if len(starts) == 1:
            starts = starts.repeat(len(ends), axis=0)
        elif len(ends) == 1:
            ends = ends.repeat(len(starts), axis=0)
        elif len(starts) != len(ends):
            raise ValueError(f"expected as many points on each side, or one, not {len(starts)} and {len(ends)}")
        return navigator.in_view(starts, ends)

    def route(
        self,
        start: Iterable[float],
        goal: Iterable[float],
        radius: float = 0.4,
        *,
        height: float = 1.8,
        step_height: float = 0.35,
        max_slope: float | None = None,
    ) -> Doubles | None:
        """Return the corners `[n, 3]` of a short walk from `start` to `goal`, or None if there is none.

        The keywords are those of a character's body. `max_slope` is the level's unless it is given.
        """
        found = self.find_route(start, goal, radius, height, step_height, max_slope)
        return None if found is None else found.corners

    def path(self, start: Iterable[float], goal: Iterable[float], radius: float = 0.4) -> Doubles | None:
        """Return the corners `[n, 2]` of a short walk, from `start` itself to `goal`, or None if there is none."""
        corners = self.route(start, goal, radius)
        return None if corners is None else _xz(corners)

    def flow_field(self, goal: Iterable[float], *, radius: float = 0.0, reach: float = math.inf) -> FlowField:
        """Return the way to `goal` from everywhere within a walk of `reach` metres. Ask anew on each step."""
        if not reach >= 0:
            raise ValueError(f"reach must be a distance from 0 up, not {reach}")
        level = self._level
        radius = _radius(radius) or _DEFAULT_RADIUS * min(level.path_cell if level else 1, 1)
        return navigation.FlowField(lambda: self.navigator, _point(goal), radius, reach, self.navigator.profile)

    def add_link(
        self, start: Iterable[float], end: Iterable[float], *, both_ways: bool = False, cost: float | None = None
    ) -> Subscription:
        """Let routes and mobs jump, drop or climb from `start` to `end`. `cost` is in metres, or else its length."""
        navigator = self.navigator
        ends = np.concatenate([navigator.floors(navigator.queries(_point(point))) for point in (start, end)])
        for point, is_open in zip(ends.tolist(), navigator.has_floor_near(navigation.standing(ends)), strict=True):
            if not is_open:
                raise EngineError(f"a link must end where a body can stand, but there is no floor near {point}")
        length = math.dist(*ends.tolist()) if cost is None else check_finite("cost", float(cost))
        if length < 0:
            raise ValueError(f"a link's cost must be from 0 up, not {cost}")
        rows = [[*ends.ravel(), length], [*ends[::-1].ravel(), length]][: 1 + both_ways]
        return self._scoped(navigator.add_links(np.array(rows)))

    @internal
    def find_route(
        self,
        start: Iterable[float],
        goal: Iterable[float],
        radius: float,
        height: float,
        step_height: float,
        max_slope: float | None,
    ) -> Route | None:
        navigator, profile = self.navigator, navigation.Profile(height, step_height, max_slope or self._slope)
        if profile != navigator.profile:
            check_all_finite(height=height, step_height=step_height, max_slope=max_slope)
            if not 0 <= step_height < height or not 0 < profile.slope <= math.pi / 2:
                raise ValueError("step_height must be from 0 to under height, and max_slope up to pi / 2 radians")
        first, last = (navigator.queries(_point(point)) for point in (start, goal))
        return navigator.route(first, last, _radius(radius), profile)

    @property
    @internal
    def navigator(self) -> Navigator:
        """That of `world`, brought up to date."""
        if (navigator := self._navigators.get(world := self.world)) is None:
            registry = world.core.registry
            colliders = navigation.Colliders(world.bodies, world.core.ground, lambda rows: ~registry.is_listed[rows])
            navigator = self._navigators[world] = navigation.Navigator(colliders)
            world.scope.adopt(partial(self._navigators.pop, world, None))
        if navigator.profile.slope != (slope := self._slope):
            navigator.profile = navigator.profile._replace(slope=slope)
        navigator.refresh()
        return navigator

    @property
    def _slope(self) -> float:
        return navigation.DEFAULT_PROFILE.slope if (level := self._level) is None else level.max_slope

    def _refresh_navigation(self) -> None:
        """At the end of a step, so that no query made while drawing can decide when a change is seen."""
        for world, navigator in self._navigators.items():
            if not is_freed(world):
                navigator.colliders.count_step()
                navigator.refresh()

    def _scatter(
        self, random: np.random.Generator, count: int, radius: float, within: MapObject | None, all_floors: bool
    ) -> Doubles:
        navigator, radii = self.navigator, _radii(radius, 1)
        if within is not None and within.shape.is_point:
            (x, z), y = within.shape.center, within.elevation
            return self.nearest_positions(np.tile((x, z) if y is None else (x, y, z), (count, 1)), radius)
        if within is None and navigator.colliders.is_open_ground:
            raise EngineError("no map is loaded; call `load` or `use` first")
        area = (navigator.colliders.edge or navigator.colliders.area) if within is None else within.shape.bounds
        found = np.empty((0, 3))
        for _ in range(_SCATTER_ROUNDS):
            if len(found) >= count:
                return found[:count]
            xz = random.uniform(area[:2], area[2:], (max(2 * count, 64), 2))
            xz = xz if within is None else xz[within.shape.contains(xz)]
            if all_floors:
                tries = navigator.any_floors(xz, random.random(len(xz)))
            else:
                tries = navigator.floors(navigator.queries(xz))
            if within is not None and within.elevation is not None:
                reach = within.height / 2 + navigation.DEFAULT_PROFILE.step
                tries = tries[np.abs(tries[:, 1] - within.elevation - within.height / 2) <= reach]
            found = np.concatenate([found, tries[navigator.is_open(navigation.standing(tries), radii)]])
        where = "the map" if within is None else f"the object {within.name or within.id!r}"
        raise EngineError(f"{self.name}: {where} has next to no open ground; enlarge it or clear it")


def _point(point: Iterable[float]) -> list[float]:
    flatten(numbers := list(point))  # checks them
    return numbers


def _xz(points: Doubles) -> Doubles:
    return points[:, ::2].copy()


def _radius(radius: float) -> float:
    if not 0 <= radius <= _MAX_RADIUS:
        raise ValueError(f"radius must be finite, from 0 to {_MAX_RADIUS:g} metres, not {radius}")
    return float(radius)


def _radii(radius: ArrayLike, count: int) -> Doubles:
    radii = check_finite("radius", np.asarray(radius, np.float64).reshape(-1))
    if len(radii) not in (1, count):
        raise ValueError(f"expected one radius or one for each of {count} points, not {len(radii)}")
    if len(radii) and radii.max() > _WIDEST_CIRCLE:
        raise ValueError(f"radius must be {_WIDEST_CIRCLE:g} metres at most, not {radii.max():g}")
    return radii
