"""The DXGI formats, and how each lies in memory."""

from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.internal import internal


class Format(Enum):
    """`DXGI_FORMAT_R8G8B8A8_UNORM` is `Format.R8G8B8A8_UNORM`, and `Format(28)` finds it by DXGI's number."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and draws look formats up in tables

    dtype: np.dtype[Any]
    """The type of one channel in an array; of a whole texel in a packed format; of a byte in a compressed one."""
    count: int
    """How many of those make a texel, or a block of 4 x 4 texels in a compressed format."""
    size: int
    """The bytes in a texel or block."""
    is_compressed: bool
    is_depth: bool
    is_integer: bool
    """Whether shaders see integers. UNORM and SNORM formats read as floats."""

    def __new__(cls, number: int, dtype: str = "", count: int = 0) -> "Format":
        member = object.__new__(cls)
        member._value_ = number
        return member

    def __init__(self, number: int, dtype: str = "", count: int = 0) -> None:
        self.dtype = np.dtype(dtype)
        self.count = count
        self.size = self.dtype.itemsize * count
        self.is_compressed = self.name.startswith("BC")
        self.is_depth = self.name.startswith("D")
        self.is_integer = self.name.endswith("INT") and not self.is_depth

    R32G32B32A32_FLOAT = 2, "f4", 4
    R32G32B32A32_UINT = 3, "u4", 4
    R32G32B32A32_SINT = 4, "i4", 4
    R32G32B32_FLOAT = 6, "f4", 3
    R32G32B32_UINT = 7, "u4", 3
    R32G32B32_SINT = 8, "i4", 3
    R16G16B16A16_FLOAT = 10, "f2", 4
    R16G16B16A16_UNORM = 11, "u2", 4
    R16G16B16A16_UINT = 12, "u2", 4
    R16G16B16A16_SNORM = 13, "i2", 4
    R16G16B16A16_SINT = 14, "i2", 4
    R32G32_FLOAT = 16, "f4", 2
    R32G32_UINT = 17, "u4", 2
    R32G32_SINT = 18, "i4", 2
    D32_FLOAT_S8X24_UINT = 20, "u4", 2
    R10G10B10A2_UNORM = 24, "u4", 1
    R11G11B10_FLOAT = 26, "u4", 1
    R8G8B8A8_UNORM = 28, "u1", 4
    R8G8B8A8_UNORM_SRGB = 29, "u1", 4
    R8G8B8A8_UINT = 30, "u1", 4
    R8G8B8A8_SNORM = 31, "i1", 4
    R8G8B8A8_SINT = 32, "i1", 4
    R16G16_FLOAT = 34, "f2", 2
    R16G16_UNORM = 35, "u2", 2
    R16G16_UINT = 36, "u2", 2
    R16G16_SNORM = 37, "i2", 2
    R16G16_SINT = 38, "i2", 2
    D32_FLOAT = 40, "f4", 1
    R32_FLOAT = 41, "f4", 1
    R32_UINT = 42, "u4", 1
    R32_SINT = 43, "i4", 1
    D24_UNORM_S8_UINT = 45, "u4", 1
    R8G8_UNORM = 49, "u1", 2
    R8G8_UINT = 50, "u1", 2
    R8G8_SNORM = 51, "i1", 2
    R8G8_SINT = 52, "i1", 2
    R16_FLOAT = 54, "f2", 1
    D16_UNORM = 55, "u2", 1
    R16_UNORM = 56, "u2", 1
    R16_UINT = 57, "u2", 1
    R16_SNORM = 58, "i2", 1
    R16_SINT = 59, "i2", 1
    R8_UNORM = 61, "u1", 1
    R8_UINT = 62, "u1", 1
    R8_SNORM = 63, "i1", 1
    R8_SINT = 64, "i1", 1
    BC1_UNORM = 71, "u1", 8
    BC1_UNORM_SRGB = 72, "u1", 8
    BC2_UNORM = 74, "u1", 16
    BC2_UNORM_SRGB = 75, "u1", 16
    BC3_UNORM = 77, "u1", 16
    BC3_UNORM_SRGB = 78, "u1", 16
    BC4_UNORM = 80, "u1", 8
    BC4_SNORM = 81, "u1", 8
    BC5_UNORM = 83, "u1", 16
    BC5_SNORM = 84, "u1", 16
    B8G8R8A8_UNORM = 87, "u1", 4
    B8G8R8A8_UNORM_SRGB = 91, "u1", 4
    BC6H_UF16 = 95, "u1", 16
    BC6H_SF16 = 96, "u1", 16
    BC7_UNORM = 98, "u1", 16
    BC7_UNORM_SRGB = 99, "u1", 16

    def __repr__(self) -> str:
        return f"Format.{self.name}"

    @property
    def is_srgb(self) -> bool:
        return self.name.endswith("_SRGB")

    @property
    def has_stencil(self) -> bool:
        return "_S8" in self.name

    @property
    @internal
    def scalar(self) -> str:
        """The HLSL type in which shaders see a channel."""
        if not self.is_integer:
            return "float"
        return "uint" if self.dtype.kind == "u" else "int"

    def shape(self, width: int, height: int, depth: int = 1) -> tuple[int, int, int, int]:
        """The shape of the array that holds so many texels."""
        if self.is_compressed:
            width, height = (width + 3) // 4, (height + 3) // 4
        return depth, height, width, self.count

    @internal
    def zeros(self, width: int, height: int, depth: int = 1) -> NDArray[Any]:
        return np.zeros(self.shape(width, height, depth), self.dtype)
