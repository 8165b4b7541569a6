"""The scheduler that every thread runs for a round of draws: it claims chunks, then tiles, with atomic counters.

Which thread does what cannot change a pixel. A chunk's results have a fixed place in the order of the batch, and a tile
belongs to one thread, which draws in that order.
"""

from dataclasses import dataclass

from engine.d3d.soft.geometry.binning import touches
from engine.d3d.soft.records import BINS, DRAW, JOB, MERGER, RASTERIZER, TILE, WORKER, has_fault
from engine.d3d.soft.workers import Progress
from engine.native import (
    CACHE_LINE,
    I32,
    I64,
    PTR,
    U8,
    U64,
    Module,
    Pointer,
    Record,
    Value,
    Variable,
    break_if,
    call_at,
    continue_if,
    each,
    export,
    leave,
    minimum,
    repeat,
    when,
)

_CLOSED = 1 << 62  # a ticket beyond any chunk
_SPINS = 100_000  # about as long as a chunk takes


@dataclass(frozen=True, slots=True)
class ScheduleKey:
    def write(self, module: Module) -> None:
        with export(module, "main", PTR, PTR, I32, returns=I32) as (job_address, worker_address, max_tasks):
            job, worker, budget = Record(job_address, JOB), Record(worker_address, WORKER), Variable(max_tasks)
            _build_chunks(job, worker, budget)
            _await_chunks(job)
            with repeat():
                check_budget(budget, worker)
                tile = job.field("tiles_taken").update_atomically("add", 1)
                break_if(tile >= job.tiles)
                _draw_tile(job, worker, tile % job.columns, tile // job.columns)
                job.field("tiles_done").update_atomically("add", 1)


def check_budget(budget: Variable, worker: Record) -> None:
    """Emit the check before each task, which returns to Python after a fault or when the budget is spent."""
    with when(has_fault(worker)):
        leave(I32(Progress.DONE))
    with when(budget.value == 0):
        leave(I32(Progress.PAUSED))
    budget.value -= 1


def _build_chunks(job: Record, worker: Record, budget: Variable) -> None:
    taken, chunks = job.field("chunks_taken"), job.field("chunks")
    draws, cursor = Record(job.draws, DRAW), Variable(I64(0))
    with repeat():
        check_budget(budget, worker)
        with when(worker.free > worker.full):  # the round ends with the chunks that have been taken
            chunks.update_atomically("min", taken.update_atomically("xchg", _CLOSED))
        ticket = taken.update_atomically("add", 1)
        break_if(ticket >= chunks.load_shared())
        chunk = job.first_chunk + ticket
        with repeat():
            break_if(chunk < draws[cursor.value].end_chunk)
            cursor.value += 1
        draw, bins = draws[cursor.value], Record(job.bins, BINS)[ticket]
        call_at(job.build, draw.address, worker.address, chunk - draw.first_chunk, bins.address)
        job.field("chunks_done").update_atomically("add", 1)


def _await_chunks(job: Record) -> None:
    for spin in each(_SPINS + 1):
        break_if(job.field("chunks_done").load_shared() == job.field("chunks").load_shared())
        with when(spin == _SPINS):
            leave(I32(Progress.WAITING))


def _draw_tile(job: Record, worker: Record, column: Value, row: Value) -> None:
    def flush_quads() -> None:
        with when(worker.queued > 0):
            call_at(Record(current.value, DRAW).shade_pixels, current.value.to(PTR), worker.address, worker.queued)
            worker.queued = 0

    current, all_bins = Variable(U64(0)), Record(job.bins, BINS)
    for chunk in each(job.chunks):
        bins = all_bins[chunk]
        continue_if(~touches(bins, column, row))
        with when(bins.draw != current.value):
            flush_quads()
            with when(current.value == 0):
                _prefetch_targets(Record(bins.draw, DRAW), column, row)
            current.value = bins.draw
        call_at(Record(bins.draw, DRAW).cover, bins.address, worker.address, column, row)
    flush_quads()


def _prefetch_targets(draw: Record, column: Value, row: Value) -> None:
    """Load each cache line of the tile, whose rows are too far apart for the hardware prefetcher.

    These are real loads, because the processor would drop so many prefetch hints in a row.
    """
    merger, last = Record(draw.merger, MERGER), Record(draw.rasterizer, RASTERIZER).last
    left, top = column.to(I64) * TILE, row.to(I64) * TILE
    right, bottom = minimum(left + TILE, last[0].to(I64) + 1), minimum(top + TILE, last[1].to(I64) + 1)
    for target in (merger.depth, merger.colors[0]):
        texels, size, pitch = Pointer(target.texels, U8), target.texel_size, target.pitch
        for y in each(top, bottom):
            for x in each(left * size, right * size, CACHE_LINE):
                texels.skip(y * pitch + x).load_shared()
