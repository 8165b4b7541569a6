"""Memory at a fixed address for the compiled routines to read, and buffers built on it."""

from ctypes import addressof, c_char
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.driver import Bytes

ZEROS = 16
"""The zero bytes after every buffer. Out-of-range indices read them, and a 16-byte load may end in them."""


class MemoryBlock:
    """Memory that stays at `address` for as long as this is kept."""

    __slots__ = ("address", "data")

    def __init__(self, content: int | bytes | bytearray) -> None:
        self.data = bytearray(content)
        self.address = addressof(c_char.from_buffer(self.data))

    @classmethod
    def of(cls, dtype: np.dtype[np.void], **fields: Any) -> "MemoryBlock":
        with np.errstate(over="ignore"):  # what is too large for a float becomes infinite
            return cls(np.array(tuple(fields[name] for name in dtype.names or ()), dtype).tobytes())


class SoftBuffer:
    """The handle of a buffer. A write that must not disturb earlier draws moves it to a new block."""

    __slots__ = ("block", "size")

    def __init__(self, size: int) -> None:
        self.size = size
        self.block = MemoryBlock(size + ZEROS)

    def padded(self, size: int) -> MemoryBlock:
        """The block, with zeros after the contents up to at least `size`."""
        if len(self.block.data) < size:
            self.block = MemoryBlock(self.block.data.ljust(size, b"\0"))
        return self.block

    def write(self, data: Bytes, offset: int) -> None:
        self.block.data[offset : offset + len(data)] = data.data if isinstance(data, np.ndarray) else data

    def view(self, offset: int = 0, size: int | None = None) -> NDArray[np.uint8]:
        return np.frombuffer(self.block.data, np.uint8, self.size)[offset:][:size]
