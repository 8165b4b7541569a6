"""HLSL's values in the IR.

A float matrix is an IR matrix of its rows, and any other is an array of rows; one with a single row or column is a
vector. A texture, sampler or buffer is a `Handle`, known while compiling, and a struct or array that holds one is a
tuple.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from engine.base import limits
from engine.shader import ir
from engine.shader.hlsl import conversions, types
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import over_limit
from engine.shader.hlsl.types import Array, Base, Numeric, Struct, Type

_COST_OF_A_COPY = 20  # in instructions, since even an empty loop or function takes time


@dataclass(frozen=True, slots=True)
class Handle:
    resource: object  # see `resources.resource_of`; None until it is assigned, and for effect-only objects
    index: ir.Value | None = None  # in an array of resources: a number, or a variable that holds it
    sampler: Handle | None = None  # from Vulkan GLSL's `sampler2D(texture, sampler)`


Value: TypeAlias = "ir.Value | Handle | tuple[Value, ...]"


def ir_value(value: Value) -> ir.Value:
    """Where the checker has made sure that there are no objects."""
    assert isinstance(value, ir.Value)
    return value


class Emitter(ir.Builder):
    """A builder that knows HLSL's types."""

    def __init__(self, stage: ir.Stage, at: Token) -> None:
        super().__init__(ir.Module())
        self.stage = stage
        self.at = at  # what is being lowered, for messages
        self.branches = 0  # how many decisions at run time lead to the current block
        self._charged = 0
        self._copied = 0
        self._copying_since: int | None = None  # a count of operations
        self._ir_types: dict[Type, ir.Type] = {types.VOID: self.types.void}
        self._tables: dict[ir.Constant, ir.Variable] = {}

    def charge(self, instructions: int, at: Token | None = None) -> None:
        """Count the code that does not grow in step with the source."""
        self._charged += instructions
        if max(self._charged, self.operations) > limits.SHADER_INSTRUCTIONS.most:
            raise over_limit(at or self.at, limits.SHADER_INSTRUCTIONS, "copy fewer large values, or make fewer calls")

    @contextmanager
    def copying(self) -> Iterator[None]:
        """Within this, source is lowered that was lowered before, and may be again."""
        outer = self._copying_since
        self._count_copies(_COST_OF_A_COPY)
        yield
        self._count_copies(0)
        self._copying_since = None if outer is None else self.operations

    def _count_copies(self, more: int) -> None:
        self._copied += more + (0 if self._copying_since is None else self.operations - self._copying_since)
        self._copying_since = self.operations
        if self._copied > limits.SHADER_COPIES.most:
            raise over_limit(self.at, limits.SHADER_COPIES, "unroll fewer loops, or pass textures to fewer functions")

    def scalar(self, base: Base) -> ir.Scalar:
        family = base.family
        return self.types.scalar("float", 64) if family == "double" else self.types.scalar(family)

    def ir_type(self, type: Type) -> ir.Type:
        found = self._ir_types.get(type)
        if found is None:
            found = self._ir_types[type] = self._translate(type)
        return found

    def _translate(self, type: Type) -> ir.Type:
        if isinstance(type, Array):
            return self.types.array(self.ir_type(type.element), type.length)
        if isinstance(type, Struct):
            return self.types.struct(type.name, [ir.Member(each.name, self.ir_type(each.type)) for each in type.fields])
        assert isinstance(type, Numeric)
        if not type.is_grid:
            return self.types.numeric(self.scalar(type.base), type.count)
        row = self.types.vector(self.scalar(type.base), type.columns)
        return self.types.matrix(row, type.rows) if type.base.is_float else self.types.array(row, type.rows)

    def number(self, like: ir.Value, value: float) -> ir.Constant:
        """A scalar or vector of the type of `like`."""
        assert isinstance(like.type, ir.Numeric)
        return self.constants.splat(like.type, value)

    def zero(self, type: Type) -> Value:
        if not type.has_objects:
            return self.constants.zero(self.ir_type(type))
        self.charge(len(types.parts(type)))
        return tuple(map(self.zero, types.parts(type))) if isinstance(type, Array | Struct) else Handle(None)

    def private(self, type: ir.Type, name: str, initialiser: ir.Constant | None = None) -> ir.Variable:
        return self.module.add_variable(type, ir.Storage.PRIVATE, name, None, initialiser)

    def spill(self, value: ir.Value) -> ir.Variable:
        """Put a value in memory, where it can be indexed at run time."""
        if isinstance(value, ir.Composite | ir.Null):
            if value not in self._tables:
                self._tables[value] = self.private(value.type, "table", value)
            return self._tables[value]
        variable = self.local(value.type)
        self.store(variable, value)
        return variable

    # Taking values apart and putting them together

    def split(self, value: Value) -> Sequence[Value]:
        """The elements of an array, or the fields of a struct."""
        return value if isinstance(value, tuple) else self.parts(ir_value(value))

    def join(self, type: Type, parts: Sequence[Value]) -> Value:
        self.charge(len(parts))
        return tuple(parts) if type.has_objects else self.compose(self.ir_type(type), [*map(ir_value, parts)])

    def scalars(self, value: ir.Value) -> list[ir.Value]:
        """Of a scalar, vector or matrix, row by row."""
        if isinstance(value.type, ir.Scalar):
            return [value]
        return [scalar for part in self.parts(value) for scalar in self.scalars(part)]

    def flatten(self, value: Value, type: Type) -> list[Value]:
        """One value for each of `types.components(type)`."""
        self.charge(type.count)
        if isinstance(type, Numeric):
            return [*self.scalars(ir_value(value))]
        if not type.count or isinstance(value, Handle):
            return [value] * type.count
        pairs = zip(self.split(value), types.parts(type), strict=True)
        return [component for part, part_type in pairs for component in self.flatten(part, part_type)]

    def assemble(self, type: Type, components: Iterator[Value]) -> Value:
        """The reverse of `flatten`, except that it converts numbers as needed."""
        if isinstance(type, Numeric):
            scalars = [self.convert(ir_value(next(components)), self.scalar(type.base)) for _ in range(type.count)]
            return self.from_scalars(type, scalars)
        if not type.count:
            return self.zero(type)
        if isinstance(type, Array | Struct):
            return self.join(type, [self.assemble(part, components) for part in types.parts(type)])
        return next(components)

    def from_scalars(self, type: Numeric, scalars: Sequence[ir.Value]) -> ir.Value:
        whole, width = self.ir_type(type), type.columns
        if type.is_grid:
            scalars = [self.compose(whole.part(0), scalars[at : at + width]) for at in range(0, type.count, width)]
        return self.compose(whole, scalars)

    def vector(self, *parts: ir.Value) -> ir.Value:
        """Join scalars and vectors."""
        shapes = [part.type for part in parts if isinstance(part.type, ir.Numeric)]
        return self.compose(self.types.numeric(shapes[0].scalar, sum(shape.count for shape in shapes)), parts)

    def pick(self, value: Value, source: Type, components: Sequence[int], target: Type) -> Value:
        if not (isinstance(source, Numeric) and isinstance(target, Numeric)) or target.is_grid:
            flat = self.flatten(value, source)
            return self.assemble(target, (flat[index] for index in components))
        whole = ir_value(value)
        if not source.is_grid:
            return self.swizzle(whole, components)
        cells = [divmod(index, source.columns) for index in components]
        if len({row for row, _ in cells}) == 1:
            return self.swizzle(self.extract(whole, cells[0][0]), [column for _, column in cells])
        return self.vector(*(self.extract(whole, *cell) for cell in cells))

    def by_rows(self, result: Type, compute: Callable[..., ir.Value], *operands: ir.Value) -> ir.Value:
        """Apply to matrices what is written for scalars and vectors. A scalar operand goes to every row."""
        if not (isinstance(result, Numeric) and result.is_grid):
            return compute(*operands)
        rows = [
            compute(*(each if isinstance(each.type, ir.Scalar) else self.extract(each, row) for each in operands))
            for row in range(result.rows)
        ]
        return self.compose(self.ir_type(result), rows)

    # Conversions

    def cast(self, value: Value, source: Type, target: Type) -> Value:
        if source is target or isinstance(value, Handle):
            return value
        if target is types.VOID or source == target:
            return value
        if isinstance(source, Numeric) and source.count == 1:
            return self._broadcast(ir_value(value), target)
        if not (isinstance(source, Numeric) and isinstance(target, Numeric)):
            return self.assemble(target, iter(self.flatten(value, source)))
        whole, scalar = ir_value(value), self.scalar(target.base)
        if source.is_grid and target.is_grid:
            rows = [self.swizzle(self.extract(whole, row), range(target.columns)) for row in range(target.rows)]
            return self.compose(self.ir_type(target), [self.convert(row, scalar) for row in rows])
        cut = self.pick(whole, source, conversions.kept(source, target), target.of(source.base))
        return self.by_rows(target, lambda row: self.convert(row, scalar), ir_value(cut))

    def _broadcast(self, scalar: ir.Value, type: Type) -> ir.Value:
        whole = self.ir_type(type)
        if isinstance(type, Numeric) and not type.is_grid:
            return self.splat(self.convert(scalar, self.scalar(type.base)), type.count)
        if not type.count or (isinstance(scalar, ir.Literal) and scalar.bits == 0):
            return self.constants.zero(whole)
        if isinstance(type, Numeric):
            return self.compose(whole, [self._broadcast(scalar, types.vector(type.base, type.columns))] * type.rows)
        self.charge(type.count)
        return self.compose(whole, [self._broadcast(scalar, part) for part in types.parts(type)])
