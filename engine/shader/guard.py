"""Gives the compiler room to work, and turns running out of it into a `ShaderError`."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine.shader.errors import Position, ShaderError

# The limit on nesting does not count a chain such as `a + b + c + ...` or `else if`, which is walked recursively too.
_EXTRA_FRAMES = 25_000

_lock = threading.RLock()


@contextmanager
def guarded(name: str = "") -> Iterator[None]:
    """Compiling makes many objects and frees few, so looking for garbage meanwhile would only make it slower."""
    with _lock:  # both settings belong to the whole process
        frames, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        sys.setrecursionlimit(frames + _EXTRA_FRAMES)
        gc.disable()
        try:
            yield
        except RecursionError:
            message = "an expression or a chain of statements is too deep to compile; split it up"
            raise ShaderError(message, Position(name) if name else None) from None
        finally:
            sys.setrecursionlimit(frames)
            if was_collecting:
                gc.enable()
