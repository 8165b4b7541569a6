"""Draws wait in a batch, so that each tile is visited once for many of them. One batch runs while the next fills."""

from collections.abc import Set

import numpy as np

from engine.d3d.soft.geometry.pieces import GeometryKey
from engine.d3d.soft.memory import Block
from engine.d3d.soft.records import BINS, JOB, TILE
from engine.d3d.soft.routines import Routines
from engine.d3d.soft.schedule import ScheduleKey
from engine.d3d.soft.workers import Workers
from engine.shader import cpu
from engine.shader.errors import ShaderError

ROUND_PIECES = 8192

_MOST_DRAWS = 4096
_MOST_ORPHANED_BYTES = 32 << 20
_WORTH_STARTING = 8192  # primitives, for threads that have nothing to do


class Batch:
    def __init__(self) -> None:
        self.size = (0, 0)
        self.draws: list[bytes] = []
        self.pieces = self.primitives = 0
        self.shaders: dict[bytes, int] = {}
        self.reads: set[object] = set()
        """All the memory that its draws read, which this keeps alive."""
        self.writes: set[object] = set()
        self.orphaned_bytes = 0
        """Of old contents that only this batch keeps."""

    def number(self, bytecode: bytes) -> int:
        """By which a fault names this shader."""
        return self.shaders.setdefault(bytecode, len(self.shaders))

    def uses(self, memory: object) -> bool:
        return memory in self.reads or memory in self.writes

    def admits(self, size: tuple[int, int], reads: Set[object], writes: Set[object]) -> bool:
        """Tiles advance on their own, so no draw can sample what another in its batch draws."""
        is_apart = self.reads.isdisjoint(writes) and self.writes.isdisjoint(reads)
        return not self.draws or (size == self.size and is_apart)


class Queue:
    def __init__(self, lanes: int, routines: Routines, workers: Workers) -> None:
        self.filling = Batch()
        self._geometry = GeometryKey(lanes)
        self._routines = routines
        self._workers = workers
        self._running: Batch | None = None
        self._draws = Block(1)
        self._bins = np.empty(ROUND_PIECES, BINS)
        self._job = np.zeros((), JOB)
        self._error: ShaderError | None = None

    def uses(self, memory: object) -> bool:
        return self.filling.uses(memory) or (self._running is not None and self._running.uses(memory))

    def added(self) -> None:
        """Call after each draw."""
        batch = self.filling
        is_full = len(batch.draws) >= _MOST_DRAWS or batch.orphaned_bytes >= _MOST_ORPHANED_BYTES
        if is_full or (batch.primitives >= _WORTH_STARTING and self._has_idle_threads()):
            self.submit()

    def submit(self) -> None:
        """Start the batch that has been filling, once the one that is running has finished."""
        if self._start():
            self._workers.see_off()

    def drain(self) -> None:
        self._start()
        self._complete()

    def wait_for(self, memory: object) -> None:
        """Return when no draw uses it any more."""
        if self.filling.uses(memory):
            self._start()
        if self._running and self._running.uses(memory):
            self._complete()

    def check(self) -> None:
        """Raise the error of a draw that has failed since the last check."""
        error, self._error = self._error, None
        if error:
            raise error

    def _has_idle_threads(self) -> bool:
        return self._workers.count > 1 and (self._running is None or self._job["tiles_done"] == self._job["tiles"])

    def _start(self) -> bool:
        batch, self.filling = self.filling, Batch()
        if batch.draws:
            self._complete()
            self._draws = Block(b"".join(batch.draws))
            with self._workers.stopping_on_error():
                self._start_round(batch, 0)
                self._running = batch
        return bool(batch.draws)

    def _start_round(self, batch: Batch, first_piece: int) -> None:
        columns, rows = (-(-side // TILE) for side in batch.size)
        pieces = min(batch.pieces - first_piece, len(self._bins))
        addresses = self._draws.address, self._bins.ctypes.data, self._routines.address(self._geometry)
        self._job[()] = *addresses, first_piece, pieces, columns, columns * rows, 0, 0, 0, 0
        self._workers.start(self._routines.address(ScheduleKey()), self._job, max(pieces, columns * rows), self)

    def _complete(self) -> None:
        with self._workers.stopping_on_error():
            batch, self._running = self._running, None
            while batch:
                fault, done = self._workers.join(), int(self._job["first_piece"] + self._job["pieces"])
                if fault and not self._error:
                    self._error = cpu.endless_loop(list(batch.shaders)[fault >> 32], fault & 0xFFFF_FFFF)
                if fault or done == batch.pieces:
                    return
                self._start_round(batch, done)
