"""Reads a table against its schema, and checks its references to other tables and to assets."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from engine.base.errors import ContentError, log, suggest
from engine.base.limits import TABLE_BYTES
from engine.base.paths import is_file
from engine.base.references import OUTSIDE, is_within
from engine.content import suffixes
from engine.content.memo import memoizable
from engine.content.messages import EMPTY
from engine.content.search_path import Reader, SearchPath, Source
from engine.content.tables import cells
from engine.content.tables.delimited import read_delimited
from engine.content.tables.schema import AssetName, Column, RowOf, Schema
from engine.content.tables.sheet import Record, Sheet
from engine.content.tables.structured import read_json, read_toml
from engine.content.tables.table import Table

_HAVE_PLACEHOLDERS = suffixes.MODELS + suffixes.IMAGES + suffixes.SOUNDS
_MOST_HINTS = 20  # each compares a name with every id
_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Catalog:
    """A game's tables: their schemas by name, and their files under data/ in its asset folders."""

    def __init__(self, search: SearchPath, schemas: Mapping[str, type]) -> None:
        self.search = search
        self._schemas = {name.casefold(): schema for name, schema in schemas.items()}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._schemas

    def schema(self, name: str, path: str | Path) -> type:
        if name not in self:
            hint = suggest(name, self._schemas) if self._schemas else "add one to its `schemas`"
            raise ContentError(path, f"the game has no schema for a table named {name!r}; {hint}")
        return self._schemas[name.casefold()]

    def asset_name(self, table: str) -> str:
        """Return the name of the table's file, in the first asset folder that has one."""
        names = [self.search.normalize(f"data/{table}{suffix}") for suffix in suffixes.TABLES]
        for root in self.search.roots:
            found = [name for name in names if is_file(root / name)]
            if len(found) > 1:
                raise ContentError(root / found[0], f"{found[1]} is the same table; remove one of them")
            if found:
                return found[0]
        return names[0]

    def reader(self, path: str | Path, schema: type | None = None) -> TableReader:
        """A table's schema goes by its file's stem, wherever the file lies."""
        return TableReader(self, schema or self.schema(Path(path).stem, path))


class TableReader(Struct, frozen=True):
    """A `Reader`. Two of them for one schema are equal, so they share the cache's entries."""

    catalog: Catalog
    row_type: type

    def __call__(self, source: Source) -> Table[Any]:
        sheet = _read_sheet(source, self.row_type)
        for warning in sheet.warnings:
            log.warning("%s: %s", source.path, warning)
        references = _References(self.catalog, source, sheet)
        key = sheet.schema.key.name
        places: dict[object, str] = {}
        rows = {}
        for record in sheet.records:
            problems_before = len(sheet.problems)
            values = _convert_record(record, sheet, references)
            if key in values and (first := places.setdefault(values[key], record.place)) != record.place:
                sheet.add_error(f"{record.place}, column {key!r}: {values[key]!r} is already in {first}; rename one")
            if len(sheet.problems) == problems_before and not sheet.absent:
                try:
                    rows[values[key]] = self.row_type(**values)
                except ValueError as error:  # the schema's own rule, in its __post_init__
                    sheet.add_error(f"{record.place}: {error}")
        if sheet.problems:
            raise ContentError(source.path, *sheet.problems)
        return Table(source.path.stem, rows)


def _read_sheet(source: Source, row_type: type) -> Sheet:
    """Return a shallow copy of the memoized sheet, to which the caller may add errors."""
    sheet = _sheet_reader(row_type)(source)
    return replace(sheet, path=source.path, problems=list(sheet.problems))


@lru_cache(maxsize=256)
def _sheet_reader(row_type: type) -> Reader[Sheet]:
    """Whole tables are not shared: a game may change its rows, and each read must warn and look for assets anew."""
    return memoizable(lambda source: _parse_sheet(source, row_type))


def _parse_sheet(source: Source, row_type: type) -> Sheet:
    data, path = source.read(TABLE_BYTES), source.path
    sheet, suffix = Sheet(path, Schema(row_type)), path.suffix.lower()
    if data.startswith(_XLS_SIGNATURE):
        raise ContentError(path, "is an old or encrypted workbook; save it as .xlsx with no password, or as CSV")
    if suffix == ".xlsx":
        from engine.content.tables.workbook import read_workbook

        read_workbook(data, sheet)
        return sheet
    if data.startswith(_ZIP_SIGNATURE):
        raise ContentError(path, "is a spreadsheet's own file; name it .xlsx, or save it as CSV")
    read = {".json": read_json, ".toml": read_toml}.get(suffix, read_delimited)
    text = source.decode(data, 'save it as .xlsx or "CSV UTF-8"') if read is read_delimited else source.decode(data)
    if not text.strip():
        raise ContentError(path, EMPTY)
    read(text, sheet)
    return sheet


def _convert_record(record: Record, sheet: Sheet, references: _References) -> dict[str, object]:
    """Return the cells that are good. An empty one with a default is left to the dataclass."""
    values: dict[str, object] = {}
    for column in sheet.schema.columns:
        cell = record.cells.get(column.name)
        try:
            if not cells.is_empty(cell):
                values[column.name] = cells.convert(cell, column, sheet.notation)
                if column.refers:
                    references.check(values[column.name], column)
            elif not column.has_default and column.name not in sheet.absent:
                values[column.name] = _empty_value(column)
        except ValueError as error:
            sheet.add_error(f"{record.place}, column {column.name!r}: {error}")
    return values


def _empty_value(column: Column) -> object:
    if column.nullable:
        return None
    if column.shape == "list":
        return ()
    raise ValueError(f"expected {cells.describe(column)}, found nothing")


class _References:
    """Only the ids of another table are read, so tables may refer to each other and to themselves."""

    def __init__(self, catalog: Catalog, source: Source, sheet: Sheet) -> None:
        self._catalog = catalog
        self._source = source
        self._sheet = sheet
        self._ids: dict[str, Collection[object] | None] = {}
        self._good_assets: set[tuple[str, AssetName]] = set()

    def check(self, value: object, column: Column) -> None:
        for part, scalar in cells.scalars(value, column):
            if isinstance(scalar.reference, RowOf):
                self._check_row(part, scalar.reference.table)
            elif isinstance(scalar.reference, AssetName):
                self._check_asset(str(part), scalar.reference)

    def _check_row(self, row_id: object, table: str) -> None:
        if table not in self._ids:
            self._ids[table] = None  # if it cannot be read, say so once
            try:
                self._ids[table] = _ids(self._sheet_of(table))
            except ContentError as error:
                raise ValueError(f"refers to the table {table}, which cannot be read: {error}") from None
        if (ids := self._ids[table]) is not None and row_id not in ids:
            hint = f"; {suggest(str(row_id), map(str, ids))}" if len(self._sheet.problems) < _MOST_HINTS else ""
            raise ValueError(f"expected an id from the table {table}, found {row_id!r}{hint}")

    def _sheet_of(self, table: str) -> Sheet:
        if table.casefold() == self._source.path.stem.casefold():
            return self._sheet
        name, search = self._catalog.asset_name(table), self._catalog.search
        self._source.files.update(search.candidates(name))
        sheet = _read_sheet(Source(search.find(name), search), self._catalog.schema(table, name))
        if sheet.schema.key.name in sheet.absent:
            raise ContentError(sheet.path, f"the column {sheet.schema.key.name!r} is missing")
        return sheet

    def _check_asset(self, name: str, rule: AssetName) -> None:
        if (name, rule) in self._good_assets:
            return
        if not name.lower().endswith(rule.suffix):
            wanted = rule.suffix if isinstance(rule.suffix, str) else " or ".join(rule.suffix)
            raise ValueError(f"expected the name of a {wanted} file, found {name!r}")
        try:
            misses = len(self._sheet.problems) + len(self._source.placeholder_errors or ())
            path = self._catalog.search.find(name, hint=misses < _MOST_HINTS)
        except ContentError as error:
            places = []
            with suppress(ContentError):  # have the table read again when the file arrives
                self._source.files.update(places := self._catalog.search.candidates(name))
            if self._source.placeholder_errors is None or not places or not name.lower().endswith(_HAVE_PLACEHOLDERS):
                raise ValueError(str(error)) from None
            self._source.use_placeholder(places[0], error)
        else:
            if not is_within(path, self._catalog.search.roots_for(name), self._source.path):
                raise ValueError(f"refers to {name!r}, {OUTSIDE}")
        self._good_assets.add((name, rule))


def _ids(sheet: Sheet) -> set[object]:
    key, ids = sheet.schema.key, set()
    for record in sheet.records:
        if not cells.is_empty(cell := record.cells.get(key.name)):
            with suppress(ValueError):  # that table's own check reports it
                ids.add(cells.convert(cell, key, sheet.notation))
    return ids
