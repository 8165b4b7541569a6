"""Vector maths on rows of (x, z). It uses no trigonometry, whose last bit differs between processors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SAME_FLOOR = 2.4
"""Two who stand farther above and below each other are on different floors."""


def lengths(vectors: Array) -> Array:
    squares = vectors * vectors
    roots: Array = np.sqrt(squares[..., 0] + squares[..., 1])
    return roots


def dots(first: Array, second: Array) -> Array:
    products = first * second
    sums: Array = products[..., 0] + products[..., 1]  # NumPy is slow to sum along so short an axis
    return sums


def unit(vectors: Array) -> Array:
    """Normalise each row. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(lengths(vectors), 1e-6)[..., None])


def scatter(random: "np.random.Generator", count: int, radius: float) -> Array:
    """Offsets that fill a circle."""
    return np.asarray(unit(random.random((count, 2)) - 0.5) * np.sqrt(random.random((count, 1))) * radius)


def with_heights(xz: Array, heights: Array | float) -> Array:
    """Rows of (x, y, z)."""
    points = np.empty((len(xz), 3), np.float32)
    points[:, ::2], points[:, 1] = xz, heights
    return points
