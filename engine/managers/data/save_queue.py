"""Writes saves on a worker thread, in order, so that an autosave does not hold up a frame."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Literal

from engine.base.errors import ContentError, log
from engine.base.lifetime import Signal

SaveTrouble = Literal["save_failed", "save_restored"]


class SaveQueue:
    """One for all of a game's slots. Whoever touches their folder waits for it first."""

    def __init__(self) -> None:
        self.trouble: Signal[[SaveTrouble]] = Signal()
        self._worker = ThreadPoolExecutor(1, "save")  # its thread starts with the first write
        self._writes: deque[Future[None]] = deque()

    def submit(self, write: Callable[[], None]) -> None:
        self._writes.append(self._worker.submit(write))

    def collect(self) -> None:
        """Report the writes that have failed since the last call."""
        while self._writes and self._writes[0].done():
            try:
                self._writes.popleft().result()
            except ContentError as error:
                log.warning("%s", error)
                self.trouble.emit("save_failed")

    def finish(self) -> None:
        wait(self._writes)
        self.collect()

    def close(self) -> None:
        self._worker.shutdown()
        self.collect()
