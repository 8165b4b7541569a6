"""Conversions between the world's space and a parent's, for rows of a `Hierarchy`.

Every object of a glTF level has a parent, so these run for each of its moving bodies on each step.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.native import F32, F64, I64, Array, Value, Variable, break_if, each, kernel, repeat, select, vector, when
from engine.world.hierarchy_kernels import PARENT
from engine.world.quaternions import conjugate, identity, multiply, normalized, rotate


class Frames(NamedTuple):
    """A kernel's view of the hierarchy's tables."""

    rotations: Array
    scales: Array
    links: Array

    def parent(self, row: Value) -> Value:
        return self.links[row, PARENT].to(I64)

    def frame(self, row: Value) -> tuple[Value, Value]:
        """A row's world rotation, and what a rotation in it is multiplied by for its mirrored axes. -1 is the world."""
        rotation, flips, above = Variable(identity()), Variable(vector(F32, [1, 1, 1, 1])), Variable(row.to(I64))
        with repeat():
            break_if(above.value < 0)
            x, y, z = (select(self.scales[above.value, axis] < 0, F32(-1), F32(1)) for axis in range(3))
            mirror = vector(F32, [y * z, x * z, x * y, 1])  # a rotation's axis is a pseudovector
            rotation.value = multiply(_load(self.rotations, above.value, 4), rotation.value * mirror)
            flips.value *= mirror
            above.value = self.parent(above.value)
        return rotation.value, flips.value


@kernel
def read_rotations(rows: Array, out: Array, *tables: Any) -> None:
    frames = Frames(*tables)
    for n in each(rows.shape[0]):
        _store(out, n, frames.frame(rows[n])[0], 4)


@kernel
def write_rotations(rows: Array, rotations: Array, *tables: Any) -> None:
    frames = Frames(*tables)
    for n in each(rows.shape[0]):
        above, flips = frames.frame(frames.parent(rows[n]))
        _store(frames.rotations, rows[n], normalized(multiply(conjugate(above), _load(rotations, n, 4)) * flips), 4)


@kernel
def write_positions(rows: Array, points: Array, positions: Array, matrices: Array, links: Array) -> None:
    """For rows that have parents. Under one that is scaled to nothing no position will do, and the row stays."""
    for n in each(rows.shape[0]):
        parent = links[rows[n], PARENT]
        offset = [points[n, axis].to(F64) - matrices[parent, 4 * axis + 3].to(F64) for axis in range(3)]
        local, is_finite = _solve(matrices, parent, offset)
        with when(is_finite):
            _store(positions, rows[n], local, 3)


@kernel
def read_stretches(rows: Array, rotations: Array, out: Array, matrices: Array, links: Array) -> None:
    """Take the world rotations out of the matrices of those rows that have parents. `out` is [n, 9]."""
    for n in each(rows.shape[0]):
        with when(links[rows[n], PARENT] >= 0):
            unturn = conjugate(_load(rotations, n, 4))
            for column in range(3):
                axis = rotate(unturn, vector(F32, [*(matrices[rows[n], 4 * line + column] for line in range(3)), 0]))
                for line in range(3):
                    out[n, 3 * line + column] = axis.lane(line)


@kernel
def to_parent_space(rows: Array, twists: Array, matrices: Array, *tables: Any) -> None:
    """Convert each displacement and turn's axis, [n, 6], in place."""
    frames = Frames(*tables)
    for n in each(rows.shape[0]):
        with when((parent := frames.parent(rows[n])) >= 0):
            above, flips = frames.frame(parent)
            shift, is_finite = _solve(matrices, parent, [twists[n, axis].to(F64) for axis in range(3)])
            turn = rotate(conjugate(above), _load(twists, n, 3, first=3)) * flips
            for axis in range(3):
                twists[n, axis], twists[n, 3 + axis] = select(is_finite, shift.lane(axis), 0), turn.lane(axis)


def _solve(matrices: Array, row: Value, direction: Sequence[Value]) -> tuple[Value, Value]:
    """A direction in a row's space, by Cramer's rule, and whether that is finite."""
    axes = [[matrices[row, 4 * line + column].to(F64) for line in range(3)] for column in range(3)]
    volume = _determinant(*axes)
    x, y, z = ((_determinant(*axes[:n], direction, *axes[n + 1 :]) / volume).to(F32) for n in range(3))
    return vector(F32, [x, y, z, 0]), x * x + y * y + z * z < math.inf


def _determinant(*columns: Sequence[Value]) -> Value:
    a, b, c = columns
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])


def _load(table: Array, row: Value, width: int, first: int = 0) -> Value:
    return vector(F32, [table[row, first + lane] if lane < width else 0 for lane in range(4)])


def _store(table: Array, row: Value, value: Value, width: int) -> None:
    for lane in range(width):
        table[row, lane] = value.lane(lane)
