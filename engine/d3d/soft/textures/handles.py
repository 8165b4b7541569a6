"""Handles of views and samplers: a key that specialises the code, and a record that the code reads."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import SamplerDesc
from engine.d3d.enums import CUBES, Address, Comparison, Dimension, Filter
from engine.d3d.formats import Format
from engine.d3d.soft.memory import MemoryBlock, SoftBuffer
from engine.d3d.soft.textures.storage import Texels, TextureStorage
from engine.shader.cpu.signature import Texture

LEVEL = np.dtype(
    [
        ("texels", np.uint64),
        ("size", np.int32, 3),  # columns, rows and layers
        ("extent", np.float32, 3),  # the same, as floats
        ("pitch", np.uint32, 3),  # the bytes from one of each to the next
    ],
    align=True,
)
VIEW = np.dtype([("level_count", np.int32), ("levels", LEVEL, 15)], align=True)
SAMPLER = np.dtype(
    [
        ("bias", np.float32),
        ("min_lod", np.float32),
        ("max_lod", np.float32),
        ("max_anisotropy", np.float32),
        ("border", np.float32, 4),
    ]
)


# Equal keys are one object, so that a draw hashes and compares them by identity.


@dataclass(frozen=True, slots=True, eq=False)
class ViewKey:
    format: Format
    dimension: Dimension
    has_mips: bool
    has_apron: bool
    fits_16_bits: bool
    """Whether it has four channels that were made from 8 bits, so that 16 are enough to filter them."""

    @property
    def is_cube(self) -> bool:
        return self.dimension in CUBES

    @property
    def is_array(self) -> bool:
        return self.dimension in (Dimension.TEXTURE2D_ARRAY, Dimension.TEXTURECUBE_ARRAY)

    @property
    def axes(self) -> int:
        """Those along which it is filtered."""
        return 3 if self.dimension is Dimension.TEXTURE3D else 2

    def fits(self, declared: Texture) -> bool:
        if self.dimension is Dimension.BUFFER:
            return declared.dimension == "buffer"
        shape = "cube" if self.is_cube else f"{self.axes}d", self.is_array, self.dimension is Dimension.TEXTURE2DMS
        return shape == (declared.dimension.replace("1d", "2d"), declared.arrayed, declared.multisampled)


@dataclass(frozen=True, slots=True, eq=False)
class SamplerKey:
    filter: Filter
    addresses: tuple[Address, Address, Address]
    comparison: Comparison


_view_key, _sampler_key = cache(ViewKey), cache(SamplerKey)


def describe(texels: Texels) -> NDArray[np.void]:
    """A `LEVEL` record."""
    size = texels.shape[2::-1]
    return np.array((texels.ctypes.data, size, size, texels.strides[2::-1]), LEVEL)


class ViewHandle:
    """Some mips and slices, for shaders. `address` is good for as long as the handle is kept."""

    def __init__(self, storage: TextureStorage, dimension: Dimension, mips: range, slices: range) -> None:
        format = storage.sampled_format
        is_unpacked_srgb = storage.format.is_srgb and not format.is_srgb
        fits_16_bits = is_unpacked_srgb or format in (Format.R8G8B8A8_UNORM, Format.B8G8R8A8_UNORM)
        self.key = _view_key(format, dimension, len(mips) > 1, storage.has_apron, fits_16_bits)
        self._storage = storage  # the record points into it
        self._record = np.zeros((), VIEW)
        self._record["level_count"] = len(mips)
        for number, mip in enumerate(mips):
            texels = storage.sampled_levels[mip].texels
            if dimension not in (Dimension.TEXTURE3D, Dimension.TEXTURE2DMS):
                texels = texels[slices.start : slices.stop]
            self._record["levels"][number] = describe(texels)
        self.address: int = self._record.ctypes.data

    def pin(self, uses: set[object]) -> int:
        """The address of the VIEW. Memory that a batch must keep alive for it is added to `uses`."""
        return self.address


class BufferViewHandle:
    """A typed buffer, as a texture of one row. Its record is made anew each time, because a write may move it."""

    def __init__(self, buffer: SoftBuffer, format: Format) -> None:
        self.key = _view_key(format, Dimension.BUFFER, False, False, False)
        self._buffer = buffer

    def pin(self, uses: set[object]) -> int:
        record = np.zeros((), VIEW)
        record["level_count"] = 1
        record["levels"][0] = describe(self._buffer.view().reshape(1, 1, -1, self.key.format.size))
        uses.update((self._buffer.block, block := MemoryBlock(record.tobytes())))
        return block.address


class SamplerHandle:
    def __init__(self, desc: SamplerDesc) -> None:
        is_plain = desc.filter is Filter.ANISOTROPIC and desc.max_anisotropy == 1
        filter = Filter.MIN_MAG_MIP_LINEAR if is_plain else desc.filter
        addresses = desc.address_u, desc.address_v, desc.address_w
        self.key = _sampler_key(filter, addresses, desc.comparison_func or Comparison.LESS_EQUAL)
        with np.errstate(over="ignore"):  # a max_lod of sys.float_info.max means no limit, and so does infinity
            values = desc.mip_lod_bias, desc.min_lod, desc.max_lod, desc.max_anisotropy, desc.border_color
            self._record = np.array(values, SAMPLER)
        self.address: int = self._record.ctypes.data
