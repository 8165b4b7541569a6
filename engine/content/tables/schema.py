"""A table's schema, derived from a dataclass."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field
from enum import Enum
from functools import cached_property, lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from engine.base.text import normalized


@dataclass(frozen=True, slots=True)
class Range:
    """In `Annotated[float, Range(0, 10)]`: the number lies between these two, or is one of them."""

    low: float = -math.inf
    high: float = math.inf

    def __str__(self) -> str:
        low, high = f"{self.low:.15g}", f"{self.high:.15g}"
        if self.high == math.inf:
            return f"of {low} or more"
        return f"of {high} or less" if self.low == -math.inf else f"from {low} to {high}"


@dataclass(frozen=True, slots=True)
class RowOf:
    """In `Annotated[str, RowOf("items")]`: the cell is the id of a row of that table."""

    table: str


@dataclass(frozen=True, slots=True)
class AssetName:
    """In `Annotated[str, AssetName(".glb")]`: the cell names an asset, with this suffix if one is given."""

    suffix: str | tuple[str, ...] = ""


@dataclass(frozen=True, slots=True)
class Scalar:
    """One value: text, a number, a truth value, or one of `choices`."""

    type: type
    choices: Mapping[str, object] = field(default_factory=dict)  # by their spelling in files
    range: Range | None = None
    reference: RowOf | AssetName | None = None


@dataclass(frozen=True)
class Column:
    name: str
    items: tuple[Scalar, ...]  # one, or one for each place of a tuple of fixed length
    shape: Literal["single", "fixed", "list"]
    nullable: bool
    has_default: bool

    @property
    def required(self) -> bool:
        return not (self.has_default or self.nullable)

    @property
    def holds_numbers(self) -> bool:
        return all(item.type in (int, float) for item in self.items)

    @cached_property
    def refers(self) -> bool:
        return any(item.reference for item in self.items)


class Schema:
    def __init__(self, row_type: type) -> None:
        if not dataclasses.is_dataclass(row_type):
            raise TypeError(f"a table's schema must be a dataclass, and {row_type!r} is not")
        hints = get_type_hints(row_type, include_extras=True)
        self.columns = [_column(f, hints[f.name], row_type) for f in dataclasses.fields(row_type) if f.init]
        if not self.columns:
            raise TypeError(f"the schema {row_type.__name__} has no fields")
        self.key = next((column for column in self.columns if column.name == "id"), self.columns[0])
        if not self.key.required or self.key.shape != "single":
            raise TypeError(
                f"{row_type.__name__}.{self.key.name} is the rows' id: it must be one value, with no default"
            )
        self._by_heading = {fold(column.name): column for column in self.columns}

    def column(self, heading: str) -> Column | None:
        return self._by_heading.get(fold(heading))


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Normalise a heading or a choice, so that "Max HP", "max-hp" and "max_hp" are the same."""
    return re.sub(r"[\s_\-\u200b\ufeff]", "", normalized("NFKC", name)).casefold()


def spelling(choice: Enum) -> str:
    return choice.value if isinstance(choice.value, str) else choice.name.lower()


def _column(described: dataclasses.Field[Any], hint: Any, row_type: type) -> Column:
    where = f"{row_type.__name__}.{described.name}"
    hint, marks = _unwrap(hint)
    has_default = described.default is not MISSING or described.default_factory is not MISSING
    shape: Literal["single", "fixed", "list"] = "single"
    parts: tuple[Any, ...] = (hint,)
    if get_origin(hint) is tuple:
        shape, parts = ("list", get_args(hint)[:1]) if ... in get_args(hint) else ("fixed", get_args(hint))
    items = tuple(_scalar(part, marks, where) for part in parts)
    return Column(described.name, items, shape, NoneType in marks, has_default)


def _unwrap(hint: Any) -> tuple[Any, list[object]]:
    """Peel off `Annotated` and `| None`, in any order. Return the bare type and what was peeled off."""
    marks: list[object] = []
    while True:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            hint = arguments[0]
            marks += arguments[1:]
        elif origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
            hint = arguments[arguments[0] is NoneType]
            marks.append(NoneType)
        else:
            return hint, marks


def _scalar(hint: Any, outer_marks: list[object], where: str) -> Scalar:
    hint, marks = _unwrap(hint)
    marks += outer_marks
    if get_origin(hint) is Literal:
        return Scalar(Enum, {str(choice): choice for choice in get_args(hint)})
    if isinstance(hint, type) and issubclass(hint, Enum):
        return Scalar(Enum, {spelling(choice): choice for choice in hint})
    if hint not in (str, int, float, bool):
        raise TypeError(f"{where}: a column cannot be {hint!r}; use str, int, float, bool, a Literal, Enum or tuple")
    limits = next((mark for mark in marks if isinstance(mark, Range)), None)
    reference = next((mark for mark in marks if isinstance(mark, RowOf | AssetName)), None)
    if (limits and hint not in (int, float)) or (isinstance(reference, AssetName) and hint is not str):
        raise TypeError(f"{where}: Range is for numbers, and AssetName for str")
    return Scalar(hint, range=limits, reference=reference)
