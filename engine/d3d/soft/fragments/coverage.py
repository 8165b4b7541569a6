"""The rasteriser: it walks the triangles of a tile, runs the early tests, and queues the quads that are left.

It knows no shader, so one routine serves every draw with the same depth and stencil state.
"""

from dataclasses import dataclass
from typing import Final

from engine.d3d.soft.fragments.depth_stencil import DepthStencilTest
from engine.d3d.soft.fragments.interpolation import depth_at
from engine.d3d.soft.fragments.targets import SAMPLE_PLACES, Target
from engine.d3d.soft.geometry.binning import each_triangle
from engine.d3d.soft.geometry.projection import PIXEL
from engine.d3d.soft.records import BINS, DRAW, MERGER, QUEUED_QUADS, RASTERIZER, TILE, TRIANGLE, WORKER
from engine.d3d.soft.rows import memory_of
from engine.native import (
    F32,
    F64,
    I32,
    PTR,
    U32,
    U64,
    Module,
    Record,
    Value,
    Variable,
    call_at,
    clamp,
    count_bits,
    each,
    export,
    floor,
    lane_bits,
    maximum,
    minimum,
    select,
    shuffle,
    vector,
    when,
)

STAMP: Final = (4, 2)
"""The pixels that are tested at once: two quads, side by side."""

_XS, _YS = [0, 1, 2, 3] * 2, [0] * 4 + [1] * 4
_BY_QUADS = (0, 1, 4, 5, 2, 3, 6, 7)
_FAR = 2.0**30  # an edge function this large keeps its sign across a tile
_WIDE = 16  # from this many pixels on, it pays to work out where each row starts and ends


@dataclass(frozen=True, slots=True)
class CoverKey:
    samples: int
    test: DepthStencilTest | None
    shades: bool  # whether quads go on to a pixel routine
    counts: bool  # for an occlusion query
    is_ragged: bool  # whether the pixels that may be drawn end within a stamp

    def write(self, module: Module) -> None:
        """main(bins, worker, column, row) draws what one piece has in one tile. It may leave quads in the queue."""
        with export(module, "main", PTR, PTR, I32, I32) as (bins_address, worker_address, column, row):
            bins, worker = Record(bins_address, BINS), Record(worker_address, WORKER)
            draw, memory = Record(bins.draw, DRAW), memory_of(worker)
            tile = _Tile(self, draw, worker, column * TILE, row * TILE)
            for offset in each_triangle(bins, memory, column, row):
                tile.walk(offset, Record(memory.skip(offset).address, TRIANGLE))
                if self.shades:
                    with when(tile.queued.value >= QUEUED_QUADS):
                        call_at(draw.shade_pixels, draw.address, worker.address, tile.queued.value)
                        tile.queued.value = 0
            worker.queued = tile.queued.value
            if self.counts:
                worker.passed += tile.passed.value


class _Edges:
    """A triangle's three edge functions, one in each lane. A sample is inside where none is negative.

    They are exact. From one pixel to the next they change by whole multiples of 256, so they are kept divided by that.
    """

    def __init__(self, triangle: Record, left: Value, top: Value, samples: int) -> None:
        xs, ys = triangle.xs.view(I32[4]).load(), triangle.ys.view(I32[4]).load()
        self.per_x, self.per_y = ys - shuffle(ys, (1, 2, 0, 3)), shuffle(xs, (1, 2, 0, 3)) - xs
        is_top_or_left = (self.per_x > 0) | (self.per_x == 0) & (self.per_y > 0)

        def at(x: Value, y: Value) -> Value:
            exact = self.per_x.to(F64) * (x - xs).to(F64) + self.per_y.to(F64) * (y - ys).to(F64)
            return clamp(floor((exact - (~is_top_or_left).to(I32).to(F64)) * (1 / PIXEL)), -_FAR, _FAR).to(I32)

        self.starts = [at(left * PIXEL + x, top * PIXEL + y) for x, y in SAMPLE_PLACES[samples]]
        """For each sample of the pixel at `left` and `top`."""

    def span(self, down: Value, is_multisampled: bool) -> tuple[Value, Value]:
        """No pixel is covered outside these columns, in the row of stamps that is so far `down`."""
        highest = self.starts[0] + self.per_y * down + maximum(self.per_y, 0)
        slack = (abs(self.per_x) + abs(self.per_y)).to(F32) if is_multisampled else 0.0
        crossing = clamp(-(highest.to(F32) + slack) / self.per_x.to(F32), -2.0, TILE + 2.0).to(I32)
        first, last = select(self.per_x > 0, crossing, 0), select(self.per_x < 0, crossing + 1, TILE)
        return (
            maximum(maximum(first.lane(0), first.lane(1)), maximum(first.lane(2), 0)),
            minimum(minimum(last.lane(0), last.lane(1)), last.lane(2)),
        )


class _Tile:
    def __init__(self, key: CoverKey, draw: Record, worker: Record, left: Value, top: Value) -> None:
        self._key = key
        self._worker = worker
        self._left, self._top = left, top
        rasterizer, merger = Record(draw.rasterizer, RASTERIZER), Record(draw.merger, MERGER)
        self._depth_range = rasterizer.min_depth, rasterizer.max_depth
        self._sample_mask, self._stencil_ref = merger.sample_mask, merger.stencil_ref
        self._depth = Target(merger.depth, key.test.format) if key.test else None
        self.queued, self.passed = Variable(worker.queued), Variable(U64(0))

    def walk(self, offset: Value, triangle: Record) -> None:
        """Visit each stamp of the tile in which the triangle may cover a sample."""
        width, height = STAMP
        first, last = ([corner[axis].to(I32) for axis in range(2)] for corner in (triangle.first, triangle.last))
        left, top = maximum(first[0], self._left) & -width, maximum(first[1], self._top) & -height
        right, bottom = minimum(last[0], self._left + TILE - 1), minimum(last[1], self._top + TILE - 1)
        edges = _Edges(triangle, left, top, self._key.samples)
        per_x, per_y = ([step.lane(edge) for edge in range(3)] for step in (edges.per_x, edges.per_y))
        within = [per_x[edge] * vector(I32, _XS) + per_y[edge] * vector(I32, _YS) for edge in range(3)]
        surface = _Surface(triangle)

        for y in each(top, bottom + 1, height):
            start, end = Variable(I32(0)), Variable(right - left)
            with when(right - left >= _WIDE):
                span = edges.span(y - top, self._key.samples > 1)
                start.value, end.value = span[0] & -width, minimum(span[1], right - left)
            moved = Variable(edges.per_x * start.value + edges.per_y * (y - top))
            for x in each(left + start.value, left + end.value + 1, width):
                xs, ys = x + vector(I32, _XS), y + vector(I32, _YS)
                beyond = xs - first[0] | last[0] - xs | ys - first[1] | last[1] - ys if self._key.is_ragged else 0
                covered = []
                for origin in edges.starts:
                    a, b, c = (within[edge] + shuffle(origin + moved.value, [edge] * xs.lanes) for edge in range(3))
                    covered.append(a | b | c | beyond >= 0)
                moved.value += edges.per_x * width
                self._stamp(offset, surface, x, y, covered)

    def _stamp(self, offset: Value, surface: "_Surface", x: Value, y: Value, covered: list[Value]) -> None:
        """It has no branch: on small triangles, a wrong guess would cost more than the work that it skips."""
        if len(covered) > 1:
            covered = [mask & (self._sample_mask >> sample & 1 != 0) for sample, mask in enumerate(covered)]
        alive = [self._test(surface, x, y, sample, mask) for sample, mask in enumerate(covered)]
        if self._key.counts:
            for mask in alive:
                self.passed.value += count_bits(lane_bits(mask)).to(U64)
        if self._key.shades:
            for number, (living, inside) in enumerate(zip(_quad_bits(alive), _quad_bits(covered), strict=True)):
                quad = self._worker.quads[self.queued.value]
                quad.triangle, quad.place, quad.alive = offset, (x + 2 * number | y << 16).to(U32), living
                if len(covered) > 1:
                    quad.inside = inside
                self.queued.value += (living != 0).to(I32)

    def _test(self, surface: "_Surface", x: Value, y: Value, sample: int, covered: Value) -> Value:
        test = self._key.test
        if not test or not self._depth:
            return covered
        within_x, within_y = SAMPLE_PLACES[self._key.samples][sample]
        dx = (x * PIXEL - surface.x + vector(I32, [at * PIXEL + within_x for at in _XS])).to(F32)
        dy = (y * PIXEL - surface.y + vector(I32, [at * PIXEL + within_y for at in _YS])).to(F32)
        depth = clamp(depth_at(surface.depth, dx, dy), *self._depth_range)
        block = self._depth.block(x, y, sample, STAMP[0])
        tested = test.run(block.load(), covered, depth, surface.is_front, self._stencil_ref)
        if test.writes:
            block.store(tested.words)
        return tested.passed


class _Surface:
    """What the tests need of a triangle. It is loaded once, since LLVM cannot tell that they do not overwrite it."""

    def __init__(self, triangle: Record) -> None:
        self.x, self.y = triangle.xs[0], triangle.ys[0]
        self.depth = [triangle.depth[term] for term in range(3)]
        self.is_front = triangle.is_front != 0


def _quad_bits(masks: list[Value]) -> tuple[Value, Value]:
    """Four bits for each sample, of the left quad and of the right."""
    left = right = U32(0)
    for sample, mask in enumerate(masks):
        bits = lane_bits(shuffle(mask, _BY_QUADS))
        left, right = left | (bits & 15) << 4 * sample, right | bits >> 4 << 4 * sample
    return left, right
