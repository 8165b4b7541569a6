"""A hash of simulation state that is the same in every process and on every machine."""

import dataclasses
import hashlib
import sys
from array import array
from collections import deque
from collections.abc import Callable, Collection, Mapping, Set
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache
from itertools import chain
from marshal import dumps
from numbers import Number
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from engine.base.lifetime import Freed

_PLAIN = frozenset((type(None), bool, int, float, str, bytes))
_NUMBERS = frozenset((bool, int, float))
_LONG = 32
_TUPLE = frozenset((tuple,))
_NEUTRAL_BASES = ("object", "ABC", "Generic", "Protocol", "SimpleNamespace")

_Refer = Callable[[Any], object]


class StateHash:
    """Covers numbers, strings, arrays, pyglm values, containers, dataclasses, structs and a game's own objects.

    Of an object it takes `hashed_state()`, or else the attributes with no leading underscore. It passes over
    functions, and over other objects of the engine and of the standard library.
    """

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, *values: object) -> None:
        self._hash.update(_Graph().encode(values))

    def hexdigest(self) -> str:
        return self._hash.hexdigest()[:32]


class _Graph:
    """Encodes each container or object once, with no recursion, so that cycles and long chains are cheap."""

    def __init__(self) -> None:
        self._numbers: dict[int, tuple[int]] = {}  # by id
        self._nodes: list[Any] = []  # also keeps temporaries alive, so that no id is used twice
        self._unordered: list[Any] = []
        self._labels: dict[int, bytes] = {}

    def encode(self, root: object) -> bytes:
        self._number(root)
        ordered, sets = [], []
        for node in self._nodes:  # breadth first: the list grows meanwhile
            if _converter(type(node))[0] is _set and not all(map(_is_value, node)):
                sets.append(node)
            else:
                ordered.append(_encode(node, self._number))
        # A set's order differs between processes, so what only a set leads to gets no number, and is sorted instead.
        ordered += [_encode(node, self._label) for node in sets]
        unordered = [_encode(node, self._label) for node in self._unordered]
        return b"".join(ordered + sorted(unordered))

    def _number(self, node: object) -> object:
        if (number := self._numbers.get(id(node))) is None:
            number = self._numbers[id(node)] = (len(self._nodes),)
            self._nodes.append(node)
        return [number]

    def _label(self, node: object) -> object:
        if (number := self._numbers.get(id(node))) is not None:
            return [number]
        if id(node) not in self._labels:
            self._unordered.append(node)
            shallow = _encode(node, lambda child: self._numbers.get(id(child)))
            self._labels[id(node)] = hashlib.sha256(shallow).digest()
        return [self._labels[id(node)]]


def _dumps(value: Any) -> bytes:
    return dumps(value, 2)  # later versions of the format depend on reference counts and interning


def _encode(node: object, refer: _Refer) -> bytes:
    return _dumps(_converter(type(node))[0](node, refer))


def _item(value: object, refer: _Refer) -> object:
    """A value as `marshal` takes it, or else `refer`'s name for it."""
    convert, is_node = _converter(type(value))
    return refer(value) if is_node and not _is_plain_tuple(value) else convert(value, refer)


def _is_plain_tuple(value: object) -> bool:
    return isinstance(value, tuple) and _PLAIN.issuperset(map(type, value))


def _is_value(value: object) -> bool:
    return not _converter(type(value))[1] or _is_plain_tuple(value)


def _list(values: Collection[Any], refer: _Refer) -> object:
    return (len(values) >= _LONG and _packed_numbers(values)) or _sequence(values, refer)


def _sequence(values: Collection[Any], refer: _Refer) -> tuple[object, ...]:
    kinds = set(map(type, values))
    if kinds <= _PLAIN or (kinds == _TUPLE and _PLAIN.issuperset(map(type, chain.from_iterable(values)))):
        return tuple(values)
    return tuple([each if type(each) in _PLAIN else _item(each, refer) for each in values])


def _packed_numbers(values: Collection[Any]) -> bytes | None:
    """A row of a grid, say. Adding its items up tells that all are numbers, much sooner than their types do."""
    with suppress(TypeError, ValueError, OverflowError, RecursionError):
        if type(next(iter(values))) in _NUMBERS:
            packed = msgspec.msgpack.encode(values)  # first, since it refuses arrays and most of a game's objects
            return packed if type(sum(values)) in _NUMBERS else None
    return None


def _set(values: Set[Any], refer: _Refer) -> object:
    return sorted(map(_dumps, _sequence(values, refer)))


def _mapping(values: Mapping[Any, Any], refer: _Refer) -> object:
    """In the order of the keys, since a dict that was filled from a set has that set's order."""
    if not (_PLAIN.issuperset(map(type, values)) or all(map(_is_value, values))):
        return refer(_Pairs(values.items()))
    items = sorted(zip(map(_dumps, _sequence(list(values), refer)), values.values(), strict=True), key=itemgetter(0))
    return [key for key, _ in items], _sequence([value for _, value in items], refer)


class _Pairs(list[tuple[Any, Any]]):
    """The items of a mapping whose keys are objects, which count as a set."""


def _array(values: Any, refer: _Refer) -> object:
    if values.dtype.hasobject:
        return values.shape, _sequence(values.ravel().tolist(), refer)
    return values.dtype.str, values.shape, values.tobytes()


def _object_reader(kind: type) -> Callable[[Any, _Refer], object]:
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    fields += getattr(kind, "__struct_fields__", ())
    members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
    slots = [name for name, member in members.items() if type(member).__name__ == "member_descriptor"]
    declared = list(dict.fromkeys(fields + [name for name in slots if name[0] != "_"]))
    # Whether a cached property has a value depends on who has looked, which may be `draw`.
    left_out = {*declared, *(name for name, member in members.items() if isinstance(member, cached_property))}
    has_dict = "__dict__" in members and _is_game_class(kind)

    def read(value: Any, refer: _Refer) -> object:
        names = [name for name in vars(value) if name[0] != "_" and name not in left_out] if has_dict else []
        values = [getattr(value, name, None) for name in declared + names]
        return kind.__name__, names, _sequence(values, refer)

    return read


def _is_game_class(kind: type) -> bool:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__ if base.__name__ not in _NEUTRAL_BASES}
    return "engine" not in packages and packages.isdisjoint(sys.stdlib_module_names)


def _choose_converter(kind: type) -> tuple[Callable[[Any, _Refer], object], bool]:
    """How to convert an instance, and whether it is a node: something that may hold others."""
    if issubclass(kind, Freed):
        return lambda value, _: ..., False
    if kind in _PLAIN:
        return lambda value, _: value, False
    if issubclass(kind, Enum):
        return lambda value, _: (kind.__name__, value._name_), False
    if issubclass(kind, np.ndarray | np.generic):
        return _array, issubclass(kind, np.ndarray)
    if kind.__module__.endswith("glm"):
        return lambda value, _: value.to_bytes(), False
    if issubclass(kind, Number | str | bytes | bytearray | range | array):
        return lambda value, _: str(value), False
    if hasattr(kind, "hashed_state") and _is_game_class(kind):
        return lambda value, refer: _item(value.hashed_state(), refer), True
    if issubclass(kind, Set | _Pairs):
        return _set, True
    if issubclass(kind, list | tuple | deque) or (kind.__module__.startswith("pygame") and hasattr(kind, "__len__")):
        return _list, True
    if issubclass(kind, Mapping):
        return _mapping, True
    if dataclasses.is_dataclass(kind) or issubclass(kind, Struct) or _is_game_class(kind):
        return _object_reader(kind), True
    return lambda value, _: ..., False


_converter: Callable[[type], tuple[Callable[[Any, _Refer], object], bool]] = lru_cache(1024)(_choose_converter)
