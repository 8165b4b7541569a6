"""Turns each draw into a DRAW record. Only the state that changed since the last draw is recomputed."""

from engine.d3d import pipeline as parts
from engine.d3d.enums import Topology
from engine.d3d.objects import InputBinding
from engine.d3d.pipeline import IndexStream, Pipeline
from engine.d3d.soft.batches import BatchQueue, DrawBatch
from engine.d3d.soft.fixed_state import FixedState
from engine.d3d.soft.fragments.watching import FragmentCollector
from engine.d3d.soft.geometry.strips import find_checkpoints
from engine.d3d.soft.memory import ZEROS, MemoryBlock
from engine.d3d.soft.programs import RoutineOptions, SoftProgram
from engine.d3d.soft.records import CHUNK, DRAW, STREAM, packer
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
_FIXED_STATE = parts.TARGETS | parts.VIEWPORT | parts.RASTERIZER | parts.BLEND | parts.DEPTH_STENCIL
_PROGRAM = _FIXED_STATE | parts.SHADERS | parts.RESOURCES
_MAX_CACHED = 1024


class DrawRecorder:
    def __init__(self, lanes: int, routines: Routines, queue: BatchQueue) -> None:
        self.stale = parts.EVERYTHING
        """Dirty flags, for the parts of the pipeline."""
        self.pipeline = Pipeline()
        self.counts = False
        """Whether an occlusion query is open."""
        self.collector: FragmentCollector | None = None
        self._lanes = lanes
        self._routines = routines
        self._queue = queue
        self._fixed_states: dict[object, FixedState] = {}
        self._programs: dict[object, SoftProgram] = {}

        # Cached from the last draw.
        self._batch: DrawBatch | None = None
        self._input_binding: InputBinding | None = None
        self._corners, self._is_strip = 0, False
        self._fixed_state: FixedState | None = None
        self._program: SoftProgram | None = None
        self._streams, self._tables = 0, (0, 0)

    def forget(self) -> None:
        """Drop the cached state, which may refer to an object or a routine that is being freed."""
        self._fixed_states.clear()
        self._programs.clear()
        self._batch = self._fixed_state = self._program = None
        self.stale = parts.EVERYTHING

    def trim_routines(self) -> None:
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
            self._refresh()
        fixed_state, program, batch = self._fixed_state, self._program, self._queue.filling
        if not (fixed_state and program) or count <= 0 or instances <= 0 or first < 0:
            return
        count, instances, corners = min(count, _WORD), min(instances, _WORD), self._corners
        is_strip, indices = self._is_strip, (0, 0, 0, 0)
        if index:
            count, indices = self._place_indices(index, first, count)
        primitives = count - corners + 1 if is_strip else count // corners
        if primitives <= 0:
            return

        chunks_per_instance, instances_per_chunk = -(-primitives // CHUNK), max(CHUNK // primitives, 1)
        first_chunk = batch.chunks
        batch.primitives += primitives * instances
        batch.chunks += chunks_per_instance * -(-instances // instances_per_chunk)
        chunks = first_chunk, batch.chunks, chunks_per_instance, instances_per_chunk, primitives, instances
        assembly = base_vertex & _WORD, first_instance & _WORD, *indices, corners, is_strip, program.vertex_size
        memory = self._streams, *self._tables, fixed_state.rasterizer.address, fixed_state.merger.address
        batch.draws.append(_pack_draw(*chunks, *assembly, *memory, *program.routines))
        self._queue.added()

    def _place_indices(self, index: IndexStream, first: int, count: int) -> tuple[int, tuple[int, int, int, int]]:
        """Return the count, which for a strip ends with the buffer, and the four fields of the DRAW."""
        contents, size, uses = index.buffer.handle, index.format.size, self._queue.filling.reads
        start = min(index.offset + first * size, contents.size)
        length, checkpoints = contents.size - start, 0
        uses.add(contents.block)
        if self._is_strip:
            count = min(count, length // size)
            indices = contents.view(start, count * size).view(index.format.dtype)
            uses.add(block := MemoryBlock(find_checkpoints(indices, self._corners)))
            checkpoints = block.address
        return count, (contents.block.address + start, size, length, checkpoints)

    def _refresh(self) -> None:
        """If this raises, as for shaders that do not link, all that was stale stays so."""
        pipeline = self.pipeline
        self.trim_routines()
        if self.stale & parts.INPUT:
            corners, self._is_strip = _CORNERS[pipeline.topology], pipeline.topology in parts.STRIPS
            self.stale |= parts.RASTERIZER * (corners != self._corners) | parts.SHADERS * (
                pipeline.input_binding != self._input_binding
            )
            self._corners, self._input_binding = corners, pipeline.input_binding
        stale = self.stale
        if stale & _PROGRAM:
            self._choose(pipeline)
        if self._fixed_state and self._program:
            if stale & _PROGRAM or self._batch is not self._queue.filling:
                self._join_batch(self._fixed_state, self._program)
                stale = parts.EVERYTHING
            if stale & parts.CONSTANTS:
                self._tables = self._list_slots(self._program)
            if stale & parts.INPUT:
                self._streams = self._list_streams()
        self.stale = 0

    def _choose(self, pipeline: Pipeline) -> None:
        """Look up the fixed state and the program. A draw that covers no pixel has no program."""
        if len(self._fixed_states) + len(self._programs) >= _MAX_CACHED:
            self.forget()
        if self.stale & _FIXED_STATE or not self._fixed_state:
            given = pipeline, self._corners == 3, self.collector
            name = FixedState.identify(*given)
            self._fixed_state = self._fixed_states.get(name) or self._fixed_states.setdefault(name, FixedState(*given))
        fixed_state, self._program = self._fixed_state, None
        if not fixed_state.is_empty:
            options = RoutineOptions(
                self._lanes, fixed_state.samples, fixed_state.is_unaligned, self.counts, bool(self.collector)
            )
            name = SoftProgram.identify(pipeline, options)
            if name not in self._programs:
                self._programs[name] = SoftProgram(pipeline, options, self._routines)
            self._program = self._programs[name]

    def _join_batch(self, fixed_state: FixedState, program: SoftProgram) -> None:
        if not self._queue.filling.accepts(fixed_state.size, program.reads, program.writes):
            self._queue.submit()
        self._batch = batch = self._queue.filling
        batch.size = fixed_state.size
        batch.reads.update(program.reads, (fixed_state, program))
        batch.writes |= program.writes

    def _list_slots(self, program: SoftProgram) -> tuple[int, int]:
        """Both stages' tables go in one block."""
        batch, pipeline = self._queue.filling, self.pipeline
        vertex, pixel = program.vertex_slots, program.pixel_slots
        first = vertex.table(pipeline.vs, batch.number(vertex.code.bytecode), batch.reads)
        second = pixel.table(pipeline.ps, batch.number(pixel.code.bytecode), batch.reads) if pixel else b""
        batch.reads.add(tables := MemoryBlock(first + second))
        return tables.address, tables.address + len(first)

    def _list_streams(self) -> int:
        streams, uses = b"", self._queue.filling.reads
        for slot, furthest in self.pipeline.input_binding.slots.items():
            buffer, stride, offset = self.pipeline.stream(slot)
            reach, count = furthest.offset + furthest.format.size, self.pipeline.stream_length(furthest)
            uses.add(block := buffer.handle.padded(buffer.size + reach + ZEROS))
            streams += _pack_stream(block.address, min(offset, buffer.size), stride, count, buffer.size)
        uses.add(table := MemoryBlock(streams or 1))
        return table.address
