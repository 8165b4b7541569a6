"""Generates normals and tangents. Triangles are [n, 3] vertex indices, clockwise from the front."""

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, unit

UP = (0, 1, 0)


def vertex_normals(positions: Floats, triangles: NDArray[np.uint32]) -> Floats:
    """Each vertex takes the mean of its triangles' normals, by area. Unshared vertices thus give flat faces."""
    first, second = _edges(positions, triangles)
    return unit(_sum_at_corners(np.cross(first, second), triangles, len(positions)), UP)


def vertex_tangents(positions: Floats, normals: Floats, uvs: Floats, triangles: NDArray[np.uint32]) -> Floats:
    """Return [n, 4]: xyz runs along +u, and cross(normal, xyz) * w runs up the image, as a normal map's green does."""
    first, second = _edges(positions, triangles)
    (du1, dv1), (du2, dv2) = (edge.T[..., None] for edge in _edges(uvs, triangles))
    flip = np.sign(du1 * dv2 - du2 * dv1)
    along_u = _sum_at_corners(unit((first * dv2 - second * dv1) * flip, 0), triangles, len(positions))
    along_v = _sum_at_corners(unit((second * du1 - first * du2) * flip, 0), triangles, len(positions))
    along_u -= normals * (normals * along_u).sum(axis=1, keepdims=True)
    tangents = unit(along_u, any_tangents(normals))
    handedness = np.where((np.cross(normals, tangents) * along_v).sum(axis=1) > 0, -1, 1)
    return np.column_stack([tangents, handedness]).astype(np.float32)


def any_tangents(normals: Floats) -> Floats:
    """Some unit vector at right angles to each normal."""
    return unit(np.cross(normals, UP), (1, 0, 0))


def _edges(points: Floats, triangles: NDArray[np.uint32]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    corners = points[triangles].astype(np.float64)
    return corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]


def _sum_at_corners(values: NDArray[np.floating], triangles: NDArray[np.uint32], count: int) -> NDArray[np.float64]:
    corners = triangles.ravel().astype(np.intp)
    return np.column_stack([np.bincount(corners, np.repeat(axis, 3), count) for axis in values.T]).astype(np.float64)
