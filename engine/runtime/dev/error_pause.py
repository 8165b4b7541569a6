"""Pauses the game on an exception in its own code, until a fix is saved."""

from __future__ import annotations

import inspect
import linecache
import reprlib
from collections.abc import Callable
from traceback import format_exception_only, walk_tb
from types import FrameType, FunctionType, ModuleType
from typing import TYPE_CHECKING

from engine.base.errors import log

if TYPE_CHECKING:
    from engine.runtime.loop import Loop

_REPR = reprlib.Repr()
_REPR.maxstring = _REPR.maxother = 60


class ErrorPause:
    def __init__(self, loop: Loop, is_game_file: Callable[[str], bool]) -> None:
        self._loop, self._is_game_file = loop, is_game_file
        self.report = ""
        """The traceback with its locals, innermost call first, or nothing while the game runs."""
        self.needs_restart = False
        """Whether the exception ended something that cannot go on: a change of scene, or a coroutine."""
        loop.error_handler = self._handle

    def resume(self) -> None:
        self._loop.error, self.report, self.needs_restart = None, "", False

    def _handle(self, error: Exception, *, changing_scenes: bool) -> bool:
        """Return False for an error in which the game has no part, which then ends the run as usual."""
        frames = [each for each in walk_tb(error.__traceback__) if self._is_game_file(each[0].f_code.co_filename)]
        if not frames:
            return False
        if self._loop.error is None:  # `draw` raises again on every frame of the pause
            self._loop.error = error
            is_coroutine = frames[0][0].f_code.co_flags & inspect.CO_GENERATOR
            self.needs_restart = changing_scenes or bool(is_coroutine)
            summary = "".join(format_exception_only(error)).rstrip()
            self.report = "\n".join([summary, *(_describe(frame, line) for frame, line in reversed(frames))])
            log.error("%s\nThe game is paused. Save a fix to go on.", self.report)
        return True


def _describe(frame: FrameType, line: int) -> str:
    code = frame.f_code
    linecache.checkcache(code.co_filename)
    source = linecache.getline(code.co_filename, line).strip()
    values = [
        f"{name} = {_REPR.repr(value)}"
        for name, value in frame.f_locals.items()
        if not (name.startswith(("__", ".")) or isinstance(value, ModuleType | FunctionType | type))
    ]
    return "\n".join([f"{code.co_filename}:{line}: in {code.co_qualname}", f"    {source}", f"    {', '.join(values)}"])
