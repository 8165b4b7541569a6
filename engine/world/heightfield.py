"""The height of the ground, as a grid of samples joined by flat triangles."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bounds = tuple[float, float, float, float]
"""The least x and z, then the greatest."""


def as_points(xz: ArrayLike) -> Floats:
    """Return `xz` as an array `[n, 2]`. One point becomes a batch of one."""
    points = np.asarray(xz, dtype=np.float64)
    if points.size and points.shape[-1:] != (2,):
        raise ValueError(f"expected points (x, z) in an array [n, 2], not one of shape {points.shape}")
    return points.reshape(-1, 2)


def lengths(x: Floats, z: Floats) -> Floats:
    """Like `np.hypot`, but faster and rounded alike on every machine."""
    return np.sqrt(x * x + z * z)


class HeightField:
    """`samples[row, column]` spans `bounds`, row 0 at the least z. Beyond them the edge's height goes on.

    Each cell is split along the diagonal from its least corner to its greatest, as the renderer splits it.
    """

    def __init__(self, samples: ArrayLike, bounds: Bounds) -> None:
        self.samples = np.ascontiguousarray(samples, dtype=np.float64)
        self.bounds = bounds
        self._rows, self._columns = self.samples.shape
        self._flat = self.samples.ravel()
        self.lowest, self.highest = float(self._flat.min()), float(self._flat.max())
        self.spacing = (bounds[2] - bounds[0]) / (self._columns - 1), (bounds[3] - bounds[1]) / (self._rows - 1)

    def height(self, x: float, z: float) -> float:
        """`heights` for one point, at a tenth of the cost."""
        u, v, first, between, last = self._triangle(x, z)
        return first + (between - first) * max(u, v) + (last - between) * min(u, v)

    def normal(self, x: float, z: float) -> tuple[float, float, float]:
        if not (self.bounds[0] <= x <= self.bounds[2] and self.bounds[1] <= z <= self.bounds[3]):
            return 0.0, 1.0, 0.0
        u, v, first, between, last = self._triangle(x, z)
        falls = (first - between, between - last) if u > v else (between - last, first - between)
        x, z = falls[0] / self.spacing[0], falls[1] / self.spacing[1]
        length = math.sqrt(x * x + z * z + 1)
        return x / length, 1 / length, z / length

    def heights(self, points: Floats) -> Floats:
        if self.lowest == self.highest:
            return np.full(len(points), self.lowest)
        u, v, first, between, last = self._triangles(points)
        return first + (between - first) * np.maximum(u, v) + (last - between) * np.minimum(u, v)

    def gradients(self, points: Floats) -> Floats:
        """Return the rise per metre along x and z, `[n, 2]`."""
        u, v, first, between, last = self._triangles(points)
        early, late = between - first, last - between
        rise = np.stack([np.where(u > v, early, late), np.where(u > v, late, early)], axis=1) / self.spacing
        beyond = (points < self.bounds[:2]) | (points > self.bounds[2:])
        return np.where(beyond[:, :1] | beyond[:, 1:], 0.0, rise)

    def normals(self, points: Floats) -> Floats:
        x, z = self.gradients(points).T
        y = 1 / np.sqrt(x * x + z * z + 1)
        return np.stack([-x * y, y, -z * y], axis=1)

    def raycast(self, origin: Floats, direction: Floats, distance: float) -> float | None:
        """Return how far along the ray it first goes underground: 0 if it starts there."""
        (x0, y0, z0), (x1, y1, z1) = origin.tolist(), (origin + direction * distance).tolist()
        if min(y0, y1) > self.samples[self._between(z0, z1, axis=1), self._between(x0, x1, axis=0)].max():
            return None
        # Between two crossings of a triangle's edge, the ray's height above the ground is linear.
        stops = np.sort(np.concatenate([[0.0, distance], *self._crossings(origin, direction, distance)]))
        above = origin[1] + direction[1] * stops - self.heights(origin[::2] + direction[::2] * stops[:, None])
        below = np.flatnonzero(above < -1e-9)
        if not len(below):
            return None
        if (i := below[0]) == 0:
            return 0.0
        return float(stops[i - 1] + (stops[i] - stops[i - 1]) * above[i - 1] / (above[i - 1] - above[i]))

    def _between(self, start: float, end: float, axis: int) -> slice:
        """Return the samples, along x (axis 0) or z, that decide the heights from `start` to `end`."""
        low, high = sorted((place - self.bounds[axis]) / self.spacing[axis] for place in (start, end))
        return slice(min(max(int(low), 0), self.samples.shape[1 - axis] - 1), max(int(high), 0) + 2)

    def _triangle(self, x: float, z: float) -> tuple[float, float, float, float, float]:
        """Return a point's place in its cell, and the heights of the corners of its triangle."""
        u = min(max((x - self.bounds[0]) / self.spacing[0], 0.0), self._columns - 1)
        v = min(max((z - self.bounds[1]) / self.spacing[1], 0.0), self._rows - 1)
        column, row = min(int(u), self._columns - 2), min(int(v), self._rows - 2)
        u, v = u - column, v - row
        corner, sample = row * self._columns + column, self._flat.item
        between = corner + (1 if u > v else self._columns)
        return u, v, sample(corner), sample(between), sample(corner + self._columns + 1)

    def _triangles(self, points: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        u = np.clip((points[:, 0] - self.bounds[0]) / self.spacing[0], 0.0, self._columns - 1)
        v = np.clip((points[:, 1] - self.bounds[1]) / self.spacing[1], 0.0, self._rows - 1)
        column = np.minimum(u.astype(np.intp), self._columns - 2)
        row = np.minimum(v.astype(np.intp), self._rows - 2)
        u -= column
        v -= row
        corner, sample = row * self._columns + column, self._flat.take
        between = corner + self._columns - (u > v) * (self._columns - 1)
        return u, v, sample(corner), sample(between), sample(corner + (self._columns + 1))

    def _crossings(self, origin: Floats, direction: Floats, distance: float) -> list[Floats]:
        """Return the distances at which the ray crosses the grid's columns, rows and diagonals."""
        u, v = (origin[::2] - self.bounds[:2]) / self.spacing
        du, dv = direction[::2] / self.spacing
        families = ((u, du, 0, self._columns), (v, dv, 0, self._rows), (u - v, du - dv, -self._rows, self._columns))
        crossings = []
        for start, rate, least, most in families:
            if rate:
                low, high = sorted((start, start + rate * distance))
                lines = np.arange(math.ceil(max(low, least)), math.floor(min(high, most)) + 1)
                crossings.append((lines - start) / rate)
        return crossings
