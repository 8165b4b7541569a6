"""Typed scalars and vectors, whose operators write instructions."""

import struct
from collections.abc import Callable
from functools import cache, cached_property
from typing import Literal, NoReturn, TypeAlias, Union

import numpy as np
from msgspec import Struct

from engine.native.module import current

Kind = Literal["bool", "signed", "unsigned", "float", "pointer"]
Operand: TypeAlias = Union["Value", float]
"""A number takes the type of the value that it meets."""


class Type(Struct, frozen=True, dict=True):
    """`F32` is a scalar, `F32[8]` a vector of eight, and `F32[8](0.5)` a constant."""

    kind: Kind
    bits: int
    lanes: int = 1

    @staticmethod
    def of(dtype: np.dtype[np.generic]) -> "Type":
        kinds: dict[str, Kind] = {"b": "bool", "i": "signed", "u": "unsigned", "f": "float"}
        return Type(kinds[dtype.kind], 1 if dtype.kind == "b" else 8 * dtype.itemsize)

    def __getitem__(self, lanes: int) -> "Type":
        return _type(self.kind, self.bits, lanes)

    def __call__(self, operand: Operand) -> "Value":
        """Make a constant of a number, or broadcast a scalar to the lanes. To convert, use `Value.to`."""
        if not isinstance(operand, Value):
            literal = self._literal(operand)
            return Value(self, literal if self.lanes == 1 else f"splat ({self[1].llvm} {literal})")
        if operand.type == self:
            return operand
        if operand.type != self[1]:
            raise TypeError(f"{operand.type} is not {self}; convert it with `to`")
        first = compute(self, f"insertelement {self.llvm} poison, {operand}, i32 0")
        return compute(self, f"shufflevector {first}, {self.llvm} poison, {I32[self.lanes].llvm} zeroinitializer")

    @cached_property
    def llvm(self) -> str:
        if self.lanes > 1:
            return f"<{self.lanes} x {self[1].llvm}>"
        if self.kind == "float":
            return {16: "half", 32: "float", 64: "double"}[self.bits]
        return "ptr" if self.kind == "pointer" else f"i{self.bits}"

    @cached_property
    def suffix(self) -> str:
        """How the names of LLVM's intrinsics spell it."""
        scalar = "p0" if self.kind == "pointer" else f"{'f' if self.kind == 'float' else 'i'}{self.bits}"
        return scalar if self.lanes == 1 else f"v{self.lanes}{scalar}"

    @property
    def size(self) -> int:
        """Bytes in memory, where a truth value takes one a lane."""
        return max(self.bits // 8, 1) * self.lanes

    def __str__(self) -> str:
        scalar = {"bool": "BOOL", "pointer": "PTR"}.get(self.kind) or f"{self.kind[0].upper()}{self.bits}"
        return scalar.replace("S", "I") + (f"[{self.lanes}]" if self.lanes > 1 else "")

    def _literal(self, number: float) -> str:
        if self.kind == "float":  # LLVM spells every float as the bits of the equal double
            return "0x" + struct.pack(">d", np.float32(number) if self.bits == 32 else number).hex()
        if self.kind == "pointer":
            if number:
                raise TypeError("machine code is cached, so it can hold no address but 0")
            return "null"
        if isinstance(number, float | np.floating) or not -(1 << self.bits - 1) <= int(number) < 1 << self.bits:
            raise TypeError(f"{number!r} does not fit {self}")
        half = 1 << self.bits - 1
        return str((int(number) + half) % (2 * half) - half)


_type = cache(Type)

BOOL, PTR = Type("bool", 1), Type("pointer", 64)
I8, I16, I32, I64 = (Type("signed", bits) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Type("unsigned", bits) for bits in (8, 16, 32, 64))
F32, F64 = Type("float", 32), Type("float", 64)
F16 = Type("float", 16)
"""Only to convert to and from F32, and only where `converts_halves`."""

_INTEGER = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor", "<<": "shl"}
_EQUALITY = {"==": "icmp eq", "!=": "icmp ne"}
_ORDER = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def _ordering(prefix: str) -> dict[str, str]:
    return {sign: prefix + name for sign, name in _ORDER.items()}


_OPCODES: dict[Kind, dict[str, str]] = {
    "bool": {"&": "and", "|": "or", "^": "xor", **_EQUALITY},
    "signed": {**_INTEGER, "//": "sdiv", "%": "srem", ">>": "ashr", **_EQUALITY, **_ordering("icmp s")},
    "unsigned": {**_INTEGER, "//": "udiv", "%": "urem", ">>": "lshr", **_EQUALITY, **_ordering("icmp u")},
    "float": {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "==": "fcmp oeq", "!=": "fcmp une"}
    | _ordering("fcmp o"),
    "pointer": _EQUALITY,
}


def _operator(sign: str) -> Callable[["Value", Operand], "Value"]:
    return lambda self, other: _operate(self, sign, other)


def _reflected(sign: str) -> Callable[["Value", Operand], "Value"]:
    return lambda self, other: _operate(other, sign, self)


class Value:
    """A scalar or a vector in the function that is being written.

    Operands must have one element type; a scalar is broadcast to all lanes. Integers wrap, and shifts use the
    low bits of their count. `//` and `%` round towards zero, as in C, and trap as there: guard the divisor.
    Use `&`, `|` and `~` on truth values.
    """

    __slots__ = ("name", "type")
    __array_ufunc__ = None  # so that a NumPy number on the left defers to us

    def __init__(self, type: Type, name: str) -> None:
        self.type = type
        self.name = name

    def __str__(self) -> str:
        return f"{self.type.llvm} {self.name}"

    def __bool__(self) -> NoReturn:
        raise TypeError("this is known only when the code runs; use `when` or `select`")

    @property
    def lanes(self) -> int:
        return self.type.lanes

    @property
    def is_constant(self) -> bool:
        return not self.name.startswith("%")

    def to(self, element: Type) -> "Value":
        """Convert each lane. A float is cut towards zero and must fit: clamp it first, or the result is arbitrary."""
        old, new = self.type, element[self.lanes]
        if new == old:
            return self
        if new.kind == "bool":
            return self != 0
        if old.kind == new.kind == "float":
            opcode = "fpext" if new.bits > old.bits else "fptrunc"
        elif old.kind == "float":
            cut = compute(new, f"{'fptosi' if new.kind == 'signed' else 'fptoui'} {self} to {new.llvm}")
            return compute(new, f"freeze {cut}")  # arbitrary, but one value: a later clamp then really holds
        elif new.kind == "float":
            opcode = "sitofp" if old.kind == "signed" else "uitofp"
        elif "pointer" in (old.kind, new.kind):
            opcode = "ptrtoint" if old.kind == "pointer" else "inttoptr"
        elif new.bits == old.bits:
            return Value(new, self.name)
        else:
            opcode = "trunc" if new.bits < old.bits else "sext" if old.kind == "signed" else "zext"
        return compute(new, f"{opcode} {self} to {new.llvm}")

    def view(self, element: Type) -> "Value":
        """The same bits as another element type, in as many lanes as they fill."""
        new = element[self.type.bits * self.lanes // element.bits]
        return Value(new, self.name) if new.llvm == self.type.llvm else compute(new, f"bitcast {self} to {new.llvm}")

    def lane(self, index: Operand) -> "Value":
        """One lane. A scalar is the same in all."""
        if self.lanes == 1:
            return self
        return compute(self.type[1], f"extractelement {self}, {as_index(index)}")

    def with_lane(self, index: Operand, scalar: Operand) -> "Value":
        return compute(self.type, f"insertelement {self}, {self.type[1](scalar)}, {as_index(index)}")

    def __neg__(self) -> "Value":
        return compute(self.type, f"fneg {self}") if self.type.kind == "float" else 0 - self

    def __invert__(self) -> "Value":
        return self ^ -1

    def __abs__(self) -> "Value":
        if self.type.kind == "float":
            return intrinsic("fabs", self)
        return intrinsic("abs", self, BOOL(False)) if self.type.kind == "signed" else self

    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected("/")
    __floordiv__, __rfloordiv__ = _operator("//"), _reflected("//")
    __mod__, __rmod__ = _operator("%"), _reflected("%")
    __lshift__, __rlshift__ = _operator("<<"), _reflected("<<")
    __rshift__, __rrshift__ = _operator(">>"), _reflected(">>")
    __and__, __rand__ = _operator("&"), _reflected("&")
    __or__, __ror__ = _operator("|"), _reflected("|")
    __xor__, __rxor__ = _operator("^"), _reflected("^")
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")

    def __eq__(self, other: Operand) -> "Value":  # type: ignore[override]
        return _operate(self, "==", other)

    def __ne__(self, other: Operand) -> "Value":  # type: ignore[override]
        return _operate(self, "!=", other)


def compute(type: Type, instruction: str) -> Value:
    """Write one LLVM instruction. All that the builder offers is made of this and `call`."""
    return Value(type, current().compute(instruction))


def call(name: str, result: Type | None, *arguments: Value) -> Value:
    """Call a function of LLVM's by its full name."""
    body, returned = current(), result.llvm if result else "void"
    if name not in body.module.declarations:
        types = ", ".join(argument.type.llvm for argument in arguments)
        body.module.declarations[name] = f"declare {returned} @{name}({types})"
    instruction = f"call {returned} @{name}({', '.join(map(str, arguments))})"
    if result:
        return compute(result, instruction)
    body.lines.append(instruction)
    return BOOL(True)


def intrinsic(name: str, first: Value, *rest: Value) -> Value:
    """Call one of LLVM's intrinsics whose result has the type of its first argument."""
    return call(f"llvm.{name}.{first.type.suffix}", first.type, first, *rest)


def common_type(*operands: Operand) -> Type:
    """The widest type among the operands that have one."""
    types = [operand.type for operand in operands if isinstance(operand, Value)]
    if not types:
        raise TypeError("bare numbers have no type; give one of them a type, as in F32(1)")
    return max(types, key=lambda type: type.lanes)


def as_index(index: Operand) -> Value:
    """LLVM takes every index as signed, so an unsigned one is widened first."""
    if not isinstance(index, Value):
        return I64(index)
    if index.type.kind not in ("signed", "unsigned"):
        raise TypeError(f"an index cannot be {index.type}")
    return index.to(I64) if index.type.kind == "unsigned" else index


def _operate(left: Operand, sign: str, right: Operand) -> Value:
    type = common_type(left, right)
    opcode = _OPCODES[type.kind].get(sign)
    if opcode is None:
        raise TypeError(f"{type} has no {sign}")
    if sign in ("<<", ">>"):
        right = right & type.bits - 1  # type: ignore[operator]
    result = BOOL[type.lanes] if "cmp" in opcode else type
    return compute(result, f"{opcode} {type(left)}, {type(right).name}")
