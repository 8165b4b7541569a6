"""Arrows and fire bolts, as rows of one array."""

import numpy as np
from pyglm import glm

from engine import MapMgr
from game.rules.vectors import Array

HEIGHT = 1.2  # above the feet of whoever shoots, and of whoever is aimed at
_FLIGHT_TIME = 1.2
_MISSILE = np.dtype([("position", "f4", 3), ("velocity", "f4", 3), ("damage", "f4"), ("age", "f4"), ("life", "f4")])


class Missiles:
    def __init__(self, level: MapMgr) -> None:
        self._level = level
        self.rows = np.zeros(0, _MISSILE)

    def launch(self, feet: glm.vec3, heading: glm.vec3, speed: float, damage: float) -> None:
        """It flies straight, so one ray tells when it will meet a wall."""
        start, heading = feet + glm.vec3(0, HEIGHT, 0), heading / max(glm.length(heading), 1e-6)
        wall = self._level.raycast(start, heading, speed * _FLIGHT_TIME)
        row = start.to_list(), (heading * speed).to_list(), damage, 0, wall.distance / speed if wall else _FLIGHT_TIME
        self.rows = np.concatenate([self.rows, np.array([row], _MISSILE)])

    def fly(self, dt: float) -> Array:
        """Move them all, and return a mask of those that have met a wall or are spent."""
        places, ages = self.rows["position"], self.rows["age"]
        places += self.rows["velocity"] * dt
        ages += dt
        return np.asarray(ages >= self.rows["life"])

    def take(self, which: Array) -> Array:
        if not np.count_nonzero(which):
            return self.rows[:0]
        taken, self.rows = self.rows[which], self.rows[~which]
        return taken

    def places(self, ago: Array) -> Array:
        """Where they were at each of those seconds ago: all of them for the first, then for the next."""
        flown = np.minimum(ago[:, None], self.rows["age"])[..., None] * self.rows["velocity"]
        return np.asarray(self.rows["position"] - flown).reshape(-1, 3)
