"""Coverage by edge functions, for 4 x 2 pixels at a time. A block's id is its x | y << 16, relative to the first."""

from collections.abc import Iterator
from functools import reduce
from typing import Final

from engine.d3d.soft.fragments.interpolation import depth_at
from engine.d3d.soft.fragments.targets import SAMPLE_POSITIONS
from engine.d3d.soft.geometry.projection import PIXEL
from engine.d3d.soft.records import TILE
from engine.native import (
    F32,
    F64,
    I32,
    U32,
    Pointer,
    Record,
    Value,
    Variable,
    clamp,
    each,
    floor,
    lane_numbers,
    local_array,
    maximum,
    minimum,
    otherwise,
    select,
    shuffle,
    vector,
    when,
)

PIXEL_BLOCK: Final = (4, 2)
"""The pixels that are tested at once: two quads, side by side."""

_ACROSS, _DOWN = TILE // PIXEL_BLOCK[0], TILE // PIXEL_BLOCK[1]
MAX_BLOCKS: Final = _ACROSS * _DOWN

_PIXELS = [x | y << 16 for y in range(PIXEL_BLOCK[1]) for x in range(PIXEL_BLOCK[0])]
_MAX_EDGE = 2.0**30  # an edge function this large keeps its sign across a tile
_NARROW = 2  # blocks. For a wider triangle, it pays to work out where each row starts and ends.
_ROWS_AT_ONCE = 8


class TileTriangle:
    """The part of a TRIANGLE that is in one tile.

    Its three edge functions are exact, and a sample is inside where none is negative. From one pixel to the next they
    change by multiples of 256, so they are kept divided by that, which fits them in 32 bits.
    """

    def __init__(self, triangle: Record, tile: tuple[Value, Value], samples: int) -> None:
        first, last = ([corner[axis].to(I32) for axis in range(2)] for corner in (triangle.first, triangle.last))
        self._origin = [maximum(first[axis], tile[axis]) & -PIXEL_BLOCK[axis] for axis in range(2)]
        self._first = [first[axis] - self._origin[axis] for axis in range(2)]
        self._last = [minimum(last[axis], tile[axis] + TILE - 1) - self._origin[axis] for axis in range(2)]
        self._places = SAMPLE_POSITIONS[samples]

        # From here on there is a lane for each vertex, or for the edge that starts at it.
        xs, ys = triangle.xs.view(I32[4]).load(), triangle.ys.view(I32[4]).load()
        self._per_x, self._per_y = ys - shuffle(ys, (1, 2, 0, 3)), shuffle(xs, (1, 2, 0, 3)) - xs
        self._dx, self._dy = self._origin[0] * PIXEL - xs, self._origin[1] * PIXEL - ys
        edges = [self._edges_at(self._dx + x, self._dy + y) for x, y in self._places]
        self._first_edges = edges[0]

        # And from here on one for each pixel of a block. LLVM would broadcast these again for every block.
        self._edges = [_broadcast(at_sample, 3) for at_sample in edges]
        self._steps = list(zip(_broadcast(self._per_x, 2), _broadcast(self._per_y, 2), strict=True))
        (self._to_x,), (self._to_y,) = _broadcast(self._dx, 1), _broadcast(self._dy, 1)
        self._depth = _broadcast(triangle.depth.view(F32[4]).load(), 3)
        self.is_front = triangle.is_front != 0

    def list_blocks(self, blocks: Pointer) -> Value:
        """List the blocks that it may cover, and return how many. One flat loop over them is easy to predict."""
        columns, rows = ((self._last[axis].to(U32) // PIXEL_BLOCK[axis]).to(I32) + 1 for axis in range(2))
        count = Variable(I32(0))

        def add_row(row: Value, start: Value | int, length: Value, most: int) -> None:
            names = (lane_numbers(most) + start) * PIXEL_BLOCK[0] + (row * PIXEL_BLOCK[1] << 16)
            (blocks + count.value).view(names.type).store(names)
            count.value += length

        with when(columns <= _NARROW):
            for row in each(rows):
                add_row(row, 0, columns, _NARROW)
        with otherwise():
            starts, lengths = local_array(I32, _DOWN), local_array(I32, _DOWN)
            for row in each(0, rows, _ROWS_AT_ONCE):
                start, end = self._spans(row + lane_numbers(_ROWS_AT_ONCE))
                (starts + row).view(start.type).store(start)
                (lengths + row).view(start.type).store(maximum(minimum(end, columns) - start, 0))
            for row in each(rows):
                add_row(row, starts[row], lengths[row], _ACROSS)
        return count.value

    def place(self, block: Value) -> Value:
        """The block's x | y << 16 on the target."""
        return (block + (self._origin[0] | self._origin[1] << 16)).to(U32)

    def covers(self, block: Value, is_unaligned: bool) -> list[Value]:
        """A mask for each sample."""
        x, y = _pixels(block)
        steps = [per_x * x + per_y * y for per_x, per_y in self._steps]
        steps.append(-steps[0] - steps[1])  # the edges of a closed polygon sum to zero
        beyond = x - self._first[0] | self._last[0] - x | y - self._first[1] | self._last[1] - y if is_unaligned else 0
        masks = []
        for edges in self._edges:
            a, b, c = (start + step for start, step in zip(edges, steps, strict=True))
            masks.append(a | b | c | beyond >= 0)
        return masks

    def depth(self, block: Value, sample: int) -> Value:
        (x, y), (within_x, within_y) = _pixels(block), self._places[sample]
        dx, dy = x * PIXEL + self._to_x + within_x, y * PIXEL + self._to_y + within_y
        return depth_at(self._depth, dx.to(F32), dy.to(F32))

    def _edges_at(self, dx: Value, dy: Value) -> Value:
        """The top-left rule: a sample exactly on an edge is inside only if that is a top or a left edge."""
        is_top_or_left = (self._per_x > 0) | (self._per_x == 0) & (self._per_y > 0)
        exact = self._per_x.to(F64) * dx.to(F64) + self._per_y.to(F64) * dy.to(F64) - (~is_top_or_left).to(I32).to(F64)
        return clamp(floor(exact * (1 / PIXEL)), -_MAX_EDGE, _MAX_EDGE).to(I32)

    def _spans(self, rows: Value) -> tuple[Value, Value]:
        """For each row of blocks, a first and a past-last one that hold all that is covered."""
        per_x, per_y = self._per_x.to(F32), self._per_y.to(F32)
        slack = abs(per_x) + abs(per_y) if len(self._places) > 1 else abs(per_x) * (1 / 16)
        # Where each edge crosses, in pixels, on the line of a row that it cuts less from.
        scale = -1 / per_x
        offset, slope = (self._first_edges.to(F32) + maximum(per_y, 0) + slack) * scale, per_y * PIXEL_BLOCK[1] * scale

        def crossings(is_chosen: Value, default: float) -> Iterator[Value]:
            offsets, slopes = select(is_chosen, offset, default), select(is_chosen, slope, 0)
            return (offsets.lane(edge) + slopes.lane(edge) * rows.to(F32) for edge in range(3))

        left, right = reduce(maximum, crossings(per_x > 0, 0), F32(0)), reduce(minimum, crossings(per_x < 0, TILE))
        first, last = minimum(left, TILE).to(I32), floor(clamp(right, -1, TILE)).to(I32)
        return first >> 2, (last >> 2) + 1


def _pixels(block: Value) -> tuple[Value, Value]:
    both = block + vector(I32, _PIXELS)
    return both & 0xFFFF, both >> 16


def _broadcast(values: Value, count: int) -> list[Value]:
    return [shuffle(values, [lane] * len(_PIXELS)) for lane in range(count)]
