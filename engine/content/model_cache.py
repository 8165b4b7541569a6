"""Keeps decoded models in the disk cache. A later launch maps the entry, and the arrays are views into it."""

import struct
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.base.files import FileStamp, file_stamp
from engine.content.model import Channel, Clip, Model
from engine.content.search_path import Reader, Source

_HEADER = struct.Struct("<Q")  # the length of the index, which the arrays follow
_ALIGNMENT = 16

_Place = tuple[tuple[int, ...], str, int]  # an array's shape, dtype and offset


class _Index(msgspec.Struct):
    stamps: dict[str, FileStamp | None]
    """Of every file that the reader looked for."""
    warnings: list[str]
    model: bytes
    """Without its clips."""
    clips: list[tuple[Clip, bytes]]
    """Each with its channels apart."""


class _LazyClip(Clip):
    """A character may have thousands of channels, so a clip's are unpacked when it is first played."""

    def __new__(cls, *arguments: Any, **fields: Any) -> Any:
        return Clip(**fields) if fields else super().__new__(cls)  # for `dataclasses.replace`

    def __init__(self, clip: Clip, unpack: Callable[[], tuple[Channel, ...]]) -> None:
        vars(self).update(vars(clip), _unpack=unpack)
        del vars(self)["channels"]

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        channels: tuple[Channel, ...] = vars(self)["_unpack"]()
        return channels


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
    places: dict[int, _Place] = {}
    chunks, size = list[Any](), 0

    def place_of(array: np.ndarray) -> _Place:
        nonlocal size
        if id(array) not in places:
            places[id(array)] = array.shape, array.dtype.str, size
            chunks.extend((np.ascontiguousarray(array).reshape(-1), padding := bytes(-array.nbytes % _ALIGNMENT)))
            size += array.nbytes + len(padding)
        return places[id(array)]

    encode = msgspec.msgpack.Encoder(enc_hook=place_of).encode
    clips = [(replace(clip, channels=()), encode(clip.channels)) for clip in model.clips]
    index = encode(_Index(stamps, warnings, encode(replace(model, clips=())), clips))
    head = _HEADER.pack(len(index)) + index
    return [head + bytes(-len(head) % _ALIGNMENT), *chunks]


def _unpack(data: memoryview, source: Source) -> Model | None:
    """None if a file has changed since."""
    end = _HEADER.size + _HEADER.unpack_from(data)[0]
    base = end + -end % _ALIGNMENT

    def decode(description: bytes | memoryview, kind: Any) -> Any:
        return msgspec.msgpack.decode(description, type=kind, dec_hook=array_at)

    def array_at(_: object, place: _Place) -> np.ndarray:
        shape, dtype, offset = place
        return np.ndarray(shape, dtype, data, base + offset)

    index: _Index = decode(data[_HEADER.size : end], _Index)
    if any(file_stamp(Path(name)) != stamp for name, stamp in index.stamps.items()):
        return None
    source.files.update(map(Path, index.stamps))
    for warning in index.warnings:
        source.warn(warning)
    clips = (_LazyClip(clip, partial(decode, channels, tuple[Channel, ...])) for clip, channels in index.clips)
    model: Model = decode(index.model, Model)
    return replace(model, clips=tuple(clips))
