"""The virtual gamepad that the autopilot plays with."""

import math

from pyglm import glm

from engine import Owner

_REPLAN_AFTER = 15  # decisions
_BODY = 0.5


class Pad:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._corners: list[glm.vec3] = []
        self._goal = self._planned_at = glm.vec3()
        self._age = self._detour = 0

    def tap(self, action: str) -> None:
        """A pad's button is bound last."""
        for control in self._owner.key.controls(action)[-1:]:
            self._owner.key.tap(control)

    def steer(self, direction: glm.vec2 | None = None) -> None:
        """Push the stick towards a direction in the world, or let go of it."""
        camera = self._owner.camera
        heading = glm.vec2(0) if direction is None else direction / max(glm.length(direction), 1e-6)
        stick = glm.dot(heading, camera.relative(1, 0)), glm.dot(heading, camera.relative(0, 1))
        self._owner.key.tilt("left_stick", stick)

    def look(self, direction: glm.vec2 | None = None) -> None:
        """Ease the camera round, for whoever is watching."""
        turn = 0.0 if direction is None else math.remainder(math.atan2(*direction) - self._owner.camera.yaw, math.tau)
        self._owner.key.tilt("right_stick", (max(-0.6, min(0.5 * turn, 0.6)), 0))

    def walk(self, feet: glm.vec3, goal: glm.vec3) -> None:
        """Go on along a route. If the hero has not moved for a while, go round whatever is in the way."""
        self._age += 1
        if self._age > _REPLAN_AFTER or glm.distance(goal, self._goal) > 2 or not self._corners:
            if self._age > _REPLAN_AFTER and glm.distance(feet, self._planned_at) < 0.3:
                self._detour = 5
            route = self._owner.map.route(feet, goal, _BODY)
            self._corners = [goal] if route is None else [*map(glm.vec3, route[1:].tolist())] or [goal]
            self._goal, self._planned_at, self._age = goal, feet, 0
        while len(self._corners) > 1 and glm.distance(feet.xz, self._corners[0].xz) < 0.5:
            del self._corners[0]
        direction = ((self._corners[0] if len(self._corners) > 1 else goal) - feet).xz
        if self._detour:
            self._detour -= 1
            direction = glm.vec2(direction.y, -direction.x) * (1 if self._owner.time.steps // 200 % 2 else -1)
        self.steer(direction)
        self.look(direction)
