"""Lane-wise maths functions. Each is exact, so all processors give the same result."""

from engine.native.machine import has_fma
from engine.native.values import BOOL, F64, Operand, Value, common_type, compute, intrinsic


def select(condition: Value, if_true: Operand, if_false: Operand) -> Value:
    type = common_type(if_true, if_false)
    type = type[max(type.lanes, condition.lanes)]
    return compute(type, f"select {BOOL[condition.lanes](condition)}, {type(if_true)}, {type(if_false)}")


def minimum(first: Operand, second: Operand) -> Value:
    """`second` where either is NaN, which takes one instruction on x86."""
    return select(common_type(first, second)(first) < second, first, second)


def maximum(first: Operand, second: Operand) -> Value:
    """`second` where either is NaN."""
    return select(common_type(first, second)(first) > second, first, second)


def clamp(value: Value, low: Operand, high: Operand) -> Value:
    """NaN becomes `low`."""
    return minimum(maximum(value, low), high)


def sqrt(value: Value) -> Value:
    return intrinsic("sqrt", value)


def fma(a: Value, b: Operand, c: Operand) -> Value:
    """`a * b + c` for F32, rounded once. With no such instruction it goes through F64, which is off once in 2^29."""
    if has_fma():
        return intrinsic("fma", a, a.type(b), a.type(c))
    return (a.to(F64) * a.type(b).to(F64) + a.type(c).to(F64)).to(a.type)


def floor(value: Value) -> Value:
    return intrinsic("floor", value)


def ceil(value: Value) -> Value:
    return intrinsic("ceil", value)


def trunc(value: Value) -> Value:
    return intrinsic("trunc", value)


def rint(value: Value) -> Value:
    """The nearest whole number; the even one at a tie."""
    return intrinsic("rint", value)


def count_bits(value: Value) -> Value:
    return intrinsic("ctpop", value)


def leading_zeros(value: Value) -> Value:
    return intrinsic("ctlz", value, BOOL(False))


def trailing_zeros(value: Value) -> Value:
    return intrinsic("cttz", value, BOOL(False))
