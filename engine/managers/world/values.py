"""Checks and converts what games pass for places, rotations and colours, singly and in batches."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterable, Sequence, Sized
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from engine.base.arrays import Floats, unit
from engine.base.color import check_scale, parse_color
from engine.world.hierarchy import xyzw
from engine.world.solids import FARTHEST, Triple

Rotation: TypeAlias = glm.quat | Sequence[float]
"""A quaternion, its four numbers as x, y, z, w, or three angles in radians: pitch, yaw and roll."""
ColorLike: TypeAlias = str | Iterable[float]
"""A CSS name such as "gold", hex such as "#39f" or "#3399ff80", or three or four numbers from 0 to 1."""

RIGHT, UP, FORWARD = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_SINE = [(-1) ** n / math.factorial(2 * n + 1) for n in range(6, -1, -1)]
_COSINE = [(-1) ** n / math.factorial(2 * n) for n in range(6, -1, -1)]


def number(name: str, value: Any, low: float = -FARTHEST, high: float = FARTHEST) -> float:
    if type(value) not in (float, int) and (not hasattr(value, "__float__") or np.ndim(value)):
        raise TypeError(f"{name} must be a number, not {reprlib.repr(value)}")
    if not (low <= value <= high and abs(value) < FARTHEST):
        raise ValueError(f"{name} must be a finite number from {low:g} to {high:g}, not {value}")
    return float(value)


def vector(name: str, value: Any) -> Triple:
    try:
        x, y, z = value
        if -FARTHEST < x < FARTHEST and -FARTHEST < y < FARTHEST and -FARTHEST < z < FARTHEST:
            return float(x), float(y), float(z)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be three numbers (x, y, z), not {reprlib.repr(value)}") from None
    raise ValueError(f"{name} must be finite and under {FARTHEST:g}, not {x, y, z}; was a zero vector normalised?")


def direction(name: str, value: Any) -> glm.vec3:
    given = glm.dvec3(vector(name, value))
    if not glm.length(given):
        raise ValueError(f"{name} has the length 0, so it points nowhere")
    return glm.vec3(glm.normalize(given))


def size(name: str, value: Any) -> Triple:
    """One number for all axes, or three."""
    return vector(name, value) if type(value) not in (float, int) and np.iterable(value) else (number(name, value),) * 3


def rotation(value: Any) -> glm.quat:
    parts = xyzw(value) if isinstance(value, glm.quat | glm.dquat) else value
    if not isinstance(parts, Sized) or len(parts) not in (3, 4):
        raise TypeError(f"a rotation is a glm.quat or (pitch, yaw, roll) in radians, not {reprlib.repr(value)}")
    numbers = [number("each part of a rotation", part) for part in cast(Any, parts)]
    if len(numbers) == 3:
        return from_angles(*numbers)
    if not (length := math.hypot(*numbers)):
        raise ValueError("a rotation's quaternion has the length 0; glm.quat() is the one that does not turn")
    x, y, z, w = numbers if abs(length - 1) < 1e-6 else (part / length for part in numbers)
    return glm.quat(w, x, y, z)


def from_angles(pitch: float, yaw: float, roll: float) -> glm.quat:
    return glm.angleAxis(yaw, UP) * glm.angleAxis(pitch, RIGHT) * glm.angleAxis(roll, FORWARD)


def to_angles(turn: glm.quat) -> Triple:
    """Pitch, yaw and roll. In gimbal lock, looking straight up or down, roll is 0."""
    right, up, forward = glm.mat3_cast(turn)
    level = math.hypot(forward.x, forward.z)
    pitch = math.atan2(-forward.y, level)
    if level < 1e-4:
        return pitch, math.atan2(-right.z, right.x), 0.0
    return pitch + 0.0, math.atan2(forward.x, forward.z), math.atan2(right.y, up.y)


def color(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        return parse_color(value)
    if not isinstance(value, Sized) or len(value) not in (3, 4):
        raise TypeError(f'a colour is a name, hex as in "#39f", or 3 or 4 numbers, not {reprlib.repr(value)}')
    parts = [number("each part of a colour", part, 0) for part in cast(Any, value)]
    check_scale(parts)
    return (*parts, 1.0)[:4]


# Batches. Each takes one value for all, or `count` of them, and returns what NumPy can assign to `count` rows.


def batch(name: str, values: Any, *shapes: tuple[int, ...]) -> Floats:
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(values, np.float32)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an array of numbers, not {reprlib.repr(values)}") from None
    if array.shape not in shapes:
        wanted = " or ".join(str(list(shape)) for shape in shapes if shape)
        raise ValueError(f"{name} must have the shape {wanted}, not {list(array.shape)}")
    if not np.abs(array).max(initial=0) < FARTHEST:
        first = np.argwhere(~(np.abs(array) < FARTHEST))[0].tolist()
        raise ValueError(f"{name} must be finite and under {FARTHEST:g}, but at {first} is {array[tuple(first)]}")
    return array


def vectors(name: str, values: Any, count: int) -> Floats:
    return batch(name, values, (count, 3), (3,))


def points(name: str, values: Any) -> Floats:
    """Any number of them, as [n, 3]."""
    values = list(values) if np.iterable(values) and not isinstance(values, np.ndarray) else values
    count = len(values) if isinstance(values, Sized) else 1
    return batch(name, values, (count, 3), (3,), (0,)).reshape(-1, 3)


def sizes(values: Any, count: int) -> Floats:
    """Three numbers are one scale for all, as in `spawn`, even if there are three members."""
    array = batch("scales", values, (count, 3), (count,), (count, 1), (3,), ())
    return array[:, None] if array.ndim == 1 and len(array) != 3 else array


def rotations(values: Any, count: int) -> Floats:
    if isinstance(values, glm.quat | glm.dquat) or not np.iterable(values):
        values = xyzw(rotation(values))
    elif not isinstance(values, np.ndarray):  # NumPy would read a glm.quat with w first
        values = [xyzw(each) if isinstance(each, glm.quat | glm.dquat) else each for each in values]
    array = batch("rotations", values, (count, 4), (count, 3), (4,), (3,))
    if array.ndim == 1:
        return np.array(xyzw(rotation(array)), np.float32)
    if array.shape[1] == 3:
        (_, sp, _, cp), (_, sy, _, cy), (_, sr, _, cr) = (from_yaws(angles, count).T for angles in array.T)
        x, y = cy * sp * cr + sy * cp * sr, sy * cp * cr - cy * sp * sr
        array = np.column_stack([x, y, cy * cp * sr - sy * sp * cr, cy * cp * cr + sy * sp * sr])
    if not array.any(axis=1).all():
        raise ValueError("a rotation's quaternion has the length 0; (0, 0, 0, 1) is the one that does not turn")
    return unit(array)


def from_yaws(values: ArrayLike, count: int) -> Floats:
    """By Taylor series, since NumPy's sine differs between processors."""
    halves = batch("yaws", values, (count,), ()).astype(np.float64) / 2
    halves -= np.pi * np.rint(halves / np.pi)
    result = np.zeros((*halves.shape, 4), np.float32)
    result[..., 1], result[..., 3] = halves * np.polyval(_SINE, halves * halves), np.polyval(_COSINE, halves * halves)
    return result


def colors(values: Any, count: int) -> Floats:
    if isinstance(values, str):
        values = color(values)
    elif np.iterable(values) and not isinstance(values, np.ndarray) and any(isinstance(each, str) for each in values):
        values = [color(each) for each in values]
    array = batch("colors", values, (count, 4), (count, 3), (4,), (3,))
    result = np.ones((*array.shape[:-1], 4), np.float32)
    result[..., : array.shape[-1]] = array
    if array.size:
        for row in {int(result.argmin()) // 4, int(result.argmax()) // 4}:
            color(result.reshape(-1, 4)[row].tolist())
    return result
