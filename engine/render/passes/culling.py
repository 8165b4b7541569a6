"""Frustum culling of axis-aligned boxes."""

import numpy as np
from pyglm import glm

from engine.base.arrays import Floats
from engine.native import F32, I64, Array, Value, Variable, all_lanes, each, kernel, maximum, sqrt, when
from engine.render.kernel_parts import plane_distance, planes_in_lanes


def as_rows(vectors: list[glm.vec4]) -> Floats:
    return np.asarray(glm.array(vectors))


class Boxes:
    """Axis-aligned bounding boxes. `lows` and `highs` are [n, 3]."""

    def __init__(self, lows: Floats, highs: Floats) -> None:
        self._boxes = np.hstack(((lows + highs) / 2, (highs - lows) / 2), dtype=np.float32)
        self._found = np.empty((len(self._boxes), 2))

    def inside(self, planes: Floats, eye: glm.vec3) -> list[tuple[float, int]]:
        """The distance from `eye` and the number of each box that touches the volume, nearest first."""
        count = _find_boxes(self._boxes, planes, eye.x, eye.y, eye.z, self._found)
        return sorted([(distance, int(number)) for distance, number in self._found[:count].tolist()])


@kernel
def _find_boxes(boxes: Array, planes: Array, x: Value, y: Value, z: Value, found: Array) -> Value:
    sides, count = planes_in_lanes(planes), Variable(I64(0))
    for box in each(boxes.shape[0]):
        centre, half = ([boxes[box, first + axis] for axis in range(3)] for first in (0, 3))
        reach = abs(sides[0]) * half[0] + abs(sides[1]) * half[1] + abs(sides[2]) * half[2]
        with when(all_lanes(plane_distance(sides, centre) >= -reach)):
            gaps = [maximum(abs(centre[axis] - eye.to(F32)) - half[axis], 0) for axis, eye in enumerate((x, y, z))]
            found[count.value, 0] = sqrt(gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2]).to(found.element)
            found[count.value, 1] = box.to(found.element)
            count.value += 1
    return count.value
