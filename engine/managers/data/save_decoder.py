"""Turns a save's data, once it is untagged and migrated, into a value of the save's type."""

import dataclasses
import json
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from itertools import repeat
from typing import Any, get_args

import msgspec
import numpy as np

from engine.base.errors import closest
from engine.managers.data.save_tags import (
    CLASS,
    DeferredContainer,
    container_like,
    has_class_tag,
    make_array,
    make_vector,
)
from engine.managers.data.save_types import (
    ANY,
    COLLECTIONS,
    AllowedClasses,
    MismatchError,
    TypeInfo,
    convert_each,
    type_info,
)


class Decoder:
    """`is_typed` is false for format 1, which has no tags: there a subclass shows only by its fields."""

    def __init__(self, root: TypeInfo, *, is_typed: bool) -> None:
        self._classes = AllowedClasses(root)
        self._is_typed = is_typed

    def decode(self, data: Any, declared: TypeInfo) -> Any:
        if type(data) in declared.scalars:
            return data
        form = declared.form
        if type(data) is list:  # the commonest cases, first
            if form == "vector":
                return _decode_leaf(data, declared)
            if declared.kind is list and declared.has_only_scalars(data):
                return list(data)
        if form == "union":
            return self._union(data, declared)
        if form == "literal":
            return self._literal(data, declared)
        if isinstance(data, dict) and CLASS in data and (form == "record" or has_class_tag(data)):
            kind = self._classes.find(data[CLASS], declared.kind)
            members = {key: value for key, value in data.items() if key != CLASS}
            return (
                _enum_member(kind, members.get("value"))
                if issubclass(kind, Enum)
                else self._record(members, type_info(kind))
            )
        container = data.empty if isinstance(data, DeferredContainer) else data
        if isinstance(container, dict):
            if form == "record" and container is data:
                return self._record(data, self._infer_class(data, declared))
            if form in ("mapping", "any") or (form == "collection" and isinstance(container, declared.instances)):
                return self._mapping(data, container, declared)
        elif type(container) in COLLECTIONS:
            if form in ("collection", "any"):
                return self._collection(data, container, declared)
            if form == "record" and issubclass(declared.kind, tuple) and len(data) <= len(declared.fields):
                return self._record(dict(zip(declared.fields, data, strict=False)), declared)
        elif isinstance(data, declared.instances):
            return data
        elif form == "collection" and isinstance(data, np.ndarray) and data.ndim:  # the field's type has changed
            return self.decode(data.tolist(), declared)
        return _decode_leaf(data, declared)

    def _union(self, data: Any, declared: TypeInfo) -> Any:
        if declared.optional is not None:
            return self.decode(data, declared.optional)
        if has_class_tag(data):
            value = self.decode(data, ANY)
            if declared.member_for(value, type(value)) is None:
                raise declared.mismatch(value)
            return value
        kind = type(data.empty if isinstance(data, DeferredContainer) else data)
        if (member := declared.member_for(data, kind)) is not None:
            return self.decode(data, member)
        for member in declared.parts:
            with suppress(MismatchError):
                return self.decode(data, member)
        raise declared.mismatch(data)

    def _literal(self, data: Any, declared: TypeInfo) -> Any:
        if declared.has_choice(data):
            return data
        for kind in declared.parts:
            with suppress(MismatchError):
                if declared.has_choice(value := self.decode(data, kind)):
                    return value
        raise declared.mismatch(data)

    def _collection(self, data: Any, container: Any, declared: TypeInfo) -> Any:
        types = declared.items(len(data))
        items = data
        if not declared.has_only_scalars(data):
            items = convert_each(self.decode, zip(data, types, strict=True), range(len(data)))
        return _build_container(
            container if isinstance(container, declared.instances) else declared.container(), lambda: items
        )

    def _mapping(self, data: Any, container: Any, declared: TypeInfo) -> Any:
        stored = [key for key, _ in data] if isinstance(data, DeferredContainer) else list(data)
        values = [value for _, value in data] if isinstance(data, DeferredContainer) else list(data.values())
        keys = stored
        if not declared.has_only_scalars(stored):
            keys = convert_each(self._key, zip(stored, repeat(declared.part(0))), stored, " (the key {!r})")
        if declared.fields or not declared.has_only_scalars(values, 1):
            values = convert_each(self.decode, zip(values, declared.values(keys), strict=True), keys)
        container = container if isinstance(container, declared.instances) else declared.container()
        return _build_container(container, lambda: dict(zip(keys, values, strict=True)))

    def _key(self, key: Any, declared: TypeInfo) -> Any:
        """JSON's keys are strings, so a number stands there in quotes."""
        try:
            return self.decode(key, declared)
        except MismatchError as error:
            try:
                return self.decode(json.loads(key), declared)
            except (MismatchError, TypeError, ValueError):
                raise error from None

    def _infer_class(self, data: dict[str, Any], declared: TypeInfo) -> TypeInfo:
        if self._is_typed or data.keys() <= declared.fields.keys():
            return declared
        family = [type_info(kind) for kind in self._classes.subclasses_of(declared.kind)]
        fitting = [each for each in family if each.fields.keys() == data.keys()]
        if len(fitting) > 1:
            names = " or ".join(map(str, fitting))
            raise MismatchError(f"could be {names}, which a migration must say under the key {CLASS!r}")
        return fitting[0] if fitting else declared

    def _record(self, data: dict[str, Any], declared: TypeInfo) -> Any:
        kind, fields = declared.kind, declared.fields
        if not data.keys() <= fields.keys():
            name = next(str(name) for name in data if name not in fields)
            hint = f" (is it now {close!r}?)" if (close := closest(name, fields.keys() - data.keys())) else ""
            raise MismatchError(f"{declared} has no such field{hint}, and its value would be lost", f".{name}")
        values = dict(data)
        try:
            for name, value in data.items():
                if type(value) not in fields[name].scalars:
                    values[name] = self.decode(value, fields[name])
        except MismatchError as error:
            error.steps.append(f".{name}")
            raise
        try:
            return kind(**values) if issubclass(kind, tuple) else self._instance(kind, values, len(fields))
        except (TypeError, ValueError) as error:  # the class's own rule, in its __post_init__
            raise MismatchError(str(error)) from None

    def _instance(self, kind: Any, values: dict[str, Any], field_count: int) -> Any:
        """`__init__` is not called, since it may take other arguments than the fields."""
        instance = kind.__new__(kind)
        for name, value in values.items():
            object.__setattr__(instance, name, value)
        if len(values) < field_count:
            for field in dataclasses.fields(kind):
                if field.name not in values:
                    _set_default(instance, field)
        post_init = getattr(instance, "__post_init__", None)
        if post_init is not None and post_init.__code__.co_argcount - len(post_init.__defaults__ or ()) <= 1:
            post_init()
            # What was saved wins over what that computes, such as full health. In format 1 it may restore a lost type.
            for name, value in values.items():
                if self._is_typed or not kind.__dataclass_fields__[name].init:
                    object.__setattr__(instance, name, value)
        return instance


def _set_default(instance: object, field: dataclasses.Field[Any]) -> None:
    if field.default is not dataclasses.MISSING:
        object.__setattr__(instance, field.name, field.default)
    elif field.default_factory is not dataclasses.MISSING:
        object.__setattr__(instance, field.name, field.default_factory())
    elif field.init:
        raise MismatchError(f"missing required field {field.name}")


def _build_container(container: Any, items: Callable[[], Any]) -> Any:
    try:
        return container_like(container, items())
    except TypeError as error:  # a key or a set's item that cannot be hashed
        raise MismatchError(str(error)) from None


def _enum_member(kind: type[Enum], stored: Any) -> Enum:
    """By value, or by name where the value is neither a whole number nor text."""
    with suppress(ValueError, TypeError):
        return kind(tuple(stored) if isinstance(stored, list) else stored)
    if isinstance(stored, str) and stored in kind.__members__:
        return kind[stored]
    raise type_info(kind).mismatch(stored)


def _decode_leaf(data: Any, declared: TypeInfo) -> Any:
    """Make an enum's member, an array, a vector or another leaf from its plain JSON form."""
    kind = declared.kind
    try:
        if declared.form == "enum":
            return _enum_member(kind, data)
        if declared.form == "vector":
            return make_vector(kind, data)
        if declared.form == "array":
            [dtype] = get_args(declared.arguments[-1]) if declared.arguments else [None]  # ndarray[shape, dtype[X]]
            return make_array(data, dtype if isinstance(dtype, type) and dtype in np.sctypeDict.values() else None)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise MismatchError(str(error)) from None
    if declared.form == "leaf" and not declared.scalars:
        with suppress(TypeError, ValueError):
            return msgspec.convert(data, kind, str_keys=True)
    raise declared.mismatch(data)
