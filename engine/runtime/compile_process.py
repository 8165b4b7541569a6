"""A worker process for shader compiles, so that they do not stall frames and a crash or hang is recoverable."""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from engine.base.errors import EngineError
from engine.base.packed import is_packed
from engine.base.paths import working_folder

if TYPE_CHECKING:
    from engine.shader.effect import CompiledEffect

TIMEOUT = 30.0  # seconds for one job
SERVE_FLAG = "--serve-compiler"  # a packed game has no Python to start, so it starts itself with this

Job = Callable[[], object]


class CompileProcess:
    """Runs one job at a time. Jobs and results are pickled, and pass only between our own two processes."""

    def __init__(self, warm_up: Job) -> None:
        self._warm_up = warm_up
        self._waiting: dict[Hashable, Job] = {}
        self._running: tuple[Hashable, float] | None = None  # with its deadline
        self._import_path = os.pathsep.join(str(working_folder() / path) for path in sys.path)
        self._start()

    @property
    def busy(self) -> bool:
        return self._running is not None or bool(self._waiting)

    def submit(self, name: Hashable, job: Job) -> None:
        """A job replaces any other of its name, so the last save always wins."""
        self._waiting[name] = job
        if self._running is None and self._process.poll() is not None:  # it died while idle
            self._restart()
        self._send_next()

    def collect(self) -> tuple[Any, Callable[[], Any]] | None:
        """Return a finished job's name, with a function that gives its result or raises its `EngineError`."""
        if self._running is None:
            return None
        name, deadline = self._running
        try:
            result = self._results.get_nowait()
        except queue.Empty:
            if time.monotonic() < deadline:
                return None
            result = _ProcessLostError(
                f"the compiler was stopped after {TIMEOUT:g} s; simplify the shader and save again"
            )
        if isinstance(result, _ProcessLostError):
            self._restart()
        self._running, outdated = None, name in self._waiting
        self._send_next()
        return None if outdated else (name, partial(_unwrap, result))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._reader.join()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe is not None
                pipe.close()

    def _restart(self) -> None:
        self.close()
        self._start()

    def _start(self) -> None:
        # Not multiprocessing: it would run the game's main script again in the child.
        environment = os.environ | {"PYTHONPATH": self._import_path}
        command = [sys.executable, *([SERVE_FLAG] if is_packed() else ["-P", "-m", __name__])]
        # In a session of its own, or on Windows a group, the terminal's Ctrl-C cannot reach it while it is importing.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._results: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._reader = threading.Thread(target=_read, args=(self._process.stdout, self._results), daemon=True)
        self._reader.start()
        self._send(self._warm_up)

    def _send_next(self) -> None:
        if self._running is None and self._waiting:
            name = next(iter(self._waiting))
            self._running = name, time.monotonic() + TIMEOUT
            self._send(self._waiting.pop(name))

    def _send(self, job: Job) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # the reader reports a process that has died
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()


def build_effect(compile: Callable[[], CompiledEffect], translator: Callable[[Any], object] | None) -> CompiledEffect:
    """Compile and translate in the worker. The translation lands in the disk cache, so the game only has to link."""
    compiled = compile()
    if translator:
        for technique in compiled.techniques:
            for each in technique.passes:
                translator(each.shaders)
    return compiled


class _ProcessLostError(EngineError):
    """The worker crashed or timed out, and must be restarted."""


def _unwrap(result: object) -> object:
    if isinstance(result, EngineError):
        raise result
    return result


def _read(pipe: IO[bytes], results: queue.SimpleQueue[object]) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            results.put(pickle.load(pipe))
    results.put(_ProcessLostError("the compiler crashed; save again to try once more"))


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the game decides when this ends
    jobs, results, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError):
        pickle.load(jobs)()
        while True:
            job = pickle.load(jobs)
            try:
                result = job()
            except EngineError as error:
                result = error
            try:
                pickle.dump(result, results)
                results.flush()
            except OSError:  # the game has exited; Windows does not report that as BrokenPipeError
                return


if __name__ == "__main__":
    serve()
