"""Run one shader on arrays, so that it can be tested like any function."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.d3d import Device, Effect, Resource, SamplerDesc
from engine.d3d.objects import reflect
from engine.runtime.standalone_shader import File, FullScreenPass, load, set_values
from engine.shader.api import Defines
from engine.shader.effect import CompiledEffect, Pass, Technique

if TYPE_CHECKING:
    from engine.shader.trace import Trace


def run_shader(
    path: File,
    entry: str = "main",
    size: tuple[int, int] = (1, 1),
    uniforms: Mapping[str, Any] | None = None,
    driver: str = "auto",
    *,
    textures: Mapping[str, ArrayLike] | None = None,
    samplers: Mapping[str, SamplerDesc] | None = None,
    defines: Defines | None = None,
    include_dirs: Iterable[File] = (),
    language: str | None = None,
) -> NDArray[np.float32]:
    """Draw a pixel shader (HLSL, GLSL or SPIR-V) over a whole target, and return `[height, width, 4]`, unclamped.

    Row 0 is on top. Each input that is not a system value gets `(u, v, 0, 1)`. A texture is `[height, width]` or
    `[height, width, channels]`, with slices, faces or depth in front; `uint8` reads as 0 to 1. A sampler that is not
    given is linear, and clamps.
    """
    compiled = load(Path(path), entry, "ps", defines, include_dirs, language=language)
    with Device(driver) as device:
        screen = FullScreenPass(device, compiled, str(path), size)
        screen.set(uniforms, samplers, textures)
        screen.draw()
        return device.context.read(screen.target).astype(np.float32)


def trace_shader(
    path: File,
    pixel: tuple[int, int] = (0, 0),
    *,
    entry: str = "main",
    size: tuple[int, int] = (1, 1),
    uniforms: Mapping[str, Any] | None = None,
    textures: Mapping[str, ArrayLike] | None = None,
    samplers: Mapping[str, SamplerDesc] | None = None,
    defines: Defines | None = None,
    include_dirs: Iterable[File] = (),
    language: str | None = None,
) -> Trace:
    """Follow one pixel of what `run_shader` draws, line by line. Print the result, or ask it for `values(name)`."""
    from engine.runtime.debugger import trace_file

    return trace_file(
        Path(path), pixel, entry, size, [uniforms, samplers, textures], defines, include_dirs, language=language
    )


def run_compute(
    path: File,
    entry: str = "main",
    groups: int | tuple[int, ...] = 1,
    uniforms: Mapping[str, Any] | None = None,
    driver: str = "auto",
    *,
    buffers: Mapping[str, ArrayLike] | None = None,
    textures: Mapping[str, ArrayLike] | None = None,
    samplers: Mapping[str, SamplerDesc] | None = None,
    defines: Defines | None = None,
    include_dirs: Iterable[File] = (),
    language: str | None = None,
) -> dict[str, NDArray[Any]]:
    """Dispatch a compute shader, and return each buffer and texture that it may write, shaped as it was given.

    A buffer of scalars or vectors is converted to the declared type. One of structs is taken byte for byte.
    """
    compiled = load(Path(path), entry, "cs", defines, include_dirs, language=language)
    with Device(driver) as device:
        technique = Technique("Compute", (Pass("Run", {"cs": compiled.bytecode}),))
        effect = Effect(device, CompiledEffect((technique,), compiled.parameters), str(path))
        outputs = set_values(effect, reflect(compiled.bytecode), uniforms, samplers, buffers, textures)
        effect.apply()
        device.context.dispatch(*np.atleast_1d(groups))
        return {name: _read(resource, like) for name, (resource, like) in outputs.items()}


def _read(resource: Resource, like: NDArray[Any]) -> NDArray[Any]:
    slices = range(getattr(resource, "array_size", 1))
    data = np.concatenate([resource.device.context.read(resource, index).reshape(-1) for index in slices])
    return data.view(like.dtype).reshape(like.shape)
