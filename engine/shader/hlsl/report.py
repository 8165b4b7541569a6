"""Collects the errors and warnings of one run, with the trail of includes and macros that led to each."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from engine.base.errors import closest
from engine.base.limits import Limit
from engine.shader.errors import Diagnostic, Position, Severity, ShaderError
from engine.shader.hlsl.lexer import Token

AS_GLSL = "compile the file as GLSL by starting it with a #version line or naming it .glsl"
MOST_ERRORS = 20
_MOST_WARNINGS = 100
_LONGEST_TRAIL = 6


class SourceError(Exception):
    """Aborts the current construct. The nearest recovery point catches it, and adds it to the `Report`."""

    def __init__(self, at: Token, message: str, *notes: Diagnostic) -> None:
        super().__init__(message)
        self.at = at
        self.message = message
        self.notes = notes

    def fatal(self) -> ShaderError:
        return ShaderError.of([diagnose("error", self.at, self.message, *self.notes)])


class FollowOnError(SourceError):
    """Is caused by an earlier error, so it is not worth a message of its own."""


class UnsupportedError(SourceError):
    """Valid HLSL that this compiler does not translate. In an effect, it costs only the passes that need it."""


class Report:
    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._errors = 0
        self.observer: Callable[[Token, Any, Any], None] | None = None  # sees each checked expression, and its scope

    def add(self, error: SourceError) -> None:
        if isinstance(error, FollowOnError):
            return
        diagnostic = diagnose("error", error.at, error.message, *error.notes)
        if diagnostic not in self.diagnostics:
            self.diagnostics.append(diagnostic)
            self._errors += 1
        if self._errors >= MOST_ERRORS:
            raise ShaderError.of([*self._in_reading_order(), Diagnostic("note", "too many errors; stopping here")])

    def error(self, at: Token, message: str, *notes: Diagnostic) -> None:
        self.add(SourceError(at, message, *notes))

    def warn(self, at: Token, message: str, *notes: Diagnostic) -> None:
        if len(self.diagnostics) < _MOST_WARNINGS:
            diagnostic = diagnose("warning", at, message, *notes)
            if diagnostic not in self.diagnostics:
                self.diagnostics.append(diagnostic)

    def explain(self, since: int, note: Diagnostic) -> None:
        """Add a note to each message from the one at `since` onward."""
        self.diagnostics[since:] = [
            each._replace(notes=(*each.notes, note)[: _LONGEST_TRAIL * 2]) for each in self.diagnostics[since:]
        ]

    @property
    def failed(self) -> bool:
        return self._errors > 0

    def stop_if_failed(self) -> None:
        if self.failed:
            raise ShaderError.of(self._in_reading_order())

    def _in_reading_order(self) -> list[Diagnostic]:
        """Errors lead, so that the text begins with what must be fixed. Within a file, the phases are merged."""
        files: dict[str, int] = {}

        def rank(diagnostic: Diagnostic) -> tuple[bool, int, int]:
            file, line, _ = diagnostic.position or Position("")
            return diagnostic.severity != "error", files.setdefault(file, len(files)), line

        return sorted(self.diagnostics, key=rank)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(str(each) for each in self.diagnostics if each.severity == "warning")


def diagnose(severity: Severity, at: Token, message: str, *notes: Diagnostic) -> Diagnostic:
    trail = [*_macro_trail(at)][::-1][:_LONGEST_TRAIL] + [*_include_trail(at)][:_LONGEST_TRAIL]
    return _quoting(severity, at.site, message)._replace(notes=(*trail, *notes))


def note(at: Token, message: str) -> Diagnostic:
    return _quoting("note", at.site, message)


def over_limit(at: Token, limit: Limit, remedy: str) -> ShaderError:
    """Passing a limit ends the run: going on would be slow, and would only repeat the message."""
    return SourceError(at, f"{limit.passed}; {remedy}").fatal()


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown `name`, which is empty if nothing is near it."""
    close = closest(name, (candidate for candidate in known if candidate != name), cutoff=0.7)
    return f"; did you mean '{close}'?" if close else ""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def wrong_count(fewest: int, most: int, given: int) -> str:
    return f"it takes {f'{fewest} to ' * (fewest < most)}{counted(most, 'argument')}, not {given}"


def _quoting(severity: Severity, at: Token, message: str) -> Diagnostic:
    return Diagnostic(severity, message, at.source.position(at.offset), at.source.line(at.offset), len(at.text))


def _macro_trail(token: Token) -> Iterator[Diagnostic]:
    while use := token.expanded_from:
        yield _quoting("note", token, f"expanded from macro '{use.text}'")
        token = use


def _include_trail(token: Token) -> Iterator[Diagnostic]:
    source = token.site.source
    while directive := source.included_at:
        yield Diagnostic("note", "in the file included from here", directive.position)
        source = directive.source
