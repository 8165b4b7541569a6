"""Argument types of the draw list, and their conversion to arrays."""

from collections.abc import Sequence
from functools import lru_cache
from math import isfinite
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.arrays import Floats, Points
from engine.base.color import check_scale, decode_srgb, parse_color, rgba

Vector: TypeAlias = "glm.vec3 | Sequence[float] | NDArray[Any]"
Matrix: TypeAlias = "glm.mat4 | Sequence[Sequence[float]] | NDArray[Any]"
Color: TypeAlias = str | Sequence[float]
"""A CSS name such as "gold", hex such as "#39f" or "#3399ff80", or red, green, blue and perhaps alpha: sRGB, 0 to 1."""

WHITE = (1.0, 1.0, 1.0)

_FEW = 24
_PLAIN_NUMBERS = frozenset((int, float))


def finite_floats(values: ArrayLike, name: str) -> Floats:
    """Convert to float32, and refuse NaN and infinity."""
    array = np.asarray(values, np.float32)
    # Both are several times quicker than np.isfinite(array).all(), which the draw list would call on every argument.
    flat = array.ravel("K")
    if not isfinite(sum(flat.tolist()) if len(flat) <= _FEW else np.vdot(flat, flat)):
        check_finite(name, array)
    return array


def points(values: ArrayLike, name: str) -> Floats:
    """Return `values` as [n, 3]. One point counts as a batch of one."""
    array = finite_floats(values, name)
    if array.ndim == 2 and array.shape[1] == 3:
        return array
    if array.size and (array.shape[-1:] != (3,) or array.ndim > 2):
        raise ValueError(f"{name} must have the shape [n, 3], not {list(array.shape)}")
    return array.reshape(-1, 3)


def copied_points(values: Points, name: str) -> Floats:
    """`points`, for an argument that is usually one vector, which the game may change before the frame is drawn."""
    return points(np.array(values, np.float32, ndmin=2), name)


def broadcast(values: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    """Broadcast `values`, given once or per instance, to `shape`."""
    array = finite_floats(values, name)
    if array.shape == shape:
        return array
    try:
        filled = np.empty(shape, np.float32)
        filled[...] = array  # for the usual few hundred, several times quicker than broadcast_to
        return filled
    except ValueError:
        raise ValueError(f"{name} must have the shape {list(shape)}, not {list(array.shape)}") from None


def one_or_each(values: Any, shape: tuple[int, ...], name: str, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Like `broadcast`, but a single value is not repeated: the first axis then has length 1."""
    if type(values) is float:
        if len(shape) == 1 and dtype is np.float32:
            return _single(values, name)
    elif type(values) is tuple and shape[1:] == (len(values),) and _PLAIN_NUMBERS.issuperset(map(type, values)):
        return _single(values, name)
    array = finite_floats(values, name) if dtype is np.float32 else np.asarray(values, dtype)
    if array.shape == shape:
        return array
    return array[None] if array.shape == shape[1:] else broadcast(array, shape, name).astype(dtype)


def colors_of(colors: ArrayLike, count: int, name: str) -> Floats:
    """One colour or `count` of them, as rows of three numbers or of four."""
    if isinstance(colors, tuple) and 3 <= len(colors) <= 4 and _PLAIN_NUMBERS.issuperset(map(type, colors)):
        return _single_color(colors, name)
    array = as_colors(colors)
    return one_or_each(array, (count, array.shape[-1]), name)


@lru_cache(maxsize=256)
def _single(value: float | tuple[float, ...], name: str) -> Floats:
    """A batch of one. Most sizes and colours are constants, which need not be converted again on every frame."""
    array = finite_floats(value, name)[None]
    array.flags.writeable = False
    return array


@lru_cache(maxsize=256)
def _single_color(color: tuple[float, ...], name: str) -> Floats:
    check_scale(color)
    return _single(color, name)


def to_linear(colors: ArrayLike) -> Floats:
    """Decode sRGB colours to linear. Alpha is unchanged."""
    result = np.array(_numbers(colors), np.float32)
    result[..., :3] = decode_srgb(result[..., :3])
    return result


def sample_grid(grid: NDArray[Any], uv: NDArray[Any]) -> Floats:
    """Sample a [z, x, channels] grid bilinearly, with clamping."""
    last = np.array(grid.shape[1::-1]) - 1
    place = np.clip(uv * (last + 1) - 0.5, 0, last)
    low = place.astype(np.intp)
    (x0, z0), (x1, z1), part = low.T, np.minimum(low + 1, last).T, place - low
    near = grid[z0, x0] * (1 - part[:, :1]) + grid[z0, x1] * part[:, :1]
    far = grid[z1, x0] * (1 - part[:, :1]) + grid[z1, x1] * part[:, :1]
    return np.asarray(near * (1 - part[:, 1:]) + far * part[:, 1:], np.float32)


def as_colors(colors: ArrayLike) -> Floats:
    array = np.asarray(_numbers(colors), np.float32)
    if array.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"a colour has 3 or 4 numbers, but these have the shape {list(array.shape)}")
    if array.ndim == 1:  # searching a batch would cost every frame
        check_scale(array.tolist())
    return array


def _numbers(colors: ArrayLike) -> ArrayLike:
    """With any names replaced."""
    if isinstance(colors, str):
        return parse_color(colors)
    if isinstance(colors, (list, tuple)) and str in map(type, colors):
        return [rgba(each) for each in colors]
    return colors


def as_color(color: Color, name: str) -> Sequence[float]:
    """One colour. A tuple skips NumPy, which takes several times as long."""
    if type(color) is tuple and 3 <= len(color) <= 4:
        check_scale(color)
        return color
    single: list[float] = colors_of(color, 1, name).tolist()[0]
    return single


def as_matrix(transform: Matrix) -> glm.mat4:
    """As pyglm's type. One that has it already is not copied."""
    if type(transform) is glm.mat4 and isfinite(glm.determinant(transform)):
        return transform
    rows = finite_floats(np.array(transform, np.float32), "transform")
    if rows.shape != (4, 4):
        remedy = "glm.translate((x, y, z)) makes one"
        raise ValueError(f"transform must be a 4 x 4 matrix, not of the shape {list(rows.shape)}; {remedy}")
    return glm.mat4.from_bytes(rows.T.tobytes())
