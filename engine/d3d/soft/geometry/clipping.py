"""Clipping, one triangle at a time. It depends on no shader: a vertex is just rows of floats to interpolate."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from engine.d3d.soft.geometry import projection
from engine.d3d.soft.records import MAX_PLANES, RASTERIZER, VERTEX, memory_of
from engine.d3d.soft.rows import ROW, row_at
from engine.native import (
    F32,
    I32,
    U32,
    Operand,
    Pointer,
    Record,
    Value,
    Variable,
    each,
    each_bit,
    local_array,
    select,
    subroutine,
    vector,
    when,
)

_MAX_CORNERS = 3 + MAX_PLANES


class Facing(IntEnum):
    BY_WINDING = 0  # and it may be culled
    FRONT = 1
    BACK = 2


class SourcePrimitive(NamedTuple):
    """What all the triangles that are made from one primitive share. A vertex is its offset."""

    draw: Record
    worker: Record
    provoking: Value
    number: Value
    facing: Value

    def vertex(self, offset: Value) -> Record:
        return Record(memory_of(self.worker).skip(offset).address, VERTEX)

    def emit(self, a: Value, b: Value, c: Value) -> None:
        """List a triangle for set-up."""
        listed: Value = self.worker.listed
        corners = self.worker.triangles[listed]
        corners.vertices.view(U32[4]).store(vector(U32, [a, b, c, self.provoking]))
        corners.primitive, corners.facing = self.number, self.facing
        self.worker.listed = listed + 1


def clip_triangle(primitive: SourcePrimitive, corners: Sequence[Value], planes: Value) -> None:
    """Sutherland-Hodgman clipping. The polygon that remains is emitted as a fan."""
    polygon, cut = local_array(U32, _MAX_CORNERS), local_array(U32, _MAX_CORNERS)
    for number, corner in enumerate(corners):
        polygon[number] = corner
    count = Variable(I32(3))
    for plane in each_bit(planes):
        count.value = _cut(primitive, plane.to(I32), polygon, count.value, cut)
        polygon.copy_from(cut, _MAX_CORNERS)
    for last in each(2, count.value):
        primitive.emit(polygon[0], polygon[last - 1], polygon[last])


def _cut(primitive: SourcePrimitive, plane: Value, polygon: Pointer, count: Value, cut: Pointer) -> Value:
    kept, crossings = Variable(I32(0)), Variable(I32(0))

    def keep(vertex: Value) -> None:
        cut[kept.value] = vertex
        kept.value += 1

    for number in each(count):
        this, following = polygon[number], polygon[select(number + 1 == count, I32(0), number + 1)]
        here, there = distance(primitive, this, plane), distance(primitive, following, plane)
        is_inside = here >= 0
        with when(is_inside):
            keep(this)
        # Rounding can make a polygon concave, but the lists have room for only two crossings.
        with when((is_inside != (there >= 0)) & (crossings.value < 2)):
            crossings.value += 1
            # Always from the inner end, so that two triangles with this edge get the very same vertex.
            inner, outer = select(is_inside, this, following), select(is_inside, following, this)
            near, far = select(is_inside, here, there), select(is_inside, there, here)
            keep(mix(primitive, inner, outer, near / (near - far)))
    return kept.value


@subroutine
def distance(primitive: SourcePrimitive, offset: Value, plane: Value) -> Value:
    vertex = primitive.vertex(offset)
    fixed = projection.plane_distances(_position(vertex), Record(primitive.draw.rasterizer, RASTERIZER))
    found = Variable(vector(F32, fixed).lane(select(plane < projection.FIRST_DISTANCE, plane, 0)))
    with when(plane >= projection.FIRST_DISTANCE):
        found.value = Pointer(vertex[1].address, F32)[plane - projection.FIRST_DISTANCE]
    return found.value


@subroutine
def mix(primitive: SourcePrimitive, start: Value, end: Value, part: Operand) -> Value:
    """Make a vertex that lies `part` of the way from one to another, in clip space."""
    draw, worker = primitive.draw, primitive.worker
    offset: Value = worker.next_vertex
    worker.next_vertex = offset + draw.vertex_size
    new, first, last = map(primitive.vertex, (offset, start, end))
    for row in each(U32(1), draw.vertex_size // ROW.size):
        origin = row_at(first)[row]
        row_at(new)[row] = origin + (row_at(last)[row] - origin) * part
    new.x, new.y, new.inverse_w = projection.project(_position(new), Record(draw.rasterizer, RASTERIZER))
    return offset


def _position(vertex: Record) -> list[Value]:
    return [vertex.position[axis] for axis in range(4)]
