"""Places (l-values): what an expression denotes before it is loaded. Each can load, store and select a part."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.shader import ir
from engine.shader.hlsl import types
from engine.shader.hlsl.lowering.layout import Layout
from engine.shader.hlsl.lowering.values import Emitter, Handle, Value, ir_value
from engine.shader.hlsl.report import SourceError
from engine.shader.hlsl.types import Array, Declared, Form, Numeric, Struct, Type
from engine.shader.ir import ops


@dataclass(slots=True)
class Place(ABC):
    b: Emitter
    type: Type

    @abstractmethod
    def load(self) -> Value: ...

    def store(self, value: Value) -> None:
        raise SourceError(self.b.at, "this cannot be assigned to")

    def address(self) -> ir.Value:
        """A pointer that atomic operations accept."""
        raise SourceError(self.b.at, "an atomic operation needs group-shared memory or a writable resource")

    def interpolated(self, read: Callable[[ir.Value], ir.Value]) -> Value:
        """Load an input of the pixel shader, through `read(pointer)`."""
        raise SourceError(
            self.b.at, "this must be a floating-point scalar or vector that the pixel shader takes as input"
        )

    def field(self, index: int, type: Type) -> Place:
        return Part(self.b, type, self, self.b.constants.i32(index))

    def element(self, index: ir.Value, type: Type) -> Place:
        if not (isinstance(self.type, Numeric) and (self.type.count == type.count or isinstance(index, ir.Literal))):
            return Part(self.b, type, self, index)
        first = index.bits * type.count if isinstance(index, ir.Literal) else 0
        return self.pick(range(first, first + type.count), type)

    def pick(self, components: Sequence[int], type: Type) -> Place:
        return Swizzled(self.b, type, self, components)


@dataclass(slots=True)
class RValue(Place):
    """A value that is not in memory."""

    value: ir.Value

    def load(self) -> Value:
        return self.value

    def element(self, index: ir.Value, type: Type) -> Place:
        if isinstance(self.type, Array) and not isinstance(index, ir.Literal):
            return Memory(self.b, self.type, self.b.spill(self.value)).element(index, type)
        return Place.element(self, index, type)


@dataclass(slots=True)
class ConstantVariable(RValue):
    """A variable whose value is followed while compiling."""

    def store(self, value: Value) -> None:
        self.value = ir_value(value)


@dataclass(slots=True)
class UniformArray(Place):
    """Stands for a uniform in any function, so that passing it copies nothing."""

    uniform: Declared
    reach: Callable[[], Place]

    def load(self) -> Value:
        return self.reach().load()

    def element(self, index: ir.Value, type: Type) -> Place:
        return self.reach().element(index, type)


@dataclass(slots=True)
class Converted(Place):
    """A variable that is seen as another type."""

    actual: Place

    def load(self) -> Value:
        return self.b.cast(self.actual.load(), self.actual.type, self.type)

    def store(self, value: Value) -> None:
        self.actual.store(self.b.cast(value, self.type, self.actual.type))


@dataclass(slots=True)
class Bits(Place):
    word: Place
    bitfield: types.Bitfield

    def load(self) -> Value:
        """Shifts, since GLSL 330 has no bitfieldExtract."""
        b, (type, offset, width) = self.b, self.bitfield
        top = b.op(ops.ShiftLeftLogical, ir_value(self.word.load()), b.constants.u32(32 - offset - width))
        shift = ops.ShiftRightArithmetic if type.base.family == "int" else ops.ShiftRightLogical
        return b.convert(b.op(shift, top, b.constants.u32(32 - width)), b.scalar(type.base))

    def store(self, value: Value) -> None:
        self.word.store(with_bits(self.b, ir_value(self.word.load()), self.bitfield, ir_value(value)))


def with_bits(b: Emitter, word: ir.Value, bitfield: types.Bitfield, value: ir.Value) -> ir.Value:
    mask, bits = (1 << bitfield.width) - 1 << bitfield.offset, b.convert(value, b.scalar(bitfield.type.base))
    moved = b.op(ops.ShiftLeftLogical, b.convert(bits, b.types.u32), b.constants.u32(bitfield.offset))
    kept = b.op(ops.BitwiseAnd, word, b.constants.u32(~mask))
    return b.op(ops.BitwiseOr, kept, b.op(ops.BitwiseAnd, moved, b.constants.u32(mask)))


@dataclass(slots=True)
class Memory(Place):
    """What a pointer points to. In a buffer, its `layout` says how."""

    pointer: ir.Value
    layout: Layout | None = None
    row_major: bool = False

    @property
    def pointer_type(self) -> ir.Pointer:
        assert isinstance(self.pointer.type, ir.Pointer)
        return self.pointer.type

    def load(self) -> Value:
        value = self.b.load(self.pointer)
        return self.layout.unpack(value, self.type, self.row_major) if self.layout else value

    def store(self, value: Value) -> None:
        stored = ir_value(value)
        if self.layout:
            stored = self.layout.pack(stored, self.type, self.row_major, self.pointer_type.pointee)
        self.b.store(self.pointer, stored)

    def address(self) -> ir.Value:
        is_shared = self.pointer_type.storage in (ir.Storage.BUFFER, ir.Storage.WORKGROUP)
        return self.pointer if is_shared else Place.address(self)

    def interpolated(self, read: Callable[[ir.Value], ir.Value]) -> Value:
        return read(self.pointer) if self.pointer_type.storage is ir.Storage.INPUT else Place.interpolated(self, read)

    def field(self, index: int, type: Type) -> Place:
        assert isinstance(self.type, Struct)
        member = self.layout.member(self.type, self.pointer_type.pointee, index) if self.layout else index
        if member is None:
            return temporary(self.b, type, self.b.zero(type))
        row_major = self.type.fields[index].packs_rows(self.row_major)
        return Memory(self.b, type, self.b.access(self.pointer, member), self.layout, row_major)

    def element(self, index: ir.Value, type: Type) -> Place:
        if isinstance(self.type, Numeric) and not self._is_addressable(self.type):
            return Place.element(self, index, type)
        return Memory(self.b, type, self.b.access(self.pointer, index), self.layout, self.row_major)

    def pick(self, components: Sequence[int], type: Type) -> Place:
        if len(components) == 1 and isinstance(self.type, Numeric) and self.type.count == 1:
            return Memory(self.b, type, self.pointer, self.layout)
        is_shared = self.pointer_type.storage in (ir.Storage.BUFFER, ir.Storage.WORKGROUP)
        if is_shared and isinstance(self.type, Numeric) and self._is_addressable(self.type):
            # Other threads may be writing the components that are not picked.
            paths = [divmod(each, self.type.columns) if self.type.is_grid else (each,) for each in components]
            scalar = types.scalar(self.type.base)
            cells = [Memory(self.b, scalar, self.b.access(self.pointer, *path), self.layout) for path in paths]
            return cells[0] if type.count == 1 else ComponentList(self.b, type, cells)
        return Swizzled(self.b, type, self, components)

    def _is_addressable(self, type: Numeric) -> bool:
        """Whether the parts of the IR's type are the components of a vector, or the rows of a matrix."""
        if type.form is not Form.MATRIX:
            return type.count > 1
        return type.is_grid and (not self.layout or self.row_major or type.base.is_float)


@dataclass(slots=True)
class ComponentList(Place):
    """A vector or matrix whose components each have a place of their own."""

    cells: Sequence[Place]

    def load(self) -> Value:
        return self.b.assemble(self.type, (cell.load() for cell in self.cells))

    def store(self, value: Value) -> None:
        for cell, component in zip(self.cells, self.b.flatten(value, self.type), strict=True):
            cell.store(component)

    def pick(self, components: Sequence[int], type: Type) -> Place:
        return ComponentList(self.b, type, [self.cells[index] for index in components])


@dataclass(slots=True)
class Swizzled(Place):
    """Some components of a whole."""

    whole: Place
    components: Sequence[int]

    def load(self) -> Value:
        return self.b.pick(self.whole.load(), self.whole.type, self.components, self.type)

    def store(self, value: Value) -> None:
        b, type = self.b, self.whole.type
        if len(self.components) == type.count:
            order = sorted(range(type.count), key=self.components.__getitem__)
            self.whole.store(b.pick(value, self.type, order, type))
        elif isinstance(type, Numeric) and not type.is_grid and isinstance(self.type, Numeric):
            self.whole.store(self._merged(ir_value(self.whole.load()), ir_value(value)))
        else:
            flat = b.flatten(self.whole.load(), type)
            for index, component in zip(self.components, b.flatten(value, self.type), strict=True):
                flat[index] = component
            self.whole.store(b.assemble(type, iter(flat)))

    def _merged(self, old: ir.Value, new: ir.Value) -> ir.Value:
        if len(self.components) == 1:
            return self.b.insert(old, new, self.components[0])
        count = old.type.parts
        picks = (count + self.components.index(at) if at in self.components else at for at in range(count))
        return self.b.op(ops.Shuffle, old, new, literals=tuple(picks))

    def pick(self, components: Sequence[int], type: Type) -> Place:
        return self.whole.pick([self.components[index] for index in components], type)

    def address(self) -> ir.Value:
        return self.whole.address() if self.whole.type.count == 1 else Place.address(self)

    def interpolated(self, read: Callable[[ir.Value], ir.Value]) -> Value:
        return self.b.pick(self.whole.interpolated(read), self.whole.type, self.components, self.type)


@dataclass(slots=True)
class Part(Place):
    """A field or an element of something that no pointer reaches."""

    whole: Place
    index: ir.Value

    def load(self) -> Value:
        whole = ir_value(self.whole.load())
        if isinstance(self.index, ir.Literal):
            return self.b.extract(whole, self.index.bits)
        if isinstance(whole.type, ir.Vector):
            return self.b.op(ops.ExtractDynamic, whole, self.index)
        return self.b.load(self.b.access(self.b.spill(whole), self.index))

    def store(self, value: Value) -> None:
        whole = ir_value(self.whole.load())
        copy = self.b.local(whole.type)
        self.b.store(copy, whole)
        self.b.store(self.b.access(copy, self.index), ir_value(value))
        self.whole.store(self.b.load(copy))


@dataclass(slots=True)
class ObjectVariable(Place):
    """A variable of an object's type. Which resource it names is followed while compiling."""

    handle: Handle
    branches: int  # under more than so many, it cannot be changed

    def load(self) -> Value:
        return self.handle

    def store(self, value: Value) -> None:
        assert isinstance(value, Handle)
        if self.b.branches > self.branches and self.handle.resource and self.handle != value:
            message = f"which '{self.type}' this is would be decided at run time; use it in each branch instead"
            raise SourceError(self.b.at, message)
        self.handle = persist_index(self.b, value)


@dataclass(slots=True)
class ObjectAggregate(Place):
    """A struct or an array that holds objects."""

    parts: Sequence[Place]

    def load(self) -> Value:
        self.b.charge(len(self.parts))
        return tuple(part.load() for part in self.parts)

    def store(self, value: Value) -> None:
        for part, part_value in zip(self.parts, self.b.split(value), strict=True):
            part.store(part_value)

    def field(self, index: int, type: Type) -> Place:
        return self.parts[index]

    def element(self, index: ir.Value, type: Type) -> Place:
        if isinstance(index, ir.Literal):
            return self.parts[index.bits]
        handles = [part.handle for part in self.parts if isinstance(part, ObjectVariable)]
        resource = handles[0].resource if handles else None
        if resource and handles == [Handle(resource, self.b.constants.i32(at)) for at in range(len(self.parts))]:
            return temporary(self.b, type, Handle(resource, index))
        raise SourceError(self.b.at, f"an index into this '{self.type}' must be a constant, or the array a global one")


def persist_index(b: Emitter, handle: Handle) -> Handle:
    """Keep a computed index in a global, so that the handle means the same in any block and any function."""
    if handle.index is None or isinstance(handle.index, ir.Constant | ir.Variable):
        return handle
    variable = b.private(handle.index.type, "index")
    b.store(variable, handle.index)
    return Handle(handle.resource, variable, handle.sampler)


def temporary(b: Emitter, type: Type, value: Value) -> Place:
    if isinstance(value, Handle):
        return ObjectVariable(b, type, value, b.branches)
    if isinstance(value, tuple):
        return ObjectAggregate(b, type, [temporary(b, *pair) for pair in zip(types.parts(type), value, strict=True)])
    return RValue(b, type, value)


def allocate(b: Emitter, type: Type, name: str, is_global: bool = False, once: bool = False) -> Place:
    """Make a variable. The numbers in one that holds objects are globals, so that any function can reach them.

    With `once`, its objects cannot be changed to others.
    """
    if not type.has_objects:
        return Memory(b, type, b.private(b.ir_type(type), name) if is_global else b.local(b.ir_type(type), name))
    b.charge(len(types.parts(type)))
    if isinstance(type, Array | Struct):
        return ObjectAggregate(b, type, [allocate(b, part, name, True, once) for part in types.parts(type)])
    return ObjectVariable(b, type, Handle(None), -1 if once else b.branches)
