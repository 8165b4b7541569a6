"""Draws wait in a batch, so that each tile is visited once for many of them. One batch runs while the next fills."""

from collections.abc import Set

import numpy as np

from engine.d3d.soft.geometry.chunks import GeometryKey
from engine.d3d.soft.memory import MemoryBlock
from engine.d3d.soft.records import BINS, JOB, TILE
from engine.d3d.soft.routines import Routines
from engine.d3d.soft.schedule import ScheduleKey
from engine.d3d.soft.workers import Workers
from engine.shader import cpu
from engine.shader.errors import ShaderError

ROUND_CHUNKS = 8192

_MAX_DRAWS = 4096
_MAX_ORPHANED_BYTES = 32 << 20
_MIN_PRIMITIVES_TO_START = 8192  # primitives, for threads that have nothing to do


class DrawBatch:
    def __init__(self) -> None:
        self.size = (0, 0)
        self.draws: list[bytes] = []
        self.chunks = self.primitives = 0
        self.shaders: dict[bytes, int] = {}
        self.reads: set[object] = set()
        """All the memory that its draws read, which this keeps alive."""
        self.writes: set[object] = set()
        self.is_serial = False
        """Its result depends on the order of atomics, so one thread runs it."""
        self.orphaned_bytes = 0
        """The size of the old buffer contents that only this batch keeps alive."""

    def number(self, bytecode: bytes) -> int:
        """The shader's index in this batch, which a fault reports."""
        return self.shaders.setdefault(bytecode, len(self.shaders))

    def uses(self, memory: object) -> bool:
        return memory in self.reads or memory in self.writes

    def accepts(self, size: tuple[int, int], reads: Set[object], writes: Set[object]) -> bool:
        """Tiles are drawn independently, so no draw may sample a target that its batch writes."""
        is_apart = self.reads.isdisjoint(writes) and self.writes.isdisjoint(reads)
        return not self.draws or (size == self.size and is_apart)


class BatchQueue:
    def __init__(self, lanes: int, routines: Routines, workers: Workers) -> None:
        self.filling = DrawBatch()
        self._geometry = GeometryKey(lanes)
        self._routines = routines
        self._workers = workers
        self._running: DrawBatch | None = None
        self._draws = MemoryBlock(1)
        self._bins = np.empty(ROUND_CHUNKS, BINS)
        self._job = np.zeros((), JOB)
        self._error: ShaderError | None = None

    def uses(self, memory: object) -> bool:
        return self.filling.uses(memory) or (self._running is not None and self._running.uses(memory))

    def added(self) -> None:
        """Call after each draw."""
        batch = self.filling
        is_full = len(batch.draws) >= _MAX_DRAWS or batch.orphaned_bytes >= _MAX_ORPHANED_BYTES
        if is_full or (batch.primitives >= _MIN_PRIMITIVES_TO_START and self._has_idle_threads()):
            self.submit()

    def submit(self) -> None:
        """Start the batch that has been filling, once the one that is running has finished."""
        if self._start():
            self._workers.wait_until_started()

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
        batch, self.filling = self.filling, DrawBatch()
        if batch.draws:
            self._complete()
            self._draws = MemoryBlock(b"".join(batch.draws))
            with self._workers.stopping_on_error():
                self._start_round(batch, 0)
                self._running = batch
        return bool(batch.draws)

    def _start_round(self, batch: DrawBatch, first_chunk: int) -> None:
        columns, rows = (-(-side // TILE) for side in batch.size)
        chunks = min(batch.chunks - first_chunk, len(self._bins))
        addresses = self._draws.address, self._bins.ctypes.data, self._routines.address(self._geometry)
        self._job[()] = *addresses, first_chunk, chunks, columns, columns * rows, 0, 0, 0, 0
        tasks = 1 if batch.is_serial else max(chunks, columns * rows)
        self._workers.start(self._routines.address(ScheduleKey()), self._job, tasks, self)

    def _complete(self) -> None:
        with self._workers.stopping_on_error():
            batch, self._running = self._running, None
            while batch:
                fault, done = self._workers.join(), int(self._job["first_chunk"] + self._job["chunks"])
                if fault and not self._error:
                    self._error = cpu.endless_loop(list(batch.shaders)[fault >> 32], fault & 0xFFFF_FFFF)
                if fault or done == batch.chunks:
                    return
                self._start_round(batch, done)
