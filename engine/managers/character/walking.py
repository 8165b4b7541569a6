"""Walks a character along a route."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import numpy as np
from pyglm import glm

from engine.base.internal import internal
from engine.world.navigation.navigator import along_link

if TYPE_CHECKING:
    from engine.managers.character.locomotion import Locomotion
    from engine.world.navigation.route import Route

_ARRIVAL_RADIUS = 0.1
_FLOOR_TOLERANCE = 1.0
_MIN_PROGRESS = 0.02  # metres towards the next corner
_STUCK_TIMEOUT = 0.5  # seconds without progress, after which it finds a new route
_MAX_REPLANS = 4  # from the same place


class Walk:
    """A character's walk to a place, from `Character.walk_to`."""

    def __init__(
        self,
        character: Locomotion,
        find_route: Callable[[], Route | None],
        speed: float,
        on_arrive: Callable[[], object] | None,
        on_fail: Callable[[], object] | None,
    ) -> None:
        self._character, self._find_route, self._speed = character, find_route, speed
        self._listeners = {"arrived": on_arrive, "failed": on_fail}
        self._state: Literal["active", "arrived", "failed", "released"] = "active"
        self._stuck_at, self._attempts = character.world_position, 0
        self._link_progress: float | None = None
        self._plan()

    @property
    def active(self) -> bool:
        return self._state == "active"

    @property
    def arrived(self) -> bool:
        return self._state == "arrived"

    @property
    def failed(self) -> bool:
        """Whether there is no way, or something keeps the character from it."""
        return self._state == "failed"

    def release(self) -> None:
        """Stop walking, with no call to either listener."""
        if self.active:
            self._state = "released"
        self._listeners.clear()

    @property
    @internal
    def corners_ahead(self) -> list[glm.vec3]:
        return self._corners[self._next :]

    @internal
    def steer(self, dt: float) -> glm.vec2 | glm.vec3 | None:
        """Return the velocity for this step, or on a link the position, or `None` once the walk is over."""
        position = self._character.world_position
        while self.active and self._link_progress is None and self._has_reached(position, dt):
            self._aim_at(self._next + 1)
        if not self.active:
            return None
        corner = self._corners[self._next]
        if self._link_progress is not None:
            start = self._corners[self._next - 1]
            share = self._link_progress = min(
                self._link_progress + self._speed * dt / max(glm.distance(start, corner), 0.1), 1
            )
            if share == 1:
                self._link_progress = None
            return glm.vec3(along_link(np.array([start]), np.array([corner]), np.array([share]))[0])
        offset = (corner - position).xz
        distance = glm.length(offset)
        # It slows for the corner, so that it swings neither over a ledge nor past the goal.
        braking = math.sqrt(self._character.body.acceleration * distance) + self._speed * self._straightness()
        self._check_stuck(position, distance, dt)
        return offset * (min(self._speed, braking) / max(distance, 1e-6))

    @internal
    def take_listener(self) -> Callable[[], object] | None:
        """The one to call now that the walk is over."""
        return self._listeners.pop(self._state, None)

    @internal
    def hashed_state(self) -> tuple[object, ...]:
        return self._state, self._speed, self._corners, self._next, self._link_progress, self._waited

    def _plan(self) -> None:
        route = self._find_route()
        self._corners = [] if route is None else list(map(glm.vec3, route.corners.tolist()))
        self._is_jump = [] if route is None else route.is_jump.tolist()
        self._aim_at(1)
        if route is None:
            self._state = "failed"

    def _aim_at(self, index: int) -> None:
        self._next, self._nearest, self._waited = index, math.inf, 0.0
        self._link_progress = 0.0 if self._is_jump[index : index + 1] == [True] else None
        if index >= len(self._corners):
            self._state = "arrived"

    def _has_reached(self, position: glm.vec3, dt: float) -> bool:
        offset = self._corners[self._next] - position
        stride = glm.length(self._character.velocity.xz) * dt
        return glm.length(offset.xz) <= max(_ARRIVAL_RADIUS, 0.6 * stride) and abs(offset.y) < _FLOOR_TOLERANCE

    def _straightness(self) -> float:
        """1 if the way goes straight on at the next corner, and 0 for a right angle or the end."""
        if self._next + 1 == len(self._corners):
            return 0.0
        before, corner, after = (point.xz for point in self._corners[self._next - 1 : self._next + 2])
        scale = glm.distance(before, corner) * glm.distance(corner, after)
        return max(glm.dot(corner - before, after - corner) / max(scale, 1e-9), 0) ** 4

    def _check_stuck(self, position: glm.vec3, distance: float, dt: float) -> None:
        self._waited += dt
        if distance < self._nearest - min(_MIN_PROGRESS, self._speed * _STUCK_TIMEOUT / 4):
            self._nearest, self._waited = distance, 0.0
        elif self._waited > _STUCK_TIMEOUT and self._character.grounded:
            self._attempts = self._attempts + 1 if glm.distance(position, self._stuck_at) < 1 else 1
            self._stuck_at = position
            self._plan()
            if self._attempts > _MAX_REPLANS:
                self._state = "failed"
        elif self._waited > 10 * _STUCK_TIMEOUT:  # it is falling into the void
            self._state = "failed"
