"""Keeps the compiler's results on disk. An entry that is damaged, stale or cannot be written only costs time."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from engine.base.files import cache_folder, write_atomically
from engine.base.version import __version__
from engine.shader.errors import ShaderError
from engine.shader.sources import SourceFiles, absolute, digest, locate, read_source

T = TypeVar("T")

_MOST_ENTRIES = 4096
_NOT_THE_COMPILER = ("__pycache__", "cpu")  # machine code has a cache of its own
_CHECKSUM_BYTES = len(digest(b""))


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
    name = digest(repr((_compiler_version(), key)).encode(errors="backslashreplace")).hex()
    path = cache_folder() / "shaders" / name
    with suppress(OSError, ShaderError, msgspec.MsgspecError):
        data = path.read_bytes()
        if digest(name.encode() + data[_CHECKSUM_BYTES:]) == data[:_CHECKSUM_BYTES]:
            entry = msgspec.msgpack.decode(data[_CHECKSUM_BYTES:], type=_Entry[type])  # type: ignore[valid-type]
            if entry.is_fresh():
                return entry.result
    result, seen = make(), files or SourceFiles()
    with suppress(OSError, UnicodeError):
        data = msgspec.msgpack.encode(
            _Entry(result, seen.digests, [(*at, found) for at, found in seen.searches.items()])
        )
        write_atomically(path, digest(name.encode() + data) + data, durable=False)
        if name.startswith("00"):  # one write in 256
            prune(path.parent)
    return result


def prune(folder: Path, most: int = _MOST_ENTRIES) -> None:
    """Delete the oldest entries beyond `most`."""
    for entry in sorted(folder.iterdir(), key=lambda each: each.stat().st_mtime_ns, reverse=True)[most:]:
        entry.unlink(missing_ok=True)


@cache
def _compiler_version() -> bytes:
    """Changes with the engine's version, and with any edit of the compiler in a checkout."""
    stamps: list[object] = [__version__]
    for folder, subfolders, names in os.walk(Path(__file__).parent):
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_THE_COMPILER)
        for name in sorted(names):
            with suppress(OSError):
                status = Path(folder, name).stat()
                stamps.append((name, status.st_size, status.st_mtime_ns))
    return digest(repr(stamps).encode())
