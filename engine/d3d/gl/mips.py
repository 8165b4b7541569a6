"""Generates the mips of 8-bit images in NumPy, for software rasterisers.

llvmpipe compiles the shaders that it generates mips with at every launch, which adds a sixth to Ashvale's start.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.color import decode_srgb
from engine.d3d.enums import Bind, Dimension
from engine.d3d.formats import Format
from engine.d3d.objects import Texture

_Bytes = NDArray[np.uint8]
_Linear = NDArray[np.uint16]
_WHITE = 255 * 128  # fine enough for the darkest steps of sRGB, and the sum of two still fits in 16 bits


def can_generate(texture: Texture) -> bool:
    """A render target may need new mips in every frame, which is worth the driver's shaders."""
    is_rgba8 = texture.format in (Format.R8G8B8A8_UNORM, Format.R8G8B8A8_UNORM_SRGB)
    is_2d = texture.dimension is not Dimension.TEXTURE3D
    return is_rgba8 and is_2d and Bind.RENDER_TARGET not in texture.desc.bind_flags


def mip_chain(top: _Bytes, format: Format) -> Iterator[_Bytes]:
    """Yield ever smaller mips of `[layers, height, width, 4]`, filtered as linear light."""
    is_srgb = format is Format.R8G8B8A8_UNORM_SRGB
    linear: NDArray[Any] = top.astype(np.uint16) << 7
    if is_srgb:
        linear[..., :3] = _decoding().take(top[..., :3])
    while True:
        linear = _halved(_halved(linear, 1), 2)
        mip = ((linear + 64) >> 7).astype(np.uint8)
        if is_srgb:
            mip[..., :3] = _encoding().take(linear[..., :3])
        yield mip


def _halved(linear: _Linear, axis: int) -> _Linear:
    """Sample bilinearly at the centres of half as many texels, as a GPU does."""
    side = linear.shape[axis]
    if side == 1:
        return linear
    centres = (np.arange(side // 2) + 0.5) * side / (side // 2) - 0.5
    before = centres.astype(np.intp)
    first, second = linear.take(before, axis), linear.take(before + 1, axis, mode="clip")
    if side % 2 == 0:
        return np.asarray((first + second) >> 1)
    share = (centres - before).astype(np.float32).reshape(-1, *[1] * (linear.ndim - 1 - axis))
    return np.asarray(first * (1 - share) + second * share + 0.5, np.uint16)


@cache
def _decoding() -> _Linear:
    return np.rint(decode_srgb(np.arange(256) / 255) * _WHITE).astype(np.uint16)


@cache
def _encoding() -> _Bytes:
    borders = decode_srgb((np.arange(255) + 0.5) / 255) * _WHITE
    return borders.searchsorted(np.arange(_WHITE + 1)).astype(np.uint8)
