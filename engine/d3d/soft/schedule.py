"""The routine that every thread runs for a round of draws: first pieces, then tiles, each taken by a ticket.

Which thread does what cannot change a pixel. A piece's results have a fixed place in the order of the batch, and a tile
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

_CLOSED = 1 << 62  # a ticket beyond any piece
_SPINS = 100_000  # about as long as a piece takes


@dataclass(frozen=True, slots=True)
class ScheduleKey:
    def write(self, module: Module) -> None:
        with export(module, "main", PTR, PTR, I32, returns=I32) as (job_address, worker_address, most_tasks):
            job, worker, budget = Record(job_address, JOB), Record(worker_address, WORKER), Variable(most_tasks)
            _build_pieces(job, worker, budget)
            _await_pieces(job)
            with repeat():
                spend(budget, worker)
                tile = job.field("tiles_taken").update_atomically("add", 1)
                break_if(tile >= job.tiles)
                _draw_tile(job, worker, tile % job.columns, tile // job.columns)
                job.field("tiles_done").update_atomically("add", 1)


def spend(budget: Variable, worker: Record) -> None:
    """Call before each task. It returns to Python if that may not begin."""
    with when(has_fault(worker)):
        leave(I32(Progress.DONE))
    with when(budget.value == 0):
        leave(I32(Progress.PAUSED))
    budget.value -= 1


def _build_pieces(job: Record, worker: Record, budget: Variable) -> None:
    taken, pieces = job.field("pieces_taken"), job.field("pieces")
    draws, cursor = Record(job.draws, DRAW), Variable(I64(0))
    with repeat():
        spend(budget, worker)
        with when(worker.free > worker.full):  # the round ends with the pieces that have been taken
            pieces.update_atomically("min", taken.update_atomically("xchg", _CLOSED))
        ticket = taken.update_atomically("add", 1)
        break_if(ticket >= pieces.load_shared())
        piece = job.first_piece + ticket
        with repeat():
            break_if(piece < draws[cursor.value].end_piece)
            cursor.value += 1
        draw, bins = draws[cursor.value], Record(job.bins, BINS)[ticket]
        call_at(job.build, draw.address, worker.address, piece - draw.first_piece, bins.address)
        job.field("pieces_done").update_atomically("add", 1)


def _await_pieces(job: Record) -> None:
    for spin in each(_SPINS + 1):
        break_if(job.field("pieces_done").load_shared() == job.field("pieces").load_shared())
        with when(spin == _SPINS):
            leave(I32(Progress.WAITING))


def _draw_tile(job: Record, worker: Record, column: Value, row: Value) -> None:
    def empty_queue() -> None:
        with when(worker.queued > 0):
            call_at(Record(current.value, DRAW).shade_pixels, current.value.to(PTR), worker.address, worker.queued)
            worker.queued = 0

    current, all_bins = Variable(U64(0)), Record(job.bins, BINS)
    for piece in each(job.pieces):
        bins = all_bins[piece]
        continue_if(~touches(bins, column, row))
        with when(bins.draw != current.value):
            empty_queue()
            with when(current.value == 0):
                _warm_targets(Record(bins.draw, DRAW), column, row)
            current.value = bins.draw
        call_at(Record(bins.draw, DRAW).cover, bins.address, worker.address, column, row)
    empty_queue()


def _warm_targets(draw: Record, column: Value, row: Value) -> None:
    """Read each cache line of the tile. Its rows lie too far apart for the processor to foresee, and this way the waits
    overlap. So many prefetches in a row would be dropped.
    """
    merger, last = Record(draw.merger, MERGER), Record(draw.rasterizer, RASTERIZER).last
    left, top = column.to(I64) * TILE, row.to(I64) * TILE
    right, bottom = minimum(left + TILE, last[0].to(I64) + 1), minimum(top + TILE, last[1].to(I64) + 1)
    for target in (merger.depth, merger.colors[0]):
        texels, size, pitch = Pointer(target.texels, U8), target.texel_size, target.pitch
        for y in each(top, bottom):
            for x in each(left * size, right * size, CACHE_LINE):
                texels.skip(y * pitch + x).load_shared()
