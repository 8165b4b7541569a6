"""Runs a shader outside any scene: loads it from a file, and binds NumPy arrays as its resources."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from engine import shader
from engine.base import limits
from engine.base.errors import EngineError
from engine.base.files import read_bytes
from engine.base.text import decode_lossy
from engine.d3d import (
    Bind,
    BufferDesc,
    Device,
    Effect,
    Format,
    Resource,
    SamplerDesc,
    Texture1DDesc,
    Texture2DDesc,
    Texture3DDesc,
)
from engine.d3d.full_screen import full_screen_effect
from engine.d3d.objects import dimension_of, reflect
from engine.render import STOCK_SHADERS
from engine.shader import reflection
from engine.shader.api import Defines, compile_shader
from engine.shader.effect import CompiledShader, Stage
from engine.shader.errors import Position, ShaderError

File = str | PathLike[str]

_AXES: dict[str, tuple[str, ...]] = {
    "buffer": ("elements",),
    "1d": ("width",),
    "2d": ("height", "width"),
    "3d": ("slices", "height", "width"),
    "cube": ("slices", "height", "width"),
}


class FullScreenPass:
    """A full-screen pixel shader and its 32-bit render target. It is released with its device."""

    def __init__(self, device: Device, compiled: CompiledShader, label: str, size: tuple[int, int]) -> None:
        self._declared = reflect(compiled.bytecode)
        scalar = next((output.scalar for output in self._declared.outputs if output.location == 0), "float")
        self.effect = Effect(device, full_screen_effect(compiled.bytecode, compiled.parameters), label)
        desc = Texture2DDesc(*size, _wide_format(scalar, 4), Bind.RENDER_TARGET, label="the target")
        self.target = device.create_texture2d(desc)

    def set(self, *groups: Mapping[str, Any] | None) -> None:
        set_values(self.effect, self._declared, *groups)

    def draw(self) -> None:
        context = self.effect.device.context
        context.om_set_render_targets([self.target])
        self.effect.apply()
        context.draw(3)


def load(
    path: Path,
    entry: str,
    stage: Stage,
    defines: Defines | None,
    folders: Iterable[File],
    optimize: bool = True,
    language: str | None = None,
) -> CompiledShader:
    """From source, bytecode or assembly."""
    compiled = CompiledShader(b"", {}, (str(path.absolute()),), ())
    match path.suffix.lower():
        case ".spv":
            bytecode = read_bytes(path, limits.SPIRV_BYTES)
        case ".spvasm":
            bytecode = shader.assemble(decode_lossy(read_bytes(path, limits.SPIRV_BYTES)), str(path))
        case _:
            compiled = compile_shader(
                path, entry, stage, defines, [*folders, STOCK_SHADERS], optimize=optimize, language=language
            )
            bytecode = compiled.bytecode
    try:
        found = reflect(bytecode)
    except ShaderError as error:  # bytecode does not know which file it came from
        raise ShaderError(error.message, error.position or Position(str(path))) from None
    if found.stage != stage or entry not in ("main", found.entry):
        problem = (
            f"its entry point is the {found.stage} shader {found.entry!r}; give one with the {stage} shader {entry!r}"
        )
        raise ShaderError(problem, Position(str(path)))
    return replace(compiled, bytecode=bytecode)


def set_values(
    effect: Effect, reflected: reflection.Reflection, *groups: Mapping[str, Any] | None
) -> dict[str, tuple[Resource, NDArray[Any]]]:
    """Bind constants, and upload arrays as resources. Return the writable ones, each with its source array."""
    device = effect.device
    resources: list[reflection.Texture | reflection.Buffer] = [*reflected.textures, *reflected.buffers]
    declared, outputs = {each.name: each for each in resources}, {}
    for sampler in effect.compiled.parameters.values():  # a Direct3D 9 sampler aliases its texture
        if sampler.texture and sampler.name in declared:
            declared[sampler.texture] = declared[sampler.name]
    values = [pair for group in groups for pair in (group or {}).items()]
    for name, given in [*_default_counters(declared, dict(values)), *values]:
        if name not in declared or isinstance(given, SamplerDesc):
            effect[name] = given
            continue
        each, array = declared[name], np.asarray(given)
        made = _buffer(device, each, array) if isinstance(each, reflection.Buffer) else _texture(device, each, array)
        effect[name] = made[0]
        if each.writable:
            outputs[name] = made
    return outputs


def _default_counters(declared: Mapping[str, object], values: Mapping[str, Any]) -> Iterator[tuple[str, list[int]]]:
    """Initial UAV counters: a consume buffer starts full, and any other empty."""
    for name, given in values.items():
        if isinstance(each := declared.get(name), reflection.Buffer) and f"{name}_counter" in declared:
            yield f"{name}_counter", [len(given) if each.declared.startswith("Consume") else 0]


def _buffer(device: Device, declared: reflection.Buffer, array: NDArray[Any]) -> tuple[Resource, NDArray[Any]]:
    scalar = declared.members[-1].scalar if len(declared.members) == 1 else None
    if scalar and "ByteAddress" not in declared.declared:
        array = array.astype(np.float64 if scalar == "double" else _wide_format(scalar, 1).dtype)
    bind = Bind.UNORDERED_ACCESS if declared.writable else Bind.SHADER_RESOURCE
    return device.create_buffer(BufferDesc(bind_flags=bind, label=declared.name), array), array


def _texture(device: Device, declared: reflection.Texture, array: NDArray[Any]) -> tuple[Resource, NDArray[Any]]:
    if dimension_of(declared) is None:
        raise EngineError(f"the device has no resource of the kind of {declared.name!r}; use a Texture2D")
    axes = _AXES[declared.dimension]
    axes = ("slices", *axes) if declared.arrayed and declared.dimension != "cube" else axes
    rank = len(axes)
    channels = array.shape[rank] if array.ndim == rank + 1 else 1
    if array.ndim not in (rank, rank + 1) or not 1 <= channels <= 4:
        wanted = f"[{', '.join(axes)}] and up to 4 channels"
        raise EngineError(f"texture {declared.name!r} has shape {array.shape}; give {wanted}")
    format = _wide_format(declared.scalar, channels)
    array = (array / 255 if array.dtype == np.uint8 and declared.scalar == "float" else array).astype(format.dtype)
    layers, height, width = (1, 1, *array.shape[:rank])[-3:]
    bind = Bind.UNORDERED_ACCESS if declared.writable else Bind.SHADER_RESOURCE
    if declared.dimension == "buffer":
        return device.create_buffer(BufferDesc(bind_flags=bind, format=format, label=declared.name), array), array
    if declared.dimension == "1d":
        row = Texture1DDesc(width, format, bind, array_size=height, label=declared.name)
        return device.create_texture1d(row, array), array
    if declared.dimension == "3d":
        return device.create_texture3d(Texture3DDesc(width, height, layers, format, bind), array), array
    desc = Texture2DDesc(
        width, height, format, bind, array_size=layers, cube=declared.dimension == "cube", label=declared.name
    )
    return device.create_texture2d(desc, array), array


def _wide_format(scalar: str, channels: int) -> Format:
    kind = {"float": "FLOAT", "int": "SINT"}.get(scalar, "UINT")
    return Format["".join(f"{channel}32" for channel in "RGBA"[:channels]) + f"_{kind}"]
