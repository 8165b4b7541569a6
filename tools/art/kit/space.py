"""Vectors, rotations and ramps."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = Sequence[float] | Array

X, Y, Z = np.eye(3)


def array(values: object) -> Array:
    return np.array(values, dtype=np.float64)


def unit(vectors: ArrayLike) -> Array:
    """Vectors along the last axis, scaled to length 1. A zero vector stays zero."""
    values = array(vectors)
    return array(values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-12))


def about(axis: Vector, degrees: float) -> Array:
    """The matrix of a right-handed turn about an axis."""
    cross = np.cross(np.eye(3), unit(axis))
    angle = np.radians(degrees)
    return array(np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)


def euler(pitch: float = 0, yaw: float = 0, roll: float = 0) -> Array:
    """Roll leans a creature to its right, then pitch bows it, then yaw turns it to its left."""
    return about(Y, yaw) @ about(X, pitch) @ about(Z, roll)


def between(start: Vector, end: Vector) -> Array:
    """The shortest turn that takes one direction to another."""
    axis = np.cross(start, end)
    return about(axis, np.degrees(np.arctan2(np.linalg.norm(axis), np.dot(start, end))))


def ramp(values: ArrayLike, start: float, end: float) -> Array:
    """0 at `start` and 1 at `end`, eased in between and level beyond. `start` may be the greater."""
    t = np.clip((array(values) - start) / (end - start), 0, 1)
    return array(t * t * (3 - 2 * t))


def mix(a: ArrayLike, b: ArrayLike, share: ArrayLike) -> Array:
    return array(a) + (array(b) - array(a)) * array(share)
