"""The thread pool. Each worker has its own memory, and runs a routine that takes tasks from a shared job.

The thread that owns the device is worker 0, and joins in whenever it would otherwise wait.
"""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.d3d.soft.geometry.chunks import MAX_BYTES
from engine.d3d.soft.records import WORKER
from engine.native import CACHE_LINE

ROUND_BYTES = 64 << 20
"""The memory that all threads together fill with triangles before they rasterise them."""

_Work = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int32)
_START_SECONDS = 0.0005
_INTERRUPTED = 0xFFFF_FFFF_FFFF_FFFF
_OWNER_TASKS, _ALL_TASKS = 32, 0x7FFF_FFFF  # the owner comes back to Python now and then, to notice Ctrl-C


class Progress(IntEnum):
    """What main(job, worker, max_tasks) returns."""

    DONE = 0
    PAUSED = 1
    WAITING = 2  # for other threads


class _Task(NamedTuple):
    routine: Callable[[int, int, int], int]
    job: NDArray[np.void]
    needs: object


class Workers:
    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(max(count - 1, 1), "soft")
        self._futures: list[Future[None]] = []
        self._task: _Task | None = None
        self._started = threading.Semaphore(0)
        self._fault = np.zeros(1, np.uint64)

        # The system gives pages only as they are touched, and most of this never is.
        head, share = _align_to_cache_line(count * WORKER.itemsize), _align_to_cache_line(ROUND_BYTES // count)
        size = share + _align_to_cache_line(MAX_BYTES)
        memory = np.zeros(head + count * size + CACHE_LINE, np.uint8)
        memory = memory[-memory.ctypes.data % CACHE_LINE :]
        self._address: int = memory.ctypes.data
        self._starts = head + size * np.arange(count)
        self._records = records = memory[: count * WORKER.itemsize].view(WORKER)
        records["memory"], records["fault"] = self._address, self._fault.ctypes.data
        records["number"], records["full"] = range(count), self._starts + share

    @property
    def passed(self) -> int:
        """The samples that all have counted for occlusion queries."""
        return int(self._records["passed"].sum())

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        """Put around `start` and `join`. Ctrl-C can come at any line, and must leave no thread on forgotten memory."""
        try:
            yield
        except BaseException:
            self._stop()
            raise

    def start(self, routine: int, job: NDArray[np.void], tasks: int, needs: object) -> None:
        """Start the other threads, at most one for each task. They keep `needs` alive."""
        self._records["free"], self._records["queued"], self._fault[0] = self._starts, 0, 0
        self._task = task = _Task(_Work(routine), job, needs)
        self._futures, self._started = [], threading.Semaphore(0)
        if not threading.main_thread().is_alive():  # Python is exiting, and has closed the pool
            return
        for number in range(1, min(self.count, tasks)):
            self._futures.append(self._pool.submit(self._work, task, number, _ALL_TASKS))

    def wait_until_started(self) -> None:
        """Call before running more Python. The workers need the GIL to start, and could wait 5 ms for it."""
        for _ in self._futures:
            if not self._started.acquire(timeout=_START_SECONDS):
                break

    def join(self) -> int:
        """Work until the job is done, and return the fault, if there was one."""
        assert self._task is not None
        self._work(self._task, 0, _OWNER_TASKS)
        for future in self._futures:
            if not future.cancel():
                future.result()
        self._task = None
        return int(self._fault[0])

    def release(self) -> None:
        self._stop()
        self._pool.shutdown()

    def _work(self, task: _Task, number: int, max_tasks: int) -> None:
        job, worker = task.job.ctypes.data, self._address + number * WORKER.itemsize
        self._started.release()
        while progress := task.routine(job, worker, max_tasks):
            if progress == Progress.WAITING:
                time.sleep(0)

    def _stop(self) -> None:
        self._fault[0] = _INTERRUPTED
        wait([future for future in self._futures if not future.cancel()])
        self._task = None


def _align_to_cache_line(size: int) -> int:
    return -(-size // CACHE_LINE) * CACHE_LINE
