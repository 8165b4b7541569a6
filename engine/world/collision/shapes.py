"""Shapes on the ground plane, for obstacles, triggers and places to spawn in."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.world.collision.boxes import Boxes
from engine.world.heightfield import Bounds, as_points

Point = tuple[float, float]

_ELLIPSE_SIDES = 32
_FILL_CELL = 0.125
_MOST_FILL_CELLS = 512


@dataclass(frozen=True)
class Shape:
    """A region of the xz plane, in metres. Make one with the class methods."""

    kind: Literal["box", "polygon", "line"]
    center: Point
    yaw: float = 0.0
    size: Point = (0.0, 0.0)
    """A box's width and depth, before `radius` is added all round."""
    radius: float = 0.0
    points: tuple[Point, ...] = ()
    """The corners of a polygon or line."""

    @classmethod
    def point(cls, center: Iterable[float], yaw: float = 0.0) -> Shape:
        return cls.circle(center, 0.0, yaw)

    @classmethod
    def circle(cls, center: Iterable[float], radius: float, yaw: float = 0.0) -> Shape:
        return cls.box(center, (0.0, 0.0), yaw, radius)

    @classmethod
    def box(cls, center: Iterable[float], size: Iterable[float], yaw: float = 0.0, radius: float = 0.0) -> Shape:
        return cls("box", _point(center), yaw, _point(size), radius)

    @classmethod
    def ellipse(cls, center: Iterable[float], size: Iterable[float], yaw: float = 0.0) -> Shape:
        (x, z), (width, depth) = _point(center), _point(size)
        if math.isclose(width, depth):
            return cls.circle((x, z), width / 2, yaw)
        angles = [math.tau * side / _ELLIPSE_SIDES for side in range(_ELLIPSE_SIDES)]
        rim = [(math.cos(angle) * width / 2, math.sin(angle) * depth / 2) for angle in angles]
        cos, sin = math.cos(yaw), math.sin(yaw)
        return cls.polygon([(x + a * cos + b * sin, z + b * cos - a * sin) for a, b in rim], yaw)

    @classmethod
    def polygon(cls, points: Iterable[Iterable[float]], yaw: float = 0.0) -> Shape:
        """A closed outline and what it encloses, convex or not. `yaw` does not move the points."""
        corners = tuple(map(_point, points))
        return cls("polygon", _middle(corners), yaw, points=corners)

    @classmethod
    def line(cls, points: Iterable[Iterable[float]], yaw: float = 0.0) -> Shape:
        """An open line, such as a fence or a patrol's route. It has no inside."""
        corners = tuple(map(_point, points))
        return cls("line", _middle(corners), yaw, points=corners)

    @property
    def is_point(self) -> bool:
        return self.kind == "box" and not (self.radius or any(self.size))

    @cached_property
    def bounds(self) -> Bounds:
        """The least x and z, then the greatest."""
        if self.kind == "box":
            (x, z), (wide, deep) = self.center, (extent.item() for extent in self._boxes.extents())
            return x - wide, z - deep, x + wide, z + deep
        xs, zs = zip(*self.points, strict=True)
        return min(xs), min(zs), max(xs), max(zs)

    def contains(self, xz: ArrayLike) -> NDArray[np.bool_]:
        x, z = as_points(xz).T
        if self.kind == "box":
            return self._boxes.distances(x, z) <= 0
        inside = np.zeros(len(x), dtype=bool)
        if self.kind == "polygon":  # count the edges that a ray towards +x crosses
            for (x0, z0), (x1, z1) in zip(self.points, self.points[1:] + self.points[:1], strict=True):
                if z0 != z1:
                    inside ^= ((z0 > z) != (z1 > z)) & (x < x0 + (z - z0) * (x1 - x0) / (z1 - z0))
        return inside

    @cached_property
    def _boxes(self) -> Boxes:
        if self.kind == "box":
            axis = math.cos(self.yaw), -math.sin(self.yaw)
            return Boxes.of(self.center, (self.size[0] / 2, self.size[1] / 2), axis, self.radius)
        corners = np.array(self.points)
        if self.kind == "line":
            return Boxes.lines(corners[:-1], corners[1:])
        return Boxes.join([Boxes.lines(corners, np.roll(corners, -1, axis=0)), self._filling()])

    def _filling(self) -> Boxes:
        """Return the cells of a fine grid that lie wholly inside. The slivers left over are too thin to stand in."""
        x0, z0, x1, z1 = self.bounds
        columns, rows = (min(int(side / _FILL_CELL) + 1, _MOST_FILL_CELLS) for side in (x1 - x0, z1 - z0))
        nodes = np.stack(np.meshgrid(np.linspace(x0, x1, columns + 1), np.linspace(z0, z1, rows + 1)), axis=-1)
        inside = self.contains(nodes).reshape(rows + 1, columns + 1)
        return Boxes.cells(inside[:-1, :-1] & inside[:-1, 1:] & inside[1:, :-1] & inside[1:, 1:], self.bounds)


def boxes_of(shape: Shape) -> Boxes:
    return shape._boxes


def _point(value: Iterable[float]) -> Point:
    x, z = value
    return float(x), float(z)


def _middle(points: tuple[Point, ...]) -> Point:
    if not points:
        raise ValueError("a polygon or line needs at least one point")
    xs, zs = zip(*points, strict=True)
    return (min(xs) + max(xs)) / 2, (min(zs) + max(zs)) / 2
