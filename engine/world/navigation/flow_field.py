"""The flow field that games see."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Doubles
from engine.world.navigation.bake import Profile
from engine.world.navigation.navigator import Navigator
from engine.world.points import lengths


class FlowField:
    """The way to one goal from everywhere. Points are (x, z), or (x, y, z) to choose their floor."""

    def __init__(
        self, navigator: Callable[[], Navigator], goal: list[float], radius: float, reach: float, profile: Profile
    ) -> None:
        self._navigator, self._goal = navigator, goal
        self._radius, self._reach, self._profile = radius, reach, profile

    def directions(self, xz: ArrayLike) -> Doubles:
        """Return a unit vector `[n, 2]` for each point, or zero where the goal is out of reach."""
        return self._sample(xz)[0]

    def distances(self, xz: ArrayLike) -> Doubles:
        """Return the length of the way from each point, to within about a tenth, or infinity if there is none."""
        return self._sample(xz)[1]

    def _sample(self, points: ArrayLike) -> tuple[Doubles, Doubles]:
        navigator = self._navigator()
        goal, queries = navigator.queries(self._goal), navigator.queries(points)
        if not navigator.colliders.is_open_ground:
            walkers = navigator.guide(goal, queries, self._radius, self._reach, self._profile)
            return walkers.directions / np.maximum(lengths(*walkers.directions.T), 1e-12)[:, None], walkers.distances
        offsets = goal[:, ::2] - queries[:, ::2]
        distances = lengths(*offsets.T)
        distances[distances > self._reach] = np.inf
        return offsets / np.maximum(distances, 1e-12)[:, None], distances
