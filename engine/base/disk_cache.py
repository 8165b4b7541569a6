"""A disk cache in the user's cache folder. Any failure is treated as a miss.

Processes share the folder with no lock: an entry appears whole or not at all, and is believed only if its checksum,
which covers its key, is right.
"""

import hashlib
import mmap
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from engine.base import packed
from engine.base.files import cache_folder, write_atomically
from engine.base.version import __version__

T = TypeVar("T")

MAX_ENTRIES = 4096  # of one kind
MAX_TOTAL_BYTES = 4 << 30  # of one kind
_MAX_BYTES = 1 << 30  # of one entry
_LARGE_BYTES = 4 << 20
_CHECKSUM_BYTES = 32
# A RuntimeError is how an account with no home folder fails to have a cache.
_UNAVAILABLE = (OSError, RuntimeError)


class CacheEntry:
    """One cached result. The `repr` of `key` must cover all its inputs, besides the engine's version.

    An entry that will be run as code is `private`: it is ignored if another user could have written it.
    """

    def __init__(self, kind: str, key: object, *, private: bool = False) -> None:
        self._kind, self._private = kind, private
        self._name = hashlib.sha256(repr((__version__, key)).encode(errors="backslashreplace")).hexdigest()

    def read(self) -> bytes | None:
        return None if (data := self.map()) is None else bytes(data)

    def map(self) -> memoryview | None:
        """A read-only view. A large entry is mapped, which keeps its file open; a small one is read."""
        # What a packed game ships is trusted as its other code is, whoever installed it.
        if packed.is_packed() and (data := self._map(packed.FOLDER / packed.CACHE, private=False)) is not None:
            return data
        with suppress(*_UNAVAILABLE):
            return self._map(cache_folder(), self._private)
        return None

    def _map(self, folder: Path, private: bool) -> memoryview | None:
        with suppress(OSError), (path := folder / self._kind / self._name).open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size <= _MAX_BYTES and (not private or _is_private(status, path.parent.stat())):
                is_large = status.st_size >= _LARGE_BYTES
                whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_large else file.read())
                if whole[:_CHECKSUM_BYTES] == self._checksum(data := whole[_CHECKSUM_BYTES:]):
                    return data
        return None

    def write(self, *chunks: Any) -> None:
        """The entry is these buffers, joined."""
        if (size := sum(memoryview(chunk).nbytes for chunk in chunks)) + _CHECKSUM_BYTES > _MAX_BYTES:
            return
        with suppress(*_UNAVAILABLE):
            path = cache_folder() / self._kind / self._name
            path.parent.mkdir(mode=0o700 if self._private else 0o777, parents=True, exist_ok=True)
            write_atomically(path, b"".join([self._checksum(*chunks), *chunks]), durable=False)
            if self._name.startswith("00") or size >= _LARGE_BYTES:  # of the small ones, one write in 256
                _prune(path.parent)

    def _checksum(self, *chunks: Any) -> bytes:
        checksum = hashlib.sha256(self._name.encode())
        for chunk in chunks:
            checksum.update(chunk)
        return checksum.digest()


def cached_value(kind: str, key: object, type: type[T], make: Callable[[], T], *, private: bool = False) -> T:
    """Return what `make` gave last time for this key. It is stored with msgspec, and read back as a `type`."""
    entry = CacheEntry(kind, key, private=private)
    if (data := entry.read()) is not None:
        with suppress(msgspec.MsgspecError):
            return msgspec.msgpack.decode(data, type=type)
    entry.write(msgspec.msgpack.encode(value := make()))
    return value


@cache
def source_stamp(place: str = "") -> str:
    """A cache key that changes with any edit of a file or package of the engine."""
    if packed.is_packed():  # it has no source files, and other games share its player's cache
        return packed.build_id()
    root = Path(__file__).parent.parent / place
    files = [str(root)] if root.is_file() else []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in ("__pycache__", "templates")]
        shown = (name for name in names if name[0] != ".")  # an editor's lock file may be a link to nothing
        files += [f"{folder}{os.sep}{name}" for name in shown if name.endswith((".py", ".hlsl"))]
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, sorted(files))]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


def _is_private(file: os.stat_result, folder: os.stat_result) -> bool:
    if sys.platform == "win32":  # which has no owner here, and guards the user's cache folder with an access list
        return True
    return file.st_uid == folder.st_uid == os.geteuid() and not folder.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _prune(folder: Path) -> None:
    """Delete the oldest entries, including temporary files that killed processes left."""
    files = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process may be pruning too
            files.append(((status := path.stat()).st_mtime_ns, status.st_size, path))
    total = 0
    for number, (_, size, path) in enumerate(sorted(files, reverse=True)):
        total += size
        if number >= MAX_ENTRIES or total > MAX_TOTAL_BYTES:
            with suppress(OSError):
                path.unlink()
