"""Buffers, and the ring buffer that holds changing constants and indirect commands.

macOS waits for the GPU at every `glBufferSubData` into a buffer that a draw has used, so the frequent writes avoid it.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Box, BufferDesc
from engine.d3d.driver import Bytes
from engine.d3d.enums import Bind, Usage
from engine.d3d.errors import DriverError
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.context import GlContext
from engine.d3d.objects import Buffer
from engine.d3d.pipeline import CONSTANT_SLOTS

_ALIGNMENT = 256  # of a bound range: NVIDIA needs all of it, though Mesa accepts less
_RING_BYTES = 1 << 20
LARGEST_IN_RING = 1 << 14  # so that all that can be bound at once fills less than half of the ring
_LAST_START = _RING_BYTES - LARGEST_IN_RING
_DISCARD = c.MAP_WRITE_BIT | c.MAP_INVALIDATE_BUFFER_BIT
_UNSYNCHRONIZED = c.MAP_WRITE_BIT | c.MAP_UNSYNCHRONIZED_BIT
_PERSISTENT = c.MAP_WRITE_BIT | c.MAP_PERSISTENT_BIT | c.MAP_COHERENT_BIT
_FILL_FORMATS = {
    format.size: format
    for format in (Format.R8_UINT, Format.R16_UINT, Format.R32_UINT, Format.R32G32_UINT, Format.R32G32B32A32_UINT)
}

IN_PLACE_RENDERERS: tuple[str, ...] = ("llvmpipe",)
"""These copy constants at each draw, so a write never waits, and small draws are a quarter faster without the ring."""

_WRITABLE = 0x200  # PyBUF_WRITE
_memory_at = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)


class GlBuffer:
    """A buffer with storage of its own."""

    def __init__(self, gl: GlContext, desc: BufferDesc, in_place: bool = False) -> None:
        self.in_place = in_place
        self.buffer = gl.ctx.buffer(np.zeros(desc.byte_width, np.uint8), dynamic=desc.usage is not Usage.IMMUTABLE)
        self.release = self.buffer.release
        self._gl = gl
        self._usage = desc.usage
        self._is_shader_resource = Bind.SHADER_RESOURCE in desc.bind_flags
        self._is_discarded = False
        self._has_queued_writes = True  # which an unsynchronised write could overtake
        self._shadow: Any = None  # the contents of a dynamic buffer, kept from its first read on

    def discard(self) -> None:
        """The next write does it. Unlike orphaning, that lets the driver keep the memory if no draw still reads it."""
        if self._is_shader_resource:  # softpipe's texture cache misses a write into the same memory
            self.buffer.orphan()
        self._is_discarded = True

    def write(self, data: Bytes, offset: int) -> None:
        if self._is_discarded:
            self.write_no_overwrite(data, offset)
        elif self._usage is not Usage.DEFAULT:
            self.buffer.write(data, offset)
            self._update_shadow(data, offset)
            self._has_queued_writes = True
        elif len(data):  # a copy queues behind the draws that still read the buffer, where a write would wait
            staging = self._gl.ctx.buffer(data)
            self.copy(offset, staging, 0, len(data))
            staging.release()

    def write_no_overwrite(self, data: Bytes, offset: int) -> None:
        if len(data):
            access = c.MAP_WRITE_BIT if self._has_queued_writes else _UNSYNCHRONIZED
            _write_mapped(self._gl, self.buffer, data, offset, _DISCARD if self._is_discarded else access)
            self._update_shadow(data, offset)
            self._has_queued_writes = False
        elif self._is_discarded:
            self.buffer.orphan()
        self._is_discarded = False

    def copy(self, offset: int, source: Any, source_offset: int, size: int) -> None:
        self._gl.ctx.copy_buffer(self.buffer, source, size, source_offset, offset)
        self._shadow, self._has_queued_writes = None, True

    def fill(self, element: bytes) -> None:
        format = _FILL_FORMATS[len(element)]
        self._gl.raw.BindBuffer(c.ARRAY_BUFFER, self.buffer.glo)
        self._gl.raw.ClearBufferData(c.ARRAY_BUFFER, *c.FORMATS[format], element)

    def read(self, offset: int, size: int) -> NDArray[np.uint8]:
        if self._usage is Usage.DYNAMIC and not self.in_place:  # `Map.WRITE_NO_OVERWRITE` reads, and must not wait
            self._shadow = self._shadow or memoryview(bytearray(self.buffer.read()))
            return np.array(self._shadow[offset : offset + size])
        data = np.empty(size, np.uint8)
        if size:
            self.buffer.read_into(data, size, offset)
        return data

    def _update_shadow(self, data: Bytes, offset: int) -> None:
        if self._shadow:
            self._shadow[offset : offset + len(data)] = data


class RingAllocation:
    """A constant buffer that takes a new range of the ring at each write."""

    __slots__ = ("bindings", "data", "lap", "size", "span", "start")

    def __init__(self, size: int) -> None:
        self.data: Any = memoryview(bytearray(size))
        self.size = size
        self.span = size + -size % _ALIGNMENT
        self.lap, self.start = -1, 0
        """Where its bytes were last put. They are gone if that was in an earlier lap."""
        self.bindings: list[int] = []

    def read(self, offset: int, size: int) -> NDArray[np.uint8]:
        return np.array(self.data[offset : offset + size])

    def discard(self) -> None:
        """The next write waits for nothing anyway."""

    def release(self) -> None:
        """The ring reclaims its range at the end of the lap."""


class BufferManager:
    """Creates and writes buffers, and tracks what is bound to each uniform block."""

    _ring: Any
    _head: int

    def __init__(self, gl: GlContext) -> None:
        self.bound: list[GlBuffer | RingAllocation | None] = [None] * (2 * CONSTANT_SLOTS)
        self._gl = gl
        self._writes_in_place = gl.ctx.info["GL_RENDERER"].startswith(IN_PLACE_RENDERERS)
        self._lap = 0
        self._allocate_ring()

    def create(self, desc: BufferDesc) -> GlBuffer | RingAllocation:
        is_changing = desc.bind_flags is Bind.CONSTANT_BUFFER and desc.usage is not Usage.IMMUTABLE
        if is_changing and self._writes_in_place:
            return GlBuffer(self._gl, desc, in_place=True)
        if is_changing and desc.byte_width <= LARGEST_IN_RING:
            return RingAllocation(desc.byte_width)
        return GlBuffer(self._gl, desc)

    def write(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        if not self._gl.is_current:
            self._gl.make_current()
        handle = buffer.handle
        if type(handle) is RingAllocation:
            if len(data) == handle.size:  # the usual case, and a slice with no bounds is quicker
                handle.data[:] = data
            else:
                handle.data[offset : offset + len(data)] = data
            self._upload(handle)
        elif handle.in_place:
            handle.buffer.write(data, offset)
        else:
            if len(data) == buffer.size:
                handle.discard()
            handle.write(data, offset)

    def write_no_overwrite(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        if isinstance(buffer.handle, GlBuffer) and not buffer.handle.in_place:
            self._gl.make_current()
            buffer.handle.write_no_overwrite(data, offset)
        else:
            self.write(buffer, data, offset)

    def copy(self, dest: Buffer, offset: int, source: Buffer, box: Box) -> None:
        self._gl.make_current()
        size = box.right - box.left
        if isinstance(source.handle, RingAllocation):
            self.write(dest, source.handle.read(box.left, size), offset)
            return
        if isinstance(old := dest.handle, RingAllocation):  # it leaves the ring, or the copy would wait for the GPU
            dest.handle = GlBuffer(self._gl, dest.desc)
            dest.handle.write(old.data, 0)
            for binding in list(old.bindings):
                self.bind_constants(binding, dest.handle)
        dest.handle.copy(offset, source.handle.buffer, box.left, size)

    def bind_constants(self, binding: int, handle: GlBuffer | RingAllocation | None) -> None:
        old, self.bound[binding] = self.bound[binding], handle
        if isinstance(old, RingAllocation):
            old.bindings.remove(binding)
        if handle is None:
            self._gl.raw.BindBufferBase(c.UNIFORM_BUFFER, binding, 0)
        elif isinstance(handle, GlBuffer):
            handle.buffer.bind_to_uniform_block(binding)
        else:
            handle.bindings.append(binding)
            if handle.lap < self._lap:
                self._upload(handle)
            else:
                self._ring.bind_to_uniform_block(binding, handle.start, handle.span)

    def stage(self, data: Bytes, alignment: int) -> tuple[Any, int]:
        """Put bytes in the ring, which must stay mapped, for the next draw alone. Return the buffer and their start."""
        if self._head > _LAST_START:
            self._begin_lap()
        start = self._head + -self._head % alignment
        end = start + len(data)
        self._mapped[start:end], self._head = data, end + -end % _ALIGNMENT
        return self._ring, start

    def release(self) -> None:
        self._ring.release()

    def _upload(self, handle: RingAllocation) -> None:
        if self._head > _LAST_START:
            self._begin_lap()
        handle.lap = self._lap
        handle.start = start = self._head
        self._head = start + handle.span
        if self._mapped is None:
            _write_mapped(self._gl, self._ring, handle.data, start, _UNSYNCHRONIZED | c.MAP_INVALIDATE_RANGE_BIT)
        else:
            self._mapped[start : start + handle.size] = handle.data
        for binding in handle.bindings:
            self._ring.bind_to_uniform_block(binding, start, handle.span)

    def _begin_lap(self) -> None:
        """Move to a new buffer. OpenGL keeps the old one for the draws that still read it, so no fence is needed."""
        self._ring.release()
        self._allocate_ring()
        self._lap += 1
        for handle in self.bound:
            if isinstance(handle, RingAllocation) and handle.lap < self._lap:
                self._upload(handle)

    def _allocate_ring(self) -> None:
        gl, self._head = self._gl, 0
        self._ring = gl.ctx.buffer(reserve=_RING_BYTES, dynamic=True)
        self._mapped: Any = None  # macOS cannot keep a buffer mapped, so there each write maps its range
        if gl.supports(440, "ARB_buffer_storage"):
            gl.raw.BindBuffer(c.ARRAY_BUFFER, self._ring.glo)
            gl.raw.BufferStorage(c.ARRAY_BUFFER, _RING_BYTES, None, _PERSISTENT)
            self._mapped = _map(gl, self._ring, 0, _RING_BYTES, _PERSISTENT)


def _map(gl: GlContext, buffer: Any, offset: int, size: int, access: int) -> Any:
    gl.raw.BindBuffer(c.ARRAY_BUFFER, buffer.glo)
    if not (address := gl.raw.MapBufferRange(c.ARRAY_BUFFER, offset, size, access)):
        raise DriverError(f"OpenGL has no memory left to map {size} bytes of a buffer; draw less at once")
    return _memory_at(address, size, _WRITABLE)


def _write_mapped(gl: GlContext, buffer: Any, data: Bytes, offset: int, access: int) -> None:
    _map(gl, buffer, offset, len(data), access)[:] = data
    gl.raw.UnmapBuffer(c.ARRAY_BUFFER)
