"""Turns a value into a save's JSON, guided by the save's type."""

import dataclasses
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from engine.managers.data.save_tags import CLASS, MAPPINGS, tag_container, tag_leaf
from engine.managers.data.save_types import (
    ANY,
    COLLECTIONS,
    JSON_SCALARS,
    AllowedClasses,
    MismatchError,
    TypeInfo,
    convert_each,
    is_record,
    is_vector,
    type_info,
)

_MISSING = object()
_BATCH = 8  # records, under which columns cost more than they save


class Encoder:
    """Writes plain JSON where the declared type says what to make of it, and a tag elsewhere. One for each value."""

    def __init__(self, root: TypeInfo) -> None:
        self.blobs: list[str] = []
        self.array_bytes = 0
        self.needs_check = False
        """Whether only reading the value back shows that it survives, as where a game's `__post_init__` runs."""
        self._classes = AllowedClasses(root)

    def encode(self, value: Any, declared: TypeInfo, *, tagged: bool = False) -> Any:
        """`tagged` says that the reader will not know `declared`, as in a union."""
        kind = type(value)
        if kind in declared.scalars:
            if kind is str and not value.isascii():
                _check_characters(value)
            return value
        form = declared.form
        if form == "union":
            if declared.optional is not None:
                return self.encode(value, declared.optional, tagged=tagged)
            if (member := declared.member_for(value, kind)) is None:
                raise declared.mismatch(value)
            return self.encode(value, ANY if is_record(kind) or isinstance(value, Enum) else member, tagged=True)
        if not (declared.has_choice(value) if form == "literal" else isinstance(value, declared.instances)):
            raise declared.mismatch(value)
        is_implied = kind is declared.kind and not tagged
        if form == "literal":
            return self.encode(value, type_info(kind), tagged=True)
        if kind in COLLECTIONS:
            return self._collection(value, declared, tagged)
        if kind in MAPPINGS:
            return self._mapping(value, declared, tagged)
        if form == "record" and is_implied:
            return self._record(value, declared)
        if isinstance(value, Enum):
            stored = value.value if type(value.value) in (int, str) else value.name
            self.needs_check |= stored is not value.value
            return stored if is_implied else {CLASS: self._classes.name_of(kind, declared.kind), "value": stored}
        if is_record(kind):
            return {CLASS: self._classes.name_of(kind, declared.kind)} | self._record(value, type_info(kind))
        if form == "vector" and is_implied:
            return value.to_list()
        return self._leaf(value, is_implied)

    def _collection(self, value: Any, declared: TypeInfo, tagged: bool) -> Any:
        items, places = list(value), range(len(value))
        if declared.is_uniform:
            items = self._each(items, declared.part(0), places)
        else:
            items = convert_each(self.encode, zip(items, declared.items(len(items)), strict=True), places)
        if isinstance(value, set | frozenset):  # so that equal saves are equal files
            items.sort(key=None if {*map(type, items)} == {int} else repr)
        is_implied = type(value) is (list if tagged else declared.container)
        return items if is_implied and getattr(value, "maxlen", None) is None else tag_container(value, items)

    def _mapping(self, value: Mapping[Any, Any], declared: TypeInfo, tagged: bool) -> Any:
        keys = convert_each(self._key, zip(value, repeat(declared.part(0))), value, " (the key {!r})")
        if declared.fields:
            values = convert_each(self.encode, zip(value.values(), declared.values(value), strict=True), value)
        else:
            values = self._each(list(value.values()), declared.part(1), value)
        if type(value) is (declared.container if declared.form == "mapping" and not tagged else dict):
            if declared.part(0).kind is int and not tagged and {*map(type, keys)} == {int}:
                keys = [*map(str, keys)]
            if not isinstance(value, defaultdict) and all(type(key) is str and key[:1] != "$" for key in keys):
                return dict(zip(keys, values, strict=True))
        return tag_container(value, [*map(list, zip(keys, values, strict=True))])

    def _each(self, items: list[Any], declared: TypeInfo, keys: Iterable[Any], step: str = "[{!r}]") -> list[Any]:
        """Encode values of one declared type. Records of one class go column by column, which is mostly C's work."""
        kinds = set(map(type, items))
        if kinds <= declared.scalars and (str not in kinds or _is_ascii(items)):
            return items
        if len(items) >= _BATCH and kinds == {declared.kind} and declared.form == "record" and declared.fields:
            with suppress(AttributeError, RecursionError):  # an unset field, or a cycle: see to each record singly
                fields = declared.fields
                columns = {name: list(map(attrgetter(name), items)) for name in fields}
                self._note_losses(items, declared)
                encoded = [self._each(columns[name], fields[name], keys, f"{step}.{name}") for name in fields]
                return list(map(dict, map(zip, repeat(fields), zip(*encoded, strict=True))))
        return convert_each(self.encode, zip(items, repeat(declared)), keys, step)

    def _key(self, key: object, declared: TypeInfo) -> Any:
        return self.encode(key, declared, tagged=type(key) is tuple)  # a list could not be a key

    def _record(self, value: Any, declared: TypeInfo) -> dict[str, Any]:
        fields = declared.fields
        self._note_losses([value], declared)
        names = [name for name in fields if hasattr(value, name)]
        pairs = [(getattr(value, name), fields[name]) for name in names]
        return dict(zip(names, convert_each(self.encode, pairs, names, ".{}"), strict=True))

    def _note_losses(self, records: list[Any], declared: TypeInfo) -> None:
        """Ask for a check if these instances of one class may hold more than their fields."""
        first = records[0]
        if not self.needs_check and not isinstance(first, tuple):
            names = chain.from_iterable(map(vars, records)) if hasattr(first, "__dict__") else ()
            has_more = isinstance(first, Collection) or not declared.fields.keys() >= set(names)
            self.needs_check = has_more or hasattr(first, "__post_init__")

    def _leaf(self, value: Any, is_implied: bool) -> Any:
        if isinstance(value, np.ndarray | np.generic | bytes | bytearray):
            array = np.frombuffer(value, np.uint8) if type(value) in (bytes, bytearray) else np.asarray(value)
            self.array_bytes += array.nbytes
            self.needs_check |= array.dtype.kind not in "biuf"
            return tag_leaf(value, self.blobs)
        self.needs_check |= not is_vector(type(value))
        if is_implied and (isinstance(value, msgspec.Struct) or hasattr(value, "__attrs_attrs__")):
            return self.encode(msgspec.to_builtins(value, str_keys=True), ANY)
        return tag_leaf(value, self.blobs)


def check_same(written: Any, read: Any, seen: set[int] | None = None) -> None:
    """Raise `MismatchError` at the first place where a value that was read back differs."""
    seen = set() if seen is None else seen
    if read is _MISSING:
        raise MismatchError("is not a field, and would be lost; declare it as one, or begin its name with _")
    if type(written) is not type(read) or (isinstance(written, (*COLLECTIONS, dict)) and len(written) != len(read)):
        raise MismatchError(f"would be read back as {read!r:.80}")

    def check_each(pairs: Iterable[tuple[Any, Any]], keys: Iterable[Any], step: str = "[{!r}]") -> None:
        convert_each(lambda first, second: check_same(first, second, seen), pairs, keys, step)

    if dataclasses.is_dataclass(written):
        if id(read) not in seen:  # `__post_init__` may link a child to its parent
            seen.add(id(read))
            names = _attributes(written)
            check_each(((getattr(written, name), getattr(read, name, _MISSING)) for name in names), names, ".{}")
    elif isinstance(written, dict):
        check_each(zip(written.values(), read.values(), strict=True), written)
    elif isinstance(written, list | tuple | deque):
        if not (JSON_SCALARS.issuperset(map(type, written)) and written == read):
            check_each(zip(written, read, strict=True), range(len(written)))
    elif not isinstance(written, set | frozenset) and not _is_same_leaf(written, read):
        raise MismatchError(f"would be read back as {read!r:.80}")


def _attributes(value: Any) -> list[str]:
    """A dataclass's fields and its other public attributes."""
    kind = type(value)
    others = (name for name in getattr(value, "__dict__", ()) if not name.startswith("_"))
    names = [*type_info(kind).fields, *(n for n in others if not isinstance(getattr(kind, n, None), cached_property))]
    return [name for name in dict.fromkeys(names) if hasattr(value, name)]


def _is_same_leaf(written: Any, read: Any) -> bool:
    if isinstance(written, np.ndarray):
        is_alike = (written.dtype, written.shape) == (read.dtype, read.shape)
        return is_alike and (written.tobytes() == read.tobytes() or repr(written.tolist()) == repr(read.tolist()))
    has_no_equality = not isinstance(written, Enum) and not any(
        "__eq__" in vars(each) for each in type(written).__mro__[:-1]
    )
    return has_no_equality or repr(written) == repr(read) or bool(written == read)  # NaN equals nothing


def _is_ascii(scalars: list[Any]) -> bool:
    return "".join([each for each in scalars if type(each) is str]).isascii()


def _check_characters(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise MismatchError(f"{text[error.start]!r} is only half of a character; remove it") from None
