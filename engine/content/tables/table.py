"""A table in memory."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import suggest

Row = TypeVar("Row")


class Table(Generic[Row]):
    """Rows by id: `table["wolf"]`, `"wolf" in table`. Iterating gives the rows, in the file's order."""

    def __init__(self, name: str, rows: Mapping[Any, Row]) -> None:
        self.name = name
        self.ids = tuple(rows)
        self._rows = dict(rows)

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
