"""An upright capsule that walks, slides, climbs steps and falls."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal, internal

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

_SLACK = 0.02  # how deep a body may stay in the walls of a corner, in metres
_MOST_STRIDES = 64
_KNOCK_BACK_SECONDS = 0.15


@dataclass(eq=False)
class Body(FiniteAttributes):
    """The settings of a character's controller. Change them at any time."""

    position: Internal[glm.dvec3]
    radius: float = 0.4
    height: float = 1.8
    mass: float = 1.0
    """Of two characters that meet, the lighter gives way more."""
    step_height: float = 0.35
    max_slope: float = math.radians(50)
    """The steepest ground that can be climbed. The body slides down what is steeper."""
    gravity: float = 24.0
    acceleration: float = 60.0
    """How fast the body reaches the velocity that it is asked for, in metres a second squared."""
    air_control: float = 0.4
    """The share of `acceleration` that is left in the air."""

    walk: Internal[glm.dvec2] = field(default_factory=glm.dvec2, init=False)
    knock: Internal[glm.dvec2] = field(default_factory=glm.dvec2, init=False)
    rise: Internal[float] = field(default=0.0, init=False)
    grounded: Internal[bool] = field(default=True, init=False)

    @internal
    def advance(self, map: MapMgr, wanted: glm.dvec2, dt: float) -> None:
        change = wanted - self.walk
        most = self.acceleration * (1.0 if self.grounded else self.air_control) * dt
        self.walk = wanted if glm.length(change) <= most else self.walk + glm.normalize(change) * most
        self.shift(map, (self.walk + self.knock + self._slide(map)) * dt)
        self.knock = self.knock * (_KNOCK_BACK_SECONDS / (_KNOCK_BACK_SECONDS + dt))
        if glm.length(self.knock) < 0.01:
            self.knock = glm.dvec2()
        self._fall(map, dt)

    @internal
    def shift(self, map: MapMgr, offset: glm.dvec2) -> None:
        """Move over the ground in strides too short to pass through a fence."""
        strides = min(int(glm.length(offset) / (self.radius * 0.5)) + 1, _MOST_STRIDES)
        for _ in range(strides):
            self._stride(map, offset / strides)

    @internal
    def floor(self, map: MapMgr) -> float:
        x, y, z = self.position
        return map.floor(x, z, self.radius - _SLACK, below=y + self.step_height)

    @internal
    def jump(self, map: MapMgr, speed: float) -> bool:
        if not self.grounded or self._cliff(map, self._place) is not None:
            return False
        self.rise, self.grounded = speed, False
        return True

    @property
    def _place(self) -> glm.dvec2:
        return glm.dvec2(self.position.x, self.position.z)

    def _stride(self, map: MapMgr, offset: glm.dvec2) -> None:
        here = self._place
        there = here + offset
        if (uphill := self._cliff(map, there)) is not None:
            there -= uphill * max(glm.dot(offset, uphill), 0.0)

        clears = self.position.y + self.step_height - map.height(*there)
        pushed = glm.dvec2(*map.push_out(tuple(there), self.radius, above=clears)[0])
        if pushed != there and not self._fits(map, pushed, clears) and self._fits(map, here, clears):
            return  # a gap that is too narrow
        climb, steepest = map.height(*pushed) - map.height(*here), math.tan(self.max_slope)
        if climb > glm.distance(here, pushed) * steepest and self._cliff(map, pushed) is not None:
            return  # turned aside by one cliff or wall, into another cliff
        self.position = glm.dvec3(pushed.x, self.position.y, pushed.y)
        if self.grounded:
            floor = self.floor(map)
            # Keep to the ground down steps and slopes, but not over a ledge.
            self.grounded = self.position.y - floor <= max(self.step_height, glm.length(offset) * steepest, 1e-6)
            if self.grounded:
                self.position.y = floor

    def _fits(self, map: MapMgr, place: glm.dvec2, clears: float) -> bool:
        return bool(map.is_open(tuple(place), self.radius - _SLACK, above=clears)[0])

    def _cliff(self, map: MapMgr, place: glm.dvec2) -> glm.dvec2 | None:
        """Return the way uphill, if the feet would touch ground at `place` that is too steep."""
        if map.height(*place) < self.position.y - self.step_height:
            return None
        x, y, z = map.normal(*place)
        return glm.normalize(glm.dvec2(-x, -z)) if y < math.cos(self.max_slope) - 1e-6 else None

    def _slide(self, map: MapMgr) -> glm.dvec2:
        uphill = self._cliff(map, self._place)
        return glm.dvec2() if uphill is None else uphill * (-self.gravity * _KNOCK_BACK_SECONDS)

    def _fall(self, map: MapMgr, dt: float) -> None:
        if self.grounded:
            return
        floor = self.floor(map)
        y = self.position.y + (self.rise - self.gravity * dt / 2) * dt
        self.rise -= self.gravity * dt
        self.position.y = max(y, floor)
        if y <= floor and self.rise <= 0:
            self.rise, self.grounded = 0.0, True
