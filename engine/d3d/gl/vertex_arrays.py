"""The input assembler. OpenGL 3.3 keeps buffers, formats and offsets together in a vertex array."""

from collections.abc import Callable
from ctypes import c_void_p
from functools import partial

from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.gl.cache import DependentCache
from engine.d3d.objects import Attribute, Feed, Shader
from engine.d3d.pipeline import STRIPS, IndexStream, Pipeline, VertexStream

_NEVER = 0x7FFF_FFFF  # as a divisor, it stands in for a stride of 0, which OpenGL would take as "packed"


class _Stream:
    """The attributes that one slot feeds. Offsets change often, so they are pointed anew, and only they."""

    def __init__(self, gl: Api, slot: int, attributes: list[tuple[int | None, Attribute]]) -> None:
        self.slot = slot
        self._gl = gl
        self._step_rate = attributes[0][1].step_rate
        self._pointers = [(location, _pointer(gl, location, each.format), each.offset) for location, each in attributes]
        self._stride = self._start = -1

    def point(self, pipeline: Pipeline, first_vertex: int, first_instance: int) -> None:
        """Let vertex 0 and instance 0 be the given ones. That needs no extension, and counts ids as Direct3D does."""
        buffer, stride, start = pipeline.stream(self.slot)
        start += stride * int(first_instance if self._step_rate else first_vertex)
        if start == self._start and stride == self._stride:
            return
        self._gl.BindBuffer(c.ARRAY_BUFFER, buffer.handle.name)
        for location, pointer, offset in self._pointers:
            pointer(stride, c_void_p(start + offset))
            if stride != self._stride:
                self._gl.VertexAttribDivisor(location, self._step_rate if stride else _NEVER)
        self._stride, self._start = stride, start


def _pointer(gl: Api, location: int | None, format: Format) -> Callable[[int, c_void_p], None]:
    """Enable an attribute, and return the call that takes its stride and offset."""
    gl.EnableVertexAttribArray(location)
    _, layout, channel = c.FORMATS[format]
    if format.is_integer:
        return partial(gl.VertexAttribIPointer, location, format.count, channel)
    size = c.BGRA if layout == c.BGRA else 4 if format is Format.R10G10B10A2_UNORM else format.count
    return partial(gl.VertexAttribPointer, location, size, channel, int(format.dtype.kind != "f"))


class VertexArray:
    """One for each vertex shader, layout and set of buffers."""

    def __init__(self, gl: Api, shader: Shader, feed: Feed, index: IndexStream | None) -> None:
        self._gl = gl
        self.name = gl.new("VertexArrays")
        gl.BindVertexArray(self.name)
        gl.BindBuffer(c.ELEMENT_ARRAY_BUFFER, index.buffer.handle.name if index else 0)
        located = list(zip([each.location for each in shader.inputs], feed.attributes, strict=True))
        self.streams = [_Stream(gl, slot, [each for each in located if each[1].slot == slot]) for slot in feed.slots]
        self.pointed: object = None
        """The streams, first vertex and first instance that its attributes point at."""

    def release(self) -> None:
        self._gl.delete("VertexArrays", self.name)


class VertexArrays:
    def __init__(self, gl: Api) -> None:
        self._gl = gl
        self._cache: DependentCache[object, VertexArray] = DependentCache(VertexArray.release)
        self._restart_index = 0
        self._has_base_instance = gl.has(420, "ARB_base_instance")
        self.forget = self._cache.forget
        self.takes_base_instance = False
        """Whether the bound array starts at instance 0, and leaves it to each draw to name its first."""
        gl.Disable(c.PRIMITIVE_RESTART)

    def bind(self, pipeline: Pipeline, index: IndexStream | None, first_vertex: int, first_instance: int) -> None:
        shader, layout = pipeline.vs.shader, pipeline.input_layout
        assert shader is not None
        feed = shader.feeds[layout]
        streams: list[VertexStream] = []
        sources: list[object] = [shader, layout, index and index.buffer]
        self.takes_base_instance = self._has_base_instance
        for slot in feed.slots:
            stream = pipeline.vertex_streams[slot]
            assert stream is not None
            streams.append(stream)
            sources.append(stream.buffer)
            if stream.stride == 0:  # its divisor would make it follow a base instance
                self.takes_base_instance = False

        key = tuple(sources)
        array = self._cache.get(key)
        if array is None:
            array = self._cache.add(key, VertexArray(self._gl, shader, feed, index), filter(None, key))
        self._gl.BindVertexArray(array.name)
        first_instance = 0 if self.takes_base_instance else first_instance
        if array.pointed != (streams, first_vertex, first_instance):
            array.pointed = streams, first_vertex, first_instance
            for each in array.streams:
                each.point(pipeline, first_vertex, first_instance)

        restart = (1 << 8 * index.format.size) - 1 if index and pipeline.topology in STRIPS else 0
        if restart != self._restart_index:
            self._restart_index = restart
            self._gl.switch(c.PRIMITIVE_RESTART, restart)
            self._gl.PrimitiveRestartIndex(restart)
