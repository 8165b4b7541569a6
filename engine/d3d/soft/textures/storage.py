"""Texture storage: rows in DXGI's layout, in one array for each mip."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Box
from engine.d3d.enums import Bind
from engine.d3d.errors import DriverError
from engine.d3d.formats import Format
from engine.d3d.objects import Texture
from engine.d3d.soft.textures import unpacking
from engine.native import CACHE_LINE

Texels = NDArray[Any]
"""`[layer, row, column, Format.count]`. A layer is a slice, a face, a step in depth or a sample."""

TARGET_PADDING = (8, 4)
"""Targets are padded to multiples of these columns and rows, so that the edges need no bounds test."""

_WRITTEN_BY_SHADERS = Bind.RENDER_TARGET | Bind.DEPTH_STENCIL | Bind.UNORDERED_ACCESS
_MAX_BYTES = 1 << 32  # routines find a texel by an unsigned 32-bit offset into its mip


class TargetPlane(NamedTuple):
    """One mip of one slice, as a render or depth target. Pitches are in bytes."""

    texels: Texels
    """One layer for each sample."""
    format: Format
    address: int
    width: int
    height: int
    samples: int
    pitch: int
    sample_pitch: int

    @classmethod
    def of(cls, texels: Texels, format: Format) -> "TargetPlane":
        samples, height, width, _ = texels.shape
        return cls(texels, format, texels.ctypes.data, width, height, samples, texels.strides[1], texels.strides[0])


class MipLevel:
    """One mip. The texels to the right of any texel and below it can be loaded, so a filter takes 2 x 2 at once.

    With an apron there is a ring of texels around each layer that repeats its opposite edges, so that this holds
    for a wrapping filter too. Only a texture that no shader writes can keep one up to date.
    """

    def __init__(self, format: Format, size: tuple[int, int, int], has_apron: bool) -> None:
        layers, height, width, count = format.shape(*size)
        if has_apron:
            columns, rows = width + 2, height + 2
        else:
            columns, rows = _round_up(width, TARGET_PADDING[0]), _round_up(height, TARGET_PADDING[1])
            if columns * format.size % 1024 == 0:  # or the rows of a tile would crowd into a few sets of the cache
                columns += _round_up(CACHE_LINE // format.size, TARGET_PADDING[0])
        memory = _allocate(layers * rows * columns * format.size, spare=columns * format.size + CACHE_LINE)
        self._padded = memory.view(format.dtype).reshape(layers, rows, columns, count)
        self._has_apron = has_apron
        first = int(has_apron)
        self.texels: Texels = self._padded[:, first : first + height, first : first + width]

    def update_apron(self, layers: slice) -> None:
        if self._has_apron:
            padded = self._padded[layers]
            padded[:, :, 0], padded[:, :, -1] = padded[:, :, -2], padded[:, :, 1]
            padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]


class TextureStorage:
    """The handle of a texture. Its boxes count layers from front to back.

    Shaders read a compressed or sRGB texture from a second, unpacked copy, unless they can also write it.
    """

    def __init__(self, texture: Texture) -> None:
        self.format = texture.format
        self.has_apron = not texture.desc.bind_flags & _WRITTEN_BY_SHADERS
        is_unpacked = self.has_apron and Bind.SHADER_RESOURCE in texture.desc.bind_flags
        self.sampled_format = unpacking.unpacked_format(self.format) if is_unpacked else self.format

        layers = texture.array_size * texture.sample_count
        sides = [texture.box(mip).size for mip in range(texture.mip_levels)]
        sizes = [(width, height, depth * layers) for width, height, depth in sides]
        try:
            self.levels = self.sampled_levels = [MipLevel(self.format, size, self.has_apron) for size in sizes]
            if self.sampled_format is not self.format:
                self.sampled_levels = [MipLevel(self.sampled_format, size, has_apron=True) for size in sizes]
        except MemoryError:
            raise DriverError(f"there is not enough memory for {texture!r}; make it smaller") from None

    def region(self, mip: int, box: Box) -> Texels:
        """The texels or blocks themselves. Call `changed` after writing to them."""
        _, top, left, _ = self.format.shape(box.left, box.top)
        _, bottom, right, _ = self.format.shape(box.right, box.bottom)
        return self.levels[mip].texels[box.front : box.back, top:bottom, left:right]

    def write(self, mip: int, box: Box, data: NDArray[Any]) -> None:
        region = self.region(mip, box)
        region[...] = data.view(self.format.dtype).reshape(region.shape)
        self.changed(mip, box)

    def changed(self, mip: int, box: Box) -> None:
        level, layers = self.sampled_levels[mip], slice(box.front, box.back)
        if self.sampled_format is not self.format:
            width, height, _ = box.size
            unpacked = unpacking.unpack(self.format, self.region(mip, box))
            level.texels[layers, box.top : box.bottom, box.left : box.right] = unpacked[:, :height, :width]
        level.update_apron(layers)


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def _allocate(size: int, spare: int) -> NDArray[np.uint8]:
    """Zeros that start on a cache line, with `spare` bytes after them that may be read."""
    if size + spare >= _MAX_BYTES:
        raise MemoryError
    memory = np.zeros(size + spare + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size]
