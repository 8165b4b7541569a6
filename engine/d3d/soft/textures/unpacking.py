"""Compressed blocks and sRGB colours, unpacked once when they are written and not at every sample."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.formats import Format
from engine.d3d.soft.texels import srgb_to_linear_table
from engine.d3d.soft.textures import bc6h

_UNPACKED = {
    Format.BC4_UNORM: Format.R8_UNORM,
    Format.BC4_SNORM: Format.R8_SNORM,
    Format.BC5_UNORM: Format.R8G8_UNORM,
    Format.BC5_SNORM: Format.R8G8_SNORM,
    Format.BC6H_UF16: Format.R16G16B16A16_FLOAT,
    Format.BC6H_SF16: Format.R16G16B16A16_FLOAT,
}


def unpacked_format(format: Format) -> Format:
    """Sixteen bits of linear light tell all sRGB levels apart: the darkest two lie 20 steps from each other."""
    if format.is_srgb:
        return Format.R16G16B16A16_UNORM
    return _UNPACKED.get(format, Format.R8G8B8A8_UNORM) if format.is_compressed else format


def unpack(format: Format, packed: NDArray[Any]) -> NDArray[Any]:
    """`[layers, rows, columns, count]` of texels or blocks, as texels of `unpacked_format`."""
    texels = _decompress(format, packed) if format.is_compressed else packed
    if format is Format.B8G8R8A8_UNORM_SRGB:
        texels = texels[..., [2, 1, 0, 3]]
    if not format.is_srgb:
        return texels
    pairs = np.ascontiguousarray(texels).view("<u2")
    linear = np.empty(pairs.shape, "<u4")
    for half, table in enumerate(_pair_tables()):
        linear[..., half] = table.take(pairs[..., half])
    return linear.view("<u2")


@cache
def _pair_tables() -> list[NDArray[Any]]:
    """From the two bytes of red and green, and of blue and alpha, to two 16-bit numbers."""
    color, alpha = np.rint(srgb_to_linear_table() * 65535).astype(np.uint32), np.arange(256, dtype=np.uint32) * 257
    return [(second[:, None] << 16 | color).ravel() for second in (color, alpha)]


def _decompress(format: Format, blocks: NDArray[np.uint8]) -> NDArray[Any]:
    layers, rows, columns, _ = blocks.shape
    blocks = blocks.reshape(layers * rows, columns, -1)  # the layers, as one tall image
    number, is_signed = int(format.name[2]), format.name.endswith(("SNORM", "SF16"))
    texels: NDArray[Any]
    if number == 6:
        texels = bc6h.decode(blocks.reshape(-1, 16), is_signed).reshape(-1, columns, 4, 4, 4).swapaxes(1, 2)
    elif number in (4, 5):  # BC5 is two blocks of BC4
        texels = np.stack([_decode_bc4(each, is_signed) for each in np.split(blocks, number - 3, axis=2)], axis=2)
    else:
        texels = _decode(blocks, "RGBA", number)
    return texels.reshape(layers, rows * 4, columns * 4, -1)


def _decode_bc4(blocks: NDArray[np.uint8], is_signed: bool) -> NDArray[Any]:
    if not is_signed:
        return _decode(blocks, "L", 4)
    # Pillow knows only the unsigned kind, which is the same once both end points are raised by 128.
    raised = blocks ^ np.array([128, 128, 0, 0, 0, 0, 0, 0], np.uint8)
    return (_decode(raised, "L", 4) ^ np.uint8(128)).view(np.int8)


def _decode(blocks: NDArray[np.uint8], mode: str, number: int) -> NDArray[np.uint8]:
    import PIL.Image

    rows, columns, _ = blocks.shape
    return np.asarray(PIL.Image.frombytes(mode, (columns * 4, rows * 4), blocks.tobytes(), "bcn", (number, "")))
