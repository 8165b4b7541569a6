"""Arrows and fire bolts, as rows of one array."""

import numpy as np
from numpy.typing import ArrayLike

from engine import MapMgr
from game.rules.vectors import Array, raised

_FLIGHT_TIME = 1.2
_HEIGHT = 1.2  # they follow the ground, so that a slope does not spoil the aim
_MISSILE = np.dtype([("position", "f4", 2), ("velocity", "f4", 2), ("damage", "f4"), ("age", "f4")])


class Missiles:
    def __init__(self, level: MapMgr) -> None:
        self._level = level
        self.rows = np.zeros(0, _MISSILE)

    def launch(self, positions: Array, velocities: Array, damage: ArrayLike) -> None:
        new = np.zeros(len(positions), _MISSILE)
        new["position"], new["velocity"], new["damage"] = positions, velocities, damage
        self.rows = np.concatenate([self.rows, new])

    def fly(self, dt: float) -> Array:
        """Move them all, and return a mask of those that met a wall or are spent."""
        rows, before = self.rows, self.rows["position"].copy()
        rows["position"] += rows["velocity"] * dt
        rows["age"] += dt
        return np.asarray((rows["age"] > _FLIGHT_TIME) | ~self._level.can_see(before, rows["position"], _HEIGHT))

    def take(self, which: Array) -> Array:
        taken, self.rows = self.rows[which], self.rows[~which]
        return taken

    def places(self, ago: float) -> Array:
        """Where they were in the air, that many seconds ago."""
        xz = self.rows["position"] - self.rows["velocity"] * np.minimum(ago, self.rows["age"])[:, None]
        return raised(xz, self._level.heights(xz) + _HEIGHT)
