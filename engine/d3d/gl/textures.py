"""Textures and their texels. Row 0 is the top of a picture throughout, which OpenGL does not mind."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Box
from engine.d3d.enums import Dimension
from engine.d3d.errors import DriverError
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api

_LAYERED = (Dimension.TEXTURE2D_ARRAY, Dimension.TEXTURECUBE_ARRAY, Dimension.TEXTURE3D)


class Shape(NamedTuple):
    dimension: Dimension
    format: Format
    width: int
    height: int
    layers: int
    """The slices of an array, the faces of a cube, or the depth of a 3D texture."""
    mips: int = 1
    samples: int = 1

    def box(self, mip: int) -> Box:
        """All the layers of one mip."""
        layers = max(self.layers >> mip, 1) if self.dimension is Dimension.TEXTURE3D else self.layers
        return Box(0, 0, 0, max(self.width >> mip, 1), max(self.height >> mip, 1), layers)


def has_views(gl: Api) -> bool:
    return gl.has(430, "ARB_texture_view")


class GlTexture:
    """Its boxes count layers from front to back. Editing it binds it to the active unit, which draws never use."""

    def __init__(self, gl: Api, shape: Shape, alias: "tuple[GlTexture, int, int] | None" = None) -> None:
        """`alias` makes it a view of another texture's memory, from a first mip and layer."""
        self.shape = shape
        self.target = c.TARGETS[shape.dimension]
        self.layered = shape.dimension in _LAYERED
        self.name = gl.new("Textures")
        self.version = 0
        """Grows whenever the texels may have changed."""
        self._gl = gl
        self._format = c.FORMATS[shape.format]

        if alias:
            source, mip, layer = alias
            layers = 1 if shape.dimension is Dimension.TEXTURE3D else shape.layers
            gl.TextureView(self.name, self.target, source.name, self._format.internal, mip, shape.mips, layer, layers)
        self._bind()
        if not alias:
            self._allocate()
        if shape.samples == 1:
            # These serve `Load`, which has no sampler; an integer texture is unusable with a linear filter.
            gl.TexParameteri(self.target, c.TEXTURE_MAX_LEVEL, shape.mips - 1)
            gl.TexParameteri(self.target, c.TEXTURE_MIN_FILTER, c.NEAREST_MIPMAP_NEAREST)
            gl.TexParameteri(self.target, c.TEXTURE_MAG_FILTER, c.NEAREST)

    def write(self, mip: int, box: Box, data: NDArray[Any]) -> None:
        gl, (internal, layout, channel) = self._gl, self._format
        self._bind()
        self.version += 1
        if self.shape.format is Format.D24_UNORM_S8_UINT:
            data = _rotate_left(data.reshape(-1).view(np.uint32), 8)
        width, height, layers = box.size
        compressed = self.shape.format.is_compressed
        if self.layered:
            upload = gl.CompressedTexSubImage3D if compressed else gl.TexSubImage3D
            encoding = (internal, data.nbytes) if compressed else (layout, channel)
            upload(self.target, mip, box.left, box.top, box.front, width, height, layers, *encoding, data.ctypes.data)
            return
        upload = gl.CompressedTexSubImage2D if compressed else gl.TexSubImage2D
        address, size = data.ctypes.data, data.nbytes // layers
        encoding = (internal, size) if compressed else (layout, channel)
        for n in range(layers):
            upload(self.face(box.front + n), mip, box.left, box.top, width, height, *encoding, address + n * size)

    def read(self, mip: int, box: Box) -> NDArray[Any]:
        gl, format = self._gl, self.shape.format
        self._bind()
        texels = format.zeros(*self.shape.box(mip).size)
        for layer in (0,) if self.layered else range(box.front, box.back):
            if format.is_compressed:
                gl.GetCompressedTexImage(self.face(layer), mip, texels[layer].ctypes.data)
            else:
                gl.GetTexImage(self.face(layer), mip, self._format.layout, self._format.type, texels[layer].ctypes.data)
        if format is Format.D24_UNORM_S8_UINT:
            texels = _rotate_left(texels, 24)
        _, top, left, _ = format.shape(box.left, box.top)
        _, bottom, right, _ = format.shape(box.right, box.bottom)
        return np.ascontiguousarray(texels[box.front : box.back, top:bottom, left:right])

    def write_zeros(self) -> None:
        for mip in range(self.shape.mips):
            box = self.shape.box(mip)
            self.write(mip, box, self.shape.format.zeros(*box.size))

    def generate_mips(self) -> None:
        self._bind()
        self.version += 1
        self._gl.GenerateMipmap(self.target)

    def face(self, layer: int) -> int:
        """The target that names one layer in OpenGL's 2D calls."""
        return c.TEXTURE_CUBE_MAP_POSITIVE_X + layer if self.shape.dimension is Dimension.TEXTURECUBE else self.target

    def release(self) -> None:
        self._gl.delete("Textures", self.name)

    def _bind(self) -> None:
        self._gl.BindTexture(self.target, self.name)

    def _allocate(self) -> None:
        gl, shape, internal = self._gl, self.shape, self._format.internal
        if shape.samples > 1:
            gl.TexImage2DMultisample(self.target, shape.samples, internal, shape.width, shape.height, True)
        elif not has_views(gl):
            for mip in range(shape.mips):
                self._allocate_mip(mip)
        elif self.layered:
            gl.TexStorage3D(self.target, shape.mips, internal, shape.width, shape.height, shape.layers)
        else:
            gl.TexStorage2D(self.target, shape.mips, internal, shape.width, shape.height)
        if gl.GetError() == c.OUT_OF_MEMORY:
            self.release()
            raise DriverError(f"no video memory is left for a {shape.width} x {shape.height} texture; release others")

    def _allocate_mip(self, mip: int) -> None:
        gl, format, (internal, layout, channel) = self._gl, self.shape.format, self._format
        width, height, layers = self.shape.box(mip).size
        size = (width, height, layers) if self.layered else (width, height)
        for target in [self.target] if self.layered else map(self.face, range(layers)):
            if format.is_compressed:
                allocate = gl.CompressedTexImage3D if self.layered else gl.CompressedTexImage2D
                allocate(target, mip, internal, *size, 0, format.zeros(*size).nbytes, None)
            else:
                allocate = gl.TexImage3D if self.layered else gl.TexImage2D
                allocate(target, mip, internal, *size, 0, layout, channel, None)


def _rotate_left(words: NDArray[np.uint32], bits: int) -> NDArray[np.uint32]:
    """Direct3D keeps stencil above depth in a word, and OpenGL below."""
    return (words << np.uint32(bits)) | (words >> np.uint32(32 - bits))
