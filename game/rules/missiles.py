"""Arrows and fire bolts, as rows of one array."""

import numpy as np
from numpy.typing import ArrayLike

from engine import MapMgr
from game.rules.vectors import Array, with_heights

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
        places, ages = self.rows["position"], self.rows["age"]
        ahead = places + self.rows["velocity"] * dt
        clear = self._level.can_see(places, ahead, eye_height=_HEIGHT)
        places[:] = ahead
        ages += dt
        return np.asarray((ages > _FLIGHT_TIME) | ~clear)

    def take(self, which: Array) -> Array:
        if not np.count_nonzero(which):
            return self.rows[:0]
        taken, self.rows = self.rows[which], self.rows[~which]
        return taken

    def places(self, ago: Array) -> Array:
        """Where they were in the air at each of those seconds ago: all of them for the first, then for the next."""
        flown = np.minimum(ago[:, None], self.rows["age"])[..., None] * self.rows["velocity"]
        xz = (self.rows["position"] - flown).reshape(-1, 2)
        return with_heights(xz, self._level.heights(xz) + _HEIGHT)
