"""The CPU back end: it emits a shader, as vector code, into a routine that a driver is building.

    signature = cpu.describe(bytecode)                # from a cache, so a routine that is on disk needs no compiler
    outcome = cpu.emit(bytecode, host, covered)       # a vertex or pixel shader, for as many lanes as `covered` has

docs/compiler.md explains how lanes take different paths.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from engine.base.limits import SHADER_LOOP_PASSES
from engine.shader.cache import cached
from engine.shader.cpu.host import Atomic, Host, Outcome, Sample, Texel, Textures
from engine.shader.cpu.signature import Buffer, Port, Signature, Texture
from engine.shader.errors import ShaderError
from engine.shader.guard import guarded
from engine.shader.sources import digest

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engine.native import Value
    from engine.shader.cpu.program import Program

__all__ = [
    "Atomic",
    "Buffer",
    "Host",
    "Outcome",
    "Port",
    "Sample",
    "Signature",
    "Texel",
    "Texture",
    "Textures",
    "describe",
    "emit",
    "emit_group",
    "endless_loop",
]


def describe(bytecode: bytes) -> Signature:
    def make() -> Signature:
        with guarded():
            return _program(bytecode).signature

    return cached(("describe", digest(bytecode)), Signature, make)


def emit(bytecode: bytes, host: Host, covered: Value) -> Outcome:
    """Run a vertex or pixel shader for the lanes of `covered`. For pixels, the rest of their quads are helpers."""
    from engine.shader.cpu import stages

    with guarded():
        return stages.emit_vector(_program(bytecode), host, covered)


def emit_group(
    bytecode: bytes, host: Host, lanes: int, group: Sequence[Value], groups: Sequence[Value]
) -> Value | None:
    """Run one whole group of a compute shader, given its x, y and z and the dispatch's. Return `Outcome.stuck`."""
    from engine.shader.cpu import stages

    with guarded():
        return stages.emit_group(_program(bytecode), host, lanes, group, groups)


def endless_loop(bytecode: bytes, stuck: int) -> ShaderError:
    """The error to raise for `Outcome.stuck`. It names the loop's line."""
    with guarded():
        loop = list(_program(bytecode).divergence.loops)[stuck - 1]
    problem = f"this loop has not ended after {SHADER_LOOP_PASSES.most:,} passes; check its condition and its bounds"
    return ShaderError(problem, loop.position)


@lru_cache(maxsize=8)  # a driver describes a shader and then emits it, often for several states
def _program(bytecode: bytes) -> Program:
    from engine.shader.cpu.program import Program

    return Program(bytecode)
