"""The geometry routine, which takes a chunk of any draw through all these steps. Only the vertex routine differs."""

from dataclasses import dataclass

from engine.d3d.soft.geometry import binning, lines, triangles
from engine.d3d.soft.geometry.assembly import assemble
from engine.d3d.soft.geometry.clipping import Facing, SourcePrimitive, clip_triangle
from engine.d3d.soft.geometry.projection import CLIPPED
from engine.d3d.soft.geometry.triangles import Classification, Corner
from engine.d3d.soft.records import (
    BINS,
    CHUNK,
    DRAW,
    MAX_DISTANCES,
    MAX_PLANES,
    MAX_TRIANGLES,
    MAX_VARYINGS,
    PADDING,
    RASTERIZER,
    TRIANGLE,
    VERTEX,
    WORKER,
    has_fault,
    memory_of,
)
from engine.d3d.soft.rows import row_at
from engine.native import (
    I32,
    I64,
    PTR,
    U8,
    U32,
    U64,
    Module,
    Record,
    Value,
    call_at,
    continue_if,
    each,
    each_bit,
    export,
    leave,
    minimum,
    otherwise,
    select,
    when,
)

_LARGEST_VERTEX = VERTEX.itemsize + 4 * (MAX_DISTANCES + MAX_VARYINGS)
MAX_BYTES = (
    (CHUNK * (3 + 2 * MAX_PLANES) + PADDING) * _LARGEST_VERTEX
    + (MAX_TRIANGLES + PADDING) * TRIANGLE.itemsize
    + 2 * 256 * MAX_TRIANGLES // 8
)
"""The most memory that one chunk needs, for vertices, triangles and bins."""


@dataclass(frozen=True, slots=True)
class GeometryKey:
    lanes: int

    def write(self, module: Module) -> None:
        """main(draw, worker, chunk, bins) leaves its results in the worker's free memory, and says where in `bins`."""
        with export(module, "main", PTR, PTR, I64, PTR) as (draw_address, worker_address, chunk, bins_address):
            draw, worker = Record(draw_address, DRAW), Record(worker_address, WORKER)
            bins, start = Record(bins_address, BINS), worker.free
            vertices, primitives = assemble(draw, worker, chunk, start)
            call_at(draw.shade_vertices, draw.address, worker.address, vertices, memory_of(worker).skip(start).address)
            with when(has_fault(worker)):
                bins.span[0] = 0
                leave()

            worker.next_vertex, worker.listed = start + vertices.to(U32) * draw.vertex_size, I32(0)
            with when((draw.corners == 3) & ~Record(draw.rasterizer, RASTERIZER).is_wireframe):
                self._list_triangles(draw, worker, primitives)
            with otherwise():
                _list_others(draw, worker, primitives)

            bins.draw, bins.triangles = draw.address.to(U64), _aligned(worker.next_vertex)
            bins.bits = bins.triangles + worker.listed.to(U32) * TRIANGLE.itemsize
            self._set_up(draw, worker, bins)
            end = bins.bits + binning.fill_bins(worker, bins, worker.listed)
            worker.free = select(worker.listed > 0, _aligned(end), start)

    def _list_triangles(self, draw: Record, worker: Record, count: Value) -> None:
        memory, rasterizer = memory_of(worker), Record(draw.rasterizer, RASTERIZER)
        for first in each(0, count, self.lanes):
            offsets = worker.corners + first * 3
            vertices = [[memory.skip(offsets[3 * lane + at]) for lane in range(self.lanes)] for at in range(3)]
            classes = triangles.classify([Corner.load(each) for each in vertices], rasterizer)
            (worker.classes + first).view(classes.type).store(classes)
        (worker.classes + count).view(U8[64]).store(Classification.DROP)

        for first in each(0, count, 64):
            for bit in each_bit(((worker.classes + first).view(U8[64]).load() != Classification.DROP).view(U64)):
                number = first + bit.to(I32)
                a, b, c = corners = [worker.corners[number * 3 + at] for at in range(3)]
                primitive = SourcePrimitive(draw, worker, a, worker.primitive_ids[number], U32(Facing.BY_WINDING))
                with when(worker.classes[number] == Classification.KEEP):
                    primitive.emit(a, b, c)
                with otherwise():
                    outside = primitive.vertex(a).outside | primitive.vertex(b).outside | primitive.vertex(c).outside
                    clip_triangle(primitive, corners, outside & CLIPPED)

    def _set_up(self, draw: Record, worker: Record, bins: Record) -> None:
        memory, count = memory_of(worker), worker.listed
        for spare in each(count, count + self.lanes):
            row_at(worker.triangles[spare]).view(U32[4]).store(worker.free)
        made = Record(memory.skip(bins.triangles).address, TRIANGLE)
        for first in each(0, count, self.lanes):
            listed, results = ([records[first][n] for n in range(self.lanes)] for records in (worker.triangles, made))
            bounds = triangles.set_up(listed, results, memory, Record(draw.rasterizer, RASTERIZER))
            binning.store_bounds(worker, first, bounds)


def _list_others(draw: Record, worker: Record, count: Value) -> None:
    size = draw.corners
    for number in each(count):
        corners = [worker.corners[number * size + minimum(size - 1, at)] for at in range(3)]
        primitive = SourcePrimitive(draw, worker, corners[0], worker.primitive_ids[number], U32(Facing.FRONT))
        continue_if(triangles.is_rejected([primitive.vertex(corner).outside for corner in corners]))
        with when(size == 1):
            lines.draw_point(primitive, corners[0])
        with when(size == 2):
            lines.draw_line(primitive, corners[0], corners[1])
        with when(size == 3):
            lines.draw_outline(primitive, corners)


def _aligned(offset: Value) -> Value:
    return offset + 63 & -64
