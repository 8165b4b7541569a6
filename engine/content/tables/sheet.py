"""A table's raw cells, as every file format produces them."""

import re
from collections.abc import Container
from pathlib import Path

from msgspec import Struct, field

from engine.base.errors import ContentError, abridged, closest
from engine.content.tables.numbers import Notation
from engine.content.tables.schema import Schema, fold

_MOST_PROBLEMS = 1000
_MOST_WARNINGS = 20


class Record(Struct, frozen=True):
    place: str  # such as "row 7"
    cells: dict[str, object]  # by the schema's column names


class Sheet(Struct):
    path: Path
    schema: Schema
    records: list[Record] = field(default_factory=list)
    notation: Notation = field(default_factory=Notation)
    absent: set[str] = field(default_factory=set)  # columns whose lack is already reported
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add_error(self, problem: str) -> None:
        """Collect an error, so that all of a file's are reported together."""
        self.problems.append(abridged(problem))
        if len(self.problems) == _MOST_PROBLEMS:
            raise ContentError(self.path, *self.problems, f"stopped after {_MOST_PROBLEMS:,} errors; mend these first")

    def unknown_column(self, heading: str, place: str, present: Container[str]) -> None:
        """An unknown column is a designer's notes, unless it is so like an absent one that it must be misspelt."""
        lacking = {fold(column.name): column for column in self.schema.columns if column.name not in present}
        bare = re.split(r"[(\[]", heading, maxsplit=1)[0]  # as in "speed (m/s)"
        if close := closest(fold(bare), lacking, cutoff=0.75):
            meant = lacking[close].name
            self.absent.add(meant)
            self.add_error(f"{place}: the column {heading!r} is unknown; did you mean {meant!r}?")
        else:
            self.warn(f"{place}: the column {heading!r} is unknown, and is ignored")

    def warn(self, warning: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(abridged(warning))
