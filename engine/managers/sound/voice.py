"""A sound while it plays, and the handles that a game holds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.attributes import StrictAttributes
from engine.base.internal import Internal
from engine.managers.targets import point_in_space

if TYPE_CHECKING:
    from engine.content.assets import Asset, AssetKey
    from engine.content.sound import SoundFile
    from engine.render.arrays import Vector

_NEAR = 0.25  # of a sound's reach: within that, it is at full volume
_WIDTH = 0.8  # a sound to one side still reaches the other ear


@dataclass(frozen=True, slots=True)
class Played:
    """A sound that started. `volume` is after the buses and distance, and `pan` runs from -1 (left) to 1."""

    name: str
    bus: str
    volume: float
    pan: float
    step: int


@dataclass(frozen=True, slots=True)
class Listener:
    position: glm.vec3
    right: glm.vec3


@dataclass(eq=False)
class Playback:
    name: str
    key: AssetKey[SoundFile]
    bus: str
    seconds_left: float
    volume: float = 1.0
    pitch: float = 1.0
    position: glm.vec3 | None = None
    reach: float = math.inf
    priority: int = 0
    level: float = 1.0  # of the fade
    fade_rate: float = 0.0  # per second
    stopped: bool = False

    @property
    def loop(self) -> bool:
        return self.seconds_left == math.inf

    @property
    def finished(self) -> bool:
        return self.seconds_left <= 0

    def fade_to(self, level: float, seconds: float) -> None:
        """Head for 1 or 0, at a rate that would take `seconds` for the whole way. At 0 it stops."""
        if check_finite("fade", seconds) > 0:
            self.fade_rate = (1 if level else -1) / seconds
        else:
            self.level, self.fade_rate, self.stopped = level, 0, not level

    def advance(self, dt: float) -> None:
        self.seconds_left -= dt
        self.level = min(max(self.level + self.fade_rate * dt, 0), 1)
        self.stopped |= self.finished or (self.fade_rate < 0 and not self.level)

    def heard_by(self, listener: Listener) -> tuple[float, float]:
        """The volume and the pan. The root keeps the power of two cross-fading sounds constant."""
        volume = self.volume * math.sqrt(self.level)
        if self.position is None:
            return volume, 0.0
        offset = self.position - listener.position
        distance, near = glm.length(offset), self.reach * _NEAR
        if not distance < self.reach:
            return 0.0, 0.0
        if distance > near:  # inverse distance, bent so as to end at the reach
            volume *= near / distance * (self.reach - distance) / (self.reach - near)
        return volume, _WIDTH * glm.dot(offset, listener.right) / max(distance, 1)


class Voice(StrictAttributes):
    """One playing of a sound. Changing one that has ended does nothing."""

    def __init__(self, playback: Playback) -> None:
        self._playback = playback

    @property
    def playing(self) -> bool:
        return not self._playback.stopped

    def set_volume(self, volume: float) -> None:
        self._playback.volume = check_finite("volume", volume)

    def move(self, position: Vector) -> None:
        self._playback.position = point_in_space(position)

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
