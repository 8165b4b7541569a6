"""Follows a pointer, texture or sampler back to the variable that it names."""

from typing import NamedTuple

from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir import ops

Index = ir.Value | int


class Reference(NamedTuple):
    variable: ir.Variable
    path: tuple[Index, ...] = ()

    @property
    def storage(self) -> ir.Storage:
        return self.variable.type.storage


def follow(value: ir.Value, to_sampler: bool = False) -> Reference:
    """Of a texture that is combined with a sampler, give the texture, unless asked for the sampler."""
    if isinstance(value, ir.Variable):
        return Reference(value)
    op = value.op if isinstance(value, ir.Inst) else None
    if not isinstance(value, ir.Inst) or op not in (ops.Access, ops.Extract, ops.Load, ops.Combine, ops.Uncombine):
        raise ShaderError(
            "a texture, sampler or buffer cannot be chosen at run time; index an array of them instead",
            value.position if isinstance(value, ir.Inst) else None,
        )
    if op is ops.Combine:
        return follow(value.args[to_sampler])
    variable, path = follow(value.args[0])
    indices = [index.bits if isinstance(index, ir.Literal) else index for index in value.args[1:]]
    return Reference(variable, (*path, *indices, *value.literals))


def target(inst: ir.Inst) -> Reference | None:
    """The memory or texture that an instruction works on, if any."""
    first = inst.args[0] if inst.args else None
    if isinstance(first, ir.Inst) and first.op is ops.TexelPointer:
        return follow(first.args[0])
    return follow(first) if first and isinstance(first.type, ir.Pointer | ir.Handle) else None
