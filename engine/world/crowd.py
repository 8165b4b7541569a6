"""Steering for many bodies at once. Points and directions are `[n, 2]` arrays of x and z.

Only arithmetic and square roots are used here, since those give the same bits on every processor.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

_TINY = 1e-6
# Bodies piled on one spot would otherwise cost the square of their number.
_MOST_NEIGHBOURS = 24


def lengths(vectors: Floats) -> Floats:
    x, z = vectors.T
    result: Floats = np.sqrt(x * x + z * z)
    return result


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.maximum(lengths(vectors), _TINY)[:, None])


def turn_towards(facings: Floats, wanted: Floats, share: float) -> Floats:
    """Turn unit vectors part of the way to the `wanted` ones. Where that is zero, they stay."""
    (x, z), (wanted_x, wanted_z) = facings.T, wanted.T
    # Blending with the exact opposite would never turn, so whoever must turn round aims sideways first.
    behind = x * wanted_x + z * wanted_z < 0
    side = np.copysign(np.float32(1), z * wanted_x - x * wanted_z)
    aim = np.array([np.where(behind, z * side, wanted_x), np.where(behind, -x * side, wanted_z)]).T
    return unit(facings + aim * np.float32(share))


def nearby_pairs(points: Floats, reach: float) -> tuple[Indices, Indices]:
    """Return the two indices of each pair that may lie within `reach`, each pair once."""
    cells = np.floor(points / np.float32(reach)).astype(np.int64)
    cells -= cells.min(axis=0)
    stride = int(cells[:, 1].max()) + 2  # a spare row keeps the ends of two columns apart
    keys = cells[:, 0] * stride + cells[:, 1]
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    # Sorted by cell, the half of a body's neighbours that come after it are two runs:
    # the rest of its cell with the one above, and the three cells beside those.
    ranks = np.arange(len(keys))
    starts = np.concatenate([ranks + 1, np.searchsorted(keys, keys + stride - 1)])
    ends = np.searchsorted(keys, np.concatenate([keys + 1, keys + stride + 1]), side="right")
    counts = np.minimum(ends - starts, _MOST_NEIGHBOURS)
    first = np.repeat(np.tile(order, 2), counts)
    second = order[np.arange(len(first)) + np.repeat(starts - (np.cumsum(counts) - counts), counts)]
    return first, second


def separation(points: Floats, radii: Floats) -> Floats:
    """Return for each body the move that undoes its overlaps. Of two bodies, the smaller gives way more."""
    moves = np.zeros_like(points)
    if len(points) < 2 or not radii.any():
        return moves
    first, second = nearby_pairs(points, 2 * float(radii.max()))
    x, z = points.T
    dx, dz, touching = x[first] - x[second], z[first] - z[second], radii[first] + radii[second]
    overlap = np.flatnonzero(dx * dx + dz * dz < touching * touching)
    first, second, touching = first[overlap], second[overlap], touching[overlap]
    apart = np.array([dx[overlap], dz[overlap]]).T
    distance = lengths(apart)
    # Bodies on the very same spot part in directions that their indices pick.
    same = np.flatnonzero(distance < _TINY)
    apart[same] = np.array([first[same] * 5 % 7 - 3.25, second[same] * 7 % 11 - 5.25]).T
    push = unit(apart) * (touching - distance)[:, None]
    first_area, second_area = radii[first] * radii[first], radii[second] * radii[second]
    share = second_area / (first_area + second_area)
    for axis in range(2):
        moves[:, axis] = np.bincount(first, push[:, axis] * share, len(points))
        moves[:, axis] -= np.bincount(second, push[:, axis] * (1 - share), len(points))
    # Many pushes from one side add up to more than any one overlap needs.
    return unit(moves) * np.minimum(lengths(moves), radii)[:, None]
