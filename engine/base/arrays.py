"""Array type aliases, and the small array helpers that several layers share."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Points: TypeAlias = ArrayLike | Iterable[float] | Sequence[Iterable[float]]
"""One point or many: arrays, tuples, a pyglm vector or a list of those."""


def unit(vectors: ArrayLike, fallback: ArrayLike = 0) -> Floats:
    """Normalise each row. One that has no direction takes `fallback`, or its row of `fallback`."""
    wide = np.asarray(vectors, np.float64)
    lengths = np.sqrt((wide * wide).sum(axis=-1, keepdims=True))
    usable = (lengths > 0) & (lengths < np.inf)
    return np.where(usable, wide / np.where(usable, lengths, 1), fallback).astype(np.float32)


def extremes(points: Floats) -> Floats:
    """The least and the greatest corner [2, 3] of [n, 3] points. Column by column is many times quicker than axis=0."""
    return np.array([(column.min(), column.max()) for column in points.T], points.dtype).T
