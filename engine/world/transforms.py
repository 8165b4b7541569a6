"""Transforms in batches. Quaternions are x, y, z, w; matrices are indexed [row, column] and multiply column vectors."""

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.native import F32, Array, Value, each, kernel, select, shuffle, vector, when
from engine.world.quaternions import dot, normalized


def compose(translations: Floats, rotations: Floats, scales: Floats, parents: NDArray[np.intp]) -> Floats:
    """Return the [..., nodes, 4, 4] matrices that scale, rotate, translate, and then do as the parent's does.

    A parent comes before its children, and a root's is negative.
    """
    matrices = np.empty((*rotations.shape, 4), np.float32)
    if rotations.size:
        parts = _flat(translations, rotations, 3), _flat(rotations, rotations, 4), _flat(scales, rotations, 3)
        _compose(*parts, parents, matrices.reshape(-1, 4))
    return matrices


def slerp(start: Floats, end: Floats, amount: float) -> Floats:
    """Interpolate quaternions in a batch, as `slerp_value` does."""
    result = np.empty(max(start.shape, end.shape, key=len), np.float32)
    if result.size:
        _slerp(_flat(start, result, 4), _flat(end, result, 4), float(amount), result.reshape(-1, 4))
    return result


def transform_points(matrices: Floats, points: Floats) -> Floats:
    """Apply one matrix to [n, 3] points, or a matrix each."""
    result: Floats = np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3]
    return result


def slerp_value(start: Value, end: Value, amount: Value) -> Value:
    """Approximate slerp inside a kernel, along the shorter arc.

    A normalised lerp is too fast in the middle of a wide turn. A cubic corrects that to within a degree,
    without the sines that differ between processors.
    """
    cosine = dot(start, end)
    gap = 1 - abs(cosine)
    amount = amount + amount * (amount - 0.5) * (amount - 1) * gap * (0.64 + 0.26 * gap)
    return normalized(start * (1 - amount) + end * select(cosine < 0, -amount, amount))


def local_rows(translation: list[Value], rotation: Value, scale: list[Value]) -> list[Value]:
    """In a kernel, the four rows of the matrix that scales, rotates and then translates."""
    x, y, z, w = (rotation.lane(n) for n in range(4))
    size = vector(F32, [*scale, 0])
    a, b, c, d = (
        shuffle(rotation, order) * vector(F32, signs)
        for order, signs in (
            ((3, 2, 1, 0), (1, -1, 1, 1)),
            ((0, 1, 2, 3), (1, 1, 1, 1)),
            ((1, 0, 3, 2), (1, -1, -1, 1)),
            ((2, 3, 0, 1), (1, 1, -1, 1)),
        )
    )
    turn = (a * w + b * x) - (c * y + d * z), (d * w + c * x) + (b * y + a * z), (d * x + b * z) - (c * w + a * y)
    return [(row * size).with_lane(3, translation[n]) for n, row in enumerate(turn)] + [vector(F32, [0, 0, 0, 1])]


def _flat(parts: Floats, like: Floats, width: int) -> Floats:
    """As [n, width], with a row for each of `like`."""
    if parts.ndim < like.ndim:
        parts = np.broadcast_to(parts, (*like.shape[:-1], width))
    return np.asarray(parts, np.float32).reshape(-1, width)


@kernel
def _slerp(starts: Array, ends: Array, amount: Value, result: Array) -> None:
    for row in each(result.shape[0]):
        start, end = (vector(F32, [parts[row, n] for n in range(4)]) for parts in (starts, ends))
        result.row(row, 4).store(slerp_value(start, end, amount.to(F32)))


@kernel
def _compose(translations: Array, rotations: Array, scales: Array, parents: Array, rows: Array) -> None:
    for root in each(0, rotations.shape[0], parents.shape[0]):
        for node in each(parents.shape[0]):
            at, parent = root + node, parents[node]
            translation, scale = ([parts[at, n] for n in range(3)] for parts in (translations, scales))
            own = local_rows(translation, vector(F32, [rotations[at, n] for n in range(4)]), scale)
            for n, row in enumerate(own):
                rows.row(4 * at + n, 4).store(row)
            with when(parent >= 0):
                for n in range(3):
                    above = rows.row(4 * (root + parent) + n, 4).load()
                    a, b, c, d = (row * above.lane(column) for column, row in enumerate(own))
                    rows.row(4 * at + n, 4).store(a + b + c + d)
