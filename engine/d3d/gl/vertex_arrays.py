"""The input assembler. OpenGL 3.3 keeps buffers, formats and offsets together in a vertex array."""

from engine.d3d.enums import Topology
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.gl.cache import DependentCache
from engine.d3d.objects import Buffer, Shader
from engine.d3d.pipeline import IndexStream, Pipeline

_NEVER = 0x7FFF_FFFF  # as a divisor, it stands in for a stride of 0, which OpenGL would take as "packed"
_STRIPS = (Topology.LINE_STRIP, Topology.TRIANGLE_STRIP)


class VertexArray:
    """One for each shader, layout and set of buffers. Offsets change often, so it is pointed anew, not made anew."""

    def __init__(self, gl: Api, shader: Shader, pipeline: Pipeline, index: IndexStream | None) -> None:
        self._gl = gl
        self.name = gl.new("VertexArrays")
        self._attributes = [
            (element.location, attribute)
            for element, attribute in zip(shader.inputs, pipeline.attributes_read(), strict=True)
        ]
        self._pointed: object = None
        gl.BindVertexArray(self.name)
        gl.BindBuffer(c.ELEMENT_ARRAY_BUFFER, index.buffer.handle.glo if index else 0)
        for location, _ in self._attributes:
            gl.EnableVertexAttribArray(location)

    def bind(self, pipeline: Pipeline, streams: object, first_vertex: int, first_instance: int) -> None:
        """Let vertex 0 and instance 0 be the given ones. That needs no extension, and counts ids as Direct3D does."""
        gl = self._gl
        gl.BindVertexArray(self.name)
        if (streams, first_vertex, first_instance) == self._pointed:
            return
        self._pointed = streams, first_vertex, first_instance
        for location, (format, slot, offset, step_rate) in self._attributes:
            buffer, stride, start = pipeline.stream(slot)
            start += offset + stride * int(first_instance if step_rate else first_vertex)
            gl.BindBuffer(c.ARRAY_BUFFER, buffer.handle.glo)
            gl.VertexAttribDivisor(location, step_rate if stride else _NEVER)
            _, layout, channel = c.FORMATS[format]
            if format.is_integer:
                gl.VertexAttribIPointer(location, format.count, channel, stride, start)
            else:
                size = c.BGRA if layout == c.BGRA else 4 if format is Format.R10G10B10A2_UNORM else format.count
                gl.VertexAttribPointer(location, size, channel, format.dtype.kind != "f", stride, start)

    def release(self) -> None:
        self._gl.delete("VertexArrays", self.name)


class VertexArrays:
    def __init__(self, gl: Api) -> None:
        self._gl = gl
        self._cache: DependentCache[object, VertexArray] = DependentCache(VertexArray.release)
        self._restart_index = 0
        self.forget = self._cache.forget
        gl.Disable(c.PRIMITIVE_RESTART)

    def bind(self, pipeline: Pipeline, index: IndexStream | None, first_vertex: int, first_instance: int) -> None:
        shader = pipeline.vs.shader
        assert shader is not None
        layout = pipeline.input_layout if shader.inputs else None
        streams = [pipeline.vertex_streams[slot] for slot in layout.strides] if layout else []
        buffers: list[Buffer | None] = [stream and stream.buffer for stream in (*streams, index)]
        key = shader, layout, *buffers
        array = self._cache.get(key)
        if array is None:
            array = self._cache.add(key, VertexArray(self._gl, shader, pipeline, index), filter(None, key))
        array.bind(pipeline, streams, first_vertex, first_instance)

        restart = (1 << 8 * index.format.size) - 1 if index and pipeline.topology in _STRIPS else 0
        if restart != self._restart_index:
            self._restart_index = restart
            self._gl.switch(c.PRIMITIVE_RESTART, restart)
            self._gl.PrimitiveRestartIndex(restart)
