"""Buffers, and the ring in which changing constants live."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import BufferDesc
from engine.d3d.driver import Bytes
from engine.d3d.enums import Bind, Usage
from engine.d3d.errors import DriverError
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.pipeline import CONSTANT_SLOTS

_ALIGNMENT = 256  # of a bound range. NVIDIA needs all of it, and Mesa forgives less
_RING_BYTES = 1 << 20
_LARGEST_IN_RING = 1 << 14  # so that all that can be bound at once fills less than half of it
_LAST_START = _RING_BYTES - _LARGEST_IN_RING

_WRITABLE = 0x200  # PyBUF_WRITE
_memory_at: Callable[[int, int, int], Any] = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int
)(("PyMemoryView_FromMemory", ctypes.pythonapi))


class GlBuffer:
    """A buffer with memory of its own."""

    def __init__(self, context: Any, gl: Api, desc: BufferDesc) -> None:
        self.buffer = context.buffer(np.zeros(desc.byte_width, np.uint8), dynamic=desc.usage is not Usage.IMMUTABLE)
        self.name: int = self.buffer.glo
        self.release = self.buffer.release
        self._gl = gl
        self._overwrite = self._write_by_copy if desc.usage is Usage.DEFAULT else self.buffer.mglo.write
        self.write: Callable[[Bytes, int], None] = self._overwrite

    def discard(self) -> None:
        """The next write does it, which lets the driver keep the memory if no draw still reads it."""
        self.write = self._write_afresh

    def read(self, offset: int, size: int) -> NDArray[np.uint8]:
        data = np.empty(size, np.uint8)
        if size:
            self.buffer.read_into(data, size, offset)
        return data

    def _write_afresh(self, data: Bytes, offset: int) -> None:
        gl, size, self.write = self._gl, len(data), self._overwrite
        if size:
            gl.BindBuffer(c.ARRAY_BUFFER, self.name)
            address = gl.MapBufferRange(c.ARRAY_BUFFER, offset, size, c.MAP_WRITE_BIT | c.MAP_INVALIDATE_BUFFER_BIT)
            if not address:
                raise DriverError(f"OpenGL has no memory left for a buffer of {size} bytes; draw less at once")
            _memory_at(address, size, _WRITABLE)[:] = data
            gl.UnmapBuffer(c.ARRAY_BUFFER)

    def _write_by_copy(self, data: Bytes, offset: int) -> None:
        """A copy queues behind the draws that still read the buffer. A write would crash Mesa under GALLIUM_NOOP."""
        if len(data):
            context = self.buffer.ctx
            staging = context.buffer(data)
            context.copy_buffer(self.buffer, staging, len(data), 0, offset)
            staging.release()


class RingConstants:
    """A constant buffer that takes a new place in the ring at each write, so that no write waits for a draw."""

    def __init__(self, ring: ConstantRing, size: int) -> None:
        self.data: Any = memoryview(bytearray(size))
        self.span = size + -size % _ALIGNMENT
        self.lap, self.start = -1, 0
        """Where its bytes were last put. They are gone if that was in an earlier lap of the ring."""
        self.bindings: list[int] = []
        self._ring = ring

    def write(self, data: Bytes, offset: int) -> None:
        self.data[offset : offset + len(data)] = data
        ring = self._ring
        if ring.head > _LAST_START:
            ring.begin_lap()
        self.lap = ring.lap
        self.start = start = ring.head
        ring.head = start + self.span
        ring.write(self.data, start)
        for binding in self.bindings:
            ring.bind_range(binding, start, self.span)

    def read(self, offset: int, size: int) -> NDArray[np.uint8]:
        return np.array(self.data[offset : offset + size])

    def discard(self) -> None:
        """The next write waits for nothing anyway."""

    def release(self) -> None:
        """The ring takes its place back at the end of the lap."""


class ConstantRing:
    """One buffer that is filled from front to back, and what is bound to each of OpenGL's uniform blocks."""

    def __init__(self, context: Any, gl: Api, is_software: bool) -> None:
        self.is_used = not is_software  # which copies constants at each draw, so that no write waits anyway
        self._gl = gl
        self._buffer = context.buffer(reserve=_RING_BYTES, dynamic=True)
        self.write, self.bind_range = self._buffer.mglo.write, self._buffer.mglo.bind_to_uniform_block
        self.lap = self.head = 0
        self.bound: list[GlBuffer | RingConstants | None] = [None] * (2 * CONSTANT_SLOTS)

    def takes(self, desc: BufferDesc) -> bool:
        is_changing = desc.bind_flags is Bind.CONSTANT_BUFFER and desc.usage is not Usage.IMMUTABLE
        return self.is_used and is_changing and desc.byte_width <= _LARGEST_IN_RING

    def bind(self, binding: int, buffer: GlBuffer | RingConstants | None) -> None:
        old, self.bound[binding] = self.bound[binding], buffer
        if isinstance(old, RingConstants):
            old.bindings.remove(binding)
        if not isinstance(buffer, RingConstants):
            self._gl.BindBufferBase(c.UNIFORM_BUFFER, binding, buffer.name if buffer else 0)
            return
        buffer.bindings.append(binding)
        if buffer.lap < self.lap:
            buffer.write(b"", 0)
        else:
            self.bind_range(binding, buffer.start, buffer.span)

    def begin_lap(self) -> None:
        """Take fresh memory, which leaves the old to the draws that still read it, and move over what is bound."""
        self._buffer.orphan()
        self.lap, self.head = self.lap + 1, 0
        for buffer in self.bound:
            if isinstance(buffer, RingConstants) and buffer.lap < self.lap:
                buffer.write(b"", 0)

    def release(self) -> None:
        self._buffer.release()
