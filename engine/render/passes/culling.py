"""Convex volumes as planes, and which of many spheres or boxes touch them."""

import numpy as np
from numpy.typing import NDArray

from engine.render.arrays import Floats

# In clip space the visible part is -w <= x, y <= w and 0 <= z <= w.
_CLIP_PLANES = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, 1, 0), (0, 0, -1, 1)], "f4")


def frustum_planes(view_projection: Floats) -> Floats:
    """Return [6, 4]: for each plane, the unit normal that points inwards and the signed distance of the origin."""
    planes = _CLIP_PLANES @ view_projection
    normals = planes[:, :3]
    result: Floats = planes / np.sqrt((normals * normals).sum(axis=1, keepdims=True)).clip(1e-20)
    return result


def spheres_inside(planes: Floats, centres: Floats, radii: Floats) -> NDArray[np.bool_]:
    """`centres` is [3, n]."""
    inside: NDArray[np.bool_] = (planes[:, :3] @ centres + planes[:, 3:]).min(axis=0) >= -radii
    return inside


def boxes_inside(planes: Floats, centres: Floats, halves: Floats) -> NDArray[np.bool_]:
    """`centres` and the half sizes are [3, n]."""
    normals = planes[:, :3]
    inside: NDArray[np.bool_] = (normals @ centres + np.abs(normals) @ halves + planes[:, 3:]).min(axis=0) >= 0
    return inside


def box_distances(point: Floats, centres: Floats, halves: Floats) -> Floats:
    gaps = np.maximum(np.abs(centres - point[:, None]) - halves, 0)
    distances: Floats = np.sqrt((gaps * gaps).sum(axis=0))
    return distances
