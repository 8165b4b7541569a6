"""Culling and set-up, with a triangle in each lane."""

import operator
from collections.abc import Sequence
from enum import IntEnum
from functools import reduce
from typing import NamedTuple

from engine.d3d.soft.geometry.clipping import Facing
from engine.d3d.soft.geometry.projection import CLIPPED, PIXEL, UNDRAWABLE
from engine.d3d.soft.records import SUBPIXEL_BITS
from engine.d3d.soft.rows import load_columns, row_at, store_columns
from engine.native import BOOL, F32, F64, I32, U8, U32, Pointer, Record, Value, clamp, maximum, minimum, select

_EXPONENT = 0x7F80_0000


class Classification(IntEnum):
    DROP = 0
    KEEP = 1
    CLIP = 2


class Corner(NamedTuple):
    """The first row of a VERTEX."""

    x: Value
    y: Value
    inverse_w: Value
    outside: Value

    @classmethod
    def load(cls, vertices: Sequence[Pointer]) -> "Corner":
        x, y, inverse_w, outside = load_columns([row_at(vertex) for vertex in vertices])
        return cls(x.view(I32), y.view(I32), inverse_w, outside.view(U32))


class Bounds(NamedTuple):
    """Pixels, from the first to the last. For a triangle that cannot show, `left` is past `right`."""

    left: Value
    top: Value
    right: Value
    bottom: Value


def is_rejected(outside: Sequence[Value]) -> Value:
    """Whether all corners of a primitive lie beyond one plane, or any is not finite."""
    in_all: Value = reduce(operator.and_, outside)
    in_any: Value = reduce(operator.or_, outside)
    return in_all | in_any & UNDRAWABLE != 0


def classify(corners: Sequence[Corner], rasterizer: Record) -> Value:
    """Drop, keep or clip. Most triangles are dropped: they face away, or cover no sample."""
    a, b, c = corners
    is_visible = _passes_culling(_area(corners), rasterizer) & _is_nonempty(_bounds(corners, rasterizer))
    classes = select((a.outside | b.outside | c.outside) & CLIPPED != 0, Classification.CLIP, is_visible.to(U32))
    return select(is_rejected([a.outside, b.outside, c.outside]), Classification.DROP, classes).to(U8)


def set_up(listed: Sequence[Record], triangles: Sequence[Record], memory: Pointer, rasterizer: Record) -> Bounds:
    """Turn CORNERS into TRIANGLEs. Return their bounds, which are empty for those that are culled after all."""
    vertices = [[memory.skip(each.vertices[corner]) for each in listed] for corner in range(3)]
    a, b, c = corners = [Corner.load(each) for each in vertices]
    number, facing, _, _ = (column.view(U32) for column in load_columns([row_at(each, 1) for each in listed]))

    area, bounds = _area(corners), _bounds(corners, rasterizer)
    is_clockwise, is_own = area > 0, facing == Facing.BY_WINDING
    is_front = select(is_own, is_clockwise == rasterizer.front_is_clockwise, facing == Facing.FRONT)
    is_visible = select(is_own, _passes_culling(area, rasterizer), area != 0) & _is_nonempty(bounds)

    scale = 1 / area.to(F32)
    weights = [step.to(F32) * scale for step in (c.y - a.y, a.x - c.x, a.y - b.y, b.x - a.x)]
    zs = [load_columns([row_at(vertex, 1) for vertex in each])[2] for each in vertices]
    depth = _depth_plane([z * corner.inverse_w for z, corner in zip(zs, corners, strict=True)], weights, rasterizer)
    rows = [
        [a.x, select(is_clockwise, b.x, c.x), select(is_clockwise, c.x, b.x), bounds.left | bounds.top << 16],
        [a.y, select(is_clockwise, b.y, c.y), select(is_clockwise, c.y, b.y), bounds.right | bounds.bottom << 16],
        [*depth, is_front.to(U32)],
        weights,
        [a.inverse_w, b.inverse_w, c.inverse_w, number],
    ]
    for row, columns in enumerate(rows):
        store_columns([row_at(triangle, row) for triangle in triangles], columns)
    for source, triangle in zip(listed, triangles, strict=True):
        row_at(triangle, len(rows)).store(row_at(source).load())
    return bounds._replace(right=select(is_visible, bounds.right, -1))


def _area(corners: Sequence[Corner]) -> Value:
    """Twice the area, and positive if it is clockwise. Doubles hold it exactly."""
    a, b, c = corners
    return (b.x - a.x).to(F64) * (c.y - a.y).to(F64) - (b.y - a.y).to(F64) * (c.x - a.x).to(F64)


def _passes_culling(area: Value, rasterizer: Record) -> Value:
    return (area > 0) & BOOL(rasterizer.keeps_clockwise) | (area < 0) & BOOL(rasterizer.keeps_anticlockwise)


def _bounds(corners: Sequence[Corner], rasterizer: Record) -> Bounds:
    """A sample that lies right on the last column or row is left out, as the fill rule would."""
    first, last = [], []
    for axis in range(2):
        places = [corner[axis] for corner in corners]
        low, high = reduce(minimum, places) - rasterizer.reach, reduce(maximum, places) + rasterizer.reach
        first.append(maximum(low + (PIXEL - 1) >> SUBPIXEL_BITS, rasterizer.first[axis]))
        last.append(minimum(high - 1 >> SUBPIXEL_BITS, rasterizer.last[axis]))
    return Bounds(*first, *last)


def _is_nonempty(bounds: Bounds) -> Value:
    return (bounds.left <= bounds.right) & (bounds.top <= bounds.bottom)


def _depth_plane(depths: Sequence[Value], weights: Sequence[Value], rasterizer: Record) -> list[Value]:
    """The biased depth at the first vertex, and its slopes."""
    a, b, c = (rasterizer.min_depth + depth * (rasterizer.max_depth - rasterizer.min_depth) for depth in depths)
    slopes = [(b - a) * weights[axis] + (c - a) * weights[2 + axis] for axis in range(2)]
    largest = reduce(maximum, map(abs, (a, b, c)))
    unit = select(rasterizer.bias_floats, (largest.view(U32) & _EXPONENT).view(F32), 1)
    bias = rasterizer.bias * unit + rasterizer.slope_bias * maximum(*map(abs, slopes)) * PIXEL
    return [a + clamp(bias, rasterizer.bias_range[0], rasterizer.bias_range[1]), *slopes]
