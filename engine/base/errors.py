"""The errors that users meet, and the logger that carries warnings."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

log = logging.getLogger("emberframe")


class EngineError(Exception):
    """A mistake that the user can mend. The message is complete, so commands print it with no traceback."""


class ContentError(EngineError):
    """A file cannot be used. Each problem reads `file: place: cause; remedy`."""

    def __init__(self, path: str | PathLike[str], *problems: str) -> None:
        super().__init__(path, *problems)
        self.path = str(path)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"{self.path}: {problem}" for problem in self.problems)


class FreedError(RuntimeError):
    """Something was used after it was freed. That is a bug in the calling code, so it keeps its traceback."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown `name`: the nearest known one, or else all of them."""
    names = sorted(set(known))
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[close[0]]!r}?"
    if not names:
        return "there are none"
    return "choose from " + ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
