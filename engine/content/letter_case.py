"""Letter case in file names, which Windows and macOS ignore and Linux does not."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from unicodedata import normalize

from engine.base.errors import log


def check_case(path: Path, root: Path) -> None:
    """Warn, once, if `path` leads to a file in `root` only because this system ignores letter case."""
    parts = path.parts[len(root.parts) :]
    # Only ASCII letters are swapped, which is the case that all such systems ignore. Elsewhere, this is all it costs.
    if not os.path.isfile(os.fsencode(root) + os.fsencode(os.sep.join(("", *parts))).swapcase()):  # noqa: PTH113, PTH118
        return
    stored = tuple(name_on_disk(root.joinpath(*parts[:depth]), part) or part for depth, part in enumerate(parts))
    if stored != parts:
        _warn(root.joinpath(*stored), "/".join(parts), "/".join(stored))


def name_on_disk(folder: Path, name: str) -> str | None:
    """How `folder` spells `name`, if it holds that in any letter case. How accents are composed does not count."""
    wanted = normalize("NFC", name)
    with suppress(OSError, ValueError):
        names = [normalize("NFC", each) for each in os.listdir(folder)]  # noqa: PTH208 - only the names are wanted
        if wanted in names:
            return name
        return min((each for each in names if each.casefold() == wanted.casefold()), default=None)
    return None


@cache
def _warn(path: Path, asked: str, stored: str) -> None:
    log.warning("%s: is asked for as %r, which Linux will not find; write %r, or rename the file", path, asked, stored)
