"""Textures and texel transfers. Row 0 is the top of an image throughout, which makes no difference to OpenGL."""

import ctypes
import math
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Box
from engine.d3d.enums import Dimension
from engine.d3d.errors import DriverError
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.context import GlContext

_LAYERED = (Dimension.TEXTURE2D_ARRAY, Dimension.TEXTURECUBE_ARRAY, Dimension.TEXTURE3D)


class TextureShape(NamedTuple):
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


class RawTexture:
    """A kind of texture that moderngl lacks, with the methods of moderngl's textures."""

    def __init__(self, gl: GlContext, target: int) -> None:
        self._gl, self._target, name = gl, target, ctypes.c_uint()
        gl.raw.GenTextures(1, ctypes.byref(name))
        self.glo = name.value

    def use(self, location: int) -> None:
        self._gl.raw.ActiveTexture(c.TEXTURE0 + location)
        self._gl.raw.BindTexture(self._target, self.glo)

    def bind_to_image(self, unit: int, level: int, format: int) -> None:
        self._gl.raw.BindImageTexture(unit, self.glo, level, True, 0, c.READ_WRITE, format)

    def build_mipmaps(self, max_level: int) -> None:
        self.use(self._gl.ctx.default_texture_unit)
        self._gl.raw.GenerateMipmap(self._target)

    def release(self) -> None:
        self._gl.raw.DeleteTextures(1, ctypes.byref(ctypes.c_uint(self.glo)))


class GlTexture:
    """A moderngl texture, given new storage if moderngl cannot allocate it. A box's front and back count layers."""

    def __init__(self, gl: GlContext, shape: TextureShape) -> None:
        self.shape = shape
        self.target = c.TARGETS[shape.dimension]
        self.layered = shape.dimension in _LAYERED
        self.version = 0
        """Grows whenever the texels may have changed."""
        self._gl = gl
        self._format = c.FORMATS[shape.format]
        self._dtype = None if shape.dimension is Dimension.TEXTURECUBE_ARRAY else _moderngl_dtype(shape.format)
        self.texture = self._create()
        self.is_immutable = shape.samples == 1 and (self.layered or shape.layers * shape.mips > 1 or not self._dtype)
        self._allocate()
        if gl.ctx.error == "GL_OUT_OF_MEMORY":
            self.release()
            raise DriverError(f"no video memory is left for a {shape.width} x {shape.height} texture; release others")

    def write(self, mip: int, box: Box, data: NDArray[Any]) -> None:
        self.version += 1
        width, height, layers = box.size
        if self.shape.format is Format.D24_UNORM_S8_UINT:
            data = _rotate_left(data.reshape(-1).view(np.uint32), 8)
        if self.layered:
            self._write(mip, 0, (box.left, box.top, box.front, width, height, layers), data)
        else:
            for layer, texels in enumerate(data.reshape(layers, -1), box.front):
                self._write(mip, layer, (box.left, box.top, width, height), texels)

    def read(self, mip: int, box: Box) -> NDArray[Any]:
        format = self.shape.format
        texels = format.zeros(*self.shape.box(mip).size)
        if self.layered:
            self._read(mip, 0, texels)
        else:
            for layer in range(box.front, box.back):
                self._read(mip, layer, texels[layer])
        if format is Format.D24_UNORM_S8_UINT:
            texels = _rotate_left(texels, 24)
        _, top, left, _ = format.shape(box.left, box.top)
        _, bottom, right, _ = format.shape(box.right, box.bottom)
        return np.ascontiguousarray(texels[box.front : box.back, top:bottom, left:right])

    def write_zeros(self) -> None:
        for mip in range(self.shape.mips):
            box = self.shape.box(mip)
            self.write(mip, box, self.shape.format.zeros(*box.size))

    def fill(self, mip: int, texel: bytes) -> None:
        if self._gl.supports(440, "ARB_clear_texture"):
            self.version += 1
            self._gl.raw.ClearTexImage(self.texture.glo, mip, self._format.layout, self._format.type, texel)
        else:
            box = self.shape.box(mip)
            self.write(mip, box, np.frombuffer(texel * math.prod(box.size), np.uint8))

    def generate_mips(self) -> None:
        self.version += 1
        self.texture.build_mipmaps(max_level=self.shape.mips - 1)

    def face_target(self, layer: int) -> int:
        """The target that names one layer in OpenGL's 2D calls."""
        return c.TEXTURE_CUBE_MAP_POSITIVE_X + layer if self.shape.dimension is Dimension.TEXTURECUBE else self.target

    def release(self) -> None:
        self.texture.release()

    def _create(self) -> Any:
        ctx, shape, format = self._gl.ctx, self.shape, self.shape.format
        size, samples = (shape.width, shape.height), shape.samples if shape.samples > 1 else 0
        components, dtype = (format.count, self._dtype) if self._dtype else (1, "f1")
        match shape.dimension:
            case Dimension.TEXTURECUBE_ARRAY:
                return RawTexture(self._gl, self.target)
            case Dimension.TEXTURECUBE:
                return ctx.texture_cube(size, components, dtype=dtype)
            case Dimension.TEXTURE2D_ARRAY:
                return ctx.texture_array((*size, shape.layers), components, dtype=dtype)
            case Dimension.TEXTURE3D:
                return ctx.texture3d((*size, shape.layers), components, dtype=dtype)
        if format.is_depth:
            return ctx.depth_texture(size, samples=samples, alignment=1)
        internal = self._format.internal if self._dtype else None
        return ctx.texture(size, components, samples=samples, dtype=dtype, internal_format=internal)

    def _allocate(self) -> None:
        raw, shape, internal = self._bind(), self.shape, self._format.internal
        if shape.samples > 1:
            if not self._dtype:
                raw.TexImage2DMultisample(self.target, shape.samples, internal, shape.width, shape.height, True)
            return
        if self.layered:
            raw.TexStorage3D(self.target, shape.mips, internal, shape.width, shape.height, shape.layers)
        elif self.is_immutable:
            raw.TexStorage2D(self.target, shape.mips, internal, shape.width, shape.height)
        # A texture is incomplete if it lacks a mip that its filter may read, or filters integers.
        raw.TexParameteri(self.target, c.TEXTURE_MAX_LEVEL, shape.mips - 1)
        if isinstance(self.texture, RawTexture):
            raw.TexParameteri(self.target, c.TEXTURE_MIN_FILTER, moderngl.NEAREST)
            raw.TexParameteri(self.target, c.TEXTURE_MAG_FILTER, moderngl.NEAREST)

    def _write(self, mip: int, layer: int, region: tuple[int, ...], data: NDArray[Any]) -> None:
        if mip == 0 and self._dtype:
            self.texture.write(*self._face(layer), data, region)
            return
        raw, (internal, layout, channel) = self._bind(), self._format
        if self.shape.format.is_compressed:
            upload = raw.CompressedTexSubImage3D if self.layered else raw.CompressedTexSubImage2D
            upload(self.face_target(layer), mip, *region, internal, data.nbytes, data.ctypes.data)
        else:
            upload = raw.TexSubImage3D if self.layered else raw.TexSubImage2D
            upload(self.face_target(layer), mip, *region, layout, channel, data.ctypes.data)

    def _read(self, mip: int, layer: int, into: NDArray[Any]) -> None:
        if mip == 0 and self._dtype:
            self.texture.read_into(into, *self._face(layer))
        elif self.shape.format.is_compressed:
            self._bind().GetCompressedTexImage(self.face_target(layer), mip, into.ctypes.data)
        else:
            self._bind().GetTexImage(self.face_target(layer), mip, *self._format[1:], into.ctypes.data)

    def _face(self, layer: int) -> tuple[int, ...]:
        """The extra argument that moderngl's cubes take."""
        return (layer,) if self.shape.dimension is Dimension.TEXTURECUBE else ()

    def _bind(self) -> Any:
        self.texture.use(self._gl.ctx.default_texture_unit)
        return self._gl.raw


def _moderngl_dtype(format: Format) -> str | None:
    """moderngl's name for the format's channels, or None if it cannot transfer them."""
    if format.is_compressed or format.is_depth or format.name.startswith(("B8", "R10", "R11")):
        return None
    code = format.dtype.str[1:]
    return code if format.is_integer or format.dtype.kind == "f" else "f1" if code == "u1" else f"n{code}"


def _rotate_left(words: NDArray[np.uint32], bits: int) -> NDArray[np.uint32]:
    """Direct3D keeps stencil above depth in a word, and OpenGL below."""
    return (words << np.uint32(bits)) | (words >> np.uint32(32 - bits))
