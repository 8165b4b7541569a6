"""The height of the ground, as a grid of samples joined by flat triangles."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from engine.base.arrays import Doubles
from engine.native import (
    F64,
    I64,
    Array,
    Bundle,
    Value,
    Variable,
    break_if,
    ceil,
    clamp,
    each,
    floor,
    kernel,
    maximum,
    minimum,
    repeat,
    select,
    when,
)
from engine.world.plane import XZ, NativeRay
from engine.world.points import Bounds


class HeightField:
    """`samples[row, column]` spans `bounds`, row 0 at the least z. Beyond them the edge's height goes on.

    Each cell is split along the diagonal from its least corner to its greatest, as the renderer splits it.
    """

    def __init__(self, samples: ArrayLike, bounds: Bounds) -> None:
        self.samples = np.ascontiguousarray(samples, dtype=np.float64)
        self.bounds = bounds
        rows, columns = self.samples.shape
        self.lowest, self.highest = float(self.samples.min()), float(self.samples.max())
        self.spacing = (bounds[2] - bounds[0]) / (columns - 1), (bounds[3] - bounds[1]) / (rows - 1)
        (x, z), (spacing_x, spacing_z) = map(float, bounds[:2]), map(float, self.spacing)
        self.native = NativeGround.pack(samples=self.samples, x=x, z=z, spacing_x=spacing_x, spacing_z=spacing_z)
        self._answer = np.empty(3)

    @classmethod
    def level(cls, height: float) -> "HeightField":
        return cls(np.full((2, 2), height), (0, 0, 1, 1))

    def raycast(self, origin: glm.dvec3, direction: glm.dvec3, distance: float) -> tuple[float, glm.vec3]:
        """Return how far along a ray it first goes underground, or infinity; and the normal there."""
        _raycast(self.native, float(distance), self._answer, *origin.to_list(), *direction.to_list())
        length, x, z = self._answer.tolist()
        return length, glm.normalize(glm.vec3(-x, 1, -z))

    def height(self, x: float, z: float) -> float:
        if self.lowest == self.highest:
            return self.lowest
        _height(self.native, float(x), float(z), self._answer)
        return float(self._answer.item(0))

    def heights(self, points: Doubles) -> Doubles:
        heights = np.empty(len(points))
        self.write_heights(points, heights)
        return heights

    def write_heights(self, points: NDArray[np.floating], heights: NDArray[np.floating]) -> None:
        if self.lowest == self.highest:
            heights.fill(self.lowest)
        else:
            _heights(self.native, points, heights)

    def gradients(self, points: Doubles) -> Doubles:
        """Return the rise per metre along x and z, `[n, 2]`."""
        gradients = np.zeros((len(points), 2))
        if self.lowest != self.highest:
            _gradients(self.native, points, gradients)
        return gradients

    def normals(self, points: Doubles) -> Doubles:
        x, z = self.gradients(points).T
        y = 1 / np.sqrt(x * x + z * z + 1)
        return np.stack([-x * y, y, -z * y], axis=1)


class NativeGround(Bundle):
    samples: Array
    x: Value
    z: Value
    spacing_x: Value
    spacing_z: Value

    def height(self, point: XZ) -> Value:
        u, v, first, between, last = self._triangle(point)
        return first + (between - first) * maximum(u, v) + (last - between) * minimum(u, v)

    def gradient(self, point: XZ) -> XZ:
        u, v, first, between, last = self._triangle(point)
        early, late = between - first, last - between
        rise = XZ(select(u > v, early, late) / self.spacing_x, select(u > v, late, early) / self.spacing_z)
        place = self._in_cells(point)
        return rise.where(~place.differs(self._on_the_grid(place)))

    def raycast(self, ray: NativeRay, distance: Value) -> Value:
        """Return how far along the ray it first goes underground: 0 if it starts there, and infinity if never."""
        place, last = self._in_cells(ray.start), self._last
        rate = XZ(ray.heading.x / self.spacing_x, ray.heading.z / self.spacing_z)
        edges = [
            _Crossings(place.x, rate.x, F64(0), last.x),
            _Crossings(place.z, rate.z, F64(0), last.z),
            _Crossings(place.x - place.z, rate.x - rate.z, -last.z, last.x),
        ]
        # Between two crossings of a triangle's edge, the ray's height above the ground is linear.
        hit, here, before, above_before = (Variable(F64(value)) for value in (math.inf, 0, 0, 0))
        with repeat():
            above = ray.height(here.value) - self.height(ray.place(here.value))
            with when(above < -1e-9):
                share = above_before.value / (above_before.value - above)
                hit.value = before.value + (here.value - before.value) * share
            break_if((above < -1e-9) | ~(here.value < distance))
            before.value, above_before.value = here.value, above
            columns, rows, diagonals = (family.next() for family in edges)
            here.value = minimum(minimum(minimum(columns, rows), diagonals), distance)
            for family in edges:
                family.go_past(here.value)
        return hit.value

    @property
    def _last(self) -> XZ:
        rows, columns = self.samples.shape
        return XZ((columns - 1).to(F64), (rows - 1).to(F64))

    def _in_cells(self, point: XZ) -> XZ:
        return XZ((point.x - self.x) / self.spacing_x, (point.z - self.z) / self.spacing_z)

    def _on_the_grid(self, place: XZ) -> XZ:
        return XZ(clamp(place.x, 0, self._last.x), clamp(place.z, 0, self._last.z))

    def _triangle(self, point: XZ) -> tuple[Value, Value, Value, Value, Value]:
        place, (rows, columns) = self._on_the_grid(self._in_cells(point)), self.samples.shape
        column, row = minimum(place.x.to(I64), columns - 2), minimum(place.z.to(I64), rows - 2)
        u, v = place.x - column.to(F64), place.z - row.to(F64)
        aside = (u > v).to(I64)
        between = self.samples[row + 1 - aside, column + aside]
        return u, v, self.samples[row, column], between, self.samples[row + 1, column + 1]


class _Crossings:
    """The distances, nearest first, at which `start + rate * distance` is a whole number from `least` to `most`."""

    def __init__(self, start: Value, rate: Value, least: Value, most: Value) -> None:
        self._start, self._rate, self._least, self._most = start, rate, least, most
        self._line = Variable(select(rate > 0, maximum(ceil(start), least), minimum(floor(start), most)))

    def next(self) -> Value:
        line = self._line.value
        distance = (line - self._start) / self._rate
        return select((line >= self._least) & (line <= self._most) & (distance >= 0), distance, math.inf)

    def go_past(self, distance: Value) -> None:
        with when(self.next() <= distance):
            self._line.value += select(self._rate > 0, F64(1), -1)


@kernel
def _height(ground: NativeGround, x: Value, z: Value, answer: Array) -> None:
    answer[0] = ground.height(XZ(x, z))


@kernel
def _heights(ground: NativeGround, points: Array, heights: Array) -> None:
    for row in each(points.shape[0]):
        heights[row] = ground.height(XZ.load(points, row).to(F64)).to(heights.element)


@kernel
def _gradients(ground: NativeGround, points: Array, gradients: Array) -> None:
    for row in each(points.shape[0]):
        ground.gradient(XZ.load(points, row)).store(gradients, row)


@kernel
def _raycast(ground: NativeGround, distance: Value, answer: Array, *line: Value) -> None:
    ray = NativeRay(XZ(line[0], line[2]), line[1], XZ(line[3], line[5]), line[4])
    answer[0] = ground.raycast(ray, distance)
    gradient = ground.gradient(ray.place(minimum(answer[0], distance)))
    answer[1], answer[2] = gradient.x, gradient.z
