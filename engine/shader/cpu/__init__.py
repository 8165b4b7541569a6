"""The CPU back end: it emits a shader, as vector code, into a routine that a driver is building.

    signature = cpu.describe(bytecode)                # from a cache, so a routine that is on disk needs no compiler
    outcome = cpu.emit(bytecode, host, covered)       # a vertex or pixel shader, for as many lanes as `covered` has

docs/masks.md explains how lanes take different paths.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.shader.cpu.host import Atomic, Host, Outcome, Sample, Texel, Textures
from engine.shader.cpu.signature import Buffer, Port, Signature, Texture
from engine.shader.errors import ShaderError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engine.native import Value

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
    raise NotImplementedError


def emit(bytecode: bytes, host: Host, covered: Value) -> Outcome:
    """Run a vertex or pixel shader for the lanes of `covered`. For pixels, the rest of their quads are helpers."""
    raise NotImplementedError


def emit_group(
    bytecode: bytes, host: Host, lanes: int, group: Sequence[Value], groups: Sequence[Value]
) -> Value | None:
    """Run one whole group of a compute shader, given its x, y and z and the dispatch's. Return `Outcome.stuck`."""
    raise NotImplementedError


def endless_loop(bytecode: bytes, stuck: int) -> ShaderError:
    """The error to raise for `Outcome.stuck`. It names the loop's line."""
    raise NotImplementedError
