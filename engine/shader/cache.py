"""Keeps the compiler's results on disk. An entry that is damaged, stale or cannot be written only costs time."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from engine.base.disk_cache import CacheEntry
from engine.shader.errors import ShaderError
from engine.shader.sources import SourceFiles, absolute, digest, locate, read_source

T = TypeVar("T")

_NOT_THE_COMPILER = ("__pycache__", "cpu", "trace")  # machine code has a cache of its own


class _Entry(msgspec.Struct, Generic[T], array_like=True):
    """A result, with all that was seen of the file system on the way to it."""

    result: T
    digests: dict[str, bytes]
    searches: list[tuple[str, str, str]]

    def is_fresh(self) -> bool:
        """An include that now resolves to another file counts as a change too."""
        for folder, name, found in self.searches:
            path = locate(Path(folder), name)
            if (absolute(path) if path else "") != found:
                return False
        return all(digest(read_source(Path(path))) == seen for path, seen in self.digests.items())


def cached(key: tuple[object, ...], type: type[T], make: Callable[[], T], files: SourceFiles | None = None) -> T:
    """Return what `make` gave last time for this key, unless one of the `files` that it read has changed."""
    stored = CacheEntry("shaders", (_compiler_version(), key))
    if data := stored.read():
        with suppress(OSError, ShaderError, msgspec.MsgspecError):
            entry = msgspec.msgpack.decode(data, type=_Entry[type])  # type: ignore[valid-type]
            if entry.is_fresh():
                return entry.result
    result, seen = make(), files or SourceFiles()
    searches = [(*at, found) for at, found in seen.searches.items()]
    with suppress(UnicodeError):  # a path that is no text
        stored.write(msgspec.msgpack.encode(_Entry(result, seen.digests, searches)))
    return result


@cache
def _compiler_version() -> bytes:
    """Changes with any edit of the compiler in a checkout."""
    stamps: list[object] = []
    for folder, subfolders, names in os.walk(Path(__file__).parent):
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_THE_COMPILER)
        for name in sorted(names):
            with suppress(OSError):
                status = Path(folder, name).stat()
                stamps.append((name, status.st_size, status.st_mtime_ns))
    return digest(repr(stamps).encode())
