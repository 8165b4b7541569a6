"""Sums on rows of (x, z). They use no trigonometry, whose last bit differs between processors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(dots(vectors, vectors)))


def dots(first: Array, second: Array) -> Array:
    return np.asarray((first * second).sum(axis=-1))


def unit(vectors: Array) -> Array:
    """A vector of no length stays so."""
    return np.asarray(vectors / np.maximum(lengths(vectors), 1e-6)[..., None])


def scatter(random: np.random.Generator, count: int, radius: float) -> Array:
    """Offsets that fill a circle."""
    return np.asarray(unit(random.random((count, 2)) - 0.5) * np.sqrt(random.random((count, 1))) * radius)


def raised(xz: Array, heights: Array) -> Array:
    """Rows of (x, y, z)."""
    return np.column_stack([xz[:, 0], heights, xz[:, 1]])
