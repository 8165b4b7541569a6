"""Keeps the compiler's results on disk. An entry that is damaged, stale or cannot be written only costs time."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.shader.errors import ShaderError
from engine.shader.sources import SourceFiles, absolute, digest, locate, read_source

T = TypeVar("T")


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
    stored = CacheEntry("shaders", (source_stamp("shader"), key))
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
