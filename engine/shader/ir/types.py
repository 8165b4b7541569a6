"""Types. Each module interns its own, so equal types are identical and `is` compares them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from engine.shader.ir.enums import BuiltIn, Dim, Storage

if TYPE_CHECKING:
    from engine.shader.ir.values import Constant

Kind = Literal["bool", "int", "uint", "float"]


class Decorations(NamedTuple):
    """What the outside world needs to know about a global variable or a struct's member."""

    # Inputs and outputs: a system value, or else a location. The semantic ("TEXCOORD1") links the stages.
    builtin: BuiltIn | None = None
    location: int | None = None
    component: int | None = None
    blend_source: int | None = None  # 1 for the second colour of dual-source blending
    semantic: str = ""
    flat: bool = False
    noperspective: bool = False
    centroid: bool = False
    sample: bool = False
    invariant: bool = False
    # Resources. `binding` is the register's number; its letter follows from the type and from `read_only`.
    binding: int | None = None
    space: int | None = None
    attachment: int | None = None
    read_only: bool = False
    write_only: bool = False
    coherent: bool = False
    # Members of buffers, in bytes. `row_major` is SPIR-V's sense: a matrix's vectors are *not* contiguous.
    offset: int | None = None
    matrix_stride: int | None = None
    row_major: bool = False
    # The source's type, where ours loses something. Reflection understands "bool" and "column_major int2x3".
    declared: str = ""


class Type:
    """The base of all types. Those without parts of their own answer as a lone value would."""

    __slots__ = ()

    @property
    def parts(self) -> int:
        """How many components, columns, elements or members a value has; 0 if it is no composite or has no size."""
        return 0

    def part(self, index: int) -> Type:
        raise IndexError(f"{self} has no parts")


@dataclass(frozen=True, slots=True, eq=False)
class Void(Type):
    def __str__(self) -> str:
        return "void"


@dataclass(frozen=True, slots=True, eq=False)
class Scalar(Type):
    kind: Kind
    width: int = 32

    @property
    def scalar(self) -> Scalar:
        return self

    @property
    def count(self) -> int:
        return 1

    def __str__(self) -> str:
        return self.kind if self.width == 32 else f"{self.kind}{self.width}_t"


@dataclass(frozen=True, slots=True, eq=False)
class Vector(Type):
    scalar: Scalar
    count: int

    @property
    def parts(self) -> int:
        return self.count

    def part(self, index: int) -> Scalar:
        return self.scalar

    def __str__(self) -> str:
        return f"{self.scalar}{self.count}"


@dataclass(frozen=True, slots=True, eq=False)
class Matrix(Type):
    """`count` float vectors. SPIR-V calls them columns; they hold the *rows* of an HLSL matrix."""

    column: Vector
    count: int

    @property
    def parts(self) -> int:
        return self.count

    def part(self, index: int) -> Vector:
        return self.column

    def __str__(self) -> str:
        return f"{self.column.scalar}{self.count}x{self.column.count}"


@dataclass(frozen=True, slots=True, eq=False)
class Array(Type):
    element: Type
    count: int | None  # None: as long as the buffer that it ends
    stride: int | None = None
    sized_by: Constant | None = None  # the specialisation constant whose default is `count`

    @property
    def parts(self) -> int:
        return self.count or 0

    def part(self, index: int) -> Type:
        return self.element

    def __str__(self) -> str:
        return f"{self.element}[{self.count or ''}]"


class Member(NamedTuple):
    name: str
    type: Type
    decorations: Decorations = Decorations()


@dataclass(frozen=True, slots=True, eq=False)
class Struct(Type):
    name: str
    members: tuple[Member, ...]
    is_block: bool = False  # the outermost struct of a buffer

    @property
    def parts(self) -> int:
        return len(self.members)

    def part(self, index: int) -> Type:
        return self.members[index].type

    def __str__(self) -> str:
        return f"struct {self.name}".rstrip()


@dataclass(frozen=True, slots=True, eq=False)
class Pointer(Type):
    pointee: Type
    storage: Storage

    def __str__(self) -> str:
        return f"{self.storage.name.lower()} {self.pointee}*"


@dataclass(frozen=True, slots=True, eq=False)
class Image(Type):
    texel: Scalar
    dim: Dim
    arrayed: bool = False
    multisampled: bool = False
    writable: bool = False
    format: str = ""  # one of IMAGE_FORMATS

    @property
    def axes(self) -> int:
        """How many coordinates address a point in one layer."""
        return {Dim.D1: 1, Dim.BUFFER: 1, Dim.D3: 3, Dim.CUBE: 3}.get(self.dim, 2)

    def __str__(self) -> str:
        traits = "_ms" * self.multisampled + "_array" * self.arrayed
        return f"{'rw_' * self.writable}image_{self.dim.name.lower()}{traits}<{self.texel}>"


@dataclass(frozen=True, slots=True, eq=False)
class Sampler(Type):
    def __str__(self) -> str:
        return "sampler"


@dataclass(frozen=True, slots=True, eq=False)
class SampledImage(Type):
    image: Image

    def __str__(self) -> str:
        return f"sampled_{self.image}"


Numeric = Scalar | Vector
Handle = Image | Sampler | SampledImage

_T = TypeVar("_T", bound=Type)


class Types:
    """The types of one module."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Any] = {}
        self.void = Void()
        self.sampler = Sampler()
        self.boolean = self.scalar("bool")
        self.i32 = self.scalar("int")
        self.u32 = self.scalar("uint")
        self.f32 = self.scalar("float")

    def _intern(self, make: Callable[..., _T], *fields: object) -> _T:
        key = (make, *fields)
        found: _T | None = self._known.get(key)
        if found is None:
            found = self._known[key] = make(*fields)
        return found

    def scalar(self, kind: Kind, width: int = 32) -> Scalar:
        return self._intern(Scalar, kind, width)

    def vector(self, scalar: Scalar, count: int) -> Vector:
        return self._intern(Vector, scalar, count)

    def numeric(self, scalar: Scalar, count: int) -> Numeric:
        """A vector, or the scalar itself for a count of 1."""
        return scalar if count == 1 else self._intern(Vector, scalar, count)

    def matrix(self, column: Vector, count: int) -> Matrix:
        return self._intern(Matrix, column, count)

    def array(
        self, element: Type, count: int | None, stride: int | None = None, sized_by: Constant | None = None
    ) -> Array:
        return self._intern(Array, element, count, stride, sized_by)

    def struct(self, name: str, members: Iterable[Member], is_block: bool = False) -> Struct:
        return self._intern(Struct, name, tuple(members), is_block)

    def pointer(self, pointee: Type, storage: Storage = Storage.FUNCTION) -> Pointer:
        return self._intern(Pointer, pointee, storage)

    def image(
        self,
        texel: Scalar,
        dim: Dim,
        arrayed: bool = False,
        multisampled: bool = False,
        writable: bool = False,
        format: str = "",
    ) -> Image:
        return self._intern(Image, texel, dim, arrayed, multisampled, writable, format)

    def sampled_image(self, image: Image) -> SampledImage:
        return self._intern(SampledImage, image)


def innermost(type: Type) -> Type:
    """The element of an array of any depth; any other type itself."""
    while isinstance(type, Array):
        type = type.element
    return type


def dimensions(type: Type) -> tuple[int, ...]:
    """The counts of an array of any depth, outermost first, with 0 for a missing one."""
    return (type.parts, *dimensions(type.element)) if isinstance(type, Array) else ()
