"""Validates shaders with no stage, entry point or including file given."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine import shader
from engine.base.errors import ContentError
from engine.base.files import read_bytes
from engine.base.limits import SHADER_INCLUDE_DEPTH, SHADER_SOURCE_BYTES, SPIRV_BYTES
from engine.base.text import decode_lossy
from engine.render import STOCK_SHADERS
from engine.shader.errors import Diagnostic
from engine.shader.languages import STAGE_SUFFIXES, language_of

_HEADERS = (".hlsli", ".fxh", ".glsl")
_SOURCES = (".hlsl", ".fx", *STAGE_SUFFIXES, *_HEADERS)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.+?)[">]', re.MULTILINE)


def check_source(
    path: Path, roots: Sequence[Path] | None, visited: frozenset[Path] = frozenset()
) -> tuple[Path, list[str]]:
    """Return the file that was compiled, and its techniques or entry points.

    A header may use names that the file which includes it declares. It is then checked as a part of that file.
    """
    try:
        return path, shader.check_file(path, include_dirs=[STOCK_SHADERS], roots=roots)
    except shader.ShaderError as error:
        if not needs_includer(path, error.diagnostics):
            raise
        visited |= {path.resolve()}
        includer = next((other for other in includers(path) if other.resolve() not in visited), None)
        if includer is None or len(visited) > SHADER_INCLUDE_DEPTH.most:
            raise
    return check_source(includer, roots, visited)


def needs_includer(path: Path, diagnostics: Sequence[Diagnostic]) -> bool:
    """Whether it is a header whose only errors are names that it does not declare."""
    faults = [each.message for each in diagnostics if each.severity == "error"]
    return path.suffix.lower() in _HEADERS and bool(faults) and all(fault.startswith("unknown ") for fault in faults)


def language_name(path: Path) -> str:
    return language_of(path.name, decode_lossy(read_bytes(path, SHADER_SOURCE_BYTES))).upper()


def check_spirv(path: Path) -> str:
    """Return the stage, after taking the bytecode as far as a driver's GLSL."""
    data = read_bytes(path, SPIRV_BYTES)
    try:
        bytecode = shader.assemble(decode_lossy(data), str(path)) if path.suffix.lower() == ".spvasm" else data
        shader.to_glsl(bytecode, version=450)
        return shader.reflect(bytecode).stage
    except shader.ShaderError as error:
        if error.position and error.position.file == str(path):
            raise
        raise ContentError(path, error.message) from None  # bytecode does not know its own file


def includers(header: Path) -> Iterator[Path]:
    """The shaders beside a header, or one folder up, that name it."""
    real = header.resolve()
    for folder in (real.parent, real.parent.parent):
        for path in sorted(folder.glob("*")):
            if path.suffix.lower() in _SOURCES and path.is_file():
                names = _INCLUDE.findall(decode_lossy(read_bytes(path, SHADER_SOURCE_BYTES)))
                wanted = real.relative_to(folder).as_posix().lower()
                if any(name.replace("\\", "/").removeprefix("./").lower() == wanted for name in names):
                    yield path
