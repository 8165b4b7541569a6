"""Thread affinity: the managers and the device belong to the thread and the process that made them."""

import os
import threading
from threading import get_ident
from weakref import WeakSet

from engine.base.errors import EngineError


class ThreadAffinity:
    """Elsewhere, OpenGL has no context, a forked child has no worker threads, and calls would race with the step."""

    def __init__(self, what: str) -> None:
        self._what = what
        self.forked = False
        """Whether this is a forked child's copy."""
        self.move_here()
        _instances.add(self)

    def move_here(self) -> None:
        self.thread = threading.current_thread()
        self._ident = self.thread.ident

    def check(self) -> None:
        if get_ident() == self._ident:
            return
        if self.forked:
            remedy = 'start the process with multiprocessing.get_context("spawn"), or before the engine starts'
            raise EngineError(f"{self._what} cannot be used in a forked child process; {remedy}")
        here, remedy = threading.current_thread().name, "pass results through a queue.Queue that a scene's step reads"
        raise EngineError(f"{self._what} belongs to the thread {self.thread.name!r}, not to {here!r}; {remedy}")

    def mark_forked(self) -> None:
        self.forked, self._ident = True, None


_instances: WeakSet[ThreadAffinity] = WeakSet()


def _after_fork() -> None:
    for each in _instances:
        each.mark_forked()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
