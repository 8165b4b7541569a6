"""The OpenGL constants that moderngl does not name, and the tables from Direct3D's enumerations and formats."""

from typing import NamedTuple

from engine.d3d.enums import Address, Blend, BlendOp, Comparison, Dimension, StencilOp, Topology
from engine.d3d.formats import Format

ANY_SAMPLES_PASSED = 0x8C2F
ARRAY_BUFFER = 0x8892
BACK = 0x0405
BGRA = 0x80E1
BLEND = 0x0BE2
BUFFER = 0x82E0
CLIP_DISTANCE0 = 0x3000
COLOR = 0x1800
COLOR_ATTACHMENT0 = 0x8CE0
COLOR_BUFFER_BIT = 0x4000
COMPLETION_STATUS = 0x91B1
DEBUG_SOURCE_APPLICATION = 0x824A
DEPTH_ATTACHMENT = 0x8D00
DEPTH_BUFFER_BIT = 0x0100
DEPTH_CLAMP = 0x864F
DEPTH_COMPONENT = 0x1902
DEPTH_STENCIL = 0x84F9
DEPTH_STENCIL_ATTACHMENT = 0x821A
DITHER = 0x0BD0
DRAW_FRAMEBUFFER = 0x8CA9
FRAMEBUFFER = 0x8D40
FRAMEBUFFER_COMPLETE = 0x8CD5
FRAMEBUFFER_SRGB = 0x8DB9
FRONT = 0x0404
LOWER_LEFT = 0x8CA1
MAP_COHERENT_BIT = 0x0080
MAP_INVALIDATE_RANGE_BIT = 0x0004
MAP_INVALIDATE_BUFFER_BIT = 0x0008
MAP_PERSISTENT_BIT = 0x0040
MAP_UNSYNCHRONIZED_BIT = 0x0020
MAP_WRITE_BIT = 0x0002
NONE = 0
PRIMITIVE_RESTART = 0x8F9D
PROGRAM = 0x82E2
QUERY_RESULT = 0x8866
QUERY_RESULT_AVAILABLE = 0x8867
READ_WRITE = 0x88BA
SAMPLER_BINDING = 0x8919
SAMPLES_PASSED = 0x8914
SAMPLE_ALPHA_TO_COVERAGE = 0x809E
SAMPLE_MASK = 0x8E51
SHADER_STORAGE_BUFFER = 0x90D2
STENCIL = 0x1802
STENCIL_BUFFER_BIT = 0x0400
STENCIL_TEST = 0x0B90
TEXTURE = 0x1702
TEXTURE0 = 0x84C0
TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515
TEXTURE_LOD_BIAS = 0x8501
TEXTURE_MAG_FILTER = 0x2800
TEXTURE_MAX_LEVEL = 0x813D
TEXTURE_MIN_FILTER = 0x2801
TIMESTAMP = 0x8E28
UNIFORM_BUFFER = 0x8A11
ZERO_TO_ONE = 0x935F

WRAP_AXES = (0x2802, 0x2803, 0x8072)
ADDRESSES = {
    Address.WRAP: 0x2901,
    Address.MIRROR: 0x8370,
    Address.CLAMP: 0x812F,
    Address.BORDER: 0x812D,
    Address.MIRROR_ONCE: 0x8743,
}
BLENDS = {
    Blend.ZERO: 0,
    Blend.ONE: 1,
    Blend.SRC_COLOR: 0x0300,
    Blend.INV_SRC_COLOR: 0x0301,
    Blend.SRC_ALPHA: 0x0302,
    Blend.INV_SRC_ALPHA: 0x0303,
    Blend.DEST_ALPHA: 0x0304,
    Blend.INV_DEST_ALPHA: 0x0305,
    Blend.DEST_COLOR: 0x0306,
    Blend.INV_DEST_COLOR: 0x0307,
    Blend.SRC_ALPHA_SAT: 0x0308,
    Blend.BLEND_FACTOR: 0x8001,
    Blend.INV_BLEND_FACTOR: 0x8002,
}
BLEND_OPS = {
    BlendOp.ADD: 0x8006,
    BlendOp.MIN: 0x8007,
    BlendOp.MAX: 0x8008,
    BlendOp.SUBTRACT: 0x800A,
    BlendOp.REV_SUBTRACT: 0x800B,
}
COMPARISONS = {comparison: 0x0200 + index for index, comparison in enumerate(Comparison)}  # both have one order
COMPARISON_NAMES = dict(zip(Comparison, ("0", "<", "==", "<=", ">", "!=", ">=", "1"), strict=True))  # moderngl's
SHADER_TYPES = {"vs": 0x8B31, "ps": 0x8B30, "cs": 0x91B9}
STENCIL_OPS = {
    StencilOp.KEEP: 0x1E00,
    StencilOp.ZERO: 0,
    StencilOp.REPLACE: 0x1E01,
    StencilOp.INCR_SAT: 0x1E02,
    StencilOp.DECR_SAT: 0x1E03,
    StencilOp.INVERT: 0x150A,
    StencilOp.INCR: 0x8507,
    StencilOp.DECR: 0x8508,
}
TARGETS = {
    Dimension.BUFFER: 0x8C2A,
    Dimension.TEXTURE2D: 0x0DE1,
    Dimension.TEXTURE2D_ARRAY: 0x8C1A,
    Dimension.TEXTURE2DMS: 0x9100,
    Dimension.TEXTURE3D: 0x806F,
    Dimension.TEXTURECUBE: 0x8513,
    Dimension.TEXTURECUBE_ARRAY: 0x9009,
}
TOPOLOGIES = {
    Topology.POINT_LIST: 0,
    Topology.LINE_LIST: 1,
    Topology.LINE_STRIP: 3,
    Topology.TRIANGLE_LIST: 4,
    Topology.TRIANGLE_STRIP: 5,
}

_INTERNAL_FORMATS = {
    Format.R32G32B32A32_FLOAT: 0x8814,
    Format.R32G32B32A32_UINT: 0x8D70,
    Format.R32G32B32A32_SINT: 0x8D82,
    Format.R32G32B32_FLOAT: 0x8815,
    Format.R32G32B32_UINT: 0x8D71,
    Format.R32G32B32_SINT: 0x8D83,
    Format.R16G16B16A16_FLOAT: 0x881A,
    Format.R16G16B16A16_UNORM: 0x805B,
    Format.R16G16B16A16_UINT: 0x8D76,
    Format.R16G16B16A16_SNORM: 0x8F9B,
    Format.R16G16B16A16_SINT: 0x8D88,
    Format.R32G32_FLOAT: 0x8230,
    Format.R32G32_UINT: 0x823C,
    Format.R32G32_SINT: 0x823B,
    Format.D32_FLOAT_S8X24_UINT: 0x8CAD,
    Format.R10G10B10A2_UNORM: 0x8059,
    Format.R11G11B10_FLOAT: 0x8C3A,
    Format.R8G8B8A8_UNORM: 0x8058,
    Format.R8G8B8A8_UNORM_SRGB: 0x8C43,
    Format.R8G8B8A8_UINT: 0x8D7C,
    Format.R8G8B8A8_SNORM: 0x8F97,
    Format.R8G8B8A8_SINT: 0x8D8E,
    Format.R16G16_FLOAT: 0x822F,
    Format.R16G16_UNORM: 0x822C,
    Format.R16G16_UINT: 0x823A,
    Format.R16G16_SNORM: 0x8F99,
    Format.R16G16_SINT: 0x8239,
    Format.D32_FLOAT: 0x8CAC,
    Format.R32_FLOAT: 0x822E,
    Format.R32_UINT: 0x8236,
    Format.R32_SINT: 0x8235,
    Format.D24_UNORM_S8_UINT: 0x88F0,
    Format.R8G8_UNORM: 0x822B,
    Format.R8G8_UINT: 0x8238,
    Format.R8G8_SNORM: 0x8F95,
    Format.R8G8_SINT: 0x8237,
    Format.R16_FLOAT: 0x822D,
    Format.D16_UNORM: 0x81A5,
    Format.R16_UNORM: 0x822A,
    Format.R16_UINT: 0x8234,
    Format.R16_SNORM: 0x8F98,
    Format.R16_SINT: 0x8233,
    Format.R8_UNORM: 0x8229,
    Format.R8_UINT: 0x8232,
    Format.R8_SNORM: 0x8F94,
    Format.R8_SINT: 0x8231,
    Format.BC1_UNORM: 0x83F1,
    Format.BC1_UNORM_SRGB: 0x8C4D,
    Format.BC2_UNORM: 0x83F2,
    Format.BC2_UNORM_SRGB: 0x8C4E,
    Format.BC3_UNORM: 0x83F3,
    Format.BC3_UNORM_SRGB: 0x8C4F,
    Format.BC4_UNORM: 0x8DBB,
    Format.BC4_SNORM: 0x8DBC,
    Format.BC5_UNORM: 0x8DBD,
    Format.BC5_SNORM: 0x8DBE,
    Format.B8G8R8A8_UNORM: 0x8058,
    Format.B8G8R8A8_UNORM_SRGB: 0x8C43,
    Format.BC6H_UF16: 0x8E8F,
    Format.BC6H_SF16: 0x8E8E,
    Format.BC7_UNORM: 0x8E8C,
    Format.BC7_UNORM_SRGB: 0x8E8D,
}
_TYPES = {
    "i1": 0x1400,
    "u1": 0x1401,
    "i2": 0x1402,
    "u2": 0x1403,
    "i4": 0x1404,
    "u4": 0x1405,
    "f4": 0x1406,
    "f2": 0x140B,
}
_FLOAT_LAYOUTS = {1: 0x1903, 2: 0x8227, 3: 0x1907, 4: 0x1908}
_INTEGER_LAYOUTS = {1: 0x8D94, 2: 0x8228, 3: 0x8D98, 4: 0x8D99}
_PACKED = {
    Format.R10G10B10A2_UNORM: (_FLOAT_LAYOUTS[4], 0x8368),
    Format.R11G11B10_FLOAT: (_FLOAT_LAYOUTS[3], 0x8C3B),
    Format.D24_UNORM_S8_UINT: (DEPTH_STENCIL, 0x84FA),
    Format.D32_FLOAT_S8X24_UINT: (DEPTH_STENCIL, 0x8DAD),
}


class GlFormat(NamedTuple):
    internal: int
    layout: int
    type: int


def _describe(format: Format) -> GlFormat:
    internal, channel = _INTERNAL_FORMATS[format], _TYPES[format.dtype.str[1:]]
    if format in _PACKED:
        return GlFormat(internal, *_PACKED[format])
    if format.is_compressed:
        return GlFormat(internal, NONE, NONE)
    if format.is_depth:
        return GlFormat(internal, DEPTH_COMPONENT, channel)
    if format.name.startswith("B8G8R8"):
        return GlFormat(internal, BGRA, channel)
    return GlFormat(internal, (_INTEGER_LAYOUTS if format.is_integer else _FLOAT_LAYOUTS)[format.count], channel)


FORMATS = {format: _describe(format) for format in Format}
