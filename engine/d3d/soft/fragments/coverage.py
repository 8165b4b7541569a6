"""The rasteriser: it walks the triangles of a tile, runs the early tests, and queues the quads that are left.

It knows no shader, so one routine serves every draw with the same depth and stencil state.
"""

from dataclasses import dataclass

from engine.d3d.soft.fragments.depth_stencil import DepthStencilTest
from engine.d3d.soft.fragments.pixel_blocks import MAX_BLOCKS, PIXEL_BLOCK, TileTriangle
from engine.d3d.soft.fragments.targets import TargetMemory
from engine.d3d.soft.geometry.binning import each_triangle
from engine.d3d.soft.records import (
    BINS,
    DRAW,
    MERGER,
    QUEUED_QUADS,
    RASTERIZER,
    TILE,
    TRIANGLE,
    VERTEX,
    WORKER,
    memory_of,
)
from engine.native import (
    I32,
    I64,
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
    lane_bits,
    local_array,
    shuffle,
    when,
)

_PREFETCH_BYTES = 48  # bytes of a vertex to fetch ahead, while its quads wait in the queue
_BY_QUADS = (0, 1, 4, 5, 2, 3, 6, 7)


@dataclass(frozen=True, slots=True)
class CoverKey:
    samples: int
    test: DepthStencilTest | None
    shades: bool  # whether quads go on to a pixel routine
    counts: bool  # for an occlusion query
    is_unaligned: bool  # whether the pixels that may be drawn end within a block

    def write(self, module: Module) -> None:
        """main(bins, worker, column, row) draws what one chunk has in one tile. It may leave quads in the queue."""
        with export(module, "main", PTR, PTR, I32, I32) as (bins_address, worker_address, column, row):
            bins, worker = Record(bins_address, BINS), Record(worker_address, WORKER)
            draw, memory = Record(bins.draw, DRAW), memory_of(worker)
            tile = _Tile(self, draw, worker, (column * TILE, row * TILE))
            for offset in each_triangle(bins, memory, column, row):
                tile.walk(offset)
                if self.shades:
                    with when(tile.queued.value >= QUEUED_QUADS):
                        call_at(draw.shade_pixels, draw.address, worker.address, tile.queued.value.to(I32))
                        tile.queued.value = 0
            worker.queued = tile.queued.value.to(I32)
            if self.counts:
                worker.passed += tile.passed.value


class _Tile:
    def __init__(self, key: CoverKey, draw: Record, worker: Record, corner: tuple[Value, Value]) -> None:
        self._key = key
        self._worker = worker
        self._corner = corner
        self._memory = memory_of(worker)
        rasterizer, merger = Record(draw.rasterizer, RASTERIZER), Record(draw.merger, MERGER)
        self._depth_range = rasterizer.min_depth, rasterizer.max_depth
        self._sample_mask, self._stencil_ref = merger.sample_mask, merger.stencil_ref
        self._depth = TargetMemory(merger.depth, key.test.format) if key.test else None
        self._blocks = local_array(I32, MAX_BLOCKS)
        self.queued, self.passed = Variable(worker.queued.to(I64)), Variable(U64(0))

    def walk(self, offset: Value) -> None:
        """Nothing branches on coverage: on small triangles, mispredictions cost as much as the work they skip."""
        record = Record(self._memory.skip(offset).address, TRIANGLE)
        triangle = TileTriangle(record, self._corner, self._key.samples)
        if self._key.shades:
            for corner in range(3):
                self._memory.skip(record.vertices[corner]).skip(VERTEX.itemsize).prefetch(_PREFETCH_BYTES)
        for number in each(triangle.list_blocks(self._blocks)):
            block = self._blocks[number]
            covered = triangle.covers(block, self._key.is_unaligned)
            if len(covered) > 1:
                covered = [mask & (self._sample_mask >> sample & 1 != 0) for sample, mask in enumerate(covered)]
            alive = [self._test(triangle, block, sample, mask) for sample, mask in enumerate(covered)]
            if self._key.counts:
                self.passed.value += sum(count_bits(lane_bits(mask)).to(U64) for mask in alive)
            if self._key.shades:
                self._queue(offset, triangle.place(block), alive, covered)

    def _test(self, triangle: TileTriangle, block: Value, sample: int, covered: Value) -> Value:
        test = self._key.test
        if not test or not self._depth:
            return covered
        depth = clamp(triangle.depth(block, sample), *self._depth_range)
        texels = self._depth.block(triangle.place(block), sample, PIXEL_BLOCK[0])
        tested = test.run(texels.load(), covered, depth, triangle.is_front, self._stencil_ref)
        if test.writes:
            texels.store(tested.words)
        return tested.passed

    def _queue(self, offset: Value, place: Value, alive: list[Value], covered: list[Value]) -> None:
        """Write both quads of a block to the queue, and keep those with a live sample."""
        for number, (living, inside) in enumerate(zip(_quad_bits(alive), _quad_bits(covered), strict=True)):
            quad = self._worker.quads[self.queued.value]
            quad.triangle, quad.place, quad.alive = offset, place + 2 * number, living
            if len(covered) > 1:
                quad.inside = inside
            self.queued.value += (living != 0).to(I64)


def _quad_bits(masks: list[Value]) -> tuple[Value, Value]:
    """Four bits for each sample, of the left quad and of the right."""
    left = right = U32(0)
    for sample, mask in enumerate(masks):
        bits = lane_bits(shuffle(mask, _BY_QUADS))
        left, right = left | (bits & 15) << 4 * sample, right | bits >> 4 << 4 * sample
    return left, right
