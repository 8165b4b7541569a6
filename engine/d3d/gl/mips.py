"""Makes the mips of pictures in NumPy.

llvmpipe spends a third of a second on compiling the shaders with which it would make them, and caches none of that.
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
_Light = NDArray[np.uint16]
_WHITE = 255 * 128  # fine enough for the darkest steps of sRGB, and the sum of two still fits in 16 bits


def can_make(texture: Texture) -> bool:
    """A render target may need new mips in every frame, which is worth the driver's shaders."""
    is_picture = texture.format in (Format.R8G8B8A8_UNORM, Format.R8G8B8A8_UNORM_SRGB)
    is_flat = texture.dimension is not Dimension.TEXTURE3D
    return is_picture and is_flat and Bind.RENDER_TARGET not in texture.desc.bind_flags


def below(top: _Bytes, format: Format) -> Iterator[_Bytes]:
    """Yield ever smaller mips of `[layers, height, width, 4]`, filtered as linear light."""
    is_srgb = format is Format.R8G8B8A8_UNORM_SRGB
    light: NDArray[Any] = top.astype(np.uint16) << 7
    if is_srgb:
        light[..., :3] = _decoding().take(top[..., :3])
    while True:
        light = _halved(_halved(light, 1), 2)
        mip = ((light + 64) >> 7).astype(np.uint8)
        if is_srgb:
            mip[..., :3] = _encoding().take(light[..., :3])
        yield mip


def _halved(light: _Light, axis: int) -> _Light:
    """Sample bilinearly at the centres of half as many texels, as a GPU does."""
    side = light.shape[axis]
    if side == 1:
        return light
    centres = (np.arange(side // 2) + 0.5) * side / (side // 2) - 0.5
    before = centres.astype(np.intp)
    first, second = light.take(before, axis), light.take(before + 1, axis, mode="clip")
    if side % 2 == 0:
        return np.asarray((first + second) >> 1)
    share = (centres - before).astype(np.float32).reshape(-1, *[1] * (light.ndim - 1 - axis))
    return np.asarray(first * (1 - share) + second * share + 0.5, np.uint16)


@cache
def _decoding() -> _Light:
    return np.rint(decode_srgb(np.arange(256) / 255) * _WHITE).astype(np.uint16)


@cache
def _encoding() -> _Bytes:
    borders = decode_srgb((np.arange(255) + 0.5) / 255) * _WHITE
    return borders.searchsorted(np.arange(_WHITE + 1)).astype(np.uint8)
