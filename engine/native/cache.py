"""Keeps machine code on disk. What is loaded is run, so only the user's own files for this processor are trusted."""

import hashlib
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from engine.base.files import cache_folder, write_atomically
from engine.base.version import __version__
from engine.native.machine import MachineCode, compile_text, host
from engine.native.module import Module

_MOST_ENTRIES = 4096
_CHECKSUM_BYTES = 32
_WRITERS = ("native", "shader", "d3d")  # the packages whose code decides what a keyed routine holds


def load(write: Callable[[Module], object], *, key: object = None, thorough: bool = False) -> MachineCode:
    """Return the code of the functions that `write` exports.

    Compiling is skipped for text that was seen before. With a `key`, whose `repr` must say all that the code depends
    on, writing is skipped too.
    """

    def make() -> bytes:
        module = Module()
        write(module)
        text = str(module)
        return _cached(("text", text, thorough, _stamp("native/machine.py")), lambda: compile_text(text, thorough))

    return MachineCode(make() if key is None else _cached(("key", key, thorough, *map(_stamp, _WRITERS)), make))


def _cached(key: object, make: Callable[[], bytes]) -> bytes:
    name = _digest(repr((__version__, host(), key)).encode(errors="backslashreplace")).hex()
    path = cache_folder() / "machine-code" / name
    with suppress(OSError), path.open("rb") as file:
        if _is_private(path.parent.stat()) and _is_own(os.fstat(file.fileno())):
            checksum, code = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == _digest(name.encode() + code):
                return code
    code = make()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, _digest(name.encode() + code) + code, durable=False)
        if name.startswith("00"):  # one write in 256
            for old in sorted(path.parent.iterdir(), key=os.path.getmtime, reverse=True)[_MOST_ENTRIES:]:
                old.unlink(missing_ok=True)
    return code


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _is_own(status: os.stat_result) -> bool:
    # Windows has no owner here, and guards the user's cache folder with an access list.
    return sys.platform == "win32" or status.st_uid == os.geteuid()


def _is_private(folder: os.stat_result) -> bool:
    return _is_own(folder) and (sys.platform == "win32" or not folder.st_mode & (stat.S_IWGRP | stat.S_IWOTH))


@cache
def _stamp(place: str) -> list[tuple[str, int, int]]:
    """Changes with any edit of a file or package of the engine, in a checkout."""
    root = Path(__file__).parent.parent / place
    files = [root] if root.is_file() else sorted([*root.rglob("*.py"), *root.rglob("*.hlsl")])
    return [(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
