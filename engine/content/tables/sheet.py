"""A table's cells, found but not yet typed: what the file formats have in common."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from engine.base.errors import ContentError, suggest
from engine.content.tables.numbers import Notation
from engine.content.tables.schema import Schema

_MOST_PROBLEMS = 1000


@dataclass(frozen=True, slots=True)
class Record:
    place: str  # such as "row 7"
    cells: dict[str, object]  # by the schema's column names


@dataclass
class Sheet:
    path: Path
    schema: Schema
    records: list[Record] = field(default_factory=list)
    notation: Notation = field(default_factory=Notation)
    absent: set[str] = field(default_factory=set)  # required columns whose lack is already reported
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def complain(self, problem: str) -> None:
        """Note a problem and go on, so that a designer sees them all at once."""
        self.problems.append(problem)
        if len(self.problems) == _MOST_PROBLEMS:
            raise ContentError(self.path, *self.problems, f"stopped after {_MOST_PROBLEMS:,} errors; mend these first")

    def ignore(self, heading: str, place: str, present: Iterable[str]) -> None:
        """An unknown column is most often a designer's notes, but it may be a misspelt one."""
        lacking = {column.name for column in self.schema.columns}.difference(present)
        hint = suggest(heading, lacking)
        hint = f"; {hint}" if hint.endswith("?") else ""
        self.warnings.append(f"{place}: the column {heading!r} is unknown, and is ignored{hint}")
