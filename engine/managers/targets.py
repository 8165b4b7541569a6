"""The ways in which a game can name a place that may move."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias

from pyglm import glm

from engine.base.lifetime import is_freed


class Positioned(Protocol):
    @property
    def position(self) -> Iterable[float]: ...


Target: TypeAlias = Positioned | Iterable[float] | Callable[[], Iterable[float]]
"""A point, a thing with a `position`, or a function that returns a point. A point (x, z) lies on the ground."""


def is_gone(target: Target) -> bool:
    """Whether a target is a character that was released or a mob that was removed."""
    return is_freed(target) or getattr(target, "stale", False)


def locate(target: Target, ground_height: Callable[[float, float], float]) -> glm.vec3:
    place = target() if callable(target) else getattr(target, "position", target)
    match _numbers(place):  # type: ignore[arg-type]
        case [x, z]:
            return glm.vec3(x, ground_height(x, z), z)
        case [x, y, z]:
            return glm.vec3(x, y, z)
    raise ValueError(f"expected a point (x, z) or (x, y, z), not {place!r}")


def flatten(vector: Iterable[float]) -> tuple[float, float]:
    """Return the x and z of a vector (x, z) or (x, y, z)."""
    match _numbers(vector):
        case [x, z] | [x, _, z]:
            return x, z
    raise ValueError(f"expected a vector (x, z) or (x, y, z), not {vector!r}")


def point_in_space(point: Iterable[float]) -> glm.vec3:
    match _numbers(point):
        case [x, y, z]:
            return glm.vec3(x, y, z)
    raise ValueError(f"expected a point (x, y, z), not {point!r}; map.on_ground gives one for an (x, z)")


def _numbers(vector: Iterable[float]) -> list[float]:
    """A NaN is stopped where it comes in. In a position it would stay for good, and fail far from its cause."""
    try:
        numbers = [float(value) for value in vector]
    except (TypeError, ValueError):
        raise TypeError(f"expected the numbers (x, z) or (x, y, z), not {vector!r}") from None
    if not math.isfinite(sum(numbers)):
        raise ValueError(f"expected finite numbers, not {numbers}; was a vector of length 0 normalised?")
    return numbers
