"""Folds away the helper nodes into which Assimp splits an FBX node's pivots and pre-rotation.

A rig then has the joints that its artist made, and a clip from another file fits it by their names.
"""

from typing import NamedTuple

import numpy as np

from engine.base.arrays import Doubles, unit
from engine.content.gltf.nodes import decompose

HELPER = "_$AssimpFbx$_"
"""In a helper's name, after its node's."""

_RATE = 30  # keys a second; a turn about a pivot moves the node along an arc
_MOST_KEYS = 1 << 16


class Curve(NamedTuple):
    times: Doubles
    values: Doubles

    def at(self, times: Doubles) -> Doubles:
        return np.column_stack([np.interp(times, self.times, axis) for axis in self.values.T])


Motion = tuple[Curve, Curve, Curve]
"""Translation, rotation as x, y, z, w, and scale."""


def still(matrix: Doubles) -> Motion:
    translation, rotation, scale = (
        Curve(np.zeros(1), np.array([part])) for part in decompose(matrix.T.ravel().tolist())
    )
    return translation, rotation, scale


def combine(chain: list[Motion]) -> Motion:
    """The one motion that equals a parent's, its child's and so on."""
    times = np.concatenate(
        [curve.times for motion in chain for curve in motion if len(curve.times) > 1] or [np.zeros(1)]
    )
    first, last = times.min(), times.max()
    times = np.sort(
        np.concatenate([times, np.linspace(first, last, min(round((last - first) * _RATE), _MOST_KEYS) + 1)])
    )
    times = times[np.diff(times, prepend=-np.inf) > 1e-4]
    translation, rotation, scale = np.zeros((len(times), 3)), np.tile([0.0, 0, 0, 1], (len(times), 1)), np.ones(3)
    for moves, turns, scales in chain:
        translation = translation + _rotated(rotation, scale * moves.at(times))
        rotation = _product(rotation, _slerped(turns, times))
        scale = scale * scales.at(times)
    return Curve(times, translation), Curve(times, rotation), Curve(times, scale)


def _slerped(curve: Curve, times: Doubles) -> Doubles:
    places = np.interp(times, curve.times, np.arange(len(curve.times)))
    before = places.astype(np.intp)
    start, end = curve.values[before], curve.values[(before + 1).clip(max=len(curve.times) - 1)]
    cosine = (start * end).sum(axis=1, keepdims=True)
    angle, share = np.arccos(np.abs(cosine).clip(max=1 - 1e-12)), (places - before)[:, None]
    blended = start * np.sin((1 - share) * angle) + end * np.copysign(np.sin(share * angle), cosine)
    return unit(blended, (0, 0, 0, 1)).astype(np.float64)


def _product(first: Doubles, second: Doubles) -> Doubles:
    (a, aw), (b, bw) = ((each[:, :3], each[:, 3:]) for each in (first, second))
    return np.hstack([aw * b + bw * a + np.cross(a, b), aw * bw - (a * b).sum(axis=1, keepdims=True)])


def _rotated(rotations: Doubles, vectors: Doubles) -> Doubles:
    twice = 2 * np.cross(rotations[:, :3], vectors)
    return np.asarray(vectors + rotations[:, 3:] * twice + np.cross(rotations[:, :3], twice))
