"""Validates a procedural mesh's arrays, and builds a primitive from them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Floats, unit
from engine.base.color import check_scale, decode_srgb, parse_color
from engine.content import geometry
from engine.content.model import Primitive


def make_primitive(
    positions: ArrayLike,
    triangles: ArrayLike | None,
    normals: ArrayLike | None,
    uvs: ArrayLike | None,
    colors: ArrayLike | None,
) -> Primitive:
    points = _numbers(positions, "positions")
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"positions must have the shape [n, 3], not {list(points.shape)}")
    count = len(points)
    corners = _corners(triangles, count)
    if normals is None:
        directions = geometry.vertex_normals(points, corners)
    else:
        directions = unit(_per_vertex(normals, "normals", count, 3), geometry.UP)
    if isinstance(colors, str):
        colors = parse_color(colors)[:3]
    return Primitive(
        points,
        directions,
        corners.ravel(),
        uvs=() if uvs is None else (_per_vertex(uvs, "uvs", count, 2),),
        colors=None if colors is None else _linear_rgba(_per_vertex(colors, "colors", count, 3)),
    )


def _numbers(values: ArrayLike, name: str) -> Floats:
    """A copy, since the renderer reads it only later."""
    array = np.array(values, np.float32, order="C")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite numbers")
    return array


def _per_vertex(values: ArrayLike, name: str, count: int, width: int) -> Floats:
    array = _numbers(values, name)
    if array.shape not in ((width,), (count, width)):
        raise ValueError(f"{name} must have the shape [{count}, {width}] or [{width}], not {list(array.shape)}")
    return np.broadcast_to(array, (count, width)).copy()


def _corners(triangles: ArrayLike | None, count: int) -> NDArray[np.uint32]:
    corners = np.arange(count) if triangles is None else np.asarray(triangles)
    if not corners.size or corners.size % 3 or corners.shape[1:] not in ((), (3,)):
        raise ValueError(f"a model needs whole triangles, as [m, 3], but its corners are {list(corners.shape)}")
    if corners.dtype.kind not in "iu" or corners.min() < 0 or corners.max() >= count:
        raise ValueError(f"triangles must hold the numbers of vertices: whole, and from 0 to {count - 1}")
    return corners.astype(np.uint32).reshape(-1, 3)


def _linear_rgba(colors: Floats) -> Floats:
    check_scale(colors[colors.max(axis=1).argmax()].tolist())
    return np.column_stack([decode_srgb(colors), np.ones(len(colors))]).astype(np.float32)
