"""Transforms in batches. Quaternions are x, y, z, w; matrices are indexed [row, column] and multiply column vectors."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]


def _rotation_terms() -> Floats:
    """A rotation matrix is a weighted sum of the 16 products of its quaternion's parts. These are the weights."""
    terms = np.zeros((4, 4, 3, 3), np.float32)
    for a, b, c in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        terms[3, 3, a, a] = terms[a, a, a, a] = 1
        terms[b, b, a, a] = terms[c, c, a, a] = -1
        terms[a, b, a, b] = terms[a, b, b, a] = 2
        terms[c, 3, b, a], terms[c, 3, a, b] = 2, -2
    return terms.reshape(16, 9)


_ROTATION_TERMS = _rotation_terms()


def compose(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Return the [..., 4, 4] matrices that scale, then rotate, then translate."""
    batch = rotations.shape[:-1]
    products = (rotations[..., :, None] * rotations[..., None, :]).reshape(*batch, 16)
    matrices = np.zeros((*batch, 4, 4), np.float32)
    matrices[..., :3, :3] = (products @ _ROTATION_TERMS).reshape(*batch, 3, 3) * scales[..., None, :]
    matrices[..., :3, 3] = translations
    matrices[..., 3, 3] = 1
    return matrices


def normalize(rotations: Floats) -> Floats:
    lengths = np.sqrt((rotations * rotations).sum(axis=-1, keepdims=True))
    result: Floats = rotations / np.maximum(lengths, np.float32(1e-20))
    return result


def slerp(start: Floats, end: Floats, amount: Floats) -> Floats:
    """Turn from `start` to `end` the short way, at an even pace. `amount` is [..., 1].

    A straight blend hurries through the middle of a wide turn. A cubic evens that out, to within a degree,
    without the sines that differ between processors.
    """
    cosine = (start * end).sum(axis=-1, keepdims=True)
    gap = 1 - np.abs(cosine)
    amount = amount + amount * (amount - 0.5) * (amount - 1) * gap * (0.64 + 0.26 * gap)
    return normalize(start * (1 - amount) + end * np.copysign(amount, cosine))


def transform_points(matrices: Floats, points: Floats) -> Floats:
    """Apply one matrix to [n, 3] points, or a matrix each."""
    result: Floats = np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3]
    return result
