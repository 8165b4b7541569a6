"""Source positions, diagnostics and `ShaderError`."""

import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

from engine.base.errors import EngineError, abridged
from engine.base.internal import internal

Severity = Literal["error", "warning", "note"]

_WIDEST_LINE = 200


class Position(NamedTuple):
    """A place in a source file. Lines and columns count from 1; 0 means that it is not known."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class Diagnostic(NamedTuple):
    """One clang-style message: `file:line:column: error: cause`, the line with a caret, then notes."""

    severity: Severity
    message: str
    position: Position | None = None
    source_line: str = ""
    width: int = 1
    notes: tuple["Diagnostic", ...] = ()

    def __str__(self) -> str:
        place = f"{self.position}: " if self.position else ""
        lines = [f"{place}{self.severity}: {abridged(self.message)}"]
        if self.position and self.source_line.strip():
            lines += _quote(self.source_line, self.position.column, self.width)
        return "\n".join([*lines, *map(str, self.notes)])


class ShaderError(EngineError):
    """A shader cannot be compiled. `files` lists all that were read or looked for, so a watcher can wait for a fix."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message, position)
        self.diagnostics: tuple[Diagnostic, ...] = (Diagnostic("error", message, position),)
        self.files: tuple[str, ...] = ()

    @classmethod
    @internal
    def of(cls, diagnostics: Iterable[Diagnostic]) -> "ShaderError":
        """Gather the messages of one run, of which at least one is an error."""
        every = tuple(diagnostics)
        first = next(diagnostic for diagnostic in every if diagnostic.severity == "error")
        error = cls(first.message, first.position)
        error.diagnostics = every
        return error

    @property
    def message(self) -> str:
        """The first error's cause, without its place."""
        return str(self.args[0])

    @property
    def position(self) -> Position | None:
        """Where the first error is."""
        position: Position | None = self.args[1]
        return position

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def _quote(line: str, column: int, width: int) -> list[str]:
    start = max(column - 1, 0)
    if len(line) > _WIDEST_LINE:
        cut = max(start - _WIDEST_LINE // 2, 0)
        line, start = line[cut : cut + _WIDEST_LINE], start - cut
    shown = ["    " if char == "\t" else char if char.isprintable() else "?" for char in line.rstrip()]
    quoted = ["".join(shown)]
    if column:
        indent, marked = _cells("".join(shown[:start])), _cells("".join(shown[start : start + width]))
        quoted.append(" " * indent + "^" + "~" * (marked - 1))
    return quoted


def _cells(text: str) -> int:
    """How wide `text` is in a terminal."""
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text
    )
