"""Texture transfers, copies and clears. They act at once, so the driver must first finish the draws that are queued."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.bit_fields import bit_fields
from engine.d3d.descriptors import Box, Color
from engine.d3d.enums import Dimension
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    DeviceChild,
    RenderTargetView,
    ResourceView,
    SamplerState,
    TargetView,
    Texture,
)
from engine.d3d.soft.textures.handles import BufferViewHandle, SamplerHandle, ViewHandle
from engine.d3d.soft.textures.kernels import Kernels
from engine.d3d.soft.textures.storage import MipLevel, TargetPlane, Texels, TextureStorage

# A type for each size of texel: NumPy fills with one number many times faster than with a row of them.
_WHOLE_TEXELS = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64, 16: np.complex128}


class TextureOperations:
    def __init__(self) -> None:
        self._kernels = Kernels()

    def create(self, child: DeviceChild) -> object:
        """The handle of a texture, a typed view or a sampler. It owns its memory, and needs no destroying."""
        match child:
            case Texture():
                return TextureStorage(child)
            case TargetView(resource=texture):
                first = child.slices.start
                layers = texture.handle.levels[child.mips.start].texels[first : first + texture.sample_count]
                return TargetPlane.of(layers, texture.format)
            case ResourceView(resource=Buffer() as buffer) if buffer.desc.format:
                return BufferViewHandle(buffer.handle, buffer.desc.format)
            case ResourceView(resource=Texture() as texture):
                return ViewHandle(texture.handle, child.dimension.stored_as, child.mips, child.slices)
            case SamplerState():
                return SamplerHandle(child.desc)
        return None

    def write_texture(self, texture: Texture, subresource: int, box: Box, data: NDArray[np.uint8]) -> None:
        texture.handle.write(*texture.locate(subresource, box), data)

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        return _texels(texture, subresource).copy()

    def copy_texture(
        self, dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
    ) -> None:
        format, storage = source.format, dest.handle
        mip, region = dest.locate(dest_subresource, dest_box)
        to, origin = _texels(dest, dest_subresource, dest_box), _texels(source, subresource, box)
        if dest.sample_count == source.sample_count or format.is_integer or format.is_depth:
            to[...] = origin[: len(to)]  # integers and depth resolve to their first sample
        elif storage.has_apron:
            padded = MipLevel(format, box.size, has_apron=False).texels
            self._kernels.resolve(format, padded, origin)
            to[...] = padded
        else:
            self._kernels.resolve(format, to, origin)
        storage.changed(mip, region)

    def generate_mips(self, texture: Texture) -> None:
        storage: TextureStorage = texture.handle
        dimension = Dimension.TEXTURE3D if texture.dimension is Dimension.TEXTURE3D else Dimension.TEXTURE2D_ARRAY
        for mip in range(1, texture.mip_levels):
            box = texture.box(mip)
            box = box._replace(back=box.back * texture.array_size)
            larger = ViewHandle(storage, dimension, range(mip - 1, mip), range(texture.array_size))
            smaller = MipLevel(texture.format, box.size, has_apron=False).texels
            self._kernels.downsample(texture.format, smaller, larger)
            storage.region(mip, box)[...] = smaller
            storage.changed(mip, box)

    def clear_color(self, view: RenderTargetView, color: Color) -> None:
        plane: TargetPlane = view.handle
        whole = _WHOLE_TEXELS[plane.format.size]
        plane.texels.view(whole)[...] = self._kernels.encode(plane.format, color).view(whole)[0]

    def fill(self, texture: Texture, mip: int, texel: bytes) -> None:
        whole = _WHOLE_TEXELS[len(texel)]
        texture.handle.levels[mip].texels.view(whole)[...] = np.frombuffer(texel, whole)[0]

    def clear_depth_stencil(self, view: DepthStencilView, depth: float | None, stencil: int | None) -> None:
        plane: TargetPlane = view.handle
        format, bits = plane.format, bit_fields(plane.format)[0].bits  # the stencil's byte comes right after the depth
        value = changed = 0
        if depth is not None:
            texel = self._kernels.encode(format, (min(1, max(0, depth)), 0, 0, 0))
            value, changed = int.from_bytes(texel.tobytes(), "little"), (1 << bits) - 1
        if stencil is not None and format.has_stencil:
            value, changed = value | (int(stencil) & 0xFF) << bits, changed | 0xFF << bits
        whole: Texels = plane.texels.view(_WHOLE_TEXELS[format.size])
        if changed.bit_count() == bits + 8 * format.has_stencil:
            whole[...] = value
        elif changed:
            whole &= ~whole.dtype.type(changed)
            whole |= value

    def image(self, texture: Texture) -> NDArray[np.uint8]:
        """A back buffer's own memory, as `[height, width, 4]`."""
        texels: NDArray[np.uint8] = _texels(texture, 0)[0]
        return texels

    def release(self) -> None:
        self._kernels.release()


def _texels(texture: Texture, subresource: int, box: Box | None = None) -> Texels:
    """A multisampled texture gives a layer for each sample."""
    storage: TextureStorage = texture.handle
    mip, box = texture.locate(subresource, box)
    return storage.region(mip, box._replace(back=box.back * texture.sample_count))
