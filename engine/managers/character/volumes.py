"""Hit volumes (hitboxes) and hurt volumes (hurtboxes)."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal, internal
from engine.world.points import as_points, lengths


@dataclass(frozen=True, slots=True)
class Anchor:
    """A place on a character: an offset in metres from its feet, or from one of its joints."""

    offset: glm.vec3
    joint: str | None = None


@dataclass(frozen=True, slots=True)
class HurtVolume:
    anchor: Anchor
    radius: float


@dataclass(eq=False)
class HitVolume(FiniteAttributes):
    """A slice of an upright cylinder that moves with its character until its time is up."""

    name: str
    reach: float
    arc: float
    """The whole angle of the slice, centred on `direction`."""
    height: float
    seconds_left: Internal[float]
    anchor: Internal[Anchor]
    center: glm.vec3 = field(default_factory=glm.vec3)
    direction: glm.vec2 = field(default_factory=lambda: glm.vec2(0, 1))
    active: bool = True
    _counted: set[int] = field(default_factory=set)
    victims: Internal[set[int]] = field(default_factory=set)

    def overlaps(self, xz: ArrayLike, radius: ArrayLike = 0.0) -> NDArray[np.bool_]:
        """Tell which circles on the ground the slice touches. After its time, it touches none."""
        x, z = (as_points(xz) - (self.center.x, self.center.z)).T
        ahead = x * self.direction.x + z * self.direction.y
        aside = np.abs(x * self.direction.y - z * self.direction.x)
        half = min(self.arc / 2, math.pi)
        sin, cos = math.sin(half), math.cos(half)
        # Within the angle the nearest part of the slice is its rim, and outside it the straight edge.
        along = np.clip(ahead * cos + aside * sin, 0, self.reach)
        to_edge = lengths(ahead - along * cos, aside - along * sin)
        gaps = np.where(aside * cos <= ahead * sin, lengths(x, z) - self.reach, to_edge)
        return np.asarray((gaps <= np.asarray(radius) + 1e-9) & self.active)

    def fresh(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Tell which of these integers the volume sees for the first time, so that one blow counts once for each."""
        listed = np.ravel(ids).tolist()
        unseen = np.array([one not in self._counted for one in listed], dtype=bool)
        self._counted.update(listed)
        return unseen

    def release(self) -> None:
        """End the blow early."""
        self.active = False

    @internal
    def touches(self, center: glm.vec3, radius: float, height: float) -> bool:
        level = abs(center.y - self.center.y) <= (height + self.height) / 2
        return level and bool(self.overlaps((center.x, center.z), radius)[0])
