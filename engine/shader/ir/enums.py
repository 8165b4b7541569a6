"""The IR's enumerations. Their numbers are SPIR-V's, so that reading and writing need no second table."""

from enum import IntEnum, IntFlag


class Storage(IntEnum):
    """Where a variable lives."""

    HANDLE = 0  # textures and samplers
    INPUT = 1
    UNIFORM = 2  # constant buffers
    OUTPUT = 3
    WORKGROUP = 4  # groupshared
    PRIVATE = 6  # static globals
    FUNCTION = 7
    PUSH_CONSTANT = 9
    IMAGE = 11  # one texel, for atomics
    BUFFER = 12  # structured and byte-address buffers


class BuiltIn(IntEnum):
    """A system value."""

    POSITION = 0
    POINT_SIZE = 1
    CLIP_DISTANCE = 3
    CULL_DISTANCE = 4
    VERTEX_ID = 5
    INSTANCE_ID = 6
    PRIMITIVE_ID = 7
    LAYER = 9
    VIEWPORT_INDEX = 10
    FRAG_COORD = 15
    POINT_COORD = 16
    FRONT_FACING = 17
    SAMPLE_ID = 18
    SAMPLE_POSITION = 19
    SAMPLE_MASK = 20
    FRAG_DEPTH = 22
    HELPER_INVOCATION = 23
    NUM_WORKGROUPS = 24
    WORKGROUP_SIZE = 25
    WORKGROUP_ID = 26
    LOCAL_INVOCATION_ID = 27
    GLOBAL_INVOCATION_ID = 28
    LOCAL_INVOCATION_INDEX = 29
    VERTEX_INDEX = 42
    INSTANCE_INDEX = 43
    BASE_VERTEX = 4424
    BASE_INSTANCE = 4425
    DRAW_INDEX = 4426
    VIEW_INDEX = 4440
    STENCIL_REF = 5014


class Mode(IntEnum):
    """A promise or request of a pixel shader."""

    ORIGIN_LOWER_LEFT = 8  # of FRAG_COORD
    EARLY_FRAGMENT_TESTS = 9
    DEPTH_GREATER = 14
    DEPTH_LESS = 15
    DEPTH_UNCHANGED = 16


class Dim(IntEnum):
    D1 = 0
    D2 = 1
    D3 = 2
    CUBE = 3
    RECT = 4
    BUFFER = 5
    SUBPASS = 6


class ImageOperand(IntFlag):
    """The optional operands of an image operation, in the order in which they follow its fixed ones."""

    BIAS = 1
    LOD = 2
    GRAD = 4  # two operands
    CONST_OFFSET = 8
    OFFSET = 16
    CONST_OFFSETS = 32
    SAMPLE = 64
    MIN_LOD = 128


class Scope(IntEnum):
    DEVICE = 1
    WORKGROUP = 2


class Memory(IntFlag):
    """What a barrier orders."""

    ACQUIRE_RELEASE = 0x8
    BUFFERS = 0x40
    WORKGROUP = 0x100
    IMAGES = 0x800


# Texel formats of read-write images, spelt as in GLSL. A format's index is its number in SPIR-V.
IMAGE_FORMATS = (
    *("", "rgba32f", "rgba16f", "r32f", "rgba8", "rgba8_snorm", "rg32f", "rg16f", "r11f_g11f_b10f", "r16f"),
    *("rgba16", "rgb10_a2", "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm"),
    *("r8_snorm", "rgba32i", "rgba16i", "rgba8i", "r32i", "rg32i", "rg16i", "rg8i", "r16i", "r8i"),
    *("rgba32ui", "rgba16ui", "rgba8ui", "r32ui", "rgb10_a2ui", "rg32ui", "rg16ui", "rg8ui", "r16ui", "r8ui"),
)
