"""Batches of points on the ground, as NumPy arrays. `plane` has their like for kernels."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bounds = tuple[float, float, float, float]
"""The least x and z, then the greatest."""


def as_points(xz: ArrayLike) -> Floats:
    """Return `xz` as an array `[n, 2]`. One point becomes a batch of one, and an (x, y, z) loses its y."""
    points = np.asarray(xz, dtype=np.float64)
    if points.shape[-1:] == (3,):
        points = points[..., ::2].copy()
    elif points.size and points.shape[-1:] != (2,):
        raise ValueError(f"expected points (x, z) or (x, y, z), not an array of the shape {list(points.shape)}")
    return points.reshape(-1, 2)


def lengths(x: Floats, z: Floats) -> Floats:
    """Like `np.hypot`, but faster and rounded alike on every machine."""
    return np.sqrt(x * x + z * z)
