"""Camera rigs: fixed, first person and spring arm."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyglm import glm

from engine.managers.angles import mix_angles
from engine.managers.targets import Target, is_gone, locate

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

CLEARANCE = 0.3
"""How far the camera stays from the ground and the walls: enough for the corners of the default near plane."""

_RETURN_SECONDS = 0.35
_TELEPORT_METRES = 10.0


@dataclass(frozen=True, slots=True)
class CameraPose:
    """Where the camera is and where it looks. A positive pitch looks down."""

    position: glm.vec3
    yaw: float
    pitch: float

    @property
    def forward(self) -> glm.vec3:
        return forward_of(self.yaw, self.pitch)

    @property
    def right(self) -> glm.vec3:
        return glm.vec3(math.cos(self.yaw), 0, -math.sin(self.yaw))

    @property
    def up(self) -> glm.vec3:
        return forward_of(self.yaw, self.pitch - math.pi / 2)

    def mix(self, other: CameraPose, amount: float) -> CameraPose:
        position = self.position + (other.position - self.position) * amount
        return CameraPose(
            position, mix_angles(self.yaw, other.yaw, amount), self.pitch + (other.pitch - self.pitch) * amount
        )


def forward_of(yaw: float, pitch: float) -> glm.vec3:
    return glm.vec3(math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch))


class Tracker:
    """A point above a target that trails it by about `lag` seconds. It stays put if the target goes."""

    def __init__(self, target: Target, map: MapMgr, height: float = 0.0, lag: float = 0.0) -> None:
        self._target = target
        self._map = map
        self._height = height
        self._lag = lag
        self._wanted = self.point = self._locate()

    @property
    def yaw(self) -> float | None:
        return None if is_gone(self._target) else getattr(self._target, "yaw", None)

    def advance(self, dt: float) -> bool:
        """Return whether the point jumped, as it does when the target is teleported or `dt` is infinite."""
        before = self._wanted
        if not is_gone(self._target):
            self._wanted = self._locate()
        teleported = dt == math.inf or glm.distance(before, self._wanted) > _TELEPORT_METRES
        self.point = self._wanted + (self.point - self._wanted) * (
            0.0 if teleported else smoothing_factor(self._lag, dt)
        )
        return teleported

    def _locate(self) -> glm.vec3:
        return locate(self._target, self._map.height) + glm.vec3(0, self._height, 0)


def smoothing_factor(lag: float, dt: float) -> float:
    """Return the share of a gap that smoothing leaves after `dt`. It needs no `exp`, so all machines agree."""
    return lag / (lag + dt) if lag > 0 else 0.0


class CameraRig(ABC):
    teleported = False
    """Whether the last advance was a cut, which must not be drawn as a movement."""

    @abstractmethod
    def advance(self, dt: float) -> CameraPose:
        """An infinite `dt` goes to where the rig would come to rest."""

    def turn(self, yaw: float, pitch: float) -> None:  # noqa: B027
        """Take the player's input, if the rig has a use for it."""

    def zoom(self, factor: float) -> None:  # noqa: B027
        """Take the player's zoom input, if the rig has a use for it."""

    @property
    @abstractmethod
    def state(self) -> tuple[object, ...]:
        """All that the next poses depend on."""


@dataclass(eq=False)
class Fixed(CameraRig):
    eye: Tracker
    subject: Tracker

    def advance(self, dt: float) -> CameraPose:
        self.teleported = self.eye.advance(dt) | self.subject.advance(dt)
        x, y, z = self.subject.point - self.eye.point
        return CameraPose(self.eye.point, math.atan2(x, z), math.atan2(-y, math.hypot(x, z)))

    @property
    def state(self) -> tuple[object, ...]:
        return self.eye.point, self.subject.point


@dataclass(eq=False)
class FirstPerson(CameraRig):
    focus: Tracker
    yaw: float
    pitch: float
    pitch_range: tuple[float, float]

    def advance(self, dt: float) -> CameraPose:
        self.teleported = self.focus.advance(dt)
        return CameraPose(self.focus.point, self.yaw, self.pitch)

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw = math.remainder(self.yaw + yaw, math.tau)
        self.pitch = _clamp(self.pitch + pitch, self.pitch_range)

    @property
    def state(self) -> tuple[object, ...]:
        return self.focus.point, self.yaw, self.pitch


@dataclass(eq=False)
class SpringArm(FirstPerson):
    """Looks at its focus from the end of an arm. A wall shortens the arm at once, and it grows back gently."""

    map: MapMgr
    distance: float
    distance_range: tuple[float, float]
    chase: float | None = None
    """The seconds that the arm takes to swing in behind the target."""
    length: float = math.inf

    def advance(self, dt: float) -> CameraPose:
        self.teleported = self.focus.advance(dt)
        if self.chase is not None and (behind := self.focus.yaw) is not None:
            self.yaw = mix_angles(behind, self.yaw, smoothing_factor(self.chase, dt))

        # A little further out than the camera itself, or the sweep would start in touch with the wall.
        pivot = self.map.keep_clear(self.focus.point, CLEARANCE * 1.1)
        back = -forward_of(self.yaw, self.pitch)
        wanted = self.distance
        if not self.teleported and self.length != math.inf:
            wanted += (self.length - wanted) * smoothing_factor(_RETURN_SECONDS, dt)
        hit = self.map.raycast(pivot, back, wanted, radius=CLEARANCE, camera=True)
        self.length = wanted if hit is None else hit.distance
        return CameraPose(pivot + back * self.length, self.yaw, self.pitch)

    def zoom(self, factor: float) -> None:
        self.distance = _clamp(self.distance * factor, self.distance_range)

    @property
    def state(self) -> tuple[object, ...]:
        return *super().state, self.distance, self.length


def _clamp(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
