"""The driver's calls about textures. They act at once, so the driver must first finish the draws that are queued."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Box, Color, SamplerDesc
from engine.d3d.enums import Dimension
from engine.d3d.formats import Format
from engine.d3d.objects import DepthStencilView, DeviceChild, RenderTargetView, SamplerState, TargetView, Texture, View
from engine.d3d.soft.textures.handles import NoView, SamplerHandle, ViewHandle
from engine.d3d.soft.textures.kernels import Kernels
from engine.d3d.soft.textures.storage import Level, Plane, Storage, Texels

_WHOLE_TEXELS = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64, 16: np.complex128}


class Textures:
    def __init__(self) -> None:
        self._kernels = Kernels()
        self.blank_view = NoView()
        self.default_sampler = SamplerHandle(SamplerDesc())

    def create(self, child: DeviceChild) -> object:
        """The handle of a texture, a view of one or a sampler. It owns its memory, and needs no destroying."""
        match child:
            case Texture():
                return Storage(child)
            case TargetView(resource=texture):
                first = child.slices.start
                layers = texture.handle.levels[child.mips.start].texels[first : first + texture.sample_count]
                return Plane.of(layers, texture.format)
            case View(resource=Texture() as texture):
                return ViewHandle(texture.handle, child.dimension, child.mips, child.slices)
            case SamplerState():
                return SamplerHandle(child.desc)
        return None

    def write_texture(self, texture: Texture, subresource: int, box: Box, data: NDArray[np.uint8]) -> None:
        texture.handle.write(*_region(texture, subresource, box), data)

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        return _texels(texture, subresource, texture.box(subresource)).copy()

    def copy_texture(
        self, dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
    ) -> None:
        format, storage = source.format, dest.handle
        mip, region = _region(dest, dest_subresource, dest_box)
        to, origin = storage.region(mip, region), _texels(source, subresource, box)
        if dest.sample_count == source.sample_count or format.is_integer or format.is_depth:
            to[...] = origin[: len(to)]  # what has no mean resolves to its first sample
        elif storage.has_apron:
            to[...] = self._resolved(format, Level(format, box.size, has_apron=False).texels, origin)
        else:
            self._resolved(format, to, origin)
        storage.changed(mip, region)

    def generate_mips(self, texture: Texture) -> None:
        storage: Storage = texture.handle
        dimension = Dimension.TEXTURE3D if texture.dimension is Dimension.TEXTURE3D else Dimension.TEXTURE2D_ARRAY
        for mip in range(1, texture.mip_levels):
            box = texture.box(mip)
            box = box._replace(back=box.back * texture.array_size)
            larger = ViewHandle(storage, dimension, range(mip - 1, mip), range(texture.array_size))
            smaller = Level(texture.format, box.size, has_apron=False).texels
            self._kernels.shrink(texture.format, smaller, larger)
            storage.region(mip, box)[...] = smaller
            storage.changed(mip, box)

    def clear_bytes(self, format: Format, color: Color) -> bytes:
        """One texel."""
        return self._kernels.encode(format, color).tobytes()

    def clear_color(self, view: RenderTargetView, color: Color) -> None:
        plane: Plane = view.handle
        _fill(plane.texels, self._kernels.encode(plane.format, color))

    def clear_depth_stencil(self, view: DepthStencilView, depth: float | None, stencil: int | None) -> None:
        plane: Plane = view.handle
        format, data = plane.format, plane.texels.view(np.uint8)
        texel = self._kernels.encode(format, (min(max(depth or 0, 0), 1), 0, 0, 0))
        stencil_at = 3 if format is Format.D24_UNORM_S8_UINT else 4  # the byte after the depth
        if format.has_stencil and stencil is not None:
            texel[stencil_at] = stencil & 0xFF
            if depth is None:
                data[..., stencil_at] = texel[stencil_at]
        if depth is not None and format.has_stencil and stencil is None:
            data[..., :stencil_at] = texel[:stencil_at]
        elif depth is not None:
            _fill(plane.texels, texel)

    def picture(self, texture: Texture) -> NDArray[np.uint8]:
        """A back buffer's own memory, as `[height, width, 4]`."""
        texels: NDArray[np.uint8] = _texels(texture, 0, texture.box())[0]
        return texels

    def release(self) -> None:
        self._kernels.release()

    def _resolved(self, format: Format, dest: Texels, samples: Texels) -> Texels:
        self._kernels.resolve(format, dest, samples)
        return dest


def _region(texture: Texture, subresource: int, box: Box) -> tuple[int, Box]:
    """The mip of a subresource, and the box moved to its layers."""
    layer, mip = divmod(subresource, texture.mip_levels)
    return mip, box._replace(front=box.front + layer, back=(box.back + layer) * texture.sample_count)


def _texels(texture: Texture, subresource: int, box: Box) -> Texels:
    storage: Storage = texture.handle
    return storage.region(*_region(texture, subresource, box))


def _fill(texels: Texels, texel: NDArray[np.uint8]) -> None:
    whole = _WHOLE_TEXELS[len(texel)]  # NumPy fills with one number many times faster than with a row of them
    texels.view(whole)[...] = texel.view(whole)[0]
