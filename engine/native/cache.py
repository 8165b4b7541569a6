"""Keeps machine code on disk. What is loaded is run, so only the user's own files for this processor are trusted."""

from collections.abc import Callable

import msgspec

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.native.machine import MachineCode, compile_text, host
from engine.native.module import Module


def load(write: Callable[[Module], object], *, key: object = None, thorough: bool = False) -> MachineCode:
    """Return the code of the functions that `write` exports.

    Compiling is skipped for text that was seen before. With a `key`, whose `repr` must say all that the code depends
    on besides the engine's source, writing is skipped too.
    """

    def compiled(text: str) -> bytes:
        return _cached(
            ("text", text, thorough, source_stamp("native/machine.py")), lambda: compile_text(text, thorough)
        )

    def make() -> list[bytes]:
        module = Module()
        write(module)
        return [compiled(text) for text in (*module.subroutines.values(), str(module))]

    if key is None:
        return MachineCode(*make())
    stored = _cached(("key", key, thorough, source_stamp()), lambda: msgspec.msgpack.encode(make()))
    return MachineCode(*msgspec.msgpack.decode(stored, type=list[bytes]))


def _cached(key: object, make: Callable[[], bytes]) -> bytes:
    entry = CacheEntry("machine-code", (host(), key), private=True)
    if (code := entry.read()) is None:
        entry.write(code := make())
    return code
