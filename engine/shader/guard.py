"""Raises the recursion limit while compiling, and reports a stack overflow as a `ShaderError`."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine.base.limits import SHADER_RECURSION
from engine.shader.errors import Position, ShaderError

_lock = threading.RLock()


@contextmanager
def guarded(name: str = "") -> Iterator[None]:
    """Also pauses the garbage collector: compiling allocates many objects and frees few."""
    with _lock:  # both settings belong to the whole process
        frames, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        sys.setrecursionlimit(frames + SHADER_RECURSION.most)
        gc.disable()
        try:
            yield
        except RecursionError:
            cause = f"a chain of operators or statements is too deep to compile: {SHADER_RECURSION.passed}"
            raise ShaderError(f"{cause}; split it up", Position(name) if name else None) from None
        except ShaderError as error:
            if name and error.position is None:  # the passes and the writers do not know the file
                raise ShaderError(error.message, Position(name)) from None
            raise
        finally:
            sys.setrecursionlimit(frames)
            if was_collecting:
                gc.enable()
