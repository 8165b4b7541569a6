"""The input assembler. OpenGL 3.3 keeps buffers, formats and offsets together in a vertex array."""

from typing import Any

from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.programs import Program
from engine.d3d.objects import Buffer
from engine.d3d.pipeline import IndexStream, Pipeline

_NEVER = 0x7FFF_FFFF  # as a divisor, it stands in for a stride of 0, which OpenGL would take as "packed"


class VertexArray:
    """One for each program, layout and set of buffers. Offsets change often, so it is pointed anew, not made anew."""

    def __init__(self, context: Any, program: Program, pipeline: Pipeline, index: IndexStream | None) -> None:
        indices, size = (index.buffer.handle, index.format.size) if index else (None, 4)
        self.array = context.vertex_array(program.linked, [], index_buffer=indices, index_element_size=size)
        self.render = self.array.mglo.render
        self._attributes = list(zip(program.locations, pipeline.attributes_read(), strict=True))
        self._pointed: object = None

    def point(self, gl: Api, pipeline: Pipeline, first_vertex: int, first_instance: int) -> None:
        """Let vertex 0 and instance 0 be the given ones. That needs no extension, and counts ids as Direct3D does."""
        if (pipeline.vertex_streams, first_vertex, first_instance) == self._pointed:
            return
        self._pointed = pipeline.vertex_streams.copy(), first_vertex, first_instance
        gl.BindVertexArray(self.array.glo)
        for location, (format, slot, offset, step_rate) in self._attributes:
            buffer, stride, start = pipeline.stream(slot)
            start += offset + stride * (first_instance if step_rate else first_vertex)
            gl.BindBuffer(c.ARRAY_BUFFER, buffer.handle.glo)
            gl.EnableVertexAttribArray(location)
            gl.VertexAttribDivisor(location, step_rate if stride else _NEVER)
            _, layout, channel = c.FORMATS[format]
            if format.is_integer:
                gl.VertexAttribIPointer(location, format.count, channel, stride, start)
            else:
                size = c.BGRA if layout == c.BGRA else 4 if format is Format.R10G10B10A2_UNORM else format.count
                gl.VertexAttribPointer(location, size, channel, format.dtype.kind != "f", stride, start)

    def release(self) -> None:
        self.array.release()


class VertexArrays:
    def __init__(self, context: Any) -> None:
        self._context = context
        self._cache: DependentCache[object, VertexArray] = DependentCache(VertexArray.release)
        self.forget = self._cache.forget

    def get(self, program: Program, pipeline: Pipeline, index: IndexStream | None) -> VertexArray:
        layout = pipeline.input_layout if program.locations else None
        streams = [pipeline.vertex_streams[slot] for slot in layout.strides] if layout else []
        buffers: list[Buffer | None] = [stream and stream.buffer for stream in (*streams, index)]
        key = program, layout, index and index.format.size, *buffers
        if array := self._cache.get(key):
            return array
        parts = [part for part in (program, layout, *buffers) if part is not None]
        return self._cache.add(key, VertexArray(self._context, program, pipeline, index), parts)
