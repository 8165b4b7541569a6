"""Shapes on the ground plane, for obstacles, triggers and places to spawn in."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arguments import check_all_finite
from engine.base.arrays import Doubles
from engine.base.internal import internal
from engine.world.collision.boxes import LINE_RADIUS, Boxes, Indices
from engine.world.points import Bounds, as_points, flatten

Point = tuple[float, float]

_ELLIPSE_SIDES = 32
_MOST_STRIPS = 10_000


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

    def __post_init__(self) -> None:
        check_all_finite(yaw=self.yaw, radius=self.radius)

    @classmethod
    def point(cls, center: Iterable[float], yaw: float = 0.0) -> Shape:
        return cls.circle(center, 0.0, yaw)

    @classmethod
    def circle(cls, center: Iterable[float], radius: float, yaw: float = 0.0) -> Shape:
        return cls.box(center, (0.0, 0.0), yaw, radius=radius)

    @classmethod
    def box(cls, center: Iterable[float], size: Iterable[float], yaw: float = 0.0, *, radius: float = 0.0) -> Shape:
        return cls("box", flatten(center), yaw, flatten(size), radius)

    @classmethod
    def ellipse(cls, center: Iterable[float], size: Iterable[float], yaw: float = 0.0) -> Shape:
        (x, z), (width, depth) = flatten(center), flatten(size)
        if math.isclose(width, depth):
            return cls.circle((x, z), width / 2, yaw)
        angles = [math.tau * side / _ELLIPSE_SIDES for side in range(_ELLIPSE_SIDES)]
        rim = [(math.cos(angle) * width / 2, math.sin(angle) * depth / 2) for angle in angles]
        cos, sin = math.cos(yaw), math.sin(yaw)
        return cls.polygon([(x + a * cos + b * sin, z + b * cos - a * sin) for a, b in rim], yaw)

    @classmethod
    def polygon(cls, points: Iterable[Iterable[float]], yaw: float = 0.0) -> Shape:
        """A closed outline and what it encloses, convex or not. `yaw` does not move the points."""
        corners = tuple(map(flatten, points))
        return cls("polygon", _middle(corners), yaw, points=corners)

    @classmethod
    def line(cls, points: Iterable[Iterable[float]], yaw: float = 0.0) -> Shape:
        """An open line, such as a fence or a patrol's route. It has no inside; `distances` gives it a width."""
        corners = tuple(map(flatten, points))
        return cls("line", _middle(corners), yaw, points=corners)

    @property
    def is_point(self) -> bool:
        return self.kind == "box" and not (self.radius or any(self.size))

    @cached_property
    def bounds(self) -> Bounds:
        """The least x and z, then the greatest."""
        if self.kind == "box":
            (x, z), (wide, deep) = self.center, (extent.item() for extent in self.boxes.extents())
            return x - wide, z - deep, x + wide, z + deep
        xs, zs = zip(*self.points, strict=True)
        return min(xs), min(zs), max(xs), max(zs)

    def contains(self, xz: ArrayLike) -> NDArray[np.bool_]:
        """Tell which points are inside. A grid of points `[rows, columns, 2]` gets a grid of answers."""
        return _shaped_like(xz, self._contains(as_points(xz)))

    def distances(self, xz: ArrayLike) -> Doubles:
        """Return how far each point is from the shape, which is 0 inside it. Like `contains`, it takes a grid too."""
        points = as_points(xz)
        if self.kind == "box":
            gaps = self.boxes.distances(points)
        else:
            gaps = np.where(self._contains(points), 0, self._outline().distances(points) + LINE_RADIUS)
        return _shaped_like(xz, np.maximum(gaps, 0))

    @internal
    def spans(self, start: Iterable[float], end: Iterable[float]) -> list[tuple[float, float]]:
        """Return where a line is inside, as shares of its length from 0 to 1, in order."""
        first, last = np.array(ends := (flatten(start), flatten(end)))
        if ends[0] == ends[1]:
            return [(0.0, 1.0)] if self._contains(first[None])[0] else []
        if self.kind == "box":
            enter, leave = self.boxes.span(first, last)
            return [(max(enter, 0.0), min(leave, 1.0))] if enter <= 1 and leave >= 0 else []
        # Between two crossings of the outline, the line is all inside or all outside.
        corners, along = np.array(self.points) - first, last - first
        aside, ahead = corners @ (along[1], -along[0]), corners @ along / (along @ along)
        crosses = (aside > 0) != np.roll(aside > 0, -1)
        parts = aside[crosses] / (aside - np.roll(aside, -1))[crosses]
        cuts = np.unique([0, 1, *np.clip(ahead[crosses] + (np.roll(ahead, -1) - ahead)[crosses] * parts, 0, 1)])
        is_inside = self._contains(first + along * (cuts[:-1, None] + cuts[1:, None]) / 2)
        return list(zip(cuts[:-1][is_inside].tolist(), cuts[1:][is_inside].tolist(), strict=True))

    def _contains(self, points: Doubles) -> NDArray[np.bool_]:
        if self.kind == "box":
            return self.boxes.distances(points) <= 0
        x, z = points.T
        if self.kind == "line":
            return np.zeros(len(x), dtype=bool)
        crossings, point = self._crossings(z)  # from inside, an odd number of them lie to the right
        return np.asarray(np.bincount(point[crossings > x[point]], minlength=len(x)) % 2 == 1)

    @cached_property
    @internal
    def boxes(self) -> Boxes:
        if self.kind == "box":
            axis = math.cos(self.yaw), -math.sin(self.yaw)
            return Boxes.of(self.center, (self.size[0] / 2, self.size[1] / 2), axis, self.radius)
        return self._outline() if self.kind == "line" else Boxes.join([self._outline(), self._filling()])

    def _outline(self) -> Boxes:
        corners = np.array(self.points)
        if self.kind == "line" and len(corners) > 1:
            return Boxes.lines(corners[:-1], corners[1:])
        return Boxes.lines(corners, np.roll(corners, -1, axis=0))

    def _filling(self) -> Boxes:
        """Return strips across the inside. They are as thin as the outline, which thus hides their stepped ends."""
        _, near, _, far = self.bounds
        count = min(int((far - near) / (2 * LINE_RADIUS)) + 1, _MOST_STRIPS)
        depth = (far - near) / count
        middles = near + (np.arange(count) + 0.5) * depth
        x, strip = self._crossings(middles)
        order = np.lexsort((x, strip))
        left, right, z = x[order[0::2]], x[order[1::2]], middles[strip[order[0::2]]]
        halves = np.column_stack([(right - left) / 2, np.full(len(z), depth / 2)])
        return Boxes.of(np.column_stack([(left + right) / 2, z]), halves)

    def _crossings(self, levels: Doubles) -> tuple[Doubles, Indices]:
        """Return each x at which the outline crosses one of these values of z, and the index of that value."""
        x0, z0 = np.array(self.points).T
        x1, z1 = np.roll(x0, -1), np.roll(z0, -1)
        level, edge = np.nonzero((z0 > levels[:, None]) != (z1 > levels[:, None]))
        return x0[edge] + (levels[level] - z0[edge]) * (x1 - x0)[edge] / (z1 - z0)[edge], level


def _shaped_like(xz: ArrayLike, answers: NDArray[Any]) -> NDArray[Any]:
    grid = np.shape(xz)[:-1]
    return answers.reshape(grid) if len(grid) > 1 else answers


def _middle(points: tuple[Point, ...]) -> Point:
    if not points:
        raise ValueError("a polygon or line needs at least one point")
    xs, zs = zip(*points, strict=True)
    return (min(xs) + max(xs)) / 2, (min(zs) + max(zs)) / 2
