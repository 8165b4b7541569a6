"""Hit volumes (hitboxes) and hurt volumes (hurtboxes)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal, internal
from engine.world.points import as_points, lengths


class Anchor(Struct, frozen=True):
    """A place on a character: an offset in metres from its feet, or from one of its joints."""

    offset: glm.vec3
    joint: str | None = None


class HurtVolume(Struct, frozen=True):
    anchor: Anchor
    radius: float


@dataclass(eq=False)
class HitVolume(FiniteAttributes):
    """A slice of an upright cylinder that moves with its character until its time is up. It stops at walls."""

    name: str
    reach: float
    arc: float
    """The whole angle of the slice, centred on `direction`."""
    height: float
    seconds_left: Internal[float]
    anchor: Internal[Anchor]
    _has_line_of_sight: Callable[[glm.vec3], bool] = field(
        repr=False
    )  # whether no wall lies between the attacker and a point
    center: glm.vec3 = field(default_factory=glm.vec3)
    direction: glm.vec2 = field(default_factory=lambda: glm.vec2(0, 1))
    active: bool = True
    victims: Internal[set[int]] = field(default_factory=set)
    _counted: set[int] = field(default_factory=set)

    def overlaps(self, xz: ArrayLike, radius: ArrayLike = 0.0) -> NDArray[np.bool_]:
        """Tell which circles on the ground the slice touches. After its time, it touches none."""
        points, radii = as_points(xz), np.asarray(radius)
        touched = self._covers(points, radii)
        for index in np.flatnonzero(touched).tolist():
            x, z = points[index].tolist()
            touched[index] = self._reaches(glm.vec3(x, self.center.y, z), self.height)
        return touched

    def fresh(self, ids: ArrayLike) -> NDArray[np.bool_]:
        """Tell which of these integers the volume sees for the first time, so that one attack counts once for each."""
        listed = np.ravel(ids).tolist()
        unseen = np.array([one not in self._counted for one in listed], dtype=bool)
        self._counted.update(listed)
        return unseen

    def release(self) -> None:
        """End the attack early."""
        self.active = False

    @internal
    def touches(self, center: glm.vec3, radius: float, height: float) -> bool:
        """Whether it lands on an upright cylinder."""
        is_level = abs(center.y - self.center.y) <= (height + self.height) / 2
        return (
            is_level
            and bool(self._covers(as_points((center.x, center.z)), radius)[0])
            and self._reaches(center, height)
        )

    @internal
    def hashed_state(self) -> tuple[object, ...]:
        """Without the centre, which follows from the rest by matrix products that processors round differently."""
        shape = self.name, self.reach, self.arc, self.height, self.anchor
        return *shape, self.seconds_left, self.active, self.victims, self._counted

    def _covers(self, points: NDArray[np.float64], radius: ArrayLike) -> NDArray[np.bool_]:
        x, z = (points - (self.center.x, self.center.z)).T
        ahead = x * self.direction.x + z * self.direction.y
        aside = np.abs(x * self.direction.y - z * self.direction.x)
        half = min(self.arc / 2, math.pi)
        sin, cos = math.sin(half), math.cos(half)
        # Within the angle the nearest part of the slice is its rim, and outside it the straight edge.
        along = np.clip(ahead * cos + aside * sin, 0, self.reach)
        to_edge = lengths(ahead - along * cos, aside - along * sin)
        gaps = np.where(aside * cos <= ahead * sin, lengths(x, z) - self.reach, to_edge)
        return np.asarray((gaps <= np.asarray(radius) + 1e-9) & self.active)

    def _reaches(self, center: glm.vec3, height: float) -> bool:
        """Line of sight to the victim's centre or upper body, so that a low fence is no cover."""
        return self._has_line_of_sight(center) or self._has_line_of_sight(center + glm.vec3(0, height * 0.35, 0))
