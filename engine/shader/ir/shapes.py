"""Scalarisation: a value of any type as the flat list of its scalars. A pointer or a texture counts as one."""

from collections.abc import Sequence
from typing import TypeVar

from engine.shader.ir import ops
from engine.shader.ir.code import Inst
from engine.shader.ir.types import Array, Handle, Matrix, Pointer, Scalar, Struct, Type, Vector, Void, innermost
from engine.shader.ir.values import Value

T = TypeVar("T")

REARRANGING = frozenset({ops.Compose, ops.Extract, ops.Insert, ops.Shuffle})


def size(type: Type) -> int:
    if isinstance(type, Struct):
        return sum(size(member.type) for member in type.members)
    if isinstance(type, Vector | Matrix | Array):
        return type.parts * size(type.part(0))
    return 0 if isinstance(type, Void) else 1


def scalars(type: Type) -> list[Scalar]:
    if isinstance(type, Scalar):
        return [type]
    if isinstance(type, Struct):
        return [scalar for member in type.members for scalar in scalars(member.type)]
    return scalars(type.part(0)) * type.parts if type.parts else []


def words(type: Type) -> int:
    """How many 32-bit words it takes in memory that has no layout of its own."""
    if isinstance(type, Scalar):
        return type.width // 32
    if isinstance(type, Struct):
        return sum(words(member.type) for member in type.members)
    return type.parts * words(type.part(0)) if type.parts else 0


def span(type: Type, path: Sequence[int]) -> slice:
    """Where a part lies among the scalars of the whole."""
    start = 0
    for index in path:
        if isinstance(type, Struct):
            start += sum(size(member.type) for member in type.members[:index])
        else:
            start += index * size(type.part(0))
        type = type.part(index)
    return slice(start, start + size(type))


def rearrange(inst: Inst, operands: Sequence[Sequence[T]]) -> list[T]:
    """Apply an operation that only moves scalars about."""
    if inst.op is ops.Extract:
        return list(operands[0][span(inst.args[0].type, inst.literals)])
    if inst.op is ops.Insert:
        whole = list(operands[1])
        whole[span(inst.type, inst.literals)] = operands[0]
        return whole
    joined = [scalar for operand in operands for scalar in operand]
    return [joined[pick] for pick in inst.literals] if inst.op is ops.Shuffle else joined


def is_reference(value: Value) -> bool:
    """A pointer, texture or sampler. It has no code of its own: each use follows it back to its variable."""
    return isinstance(value.type, Pointer) or isinstance(innermost(value.type), Handle)
