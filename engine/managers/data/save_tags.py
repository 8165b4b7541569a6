"""Tags: how a save's JSON records a value's type where the declared type does not imply it.

A tag is an object with one key, which begins with "$". A game's own dict with such a key is written as "$dict" pairs.
"""

import base64
import json
import math
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID

import msgspec
import numpy as np
from pyglm import glm

from engine.base.compression import zstd
from engine.base.limits import SAVE_ARRAY_BYTES, Budget
from engine.managers.data.save_types import COLLECTIONS, MismatchError, is_vector


class _ClassKey(str):
    """Equal to "$class". Its type distinguishes it from a game's own "$class" key, even after a migration."""


CLASS = _ClassKey("$class")
MAPPINGS = (dict, Counter, OrderedDict, defaultdict)

_CONTAINERS: dict[str, type] = {kind.__name__: kind for kind in (*COLLECTIONS, *MAPPINGS)}
_FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (bool, int, float, str, list, set, dict, Counter)}
_AS_TEXT: dict[str, type] = {kind.__name__: kind for kind in (date, datetime, time, timedelta, Decimal, UUID)}
_MAX_INLINE = 32  # numbers; a larger array is compressed


class DeferredContainer(list[Any]):
    """A set's items or a dict's pairs, some of which cannot be hashed until they are instances of their classes."""

    empty: Any  # the container that they belong in


def has_class_tag(data: object) -> bool:
    return isinstance(data, dict) and CLASS in data and any(type(key) is _ClassKey for key in data)


def container_like(container: Any, items: Any) -> Any:
    """A new container like this one."""
    if isinstance(container, defaultdict):
        return defaultdict(container.default_factory, items)
    return deque(items, container.maxlen) if isinstance(container, deque) else type(container)(items)


def tag_container(container: Any, items: list[Any]) -> dict[str, Any]:
    """`items` are encoded already; for a mapping they are pairs."""
    tag = f"${type(container).__name__}"
    if isinstance(container, defaultdict):
        factory = container.default_factory
        if factory is not None and factory not in _FACTORIES.values():
            raise MismatchError(f"a defaultdict of {factory!r} cannot be saved; save a dict")
        return {tag: [getattr(factory, "__name__", None), items]}
    return {tag: [container.maxlen, items] if isinstance(container, deque) else items}


def tag_leaf(value: Any, blobs: list[str]) -> dict[str, Any]:
    """Tag a value that holds no others. Large data goes to `blobs`."""
    kind = type(value)
    if kind is np.ndarray or (isinstance(value, np.generic) and kind.__module__ == "numpy"):
        return {"$array" if kind is np.ndarray else "$scalar": _pack_array(np.asarray(value), blobs)}
    if kind in (bytes, bytearray):
        return {f"${kind.__name__}": _pack_array(np.frombuffer(value, np.uint8), blobs)}
    if is_vector(kind):
        return {f"${kind.__name__}": value.to_list()}
    if kind is complex:
        return {"$complex": [value.real, value.imag]}
    if kind in _AS_TEXT.values():
        return {f"${kind.__name__}": msgspec.to_builtins(value)}
    raise MismatchError(f"a {kind.__name__} cannot be saved; use dataclasses, numbers, strings, containers and arrays")


def escape(data: Any) -> Any:
    """Escape the "$" keys of untagged JSON, as in format 1, so that they are not read as tags."""

    def escaped(members: dict[str, Any]) -> dict[str, Any]:
        return {"$dict": [*map(list, members.items())]} if any(key[:1] == "$" for key in members) else members

    return json.loads(text, object_hook=escaped) if '"$' in (text := json.dumps(data)) else data


def untag(data: Any, blobs: list[str], path: Path) -> Any:
    """Turn each tag into its value. An instance of a game's class stays a dict, with the class's name under `CLASS`."""
    budget = Budget(path)

    def untagged(members: dict[str, Any]) -> Any:
        if CLASS in members:
            return {CLASS: members.pop(CLASS)} | members
        if len(members) != 1 or not (tag := next(iter(members))).startswith("$"):
            return members
        try:
            return _decode_tag(tag[1:], members[tag], blobs, budget)
        except (ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError, zstd.ZstdError):
            raise MismatchError(f"holds a {tag!r} that is not valid") from None

    return json.loads(text, object_hook=untagged) if '"$' in (text := json.dumps(data)) else data


def make_array(numbers: Any, dtype: Any) -> np.ndarray[Any, Any]:
    """Raises `ArithmeticError` for a number that is too large for `dtype`."""
    with np.errstate(all="raise", under="ignore"):
        return np.array(numbers, dtype)


def make_vector(kind: type, numbers: Any) -> Any:
    like = _default_array(kind)
    is_floats = type(numbers) is list and like.dtype.kind == "f" and like.shape == (len(numbers),)
    if is_floats and all(type(each) is float and -3e38 < each < 3e38 for each in numbers):  # needs no checks by NumPy
        return kind(*numbers)
    if (array := make_array(numbers, like.dtype)).shape != like.shape:
        raise ValueError(f"expected {'x'.join(map(str, like.shape))} numbers")
    return kind(*array.ravel().tolist())


@cache
def _default_array(kind: type) -> np.ndarray[Any, Any]:
    return np.array(kind().to_list(), np.asarray(kind()).dtype)


def _decode_tag(name: str, content: Any, blobs: list[str], budget: Budget) -> Any:
    if name in _CONTAINERS:
        return _container(_CONTAINERS[name], content)
    if name in ("array", "scalar", "bytes", "bytearray"):
        array = _unpack_array(content, blobs, budget)
        if name == "scalar":
            return array.reshape(())[()]
        return array if name == "array" else bytes(array.data) if name == "bytes" else bytearray(array.data)
    if name == "complex":
        return complex(*content)
    if name in _AS_TEXT:
        return msgspec.convert(content, _AS_TEXT[name])
    if not is_vector(kind := getattr(glm, name)):
        raise ValueError(name)
    return make_vector(kind, content)


def _container(kind: type, content: Any) -> Any:
    setting, items = content if kind in (deque, defaultdict) else (None, content)
    if type(items) is not list or (
        kind in MAPPINGS and any(type(pair) is not list or len(pair) != 2 for pair in items)
    ):
        raise ValueError(items)
    empty = deque(maxlen=setting) if kind is deque else kind() if setting is None else kind(_FACTORIES[setting])
    try:
        return container_like(empty, dict(items) if kind in MAPPINGS else items)
    except TypeError:
        deferred = DeferredContainer(items)
        deferred.empty = empty
        return deferred


def _pack_array(array: np.ndarray[Any, Any], blobs: list[str]) -> list[Any]:
    dtype = array.dtype
    if dtype.hasobject or not dtype.itemsize:
        raise MismatchError(f"an array of {dtype} cannot be saved; use a list")
    head = [np.lib.format.dtype_to_descr(dtype), list(array.shape)]
    if array.size <= _MAX_INLINE and dtype.kind in "biuf" and dtype.itemsize <= 8:
        return [*head, array.ravel().tolist()]
    blobs.append(
        base64.b64encode(zstd.compress(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, 1)).decode()
    )
    return [*head, len(blobs) - 1]


def _unpack_array(content: Any, blobs: list[str], budget: Budget) -> np.ndarray[Any, Any]:
    description, shape, values = content
    dtype = np.lib.format.descr_to_dtype(description)
    if dtype.hasobject or not all(type(side) is int and side >= 0 for side in shape):
        raise ValueError(content)
    budget.spend(size := math.prod(shape) * dtype.itemsize, SAVE_ARRAY_BYTES)
    if isinstance(values, list) and dtype.kind in "biuf":
        return make_array(values, dtype).reshape(shape)
    data = zstd.ZstdDecompressor().decompress(base64.b64decode(blobs[values]), size + 1)
    return np.frombuffer(bytearray(data), dtype).reshape(shape)
