"""A hash of simulation state that is the same in every process and on every machine."""

import dataclasses
import hashlib
import struct
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any

import numpy as np


class StateHash:
    """Takes plain data: numbers, strings, arrays, pyglm values, and containers and dataclasses of those."""

    def __init__(self) -> None:
        self._hash = hashlib.blake2b(digest_size=16)
        self._open: set[int] = set()

    def add(self, *values: object) -> None:
        for value in values:
            self._add(value, strict=True)

    def add_plain_parts(self, value: object) -> None:
        """Add the plain data in `value`, and pass over whatever else it holds."""
        self._add(value, strict=False)

    def hexdigest(self) -> str:
        return self._hash.hexdigest()

    def _put(self, tag: bytes, data: bytes = b"") -> None:
        self._hash.update(tag + len(data).to_bytes(8, "little"))
        self._hash.update(data)

    def _add(self, value: Any, strict: bool) -> None:
        if value is None or isinstance(value, bool | int | str | bytes | Enum):
            self._put(b"r", repr(value).encode())
        elif isinstance(value, float):
            self._put(b"f", struct.pack("<d", value))
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self._put(f"a{value.dtype.str}{value.shape}".encode(), value.tobytes())
        elif type(value).__module__.endswith("glm"):
            self._put(b"g", value.to_bytes())
        elif (parts := _parts(value)) is not None:
            self._put(b"(")
            if id(value) not in self._open:  # data may refer back to what holds it
                self._open.add(id(value))
                for part in parts:
                    self._add(part, strict)
                self._open.remove(id(value))
            self._put(b")")
        elif strict:
            raise TypeError(f"a {type(value).__name__} cannot be hashed as state; use numbers, strings or arrays")


def _parts(value: object) -> list[object] | None:
    if isinstance(value, list | tuple | deque):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, Set):
        return sorted(value, key=repr)  # a set's own order changes from process to process
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return None
