"""A table in memory."""

import math
from collections.abc import Hashable, Iterator, Mapping
from enum import Enum
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import suggest
from engine.content.tables.schema import Schema, spelling

Row = TypeVar("Row")


class Table(Generic[Row]):
    """Rows by id: `table["wolf"]`, `"wolf" in table`. Iterating gives the rows, in the file's order."""

    def __init__(self, name: str, rows: Mapping[Any, Row]) -> None:
        self.name = name
        self.ids: tuple[Any, ...] = tuple(rows)
        self._rows: dict[Hashable, Row] = dict(rows)

    def __getitem__(self, row_id: Hashable) -> Row:
        try:
            return self._rows[row_id]
        except KeyError:
            hint = suggest(str(row_id), map(str, self.ids))
            raise KeyError(f"the table {self.name} has no row {row_id!r}; {hint}") from None

    def get(self, row_id: Hashable) -> Row | None:
        return self._rows.get(row_id)

    def column(self, name: str) -> NDArray[Any]:
        """One column's values in row order, for work on arrays."""
        return np.array([getattr(row, name) for row in self])

    def __contains__(self, row_id: object) -> bool:
        return row_id in self._rows

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows.values())

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<Table {self.name!r}, {len(self)} rows>"


def plain_rows(table: Table[Row], row_type: type[Row]) -> list[dict[str, object]]:
    """The rows as a JSON table would hold them."""
    names = [column.name for column in Schema(row_type).columns]
    return [{name: _plain(getattr(row, name)) for name in names} for row in table]


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    if isinstance(value, float) and not math.isfinite(value):  # a default; JSON has no infinity
        return None
    return spelling(value) if isinstance(value, Enum) else value
