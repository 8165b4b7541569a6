"""Growable tables of records, which Python and kernels share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.native import F64, I64, Array, Operand, Pointer, Record, Value, each, select, when

Records = NDArray[np.void]
Indices = NDArray[np.int32]

_LEAST_GROWTH = 1024  # rows


def layout(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


def as_bytes(records: Records) -> NDArray[np.uint8]:
    """The form in which a kernel takes records."""
    return records.view(np.uint8).reshape(len(records), records.itemsize)


class Table:
    """An array that grows at its end. Rows past `count` are zero until they are written."""

    def __init__(self, dtype: np.dtype[Any], count: int = 0) -> None:
        self.rows: NDArray[Any] = np.zeros(count, dtype)
        self.count = count

    def reserve(self, more: int) -> bool:
        """Return whether that has replaced `rows`."""
        if is_full := (needed := self.count + more) > len(self.rows):
            old, self.rows = self.rows, np.zeros(needed + max(needed // 4, _LEAST_GROWTH), self.rows.dtype)
            self.rows.view(np.uint8)[: old.nbytes] = old.view(np.uint8)
        return is_full

    def append(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Return the added rows, as a view."""
        self.reserve(len(rows))
        added = self.rows[self.count : self.count + len(rows)]
        added.view(np.uint8)[:] = rows.view(np.uint8)  # NumPy copies records field by field, which is slow
        self.count += len(rows)
        return added


class Numbers:
    """Memory inside a kernel that is read as I64 or F64, and written from those, whatever its stored width."""

    def __init__(self, first: Pointer) -> None:
        self.first = first

    def __getitem__(self, index: Operand) -> Value:
        value = self.first[index]
        return value if value.type.kind == "bool" else value.to(F64 if value.type.kind == "float" else I64)

    def __setitem__(self, index: Operand, value: Operand) -> None:
        self.first[index] = value.to(self.first.element) if isinstance(value, Value) else value


class Row:
    """One record inside a kernel. Its fields are attributes, which convert as `Numbers` do."""

    _record: Record

    def __init__(self, table: Array, index: Operand, dtype: np.dtype[np.void]) -> None:
        vars(self)["_record"] = Record(table.row(index, dtype.itemsize).address, dtype)

    def __getattr__(self, name: str) -> Any:
        numbers = Numbers(self._record.field(name))
        return numbers if self._record.dtype[name].shape else numbers[0]

    def __setattr__(self, name: str, value: Operand) -> None:
        Numbers(self._record.field(name))[0] = value

    def set(self, **fields: Operand) -> None:
        for name, value in fields.items():
            setattr(self, name, value)


def sort_into_bins(count: int, fill: Callable[[Indices, Indices], object]) -> tuple[Indices, Indices]:
    """Return where each bin starts, and the members of all, end to end. `fill` runs a kernel with `add_to_bin`."""
    starts = np.zeros(count + 1, np.int32)
    fill(starts[1:], np.empty(0, np.int32))
    starts = starts.cumsum(dtype=np.int32)
    members = np.empty(starts[-1], np.int32)
    if len(members):
        fill(starts.copy(), members)
    return starts, members


def add_to_bin(places: Array, members: Array, bin: Value, member: Value) -> None:
    """With no room in `members`, this only counts."""
    with when(members.shape[0] > 0):
        members[places[bin]] = member.to(members.element)
    places[bin] += 1


def ring_of_cells(ring: Value) -> Iterator[tuple[Value, Value]]:
    """Loop over the offsets of the cells on the square at that distance."""
    for row in each(-ring, ring + 1):
        for column in each(-ring, ring + 1, select(abs(row) == ring, 1, 2 * ring)):
            yield column, row
