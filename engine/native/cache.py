"""Keeps machine code on disk. What is loaded is run, so only the user's own files for this processor are trusted."""

import marshal
from collections.abc import Callable
from functools import cache
from pathlib import Path

from engine.base.disk_cache import CacheEntry
from engine.native.machine import MachineCode, compile_text, host
from engine.native.module import Module

_WRITERS = ("native", "shader", "d3d")  # the packages whose code decides what a keyed routine holds


def load(write: Callable[[Module], object], *, key: object = None, thorough: bool = False) -> MachineCode:
    """Return the code of the functions that `write` exports.

    Compiling is skipped for text that was seen before. With a `key`, whose `repr` must say all that the code depends
    on, writing is skipped too.
    """

    def compiled(text: str) -> bytes:
        return _cached(("text", text, thorough, _stamp("native/machine.py")), lambda: compile_text(text, thorough))

    def make() -> list[bytes]:
        module = Module()
        write(module)
        return [compiled(text) for text in (*module.subroutines.values(), str(module))]

    if key is None:
        return MachineCode(*make())
    stored = _cached(("key", key, thorough, *map(_stamp, _WRITERS)), lambda: marshal.dumps(make()))
    return MachineCode(*marshal.loads(stored))


def _cached(key: object, make: Callable[[], bytes]) -> bytes:
    entry = CacheEntry("machine-code", (host(), key), private=True)
    if (code := entry.read()) is None:
        entry.write(code := make())
    return code


@cache
def _stamp(place: str) -> list[tuple[str, int, int]]:
    """Changes with any edit of a file or package of the engine, in a checkout."""
    root = Path(__file__).parent.parent / place
    files = [root] if root.is_file() else sorted([*root.rglob("*.py"), *root.rglob("*.hlsl")])
    return [(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
