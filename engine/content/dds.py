"""Reads DirectDraw Surface files: mip chains, cubes and arrays. Compressed blocks stay compressed."""

import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, IMAGE_LAYERS, IMAGE_SIDE
from engine.content.image import Image, ImageFormat

_HEADER = struct.Struct("<12x II 8x I 48x I4sI 4I 4x I 12x")
_DX10_HEADER = struct.Struct("<IIII 4x")
_ALPHA_PIXELS, _ALPHA_ONLY, _FOUR_CC, _LUMINANCE = 0x1, 0x2, 0x4, 0x20000  # pixel format flags
_CUBE, _ALL_FACES, _VOLUME = 0x200, 0xFC00, 0x200000  # capability flags
_DX10_VOLUME, _DX10_CUBE = 4, 0x4


class _Header(NamedTuple):
    height: int
    width: int
    mip_count: int
    flags: int
    four_cc: bytes
    bits: int
    red: int
    green: int
    blue: int
    alpha: int
    capabilities: int


class _Blocks(Struct, frozen=True):
    """4x4 pixels in `size` bytes."""

    format: ImageFormat
    size: int

    def byte_count(self, width: int, height: int) -> int:
        return ((width + 3) // 4) * ((height + 3) // 4) * self.size

    def unpack(self, data: memoryview, width: int, height: int) -> NDArray[Any]:
        return np.frombuffer(data, np.uint8).reshape((height + 3) // 4, (width + 3) // 4, self.size)


class _Channels(Struct, frozen=True):
    """One number for each of the first `count` channels."""

    format: ImageFormat
    dtype: str
    count: int
    white: int = 1

    def byte_count(self, width: int, height: int) -> int:
        return width * height * self.count * np.dtype(self.dtype).itemsize

    def unpack(self, data: memoryview, width: int, height: int) -> NDArray[Any]:
        pixels = np.zeros((height, width, 4), self.dtype)
        pixels[..., 3] = self.white
        pixels[..., : self.count] = np.frombuffer(data, self.dtype).reshape(height, width, self.count)
        return pixels


class _Masks(Struct, frozen=True):
    """Red, green, blue and alpha as bit fields of one integer."""

    bits: int
    masks: tuple[int, int, int, int]

    @property
    def format(self) -> ImageFormat:
        return "rgba16" if max(mask.bit_count() for mask in self.masks) > 8 else "rgba8"

    def byte_count(self, width: int, height: int) -> int:
        return width * height * self.bits // 8

    def unpack(self, data: memoryview, width: int, height: int) -> NDArray[Any]:
        padded = np.zeros((height, width, 4), np.uint8)
        padded[..., : self.bits // 8] = np.frombuffer(data, np.uint8).reshape(height, width, -1)
        words = padded.view("<u4")[..., 0]
        pixels = np.zeros((height, width, 4), np.uint16 if self.format == "rgba16" else np.uint8)
        pixels[..., 3] = white = np.iinfo(pixels.dtype).max
        for channel, mask in enumerate(self.masks):
            if mask:
                pixels[..., channel] = np.rint((words & mask) * (white / mask))
        return pixels


_Layout = _Blocks | _Channels | _Masks

# Each layout with its DXGI_FORMAT numbers (typeless, plain and sRGB), and its names or numbers in Direct3D 9.
_LAYOUTS: tuple[tuple[_Layout, tuple[int, ...], tuple[bytes, ...]], ...] = (
    (_Blocks("bc1", 8), (70, 71, 72), (b"DXT1",)),
    (_Blocks("bc2", 16), (73, 74, 75), (b"DXT2", b"DXT3")),
    (_Blocks("bc3", 16), (76, 77, 78), (b"DXT4", b"DXT5")),
    (_Blocks("bc4", 8), (79, 80), (b"ATI1", b"BC4U")),
    (_Blocks("bc5", 16), (82, 83), (b"ATI2", b"BC5U")),
    (_Blocks("bc6h", 16), (94, 95), ()),
    (_Blocks("bc7", 16), (97, 98, 99), ()),
    (_Channels("rgba8", "u1", 4, 0xFF), (27, 28, 29), ()),
    (_Channels("rgba8", "u1", 2, 0xFF), (48, 49), ()),
    (_Channels("rgba8", "u1", 1, 0xFF), (60, 61), ()),
    (_Channels("rgba16", "<u2", 4, 0xFFFF), (11,), (bytes([36]),)),
    (_Channels("rgba16", "<u2", 2, 0xFFFF), (35,), ()),
    (_Channels("rgba16", "<u2", 1, 0xFFFF), (56,), ()),
    (_Channels("rgba16f", "<f2", 4), (10,), (bytes([113]),)),
    (_Channels("rgba16f", "<f2", 2), (34,), (bytes([112]),)),
    (_Channels("rgba16f", "<f2", 1), (54,), (bytes([111]),)),
    (_Channels("rgba32f", "<f4", 4), (2,), (bytes([116]),)),
    (_Channels("rgba32f", "<f4", 3), (6,), ()),
    (_Channels("rgba32f", "<f4", 2), (16,), (bytes([115]),)),
    (_Channels("rgba32f", "<f4", 1), (41,), (bytes([114]),)),
    (_Masks(32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000)), (87, 90, 91), ()),
    (_Masks(32, (0xFF0000, 0xFF00, 0xFF, 0)), (88, 92, 93), ()),
    (_Masks(32, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)), (24,), ()),
    (_Masks(16, (0xF800, 0x7E0, 0x1F, 0)), (85,), ()),
    (_Masks(16, (0x7C00, 0x3E0, 0x1F, 0x8000)), (86,), ()),
    (_Masks(16, (0xF00, 0xF0, 0xF, 0xF000)), (115,), ()),
    (_Masks(8, (0, 0, 0, 0xFF)), (65,), ()),
)
_BY_DXGI = {number: layout for layout, numbers, _ in _LAYOUTS for number in numbers}
_BY_FOUR_CC = {name.ljust(4, b"\0"): layout for layout, _, names in _LAYOUTS for name in names}
_BYTES_PER_PIXEL = {"rgba8": 4, "rgba16": 8, "rgba16f": 8, "rgba32f": 16}


class _Contents(NamedTuple):
    layout: _Layout
    sizes: list[tuple[int, int]]  # of the mips
    layer_count: int
    is_cube: bool
    offset: int

    def size(self, least_depth: int = 1) -> int:
        """The bytes of the largest mips. Blocks take a byte for each pixel at most."""
        (width, height), depth = self.sizes[0], _BYTES_PER_PIXEL.get(self.layout.format, least_depth)
        return width * height * self.layer_count * depth


def measure_dds(data: bytes, path: str | Path, *, unpacked: bool) -> int:
    return _contents(data, path).size(4 if unpacked else 1)


def decode_dds(data: bytes, path: str | Path) -> Image:
    layout, sizes, layer_count, is_cube, offset = _contents(data, path)
    layers = []
    for _ in range(layer_count):
        mips = []
        for size in sizes:
            end = offset + layout.byte_count(*size)
            mips.append(layout.unpack(memoryview(data)[offset:end], *size))
            offset = end
        layers.append(tuple(mips))
    return Image(*sizes[0], layout.format, tuple(layers), is_cube)


def _contents(data: bytes, path: str | Path) -> _Contents:
    """Read the header, and check all that it claims."""
    try:
        header = _Header._make(_HEADER.unpack_from(data))
        layout, layer_count, is_cube, offset = _describe(header, data, path)
    except struct.error:
        raise ContentError(path, "ends inside its DDS header; export it again") from None
    width, height = header.width, header.height
    if not width or not height:
        raise ContentError(path, f"claims a size of {width}x{height}; export it again")
    IMAGE_SIDE.check(max(width, height), path)
    IMAGE_LAYERS.check(layer_count, path)
    if header.mip_count > max(width, height).bit_length():
        raise ContentError(path, f"claims {header.mip_count} mips, too many for {width}x{height}; export it again")
    sizes = [(max(1, width >> mip), max(1, height >> mip)) for mip in range(max(1, header.mip_count))]
    contents = _Contents(layout, sizes, layer_count, is_cube, offset)
    IMAGE_BYTES.check(contents.size(), path)
    needed = offset + layer_count * sum(layout.byte_count(*size) for size in sizes)
    if len(data) < needed:
        raise ContentError(path, f"is cut short: it has {len(data):,} bytes of {needed:,}; export it again")
    return contents


def _describe(header: _Header, data: bytes, path: str | Path) -> tuple[_Layout, int, bool, int]:
    """Return the pixel layout, the number of layers, whether they form cubes, and where the pixels start."""
    offset, array_size = _HEADER.size, 1
    is_cube, is_volume = bool(header.capabilities & _CUBE), bool(header.capabilities & _VOLUME)
    if not header.flags & _FOUR_CC:
        layout, called = _masked_layout(header), f"{header.bits} bits a pixel"
    elif header.four_cc != b"DX10":
        layout, called = _BY_FOUR_CC.get(header.four_cc), repr(header.four_cc)[1:]
    else:
        dxgi, dimension, flags, array_size = _DX10_HEADER.unpack_from(data, offset)
        layout, called = _BY_DXGI.get(dxgi), f"DXGI_FORMAT {dxgi}"
        is_cube, is_volume = bool(flags & _DX10_CUBE), dimension == _DX10_VOLUME
        offset += _DX10_HEADER.size
    if layout is None:
        raise ContentError(path, f"its pixel format, {called}, is not supported; save it as BC1, BC3, BC7 or RGBA")
    if is_volume:
        raise ContentError(path, "is a volume texture, which is not supported; save its slices as an array")
    lacks_faces = offset == _HEADER.size and header.capabilities & _ALL_FACES != _ALL_FACES
    if is_cube and (lacks_faces or header.width != header.height):
        raise ContentError(path, "is a cube without six square faces; export it again with all of them")
    return layout, max(1, array_size) * (6 if is_cube else 1), is_cube, offset


def _masked_layout(header: _Header) -> _Layout | None:
    if header.bits not in (8, 16, 24, 32):
        return None
    alpha = header.alpha if header.flags & (_ALPHA_PIXELS | _ALPHA_ONLY) else 0
    if header.flags & _LUMINANCE:
        grey = header.red
        if header.bits <= 16 and grey >> header.bits:  # Pillow writes masks that lie beyond the pixel
            grey, alpha = 0xFF, 0xFF00 if alpha and header.bits == 16 else 0
        elif header.bits == 16 and alpha >> 16:
            alpha = 0xFFFF & ~grey
        return _Masks(header.bits, (grey, grey, grey, alpha))
    return _Masks(header.bits, (header.red, header.green, header.blue, alpha))
