"""Shader reflection: inputs, outputs and resources, as frozen data."""

from dataclasses import dataclass
from typing import Literal

from engine.base.internal import Internal

ScalarName = Literal["bool", "int", "uint", "float", "double"]
Dimension = Literal["1d", "2d", "3d", "cube", "buffer"]


@dataclass(frozen=True, slots=True)
class Element:
    """One input or output of at most four components. A matrix or array has one for each of its vectors."""

    name: str
    semantic: str  # in capitals, without its number: "TEXCOORD". Empty if the bytecode has none.
    semantic_index: int
    location: int | None  # None for a system value
    scalar: ScalarName
    components: int
    system_value: str = ""  # a BuiltIn in lower case: "position", "frag_coord", "vertex_index"
    used: bool = True


@dataclass(frozen=True, slots=True)
class Field:
    """A member of a buffer or of a struct in one, laid out in NumPy's terms.

    `shape` has the array's dimensions, then the rows and columns of a matrix or the components of a vector, and
    `strides` the bytes between neighbours along each. A struct has `members`, whose offsets count from its own.
    """

    name: str
    offset: int
    size: int
    scalar: ScalarName | None  # None for a struct. A bool takes four bytes.
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    array_rank: int = 0  # how many of the dimensions are the array's
    members: tuple["Field", ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Resource:
    """`slot` is where the device binds it: its register, or the next free one if it has none or is in another space."""

    name: str
    slot: int
    count: int = 1  # an array takes so many slots
    space: int = 0
    register: int | None = None
    used: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class ConstantBuffer(Resource):
    """A b register."""

    size: int  # a multiple of 16
    members: tuple[Field, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Texture(Resource):
    """A t register, or a u register if it is writable."""

    dimension: Dimension
    scalar: ScalarName
    arrayed: bool = False
    multisampled: bool = False
    writable: bool = False
    format: str = ""  # of a writable one, as GLSL spells it


@dataclass(frozen=True, slots=True, kw_only=True)
class Sampler(Resource):
    """An s register. A texture that comes with its own sampler is listed as both, under one name."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Buffer(Resource):
    """A structured or byte-address buffer: a t register, or a u register if it is writable."""

    writable: bool
    stride: int  # of the array that it ends with; 0 if there is none
    members: tuple[Field, ...]
    declared: str = ""


@dataclass(frozen=True, slots=True)
class SpecializationConstant:
    name: str
    id: int
    default: bool | int | float


@dataclass(frozen=True, slots=True)
class Reflection:
    stage: Literal["vs", "ps", "cs"]
    entry: str
    inputs: tuple[Element, ...] = ()
    outputs: tuple[Element, ...] = ()
    constant_buffers: tuple[ConstantBuffer, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    specialization_constants: tuple[SpecializationConstant, ...] = ()
    workgroup_size: tuple[int, ...] = ()
    opengl_origin: Internal[bool] = False  # it is from OpenGL's dialect of GLSL, where v = 0 is a picture's bottom
