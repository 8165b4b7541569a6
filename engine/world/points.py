"""Parses the points that games pass, one or in batches."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Doubles

Bounds = tuple[float, float, float, float]
"""The least x and z, then the greatest."""


def coordinates(vector: Iterable[float]) -> list[float]:
    """Return a vector's numbers. NaN is refused here, since in a position it would fail far from its cause."""
    try:
        numbers = [*map(float, vector)]
    except (TypeError, ValueError):
        raise TypeError(f"expected the numbers (x, z) or (x, y, z), not {vector!r}") from None
    if not math.isfinite(sum(numbers)):
        raise ValueError(f"expected finite numbers, not {numbers}; was a vector of length 0 normalised?")
    return numbers


def flatten(vector: Iterable[float]) -> tuple[float, float]:
    """Return the x and z of a vector (x, z) or (x, y, z)."""
    match coordinates(vector):
        case [x, z] | [x, _, z]:
            return x, z
    raise ValueError(f"expected a vector (x, z) or (x, y, z), not {vector!r}")


def as_points(xz: ArrayLike) -> Doubles:
    """Return `xz` as an array `[n, 2]`. One point becomes a batch of one, and an (x, y, z) loses its y."""
    points = as_points_with_y(xz)
    return points if points.shape[1] == 2 else points[:, ::2].copy()


def as_points_with_y(given: ArrayLike) -> Doubles:
    """The same, but `[n, 3]` if they have a y."""
    points = np.asarray(given, dtype=np.float64)
    if (width := points.shape[-1:]) in ((2,), (3,)):
        return points.reshape(-1, *width)
    if points.size:
        raise ValueError(f"expected points (x, z) or (x, y, z), not an array of the shape {list(points.shape)}")
    return points.reshape(-1, 2)


def lengths(x: Doubles, z: Doubles) -> Doubles:
    """Like `np.hypot`, but faster and rounded alike on every machine."""
    return np.sqrt(x * x + z * z)
