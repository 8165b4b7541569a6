"""The rules for descriptors and initial data. They hold with `debug` off too, since they guard memory."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import BlendDesc, Box, SamplerDesc, Texture2DDesc
from engine.d3d.enums import CUBES, Address, Bind, Dimension, Usage
from engine.d3d.errors import ValidationError
from engine.d3d.formats import Format
from engine.d3d.objects import (
    Buffer,
    ComputeShader,
    DepthStencilView,
    InputLayout,
    PixelShader,
    RenderTargetView,
    Resource,
    ResourceView,
    Shader,
    ShaderResourceView,
    StateObject,
    Texture,
    Texture1D,
    Texture3D,
    UnorderedAccessView,
    VertexShader,
    as_bytes,
    dimension_of,
    full_semantic,
)
from engine.d3d.pipeline import (
    CONSTANT_SLOTS,
    RESOURCE_SLOTS,
    SAMPLER_SLOTS,
    TARGET_SLOTS,
    UNORDERED_SLOTS,
    VERTEX_SLOTS,
)
from engine.shader import reflection

MAX_CONSTANT_BYTES = 65536
MAX_RESOURCE_BYTES = (1 << 31) - 1

_BUFFER_ONLY = Bind.VERTEX_BUFFER | Bind.INDEX_BUFFER | Bind.CONSTANT_BUFFER | Bind.INDIRECT_ARGS
_NEVER_64_BIT = Bind.VERTEX_BUFFER | Bind.INDEX_BUFFER | Bind.INDIRECT_ARGS
_TEXTURE_ONLY = Bind.RENDER_TARGET | Bind.DEPTH_STENCIL
_WRITTEN_BY_GPU = _TEXTURE_ONLY | Bind.UNORDERED_ACCESS
_VIEW_FLAGS: dict[type[ResourceView], Bind] = {
    ShaderResourceView: Bind.SHADER_RESOURCE,
    RenderTargetView: Bind.RENDER_TARGET,
    DepthStencilView: Bind.DEPTH_STENCIL,
    UnorderedAccessView: Bind.UNORDERED_ACCESS,
}
_STAGES: dict[type[Shader], str] = {VertexShader: "vs", PixelShader: "ps", ComputeShader: "cs"}


def check_buffer(buffer: Buffer, data: NDArray[np.uint8] | None) -> None:
    desc, size = buffer.desc, buffer.size
    if not 0 < size <= MAX_RESOURCE_BYTES:
        raise ValidationError("buffer-size", f"{buffer!r}: byte_width is {size}; use 1 byte to 2 GiB, or give data")
    if data is not None and data.size > size:
        raise ValidationError("data-size", f"{buffer!r} has {size} bytes but its data has {data.size}; make it larger")
    if Bind.CONSTANT_BUFFER in desc.bind_flags and (size % 16 or size > MAX_CONSTANT_BYTES):
        raise ValidationError(
            "constant-buffer-size", f"{buffer!r}: byte_width is {size}; use a multiple of 16, up to 65536"
        )
    stride = desc.structure_byte_stride
    if stride < 0 or stride % 4 or (stride and size % stride):
        raise ValidationError(
            "structure-stride",
            f"{buffer!r}: structure_byte_stride is {stride}; use a multiple of 4 that divides its {size} bytes",
        )
    _check_usage(buffer, _TEXTURE_ONLY, has_data=data is not None)
    if desc.counter and not (stride and Bind.UNORDERED_ACCESS in desc.bind_flags):
        raise ValidationError(
            "counter-buffer", f"{buffer!r} has a counter; give it a structure_byte_stride and Bind.UNORDERED_ACCESS"
        )
    if desc.format:
        _check_typed_buffer(buffer, desc.format)
    if Bind.UNORDERED_ACCESS in desc.bind_flags or (Bind.SHADER_RESOURCE in desc.bind_flags and not desc.format):
        _check_compute(buffer, "a buffer that shaders index")
    if Bind.INDIRECT_ARGS in desc.bind_flags:
        _check_compute(buffer, "indirect draws")


def _check_typed_buffer(buffer: Buffer, format: Format) -> None:
    is_plain = re.fullmatch(r"R(8|16|32)([GBA]\1)*_(UNORM|UINT|SINT|FLOAT)", format.name)
    if not is_plain or (format.count == 3 and Bind.UNORDERED_ACCESS in buffer.desc.bind_flags):
        raise ValidationError(
            "buffer-format",
            f"{buffer!r} cannot be {format!r}; use 1, 2 or 4 channels of one size in RGBA order, and not SNORM or SRGB",
        )
    most = buffer.device.features.max_typed_buffer_elements
    if buffer.desc.structure_byte_stride or buffer.size % format.size or buffer.size > most * format.size:
        raise ValidationError(
            "buffer-format",
            f"{buffer!r} has {buffer.size} bytes of {format!r}; give it up to {most} whole elements of "
            f"{format.size} bytes, and no structure_byte_stride",
        )


def check_buffer_data(buffer: Buffer, data: object) -> None:
    """NumPy's default types are twice as wide as any format, index or indirect argument."""
    is_wide = isinstance(data, np.ndarray) and data.dtype in (np.float64, np.int64)
    if is_wide and (buffer.desc.bind_flags & _NEVER_64_BIT or buffer.desc.format):
        raise ValidationError(
            "data-type", f"{buffer!r} was given 64-bit numbers; convert them, as with .astype(np.float32) or np.uint32"
        )


def check_texture(texture: Texture, has_data: bool) -> None:
    _check_texture_size(texture)
    _check_usage(texture, _BUFFER_ONLY, has_data)
    _check_texture_format(texture)
    features, desc = texture.device.features, texture.desc
    if isinstance(desc, Texture2DDesc) and desc.cube and (desc.width != desc.height or desc.array_size % 6):
        raise ValidationError("texture-cube", f"{texture!r} is a cube; make it square, with an array_size of 6")
    if texture.dimension is Dimension.TEXTURECUBE_ARRAY and not features.cube_arrays:
        raise _unsupported(texture, "arrays of cubes", "4.0")
    if Bind.UNORDERED_ACCESS in desc.bind_flags:
        _check_compute(texture, "unordered access")

    samples = texture.sample_count
    if samples != 1:
        if samples not in (2, 4, 8, 16, 32) or samples > features.max_sample_count:
            raise ValidationError(
                "texture-samples",
                f"{texture!r}: sample_count is {samples}; use a power of two up to {features.max_sample_count}",
            )
        plain = texture.mip_levels == texture.array_size == 1 and not has_data
        if not plain or not desc.bind_flags & _TEXTURE_ONLY or Bind.UNORDERED_ACCESS in desc.bind_flags:
            raise ValidationError(
                "texture-samples", f"{texture!r} is multisampled; make it a target with one mip, one slice and no data"
            )


def _check_texture_size(texture: Texture) -> None:
    features = texture.device.features
    most = features.max_texture3d_size if isinstance(texture, Texture3D) else features.max_texture_size
    sides = texture.box().size if min(texture.size) > 0 and texture.depth > 0 else (0,)
    if not 0 < max(sides) <= most:
        raise ValidationError(
            "texture-size", f"{texture!r} is {texture.width} x {texture.height}; give each side 1 to {most} texels"
        )
    if not 0 < texture.array_size <= features.max_array_size:
        raise ValidationError(
            "texture-size", f"{texture!r}: array_size is {texture.array_size}; use 1 to {features.max_array_size}"
        )
    if byte_size(texture.format, texture.box()) * texture.array_size * texture.sample_count > MAX_RESOURCE_BYTES:
        raise ValidationError("texture-size", f"{texture!r} needs over 2 GiB; make it smaller")
    if not 0 < texture.mip_levels <= (full := max(sides).bit_length()):
        raise ValidationError(
            "texture-mips", f"{texture!r}: mip_levels is {texture.mip_levels}; use 1 to {full}, or 0 for all"
        )


def _check_texture_format(texture: Texture) -> None:
    format, flags = texture.format, texture.desc.bind_flags
    if format not in texture.device.features.formats:
        raise ValidationError(
            "unsupported", f"{texture!r}: this driver lacks {format!r}; choose from device.features.formats"
        )
    allowed = Bind.SHADER_RESOURCE
    if format.is_depth:
        allowed |= Bind.DEPTH_STENCIL
    elif not format.is_compressed and format.count != 3:
        allowed |= Bind.RENDER_TARGET
        if not format.is_srgb:
            allowed |= Bind.UNORDERED_ACCESS
    if wrong := flags & ~allowed:
        raise ValidationError(
            "texture-format", f"{texture!r}: {format!r} cannot be bound as {wrong.name}; change the format or the flags"
        )
    if isinstance(texture, Texture3D) and (format.is_depth or format.is_compressed):
        raise ValidationError("texture-format", f"{texture!r} is 3D; use a plain colour format, not {format!r}")
    if isinstance(texture, Texture1D) and format.is_compressed:
        raise ValidationError("texture-format", f"{texture!r} is 1D, and blocks are 4 x 4; use a plain format")


def _check_usage(resource: Resource, forbidden: Bind, has_data: bool) -> None:
    usage, flags = resource.desc.usage, resource.desc.bind_flags
    if wrong := flags & forbidden:
        raise ValidationError("bind-flags", f"{resource!r} cannot be bound as {wrong.name}; remove that flag")
    if usage is Usage.IMMUTABLE and not has_data:
        raise ValidationError("usage-data", f"{resource!r} is IMMUTABLE and has no data; give it some, or use DEFAULT")
    if usage is Usage.STAGING and flags:
        raise ValidationError("usage-bind", f"{resource!r} is STAGING, which cannot be bound; use Bind.NONE")
    if usage is not Usage.DEFAULT and flags & _WRITTEN_BY_GPU:
        raise ValidationError("usage-bind", f"{resource!r} is {usage.name}, but the GPU writes to it; use DEFAULT")


def byte_size(format: Format, box: Box) -> int:
    return math.prod(format.shape(*box.size)) * format.dtype.itemsize


def check_texel_data(texture: Texture, box: Box, size: int) -> None:
    if size != (needed := byte_size(texture.format, box)):
        raise ValidationError(
            "data-size",
            f"{texture!r}: {' x '.join(map(str, box.size))} texels of {texture.format!r} take {needed} bytes, but the "
            f"data has {size}; give {texture.format.dtype} of shape {texture.format.shape(*box.size)}",
        )


def split_texture_data(texture: Texture, data: Any) -> dict[int, NDArray[np.uint8]]:
    """Return the bytes for each subresource that `data` covers: all of them, or the top mips."""
    mips, slices = texture.mip_levels, texture.array_size
    if isinstance(data, list | tuple):
        pieces = [as_bytes(piece) for piece in data]
    else:
        pieces = np.array_split(as_bytes(data), slices)
    if len(pieces) not in (slices, slices * mips):
        raise ValidationError(
            "data-size",
            f"{texture!r} has {slices} slices of {mips} mips, but its data has {len(pieces)} parts; "
            "give one for each subresource, or one for each slice",
        )
    if len(pieces) < slices * mips:
        check_mip_format(texture)
    contents = dict(zip(range(0, slices * mips, slices * mips // len(pieces)), pieces, strict=True))
    for subresource, content in contents.items():
        check_texel_data(texture, texture.box(subresource), content.size)
    return contents


def check_mip_format(texture: Texture) -> None:
    format = texture.format
    if format.is_compressed or format.is_depth or format.is_integer:
        raise ValidationError(
            "mips-format", f"{texture!r}: mips of {format!r} cannot be generated; give the data for each one"
        )


def check_bind_flag(resource: Resource, flag: Bind) -> None:
    if flag not in resource.desc.bind_flags:
        raise ValidationError(
            "bind-flags", f"{resource!r} was not made to be bound like this; add Bind.{flag.name} to its bind_flags"
        )


def check_view(view: ResourceView) -> None:
    texture = view.resource
    check_bind_flag(texture, _VIEW_FLAGS[type(view)])
    if not isinstance(texture, Texture):
        return
    slices = texture.array_size
    if isinstance(view, RenderTargetView) and isinstance(texture, Texture3D):
        slices = texture.box(view.mips.start).back
    for what, span, total in (("mips", view.mips, texture.mip_levels), ("slices", view.slices, slices)):
        if not 0 <= span.start < span.stop <= total:
            raise ValidationError(
                "view-range",
                f"{view!r} takes {what} {span.start} to {span.stop - 1}; stay within the texture's 0 to {total - 1}",
            )
    if isinstance(view, ShaderResourceView) and view.dimension not in _dimensions(texture, len(view.slices)):
        raise ValidationError(
            "view-dimension",
            f"{view!r}: {len(view.slices)} slices of a {texture.dimension.value} cannot be seen as a "
            f"{view.dimension.value}; leave dimension out, or take other slices",
        )


def _dimensions(texture: Texture, slices: int) -> set[Dimension]:
    """The ways in which so many slices of `texture` can be sampled."""
    if texture.dimension in (Dimension.TEXTURE3D, Dimension.TEXTURE2DMS):
        return {texture.dimension}
    if isinstance(texture, Texture1D):
        return {Dimension.TEXTURE1D_ARRAY, *[Dimension.TEXTURE1D] * (slices == 1)}
    cube = texture.dimension in CUBES
    possible = {
        Dimension.TEXTURE2D_ARRAY: True,
        Dimension.TEXTURE2D: slices == 1,
        Dimension.TEXTURECUBE: cube and slices == 6,
        Dimension.TEXTURECUBE_ARRAY: cube and slices % 6 == 0 and texture.device.features.cube_arrays,
    }
    return {dimension for dimension, fits in possible.items() if fits}


def check_input_layout(layout: InputLayout) -> None:
    seen: set[str] = set()
    rates: dict[int, int] = {}
    for element in layout.elements:
        where, format = f"{layout!r}, {element.semantic}", element.format
        if (semantic := full_semantic(element.semantic)) in seen:
            raise ValidationError("layout-semantic", f"{where} appears twice; give each one its own index")
        seen.add(semantic)
        if format.is_compressed or format.is_depth or format.is_srgb or format is Format.R11G11B10_FLOAT:
            raise ValidationError("layout-format", f"{where}: {format!r} is for textures; use a plain format")
        if not 0 <= element.input_slot < VERTEX_SLOTS or not 0 <= (element.aligned_byte_offset or 0) < 2048:
            raise ValidationError(
                "layout-slot", f"{where} is out of range; use an input_slot of 0 to 15 and an offset of 0 to 2047"
            )
        rate = element.instance_step_rate
        if rate < 0 or rates.setdefault(element.input_slot, rate) != rate:
            raise ValidationError(
                "layout-slot", f"{where}: instance_step_rate is {rate}; use one rate, 0 or more, in each slot"
            )


def check_shader(shader: Shader) -> None:
    stage, wanted = shader.reflection.stage, _STAGES[type(shader)]
    if stage != wanted:
        raise ValidationError("shader-stage", f"{shader!r} was compiled as {stage}; compile it with stage={wanted!r}")
    if stage == "cs":
        _check_compute(shader, "compute shaders")
    _check_registers(shader)
    for texture in shader.reflection.textures:
        if texture.used and dimension_of(texture) is None:
            raise ValidationError(
                "unsupported",
                f"{shader!r}: the device has no resource of the kind of {texture.name}; "
                "use a plain Texture2DMS for a multisampled array, and do not write to one",
            )


def _check_registers(shader: Shader) -> None:
    declared = shader.reflection
    writable = [each for each in shader.views if each.writable]
    if writable and declared.stage == "vs":
        raise ValidationError(
            "unsupported", f"{shader!r} writes to {writable[0].name}; only a pixel or compute shader can, so move that"
        )
    if writable:
        _check_compute(shader, "unordered access")
    for block in declared.constant_buffers:
        if block.used and block.count > 1:
            raise ValidationError(
                "unsupported", f"{shader!r}: {block.name} is an array of cbuffers; declare each alone"
            )
    kinds: list[tuple[str, int, Sequence[reflection.Resource]]] = [
        ("b", CONSTANT_SLOTS, declared.constant_buffers),
        ("t", RESOURCE_SLOTS, shader.views),
        ("s", SAMPLER_SLOTS, declared.samplers),
        ("u", UNORDERED_SLOTS, [each for each in writable if each.slot not in shader.counters]),
        ("u", 2 * UNORDERED_SLOTS, writable),
    ]
    for letter, total, resources in kinds:
        for each in resources:
            if each.used and (last := each.slot + each.count - 1) >= total:
                raise ValidationError(
                    "slot-range", f"{shader!r} puts {each.name} in {letter}{last}; use {letter}0 to {letter}{total - 1}"
                )
    samplers = {each.name for each in declared.samplers}  # Direct3D 9's may mean the texture of their own register
    read = [each for each in shader.views if not each.writable and each.name not in samplers]
    for letter, resources in (("b", declared.constant_buffers), ("t", read), ("u", writable)):
        _check_no_overlap(shader, letter, resources)


def _check_no_overlap(shader: Shader, letter: str, resources: Sequence[reflection.Resource]) -> None:
    for first, second in pairwise(sorted((each for each in resources if each.used), key=lambda each: each.slot)):
        if second.slot < first.slot + first.count:
            raise ValidationError(
                "slot-shared",
                f"{shader!r} puts both {first.name} and {second.name} in {letter}{second.slot}; change a register",
            )


def check_state(state: StateObject[Any]) -> None:
    desc = state.desc
    if isinstance(desc, SamplerDesc):
        if not 1 <= desc.max_anisotropy <= 16:
            raise ValidationError(
                "sampler-anisotropy", f"{state!r}: max_anisotropy is {desc.max_anisotropy}; use 1 to 16"
            )
        if desc.min_lod > desc.max_lod:
            raise ValidationError("sampler-lod", f"{state!r}: min_lod is above max_lod; swap them")
        addresses = desc.address_u, desc.address_v, desc.address_w
        if Address.MIRROR_ONCE in addresses and not state.device.features.mirror_once:
            raise _unsupported(state, "Address.MIRROR_ONCE", "4.4")
    elif isinstance(desc, BlendDesc):
        if not 1 <= len(desc.render_target) <= TARGET_SLOTS:
            raise ValidationError("blend-targets", f"{state!r} describes {len(desc.render_target)} targets; use 1 to 8")
        formulas = {target.formula for target in desc.render_target if target.blend_enable}
        if len(formulas) > 1 and not state.device.features.independent_blend:
            raise _unsupported(state, "a different blend for each target", "4.0")


def check_swap_chain_format(format: Format) -> None:
    if format not in (Format.R8G8B8A8_UNORM, Format.R8G8B8A8_UNORM_SRGB):
        raise ValidationError(
            "swap-chain-format", f"a swap chain cannot be {format!r}; use R8G8B8A8_UNORM or R8G8B8A8_UNORM_SRGB"
        )


def _check_compute(child: Resource | Shader, what: str) -> None:
    if not child.device.features.compute:
        raise _unsupported(child, what, "4.3")


def _unsupported(child: Resource | Shader | StateObject[Any], what: str, version: str) -> ValidationError:
    return ValidationError(
        "unsupported",
        f"{child!r}: {child.device.renderer} cannot do {what}, which takes OpenGL {version}; "
        "look at device.features first, and draw this another way",
    )
