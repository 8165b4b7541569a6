"""Reads a table from an Excel workbook (.xlsx), through calamine."""

import io
import re
import zipfile
import zlib
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from engine.base.errors import ContentError
from engine.base.limits import TABLE_ROWS, WORKBOOK_BYTES, WORKBOOK_CELLS, Budget
from engine.content.tables import grid
from engine.content.tables.cells import NOT_CALCULATED, is_error_value
from engine.content.tables.schema import fold
from engine.content.tables.sheet import Record, Sheet

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s(?>[^<>]*?\br="([A-Z]{1,3})(\d{1,9})")[^<>]*+(?<!/)>')
_FORMULA_CELL = re.compile(
    rb'<c (r="\w+")([^<>]*+)><f\b[^<>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v>(?P<result>[^<]*+)</v>)?</c>'
)


class _Page(NamedTuple):
    """One worksheet."""

    name: str
    values: list[list[object]]
    header: int  # an index into the rows
    named: int  # how many of the schema's columns the header names


def read_workbook(data: bytes, sheet: Sheet) -> None:
    try:
        with CalamineWorkbook.from_filelike(_checked_copy(data, sheet.path)) as book:
            page = _choose_page(book, sheet)
    except (CalamineError, *_ZIP_ERRORS) as error:
        raise ContentError(sheet.path, f"is not a readable workbook ({error}); save it again as .xlsx") from None
    rows = enumerate(([*map(_text, row)] for row in page.values[page.header :]), page.header + 1)
    number, header = next(rows)
    columns = grid.match_header(header, f"row {number}", sheet)
    width = max(index for index, heading in enumerate(header) if heading) + 1
    numeric = [(index, column.name) for index, column in columns.items() if column.holds_numbers]
    body = grid.data_rows(rows, header, sheet)
    for number, row in body:
        if stray := next(filter(None, row[width:]), None):
            sheet.warn(f"row {number}: {stray!r} stands in a column with no heading, and is ignored")
        cells: dict[str, object] = {column.name: row[index] for index, column in columns.items()}
        if any(cells.values()):
            stored = page.values[number - 1]
            cells |= {name: float(row[index]) for index, name in numeric if type(stored[index]) is float}
            sheet.records.append(Record(f"row {number}", cells))
    if body:
        grid.drop_total(body[-1][1], sheet)


def _checked_copy(data: bytes, path: Path) -> io.BytesIO:
    """Unzip within the limits first. calamine does not bound what it inflates, and allocates a sheet's whole area."""
    budget, copy = Budget(path), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        members = {each.filename: each for each in packed.infolist() if each.filename.endswith((".xml", ".rels"))}
        WORKBOOK_BYTES.check(sum(each.file_size for each in members.values()), path)
        if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members.values()):
            raise zipfile.BadZipFile("unusual compression")
        parts = {name: packed.open(each).read(each.file_size) for name, each in members.items()}
        recalculates = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"")
        for name, xml in parts.items():
            budget.spend(_area(xml), WORKBOOK_CELLS)
            unpacked.writestr(name, _mark_uncalculated(xml, recalculates) if b"<f" in xml else xml)
    copy.seek(0)
    return copy


def _area(xml: bytes) -> int:
    """The number of cells from A1 to a worksheet's last filled row and column."""
    cells = _FILLED_CELL.findall(xml)
    letters = max({column for column, _ in cells}, key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max(map(int, {row for _, row in cells}), default=0)


def _mark_uncalculated(xml: bytes, recalculates: bool) -> bytes:
    """A script writes formulas with no result, or with 0 and a request to recalculate. Neither may pass for a value."""

    def mark(cell: re.Match[bytes]) -> bytes:
        is_missing = not cell["result"] and b't="str"' not in cell[2]  # a formula may also give empty text
        if is_missing or (recalculates and cell["result"] == b"0"):
            return b'<c %s t="str"><v>%s</v></c>' % (cell[1], NOT_CALCULATED.encode())
        return cell[0]

    return _FORMULA_CELL.sub(mark, xml)


def _choose_page(book: CalamineWorkbook, sheet: Sheet) -> _Page:
    """The worksheet that is named after the table, or else the visible one that names the most columns."""
    table = sheet.path.stem
    worksheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in worksheets if fold(each.name) == fold(table)]
    names = names or [each.name for each in worksheets if each.visible == SheetVisibleEnum.Visible]
    budget = Budget(sheet.path)
    pages = [_read_page(book.get_sheet_by_name(name, load_merged_cells=True), sheet, budget) for name in names]
    best = max(pages, key=lambda page: page.named, default=None)
    if best is None or not best.named:
        grid.fail_without_header(sheet)
    enough = min(best.named, sum(column.required for column in sheet.schema.columns))
    if len(rivals := [repr(page.name) for page in pages if page.named >= enough]) > 1:
        cause = f"the sheets {' and '.join(rivals)} could each be the table"
        raise ContentError(sheet.path, f"{cause}; name the right one {table!r}")
    return best


def _read_page(worksheet: CalamineSheet, sheet: Sheet, budget: Budget) -> _Page:
    height, width = (index + 1 for index in worksheet.end or (-1, -1))
    TABLE_ROWS.check(height, sheet.path)
    budget.spend(height * width, WORKBOOK_CELLS)
    values: list[list[object]] = [[*row] for row in worksheet.to_python(skip_empty_area=False, preserve_errors=True)]
    counts = [grid.count_columns([*map(_text, row)], sheet) for row in values[: grid.HEADER_WITHIN]] or [0]
    header = counts.index(max(counts))
    for (top, left), (bottom, _) in worksheet.merged_cell_ranges or ():
        if header < top and left < width:  # a cell that is merged down several rows holds for each of them
            budget.spend(len(covered := values[top + 1 : bottom + 1]), WORKBOOK_CELLS)
            for row in covered:
                row[left] = values[top][left]
    return _Page(worksheet.name, values, header, counts[header])


def _text(value: object) -> str:
    """A cell as the spreadsheet would write it to CSV, with its 15 significant digits."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**63 else f"{value:.15g}"
    if isinstance(value, CellError):
        return value.value if is_error_value(value.value) else "#VALUE!"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).upper() if isinstance(value, bool) else str(value)
