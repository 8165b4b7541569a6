"""A packed game's crash reporter: a second process that shows a message box when the game fails.

Being outside the game, it also sees a crash in native code, such as a graphics driver's. The game writes to its
standard input: first whatever `faulthandler` says, and then, if Python lives to the end, a NUL and a report as JSON.
"""

import faulthandler
import json
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from engine.base.errors import EngineError
from engine.runtime import crash_log

FLAG = "--report-crashes"
"""Makes a packed game act as its reporter."""

_MOST_LINES = 12  # of a summary, so that the box fits the screen
_MOST_CHARACTERS = 800


class Report(NamedTuple):
    summary: str
    details: str
    log: str | None = None
    """The crash log, if the game got far enough to write one."""


class CrashReporter:
    """A context manager. Whatever ends its block by an error is reported, as is the last error given to `report`."""

    def __init__(self) -> None:
        self._report: Report | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, command: list[str]) -> None:
        """Start the process, which must call `serve`. Until then nothing is reported."""
        with suppress(OSError):  # the game can run without
            # In a session of its own, or on Windows a group, it outlives the game and the terminal's Ctrl-C.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            assert self._process.stdin is not None
            faulthandler.enable(self._process.stdin)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) or (isinstance(error, SystemExit) and isinstance(error.code, str)):
            self.report(error)
        if self._process and self._process.stdin:
            faulthandler.disable()
            with suppress(OSError), self._process.stdin as pipe:
                pipe.write(b"\0" + json.dumps(self._report).encode())

    def report(self, error: BaseException) -> None:
        is_a_message = isinstance(error, EngineError | SystemExit)
        summary = str(error) if is_a_message else f"{type(error).__name__}: {error}".strip().removesuffix(":")
        self._report = Report(summary, "".join(traceback.format_exception(error)), crash_log.path_of(error))


def serve(game: str) -> None:
    if report := parse(sys.stdin.buffer.read()):
        from engine.platform.message_box import show_error

        show_error(game, message(game, report))


def parse(received: bytes) -> Report | None:
    """On Windows `faulthandler` also tells of exceptions that a library handles, so only the ending decides."""
    faults, ended, report = received.decode(errors="replace").partition("\0")
    if ended:
        return (fields := json.loads(report)) and Report(*fields)
    return Report(faults.strip().partition("\n")[0], faults) if faults.strip() else None


def message(game: str, report: Report) -> str:
    """Writes a crash log, if there is none yet."""
    log: str | Path | None = report.log or crash_log.save_details(game, report.details)
    summary = "\n".join(report.summary.splitlines()[:_MOST_LINES])[:_MOST_CHARACTERS]
    return "\n\n".join(
        [f"{game} has stopped because of an error.", summary, *[f"The details are in\n{log}"] * bool(log)]
    )
