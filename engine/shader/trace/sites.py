"""Instrumentation points: where a shader writes a trace record."""

from dataclasses import dataclass
from typing import Literal

from engine.shader import ir
from engine.shader.errors import Position
from engine.shader.ir import ops

Kind = Literal[
    "assign",  # the label has a {} for each index that follows the value
    "output",  # likewise, for a target or the depth
    "check",  # a result that may be NaN, then the operands that fill the label
    "test",  # of an `if` or a `switch`
    "return",
    "discard",
    "line",  # only that it ran
    "call",  # with the arguments
    "end_call",
    "loop",
    "pass",
    "last_test",  # the loop's own test has ended it, so this was no pass after all
    "end_loop",
]


@dataclass(frozen=True, slots=True)
class Site:
    kind: Kind
    position: Position | None
    label: str = ""
    types: tuple[ir.Type, ...] = ()  # of the values in its note
    names: tuple[str, ...] = ()  # of a call's parameters


# The operations that can make NaN or infinity of ordinary numbers, as HLSL spells them.
RISKY = {
    ops.FDiv: "{} / {}",
    ops.FRem: "{} % {}",
    ops.FMod: "mod({}, {})",
    ops.Sqrt: "sqrt({})",
    ops.InverseSqrt: "rsqrt({})",
    ops.Normalize: "normalize({})",
    ops.Pow: "pow({}, {})",
    ops.Log: "log({})",
    ops.Log2: "log2({})",
    ops.Exp: "exp({})",
    ops.Exp2: "exp2({})",
    ops.Asin: "asin({})",
    ops.Acos: "acos({})",
    ops.Sinh: "sinh({})",
    ops.Cosh: "cosh({})",
    ops.Acosh: "acosh({})",
    ops.Atanh: "atanh({})",
    ops.Ldexp: "ldexp({}, {})",
    ops.MatrixInverse: "inverse({})",
    ops.Bitcast: "asfloat({})",
    ops.UnpackHalf2x16: "f16tof32({})",
}
