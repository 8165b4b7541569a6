"""Path helpers that do not raise on odd names, since a name that comes from a file may be anything."""

import os
import tempfile
from pathlib import Path


def is_file(path: Path) -> bool:
    """A name that the system refuses, such as an overlong one, counts as a missing file."""
    return os.path.isfile(path)  # noqa: PTH113


def absolute(path: str | os.PathLike[str]) -> Path:
    """Fold `..` away without following links."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def real_path(path: Path) -> Path:
    """Follow every link. A loop of them is no error."""
    return Path(os.path.realpath(path))


def working_folder() -> Path:
    """The current folder, or the temporary one if that has been deleted."""
    try:
        return Path.cwd()
    except OSError:
        return Path(tempfile.gettempdir())
