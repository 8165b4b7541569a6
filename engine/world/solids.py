"""Collider shapes as plain data, in their entity's own space. Each checks its numbers when it is made.

Triangles are clockwise from outside, as models' are.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Floats
from engine.world.heightfield import HeightField

FARTHEST = 1e9
"""No coordinate, size, speed or force may reach this. Their squares and products then stay finite in 32 bits."""

Triple: TypeAlias = tuple[float, float, float]
Indices: TypeAlias = NDArray[np.uint32]
Surface: TypeAlias = tuple[Floats, Indices]
"""Points [n, 3], and triangles [m, 3] of their numbers."""

_ORIGIN = (0.0, 0.0, 0.0)
_THINNEST = 1e-4  # what is scaled to nothing keeps this size, so that it still has an inertia
_SIDES = 24
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32)
_FACES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
_BOX_TRIANGLES = np.array([triangle for a, b, c, d in _FACES for triangle in ((a, b, c), (a, c, d))], np.uint32)


class Solid(ABC):
    is_convex: ClassVar[bool] = True
    is_ground: ClassVar[bool] = False

    @abstractmethod
    def surface(self) -> Surface: ...

    @cached_property
    def bounds(self) -> Floats:
        """[2, 3]: the least corner and the greatest."""
        points = self._points()
        return np.array([points.min(axis=0), points.max(axis=0)], np.float32)

    @cached_property
    def reach(self) -> float:
        """No part of it is further from its origin."""
        return math.hypot(*np.abs(self.bounds).max(axis=0).tolist())

    def stretched(self, matrix: Floats) -> Solid:
        """This solid scaled, mirrored or sheared by a 3 x 3 matrix. One that loses its form becomes a hull."""
        (x, xy, xz), (yx, y, yz), (zx, zy, z) = matrix.tolist()
        is_diagonal = max(map(abs, (xy, xz, yx, yz, zx, zy))) <= 1e-5 * max(abs(x), abs(y), abs(z))
        kept = self._scaled(x, y, z) if is_diagonal else None
        return kept or Hull(self._points() @ matrix.T)

    def _scaled(self, x: float, y: float, z: float) -> Solid | None:
        return None

    def _points(self) -> Floats:
        return self.surface()[0]


@dataclass(frozen=True, eq=False)
class Box(Solid):
    half: Triple
    center: Triple = _ORIGIN

    def __post_init__(self) -> None:
        _check(self.center, *self.half)

    def surface(self) -> Surface:
        return (_CORNERS * self.half + self.center).astype(np.float32), _BOX_TRIANGLES

    def _scaled(self, x: float, y: float, z: float) -> Solid:
        half = _size(self.half[0] * x), _size(self.half[1] * y), _size(self.half[2] * z)
        return Box(half, _times(self.center, x, y, z))


@dataclass(frozen=True, eq=False)
class Sphere(Solid):
    radius: float
    center: Triple = _ORIGIN

    def __post_init__(self) -> None:
        _check(self.center, self.radius)

    def surface(self) -> Surface:
        return Capsule(self.radius, 0.0, self.center).surface()

    def _scaled(self, x: float, y: float, z: float) -> Solid | None:
        return Sphere(_size(self.radius * x), _times(self.center, x, y, z)) if _alike(x, y, z) else None


@dataclass(frozen=True, eq=False)
class Capsule(Solid):
    """Upright. `half_height` is that of the straight part."""

    radius: float
    half_height: float
    center: Triple = _ORIGIN

    def __post_init__(self) -> None:
        _check(self.center, self.radius, self.half_height)

    def surface(self) -> Surface:
        angles = [math.pi / 2 * n / 6 for n in range(7)]
        top = [(self.radius * math.cos(angle), self.half_height + self.radius * math.sin(angle)) for angle in angles]
        return _revolved([*((radius, -y) for radius, y in reversed(top)), *top], self.center)

    @cached_property
    def bounds(self) -> Floats:
        half = self.radius, self.half_height + self.radius, self.radius
        return np.array([np.subtract(self.center, half), np.add(self.center, half)], np.float32)

    def _scaled(self, x: float, y: float, z: float) -> Solid | None:
        if not _alike(x, y, z):
            return None
        return Capsule(_size(self.radius * x), abs(self.half_height * y), _times(self.center, x, y, z))


@dataclass(frozen=True, eq=False)
class Cylinder(Solid):
    radius: float
    half_height: float
    center: Triple = _ORIGIN

    def __post_init__(self) -> None:
        _check(self.center, self.radius, self.half_height)

    def surface(self) -> Surface:
        radius, y = self.radius, self.half_height
        return _revolved([(0, -y), (radius, -y), (radius, y), (0, y)], self.center)

    def _scaled(self, x: float, y: float, z: float) -> Solid | None:
        if not _alike(x, z):
            return None
        return Cylinder(_size(self.radius * x), _size(self.half_height * y), _times(self.center, x, y, z))


class Hull(Solid):
    """The convex hull of some points."""

    def __init__(self, points: ArrayLike) -> None:
        self.points = _checked_points(points)

    def surface(self) -> Surface:
        return self._surface

    @cached_property
    def _surface(self) -> Surface:
        from engine.world.physics.shapes import hull_surface  # loads Rapier

        return hull_surface(self.points)

    def _points(self) -> Floats:
        return self.points


class TriangleMesh(Solid):
    """A surface with no inside, which blocks from both sides."""

    is_convex = False

    def __init__(self, points: ArrayLike, triangles: ArrayLike) -> None:
        self.points, indices = _checked_points(points), np.asarray(triangles)
        if not indices.size or indices.shape[1:] != (3,) or indices.dtype.kind not in "iu":
            raise ValueError(f"a mesh collider needs triangles as whole numbers [m, 3], not {list(indices.shape)}")
        if indices.min() < 0 or indices.max() >= len(self.points):
            raise ValueError(f"a mesh collider's triangles must hold numbers from 0 to {len(self.points) - 1}")
        self.triangles = np.ascontiguousarray(indices, np.uint32)

    def surface(self) -> Surface:
        return self.points, self.triangles

    def stretched(self, matrix: Floats) -> Solid:
        return TriangleMesh(*transformed(self.surface(), matrix))


@dataclass(frozen=True, eq=False)
class Scaled(Solid):
    """A convex solid that gets its own form back when its entity's scale undoes this one."""

    solid: Solid
    scale: Triple

    def surface(self) -> Surface:
        return transformed(self.solid.surface(), np.diag(np.array(self.scale, np.float32)))

    def stretched(self, matrix: Floats) -> Solid:
        return self.solid.stretched(matrix * np.array(self.scale, np.float32))

    def _points(self) -> Floats:
        return self.solid.bounds * np.array(self.scale, np.float32)


@dataclass(frozen=True, eq=False)
class Compound(Solid):
    parts: tuple[Solid, ...]
    is_convex = False

    def __post_init__(self) -> None:
        if not self.parts or not all(part.is_convex for part in self.parts):
            raise ValueError("a compound collider needs one or more parts, all of them convex")

    def surface(self) -> Surface:
        return joined([part.surface() for part in self.parts])

    def stretched(self, matrix: Floats) -> Solid:
        return Compound(tuple(part.stretched(matrix) for part in self.parts))

    def _points(self) -> Floats:
        return np.concatenate([part.bounds for part in self.parts])


class Ground(Solid):
    """A solid that lies in the world's own space, and is too large to be asked for all its triangles."""

    is_convex, is_ground = False, True

    @abstractmethod
    def patch(self, low: Floats, high: Floats) -> Surface:
        """The triangles under and over a box."""

    def surface(self) -> Surface:
        return self.patch(*self.bounds)

    def stretched(self, matrix: Floats) -> Solid:
        return self


class Plane(Ground):
    """All that lies below y = 0."""

    def patch(self, low: Floats, high: Floats) -> Surface:
        return _grid(np.zeros((2, 2)), np.array([low[0], high[0]]), np.array([low[2], high[2]]))

    def _points(self) -> Floats:
        return np.array([(-FARTHEST, -FARTHEST, -FARTHEST), (FARTHEST, 0, FARTHEST)], np.float32)


class Terrain(Ground):
    """A height field, with row 0 at the least z. Each cell is split from its least corner to its greatest."""

    def __init__(self, samples: ArrayLike, area: tuple[float, float, float, float]) -> None:
        """`area` is the least x and z, then the greatest."""
        self.samples, self.area = np.array(samples, np.float32), area
        if self.samples.ndim != 2 or min(self.samples.shape) < 2 or not np.abs(self.samples).max() < FARTHEST:
            raise ValueError("a terrain needs at least 2 x 2 heights, all of them finite")
        _check((area[0], 0, area[1]), area[2] - area[0], area[3] - area[1])

    @cached_property
    def height_field(self) -> HeightField:
        return HeightField(self.samples, self.area)

    @cached_property
    def _lines(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """The x of each column, and the z of each row."""
        (x0, z0, x1, z1), (rows, columns) = self.area, self.samples.shape
        return np.linspace(x0, x1, columns), np.linspace(z0, z1, rows)

    def patch(self, low: Floats, high: Floats) -> Surface:
        xs, zs = self._lines
        along_x, along_z = _covering(xs, low[0], high[0]), _covering(zs, low[2], high[2])
        return _grid(self.samples[along_z, along_x], xs[along_x], zs[along_z])

    def _points(self) -> Floats:
        x0, z0, x1, z1 = self.area
        return np.array([(x0, self.samples.min(), z0), (x1, self.samples.max(), z1)], np.float32)


def transformed(surface: Surface, matrix: Floats) -> Surface:
    """Apply a [3, 3] or [3, 4] matrix. A mirror would turn the triangles inside out, so it also reverses them."""
    points, triangles = surface
    linear = matrix[:3, :3]
    moved = points[:, :1] * linear[:, 0] + points[:, 1:2] * linear[:, 1] + points[:, 2:] * linear[:, 2]
    if matrix.shape[1] == 4:
        moved += matrix[:3, 3]
    return moved, triangles[:, ::-1] if np.linalg.det(linear) < 0 else triangles


def joined(surfaces: list[Surface]) -> Surface:
    firsts = np.cumsum([0, *(len(points) for points, _ in surfaces[:-1])], dtype=np.uint32)
    triangles = [each + first for (_, each), first in zip(surfaces, firsts, strict=True)]
    return np.concatenate([points for points, _ in surfaces]), np.concatenate(triangles)


def grid_triangles(rows: int, columns: int) -> Indices:
    """Two for each cell of a grid of points, facing up if rows advance along z and columns along x."""
    first = (np.arange(max(rows - 1, 0))[:, None] * columns + np.arange(max(columns - 1, 0))).reshape(-1, 1)
    return np.asarray(first + np.array([0, columns, columns + 1, 0, columns + 1, 1]), np.uint32).reshape(-1, 3)


def _grid(heights: NDArray[np.floating], xs: NDArray[np.floating], zs: NDArray[np.floating]) -> Surface:
    points = np.empty((*heights.shape, 3), np.float32)
    points[..., 0], points[..., 1], points[..., 2] = xs, heights, zs[:, None]
    return points.reshape(-1, 3), grid_triangles(*heights.shape)


def _covering(lines: NDArray[np.floating], low: float, high: float) -> slice:
    return slice(max(int(np.searchsorted(lines, low)) - 1, 0), int(np.searchsorted(lines, high, "right")) + 1)


def _revolved(profile: list[tuple[float, float]], center: Triple) -> Surface:
    """Turn (radius, y) pairs, from the bottom up, about the y axis."""
    profile = [profile[0], *(after for before, after in pairwise(profile) if after != before)]
    ring = [(math.cos(math.tau * n / _SIDES), math.sin(math.tau * n / _SIDES)) for n in (*range(_SIDES), 0)]
    points = np.array([(radius * x, y, radius * z) for radius, y in profile for x, z in ring]) + center
    return points.astype(np.float32), grid_triangles(len(profile), len(ring))


def _check(center: Triple, *sizes: float) -> None:
    if not (all(0 <= size < FARTHEST for size in sizes) and all(abs(part) < FARTHEST for part in center)):
        raise ValueError(f"a collider's sizes must be from 0 to {FARTHEST:g} and its centre finite: {sizes}, {center}")


def _checked_points(points: ArrayLike) -> Floats:
    array = np.ascontiguousarray(points, np.float32)
    if not array.size or array.shape[1:] != (3,) or not np.abs(array).max() < FARTHEST:
        raise ValueError(f"a collider needs finite points [n, 3], but these are {list(array.shape)} or not finite")
    return array


def _size(length: float) -> float:
    return max(abs(length), _THINNEST)


def _alike(first: float, *others: float) -> bool:
    return all(math.isclose(abs(first), abs(other), rel_tol=1e-4) for other in others)


def _times(point: Triple, x: float, y: float, z: float) -> Triple:
    return point[0] * x, point[1] * y, point[2] * z
