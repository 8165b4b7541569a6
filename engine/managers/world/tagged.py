"""Turns a game's values into JSON's and back. What JSON lacks becomes a dict of one tag, as in {"tuple": [1, 2]}."""

from __future__ import annotations

import dataclasses
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import lru_cache, reduce
from operator import or_
from typing import Any

import numpy as np
from pyglm import glm

from engine.base.errors import EngineError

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
    if isinstance(value, Enum) and value.name is not None:
        return {"enum": [kind.__module__, kind.__qualname__, value.name]}
    if _is_game_dataclass(kind):
        fields = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
        return {"dataclass": [kind.__module__, kind.__qualname__, encode(fields, other, depth + 1)]}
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
    if tag == "enum":  # a combination of flags is named "A|B"
        members = _find_class(*content[:2], Enum).__members__
        return reduce(or_, (members[name] for name in content[2].split("|")))
    if tag == "dataclass":
        return _rebuild(_find_class(*content[:2], object), content[2])
    return {"float": float, "dict": dict, **_COLLECTIONS}[tag](content)


def _is_game_dataclass(kind: type) -> bool:
    package = str(kind.__module__).partition(".")[0]
    return "__dataclass_fields__" in vars(kind) and package != "engine" and package not in sys.stdlib_module_names


@lru_cache(maxsize=64)
def _find_class(module: str, qualname: str, base: type) -> Any:
    """Among the classes that exist, so nothing is imported. A script's module may have another name in this run."""
    found = [kind for kind in _subclasses(base) if kind.__qualname__ == qualname]
    found = [kind for kind in found if base is Enum or _is_game_dataclass(kind)]
    if in_module := [kind for kind in found if kind.__module__ == module]:
        return in_module[-1]
    if len(set(found)) != 1:
        raise EngineError(f"the snapshot holds a {module}.{qualname}, which is not defined; import it")
    return found[0]


def _subclasses(base: type) -> Iterator[type]:
    kinds: list[type] = type.__subclasses__(base)
    for kind in kinds:
        yield kind
        yield from _subclasses(kind)


def _rebuild(kind: Any, saved: dict[str, Any]) -> object:
    """It runs no `__init__`. A field that was added since has its default, and one that was removed is an error."""
    value, fields = object.__new__(kind), {field.name: field for field in dataclasses.fields(kind)}
    if unknown := saved.keys() - fields.keys():
        raise ValueError(f"{kind.__qualname__} has no field {min(unknown)!r}")
    for name, field in fields.items():
        if name in saved or field.default is not dataclasses.MISSING:
            object.__setattr__(value, name, saved.get(name, field.default))
        elif field.default_factory is not dataclasses.MISSING:
            object.__setattr__(value, name, field.default_factory())
        else:
            raise ValueError(f"it lacks the field {name!r} of {kind.__qualname__}, which has no default")
    return value
