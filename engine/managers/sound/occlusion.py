"""Occlusion: muffles the voices that have something solid between them and the listener."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from pyglm import glm

from engine.managers.sound.voice import Listener, Playback
from engine.managers.world.ray_hit import RayHit

Raycast: TypeAlias = Callable[[glm.vec3, glm.vec3, float], RayHit | None]

_RAYS_PER_STEP = 2  # round-robin, in addition to each voice's first ray
_FADE_SECONDS = 0.15
_LIFT = glm.vec3(0, 0.3, 0)  # so that the ground does not occlude a sound that lies on it
_MARGIN = 0.5  # metres, so that a wall does not occlude a sound on its surface


class Occlusion:
    def __init__(self, raycast: Raycast | None) -> None:
        self._raycast = raycast
        self._round_robin = 0

    def update(self, playbacks: Iterable[Playback], listener_of: Callable[[Playback], Listener], dt: float) -> None:
        tested = [each for each in playbacks if each.occlusion or (each.occlusion is None and each.target is not None)]
        for _ in range(min(_RAYS_PER_STEP, len(tested))):
            self._round_robin += 1
            if (playback := tested[self._round_robin % len(tested)]).occluded is not None:
                playback.occluded = self._is_blocked(playback, listener_of(playback).position)
        for playback in tested:
            if playback.occluded is None:
                playback.muffling = playback.occluded = self._is_blocked(playback, listener_of(playback).position)
            elif change := playback.occluded - playback.muffling:
                playback.muffling += max(-dt / _FADE_SECONDS, min(change, dt / _FADE_SECONDS))

    def _is_blocked(self, playback: Playback, listener: glm.vec3) -> bool:
        if self._raycast is None or playback.position is None:
            return False
        offset = playback.position + _LIFT - listener
        if not _MARGIN < (distance := glm.length(offset)) < playback.reach:
            return False
        hit = self._raycast(listener, offset, distance - _MARGIN)
        if hit is None:
            return False
        return hit.entity is None or _root(hit.entity) != _root(playback.target)  # a car does not muffle its engine


def _root(thing: Any) -> object:
    while (parent := getattr(thing, "parent", None)) is not None:
        thing = parent
    return thing
