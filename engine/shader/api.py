"""The compiler's public functions. Each imports only what it needs, so a hit in the cache loads no compiler at all."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from engine.base import limits
from engine.base.errors import log
from engine.base.internal import Internal
from engine.shader.cache import cached
from engine.shader.effect import CompiledEffect, CompiledShader, Origin, Stage
from engine.shader.errors import Position, ShaderError
from engine.shader.guard import guarded
from engine.shader.languages import language_of
from engine.shader.sources import SourceFiles, absolute, digest

if TYPE_CHECKING:
    from engine.shader.glsl.translation import Translation, Varying
    from engine.shader.glsl_frontend.driver import GlslCompilation
    from engine.shader.hlsl.driver import Compilation
    from engine.shader.reflection import Reflection

T = TypeVar("T")
AnyPath = str | PathLike[str]
Defines = Mapping[str, str | int | float | None]  # None defines the name as 1
Constants = Mapping[str, float] | Mapping[int, float] | Mapping[str | int, float]

_STAGES: dict[str, Stage] = {"vs": "vs", "ps": "ps", "cs": "cs"}
_OTHER_STAGES = {"gs": "geometry", "hs": "tessellation", "ds": "tessellation", "ms": "mesh", "as": "mesh"}


def compile_file(
    path: AnyPath,
    entry: str = "main",
    stage: str = "ps",
    defines: Defines | None = None,
    include_dirs: Iterable[AnyPath] = (),
    *,
    optimize: bool = True,
    cache: bool = True,
    language: str | None = None,
) -> bytes:
    """Compile one function of a file to SPIR-V. `stage` is "vs", "ps" or "cs", or a profile such as "ps_5_0".

    `language` is "hlsl" or "glsl". By default it is GLSL if the file has a #version line or the suffix .glsl.
    """
    return _Job(path, None, defines, include_dirs, optimize, cache, language).shader(entry, stage).bytecode


def compile_shader(
    path: AnyPath,
    entry: str,
    stage: str,
    defines: Defines | None = None,
    include_dirs: Iterable[AnyPath] = (),
    *,
    optimize: bool = True,
    language: str | None = None,
) -> CompiledShader:
    """Like `compile_file`, for the engine's own use: it also says which files to watch."""
    return _Job(path, None, defines, include_dirs, optimize, True, language).shader(entry, stage)


def compile_source(
    text: str,
    entry: str = "main",
    stage: str = "ps",
    defines: Defines | None = None,
    include_dirs: Iterable[AnyPath] = (),
    *,
    name: str = "<source>",
    optimize: bool = True,
    cache: bool = True,
    language: str | None = None,
) -> bytes:
    """Like `compile_file`, for text. `name` appears in messages, and includes are looked for beside it."""
    return _Job(name, text, defines, include_dirs, optimize, cache, language).shader(entry, stage).bytecode


def compile_effect(
    path: AnyPath,
    defines: Defines | None = None,
    include_dirs: Iterable[AnyPath] = (),
    *,
    optimize: bool = True,
    cache: bool = True,
    roots: Internal[Iterable[AnyPath] | None] = None,
) -> CompiledEffect:
    """Compile every pass of every technique in an effect file. A GLSL file gives one pass, of the stages that it holds.

    With `roots`, as for a game's assets, it may include only what lies in those folders or in `include_dirs`.
    """
    job = _Job(path, None, defines, include_dirs, optimize, cache, roots=roots)
    return job.run(("effect",), CompiledEffect, lambda compilation: replace(compilation.effect(), origin=job.origin))


def check_file(
    path: AnyPath,
    defines: Defines | None = None,
    include_dirs: Iterable[AnyPath] = (),
    *,
    roots: Internal[Iterable[AnyPath] | None] = None,
) -> list[str]:
    """Check a whole file, and compile its techniques or else its likely entry points. Return the names of those."""
    job = _Job(path, None, defines, include_dirs, optimize=True, cache=True, roots=roots)
    return job.run(("check",), list[str], lambda compilation: compilation.everything())


def assemble(text: str, name: str = "") -> bytes:
    """Turn SPIR-V assembly into bytecode. `name` appears in messages."""
    from engine.shader import spirv

    with guarded(name):
        return spirv.assemble(text, name)


def disassemble(bytecode: bytes) -> str:
    from engine.shader import spirv

    with guarded():
        return spirv.disassemble(bytecode)


def optimize(bytecode: bytes, constants: Constants | None = None) -> bytes:
    """`constants` sets specialisation constants by name or id, and the rest to their defaults. None leaves all open."""
    from engine.shader import passes, spirv

    with guarded():
        module = spirv.read(bytecode)
        if constants is not None:
            passes.specialize(module, _checked(constants))
        passes.optimize(module)
        return spirv.write(module)


def reflect(bytecode: bytes) -> Reflection:
    """List what a shader takes and gives."""
    from engine.shader.reflection import Reflection

    def make() -> Reflection:
        from engine.shader import reflector

        with guarded():
            return reflector.reflect(bytecode)

    return cached(("reflect", digest(bytecode)), Reflection, make)


def to_glsl(bytecode: bytes, version: int = 330) -> str:
    """`version` is the highest that the driver takes."""
    return _translate(bytecode, version, None, False).source


def translate(
    bytecode: bytes, version: int = 330, *, feeds: tuple[Varying, ...] | None = None, clip_control: bool = False
) -> Translation:
    """Give the GLSL with all that a driver needs to use it. A vertex shader `feeds` the varyings of a pixel shader."""
    from engine.shader.glsl.translation import Translation

    key = ("translate", digest(bytecode), version, feeds, clip_control)
    return cached(key, Translation, lambda: _translate(bytecode, version, feeds, clip_control))


def _translate(bytecode: bytes, version: int, feeds: tuple[Varying, ...] | None, clip_control: bool) -> Translation:
    from engine.shader.glsl.writer import translate

    with guarded():
        return translate(bytecode, version, feeds=feeds, clip_control=clip_control)


class _Job:
    """One request to compile source: from the cache if that can be done, and with its warnings logged either way."""

    def __init__(
        self,
        path: AnyPath,
        text: str | None,
        defines: Defines | None,
        include_dirs: Iterable[AnyPath],
        optimize: bool,
        cache: bool,
        language: str | None = None,
        roots: Iterable[AnyPath] | None = None,
    ) -> None:
        if language not in (None, "hlsl", "glsl"):
            raise ShaderError(f"there is no language {language!r}; use 'hlsl' or 'glsl'")
        self._language = language
        self._path = Path(path)
        self._text = text
        self._defines = {name: _spelled(value) for name, value in (defines or {}).items()}
        self._include_dirs = [Path(folder) for folder in include_dirs]
        self._optimize = optimize
        self._cache = cache
        self._roots = None if roots is None else [Path(folder) for folder in roots]
        self._files = SourceFiles(self._include_dirs, self._roots)

    @property
    def origin(self) -> Origin:
        roots = None if self._roots is None else tuple(map(str, self._roots))
        return Origin(str(self._path), self._defines, tuple(map(str, self._include_dirs)), roots)

    def shader(self, entry: str, profile: str) -> CompiledShader:
        prefix = profile.lower().partition("_")[0]
        if prefix in _OTHER_STAGES:
            raise ShaderError(f"{_OTHER_STAGES[prefix]} shaders are not supported; the stages are vs, ps and cs")
        if prefix not in _STAGES:
            raise ShaderError(f"there is no stage {profile!r}; the stages are vs, ps and cs")
        stage = _STAGES[prefix]
        return self.run(("shader", entry, stage), CompiledShader, lambda compilation: compilation.shader(entry, stage))

    def run(self, request: tuple[str, ...], type: type[T], produce: Callable[[Compilation | GlslCompilation], T]) -> T:
        try:
            text = self._read()

            def make() -> tuple[T, tuple[str, ...]]:
                with guarded(str(self._path)):
                    compilation = self._compilation(text, is_effect=request[0] != "shader")
                    return produce(compilation), compilation.report.warnings

            places = [(str(path), absolute(path)) for path in (self._path, *self._include_dirs)]
            key = (
                request,
                places,
                None if self._roots is None else [absolute(root) for root in self._roots],
                digest(text.encode(errors="replace")),
                sorted(self._defines.items()),
                self._optimize,
                self._language,
            )
            stored: Any = tuple[type, tuple[str, ...]]  # type: ignore[valid-type]
            result, warnings = cached(key, stored, make, self._files) if self._cache else make()
        except ShaderError as error:
            error.files = tuple(self._files.looked_for)
            raise
        for warning in warnings:
            log.warning("%s", warning)
        return result

    def _compilation(self, text: str, is_effect: bool) -> Compilation | GlslCompilation:
        name = str(self._path)
        if (self._language or language_of(name, text)) == "glsl":
            from engine.shader.glsl_frontend.driver import GlslCompilation

            return GlslCompilation(name, text, self._defines, self._files, self._optimize)
        from engine.shader.hlsl.driver import Compilation

        return Compilation(name, text, self._defines, self._files, self._optimize, is_effect)

    def _read(self) -> str:
        if self._text is None:
            return self._files.read(self._path)
        if len(self._text) > limits.SHADER_SOURCE_BYTES.most:
            raise ShaderError(limits.SHADER_SOURCE_BYTES.exceeded(len(self._text)), Position(str(self._path)))
        return self._text.replace("\r\n", "\n").replace("\r", "\n")


def _checked(constants: Constants) -> dict[int | str, float]:
    for key, value in constants.items():
        if not (isinstance(value, int) or (isinstance(value, Real) and math.isfinite(value))):
            raise ShaderError(
                f"the specialisation constant {key!r} cannot be {value!r}; give a finite number or a bool"
            )
    return dict(constants.items())


def _spelled(value: str | int | float | None) -> str:
    return "1" if value is None else str(int(value) if isinstance(value, bool) else value)
