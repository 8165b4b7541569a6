"""Instructions that the IR has no operation for, spelt with those that it has."""

from collections.abc import Callable, Sequence
from functools import partial

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.ir.rules import MismatchError, image_of, need
from engine.shader.spirv.binary import Words
from engine.shader.spirv.grammar import EXTENDED, INSTRUCTIONS

Args = Sequence[ir.Value]
Lowering = Callable[[ir.Builder, ir.Type, Args, Words], ir.Value | None]

_UNDEFINED_PICK = 0xFFFFFFFF


def _numeric(value: ir.Value) -> ir.Numeric:
    if not isinstance(value.type, ir.Numeric):
        raise MismatchError(f"an operand is {value.type}, but must be a scalar or vector")
    return value.type


def _access(b: ir.Builder, type: ir.Type, args: Args, _: Words) -> ir.Value:
    # The stated type is not used: an old-style buffer's pointers say Uniform.
    pointer = b.access(*args)
    need(isinstance(type, ir.Pointer) and isinstance(pointer.type, ir.Pointer), "it must take and give a pointer")
    return pointer


def _shuffle(b: ir.Builder, type: ir.Type, args: Args, picks: Words) -> ir.Value:
    return b.op(ops.Shuffle, *args, type=type, literals=tuple(0 if x == _UNDEFINED_PICK else x for x in picks))


def _negated(op: ir.Op, b: ir.Builder, type: ir.Type, args: Args, _: Words) -> ir.Value:
    return b.op(ops.LogicalNot, b.op(op, *args, type=type))


def _atomic_add(amount: int, b: ir.Builder, type: ir.Type, args: Args, _: Words) -> ir.Value:
    if not isinstance(type, ir.Scalar):
        raise MismatchError(f"the result is {type}, but must be an integer")
    return b.op(ops.AtomicIAdd, *args, b.constants.scalar(type, amount), type=type)


def _projected(op: ir.Op, b: ir.Builder, type: ir.Type, args: Args, literals: Words) -> ir.Value:
    axes = image_of(args[0], sampled=True).axes
    divisor = b.extract(args[1], axes)
    point = b.op(ops.FDiv, b.swizzle(args[1], range(axes)), b.splat(divisor, axes))
    rest = list(args[2:])
    if op in (ops.SampleCompare, ops.SampleCompareLod):
        rest[0] = b.op(ops.FDiv, rest[0], divisor)
    return b.op(op, args[0], point, *rest, type=type, literals=literals)


def _split_into(op: ir.Op, b: ir.Builder, type: ir.Type, args: Args, _: Words) -> ir.Value:
    """Modf and Frexp give their second result through a pointer."""
    if len(args) != 2 or not isinstance(args[1].type, ir.Pointer):
        raise MismatchError("it takes a value and a pointer")
    pair = b.types.struct("", [ir.Member("", type), ir.Member("", args[1].type.pointee)])
    first, second = b.parts(b.op(op, args[0], type=pair))
    b.store(args[1], second)
    return first


def _with_carry(op: ir.Op, b: ir.Builder, type: ir.Type, args: Args, _: Words) -> ir.Value:
    result = b.op(op, *args)
    carried = b.op(ops.ULessThan, result, args[0]) if op is ops.IAdd else b.op(ops.ULessThan, *args)
    return b.compose(type, [result, b.convert(carried, _numeric(result).scalar)])


def wide_product(signed: bool, b: ir.Builder, type: ir.Type, args: Args, _: Words) -> ir.Value:
    """Long multiplication in 16-bit digits."""
    x, y = args
    product = b.op(ops.IMul, x, y)
    sixteen, digit, sign = (b.constants.splat(_numeric(product), value) for value in (16, 0xFFFF, 31))

    def low(value: ir.Value) -> ir.Value:
        return b.op(ops.BitwiseAnd, value, digit)

    def high(value: ir.Value) -> ir.Value:
        return b.op(ops.ShiftRightLogical, value, sixteen)

    first = b.op(ops.IAdd, b.op(ops.IMul, high(x), low(y)), high(b.op(ops.IMul, low(x), low(y))))
    second = b.op(ops.IAdd, b.op(ops.IMul, low(x), high(y)), low(first))
    top = b.op(ops.IAdd, b.op(ops.IMul, high(x), high(y)), b.op(ops.IAdd, high(first), high(second)))
    for factor, other in ((x, y), (y, x)) if signed else ():
        top = b.op(ops.ISub, top, b.op(ops.BitwiseAnd, b.op(ops.ShiftRightArithmetic, factor, sign), other))
    return b.compose(type, [product, top])


# Each with how many of its operands are ids; None for all. Memory operands, which only hint, are dropped.
_CORE: dict[str, tuple[int | None, Lowering]] = {
    "AccessChain": (None, _access),
    "InBoundsAccessChain": (None, _access),
    "CopyObject": (1, lambda b, type, args, _: args[0]),
    "CopyLogical": (1, lambda b, type, args, _: b.relayout(args[0], type)),
    "CopyMemory": (2, lambda b, type, args, _: b.store(args[0], b.load(args[1]))),
    "CompositeConstruct": (None, lambda b, type, args, _: b.compose(type, args)),
    "VectorShuffle": (2, _shuffle),
    "Select": (3, lambda b, type, args, _: b.select(*args)),
    "FUnordEqual": (2, partial(_negated, ops.FOrdNotEqual)),
    "FUnordLessThan": (2, partial(_negated, ops.FOrdGreaterThanEqual)),
    "FUnordGreaterThan": (2, partial(_negated, ops.FOrdLessThanEqual)),
    "FUnordLessThanEqual": (2, partial(_negated, ops.FOrdGreaterThan)),
    "FUnordGreaterThanEqual": (2, partial(_negated, ops.FOrdLessThan)),
    "IAddCarry": (2, partial(_with_carry, ops.IAdd)),
    "ISubBorrow": (2, partial(_with_carry, ops.ISub)),
    "UMulExtended": (2, partial(wide_product, False)),
    "SMulExtended": (2, partial(wide_product, True)),
    "AtomicLoad": (3, partial(_atomic_add, 0)),
    "AtomicIIncrement": (3, partial(_atomic_add, 1)),
    "AtomicIDecrement": (3, partial(_atomic_add, -1)),
    "AtomicStore": (4, lambda b, type, args, _: b.op(ops.AtomicExchange, *args)),
    "AtomicISub": (4, lambda b, type, args, _: b.op(ops.AtomicIAdd, *args[:3], b.op(ops.SNegate, args[3]))),
    "ImageSampleProjImplicitLod": (2, partial(_projected, ops.Sample)),
    "ImageSampleProjExplicitLod": (2, partial(_projected, ops.SampleLod)),
    "ImageSampleProjDrefImplicitLod": (3, partial(_projected, ops.SampleCompare)),
    "ImageSampleProjDrefExplicitLod": (3, partial(_projected, ops.SampleCompareLod)),
}
_EXTENDED: dict[str, Lowering] = {
    "Modf": partial(_split_into, ops.ModfStruct),
    "Frexp": partial(_split_into, ops.FrexpStruct),
    "PackDouble2x32": lambda b, type, args, _: b.op(ops.Bitcast, *args, type=type),
    "UnpackDouble2x32": lambda b, type, args, _: b.op(ops.Bitcast, *args, type=type),
}

LOWERINGS = {INSTRUCTIONS[name]: entry for name, entry in _CORE.items()}
LOWERINGS |= {ops.EXTENDED + EXTENDED[name]: (None, lowering) for name, lowering in _EXTENDED.items()}
