"""Exception types, "did you mean" suggestions, and the logger."""

import logging
from bisect import bisect
from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

log = logging.getLogger("emberframe")

_MAX_PROBLEM_LENGTH = 1000  # characters
_MAX_COMPARED_LENGTH = 100
_MAX_COMPARED_NAMES = 1000


class EngineError(Exception):
    """A mistake that the user can mend. The message is complete, so commands print it with no traceback."""


class ContentError(EngineError):
    """A file cannot be used. Each problem reads `file: place: cause; remedy`."""

    def __init__(self, path: str | PathLike[str], *problems: str) -> None:
        self.path: str = str(path)
        self.problems: tuple[str, ...] = tuple(map(abridged, problems))
        super().__init__(path, *self.problems)

    def __str__(self) -> str:
        return "\n".join(f"{self.path}: {problem}" for problem in self.problems)


class FreedError(RuntimeError):
    """Something was used after it was freed. That is a bug in the calling code, so it keeps its traceback."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown `name`: the nearest known one, or else all of them."""
    names = sorted(set(known))
    if (close := closest(name, names)) is not None:
        return f"did you mean {close!r}?"
    if not names:
        return "there are none"
    return "choose from " + ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")


def closest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Comparing two names is slow, so of very many only the neighbours in the alphabet are tried."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    wanted, names = name[:_MAX_COMPARED_LENGTH].casefold(), sorted(by_folded)
    first = max(min(bisect(names, wanted) - _MAX_COMPARED_NAMES // 2, len(names) - _MAX_COMPARED_NAMES), 0)
    close = get_close_matches(wanted, names[first : first + _MAX_COMPARED_NAMES], n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def abridged(problem: str) -> str:
    """Shorten a long message in the middle, keeping the location at its start and the remedy at its end."""
    half = _MAX_PROBLEM_LENGTH // 2
    return problem if len(problem) <= _MAX_PROBLEM_LENGTH else f"{problem[:half]} ... {problem[5 - half :]}"
