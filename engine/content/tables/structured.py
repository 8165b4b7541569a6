"""Reads a JSON or TOML table: a list of rows or rows under their ids, bare or under one name."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from engine.base.errors import ContentError
from engine.base.limits import TABLE_COLUMNS, TABLE_ROWS
from engine.content.dotted_toml import parse_toml
from engine.content.json_text import parse_json
from engine.content.tables.sheet import Record, Sheet


def read_json(text: str, sheet: Sheet) -> None:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(members := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            sheet.add_error(f"the key {key!r} stands twice in one object; remove or rename one")
        return members

    _read_tree(parse_json(text, sheet.path, object_pairs_hook=without_repeats), sheet)


def read_toml(text: str, sheet: Sheet) -> None:
    _read_tree(parse_toml(text, sheet.path), sheet)


def _read_tree(tree: object, sheet: Sheet) -> None:
    reported: set[str] = set()
    for place, row_id, row in _rows(tree, sheet):
        if not isinstance(row, dict):
            sheet.add_error(f"{place}: expected a row of named values; write it as the other rows are written")
            continue
        cells: dict[str, object] = {}
        unknown = []
        for heading, value in row.items():
            column = sheet.schema.column(heading)
            if column is None:
                unknown.append(heading)
            elif column.name in cells:
                sheet.add_error(f"{place}: there are two values for {column.name!r}; remove one")
            else:
                cells[column.name] = value
        if row_id is not None and str(cells.setdefault(sheet.schema.key.name, row_id)) != row_id:
            sheet.add_error(f"{place}: its {sheet.schema.key.name} differs from the name above it; keep one of them")
        TABLE_COLUMNS.check(len(reported) + len(set(unknown) - reported), sheet.path)
        for heading in unknown:
            if heading not in reported:
                sheet.unknown_column(heading, place, cells)
        reported.update(unknown)
        sheet.records.append(Record(place, cells))


def _rows(tree: object, sheet: Sheet) -> Iterator[tuple[str, str | None, object]]:
    """Yield each row's place, the id that it stands under, and its content."""
    if isinstance(tree, dict):
        tree = {key: value for key, value in tree.items() if key != "$schema"}  # an editor's hint
        if len(tree) == 1 and _holds_rows(inner := next(iter(tree.values()))):
            tree = inner
    TABLE_ROWS.check(len(tree) if isinstance(tree, list | dict) else 0, sheet.path)
    if isinstance(tree, list):
        yield from ((f"row {number}", None, row) for number, row in enumerate(tree, 1))
    elif isinstance(tree, dict):
        yield from ((f"row {row_id!r}", row_id, row) for row_id, row in tree.items())
    else:
        raise ContentError(sheet.path, "is not a table; write a list of rows, or the rows under their ids")


def _holds_rows(value: object) -> bool:
    """A cell is never an object, so an object of objects is not a row."""
    return isinstance(value, list) or (isinstance(value, dict) and any(isinstance(v, dict) for v in value.values()))
