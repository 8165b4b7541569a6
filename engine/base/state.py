"""A hash of simulation state that is the same in every process and on every machine."""

import dataclasses
import hashlib
import struct
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from typing import Any

import numpy as np


class StateHash:
    """Takes numbers, strings, arrays, pyglm values, and containers and dataclasses of those."""

    def __init__(self) -> None:
        self._hash = hashlib.blake2b(digest_size=16)

    def add(self, *values: object) -> None:
        for value in values:
            self._add(value)

    def hexdigest(self) -> str:
        return self._hash.hexdigest()

    def _put(self, tag: bytes, data: bytes) -> None:
        self._hash.update(tag + len(data).to_bytes(8, "little"))
        self._hash.update(data)

    def _add(self, value: Any) -> None:
        if value is None or isinstance(value, bool | int | str | Enum):
            self._put(b"r", repr(value).encode())
        elif isinstance(value, float):
            self._put(b"f", struct.pack("<d", value))
        elif isinstance(value, bytes):
            self._put(b"b", value)
        elif isinstance(value, np.ndarray | np.generic):
            self._put(f"a{value.dtype.str}{value.shape}".encode(), value.tobytes())
        elif dataclasses.is_dataclass(value):
            self._add([getattr(value, field.name) for field in dataclasses.fields(value)])
        elif isinstance(value, Mapping):
            self._add(list(value.items()))
        elif isinstance(value, Set):
            self._add(sorted(value, key=repr))  # a set's own order changes from process to process
        elif isinstance(value, Iterable):
            self._put(b"(", b"")
            self.add(*value)
            self._put(b")", b"")
        else:
            raise TypeError(f"a {type(value).__name__} cannot be hashed as state; use numbers, strings or arrays")
