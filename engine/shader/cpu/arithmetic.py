"""The operations that work component by component. Integers of either sign are I32; the operation knows which it means.

Nothing here can trap, and where SPIR-V leaves a result open, it is Direct3D's, as in `ir/folding.py`.
"""

import math
import operator
from collections.abc import Callable

from engine import native
from engine.native import BOOL, F32, F64, I32, U32, Type, Value, maximum, minimum, select
from engine.native.values import intrinsic
from engine.shader import ir
from engine.shader.cpu import elementary
from engine.shader.ir import ops

Scalars = list[Value]  # a value of any type; see ir/shapes.py
Form = Callable[..., Value]

TRANSCENDENTAL = {ops.Sin, ops.Cos, ops.Tan, ops.Asin, ops.Acos, ops.Atan, ops.Atan2, ops.Sinh, ops.Cosh, ops.Tanh}
TRANSCENDENTAL |= {ops.Asinh, ops.Acosh, ops.Atanh, ops.Exp, ops.Log, ops.Exp2, ops.Log2, ops.Pow}


def element(scalar: ir.Scalar) -> Type:
    if scalar.kind == "float":
        return F64 if scalar.width == 64 else F32
    return BOOL if scalar.kind == "bool" else I32


def constant(literal: ir.Literal) -> Value:
    if literal.type.kind == "float" and math.isnan(literal.value):  # Python would not keep all its bits
        return (native.U64 if literal.type.width == 64 else U32)(literal.bits).view(element(literal.type))
    return element(literal.type)(literal.value)


def _unsigned(form: Form) -> Form:
    def apply(*operands: Value) -> Value:
        result = form(*(operand.view(U32) for operand in operands))
        return result.view(I32) if result.type.kind == "unsigned" else result

    return apply


def _single(form: Form) -> Form:
    """SPIR-V has these only in single precision."""
    return lambda *operands: form(*(operand.to(F32) for operand in operands))


# Integers


@_unsigned
def _divide(a: Value, b: Value) -> Value:
    return select(b == 0, -1, a // maximum(b, 1))


@_unsigned
def _remainder(a: Value, b: Value) -> Value:
    return select(b == 0, -1, a % maximum(b, 1))


def _signed_divide(a: Value, b: Value) -> Value:
    quotient = _divide(abs(a), abs(b))
    return select((a ^ b) < 0, -quotient, quotient)


def _signed_remainder(a: Value, b: Value) -> Value:
    remainder = _remainder(abs(a), abs(b))
    return select(a < 0, -remainder, remainder)


def _signed_modulus(a: Value, b: Value) -> Value:
    remainder = select(b == 0, 0, _signed_remainder(a, b))
    return select((remainder != 0) & ((remainder ^ b) < 0), remainder + b, remainder)


def _low_bits(count: Value) -> Value:
    return select(count.view(U32) < 32, (1 << count) - 1, -1)


def _insert_bits(base: Value, new: Value, offset: Value, count: Value) -> Value:
    field = _low_bits(count) << offset
    return base & ~field | new << offset & field


def _extract_signed_bits(base: Value, offset: Value, count: Value) -> Value:
    return select(count == 0, 0, base >> offset << 32 - count >> 32 - count)


def _highest_bit(x: Value) -> Value:
    return 31 - native.leading_zeros(x)


# Floats


def _to_signed(x: Value) -> Value:
    whole = select(x >= 2.0**31, 2**31 - 1, maximum(x, -(2.0**31)).to(I32))
    return select(x == x, whole, 0)


def _to_unsigned(x: Value) -> Value:
    return select(x >= 2.0**32, -1, maximum(x, 0).to(U32).view(I32))


def _ignoring_nan(choose: Form) -> Form:
    """`choose` already ignores a NaN in its first operand. So a constant goes second, where it needs no test."""

    def apply(a: Value, b: Value) -> Value:
        if a.is_constant:
            a, b = b, a
        return select(b != b, a, choose(a, b))

    return apply


smaller, larger = _ignoring_nan(minimum), _ignoring_nan(maximum)


def clamp(x: Value, low: Value, high: Value) -> Value:
    return smaller(larger(x, low), high)


def _sign(x: Value) -> Value:
    return select(x > 0, 1, select(x < 0, x.type(-1), 0))


def _smoothstep(low: Value, high: Value, x: Value) -> Value:
    t = native.clamp((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _quantize(x: Value) -> Value:
    return select(abs(x) < 2.0**-14, x * 0, elementary.from_half(elementary.to_half(x)))


def _times_power_of_two(x: Value, exponent: Value) -> Value:
    """In three steps, since the power alone may be out of range where the product is not."""
    bits, bias, shift = (native.I64, 1023, 52) if x.type.bits == 64 else (I32, 127, 23)
    for _ in range(3):
        step = native.clamp(exponent, 1 - bias, bias)
        x, exponent = x * ((step + bias).to(bits) << shift).view(x.type[1]), exponent - step
    return x


def small_power(x: Value, exponent: int) -> Value:
    """Direct3D's compiler and Mesa both multiply these out, so shaders count on it for a negative base."""
    if exponent == 1:
        return x
    half = small_power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


_ORDERS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}

FORMS: dict[ir.Op, Form] = {
    ops.Select: select,
    # Conversions
    ops.FToU: _to_unsigned,
    ops.FToS: _to_signed,
    ops.QuantizeToF16: _single(_quantize),
    # Arithmetic
    **dict.fromkeys([ops.SNegate, ops.FNegate], operator.neg),
    **dict.fromkeys([ops.IAdd, ops.FAdd], operator.add),
    **dict.fromkeys([ops.ISub, ops.FSub], operator.sub),
    **dict.fromkeys([ops.IMul, ops.FMul, ops.VectorTimesScalar, ops.MatrixTimesScalar], operator.mul),
    ops.UDiv: _divide,
    ops.SDiv: _signed_divide,
    ops.FDiv: operator.truediv,
    ops.UMod: _remainder,
    ops.SRem: _signed_remainder,
    ops.SMod: _signed_modulus,
    ops.FRem: lambda a, b: a - b * native.trunc(a / b),
    ops.FMod: lambda a, b: a - b * native.floor(a / b),
    # Logic
    ops.IsNan: lambda x: x != x,
    ops.IsInf: lambda x: abs(x) == math.inf,
    **dict.fromkeys([ops.LogicalEqual, ops.IEqual, ops.FOrdEqual], operator.eq),
    **dict.fromkeys([ops.LogicalNotEqual, ops.INotEqual, ops.FUnordNotEqual], operator.ne),
    ops.FOrdNotEqual: lambda a, b: (a < b) | (a > b),
    **{getattr(ops, kind + name): form for name, form in _ORDERS.items() for kind in ("S", "FOrd")},
    **{getattr(ops, "U" + name): _unsigned(form) for name, form in _ORDERS.items()},
    # Bits
    **dict.fromkeys([ops.LogicalOr, ops.BitwiseOr], operator.or_),
    **dict.fromkeys([ops.LogicalAnd, ops.BitwiseAnd], operator.and_),
    **dict.fromkeys([ops.LogicalNot, ops.Not], operator.invert),
    ops.BitwiseXor: operator.xor,
    ops.ShiftRightLogical: _unsigned(operator.rshift),
    ops.ShiftRightArithmetic: operator.rshift,
    ops.ShiftLeftLogical: operator.lshift,
    ops.BitFieldInsert: _insert_bits,
    ops.BitFieldSExtract: _extract_signed_bits,
    ops.BitFieldUExtract: lambda base, offset, count: _unsigned(operator.rshift)(base, offset) & _low_bits(count),
    ops.BitReverse: lambda x: intrinsic("bitreverse", x),
    ops.BitCount: native.count_bits,
    ops.FindILsb: lambda x: _highest_bit(x & -x),
    ops.FindSMsb: lambda x: _highest_bit(x ^ x >> 31),
    ops.FindUMsb: _highest_bit,
    # Functions
    **dict.fromkeys([ops.Round, ops.RoundEven], native.rint),
    ops.Trunc: native.trunc,
    ops.Floor: native.floor,
    ops.Ceil: native.ceil,
    ops.Fract: lambda x: x - native.floor(x),
    **dict.fromkeys([ops.FAbs, ops.SAbs], abs),
    **dict.fromkeys([ops.FSign, ops.SSign], _sign),
    ops.Radians: lambda x: x * (math.pi / 180),
    ops.Degrees: lambda x: x * (180 / math.pi),
    **{op: _single(getattr(elementary, op.name.lower())) for op in TRANSCENDENTAL - {ops.Pow}},
    ops.Pow: _single(elementary.power),
    ops.Sqrt: native.sqrt,
    ops.InverseSqrt: lambda x: 1 / native.sqrt(x),
    **dict.fromkeys([ops.FMin, ops.NMin], smaller),
    **dict.fromkeys([ops.FMax, ops.NMax], larger),
    **dict.fromkeys([ops.FClamp, ops.NClamp], clamp),
    ops.SMin: minimum,
    ops.SMax: maximum,
    ops.SClamp: native.clamp,
    ops.UMin: _unsigned(minimum),
    ops.UMax: _unsigned(maximum),
    ops.UClamp: _unsigned(native.clamp),
    ops.FMix: lambda a, b, t: a + t * (b - a),
    ops.Step: lambda edge, x: select(edge <= x, x.type(1), 0),
    ops.SmoothStep: _smoothstep,
    ops.Fma: lambda a, b, c: a * b + c,
    ops.Ldexp: _times_power_of_two,
}

# These only make their operand ready. The conversion to the result's type, which every form gets, does the rest.
FORMS |= {ops.SToF: lambda x: x, ops.FConvert: lambda x: x, ops.UToF: lambda x: x.view(U32)}
