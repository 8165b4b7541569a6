"""Memoizes readers across runs of a game in one process, as in a test suite."""

import dataclasses
import functools
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from engine.base.files import FileStamp, file_stamp
from engine.content.search_path import Reader, Source

T = TypeVar("T")

_MOST_BYTES = 256 << 20
_LEAST_BYTES = 64 << 10  # charged for each value, which bounds their number too
# File times are coarse, so a file this young could change again and look the same.
_SETTLED_NS = 2_000_000_000


class _Entry(NamedTuple):
    value: Any
    stamps: dict[Path, FileStamp | None]
    size: int


class _Memo:
    def __init__(self) -> None:
        self._values: dict[object, _Entry] = {}  # the least recently used first
        self._lock = threading.Lock()  # against the background loader

    def read(self, reader: Reader[T], source: Source) -> T:
        key = reader, source.path.absolute(), source.search and source.search.roots, source.encoding
        with self._lock:
            known = self._values.pop(key, None)
        if known is None or known.stamps != _stamps(known.stamps):
            began = time.time_ns()
            # `source.files` may be shared with a file that refers to it.
            alone = Source(source.path, source.search, source.encoding)
            try:
                value = reader(alone)
            finally:
                source.files.update(alone.files)
            stamps = _stamps(alone.files)
            if any(stamp and began - stamp.modified_ns < _SETTLED_NS for stamp in stamps.values()):
                return value
            known = _Entry(value, stamps, max(_LEAST_BYTES, _freeze(value)))
        source.files.update(known.stamps)
        with self._lock:
            self._values[key] = known
            while sum(each.size for each in self._values.values()) > _MOST_BYTES:
                del self._values[next(iter(self._values))]
        cached: T = known.value
        return cached


_memo: _Memo | None = None


@contextmanager
def memoizing() -> Iterator[None]:
    """Within this, a `memoizable` reader returns the value that it returned before, while its files are unchanged."""
    global _memo
    outer, _memo = _memo, _Memo()
    try:
        yield
    finally:
        _memo = outer


def memoizable(reader: Reader[T]) -> Reader[T]:
    """Mark a reader whose values nobody changes, and that are tied to no manager. Their arrays may become read-only."""

    @functools.wraps(reader)
    def read(source: Source) -> T:
        # A value with a placeholder in it must not reach a run in which that is an error.
        return reader(source) if _memo is None or source.placeholder_errors is not None else _memo.read(reader, source)

    return read


def _stamps(paths: Iterable[Path]) -> dict[Path, FileStamp | None]:
    return {path: file_stamp(path) for path in paths}


def _freeze(value: object) -> int:
    """Make the arrays in `value` read-only, so that one test cannot spoil the next. Returns their size in bytes."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
        return value.nbytes
    if isinstance(value, bytes):
        return len(value)
    if isinstance(value, tuple | list):
        return sum(map(_freeze, value))
    if dataclasses.is_dataclass(value):
        return sum(_freeze(getattr(value, field.name)) for field in dataclasses.fields(value))
    return sum(map(_freeze, astuple(value))) if isinstance(value, Struct) else 0
