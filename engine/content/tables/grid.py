"""Header, comment and total rows, as CSV files and workbooks both have them."""

import math
import re
from collections.abc import Iterable
from typing import NoReturn

from engine.base.errors import ContentError
from engine.base.limits import TABLE_COLUMNS
from engine.content.tables.cells import is_empty, is_error_value
from engine.content.tables.schema import Column
from engine.content.tables.sheet import Record, Sheet

HEADER_WITHIN = 100  # rows from the top

_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|합계", re.IGNORECASE)


def count_columns(row: list[str], sheet: Sheet) -> int:
    """How many of the schema's columns this row names."""
    TABLE_COLUMNS.check(len(row), sheet.path)
    return len({column.name for cell in set(row) if (column := sheet.schema.column(cell))})


def fail_without_header(sheet: Sheet) -> NoReturn:
    names = ", ".join(column.name for column in sheet.schema.columns)
    raise ContentError(sheet.path, f"has no header; begin it with a row that names the columns: {names}")


def match_header(header: list[str], place: str, sheet: Sheet) -> dict[int, Column]:
    """Return the schema's columns by their position in the row."""
    columns: dict[int, Column] = {}
    unknown = []
    for index, heading in enumerate(header):
        column = sheet.schema.column(heading) if heading else None
        if column is None:
            unknown.append(heading)
        elif column in columns.values():
            sheet.add_error(f"{place}: there are two columns {column.name!r}; remove or rename one")
        else:
            columns[index] = column
    present = {column.name for column in columns.values()}
    for heading in dict.fromkeys(filter(None, unknown)):
        sheet.unknown_column(heading, place, present)
    for column in sheet.schema.columns:
        if column.required and column.name not in present | sheet.absent:
            sheet.absent.add(column.name)
            sheet.add_error(f"{place}: the column {column.name!r} is missing; add it to the header")
    return columns


def data_rows(rows: Iterable[tuple[int, list[str]]], header: list[str], sheet: Sheet) -> list[tuple[int, list[str]]]:
    """Drop empty rows, comments and repeats of the header from the numbered rows below it."""
    id_comes_first = sheet.schema.column(header[0]) is sheet.schema.key
    return [(n, row) for n, row in rows if any(row) and row != header and not _is_comment(row, id_comes_first)]


def drop_total(last_row: list[str], sheet: Sheet) -> None:
    """Remove the last record if it is labelled as a total and adds up the others, as the spreadsheet's SUM does."""
    if not sheet.records or not _TOTAL.fullmatch(label := next(filter(None, last_row))):
        return
    *others, last = sheet.records
    numeric = [each for each in sheet.schema.columns if each.holds_numbers and each.shape == "single"]
    if any(_is_sum(last, others, column, sheet) for column in numeric):
        sheet.records.pop()
    else:
        sheet.warn(f"{last.place}: {label!r} is not the sum of the rows, and is read as one; # before it leaves it out")


def _is_sum(total: Record, rows: list[Record], column: Column, sheet: Sheet) -> bool:
    def number(record: Record) -> float:
        cell = record.cells.get(column.name)
        return 0 if is_empty(cell) else float(sheet.notation.read(cell) or 0 if isinstance(cell, str) else str(cell))

    try:
        return bool(number(total)) and math.isclose(number(total), sum(map(number, rows)), rel_tol=1e-6)
    except ValueError:
        return False


def _is_comment(row: list[str], id_comes_first: bool) -> bool:
    """In any other first column, a "#" may begin a value such as a colour."""
    return row[0].startswith("#") and not is_error_value(row[0]) and (id_comes_first or not any(row[1:]))
