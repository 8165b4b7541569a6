"""Run one shader on arrays, so that it can be tested like any function."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine import shader
from engine.base import limits
from engine.base.errors import EngineError
from engine.base.files import read_bytes
from engine.base.text import decode_text
from engine.d3d import Bind, BufferDesc, Device, Effect, Format, Resource, SamplerDesc, Texture2DDesc, Texture3DDesc
from engine.d3d.full_screen import full_screen_effect
from engine.d3d.objects import dimension_of, reflect
from engine.render import STOCK_SHADERS
from engine.shader import reflection
from engine.shader.api import Defines, compile_shader
from engine.shader.effect import CompiledEffect, Parameter, Pass, Stage, Technique
from engine.shader.errors import Position, ShaderError

File = str | PathLike[str]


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
) -> NDArray[np.float32]:
    """Draw a pixel shader (.hlsl, .spv or .spvasm) over a whole target, and return `[height, width, 4]`, unclamped.

    Row 0 is on top. Each input that is not a system value gets `(u, v, 0, 1)`. A texture is `[height, width]` or
    `[height, width, channels]`, with slices, faces or depth in front; `uint8` reads as 0 to 1. A sampler that is not
    given is linear, and clamps.
    """
    bytecode, parameters = _load(Path(path), entry, "ps", defines, include_dirs)
    declared = reflect(bytecode)
    scalar = next((output.scalar for output in declared.outputs if output.location == 0), "float")
    with Device(driver) as device:
        effect = Effect(device, full_screen_effect(bytecode, parameters), str(path))
        _set_values(effect, declared, uniforms, samplers, textures)
        desc = Texture2DDesc(*size, _wide_format(scalar, 4), Bind.RENDER_TARGET, label="the target")
        target = device.create_texture2d(desc)
        device.context.om_set_render_targets([target])
        effect.apply()
        device.context.draw(3)
        return device.context.read(target).astype(np.float32)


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
) -> dict[str, NDArray[Any]]:
    """Dispatch a compute shader, and return each buffer and texture that it may write, shaped as it was given.

    A buffer of scalars or vectors is converted to the declared type. One of structs is taken byte for byte.
    """
    bytecode, parameters = _load(Path(path), entry, "cs", defines, include_dirs)
    with Device(driver) as device:
        technique = Technique("Compute", (Pass("Run", {"cs": bytecode}),))
        effect = Effect(device, CompiledEffect((technique,), parameters), str(path))
        outputs = _set_values(effect, reflect(bytecode), uniforms, samplers, buffers, textures)
        effect.apply()
        device.context.dispatch(*np.atleast_1d(groups))
        return {name: _read(resource, like) for name, (resource, like) in outputs.items()}


def _load(
    path: Path, entry: str, stage: Stage, defines: Defines | None, folders: Iterable[File]
) -> tuple[bytes, dict[str, Parameter]]:
    parameters = {}
    match path.suffix.lower():
        case ".spv":
            bytecode = read_bytes(path, limits.SPIRV_BYTES)
        case ".spvasm":
            bytecode = shader.assemble(decode_text(read_bytes(path, limits.SPIRV_BYTES)), str(path))
        case _:
            compiled = compile_shader(path, entry, stage, defines, [*folders, STOCK_SHADERS])
            bytecode, parameters = compiled.bytecode, compiled.parameters
    try:
        found = reflect(bytecode)
    except ShaderError as error:  # bytecode does not know which file it came from
        raise ShaderError(error.message, error.position or Position(str(path))) from None
    if found.stage != stage or entry not in ("main", found.entry):
        problem = (
            f"its entry point is the {found.stage} shader {found.entry!r}; give one with the {stage} shader {entry!r}"
        )
        raise ShaderError(problem, Position(str(path)))
    return bytecode, parameters


def _set_values(
    effect: Effect, reflected: reflection.Reflection, *groups: Mapping[str, Any] | None
) -> dict[str, tuple[Resource, NDArray[Any]]]:
    """Make resources of arrays. Return those that the shader may write, each with the array that it began as."""
    device = effect.device
    resources: list[reflection.Texture | reflection.Buffer] = [*reflected.textures, *reflected.buffers]
    declared, outputs = {each.name: each for each in resources}, {}
    for sampler in effect.compiled.parameters.values():  # Direct3D 9's stand in for the textures that they name
        if sampler.texture and sampler.name in declared:
            declared[sampler.texture] = declared[sampler.name]
    for name, given in (pair for group in groups for pair in (group or {}).items()):
        if name not in declared or isinstance(given, SamplerDesc):
            effect[name] = given
            continue
        each, array = declared[name], np.asarray(given)
        made = _buffer(device, each, array) if isinstance(each, reflection.Buffer) else _texture(device, each, array)
        effect[name] = made[0]
        if each.writable:
            outputs[name] = made
    return outputs


def _buffer(device: Device, declared: reflection.Buffer, array: NDArray[Any]) -> tuple[Resource, NDArray[Any]]:
    scalar = declared.members[-1].scalar if len(declared.members) == 1 else None
    if scalar and "ByteAddress" not in declared.declared:
        array = array.astype(np.float64 if scalar == "double" else _wide_format(scalar, 1).dtype)
    bind = Bind.UNORDERED_ACCESS if declared.writable else Bind.SHADER_RESOURCE
    return device.create_buffer(BufferDesc(bind_flags=bind, label=declared.name), array), array


def _texture(device: Device, declared: reflection.Texture, array: NDArray[Any]) -> tuple[Resource, NDArray[Any]]:
    if dimension_of(declared) is None:
        raise EngineError(f"the device has no resource of the kind of {declared.name!r}; use a Texture2D")
    rank = 3 if declared.arrayed or declared.dimension != "2d" else 2
    channels = array.shape[rank] if array.ndim == rank + 1 else 1
    if array.ndim not in (rank, rank + 1) or not 1 <= channels <= 4:
        axes = "slices, height, width" if rank == 3 else "height, width"
        raise EngineError(f"texture {declared.name!r} has shape {array.shape}; give [{axes}] and up to 4 channels")
    format = _wide_format(declared.scalar, channels)
    array = (array / 255 if array.dtype == np.uint8 and declared.scalar == "float" else array).astype(format.dtype)
    layers, height, width = (1, *array.shape[:rank])[-3:]
    bind = Bind.UNORDERED_ACCESS if declared.writable else Bind.SHADER_RESOURCE
    if declared.dimension == "3d":
        return device.create_texture3d(Texture3DDesc(width, height, layers, format, bind), array), array
    desc = Texture2DDesc(
        width, height, format, bind, array_size=layers, cube=declared.dimension == "cube", label=declared.name
    )
    return device.create_texture2d(desc, array), array


def _wide_format(scalar: str, channels: int) -> Format:
    kind = {"float": "FLOAT", "int": "SINT"}.get(scalar, "UINT")
    return Format["".join(f"{channel}32" for channel in "RGBA"[:channels]) + f"_{kind}"]


def _read(resource: Resource, like: NDArray[Any]) -> NDArray[Any]:
    slices = range(getattr(resource, "array_size", 1))
    data = np.concatenate([resource.device.context.read(resource, index).reshape(-1) for index in slices])
    return data.view(like.dtype).reshape(like.shape)
