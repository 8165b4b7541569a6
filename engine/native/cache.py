"""Keeps machine code on disk. What is loaded is run, so only the user's own files for this processor are trusted."""

from collections.abc import Callable
from typing import TypeVar

from engine.base.disk_cache import cached_value, source_stamp
from engine.native.machine import MachineCode, compile_text, host
from engine.native.module import Module

T = TypeVar("T")


def load(write: Callable[[Module], object], *, key: object = None, thorough: bool = False) -> MachineCode:
    """Return the code of the functions that `write` exports.

    Compiling is skipped for text that was seen before. With a `key`, whose `repr` must say all that the code depends
    on besides the engine's source, writing is skipped too.
    """

    def compiled(text: str) -> bytes:
        inputs = "text", text, thorough, source_stamp("native/machine.py")
        return _cached(inputs, bytes, lambda: compile_text(text, thorough))

    def make() -> list[bytes]:
        module = Module()
        write(module)
        return [compiled(text) for text in (*module.subroutines.values(), str(module))]

    return MachineCode(*(make() if key is None else _cached(("key", key, thorough, source_stamp()), list[bytes], make)))


def _cached(key: object, type: type[T], make: Callable[[], T]) -> T:
    return cached_value("machine-code", (host(), key), type, make, private=True)
