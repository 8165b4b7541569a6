"""A save's type hints, reduced to the forms that the encoder and the decoder tell apart."""

from __future__ import annotations

import dataclasses
import re
import reprlib
import typing
from collections import abc, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache
from itertools import repeat
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

Form = Literal["any", "union", "literal", "enum", "record", "mapping", "collection", "array", "vector", "leaf"]

JSON_SCALARS = frozenset({NoneType, bool, int, float, str})
COLLECTIONS = (list, set, tuple, frozenset, deque)

_VECTOR = re.compile(r"([dbiu]|[iu]\d\d?)?(vec[1-4]|quat|mat[2-4]x[2-4])")
_NUMBERS: dict[type, tuple[type, ...]] = {
    bool: (bool, np.bool_),
    int: (int, np.integer),
    float: (float, int, np.floating, np.integer),
}
_MAX_PATH_DEPTH = 24


class MismatchError(Exception):
    """A value does not fit the save's type. Each container adds its step to the path as the error passes."""

    def __init__(self, cause: str, *steps: str) -> None:
        self.cause = cause
        self.steps = list(steps)  # innermost first

    def __str__(self) -> str:
        path = "".join(self.steps[::-1][:_MAX_PATH_DEPTH]).lstrip(".") + "..." * (len(self.steps) > _MAX_PATH_DEPTH)
        return f"{path}: {self.cause}" if path else self.cause


class TypeInfo:
    """One type hint. Its parts are resolved on first use, so that a type may contain itself."""

    def __init__(self, hint: Any) -> None:
        origin = get_origin(hint) or hint
        self.arguments = get_args(hint)
        is_class = isinstance(origin, type) and origin not in (Any, UnionType, Union)
        self.kind: type = origin if is_class and not getattr(origin, "_is_protocol", False) else object
        self.form: Form = "union" if origin in (Union, UnionType) else "literal" if origin is Literal else self._form()
        self.instances = (dict,) if typing.is_typeddict(self.kind) else _NUMBERS.get(self.kind, (self.kind,))
        """The classes whose instances fit."""

    def _form(self) -> Form:
        kind = self.kind
        if kind is object:
            return "any"
        if issubclass(kind, Enum):
            return "enum"
        if is_record(kind):
            return "record"
        if issubclass(kind, abc.Mapping):
            return "mapping"
        if issubclass(kind, np.ndarray):
            return "array"
        if is_vector(kind):
            return "vector"
        return "collection" if any(issubclass(each, kind) for each in COLLECTIONS) else "leaf"

    @cached_property
    def scalars(self) -> frozenset[type]:
        """The JSON types that fit as they are."""
        if self.form == "union":
            return frozenset().union(*(part.scalars for part in self.parts))
        if self.form not in ("any", "leaf", "collection"):
            return frozenset()
        return frozenset(each for each in JSON_SCALARS if issubclass(each, self.instances))

    @cached_property
    def parts(self) -> tuple[TypeInfo, ...]:
        """A union's members, or a container's type arguments."""
        if self.form == "literal":
            return tuple(type_info(type(choice)) for choice in self.arguments)
        return tuple(type_info(each) for each in self.arguments if each is not ... and self.form != "array")

    @cached_property
    def optional(self) -> TypeInfo | None:
        """The X of `X | None`."""
        others = [part for part in self.parts if part.kind is not NoneType]
        return others[0] if len(others) == 1 else None

    @cached_property
    def container(self) -> type:
        """The class that a plain JSON list or object becomes."""
        if self.form == "collection":
            return next(each for each in COLLECTIONS if issubclass(each, self.kind))
        if self.form == "mapping":
            return dict if issubclass(dict, self.instances) else self.kind
        return list

    @cached_property
    def fields(self) -> dict[str, TypeInfo]:
        """Of a dataclass, a NamedTuple or a TypedDict."""
        kind = self.kind
        if self.form != "record" and not typing.is_typeddict(kind):
            return {}
        try:
            hints = get_type_hints(kind)
        except NameError:  # a class inside a function may still name itself
            hints = get_type_hints(kind, localns={each.__name__: each for each in kind.__mro__})
        names = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else hints
        bound = dict(zip(getattr(kind, "__parameters__", ()), self.arguments, strict=False))
        return {name: type_info(_substitute(hints.get(name, Any), bound)) for name in getattr(kind, "_fields", names)}

    @cached_property
    def is_uniform(self) -> bool:
        """Whether a collection has one type for any number of items, unlike `tuple[int, str]`."""
        return self.kind is not tuple or not self.arguments or ... in self.arguments

    def items(self, count: int) -> Iterable[TypeInfo]:
        """The type of each item of a collection."""
        if self.is_uniform:
            return repeat(self.part(0), count)
        if count != len(self.parts):
            raise MismatchError(f"expected {len(self.parts)} items, found {count}")
        return self.parts

    def values(self, keys: Iterable[Any]) -> list[TypeInfo]:
        """The type of a mapping's value under each key."""
        fields, usual = self.fields, self.part(1)
        return [fields.get(key, usual) if fields else usual for key in keys]

    def part(self, index: int) -> TypeInfo:
        return self.parts[index] if index < len(self.parts) else ANY

    def has_only_scalars(self, items: Iterable[object], index: int = 0) -> bool:
        """Whether a container's items need no conversion, which is tested at C speed."""
        return self.is_uniform and self.part(index).scalars.issuperset(map(type, items))

    def is_plain(self, data: object) -> bool:
        """Whether JSON with no tags is already a value of this type, as for `dict`."""
        is_bare = type(data) is self.kind and self.parts in ((), (ANY,), (type_info(str), ANY))
        return is_bare or self.form == "any"

    def member_for(self, value: object, kind: type) -> TypeInfo | None:
        """The member of a union that a value of class `kind` belongs to; `ANY` if several fit."""
        fitting = [
            part
            for part in self.parts
            if (part.has_choice(value) if part.form == "literal" else issubclass(kind, part.instances))
        ]
        return ANY if len(fitting) > 1 else next(iter(fitting), None)

    def has_choice(self, value: object) -> bool:
        return any(type(choice) is type(value) and choice == value for choice in self.arguments)

    def mismatch(self, value: object) -> MismatchError:
        return MismatchError(f"expected {self}, found the {type(value).__name__} {reprlib.repr(value)}")

    def __str__(self) -> str:
        if self.form in ("union", "literal"):
            return " or ".join(map(str, self.parts) if self.form == "union" else map(repr, self.arguments))
        return "None" if self.kind is NoneType else self.kind.__name__


def type_info(hint: Any) -> TypeInfo:
    while get_origin(hint) in (Annotated, typing.Final):
        hint = get_args(hint)[0]
    return _cached_type_info(hint) if isinstance(hint, abc.Hashable) else TypeInfo(hint)


@lru_cache(maxsize=1024)
def _cached_type_info(hint: Any) -> TypeInfo:
    if isinstance(hint, TypeVar):
        return type_info(hint.__bound__ or Any)
    if isinstance(hint, typing.NewType):
        return type_info(hint.__supertype__)
    if type(alias := get_origin(hint) or hint).__name__ == "TypeAliasType":
        return type_info(_substitute(alias.__value__, dict(zip(alias.__type_params__, get_args(hint), strict=False))))
    return TypeInfo(NoneType if hint is None else hint)


def _substitute(hint: Any, bound: dict[Any, Any]) -> Any:
    if isinstance(hint, TypeVar):
        return bound.get(hint, hint)
    variables = getattr(hint, "__parameters__", ()) if bound and get_origin(hint) else ()
    return hint[tuple(bound.get(each, each) for each in variables)] if variables else hint


def is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def is_vector(kind: type) -> bool:
    """Whether it is one of pyglm's vectors, quaternions or matrices."""
    return kind.__module__.endswith("glm") and bool(_VECTOR.fullmatch(kind.__name__))


ANY = type_info(Any)


class AllowedClasses:
    """The classes that a file may name: those in the save's type, and their subclasses. Nothing is ever imported."""

    def __init__(self, root: TypeInfo) -> None:
        self._root = root
        self._by_base: dict[type, list[type]] = {}
        self._found: dict[tuple[str, type], list[type]] = {}

    def subclasses_of(self, base: type) -> list[type]:
        if base not in self._by_base:
            named = self._reachable() if base is object or base.__module__ == abc.__name__ else _subclasses(base)
            saveable = (each for each in dict.fromkeys(named) if is_record(each) or issubclass(each, Enum))
            self._by_base[base] = [each for each in saveable if issubclass(each, base)]
        return self._by_base[base]

    def name_of(self, kind: type, base: type) -> str:
        """The bare name wherever that is enough, so that the class may move to another module."""
        for name in kind.__name__, _full_name(kind):
            if self._matching(name, base) == [kind]:
                return name
        raise MismatchError(f"the save's type does not name the class {kind.__name__}; declare a field of that type")

    def find(self, name: object, base: type) -> type:
        found = self._matching(name, base) if isinstance(name, str) else []
        if len(found) > 1:
            raise MismatchError(f"the class {name!r} could be {' or '.join(map(_full_name, found))}")
        if not found:
            raise MismatchError(f"holds the class {reprlib.repr(name)}, which the save's type does not allow here")
        return found[0]

    def _matching(self, name: str, base: type) -> list[type]:
        if (name, base) not in self._found:
            self._found[name, base] = [
                each for each in self.subclasses_of(base) if name in (each.__name__, _full_name(each))
            ]
        return self._found[name, base]

    def _reachable(self) -> Iterator[type]:
        seen, pending = set(), [self._root]
        while pending:
            if (declared := pending.pop()) in seen:
                continue
            seen.add(declared)
            pending += declared.parts
            with suppress(NameError):  # a subclass that is never saved need not have hints that resolve
                pending += declared.fields.values()
            if declared.form in ("record", "enum", "leaf") and declared.kind.__module__ != "builtins":
                yield from (family := _subclasses(declared.kind))
                pending += map(type_info, family)


def _subclasses(base: type) -> list[type]:
    """A class that was defined again, as `slots=True` and reloading do, hides the earlier one."""
    children: list[type] = type.__subclasses__(base)
    latest = {_full_name(child): child for child in children}
    return [base, *(each for child in latest.values() for each in _subclasses(child))]


def _full_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def convert_each(
    convert: Callable[[Any, Any], Any], pairs: Iterable[tuple[Any, Any]], keys: Iterable[Any], step: str = "[{!r}]"
) -> list[Any]:
    """Apply `convert` to each value and its type. An error gains the value's key, formatted by `step`."""
    done: list[Any] = []
    try:
        for value, declared in pairs:
            done.append(convert(value, declared))
    except RecursionError:
        raise MismatchError("contains itself, or is nested too deeply") from None
    except MismatchError as error:
        error.steps.append(step.format(list(keys)[len(done)]))
        raise
    return done
