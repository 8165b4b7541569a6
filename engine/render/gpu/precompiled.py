"""Precompiled effects of a packed game. Paths are relative, so that its folder can move."""

from collections.abc import Iterable, Mapping
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path

import msgspec

from engine import shader
from engine.base.packed import FOLDER
from engine.shader.effect import CompiledEffect
from engine.shader.sources import digest

Defines = tuple[tuple[str, str], ...]

FILE = "emberframe-shaders.bin"


class _Entry(msgspec.Struct, array_like=True):
    path: str
    defines: Defines
    effect: CompiledEffect
    sources: Mapping[str, bytes]
    """The digest of each, so that a shader which a player or a mod has edited is compiled anew."""


def write(folder: Path, wanted: Iterable[tuple[str, Defines]], includes: str) -> None:
    """Compile effects that lie in `folder`. They are named from there, so the bytecode holds no author's path."""
    entries = []
    with chdir(folder):
        for path, defines in wanted:
            effect = shader.compile_effect(path, dict(defines), [includes], cache=False)
            sources = {Path(file).relative_to(Path.cwd()).as_posix(): _digest(Path(file)) for file in effect.files}
            entries.append(_Entry(path, defines, msgspec.structs.replace(effect, files=()), sources))
    (folder / FILE).write_bytes(msgspec.msgpack.encode(entries))


def find(path: Path, defines: Defines, folder: Path = FOLDER) -> CompiledEffect | None:
    with suppress(KeyError, OSError):
        entry = _entries(folder)[path, defines]
        if all(_digest(folder / name) == seen for name, seen in entry.sources.items()):
            return msgspec.structs.replace(entry.effect, files=tuple(str(folder / name) for name in entry.sources))
    return None


@cache
def _entries(folder: Path) -> dict[tuple[Path, Defines], _Entry]:
    with suppress(OSError, msgspec.MsgspecError):
        entries = msgspec.msgpack.decode((folder / FILE).read_bytes(), type=list[_Entry])
        return {(folder / entry.path, entry.defines): entry for entry in entries}
    return {}


def _digest(path: Path) -> bytes:
    return digest(path.read_bytes())
