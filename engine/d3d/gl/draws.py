"""Vertex arrays and draw calls.

moderngl has no base vertex or base instance, and macOS no base instance, so both become attribute offsets. That also
makes `gl_VertexID` count as `SV_VertexID` does. From OpenGL 4.4 on, a base instance goes in an indirect command,
which needs no rebinding, and many such commands take one call.
"""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.d3d.driver import Bytes
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.buffers import LARGEST_IN_RING, BufferManager
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.context import GlContext
from engine.d3d.gl.programs import GlProgram
from engine.d3d.objects import VertexAttribute
from engine.d3d.pipeline import STRIPS, IndexStream, Pipeline

_NEVER = 0x7FFF_FFFF  # as a divisor, it stands in for a stride of 0, which OpenGL would take as "packed"
_COMMAND = struct.Struct("5I")  # moderngl reads indirect commands of both kinds at multiples of this size
_BASE_VERTEX = 3  # its place in an indexed one
_MAX_COMMANDS = LARGEST_IN_RING // _COMMAND.size - 1
_MAX_INPUTS = 1024  # a program may bind its buffers at ever new offsets


class _Slot:
    """The attributes of a vertex array that one vertex buffer feeds."""

    def __init__(self, gl: GlContext, array: Any, number: int, attributes: list[tuple[Any, VertexAttribute]]) -> None:
        self.number = number
        self.step_rate = attributes[0][1].step_rate
        self._gl, self._array = gl, array
        self._attributes = [(location, each.offset, *_describe(each.format)) for location, each in attributes]
        self._start = self._stride = -1
        self._padded: Any = None

    def bind(self, buffer: Any, start: int, stride: int) -> None:
        if start == self._start and stride == self._stride:
            return
        self._start, self._stride = start, stride
        divisor = self.step_rate if stride else _NEVER
        for location, offset, kind, layout, normalised in self._attributes:
            self._array.bind(location, kind, buffer, layout, start + offset, stride, divisor)
            if normalised:
                self._gl.raw.VertexAttribPointer(location, *normalised, True, stride, start + offset)

    def bind_padded(self, buffer: Any, padding: int, stride: int) -> None:
        """For a negative base vertex. An offset cannot be negative, so this binds a copy with room in front."""
        self.release()
        self._padded, self._start = self._gl.ctx.buffer(reserve=padding + buffer.size), -1
        self._gl.ctx.copy_buffer(self._padded, buffer, write_offset=padding)
        self.bind(self._padded, 0, stride)
        self._start = -1

    def release(self) -> None:
        if self._padded:
            self._padded.release()


def _describe(format: Format) -> tuple[str, str, tuple[int, int] | None]:
    """moderngl's class and layout for an attribute, and OpenGL's size and type if it is normalised."""
    kind, layout = "i" if format.is_integer else "f", f"{format.count}{format.dtype.str[1:]}"
    if format.is_integer or format.dtype.kind == "f":
        return kind, layout, None
    _, order, channel = c.FORMATS[format]
    size = c.BGRA if order == c.BGRA else 4 if format is Format.R10G10B10A2_UNORM else format.count
    return kind, layout, (size, channel)


class _VertexArray:
    """One for each program, input layout and set of buffers."""

    def __init__(self, gl: GlContext, program: GlProgram, pipeline: Pipeline, index: IndexStream | None) -> None:
        indices = (index.buffer.handle.buffer, index.format.size) if index else ()
        self.array = gl.ctx.vertex_array(program.linked, [], *indices)
        shader, binding = pipeline.vs.shader, pipeline.input_binding
        assert shader is not None
        located = list(zip([each.location for each in shader.inputs], binding.attributes, strict=True))
        self.slots = [
            _Slot(gl, self.array, slot, [each for each in located if each[1].slot == slot]) for slot in binding.slots
        ]
        # What its attributes point at: these streams, from a base vertex and a base instance.
        self.streams: object = None
        self.bases: tuple[int, int] | None = None

    def release(self) -> None:
        self.array.release()
        for slot in self.slots:
            slot.release()


class _ArrayWithBarrier(NamedTuple):
    """For a pixel shader with unordered access: whatever follows its draw must see what it wrote."""

    array: Any

    def render(self, *arguments: int) -> None:
        self.array.render(*arguments)
        self.array.ctx.memory_barrier()

    def render_indirect(self, *arguments: object) -> None:
        self.array.render_indirect(*arguments)
        self.array.ctx.memory_barrier()


class _Input(NamedTuple):
    """All that a draw needs of the program and the input assembler's state."""

    vertex_array: _VertexArray
    array: Any
    streams: list[tuple[_Slot, Any, int, int]]
    """Each with its buffer, offset and stride."""
    first_index: int
    restart_index: int
    takes_commands: bool


class Draws:
    _pipeline: Pipeline
    _program: GlProgram
    _vertex_array: _VertexArray
    _array: Any

    def __init__(self, gl: GlContext, buffers: BufferManager) -> None:
        self._gl, self._buffers = gl, buffers
        self._has_commands = gl.supports(440)
        self._arrays: DependentCache[object, _VertexArray] = DependentCache(_VertexArray.release)
        self._inputs: dict[object, _Input] = {}
        self._streams: list[tuple[_Slot, Any, int, int]] = []
        self._mode = self._restart_index = self._first_index = 0
        self._takes_commands = False
        self._index: IndexStream | bool | None = False  # of the selected input; False while none is selected
        self._command = gl.ctx.buffer(bytes(24), dynamic=True)  # an indirect draw's arguments, and then a zero
        gl.set_enabled(c.PRIMITIVE_RESTART, False)

    def invalidate(self, pipeline: Pipeline, program: GlProgram) -> None:
        """The shaders or their input have changed."""
        self._pipeline, self._program, self._mode = pipeline, program, c.TOPOLOGIES[pipeline.topology]
        self._index = False

    def forget(self, part: object) -> None:
        self._arrays.forget(part)
        self._inputs.clear()

    def draw(self, count: int, first: int, instances: int, first_instance: int) -> None:
        if not self._gl.is_current:
            self._gl.make_current()
        if self._index is not None:
            self._select_input(None)
        base = first if self._program.reads_vertex_id else 0  # gl_VertexID counts from `first`, SV_VertexID from 0
        is_command = first_instance > 0 and self._takes_commands and first >= 0
        if (bases := (base, 0 if is_command else first_instance)) != self._vertex_array.bases:
            self._offset_attributes(*bases)
        if count <= 0 or instances <= 0:  # moderngl would take a negative number as "all"
            return
        if is_command:
            self._run(_COMMAND.pack(count, instances, first - base, first_instance, 0))
        else:
            self._array.render(self._mode, count, first - base, instances)

    def draw_indexed(
        self, index: IndexStream, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        if not self._gl.is_current:
            self._gl.make_current()
        if index is not self._index:
            self._select_input(index)
        is_command = first_instance > 0 and self._takes_commands and first >= 0
        if (bases := (base_vertex, 0 if is_command else first_instance)) != self._vertex_array.bases:
            self._offset_attributes(*bases)
        if count <= 0 or instances <= 0:
            return
        if is_command:
            self._run(_COMMAND.pack(count, instances, first, 0, first_instance))
        else:
            self._array.render(self._mode, count, self._first_index + first, instances)

    def multi_draw_indexed(self, index: IndexStream, draws: NDArray[np.int32]) -> bool:
        if not self._gl.is_current:
            self._gl.make_current()
        if index is not self._index:
            self._select_input(index)
        if self._vertex_array.bases != (0, 0):
            self._offset_attributes(0, 0)
        # gl_VertexID would include a command's base vertex.
        if not self._takes_commands or (self._program.reads_vertex_id and draws[:, _BASE_VERTEX].any()):
            return False
        for first in range(0, len(draws), _MAX_COMMANDS):
            self._run(draws[first : first + _MAX_COMMANDS].tobytes())
        return True

    def draw_indirect(self, index: IndexStream | None, arguments: Any, offset: int) -> bool:
        """Return False, with nothing drawn, where OpenGL's indirect draw would not do what Direct3D's does."""
        self._gl.make_current()
        self._select_input(index)
        self._offset_attributes(0, 0)
        # gl_VertexID includes the base vertex. That can be left out only if no attribute needs it.
        drops_base = self._program.reads_vertex_id
        if self._first_index or any(
            not stride or (drops_base and not it.step_rate) for it, *_, stride in self._streams
        ):
            return False
        # moderngl reads commands at multiples of 20 bytes, so the command is copied to a buffer of its own.
        ctx, size = self._gl.ctx, 20 if index else 16
        ctx.copy_buffer(self._command, arguments, size, offset)
        if drops_base:
            ctx.copy_buffer(self._command, self._command, 4, read_offset=20, write_offset=size - 8)
        self._array.render_indirect(self._command, self._mode, 1)
        return True

    def release(self) -> None:
        self._command.release()

    def _run(self, commands: Bytes) -> None:
        ring, start = self._buffers.stage(commands, _COMMAND.size)
        self._array.render_indirect(ring, self._mode, len(commands) // _COMMAND.size, start // _COMMAND.size)

    def _offset_attributes(self, base_vertex: int, base_instance: int) -> None:
        self._vertex_array.bases = base_vertex, base_instance
        for slot, buffer, offset, stride in self._streams:
            start = offset + stride * int(base_instance if slot.step_rate else base_vertex)
            if start >= 0:
                slot.bind(buffer, start, stride)
            else:
                slot.bind_padded(buffer, -start, stride)
                self._vertex_array.bases = None  # the next draw copies it again, in case the buffer is written

    def _select_input(self, index: IndexStream | None) -> None:
        pipeline = self._pipeline
        source = pipeline.block or (pipeline.input_layout, pipeline.topology, *pipeline.vertex_streams)
        key = self._program, source, index
        if (found := self._inputs.get(key)) is None:
            if len(self._inputs) >= _MAX_INPUTS:
                self._inputs.clear()
            found = self._inputs[key] = self._make_input(pipeline, index)
        self._vertex_array, self._array, self._streams, self._first_index, restart, self._takes_commands = found
        self._index = index
        if self._vertex_array.streams is not self._streams:
            self._vertex_array.streams, self._vertex_array.bases = self._streams, None
        if restart != self._restart_index:
            self._restart_index = restart
            self._gl.set_enabled(c.PRIMITIVE_RESTART, restart)
            self._gl.raw.PrimitiveRestartIndex(restart)

    def _make_input(self, pipeline: Pipeline, index: IndexStream | None) -> _Input:
        streams = [pipeline.stream(slot) for slot in pipeline.input_binding.slots]
        sources = self._program, pipeline.input_layout, index and index.buffer, *[stream[0] for stream in streams]
        key = sources, index and index.format.size
        array = self._arrays.get(key)
        if array is None:
            array = self._arrays.add(key, _VertexArray(self._gl, self._program, pipeline, index), filter(None, sources))
        first_index = index.offset // index.format.size if index else 0
        return _Input(
            array,
            _ArrayWithBarrier(array.array) if self._program.writes else array.array,
            [
                (slot, buffer.handle.buffer, offset, stride)
                for slot, (buffer, stride, offset) in zip(array.slots, streams, strict=True)
            ],
            first_index,
            (1 << 8 * index.format.size) - 1 if index and pipeline.topology in STRIPS else 0,
            self._has_commands and not first_index and all(stride for _, stride, _ in streams),
        )
