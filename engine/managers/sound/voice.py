"""A sound while it plays, its spatialisation, and the handles that a game holds."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError
from engine.base.internal import Internal
from engine.managers.targets import Target, is_gone, point_in_space

if TYPE_CHECKING:
    from engine.base.lifetime import Subscription
    from engine.content.assets import Asset, AssetKey
    from engine.content.sound import SoundFile

_MIN_DISTANCE_RATIO = 0.25  # of a sound's reach: within that, it is at full volume
_MAX_PAN = 0.8  # a sound to one side still reaches the other ear
_SPEED_OF_SOUND = 343.0
_TELEPORT_SPEED = 150.0  # anything faster is a teleport or a camera cut, and gets no Doppler shift
_ZERO_VELOCITY = glm.vec3()


@dataclass(frozen=True, slots=True)
class Played:
    """A sound that started. `volume` is after the buses and distance, and `pan` runs from -1 (left) to 1."""

    name: str
    bus: str
    volume: float
    pan: float
    step: int


class Listener(Struct):
    position: glm.vec3
    right: glm.vec3
    velocity: glm.vec3


class Playback(Struct, eq=False):
    name: str
    key: AssetKey[SoundFile]
    bus: str
    seconds: float
    loop: bool
    volume: float = 1.0
    pitch: float = 1.0
    reach: float = math.inf
    priority: int = 0
    doppler: float | None = None
    occlusion: bool | None = None
    position: glm.vec3 | None = None
    target: Any = None
    """What it follows, if anything."""
    velocity: glm.vec3 | None = None
    elapsed: float = 0.0
    """Seconds of the file, counting every repeat."""
    level: float = 1.0  # of the fade
    fade_rate: float = 0.0  # per second
    stopped: bool = False
    started_muted: bool = False
    subscription: Subscription | None = None
    loudness: float = 0.0
    pan: float = 0.0
    effective_pitch: float = 1.0
    occluded: bool | None = None  # by the latest ray, if there was one
    muffling: float = 0.0
    output: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    """For the mixer: the left and right gains, the muffling filter's coefficient, and the pitch."""

    @property
    def finished(self) -> bool:
        return not self.loop and self.elapsed >= self.seconds

    def place(self, at: Target) -> None:
        follows = callable(at) or hasattr(at, "position")
        self.position = _position_of(at) if follows else point_in_space(at)  # type: ignore[arg-type]
        self.target, self.velocity = at if follows else None, None

    def follow_target(self, dt: float) -> None:
        """When the target is gone, a one-shot plays on where it was, and a loop ends."""
        if is_gone(self.target):
            self.target = self.velocity = None
            self.stopped |= self.loop
        elif self.position is not None:
            position = _position_of(self.target)
            self.position, self.velocity = position, velocity_between(self.position, position, dt)

    def fade_to(self, level: float, seconds: float) -> None:
        """Fade towards 1 or 0, where a full fade takes `seconds`. At 0 it stops."""
        if check_finite("fade", seconds) > 0:
            self.fade_rate = (1 if level else -1) / seconds
        else:
            self.level, self.fade_rate, self.stopped = level, 0, not level

    def advance(self, dt: float) -> None:
        self.elapsed += dt * self.pitch
        if self.fade_rate:
            self.level = min(max(self.level + self.fade_rate * dt, 0), 1)
            self.stopped |= self.fade_rate < 0 and not self.level
        if self.elapsed >= self.seconds and not self.loop:
            self.stopped = True

    def spatialise(self, listener: Listener) -> None:
        """Set `loudness`, `pan` and `effective_pitch`. The square root makes cross-fades equal-power."""
        self.loudness, self.effective_pitch = self.volume * math.sqrt(self.level), self.pitch
        if self.position is None:
            return
        offset, reach = self.position - listener.position, self.reach
        distance, near = glm.length(offset), reach * _MIN_DISTANCE_RATIO
        if distance > near:  # inverse-distance attenuation, tapered to 0 at the reach
            self.loudness *= near / distance * (reach - distance) / (reach - near) if distance < reach else 0
        self.pan = _MAX_PAN * glm.dot(offset, listener.right) / (distance if distance > 1 else 1)
        if distance and (doppler := self.target is not None if self.doppler is None else self.doppler):
            scale = doppler / (distance * _SPEED_OF_SOUND)
            receding = 0.0 if self.velocity is None else glm.dot(self.velocity, offset) * scale
            shift = (1 + glm.dot(listener.velocity, offset) * scale) / (1 + receding if receding > -0.5 else 0.5)
            self.effective_pitch *= 0.5 if shift < 0.5 else 2 if shift > 2 else shift


class Voice(StrictAttributes):
    """One playing of a sound. Changes are smoothed, and changing one that has ended does nothing."""

    def __init__(self, playback: Playback, place: Callable[[Playback, Target], None]) -> None:
        self._playback, self._place = playback, place

    @property
    def playing(self) -> bool:
        return not self._playback.stopped

    def set_volume(self, volume: float) -> None:
        self._playback.volume = check_finite("volume", volume)

    def set_pitch(self, pitch: float) -> None:
        """From 0.25 to 4. It changes the speed too."""
        self._playback.pitch = checked_pitch(pitch)

    def move(self, position: Target) -> None:
        """Put it at a point, or have it follow anything with a `position`, or a function that returns one."""
        if self.playing:
            self._place(self._playback, position)

    def stop(self, *, fade: float = 0.0) -> None:
        self._playback.fade_to(0, fade)

    def release(self) -> None:
        self.stop()


class Sound(StrictAttributes):
    """A sound that is loaded and ready, from `SoundMgr.load`."""

    name: str
    asset: Internal[Asset[SoundFile]]

    def __init__(self, name: str, asset: Asset[SoundFile]) -> None:
        self.name = name
        self.asset = asset

    @property
    def seconds(self) -> float:
        return self.asset.value.seconds

    def release(self) -> None:
        self.asset.release()


def checked_pitch(pitch: float) -> float:
    if not 0.25 <= pitch <= 4:
        raise EngineError(f"cannot play at pitch {pitch}; use 0.25 to 4")
    return float(pitch)


def velocity_between(before: glm.vec3, after: glm.vec3, dt: float) -> glm.vec3:
    return (after - before) / dt if 0 < glm.distance(before, after) < _TELEPORT_SPEED * dt else _ZERO_VELOCITY


def _position_of(target: Any) -> glm.vec3:
    place = target() if callable(target) else getattr(target, "world_position", None)
    place = target.position if place is None else place
    return glm.vec3(place) if type(place) is glm.vec3 and math.isfinite(glm.length2(place)) else point_in_space(place)
