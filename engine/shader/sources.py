"""Finds and reads source files, and remembers what it saw, for the cache and for reloading."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path, PurePath

from engine.base import limits
from engine.base.errors import ContentError
from engine.base.files import read_bytes
from engine.base.references import OUTSIDE, is_within, objection
from engine.base.text import decode_lossy
from engine.shader.errors import Position, ShaderError


class SourceFiles:
    """The files of one compilation. Each is read once, so a save halfway through cannot mix two versions."""

    def __init__(self, include_dirs: Sequence[Path] = (), roots: Sequence[Path] | None = None) -> None:
        """With `roots`, an included file must lie in one of those or of the include folders."""
        self._include_dirs = include_dirs
        self._roots = None if roots is None else [Path(absolute(folder)) for folder in (*roots, *include_dirs)]
        self._texts: dict[Path, str] = {}
        self._bytes = 0
        self.digests: dict[str, bytes] = {}  # by absolute path
        self.searches: dict[tuple[str, str], str] = {}  # what looking in a folder for a name found; "" for nothing
        self.looked_for: dict[str, None] = {}

    def read(self, path: Path) -> str:
        if path not in self._texts:
            self.looked_for[absolute(path)] = None
            data = read_source(path)
            self._bytes += len(data)
            if self._bytes > limits.SHADER_SOURCE_BYTES.most:
                raise ShaderError(limits.SHADER_SOURCE_BYTES.exceeded(self._bytes), Position(str(path)))
            self.digests[absolute(path)] = digest(data)
            self._texts[path] = decode_lossy(data)
        return self._texts[path]

    def find(self, name: str, includers: Sequence[Path]) -> Path:
        """Look beside each including file, innermost first, and then in the include folders."""
        if problem := objection(name):
            raise ShaderError(f"cannot include '{name}', {problem}")
        name = name.replace("\\", "/")
        folders = [*dict.fromkeys([*(path.parent for path in reversed(includers)), *self._include_dirs])]
        allowed = [folder for folder in folders if self._may_read(folder / name, includers[-1])]
        for folder in allowed:
            found = locate(folder, name)
            self.searches[absolute(folder), name] = absolute(found) if found else ""
            self.looked_for[absolute(found or folder / name)] = None
            if found and self._may_read(found, includers[-1]):  # in other letter case, it may be a link
                return found
        if folders[0] not in allowed:
            raise ShaderError(f"cannot include '{name}', {OUTSIDE}")
        searched = ", ".join(f"'{folder}'" for folder in folders)
        raise ShaderError(f"cannot find '{name}' in {searched}; check the name, or add its folder to the include path")

    def _may_read(self, path: Path, includer: Path) -> bool:
        return self._roots is None or is_within(path, self._roots, includer)


def read_source(path: Path) -> bytes:
    try:
        return read_bytes(path, limits.SHADER_SOURCE_BYTES)
    except ContentError as error:
        raise ShaderError(error.problems[0], Position(str(path))) from None


def locate(folder: Path, name: str) -> Path | None:
    """Find `name` as Windows would, where letter case does not matter. An exact match wins."""
    path = folder
    try:
        for part in PurePath(name).parts:
            if not (path / part).exists():
                part = min((each.name for each in path.iterdir() if each.name.lower() == part.lower()), default=part)
            path /= part
        return path if path.is_file() else None
    except (OSError, ValueError):
        return None


def digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def absolute(path: Path) -> str:
    """Links stay as they are written, so that pointing one elsewhere counts as a change."""
    whole = path.absolute()
    tidy = os.path.normpath(whole)
    return tidy if ".." not in whole.parts or os.path.realpath(tidy) == os.path.realpath(whole) else str(whole)
