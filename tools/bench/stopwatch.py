"""Times frames. It imports only the standard library, since the horde's peers pay for what they import."""

import math
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self._wall: list[float] = []
        self._all_threads: list[float] = []
        self._this_thread: list[float] = []

    @contextmanager
    def lap(self) -> Iterator[None]:
        """The wall clock is read innermost, so that it does not count the reading of the others."""
        all_threads, this_thread, wall = time.process_time(), time.thread_time(), time.perf_counter()
        yield
        self._wall.append(time.perf_counter() - wall)
        self._this_thread.append(time.thread_time() - this_thread)
        self._all_threads.append(time.process_time() - all_threads)

    def figures(self) -> dict[str, float]:
        """Of all the laps so far. Those that do not say `cpu` are by the wall clock."""
        seconds = {
            "median_ms": statistics.median(self._wall),
            "mean_ms": statistics.mean(self._wall),
            "p99_ms": sorted(self._wall)[math.ceil(0.99 * len(self._wall)) - 1],
            "cpu_median_ms": statistics.median(self._all_threads),
            "main_thread_cpu_median_ms": statistics.median(self._this_thread),
        }
        return {name: round(1000 * each, 3) for name, each in seconds.items()}
