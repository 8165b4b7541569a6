"""Turns a game's values into JSON's and back. What JSON lacks becomes a dict of one tag, as in {"tuple": [1, 2]}."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pyglm import glm

_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_VECTORS: dict[str, type] = {"vec2": glm.vec2, "vec3": glm.vec3, "vec4": glm.vec4, "quat": glm.quat}
_MAX_DEPTH = 20


class NotPlainError(Exception):
    """A value is, or holds, something that cannot be stored."""


def encode(value: Any, other: Callable[[Any], dict[str, Any]], depth: int = 0) -> Any:
    """`other` tags a value of any other type, or raises `NotPlainError`."""
    kind = type(value)
    if isinstance(value, np.generic):
        return encode(value.item(), other)
    if kind is float and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or kind in (bool, int, float, str):
        return value
    if depth > _MAX_DEPTH:  # it may hold itself
        raise NotPlainError
    if kind is list:
        return [encode(each, other, depth + 1) for each in value]
    if kind is dict:
        return {"dict": [[encode(part, other, depth + 1) for part in item] for item in value.items()]}
    if kind in _COLLECTIONS.values() or kind in _VECTORS.values():
        parts = [encode(each, other, depth + 1) for each in value]
        return {kind.__name__: sorted(parts, key=repr) if isinstance(value, set | frozenset) else parts}
    if kind is np.ndarray and value.dtype.kind in "biuf":
        return {"array": [value.dtype.str, list(value.shape), encode(value.ravel().tolist(), other)]}
    return other(value)


def decode(value: Any, others: Mapping[str, Callable[[Any], object]]) -> Any:
    if isinstance(value, list):
        return [decode(each, others) for each in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag in others:
        return others[tag](content)
    content = decode(content, others)
    if tag in _VECTORS:
        return _VECTORS[tag](*content)
    if tag == "array":
        return np.array(content[2], content[0]).reshape(content[1])
    return {"float": float, "dict": dict, **_COLLECTIONS}[tag](content)
