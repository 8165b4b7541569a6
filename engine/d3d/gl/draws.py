"""The draw calls. Most draws differ from the one before in their numbers alone, so those take the shortest way."""

from collections.abc import Callable
from ctypes import c_void_p
from functools import partial

from engine.d3d.gl import constants as c
from engine.d3d.gl.host import Host
from engine.d3d.gl.vertex_arrays import VertexArrays
from engine.d3d.pipeline import IndexStream, Pipeline

_INDEX_TYPES = {2: c.UNSIGNED_SHORT, 4: c.UNSIGNED_INT}


class Draws:
    _pipeline: Pipeline
    _repeat: Callable[[], object]

    def __init__(self, host: Host, arrays: VertexArrays) -> None:
        self._host, self._gl, self._arrays = host, host.gl, arrays
        self._mode = 0
        self._counts_vertices = False
        self._fed: object = None  # what the vertex array is set up for
        self._fits_all: IndexStream | None = None  # its indices, if it serves every draw with them
        self._latest: object = None  # the numbers of the indexed draw that `_repeat` makes

    def restart(self, pipeline: Pipeline, counts_vertices: bool) -> None:
        """The shaders or their input have changed. `counts_vertices` says whether they read SV_VertexID."""
        self._pipeline, self._counts_vertices, self._mode = pipeline, counts_vertices, c.TOPOLOGIES[pipeline.topology]
        self._fed = self._fits_all = self._latest = None

    def draw(self, count: int, first: int, instances: int, first_instance: int) -> None:
        if not self._host.has_turn:
            self._host.enter()
        shift = first if self._counts_vertices else 0  # gl_VertexID counts from `first`, SV_VertexID from 0
        arguments = self._mode, int(first - shift), int(count), int(instances)
        if base_instance := self._feed(None, shift, first_instance):
            self._gl.DrawArraysInstancedBaseInstance(*arguments, int(base_instance))
        else:
            self._gl.DrawArraysInstanced(*arguments)

    def draw_indexed(
        self, index: IndexStream, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        if not self._host.has_turn:
            self._host.enter()
        numbers = count, first, base_vertex, instances, first_instance
        if numbers == self._latest:  # a mesh is often drawn many times over, with only constants changed
            self._repeat()
            return
        if index is not self._fits_all:
            shift = base_vertex if base_vertex > 0 and self._counts_vertices else 0
            base_vertex, first_instance = base_vertex - shift, self._feed(index, shift, first_instance)
        gl, size = self._gl, index.format.size
        start = index.offset + int(first) * size
        elements = self._mode, int(count), _INDEX_TYPES[size], c_void_p(start) if start else None
        if first_instance:
            gl.DrawElementsInstancedBaseVertexBaseInstance(
                *elements, int(instances), int(base_vertex), int(first_instance)
            )
            return
        if base_vertex or instances != 1:
            self._repeat = partial(gl.DrawElementsInstancedBaseVertex, *elements, int(instances), int(base_vertex))
        else:
            self._repeat = partial(gl.DrawElements, *elements)
        self._latest = numbers
        self._repeat()

    def _feed(self, index: IndexStream | None, first_vertex: int, first_instance: int) -> int:
        """Set up the vertex array, and return the base instance that this leaves to the draw."""
        arrays = self._arrays
        if self._fed != (index, first_vertex, 0 if arrays.takes_base_instance else first_instance):
            arrays.bind(self._pipeline, index, first_vertex, first_instance)
            self._fed, self._latest = (index, first_vertex, 0 if arrays.takes_base_instance else first_instance), None
            self._fits_all = index if arrays.takes_base_instance and not self._counts_vertices else None
        return first_instance if arrays.takes_base_instance else 0
