"""The IR operation behind each of HLSL's operators."""

from dataclasses import dataclass

from engine.shader import ir
from engine.shader.ir import Op, ops


@dataclass(frozen=True, slots=True)
class ByKind:
    """An operation for each kind of operand. None leaves the first operand as it is."""

    float: Op | None = None
    int: Op | None = None
    uint: Op | None = None
    bool: Op | None = None

    def __call__(self, b: ir.Builder, *operands: ir.Value) -> ir.Value:
        type = operands[0].type
        assert isinstance(type, ir.Numeric)
        op: Op | None = getattr(self, type.scalar.kind)
        return b.op(op, *operands) if op else operands[0]


UNARY = {
    "+": ByKind(),
    "-": ByKind(ops.FNegate, ops.SNegate, ops.SNegate),
    "~": ByKind(None, ops.Not, ops.Not),
    "!": ByKind(bool=ops.LogicalNot),
}
BINARY = {
    "+": ByKind(ops.FAdd, ops.IAdd, ops.IAdd),
    "-": ByKind(ops.FSub, ops.ISub, ops.ISub),
    "*": ByKind(ops.FMul, ops.IMul, ops.IMul),
    "/": ByKind(ops.FDiv, ops.SDiv, ops.UDiv),
    "%": ByKind(ops.FRem, ops.SRem, ops.UMod),
    "&": ByKind(None, ops.BitwiseAnd, ops.BitwiseAnd),
    "|": ByKind(None, ops.BitwiseOr, ops.BitwiseOr),
    "^": ByKind(None, ops.BitwiseXor, ops.BitwiseXor),
    "<<": ByKind(None, ops.ShiftLeftLogical, ops.ShiftLeftLogical),
    ">>": ByKind(None, ops.ShiftRightArithmetic, ops.ShiftRightLogical),
    "==": ByKind(ops.FOrdEqual, ops.IEqual, ops.IEqual, ops.LogicalEqual),
    "!=": ByKind(ops.FUnordNotEqual, ops.INotEqual, ops.INotEqual, ops.LogicalNotEqual),
    "<": ByKind(ops.FOrdLessThan, ops.SLessThan, ops.ULessThan),
    ">": ByKind(ops.FOrdGreaterThan, ops.SGreaterThan, ops.UGreaterThan),
    "<=": ByKind(ops.FOrdLessThanEqual, ops.SLessThanEqual, ops.ULessThanEqual),
    ">=": ByKind(ops.FOrdGreaterThanEqual, ops.SGreaterThanEqual, ops.UGreaterThanEqual),
    "&&": ByKind(bool=ops.LogicalAnd),  # both sides are always evaluated
    "||": ByKind(bool=ops.LogicalOr),
}
