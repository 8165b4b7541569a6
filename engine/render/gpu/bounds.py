"""Bounding spheres."""

from collections.abc import Iterator

import numpy as np

from engine.base.arrays import Floats, extremes
from engine.native import F32, Array, Value, Variable, continue_if, each, kernel, maximum, minimum, sqrt, vector
from engine.render.kernel_parts import plane_distance, point_of


def sphere_around(points: Floats) -> tuple[float, ...]:
    """A centre and a radius."""
    middle = extremes(points).mean(axis=0)
    x, y, z = (np.square(column - centre) for column, centre in zip(points.T, middle, strict=True))
    return (*middle, np.sqrt((x + y + z).max()))


@kernel
def enclose_poses(poses: Array, joint_spheres: Array, sphere: Array) -> None:
    """Find the bounding sphere of the joints' spheres over [n, slots, 3, 4] poses."""
    low, high = Variable(F32[3](np.inf)), Variable(F32[3](-np.inf))
    for centre, _ in _posed_spheres(poses, joint_spheres):
        low.value, high.value = minimum(centre, low.value), maximum(centre, high.value)
    middle, reach = (low.value + high.value) / 2, Variable(F32(0))
    for centre, radius in _posed_spheres(poses, joint_spheres):
        squares = (centre - middle) * (centre - middle)
        reach.value = maximum(sqrt(squares.lane(0) + squares.lane(1) + squares.lane(2)) + radius, reach.value)
    for axis in range(3):
        sphere[axis] = middle.lane(axis)
    sphere[3] = reach.value


def _posed_spheres(poses: Array, joint_spheres: Array) -> Iterator[tuple[Value, Value]]:
    for pose in each(poses.shape[0]):
        for joint in each(joint_spheres.shape[0]):
            continue_if(joint_spheres[joint, 3] < 0)
            rows = [[poses[pose, joint, row, column] for column in range(4)] for row in range(3)]
            x, y, z = (a * a + b * b + c * c for a, b, c in list(zip(*rows, strict=True))[:3])
            centre = vector(F32, [plane_distance(row, point_of(joint_spheres, joint)) for row in rows])
            yield centre, sqrt(maximum(maximum(x, y), z)) * joint_spheres[joint, 3]
