"""Generates normals. Triangles are [n, 3] vertex indices, clockwise from the front."""

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, unit

UP = (0, 1, 0)


def vertex_normals(positions: Floats, triangles: NDArray[np.uint32]) -> Floats:
    """Each vertex takes the mean of its triangles' normals, by area. Unshared vertices thus give flat faces."""
    first, second = _edges(positions, triangles)
    return unit(_sum_at_corners(np.cross(first, second), triangles, len(positions)), UP)


def any_tangents(normals: Floats) -> Floats:
    """Some unit vector at right angles to each normal."""
    return unit(np.cross(normals, UP), (1, 0, 0))


def _edges(points: Floats, triangles: NDArray[np.uint32]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    corners = points[triangles].astype(np.float64)
    return corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]


def _sum_at_corners(values: NDArray[np.floating], triangles: NDArray[np.uint32], count: int) -> NDArray[np.float64]:
    corners = triangles.ravel().astype(np.intp)
    return np.column_stack([np.bincount(corners, np.repeat(axis, 3), count) for axis in values.T]).astype(np.float64)
