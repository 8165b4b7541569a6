"""Pixels in memory, with row 0 on top."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.internal import internal

ImageFormat = Literal["rgba8", "rgba16", "rgba16f", "rgba32f", "bc1", "bc2", "bc3", "bc4", "bc5", "bc6h", "bc7"]

_PLAIN_FORMATS: dict[str, ImageFormat] = {
    "uint8": "rgba8",
    "uint16": "rgba16",
    "float16": "rgba16f",
    "float32": "rgba32f",
}
# Pillow's block decoder: the mode that it fills, and its arguments.
_BLOCK_DECODERS = {
    "bc1": ("RGBA", (1, "DXT1")),
    "bc2": ("RGBA", (2, "DXT3")),
    "bc3": ("RGBA", (3, "DXT5")),
    "bc4": ("L", (4, "BC4")),
    "bc5": ("RGB", (5, "BC5")),
    "bc6h": ("RGB", (6, "BC6H")),
    "bc7": ("RGBA", (7, "BC7")),
}


@dataclass(frozen=True, eq=False, repr=False)
class Image:
    """A picture, or with several layers an array or a cube (+x, -x, +y, -y, +z, -z) of pictures.

    `layers[layer][mip]` is [height, width, 4], or for a BC format the blocks as stored: uint8 [rows, columns, bytes].
    Alpha is straight. Whether the values are sRGB is up to the use that is made of them.
    """

    width: int
    height: int
    format: ImageFormat
    layers: tuple[tuple[NDArray[Any], ...], ...]
    is_cube: bool = False

    def __post_init__(self) -> None:
        for mips in self.layers:
            for mip in mips:
                mip.flags.writeable = False  # an edit would not reach the GPU's copy

    @staticmethod
    def from_pixels(pixels: ArrayLike) -> Image:
        """Take grey [h, w], RGB [h, w, 3] or RGBA [h, w, 4]: uint8, uint16, or floats where 1 is white."""
        array = np.asarray(pixels)
        if array.dtype.name not in _PLAIN_FORMATS:
            array = array.astype(np.float32 if array.dtype.kind == "f" else np.uint8)
        if array.ndim == 2:
            array = np.dstack([array] * 3)
        if array.ndim != 3 or array.shape[2] not in (3, 4):
            raise ValueError(f"pixels must be [h, w], [h, w, 3] or [h, w, 4], not {list(array.shape)}")
        if array.shape[2] == 3:
            array = np.dstack([array, np.full(array.shape[:2], _white(array), array.dtype)])
        height, width = array.shape[:2]
        array = np.array(array, order="C", copy=array.flags.writeable or None)  # the caller may go on editing its own
        return Image(width, height, _PLAIN_FORMATS[array.dtype.name], ((array,),))

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def mip_count(self) -> int:
        return len(self.layers[0])

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """The first layer at full size, as uint8 [height, width, 4]."""
        return self.to_rgba8()

    @internal
    def to_rgba8(self, layer: int = 0, mip: int = 0) -> NDArray[np.uint8]:
        data = self.layers[layer][mip]
        if self.format == "rgba8":
            return data
        if self.format in _BLOCK_DECODERS:
            import PIL.Image

            mode, arguments = _BLOCK_DECODERS[self.format]
            size = max(1, self.width >> mip), max(1, self.height >> mip)
            return np.asarray(PIL.Image.frombytes(mode, size, data.tobytes(), "bcn", arguments).convert("RGBA"))
        return np.asarray(np.nan_to_num(self.to_floats(layer, mip)).clip(0, 1) * 255 + 0.5, np.uint8)

    def to_floats(self, layer: int = 0, mip: int = 0) -> NDArray[np.float32]:
        """As float32 [height, width, 4] where 1 is white, with all the precision that the file had."""
        data = self.to_rgba8(layer, mip) if self.format in _BLOCK_DECODERS else self.layers[layer][mip]
        with np.errstate(invalid="ignore"):  # a file of floats may hold a signalling NaN
            return data.astype(np.float32) / np.float32(_white(data))

    def __repr__(self) -> str:
        return f"<Image {self.width}x{self.height} {self.format}>"


def _white(array: NDArray[Any]) -> int:
    return 1 if array.dtype.kind == "f" else int(np.iinfo(array.dtype).max)
