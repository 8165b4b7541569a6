"""Path checks for references inside assets: no URLs, and nothing outside the asset folders."""

import re
from collections.abc import Sequence
from pathlib import Path

from engine.base.paths import absolute, real_path

OUTSIDE = "which lies or leads outside the asset folders; move that file into one, or make its folder one"

# A scheme has two letters or more, which tells it from a Windows drive. Two slashes begin a network share, and /??/
# is another way to write one.
_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//|/\?\?/")
_UNNAMEABLE = re.compile(r"[\0\ud800-\udfff]")
_LONGEST_PATH = 4096


def objection(reference: str) -> str:
    """The reason to refuse this reference without touching the file system, or an empty string."""
    if _REMOTE.match(reference.replace("\\", "/")):
        return "which is never fetched; use a relative path"
    if len(reference) > _LONGEST_PATH or _UNNAMEABLE.search(reference):
        return "which cannot be a file's name; mend it"
    return ""


def is_within(path: Path, roots: Sequence[Path], referrer: Path) -> bool:
    """Whether `path` lies in one of `roots`, both by its name and once its links are followed.

    A folder that was linked into a root as a whole still works, since a link may also end beside the `referrer`.
    """
    if not any(map(absolute(path).is_relative_to, roots)):
        return False
    real = real_path(path)
    return any(map(real.is_relative_to, map(real_path, roots))) or real.is_relative_to(real_path(referrer).parent)
