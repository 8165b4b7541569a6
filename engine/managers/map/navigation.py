"""The map manager's queries for open ground, line of sight and pathfinding."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Doubles
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.managers.manager import Manager
from engine.managers.map.level import MapObject
from engine.world.navigation import FlowField
from engine.world.points import Bounds, as_points, flatten
from engine.world.site import Site

_SCATTER_ROUNDS = 200


class NavigationQueries(Manager):
    @property
    @abstractmethod
    def name(self) -> str | None: ...

    @property
    @abstractmethod
    def bounds(self) -> Bounds | None: ...

    @property
    @abstractmethod
    def _site(self) -> Site: ...

    def is_open(self, xz: ArrayLike, radius: ArrayLike = 0.0, *, above: float = 0.0) -> NDArray[np.bool_]:
        """Tell which circles are on the map and clear of all obstacles that are higher than `above`."""
        return self._site.is_open(as_points(xz), np.asarray(radius, np.float64), above)

    def push_out(self, xz: ArrayLike, radius: ArrayLike, *, above: float = 0.0) -> Doubles:
        """Return the circles' centres, moved the shortest way out of obstacles and back over the map's edge."""
        return self._site.push_out(as_points(xz), np.asarray(radius, np.float64), above)

    def nearest_open(self, xz: ArrayLike, radius: float = 0.0) -> Doubles:
        """Like `push_out`, but a circle that is wedged in a narrow gap goes to where it fits."""
        return self._site.nearest_open(as_points(xz), radius)

    def random_points(
        self, random: np.random.Generator, count: int, radius: float = 0.0, *, within: MapObject | None = None
    ) -> Doubles:
        """Return `count` places `[n, 2]` where a body can stand, evenly spread over an object or the whole map."""
        if within is not None and within.shape.is_point:
            return self.nearest_open(np.tile(within.shape.center, (count, 1)), radius)
        area = self.bounds if within is None else within.shape.bounds
        if area is None:
            raise EngineError("no map is loaded; call `load` or `use` first")
        found = np.empty((0, 2))
        for _ in range(_SCATTER_ROUNDS):
            if len(found) >= count:
                return found[:count]
            tries = random.uniform(area[:2], area[2:], (max(2 * count, 64), 2))
            fits = self.is_open(tries, radius) & self._site.is_gentle(tries)
            found = np.concatenate([found, tries[fits if within is None else fits & within.shape.contains(tries)]])
        where = "the map" if within is None else f"the object {within.name or within.id!r}"
        raise EngineError(f"{self.name}: {where} has next to no open ground; enlarge it or clear it")

    def can_see(self, from_xz: ArrayLike, to_xz: ArrayLike, *, eye_height: float = 1.0) -> NDArray[np.bool_]:
        """Tell which pairs of places have no hill or obstacle between them. Either side may be a single point."""
        return self._site.can_see(as_points(from_xz), as_points(to_xz), eye_height)

    def path(self, start: Iterable[float], goal: Iterable[float], radius: float = 0.4) -> Doubles | None:
        """Return the corners `[n, 2]` of a short walk, from `start` itself to `goal`, or None if there is none."""
        return self._site.path(np.array(flatten(start)), np.array(flatten(goal)), radius)

    def flow_field(self, goal: Iterable[float], *, radius: float = 0.0, reach: float = math.inf) -> FlowField:
        """Return the way to `goal` from everywhere within a walk of `reach` metres. Ask anew on each step."""
        site = self._site
        return FlowField(None if site.endless else site.navigator(radius), np.array(flatten(goal)), reach)

    @internal
    def settle(self, points: NDArray[np.float32], radii: NDArray[np.float32], heights: NDArray[np.float32]) -> None:
        self._site.settle(points, radii, heights)
