"""Helpers for tables that have a row for each entity."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Ints

Rows: TypeAlias = int | Ints
"""One row or several. NumPy indexes by either, and one row is several times quicker as a plain number."""

NO_ROWS: Ints = np.zeros(0, np.intp)


def grown(column: NDArray[Any], capacity: int, fill: ArrayLike | None = None) -> NDArray[Any]:
    """Return a longer copy. With no `fill` the new rows are zero, and take no memory until they are written."""
    result = np.zeros((capacity, *column.shape[1:]), column.dtype)
    result[: len(column)] = column
    if fill is not None:
        result[len(column) :] = fill
    return result


def put_rows(column: NDArray[Any], rows: Ints, values: NDArray[Any]) -> None:
    """`column[rows] = values` for a 2D column. Copying whole rows is several times quicker than NumPy's way."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all():
        column[rows[0] : rows[-1] + 1] = values
        return
    whole = np.dtype((np.void, column.strides[0]))
    column.view(whole)[rows, 0] = np.ascontiguousarray(values, column.dtype).view(whole)[..., 0]


def as_list(rows: Rows) -> list[int]:
    return [rows] if isinstance(rows, int) else rows.tolist()
