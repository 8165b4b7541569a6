"""Turns each draw into a DRAW record. Only what has changed since the last one is worked out again."""

from dataclasses import replace

import numpy as np

from engine.d3d import pipeline as parts
from engine.d3d.enums import Topology
from engine.d3d.objects import Feed
from engine.d3d.pipeline import IndexStream, Pipeline
from engine.d3d.soft import state
from engine.d3d.soft.batches import Batch, Queue
from engine.d3d.soft.geometry.vertices import VertexKey
from engine.d3d.soft.linkage import Linkage, link
from engine.d3d.soft.memory import ZEROS, Block
from engine.d3d.soft.records import PIECE, STREAM
from engine.d3d.soft.routines import Routines
from engine.d3d.soft.slots import Slots
from engine.d3d.soft.strips import unroll_strips
from engine.d3d.soft.watching import Collector

_CORNERS = {
    Topology.POINT_LIST: 1,
    Topology.LINE_LIST: 2,
    Topology.LINE_STRIP: 2,
    Topology.TRIANGLE_LIST: 3,
    Topology.TRIANGLE_STRIP: 3,
}
_WORD = 0xFFFF_FFFF
_SLOTS = parts.SHADERS | parts.RESOURCES
_CANVAS = parts.TARGETS | parts.VIEWPORT | parts.RASTERIZER
_MERGER = parts.TARGETS | parts.BLEND | parts.DEPTH_STENCIL


class Recorder:
    def __init__(self, lanes: int, routines: Routines, queue: Queue) -> None:
        self.stale = parts.EVERYTHING
        """The parts of the pipeline that must be taken up again."""
        self.pipeline = Pipeline()
        self.counts = False
        """Whether an occlusion query is open."""
        self.collector: Collector | None = None
        self._lanes = lanes
        self._routines = routines
        self._queue = queue

        # What the last draw worked out.
        self._batch: Batch | None = None
        self._feed: Feed | None = None
        self._corners, self._is_strip, self._is_blank = 0, False, False
        self._linkage: Linkage
        self._canvas: state.Canvas
        self._vertex_slots: Slots
        self._pixel_slots: Slots | None
        self._rasterizer: Block
        self._merger: Block
        self._streams = self._vertex_table = self._pixel_table = 0
        self._shade_vertices = self._cover = self._shade_pixels = 0

    def draw(
        self, index: IndexStream | None, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        """With no indices, `base_vertex` is the first vertex."""
        if self.stale or self._batch is not self._queue.filling:
            self._take_up()
        if self._is_blank or min(count, instances) <= 0 or first < 0:
            return
        batch, corners, is_strip = self._queue.filling, self._corners, self._is_strip
        count, instances = min(count, _WORD), min(instances, _WORD)
        indices = (0, 0, 0)
        if index:
            contents, size = index.buffer.handle, index.format.size
            start = min(index.offset + first * size, contents.size)
            block, length = contents.block, contents.size - start
            if is_strip:
                strips = contents.view(start, min(count, length // size) * size).view(index.format.dtype)
                listed = unroll_strips(strips, corners)
                block, start, length = Block(listed.tobytes() + bytes(ZEROS)), 0, listed.nbytes
                count, is_strip = listed.size, False
                batch.orphaned_bytes += length
            batch.reads.add(block)
            indices = block.address + start, size, length

        primitives = count - corners + 1 if is_strip else count // corners
        if primitives <= 0:
            return
        pieces_per_instance, instances_per_piece = -(-primitives // PIECE), max(PIECE // primitives, 1)
        first_piece = batch.pieces
        batch.pieces += pieces_per_instance * -(-instances // instances_per_piece)
        batch.draws.append((
            first_piece, batch.pieces, pieces_per_instance, instances_per_piece, primitives, instances,
            base_vertex & _WORD, first_instance & _WORD, *indices, corners, is_strip, self._linkage.vertex_size,
            self._streams, self._vertex_table, self._pixel_table, self._rasterizer.address, self._merger.address,
            self._shade_vertices, self._cover, self._shade_pixels,
        ))  # fmt: skip
        self._queue.added()

    def _take_up(self) -> None:
        """If this raises, as for a shader that does not link, all that was stale stays so."""
        pipeline, queue = self.pipeline, self._queue
        if self._routines.is_full:
            queue.drain()
            self._routines.trim()
            self.stale = parts.EVERYTHING
        if self.stale & parts.INPUT:
            corners, self._is_strip = _CORNERS[pipeline.topology], pipeline.topology in parts.STRIPS
            self.stale |= parts.RASTERIZER * (corners != self._corners)
            self._corners = corners
        stale = self.stale
        if stale & _CANVAS:
            self._canvas = state.Canvas.of(pipeline)
        if stale & (_CANVAS | _MERGER):
            self._is_blank = self._canvas.is_empty or not pipeline.sample_mask & (1 << self._canvas.samples) - 1
        if self._is_blank:
            return

        if stale & _SLOTS:
            self._take_shaders()
        if stale & _SLOTS or pipeline.feed is not self._feed:
            self._take_vertex_routine()
        if stale & _CANVAS:
            self._rasterizer = state.rasterizer_block(pipeline, self._canvas, self._corners == 3)
        if stale & _MERGER:
            self._merger = state.merger_block(pipeline, self.collector)
        if stale & (_SLOTS | _CANVAS | _MERGER):
            self._take_fragment_routines()
        if stale & (_SLOTS | _CANVAS | _MERGER) or self._batch is not queue.filling:
            self._join_batch()
            stale |= parts.CONSTANTS | parts.INPUT
        if stale & parts.CONSTANTS:
            self._vertex_table, self._pixel_table = self._table(self._vertex_slots), self._table(self._pixel_slots)
        if stale & parts.INPUT:
            self._take_streams()
        self.stale = 0

    def _take_shaders(self) -> None:
        vs, ps = self.pipeline.vs, self.pipeline.ps
        assert vs.shader is not None
        self._vertex_slots = Slots(vs.shader.handle, vs)
        self._pixel_slots = ps.shader and Slots(ps.shader.handle, ps)
        self._linkage = link(vs.shader.handle.signature, ps.shader and ps.shader.handle.signature)

    def _take_vertex_routine(self) -> None:
        shader, feed = self.pipeline.vs.shader, self.pipeline.feed
        assert shader is not None
        streams = list(feed.slots)
        attributes = tuple(
            (element.location or 0, attribute._replace(slot=streams.index(attribute.slot)))
            for element, attribute in zip(shader.inputs, feed.attributes, strict=True)
        )
        key = VertexKey(self._lanes, self._vertex_slots.key, self._linkage, attributes)
        self._shade_vertices, self._feed = self._routines.address(key), feed

    def _take_fragment_routines(self) -> None:
        shader, collector = self._pixel_slots and self._pixel_slots.key, self.collector
        if shader and collector:
            shader = replace(shader, emitter=collector.emitter)
        cover, pixel = state.fragment_keys(
            self.pipeline,
            self._canvas,
            shader,
            self._linkage,
            lanes=self._lanes,
            counts=self.counts,
            is_watched=collector is not None,
        )
        self._cover = self._routines.address(cover)
        self._shade_pixels = self._routines.address(pixel, on_disk=not collector) if pixel else 0

    def _join_batch(self) -> None:
        stages = [slots for slots in (self._vertex_slots, self._pixel_slots) if slots]
        reads = set().union(*(slots.textures for slots in stages))
        writes = {view.resource.handle for view in self.pipeline.targets}
        if not self._queue.filling.admits(self._canvas.size, reads, writes):
            self._queue.submit()
        self._batch = batch = self._queue.filling
        batch.size = self._canvas.size
        batch.reads.update(reads, (self._rasterizer, self._merger), *(slots.handles for slots in stages))
        batch.writes |= writes

    def _table(self, slots: Slots | None) -> int:
        if slots is None:
            return 0
        batch = self._queue.filling
        return slots.table(batch.shaders.setdefault(slots.code.bytecode, len(batch.shaders)), batch.reads)

    def _take_streams(self) -> None:
        streams, uses = [], self._queue.filling.reads
        for slot, furthest in self.pipeline.feed.slots.items():
            buffer, stride, offset = self.pipeline.stream(slot)
            reach = furthest.offset + furthest.format.size
            spare = buffer.size - offset - reach
            count = 0 if spare < 0 else spare // stride + 1 if stride else _WORD
            uses.add(block := buffer.handle.padded(buffer.size + reach + ZEROS))
            streams.append((block.address, min(offset, buffer.size), stride, count, buffer.size))
        uses.add(table := Block(np.array(streams, STREAM).tobytes() or 1))
        self._streams = table.address
