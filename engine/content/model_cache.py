"""Keeps decoded models in the disk cache. A later launch maps the entry, and the arrays are views into it."""

import struct
import time
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.base.files import FileStamp, file_stamp
from engine.content.model import Model
from engine.content.search_path import Reader, Source

_HEADER = struct.Struct("<QQ")  # the lengths of the index and of the model's description; the arrays follow
_ALIGNMENT = 16


class _Index(msgspec.Struct):
    stamps: dict[str, FileStamp | None]
    """Of every file that the reader looked for."""
    warnings: list[str]
    arrays: list[tuple[tuple[int, ...], str, int]]
    """The shape, the dtype and the offset of each."""


def read_cached(reader: Reader[Model], source: Source) -> Model:
    """Return what `reader` would, with the same warnings and the same watched files."""
    roots = source.search and source.search.roots
    entry = CacheEntry("models", (source_stamp("content"), source.path.absolute(), roots, source.encoding))
    if (data := entry.map()) is not None and (model := _unpack(data, source)) is not None:
        return model
    began = time.time_ns()
    model = reader(source)
    stamps = {str(path): file_stamp(path) for path in source.files}
    if not source.placeholder_errors and all(stamp is None or stamp.is_settled(began) for stamp in stamps.values()):
        try:
            entry.write(*_pack(model, stamps, source.warnings))
        except (OverflowError, UnicodeError):  # a number among the extras, or a file's name, that msgpack cannot hold
            return model
    return model


def _pack(model: Model, stamps: dict[str, FileStamp | None], warnings: list[str]) -> list[Any]:
    index, numbers, chunks, size = _Index(stamps, warnings, []), dict[int, int](), list[Any](), 0

    def number_of(array: np.ndarray) -> int:
        nonlocal size
        if id(array) not in numbers:
            numbers[id(array)] = len(numbers)
            index.arrays.append((array.shape, array.dtype.str, size))
            chunks.extend((np.ascontiguousarray(array).reshape(-1), padding := bytes(-array.nbytes % _ALIGNMENT)))
            size += array.nbytes + len(padding)
        return numbers[id(array)]

    description = msgspec.msgpack.encode(model, enc_hook=number_of)
    listing = msgspec.msgpack.encode(index)
    head = _HEADER.pack(len(listing), len(description)) + listing + description
    return [head + bytes(-len(head) % _ALIGNMENT), *chunks]


def _unpack(data: memoryview, source: Source) -> Model | None:
    """None if a file has changed since."""
    listing, description = _HEADER.unpack_from(data)
    start, end = _HEADER.size + listing, _HEADER.size + listing + description
    index = msgspec.msgpack.decode(data[_HEADER.size : start], type=_Index)
    if any(file_stamp(Path(name)) != stamp for name, stamp in index.stamps.items()):
        return None
    base = end + -end % _ALIGNMENT
    arrays = [np.ndarray(shape, dtype, data, base + offset) for shape, dtype, offset in index.arrays]
    model = msgspec.msgpack.decode(data[start:end], type=Model, dec_hook=lambda _, number: arrays[number])
    source.files.update(map(Path, index.stamps))
    for warning in index.warnings:
        source.warn(warning)
    return model
