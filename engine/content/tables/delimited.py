"""Finds the cells of a CSV file, whichever spreadsheet saved it. Knowing the column names makes that certain."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from engine.base.errors import ContentError
from engine.content.tables.cells import split
from engine.content.tables.numbers import Notation
from engine.content.tables.schema import Column
from engine.content.tables.sheet import Record, Sheet

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_HEADER_WITHIN = 100  # rows from the top


def read_delimited(text: str, sheet: Sheet) -> None:
    lines = [line + "\n" for line in text.split("\n")]
    declared = _DECLARED_DELIMITER.match(text)
    delimiters = declared[1] + _DELIMITERS if declared and declared[1] != '"' else _DELIMITERS
    delimiter, header_number = _find_header(lines, delimiters, sheet)
    rows = islice(enumerate(_split(lines, delimiter, sheet), 1), header_number - 1, None)
    _, header = next(rows)
    columns = _match_header(header, f"row {header_number}", sheet)
    width = max(index for index, heading in enumerate(header) if heading) + 1
    for number, row in rows:
        if not any(row) or row == header or _is_comment(row, columns.get(0) is sheet.schema.key):
            continue
        if stray := next((cell for cell in row[width:] if cell), None):
            sheet.complain(
                f"row {number}: {stray!r} stands beyond the last column, {header[width - 1]!r}; "
                f"put quotes around any cell that holds {delimiter!r}, or give the column a heading"
            )
            continue
        if len(row) <= max(columns):  # harmless if the last cells were left off, but not if one before them was
            sheet.warn(f"row {number}: has {len(row)} cells under {width} headings; the rest are taken as empty")
        cells: dict[str, object] = {column.name: row[i] for i, column in columns.items() if i < len(row)}
        sheet.records.append(Record(f"row {number}", cells))
    # Spreadsheets turn to semicolons where the comma is the decimal mark.
    sheet.notation = Notation.infer(_number_cells(sheet), usual="," if delimiter == ";" else ".")


def _find_header(lines: list[str], delimiters: str, sheet: Sheet) -> tuple[str, int]:
    """Return the delimiter and the row that together name the most columns."""
    best, most = (",", 0), 0
    for delimiter in delimiters:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):  # the right delimiter's complaint comes later, with its row
            for number, row in enumerate(islice(rows, _HEADER_WITHIN), 1):
                named = len({column.name for cell in set(row) if (column := sheet.schema.column(cell))})
                if named > most:
                    best, most = (delimiter, number), named
    if not most:
        names = ", ".join(column.name for column in sheet.schema.columns)
        raise ContentError(sheet.path, f"has no header; begin it with a row that names the columns: {names}")
    return best


def _split(lines: list[str], delimiter: str, sheet: Sheet) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number, start = 1, 0
    try:
        for row in reader:
            # A stray quote would swallow the rows after it unnoticed, so a row of several lines must be well formed.
            if reader.line_num > start + 1 or (row and row[-1].endswith("\n")):
                list(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            yield [cell.strip() for cell in row]
            number, start = number + 1, reader.line_num
    except csv.Error:
        sheet.complain(
            f"row {number}: a quote is not closed, or a cell has over {csv.field_size_limit():,} characters; "
            'close the quote, and write a quote inside a cell as ""'
        )
        if not sheet.records:  # perhaps not even a header
            raise ContentError(sheet.path, *sheet.problems) from None


def _match_header(header: list[str], place: str, sheet: Sheet) -> dict[int, Column]:
    columns: dict[int, Column] = {}
    unknown = []
    for index, heading in enumerate(header):
        column = sheet.schema.column(heading) if heading else None
        if column is None:
            unknown.append(heading)
        elif column in columns.values():
            sheet.complain(f"{place}: there are two columns {column.name!r}; remove or rename one")
        else:
            columns[index] = column
    present = {column.name for column in columns.values()}
    for heading in dict.fromkeys(filter(None, unknown)):
        sheet.unknown_column(heading, place, present)
    for column in sheet.schema.columns:
        if column.required and column.name not in present | sheet.absent:
            sheet.absent.add(column.name)
            sheet.complain(f"{place}: the column {column.name!r} is missing; add it to the header")
    return columns


def _is_comment(row: list[str], id_comes_first: bool) -> bool:
    """In any other first column, a "#" may begin a value such as a colour."""
    return row[0].startswith("#") and (id_comes_first or not any(row[1:]))


def _number_cells(sheet: Sheet) -> set[str]:
    """The numbers that may show which decimal mark the file uses."""
    found: set[str] = set()
    for column in sheet.schema.columns:
        if all(item.type in (int, float) for item in column.items):
            for record in sheet.records:
                cell = str(record.cells.get(column.name, ""))
                if "." in cell or "," in cell:
                    found.update([cell] if column.shape == "single" else map(str, split(cell, column)))
    return found
