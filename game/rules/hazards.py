"""Telegraphed area attacks: circles on the ground that burst after a warning."""

import numpy as np
from numpy.typing import ArrayLike

from game.rules.hero import Hero
from game.rules.vectors import Array, lengths

LINGER_TIME = 0.45  # seconds for which a circle that has burst is kept, to be drawn
_HAZARD = np.dtype([("position", "f4", 2), ("radius", "f4"), ("damage", "f4"), ("warning", "f4"), ("left", "f4")])


class Hazards:
    def __init__(self) -> None:
        self.rows = np.zeros(0, _HAZARD)

    def mark(self, positions: Array, radius: float, damage: float, warnings: ArrayLike) -> None:
        new = np.zeros(len(positions), _HAZARD)
        new["position"], new["radius"], new["damage"] = positions, radius, damage
        new["warning"] = new["left"] = warnings
        self.rows = np.concatenate([self.rows, new])

    def clear(self) -> None:
        self.rows = self.rows[:0]

    def step(self, hero: Hero, dt: float) -> bool:
        """Return whether any burst."""
        rows = self.rows
        bursting = rows["left"] > 0
        rows["left"] -= dt
        bursting &= rows["left"] <= 0
        for hazard in rows[bursting & (lengths(rows["position"] - np.array(hero.place)) < rows["radius"])]:
            hero.hurt(float(hazard["damage"]), hazard["position"])
        self.rows = rows[rows["left"] > -LINGER_TIME]
        return bool(bursting.any())
