"""Turns each draw into a DRAW record. Only what has changed since the last one is worked out again."""

from engine.d3d import pipeline as parts
from engine.d3d.enums import Topology
from engine.d3d.objects import Feed
from engine.d3d.pipeline import IndexStream, Pipeline
from engine.d3d.soft.batches import Batch, Queue
from engine.d3d.soft.canvas import Canvas
from engine.d3d.soft.fragments.watching import Collector
from engine.d3d.soft.geometry.strips import find_bookmarks
from engine.d3d.soft.memory import ZEROS, Block
from engine.d3d.soft.programs import Options, Program
from engine.d3d.soft.records import DRAW, PIECE, STREAM, packer
from engine.d3d.soft.routines import Routines

_CORNERS = {
    Topology.POINT_LIST: 1,
    Topology.LINE_LIST: 2,
    Topology.LINE_STRIP: 2,
    Topology.TRIANGLE_LIST: 3,
    Topology.TRIANGLE_STRIP: 3,
}
_WORD = 0xFFFF_FFFF
_pack_draw, _pack_stream = packer(DRAW), packer(STREAM)
_CANVAS = parts.TARGETS | parts.VIEWPORT | parts.RASTERIZER | parts.BLEND | parts.DEPTH_STENCIL
_PROGRAM = _CANVAS | parts.SHADERS | parts.RESOURCES
_MOST_REMEMBERED = 1024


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
        self._canvases: dict[object, Canvas] = {}
        self._programs: dict[object, Program] = {}

        # What the last draw worked out.
        self._batch: Batch | None = None
        self._feed: Feed | None = None
        self._corners, self._is_strip = 0, False
        self._canvas: Canvas | None = None
        self._program: Program | None = None
        self._streams, self._tables = 0, (0, 0)

    def forget(self) -> None:
        """Drop all that may refer to an object or a routine that is going."""
        self._canvases.clear()
        self._programs.clear()
        self._batch = self._canvas = self._program = None
        self.stale = parts.EVERYTHING

    def make_room(self) -> None:
        """Call before loading routines."""
        if self._routines.is_full:
            self._queue.drain()
            self._routines.trim()
            self.forget()

    def draw(
        self, index: IndexStream | None, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        """With no indices, `base_vertex` is the first vertex."""
        if self.stale or self._batch is not self._queue.filling:
            self._take_up()
        canvas, program, batch = self._canvas, self._program, self._queue.filling
        if not (canvas and program) or count <= 0 or instances <= 0 or first < 0:
            return
        count, instances, corners = min(count, _WORD), min(instances, _WORD), self._corners
        is_strip, indices = self._is_strip, (0, 0, 0, 0)
        if index:
            count, indices = self._place_indices(index, first, count)
        primitives = count - corners + 1 if is_strip else count // corners
        if primitives <= 0:
            return

        pieces_per_instance, instances_per_piece = -(-primitives // PIECE), max(PIECE // primitives, 1)
        first_piece = batch.pieces
        batch.primitives += primitives * instances
        batch.pieces += pieces_per_instance * -(-instances // instances_per_piece)
        pieces = first_piece, batch.pieces, pieces_per_instance, instances_per_piece, primitives, instances
        assembly = base_vertex & _WORD, first_instance & _WORD, *indices, corners, is_strip, program.vertex_size
        memory = self._streams, *self._tables, canvas.rasterizer.address, canvas.merger.address
        batch.draws.append(_pack_draw(*pieces, *assembly, *memory, *program.routines))
        self._queue.added()

    def _place_indices(self, index: IndexStream, first: int, count: int) -> tuple[int, tuple[int, int, int, int]]:
        """Return the count, which for a strip ends with the buffer, and the four fields of the DRAW."""
        contents, size, uses = index.buffer.handle, index.format.size, self._queue.filling.reads
        start = min(index.offset + first * size, contents.size)
        length, bookmarks = contents.size - start, 0
        uses.add(contents.block)
        if self._is_strip:
            count = min(count, length // size)
            indices = contents.view(start, count * size).view(index.format.dtype)
            uses.add(block := Block(find_bookmarks(indices, self._corners)))
            bookmarks = block.address
        return count, (contents.block.address + start, size, length, bookmarks)

    def _take_up(self) -> None:
        """If this raises, as for shaders that do not link, all that was stale stays so."""
        pipeline = self.pipeline
        self.make_room()
        if self.stale & parts.INPUT:
            corners, self._is_strip = _CORNERS[pipeline.topology], pipeline.topology in parts.STRIPS
            self.stale |= parts.RASTERIZER * (corners != self._corners) | parts.SHADERS * (pipeline.feed != self._feed)
            self._corners, self._feed = corners, pipeline.feed
        stale = self.stale
        if stale & _PROGRAM:
            self._choose(pipeline)
        if self._canvas and self._program:
            if stale & _PROGRAM or self._batch is not self._queue.filling:
                self._join_batch(self._canvas, self._program)
                stale = parts.EVERYTHING
            if stale & parts.CONSTANTS:
                self._tables = self._list_slots(self._program)
            if stale & parts.INPUT:
                self._streams = self._list_streams()
        self.stale = 0

    def _choose(self, pipeline: Pipeline) -> None:
        """Find the canvas and the program. There is no program for a draw that can show nothing."""
        if len(self._canvases) + len(self._programs) >= _MOST_REMEMBERED:
            self.forget()
        if self.stale & _CANVAS or not self._canvas:
            given = pipeline, self._corners == 3, self.collector
            name = Canvas.identify(*given)
            self._canvas = self._canvases.get(name) or self._canvases.setdefault(name, Canvas(*given))
        canvas, self._program = self._canvas, None
        if not canvas.is_blank:
            options = Options(self._lanes, canvas.samples, canvas.is_ragged, self.counts, bool(self.collector))
            name = Program.identify(pipeline, options)
            if name not in self._programs:
                self._programs[name] = Program(pipeline, options, self._routines)
            self._program = self._programs[name]

    def _join_batch(self, canvas: Canvas, program: Program) -> None:
        if not self._queue.filling.admits(canvas.size, program.reads, program.writes):
            self._queue.submit()
        self._batch = batch = self._queue.filling
        batch.size = canvas.size
        batch.reads.update(program.reads, (canvas, program))
        batch.writes |= program.writes

    def _list_slots(self, program: Program) -> tuple[int, int]:
        """Both stages' tables go in one block."""
        batch, pipeline = self._queue.filling, self.pipeline
        vertex, pixel = program.vertex_slots, program.pixel_slots
        first = vertex.table(pipeline.vs, batch.number(vertex.code.bytecode), batch.reads)
        second = pixel.table(pipeline.ps, batch.number(pixel.code.bytecode), batch.reads) if pixel else b""
        batch.reads.add(tables := Block(first + second))
        return tables.address, tables.address + len(first)

    def _list_streams(self) -> int:
        streams, uses = b"", self._queue.filling.reads
        for slot, furthest in self.pipeline.feed.slots.items():
            buffer, stride, offset = self.pipeline.stream(slot)
            reach = furthest.offset + furthest.format.size
            spare = buffer.size - offset - reach
            count = 0 if spare < 0 else spare // stride + 1 if stride else _WORD
            uses.add(block := buffer.handle.padded(buffer.size + reach + ZEROS))
            streams += _pack_stream(block.address, min(offset, buffer.size), stride, count, buffer.size)
        uses.add(table := Block(streams or 1))
        return table.address
