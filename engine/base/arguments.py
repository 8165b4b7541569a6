"""Checks for arguments that the engine keeps, and that would otherwise fail later, far from the game's own line."""

import reprlib
from math import isfinite
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")


def check_type(name: str, value: object, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be of the type {kind.__name__}, as in {example}, not {reprlib.repr(value)}")


def check_several(name: str, values: object) -> None:
    """A string would be taken letter by letter."""
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise TypeError(f"{name} must be a list, even of one, not {reprlib.repr(values)}")


def check_finite(name: str, value: T) -> T:
    """Return `value`, unless it is or holds NaN or infinity: a number, a pyglm value, an array, or a list of those.

    Anything else passes, such as `None` or a colour's name.
    """
    if not (isfinite(value) if isinstance(value, float) else _is_finite(value)):
        raise ValueError(f"{name} must be finite, with no NaN or infinity, not {reprlib.repr(value)}")
    return value


def check_all_finite(**values: object) -> None:
    """`check_finite` for several arguments: `check_all_finite(yaw=yaw, pitch=pitch)`."""
    for name, value in values.items():
        check_finite(name, value)


def frozen_copy(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return a read-only copy of an array that the engine keeps, so that an edit raises instead of being ignored."""
    array = check_finite(name, np.array(values))
    array.flags.writeable = False
    return array


def _is_finite(value: Any) -> bool:
    if isinstance(value, (int, str)):
        return True
    if isinstance(value, (float, np.floating)):
        return isfinite(value)
    if isinstance(value, np.ndarray):
        return value.dtype.kind != "f" or bool(np.isfinite(value).all())
    if isinstance(value, (tuple, list)) or type(value).__module__.endswith("glm"):
        try:
            return all(map(isfinite, value))
        except (TypeError, OverflowError):  # nested, or not all floats
            return all(map(_is_finite, value))
    return True
