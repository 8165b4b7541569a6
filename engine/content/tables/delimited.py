"""Reads CSV and TSV. The delimiter and the header row are those that name the most of the schema's columns."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from engine.base.errors import ContentError
from engine.base.limits import TABLE_DELIMITERS, TABLE_ROWS
from engine.content.tables import grid
from engine.content.tables.cells import split
from engine.content.tables.numbers import Notation
from engine.content.tables.sheet import Record, Sheet

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_OTHER_LINE_ENDS = dict.fromkeys(map(ord, "\v\f\x1c\x1d\x1e\x85\u2028\u2029"), "\n")


def read_delimited(text: str, sheet: Sheet) -> None:
    declared = _DECLARED_DELIMITER.match(text)
    delimiters = declared[1] + _DELIMITERS if declared and declared[1] != '"' else _DELIMITERS
    lines = _lines(text, delimiters, sheet.path)
    found = _find_header(lines, delimiters, sheet)
    if found.named < len(sheet.schema.columns) and (repaired := _repaired(lines, delimiters, found.named, sheet)):
        lines, found = repaired, _find_header(repaired, delimiters, sheet)
    named, delimiter, header_number = found
    if not named:
        grid.fail_without_header(sheet)
    rows = islice(enumerate(_split(lines, delimiter, sheet), 1), header_number - 1, None)
    _, header = next(rows)
    columns = grid.match_header(header, f"row {header_number}", sheet)
    width = max(index for index, heading in enumerate(header) if heading) + 1
    body = grid.data_rows(rows, header, sheet)
    is_padded = all(len(row) > len(header) for _, row in body)  # some programs end every row with a delimiter
    last = columns.get(len(header) - 1)
    for number, row in body:
        if stray := next((cell for cell in row[width:] if cell), None):
            sheet.add_error(
                f"row {number}: {stray!r} stands beyond the last column, {header[width - 1]!r}; "
                f"put quotes around any cell that holds {delimiter!r}, or give the column a heading"
            )
            continue
        # A lost or a stray delimiter moves the later cells, and an optional last column would hide that.
        may_have_moved = len(row) > len(header) and not is_padded and not (last and last.required)
        if len(row) <= max(columns) or may_have_moved:
            remedy = f"write one {delimiter!r} between each two cells, empty ones too"
            sheet.add_error(f"row {number}: has {len(row)} cells under {width} headings; {remedy}")
        cells: dict[str, object] = {column.name: row[i] for i, column in columns.items() if i < len(row)}
        sheet.records.append(Record(f"row {number}", cells))
    # Spreadsheets turn to semicolons where the comma is the decimal mark.
    sheet.notation = Notation.infer(_number_cells(sheet), usual="," if delimiter == ";" else ".")
    if body:
        grid.drop_total(body[-1][1], sheet)


def _lines(text: str, delimiters: str, path: Path) -> list[str]:
    """Without the empty rows at the end, of which a spreadsheet may save a million."""
    if "\n" not in text:
        text = text.translate(_OTHER_LINE_ENDS)
    end = text.find("\n", len(text.rstrip(delimiters + " \n")))
    text = text if end < 0 else text[:end]
    TABLE_ROWS.check(text.count("\n") + 1, path)
    TABLE_DELIMITERS.check(sum(map(text.count, set(delimiters))), path)
    return [line + "\n" for line in text.split("\n")]


class _Header(NamedTuple):
    named: int  # how many of the schema's columns
    delimiter: str
    row: int


def _find_header(lines: Iterable[str], delimiters: str, sheet: Sheet) -> _Header:
    """Return the delimiter and the row that together name the most columns."""
    best, schema = _Header(0, ",", 0), sheet.schema
    for delimiter, copy in zip(delimiters, tee(lines, len(delimiters)), strict=True):
        rows = csv.reader(copy, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):  # the right delimiter's complaint comes later, with its row
            for number, row in enumerate(islice(rows, grid.HEADER_WITHIN), 1):
                named = grid.count_columns(row, sheet)
                if named > best.named:
                    best = _Header(named, delimiter, number)
                if named == len(schema.columns):  # none can be better
                    return best
    return best


def _repaired(lines: list[str], delimiters: str, named: int, sheet: Sheet) -> list[str] | None:
    """A spreadsheet that expects another delimiter takes each line for a cell or two, and saves them quoted or padded.

    Undo that, if the header then names more than `named` columns.
    """

    def unwrapped(wrong: str) -> Iterator[str]:
        return (wrong.join(row).rstrip(wrong) + "\n" for row in csv.reader(lines, delimiter=wrong))

    for wrong in ",;":
        if _find_header(unwrapped(wrong), delimiters.replace(wrong, ""), sheet).named > named:
            with suppress(csv.Error):
                _report_wrong_split(csv.reader(lines, delimiter=wrong), wrong, sheet)
                return list(unwrapped(wrong))
    return None


def _report_wrong_split(rows: Iterable[list[str]], wrong: str, sheet: Sheet) -> None:
    """A piece that is only digits was saved as a number, without its leading zeros: 4,05 may have become 4,5."""
    cause = f"a spreadsheet has split its lines at {wrong!r} by mistake"
    for number, row in enumerate(rows, 1):
        if digits := next(filter(str.isdecimal, row[1:]), None):
            remedy = "import the original again, with the right delimiter"
            sheet.add_error(f"row {number}: {cause}, and may have dropped zeros before {digits!r}; {remedy}")
            return
    sheet.warn(f"{cause}; import it with the right delimiter")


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
        cause = f"a quote is not closed, or a cell has over {csv.field_size_limit():,} characters"
        remedy = 'close the quote, and write a quote inside a cell as ""'
        raise ContentError(sheet.path, *sheet.problems, f"row {number}: {cause}; {remedy}") from None


def _number_cells(sheet: Sheet) -> set[str]:
    """The numbers that may show which decimal mark the file uses."""
    found: set[str] = set()
    for column in sheet.schema.columns:
        if column.holds_numbers:
            for record in sheet.records:
                cell = str(record.cells.get(column.name, ""))
                if "." in cell or "," in cell:
                    found.update([cell] if column.shape == "single" else map(str, split(cell, column)))
    return found
