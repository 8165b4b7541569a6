"""Vertex arrays and draw calls.

moderngl has no base vertex or base instance, and macOS no base instance, so both become attribute offsets. That also
makes `gl_VertexID` count as `SV_VertexID` does.
"""

from typing import Any

from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.context import GlContext
from engine.d3d.gl.programs import GlProgram
from engine.d3d.objects import VertexAttribute
from engine.d3d.pipeline import STRIPS, IndexStream, Pipeline

_NEVER = 0x7FFF_FFFF  # as a divisor, it stands in for a stride of 0, which OpenGL would take as "packed"


class _Slot:
    """The attributes of a vertex array that one vertex buffer feeds."""

    def __init__(self, gl: GlContext, array: Any, number: int, attributes: list[tuple[Any, VertexAttribute]]) -> None:
        self.number = number
        self.step_rate = attributes[0][1].step_rate
        self._gl, self._array = gl, array
        self._attributes = [(location, each.offset, *_describe(each.format)) for location, each in attributes]
        self._start = self._stride = -1

    def bind(self, buffer: Any, start: int, stride: int) -> None:
        if start == self._start and stride == self._stride:
            return
        self._start, self._stride = start, stride
        divisor = self.step_rate if stride else _NEVER
        for location, offset, kind, layout, normalised in self._attributes:
            self._array.bind(location, kind, buffer, layout, start + offset, stride, divisor)
            if normalised:
                self._gl.raw.VertexAttribPointer(location, *normalised, True, stride, start + offset)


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

    def release(self) -> None:
        self.array.release()


class Draws:
    _pipeline: Pipeline
    _program: GlProgram
    _array: Any

    def __init__(self, gl: GlContext) -> None:
        self._gl = gl
        self._arrays: DependentCache[object, _VertexArray] = DependentCache(_VertexArray.release)
        self.forget = self._arrays.forget
        self._streams: list[tuple[_Slot, Any, int, int]] = []  # each with its buffer, offset and stride
        self._mode = self._restart_index = self._first_index = 0
        # What the vertex array is set up for. `_index` is False when it is set up for nothing.
        self._index: IndexStream | bool | None = False
        self._base_vertex = self._base_instance = -1
        gl.set_enabled(c.PRIMITIVE_RESTART, False)

    def invalidate(self, pipeline: Pipeline, program: GlProgram) -> None:
        """The shaders or their input have changed."""
        self._pipeline, self._program, self._mode = pipeline, program, c.TOPOLOGIES[pipeline.topology]
        self._index = False

    def draw(self, count: int, first: int, instances: int, first_instance: int) -> None:
        if not self._gl.is_current:
            self._gl.make_current()
        base = first if self._program.reads_vertex_id else 0  # gl_VertexID counts from `first`, SV_VertexID from 0
        if self._index is not None or base != self._base_vertex or first_instance != self._base_instance:
            self._prepare(None, base, first_instance)
        if count > 0 < instances:  # moderngl would take a negative number as "all"
            self._array.render(self._mode, count, first - base, instances)

    def draw_indexed(
        self, index: IndexStream, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        if not self._gl.is_current:
            self._gl.make_current()
        if index is not self._index or base_vertex != self._base_vertex or first_instance != self._base_instance:
            self._prepare(index, max(base_vertex, 0), first_instance)
            if base_vertex < 0:
                self._array.render(self._mode, 0)  # binds the program and the array
                kind, start = c.FORMATS[index.format].type, int(self._first_index + first) * index.format.size
                self._gl.raw.DrawElementsInstancedBaseVertex(self._mode, count, kind, start, instances, base_vertex)
                return
        if count > 0 < instances:
            self._array.render(self._mode, count, self._first_index + first, instances)

    def _prepare(self, index: IndexStream | None, base_vertex: int, base_instance: int) -> None:
        if index is not self._index:
            self._select_array(index)
        self._base_vertex, self._base_instance = base_vertex, base_instance
        for slot, buffer, offset, stride in self._streams:
            slot.bind(buffer, offset + stride * int(base_instance if slot.step_rate else base_vertex), stride)

    def _select_array(self, index: IndexStream | None) -> None:
        pipeline = self._pipeline
        streams = [pipeline.stream(slot) for slot in pipeline.input_binding.slots]
        sources = self._program, pipeline.input_layout, index and index.buffer, *[stream[0] for stream in streams]
        key = sources, index and index.format.size
        array = self._arrays.get(key)
        if array is None:
            array = self._arrays.add(key, _VertexArray(self._gl, self._program, pipeline, index), filter(None, sources))
        self._array, self._index = array.array, index
        self._first_index = index.offset // index.format.size if index else 0
        self._streams = [
            (slot, buffer.handle.buffer, offset, stride)
            for slot, (buffer, stride, offset) in zip(array.slots, streams, strict=True)
        ]
        restart = (1 << 8 * index.format.size) - 1 if index and pipeline.topology in STRIPS else 0
        if restart != self._restart_index:
            self._restart_index = restart
            self._gl.set_enabled(c.PRIMITIVE_RESTART, restart)
            self._gl.raw.PrimitiveRestartIndex(restart)
