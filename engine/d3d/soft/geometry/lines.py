"""Points, lines and wireframes. Each point or line becomes two triangles, so nothing after this knows of them."""

from collections.abc import Sequence

from engine.d3d.soft.geometry.clipping import Facing, SourcePrimitive, distance, mix
from engine.d3d.soft.geometry.projection import CLIPPED, PIXEL
from engine.d3d.soft.records import RASTERIZER
from engine.native import (
    F32,
    F64,
    I32,
    U32,
    Record,
    Value,
    Variable,
    clamp,
    each_bit,
    maximum,
    rint,
    select,
    subroutine,
    when,
)

_HALF = PIXEL // 2


def draw_point(primitive: SourcePrimitive, point: Value) -> None:
    x, y = primitive.vertex(point).x, primitive.vertex(point).y
    corners = [_moved(primitive, point, x + dx, y + dy) for dx in (-_HALF, _HALF) for dy in (-_HALF, _HALF)]
    _emit_strip(primitive, corners)


def draw_outline(primitive: SourcePrimitive, corners: Sequence[Value]) -> None:
    """A triangle may reach behind the eye, so its winding comes from the determinant of its x, y and w."""
    rasterizer = Record(primitive.draw.rasterizer, RASTERIZER)
    a, b, c = ([primitive.vertex(each).position[axis].to(F64) for axis in (0, 1, 3)] for each in corners)
    x, y, w = (a[axis] * (b[axis - 2] * c[axis - 1] - b[axis - 1] * c[axis - 2]) for axis in range(3))
    is_clockwise = x + y + w < 0
    with when(select(is_clockwise, rasterizer.keeps_clockwise, rasterizer.keeps_anticlockwise)):
        facing = select(is_clockwise == rasterizer.front_is_clockwise, U32(Facing.FRONT), Facing.BACK)
        for edge in range(3):
            draw_line(primitive._replace(facing=facing), corners[edge], corners[(edge + 1) % 3])


@subroutine
def draw_line(primitive: SourcePrimitive, start: Value, end: Value) -> None:
    outside = primitive.vertex(start).outside, primitive.vertex(end).outside
    cut_start, cut_end = Variable(F32(0)), Variable(F32(0))
    for plane in each_bit((outside[0] | outside[1]) & CLIPPED):
        here, there = distance(primitive, start, plane.to(I32)), distance(primitive, end, plane.to(I32))
        cut_start.value = maximum(select(here >= 0, 0, here / (here - there)), cut_start.value)
        cut_end.value = maximum(select(there >= 0, 0, there / (there - here)), cut_end.value)
    with when((outside[0] & outside[1] & CLIPPED == 0) & (cut_start.value + cut_end.value <= 1)):
        _widen(primitive, mix(primitive, start, end, cut_start.value), mix(primitive, end, start, cut_end.value))


def _widen(primitive: SourcePrimitive, start: Value, end: Value) -> None:
    """Make a parallelogram that is one pixel thick across the line's longer axis."""
    a, b = primitive.vertex(start), primitive.vertex(end)
    is_horizontal = abs(b.x - a.x) >= abs(b.y - a.y)
    along = [select(is_horizontal, each.x, each.y) for each in (a, b)]
    across = [select(is_horizontal, each.y, each.x) for each in (a, b)]
    length, rise = along[1] - along[0], across[1] - across[0]

    is_aliased = Record(primitive.draw.rasterizer, RASTERIZER).reach == 0
    ends = [select(is_aliased, _diamond_end(u, v, length), u) for u, v in zip(along, across, strict=True)]
    with when(select(length > 0, ends[1] > ends[0], ends[1] < ends[0])):
        corners = []
        for u in ends:
            part = (u - along[0]).to(F32) / length.to(F32)
            v = across[0] + rint(part.to(F64) * rise.to(F64)).to(I32)
            weight = a.inverse_w + (b.inverse_w - a.inverse_w) * part
            in_clip_space = select(weight > 0, part * b.inverse_w / weight, clamp(part, 0, 1))
            for side in (v - _HALF, v + _HALF):
                corners.append(corner := mix(primitive, start, end, in_clip_space))
                primitive.vertex(corner).x = select(is_horizontal, u, side)
                primitive.vertex(corner).y = select(is_horizontal, side, u)
        _emit_strip(primitive, corners)


def _diamond_end(along: Value, across: Value, length: Value) -> Value:
    """The diamond-exit rule: a line draws each pixel whose diamond it leaves, so an end inside snaps to the centre.

    The fill rule then takes the lower end and not the higher, which a nudge reverses for a line that runs backwards.
    """
    center = along + _HALF & -PIXEL
    is_inside = abs(along - center) + abs(across - (across + _HALF & -PIXEL)) < _HALF
    return select(is_inside, center, along) + (length < 0).to(I32)


def _moved(primitive: SourcePrimitive, vertex: Value, x: Value, y: Value) -> Value:
    copy = mix(primitive, vertex, vertex, F32(0))
    primitive.vertex(copy).x, primitive.vertex(copy).y = x, y
    return copy


def _emit_strip(primitive: SourcePrimitive, corners: Sequence[Value]) -> None:
    primitive.emit(*corners[:3])
    primitive.emit(*corners[1:])
