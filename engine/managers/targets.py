"""The ways in which a game can name a place that may move."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias

from pyglm import glm


class Positioned(Protocol):
    @property
    def position(self) -> Iterable[float]: ...


Target: TypeAlias = Positioned | Iterable[float] | Callable[[], Iterable[float]]
"""A point, a thing with a `position`, or a function that returns a point. A point (x, z) lies on the ground."""


def locate(target: Target, ground_height: Callable[[float, float], float]) -> glm.vec3:
    place = target() if callable(target) else getattr(target, "position", target)
    match [float(value) for value in place]:  # type: ignore[union-attr]
        case [x, z]:
            return glm.vec3(x, ground_height(x, z), z)
        case [x, y, z]:
            return glm.vec3(x, y, z)
    raise ValueError(f"expected a point (x, z) or (x, y, z), not {place!r}")


def flatten(vector: Iterable[float]) -> tuple[float, float]:
    """Return the x and z of a vector (x, z) or (x, y, z)."""
    match [float(value) for value in vector]:
        case [x, z] | [x, _, z]:
            return x, z
    raise ValueError(f"expected a vector (x, z) or (x, y, z), not {vector!r}")
