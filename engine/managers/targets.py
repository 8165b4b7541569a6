"""Targets: points, things with a position, and functions that return a point."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

from pyglm import glm

from engine.base.lifetime import is_freed
from engine.world.points import coordinates


class Positioned(Protocol):
    @property
    def position(self) -> Iterable[float]: ...


Target: TypeAlias = Positioned | Iterable[float] | Callable[[], Iterable[float]]
"""A point, a thing with a `position`, or a function that returns a point. A point (x, z) lies on the ground."""


def is_gone(target: Target) -> bool:
    """Whether a target is a character that was released or a mob that was removed."""
    return not isinstance(target, glm.vec3) and (is_freed(target) or getattr(target, "stale", False))


def locate(target: Target, ground_height: Callable[[float, float], float]) -> glm.vec3:
    place = target() if callable(target) else _place_of(target)
    match coordinates(place):
        case [x, z]:
            return glm.vec3(x, ground_height(x, z), z)
        case [x, y, z]:
            return glm.vec3(x, y, z)
    raise ValueError(f"expected a point (x, z) or (x, y, z), not {place!r}")


def _place_of(thing: object) -> Any:
    """An entity's `position` is in its parent's space."""
    if isinstance(thing, glm.vec3):  # pyglm is slow to say that it lacks an attribute
        return thing
    place = getattr(thing, "world_position", None)
    return getattr(thing, "position", thing) if place is None else place


def point_in_space(point: Positioned | Iterable[float]) -> glm.vec3:
    match coordinates(_place_of(point)):
        case [x, y, z]:
            return glm.vec3(x, y, z)
    raise ValueError(f"expected a point (x, y, z), not {point!r}; map.on_ground gives one for an (x, z)")
