"""Values that no instruction computes: constants, variables and parameters."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from engine.shader.ir.types import Array, Decorations, Matrix, Numeric, Pointer, Scalar, Struct, Type, Types, Vector

if TYPE_CHECKING:
    from engine.shader.ir.ops import Op

Number = bool | int | float

_FLOATS = {16: struct.Struct("<e"), 32: struct.Struct("<f"), 64: struct.Struct("<d")}


class Value:
    """Anything that can be an operand. Values compare by identity. The name is a hint for people."""

    __slots__ = ("name", "type")

    def __init__(self, type: Type, name: str = "") -> None:
        self.type = type
        self.name = name


class Parameter(Value):
    """An input of a function or block, or a result of an `If`, `Loop` or `Switch`: the exits that lead here give it."""

    __slots__ = ()


class Variable(Value):
    """Memory, global or local. The value itself is the pointer."""

    __slots__ = ("decorations", "initializer")
    type: Pointer

    def __init__(
        self, type: Pointer, name: str, decorations: Decorations | None = None, initializer: Constant | None = None
    ) -> None:
        self.type = type
        self.name = name
        self.decorations = decorations or _PLAIN
        self.initializer = initializer


_PLAIN = Decorations()


class Constant(Value):
    """An immutable value. Make one through `Module.constants`, which interns it."""

    __slots__ = ()


class Literal(Constant):
    """A scalar: `value` as Python has it, and the `bits` that tell 0.0 from -0.0 and one NaN from another."""

    __slots__ = ("bits", "value")
    type: Scalar

    def __init__(self, type: Scalar, bits: int) -> None:
        super().__init__(type)
        self.bits = bits
        self.value = from_bits(type, bits)


class Composite(Constant):
    __slots__ = ("parts",)

    def __init__(self, type: Type, parts: tuple[Constant, ...]) -> None:
        super().__init__(type)
        self.parts = parts


class Null(Constant):
    """An array or struct of zeros."""

    __slots__ = ()


class Undef(Constant):
    """A value that was never set. Folding and the back ends make it zero."""

    __slots__ = ()


class Specializable(Constant):
    """A constant that may still be changed before the shader runs. `default` is its value if nothing is."""

    __slots__ = ("default",)
    default: Constant


class SpecConstant(Specializable):
    __slots__ = ("spec_id",)
    default: Literal

    def __init__(self, default: Literal, spec_id: int | None, name: str) -> None:
        super().__init__(default.type, name)
        self.default = default
        self.spec_id = spec_id


class SpecExpression(Specializable):
    """An operation on constants, of which at least one is specialisable."""

    __slots__ = ("args", "literals", "op")

    def __init__(self, op: Op, args: tuple[Constant, ...], literals: tuple[int, ...], default: Constant) -> None:
        super().__init__(default.type)
        self.op = op
        self.args = args
        self.literals = literals
        self.default = default


def to_bits(type: Scalar, value: Number) -> int:
    """Round a float, or wrap an integer, to the bits of `type`."""
    if type.kind == "float":
        try:
            packed = _FLOATS[type.width].pack(value)
        except OverflowError:
            packed = _FLOATS[type.width].pack(math.inf if value > 0 else -math.inf)
        return int.from_bytes(packed, "little")
    return int(bool(value)) if type.kind == "bool" else int(value) & ((1 << type.width) - 1)


def from_bits(type: Scalar, bits: int) -> Number:
    if type.kind == "float":
        return float(_FLOATS[type.width].unpack(bits.to_bytes(type.width // 8, "little"))[0])
    if type.kind == "int":
        return bits - (bits >> (type.width - 1) << type.width)
    return bool(bits) if type.kind == "bool" else bits


def default_of(constant: Constant) -> Constant:
    return constant.default if isinstance(constant, Specializable) else constant


class Constants:
    """The constants of one module, keyed by type and bits, so that equal means identical."""

    def __init__(self, types: Types) -> None:
        self.types = types
        self._literals: dict[tuple[Scalar, int], Literal] = {}
        self._others: dict[tuple[object, ...], Constant] = {}
        self.specializable: list[SpecConstant] = []

    def bits(self, type: Scalar, bits: int) -> Literal:
        found = self._literals.get((type, bits))
        if found is None:
            found = self._literals[type, bits] = Literal(type, bits)
        return found

    def scalar(self, type: Scalar, value: Number) -> Literal:
        return self.bits(type, to_bits(type, value))

    def boolean(self, value: bool) -> Literal:
        return self.bits(self.types.boolean, int(value))

    def i32(self, value: int) -> Literal:
        return self.bits(self.types.i32, value & 0xFFFFFFFF)

    def u32(self, value: int) -> Literal:
        return self.bits(self.types.u32, value & 0xFFFFFFFF)

    def f32(self, value: float) -> Literal:
        return self.scalar(self.types.f32, value)

    def numeric(self, type: Numeric, values: Iterable[Number]) -> Constant:
        """A scalar or vector from its components."""
        parts = [self.scalar(type.scalar, value) for value in values]
        return self.composite(type, parts) if isinstance(type, Vector) else parts[0]

    def splat(self, type: Numeric, value: Number) -> Constant:
        return self.numeric(type, [value] * type.count)

    def composite(self, type: Type, parts: Iterable[Constant]) -> Constant:
        """One part for each component, column, element or member; none of them specialisable."""
        every = tuple(parts)
        return self._others.get((type, every)) or self._others.setdefault((type, every), Composite(type, every))

    def zero(self, type: Type) -> Constant:
        if isinstance(type, Scalar):
            return self.bits(type, 0)
        if isinstance(type, Vector | Matrix):
            return self.composite(type, [self.zero(type.part(0))] * type.count)
        return self._others.setdefault((Null, type), Null(type))

    def undef(self, type: Type) -> Constant:
        return self._others.get((Undef, type)) or self._others.setdefault((Undef, type), Undef(type))

    def spec_constant(self, default: Literal, spec_id: int | None, name: str = "") -> SpecConstant:
        self.specializable.append(SpecConstant(default, spec_id, name))
        return self.specializable[-1]

    def expression(
        self, op: Op, type: Type, args: Sequence[Constant], literals: tuple[int, ...] = ()
    ) -> Constant | None:
        """Apply `op` to constants, specialisable or not. None means that it cannot be done before run time."""
        defaults = [default_of(arg) for arg in args]
        result = op.fold(self, type, defaults, literals) if op.fold else None
        if result is None or defaults == list(args):
            return result
        if not op.specializable:
            return None
        key = (op, type, literals, *args)
        return self._others.setdefault(key, SpecExpression(op, tuple(args), literals, result))

    def part(self, constant: Constant, index: int) -> Constant:
        """One component, column, element or member of a constant that is not specialisable."""
        if isinstance(constant, Composite):
            return constant.parts[index]
        type = constant.type.part(index)
        return self.undef(type) if isinstance(constant, Undef) else self.zero(type)

    def components(self, constant: Constant) -> list[Literal]:
        """The scalars of a constant, in order, with defaults for what is specialisable."""
        if isinstance(constant, Literal):
            return [constant]
        constant, type = default_of(constant), constant.type
        if isinstance(type, Vector | Matrix | Array | Struct):
            return [leaf for index in range(type.parts) for leaf in self.components(self.part(constant, index))]
        assert isinstance(type, Scalar), f"{type} has no components"
        return [constant if isinstance(constant, Literal) else self.bits(type, 0)]
