"""Direct3D 11's enumerations, without their prefixes: `D3D11_BLEND_SRC_ALPHA` is `Blend.SRC_ALPHA`."""

from enum import Enum, Flag, auto

from engine.base.internal import internal


class _Enum(Enum):
    __hash__ = object.__hash__  # Enum's own is written in Python, and draws look these up in tables


class Usage(_Enum):
    DEFAULT = auto()
    IMMUTABLE = auto()
    DYNAMIC = auto()
    STAGING = auto()


class Bind(Flag):
    NONE = 0
    VERTEX_BUFFER = auto()
    INDEX_BUFFER = auto()
    CONSTANT_BUFFER = auto()
    SHADER_RESOURCE = auto()
    RENDER_TARGET = auto()
    DEPTH_STENCIL = auto()
    UNORDERED_ACCESS = auto()
    INDIRECT_ARGS = auto()
    """A buffer that holds the arguments of indirect draws and dispatches."""


class Map(_Enum):
    READ = auto()
    WRITE = auto()
    READ_WRITE = auto()
    WRITE_DISCARD = auto()
    WRITE_NO_OVERWRITE = auto()


class Dimension(_Enum):
    """What a shader sees through a view."""

    BUFFER = "Buffer"
    TEXTURE1D = "Texture1D"
    TEXTURE1D_ARRAY = "Texture1DArray"
    TEXTURE2D = "Texture2D"
    TEXTURE2D_ARRAY = "Texture2DArray"
    TEXTURE2DMS = "Texture2DMS"
    TEXTURE3D = "Texture3D"
    TEXTURECUBE = "TextureCube"
    TEXTURECUBE_ARRAY = "TextureCubeArray"

    @property
    @internal
    def stored_as(self) -> "Dimension":
        """The drivers store a 1D texture as a 2D one that is one texel high, and shaders are compiled to match."""
        return Dimension(self.value.replace("1D", "2D"))


CUBES = (Dimension.TEXTURECUBE, Dimension.TEXTURECUBE_ARRAY)


class Topology(_Enum):
    POINT_LIST = auto()
    LINE_LIST = auto()
    LINE_STRIP = auto()
    TRIANGLE_LIST = auto()
    TRIANGLE_STRIP = auto()


class Blend(_Enum):
    ZERO = auto()
    ONE = auto()
    SRC_COLOR = auto()
    INV_SRC_COLOR = auto()
    SRC_ALPHA = auto()
    INV_SRC_ALPHA = auto()
    DEST_ALPHA = auto()
    INV_DEST_ALPHA = auto()
    DEST_COLOR = auto()
    INV_DEST_COLOR = auto()
    SRC_ALPHA_SAT = auto()
    BLEND_FACTOR = auto()
    INV_BLEND_FACTOR = auto()


class BlendOp(_Enum):
    ADD = auto()
    SUBTRACT = auto()
    REV_SUBTRACT = auto()
    MIN = auto()
    MAX = auto()


class ColorWrite(Flag):
    NONE = 0
    RED = 1
    GREEN = 2
    BLUE = 4
    ALPHA = 8
    ALL = 15


class Comparison(_Enum):
    NEVER = auto()
    LESS = auto()
    EQUAL = auto()
    LESS_EQUAL = auto()
    GREATER = auto()
    NOT_EQUAL = auto()
    GREATER_EQUAL = auto()
    ALWAYS = auto()


class StencilOp(_Enum):
    KEEP = auto()
    ZERO = auto()
    REPLACE = auto()
    INCR_SAT = auto()
    DECR_SAT = auto()
    INVERT = auto()
    INCR = auto()
    DECR = auto()


class Fill(_Enum):
    WIREFRAME = 2
    SOLID = 3


class Cull(_Enum):
    NONE = auto()
    FRONT = auto()
    BACK = auto()


class Filter(_Enum):
    """The values are Direct3D's, with one bit each for linear minification, magnification and mip blending."""

    MIN_MAG_MIP_POINT = 0x00
    MIN_MAG_POINT_MIP_LINEAR = 0x01
    MIN_POINT_MAG_LINEAR_MIP_POINT = 0x04
    MIN_POINT_MAG_MIP_LINEAR = 0x05
    MIN_LINEAR_MAG_MIP_POINT = 0x10
    MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x11
    MIN_MAG_LINEAR_MIP_POINT = 0x14
    MIN_MAG_MIP_LINEAR = 0x15
    ANISOTROPIC = 0x55

    @property
    @internal
    def min_linear(self) -> bool:
        return bool(self.value & 0x10)

    @property
    @internal
    def mag_linear(self) -> bool:
        return bool(self.value & 0x04)

    @property
    @internal
    def mip_linear(self) -> bool:
        return bool(self.value & 0x01)


class Address(_Enum):
    WRAP = auto()
    MIRROR = auto()
    CLAMP = auto()
    BORDER = auto()
    MIRROR_ONCE = auto()


class QueryKind(_Enum):
    OCCLUSION = auto()
    """The samples that passed the depth and stencil tests between `begin` and `end`."""
    OCCLUSION_PREDICATE = auto()
    """1 if any did, else 0."""
    TIMESTAMP = auto()
    """The GPU's clock at `end`, in nanoseconds."""
    TIME_ELAPSED = auto()
    """The nanoseconds that the GPU took from `begin` to `end`."""
