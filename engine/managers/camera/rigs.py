"""Camera rigs: fixed, first person, spring arm, and mounted on an entity."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec import Struct
from pyglm import glm

from engine.managers.angles import mix_angles
from engine.managers.targets import Target, is_gone, locate
from engine.managers.world.values import from_angles, to_angles
from engine.world.bodies import Blocks

if TYPE_CHECKING:
    from engine.managers.map import MapMgr
    from engine.managers.world import Entity

CLEARANCE = 0.3
"""How far the camera stays from the ground and the walls: enough for the corners of the default near plane."""

_RETURN_SECONDS = 0.35
_LANDING_SECONDS = 0.2  # in which the camera rises to a higher floor
_TELEPORT_METRES = 10.0
_STEP_SECONDS = 0.07  # in which the eye follows the feet up a step
_HIGHEST_STEP, _LONGEST_MOVE = 0.5, 1.0  # in one fixed step; more is a teleport or a landing
_STRIDE = 2.0  # metres from one bob to the next


class CameraPose(Struct, frozen=True):
    """Where the camera is and where it looks. A positive pitch looks down."""

    position: glm.vec3
    yaw: float
    pitch: float
    roll: float = 0.0

    @classmethod
    def looking_at(cls, position: glm.vec3, subject: glm.vec3) -> CameraPose:
        x, y, z = subject - position
        return cls(position, math.atan2(x, z), math.atan2(-y, math.hypot(x, z)))

    @property
    def rotation(self) -> glm.quat:
        return from_angles(self.pitch, self.yaw, self.roll)

    @property
    def forward(self) -> glm.vec3:
        return forward_of(self.yaw, self.pitch)

    @property
    def right(self) -> glm.vec3:
        return self._level_right * math.cos(self.roll) + self._level_up * math.sin(self.roll)

    @property
    def up(self) -> glm.vec3:
        return self._level_up * math.cos(self.roll) - self._level_right * math.sin(self.roll)

    def mix(self, other: CameraPose, amount: float) -> CameraPose:
        position = self.position + (other.position - self.position) * amount
        if self.roll or other.roll:  # through the top of a loop, yaw and roll both jump by half a turn
            pitch, yaw, roll = to_angles(glm.slerp(self.rotation, other.rotation, amount))
            return CameraPose(position, yaw, pitch, roll)
        pitch = self.pitch + (other.pitch - self.pitch) * amount
        return CameraPose(position, mix_angles(self.yaw, other.yaw, amount), pitch)

    @property
    def _level_right(self) -> glm.vec3:
        return glm.vec3(math.cos(self.yaw), 0, -math.sin(self.yaw))

    @property
    def _level_up(self) -> glm.vec3:
        return forward_of(self.yaw, self.pitch - math.pi / 2)


def forward_of(yaw: float, pitch: float) -> glm.vec3:
    return glm.vec3(math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch))


class Tracker:
    """A point above a target that trails it by about `lag` seconds. It stays put if the target goes.

    It leaves out the first `dead_zone` metres of a jump, until the target lands.
    """

    def __init__(
        self, target: Target, map: MapMgr, height: float = 0.0, lag: float = 0.0, dead_zone: float = 0.0
    ) -> None:
        self.target = target
        self._map = map
        self._height = height
        self._lag = lag
        self._dead_zone = dead_zone
        self._is_constant = type(target) is tuple and len(target) == 3  # an (x, z) follows the ground
        self._wanted = self.point = self._locate()
        self.left_out = self.lift = 0.0
        """How much of the target's height is left out; and the same smoothed, as the point is."""

    @property
    def yaw(self) -> float | None:
        if is_gone(self.target):
            return None
        if getattr(self.target, "parent", None) is not None and hasattr(self.target, "world_rotation"):
            return to_angles(self.target.world_rotation)[1]
        return getattr(self.target, "yaw", None)

    def depenetrated_point(self, radius: float = CLEARANCE, lift: float = 0.0) -> glm.vec3:
        """The point, moved out of all colliders but the target's own."""
        return self._map.keep_clear(self.point + glm.vec3(0, lift, 0), radius, ignore=self.target)

    def sweep(self, start: glm.vec3, end: glm.vec3) -> float:
        """Sphere-cast the camera, and return the fraction of the way that is free. The target is ignored."""
        if not (length := glm.distance(start, end)):
            return 1.0
        collision, heading = self._map.collision(self._map.world), glm.dvec3(end - start) / length
        hit = collision.raycast(glm.dvec3(start), heading, length, CLEARANCE, Blocks.CAMERA, self.target)
        return 1.0 if hit is None else hit.distance / length

    def advance(self, dt: float) -> bool:
        """Return whether the point jumped, as it does when the target is teleported or `dt` is infinite."""
        before = self._wanted
        if not (self._is_constant or is_gone(self.target)):
            self._wanted = self._locate()
        teleported = dt == math.inf or glm.distance(before, self._wanted) > _TELEPORT_METRES
        if self._dead_zone:
            self._leave_out(self._wanted.y - before.y, dt, teleported)
        goal = self._wanted - glm.vec3(0, self.left_out, 0)
        kept = 0.0 if teleported else smoothing_factor(self._lag, dt)
        self.point = goal + (self.point - goal) * kept
        self.lift = self.left_out + (self.lift - self.left_out) * kept
        return teleported

    def _leave_out(self, rise: float, dt: float, teleported: bool) -> None:
        if teleported:
            self.left_out = 0.0
        elif is_gone(self.target) or getattr(self.target, "grounded", True):
            self.left_out = max(self.left_out + min(rise, 0.0), 0.0) * smoothing_factor(_LANDING_SECONDS, dt)
        else:
            self.left_out = _clamp(self.left_out + rise, (0.0, self._dead_zone))

    def _locate(self) -> glm.vec3:
        return locate(self.target, self._map.height) + glm.vec3(0, self._height, 0)


def smoothing_factor(lag: float, dt: float) -> float:
    """Return the fraction of a gap that smoothing leaves after `dt`. It needs no `exp`, so all machines agree."""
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
        return CameraPose.looking_at(self.eye.depenetrated_point(), self.subject.point)

    @property
    def state(self) -> tuple[object, ...]:
        return self.eye.point, self.subject.point


@dataclass(eq=False)
class TurningRig(CameraRig):
    """A rig that the player turns about a target."""

    focus: Tracker
    yaw: float
    pitch: float
    pitch_range: tuple[float, float]

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw = math.remainder(self.yaw + yaw, math.tau)
        self.pitch = _clamp(self.pitch + pitch, self.pitch_range)

    @property
    def state(self) -> tuple[object, ...]:
        return self.focus.point, self.yaw, self.pitch


@dataclass(eq=False)
class FirstPerson(TurningRig):
    """Looks out from its focus. While the target walks, the eye eases up and down steps, and bobs."""

    bob: float
    lag: float = 0.0
    """How far the eye is above the focus, after a step."""
    strides: float = 0.0
    sway: float = 0.0
    """The share of `bob` that applies."""

    def advance(self, dt: float) -> CameraPose:
        before = self.focus.point
        self.teleported = self.focus.advance(dt)
        move, kept = self.focus.point - before, smoothing_factor(_STEP_SECONDS, math.inf if self.teleported else dt)
        run, target = glm.length(move.xz), self.focus.target
        is_walking = 0 < run < _LONGEST_MOVE and not is_gone(target) and getattr(target, "grounded", False)
        if is_walking and abs(move.y) < _HIGHEST_STEP:
            self.lag = _clamp(self.lag - move.y, (-_HIGHEST_STEP, _HIGHEST_STEP))
            self.strides = (self.strides + run / _STRIDE) % 1
        self.lag *= kept
        self.sway = is_walking + (self.sway - is_walking) * kept
        dip = self.bob * self.sway * (2 * self.strides - 1) ** 2  # lowest as a foot lands
        return CameraPose(self.focus.depenetrated_point(lift=self.lag - dip), self.yaw, self.pitch)

    @property
    def state(self) -> tuple[object, ...]:
        return *super().state, self.lag, self.strides, self.sway


@dataclass(eq=False)
class SpringArm(TurningRig):
    """Looks at its focus from the end of an arm. A wall shortens the arm at once, and it grows back gently."""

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
        pivot = self.focus.depenetrated_point(CLEARANCE * 1.1, self.focus.lift)
        back = -forward_of(self.yaw, self.pitch)
        wanted = self.distance
        if not self.teleported and self.length != math.inf:
            wanted += (self.length - wanted) * smoothing_factor(_RETURN_SECONDS, dt)
        end = self.focus.point + back * wanted
        share = self.focus.sweep(pivot, end)
        self.length = wanted * share
        pose = CameraPose(glm.mix(pivot, end, share), self.yaw, self.pitch)
        if share == 1 or pivot == self.focus.point:
            return pose
        # Collision has pushed it off the arm's line, so re-aim; less so up close, where the aim would swing wildly.
        aimed = CameraPose.looking_at(pose.position, self.focus.point)
        return pose.mix(aimed, _clamp(glm.distance(pose.position, self.focus.point) * 2 - 1, (0.0, 1.0)))

    def zoom(self, factor: float) -> None:
        self.distance = _clamp(self.distance * factor, self.distance_range)

    @property
    def state(self) -> tuple[object, ...]:
        return *super().state, self.distance, self.length, self.focus.left_out, self.focus.lift


@dataclass(eq=False)
class Mounted(CameraRig):
    """Moves as a child of an entity would. It stays put if the entity goes."""

    entity: Entity
    offset: glm.vec3
    yaw: float
    pitch: float
    pose: CameraPose | None = None

    def advance(self, dt: float) -> CameraPose:
        if self.pose is None or not is_gone(self.entity):
            position = self.entity.to_world(self.offset)
            pitch, yaw, roll = to_angles(self.entity.world_rotation * from_angles(self.pitch, self.yaw, 0.0))
            self.teleported = self.pose is None or glm.distance(self.pose.position, position) > _TELEPORT_METRES
            self.pose = CameraPose(position, yaw, pitch, roll)
        return self.pose

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw = math.remainder(self.yaw + yaw, math.tau)
        self.pitch = _clamp(self.pitch + pitch, (-math.pi / 2, math.pi / 2))

    @property
    def state(self) -> tuple[object, ...]:
        return self.offset, self.yaw, self.pitch


def _clamp(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
