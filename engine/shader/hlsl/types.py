"""The front end's types, and the table of HLSL's built-in ones."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from typing import Literal, NamedTuple

from engine.shader.hlsl.lexer import Token

Family = Literal["bool", "int", "uint", "float", "double"]
Attributes = dict[str, tuple[int | str, ...]]
Packing = Literal["cbuffer", "tight", "std140", "std430"]

in_glsl = ContextVar("in_glsl", default=False)  # whether messages spell types as GLSL does


@dataclass(frozen=True, slots=True, eq=False)
class Base:
    """A component type. `half` and the minimum-precision types differ only for overloading: they have 32 bits."""

    name: str
    family: Family
    rank: int  # of two operands, the higher rank wins

    @property
    def is_float(self) -> bool:
        return self.family in ("float", "double")

    @property
    def size(self) -> int:
        return 8 if self.family == "double" else 4


_BY_RANK: list[tuple[str, Family]] = [
    ("bool", "bool"),
    ("min12int", "int"),
    ("min16int", "int"),
    ("min16uint", "uint"),
    ("int", "int"),
    ("uint", "uint"),
    ("min10float", "float"),
    ("min16float", "float"),
    ("half", "float"),
    ("float", "float"),
    ("double", "double"),
]
BASES = {name: Base(name, family, rank) for rank, (name, family) in enumerate(_BY_RANK)}


class Form(Enum):
    SCALAR = "scalar"
    VECTOR = "vector"
    MATRIX = "matrix"


class Type:
    __slots__ = ()

    count: int  # components, where an object counts as one
    has_objects: bool
    depth: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class Numeric(Type):
    """A scalar, a vector (one row) or a matrix. Make one with `numeric`, so that equal means identical."""

    base: Base
    form: Form
    rows: int
    columns: int
    count: int
    has_objects: bool = False

    def of(self, base: Base) -> Numeric:
        """The same shape with other components."""
        return numeric(base, self.form, self.rows, self.columns)

    @property
    def is_grid(self) -> bool:
        """Whether it has more than one row and more than one column."""
        return self.rows > 1 and self.columns > 1

    @property
    def hlsl_name(self) -> str:
        shape = {Form.SCALAR: "", Form.VECTOR: f"{self.columns}", Form.MATRIX: f"{self.rows}x{self.columns}"}
        return self.base.name + shape[self.form]

    @property
    def glsl_name(self) -> str:
        """A GLSL matrix's columns are what is here called its rows."""
        prefix = "" if self.base.family == "float" else self.base.family[0]
        if self.form is Form.MATRIX:
            return f"{prefix}mat{self.rows}" + f"x{self.columns}" * (self.rows != self.columns)
        return f"{prefix}vec{self.columns}" if self.count > 1 else self.base.family

    def __str__(self) -> str:
        return self.glsl_name if in_glsl.get() else self.hlsl_name


@cache
def numeric(base: Base, form: Form, rows: int, columns: int, /) -> Numeric:
    return Numeric(base, form, rows, columns, rows * columns)


def scalar(base: Base) -> Numeric:
    return numeric(base, Form.SCALAR, 1, 1)


def vector(base: Base, size: int) -> Numeric:
    return numeric(base, Form.VECTOR, 1, size)


def matrix(base: Base, rows: int, columns: int) -> Numeric:
    return numeric(base, Form.MATRIX, rows, columns)


def row(base: Base, size: int) -> Numeric:
    """A vector, or a scalar for a size of one."""
    return vector(base, size) if size > 1 else scalar(base)


BOOL, INT, UINT, FLOAT, DOUBLE = (scalar(BASES[name]) for name in ("bool", "int", "uint", "float", "double"))


@dataclass(slots=True, unsafe_hash=True)
class Array(Type):
    element: Type
    length: int  # 0 for an array of resources with no bound

    def __post_init__(self) -> None:
        self.count = self.length * self.element.count
        self.has_objects = self.element.has_objects
        self.depth = self.element.depth + 1

    count: int = field(init=False, compare=False)
    has_objects: bool = field(init=False, compare=False)
    depth: int = field(init=False, compare=False)

    def __str__(self) -> str:
        sizes, inner = "", self
        while True:
            sizes += f"[{inner.length or ''}]"
            if not isinstance(inner.element, Array):
                return f"{inner.element}{sizes}"
            inner = inner.element


@dataclass(slots=True, eq=False)
class Declared:
    """What fields, variables and parameters have in common."""

    name: str
    at: Token
    type: Type
    modifiers: frozenset[str] = frozenset()
    semantic: Token | None = None
    attributes: Attributes = field(default_factory=dict)

    @property
    def row_major(self) -> bool:
        return "row_major" in self.modifiers

    def packs_rows(self, outer: bool) -> bool:
        """For a field. In a GLSL struct it takes the order of the block's member that holds it."""
        return outer if "inherits_order" in self.modifiers else self.row_major


class Bitfield(NamedTuple):
    type: Numeric
    offset: int  # in bits, within its 32-bit word
    width: int


@dataclass(slots=True, eq=False)
class Struct(Type):
    name: str
    fields: list[Declared] = field(default_factory=list)
    count: int = 0
    has_objects: bool = False
    depth: int = 1
    parent: Struct | None = None  # whose fields come first
    is_interface: bool = False
    bitfields: dict[int, list[Bitfield]] = field(default_factory=dict)  # by the index of the field that is their word

    def add(self, member: Declared) -> None:
        self.fields.append(member)
        self.count += member.type.count
        self.has_objects |= member.type.has_objects
        self.depth = max(self.depth, member.type.depth + 1)

    def __str__(self) -> str:
        return self.name


class Role(Enum):
    """What an object is for."""

    TEXTURE = "texture"  # typed buffers too
    SAMPLER = "sampler"
    STRUCTURED = "structured buffer"
    BYTES = "byte-address buffer"
    CONSTANTS = "constant buffer"
    EFFECT = "effect object"  # states, shaders and strings, which never reach a shader
    UNSUPPORTED = "unsupported object"


@dataclass(frozen=True, slots=True)
class Object(Type):
    name: str
    role: Role
    dimension: str = ""  # "1D", "2D", "3D", "Cube", "Buffer" or "SubpassData"; empty if it has none
    arrayed: bool = False
    multisampled: bool = False
    writable: bool = False
    element: Type | None = None  # what a texture or buffer holds
    normalised: str = field(default="", compare=False)  # "unorm" or "snorm"
    row_major: bool = field(default=False, compare=False)  # of a matrix element
    combined: bool = False  # a GLSL texture that has its own sampler
    packing: Packing | None = None  # of a GLSL block
    is_storage: bool = False  # a GLSL buffer block
    count: int = 1
    has_objects: bool = True

    @property
    def axes(self) -> int:
        """How many coordinates pick a point within one layer."""
        return {"1D": 1, "Buffer": 1, "3D": 3, "Cube": 3}.get(self.dimension, 2)

    @property
    def has_mips(self) -> bool:
        return not (self.writable or self.multisampled or self.dimension in ("Buffer", "SubpassData"))

    def __str__(self) -> str:
        return f"{self.name}<{self.element}>" if self.element and not in_glsl.get() else self.name


@dataclass(frozen=True, slots=True, eq=False)
class Special(Type):
    name: str
    count: int = 0
    has_objects: bool = False

    def __str__(self) -> str:
        return self.name


VOID = Special("void")
NULL = Special("NULL", 1, True)
STRING = Object("string", Role.EFFECT)
SHADER = Object("shader", Role.EFFECT)
FLOAT4 = vector(FLOAT.base, 4)


def parts(type: Type) -> list[Type]:
    """The types of an array's elements or a struct's fields."""
    if isinstance(type, Array):
        return [type.element] * type.length
    return [member.type for member in type.fields] if isinstance(type, Struct) else []


def components(type: Type) -> list[Type]:
    """The scalars and objects in `type`, in the order of an initialiser list."""
    match type:
        case Numeric():
            return [scalar(type.base)] * type.count
        case Array():
            return components(type.element) * type.length
        case Struct():
            return [component for member in type.fields if member.type.count for component in components(member.type)]
    return [type] * type.count


def initialisers(type: Type) -> int:
    """How many values an initialiser list needs: one for each component, but one for each bitfield of a word."""
    if isinstance(type, Struct):
        counts = (
            initialisers(each.type) if each.type.depth else each.type.count for each in type.fields if each.type.count
        )
        return sum(counts) + sum(len(each) - 1 for each in type.bitfields.values())
    return initialisers(type.element) * type.length if isinstance(type, Array) else type.count


def innermost(type: Type) -> Type:
    while isinstance(type, Array):
        type = type.element
    return type


def _numerics() -> Iterator[tuple[str, Type]]:
    aliases = {"dword": "uint", "int32_t": "int", "uint32_t": "uint", "float32_t": "float", "float64_t": "double"}
    for name in [*BASES, *aliases]:
        base = BASES[aliases.get(name, name)]
        yield name, scalar(base)
        for rows in range(1, 5):
            yield f"{name}{rows}", vector(base, rows)
            yield from ((f"{name}{rows}x{columns}", matrix(base, rows, columns)) for columns in range(1, 5))


def _textures() -> Iterator[Object]:
    for shape in ("1D", "1DArray", "2D", "2DArray", "2DMS", "2DMSArray", "3D", "Cube", "CubeArray", "Buffer"):
        dimension = shape.removesuffix("Array").removesuffix("MS")
        name = shape if shape == "Buffer" else f"Texture{shape}"
        texture = Object(name, Role.TEXTURE, dimension, "Array" in shape, "MS" in shape, element=FLOAT4)
        yield texture
        if dimension != "Cube" and not texture.multisampled:
            yield replace(texture, name=f"RW{name}", writable=True)
            yield Object(f"RasterizerOrdered{name}", Role.UNSUPPORTED)
    yield Object("SubpassInput", Role.TEXTURE, "SubpassData", element=FLOAT4)
    yield Object("SubpassInputMS", Role.TEXTURE, "SubpassData", multisampled=True, element=FLOAT4)


_SHADERS = "VertexShader PixelShader ComputeShader GeometryShader HullShader DomainShader"
_STATES = "BlendState DepthStencilState RasterizerState RenderTargetView DepthStencilView"
_UNSUPPORTED = """InputPatch OutputPatch PointStream LineStream TriangleStream RaytracingAccelerationStructure RayQuery
    RasterizerOrderedStructuredBuffer RasterizerOrderedByteAddressBuffer"""

_OBJECTS = [
    *_textures(),
    Object("texture", Role.TEXTURE),
    Object("SamplerState", Role.SAMPLER),
    Object("SamplerComparisonState", Role.SAMPLER),
    *(Object(f"sampler{shape}", Role.SAMPLER, shape.title()) for shape in ("1D", "2D", "3D", "CUBE")),
    Object("StructuredBuffer", Role.STRUCTURED),
    *(Object(f"{kind}StructuredBuffer", Role.STRUCTURED, writable=True) for kind in ("RW", "Append", "Consume")),
    Object("ByteAddressBuffer", Role.BYTES),
    Object("RWByteAddressBuffer", Role.BYTES, writable=True),
    Object("ConstantBuffer", Role.CONSTANTS),
    Object("TextureBuffer", Role.CONSTANTS),
    STRING,
    *(Object(name, Role.EFFECT) for name in f"{_SHADERS} {_STATES}".split()),
    *(Object(name, Role.UNSUPPORTED) for name in _UNSUPPORTED.split()),
]

BUILT_IN: dict[str, Type] = {
    **dict(_numerics()),
    **{each.name: each for each in _OBJECTS},
    "void": VOID,
    "vector": FLOAT4,
    "matrix": matrix(FLOAT.base, 4, 4),
}
BUILT_IN["sampler"] = BUILT_IN["SamplerState"]
BUILT_IN |= {f"texture{shape}": BUILT_IN[f"Texture{shape.title()}"] for shape in ("1D", "2D", "3D", "CUBE")}

# Direct3D 9 took these in any letter case. The other spellings may be declared as something else.
_CASELESS = {
    name.lower(): BUILT_IN[name]
    for name in ("dword", "float", "vector", "matrix", "string", "texture", "VertexShader", "PixelShader", "sampler")
}


def built_in(name: str) -> Type | None:
    return BUILT_IN.get(name) or _CASELESS.get(name.lower())


def attribute_number(attributes: Attributes, name: str, position: int = 0) -> int | None:
    """One argument of an attribute, if it is there and is a number that could be a slot or a count."""
    arguments = attributes.get(name, ())
    value = arguments[position] if position < len(arguments) else None
    return int(value) if isinstance(value, int) and 0 <= value < 1 << 24 else None
