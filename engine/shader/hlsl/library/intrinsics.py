"""The intrinsics that are operations of the IR, or nearly. The rest are in prelude.hlsl."""

from collections.abc import Callable
from functools import partial

from engine.shader import ir
from engine.shader.hlsl import types
from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.library import algebra
from engine.shader.hlsl.lowering.call_site import CallSite, Emit
from engine.shader.hlsl.lowering.operators import ByKind
from engine.shader.hlsl.lowering.values import Emitter, ir_value
from engine.shader.hlsl.report import UnsupportedError
from engine.shader.ir import Op, ops

_HIGHEST_MULTIPLIED_POWER = 8


def each(compute: Op | Callable[..., ir.Value]) -> Emit:
    """Emit an operation, or call `compute(b, *arguments)`, on scalars, vectors and the rows of matrices alike."""

    def emit(site: CallSite) -> ir.Value:
        b = site.b
        assert isinstance(site.result, types.Numeric)
        apply = partial(b.op, compute) if isinstance(compute, Op) else partial(compute, b)
        scalar = b.scalar(site.result.base)
        return b.by_rows(site.result, lambda *row: b.convert(apply(*row), scalar), *map(ir_value, site.values.values()))

    return emit


def _componentwise(compute: Callable[..., ir.Value]) -> Emit:
    """For what the IR can do to only one component at a time."""

    def emit(site: CallSite) -> ir.Value:
        assert isinstance(site.result, types.Numeric)
        columns = [site.b.scalars(ir_value(value)) for value in site.values.values()]
        return site.b.from_scalars(site.result, [compute(site.b, *row) for row in zip(*columns, strict=True)])

    return emit


def _power(b: Emitter, x: ir.Value, y: ir.Value) -> ir.Value:
    """Microsoft's compiler multiplies out a small whole power, and shaders rely on that for a negative `x`."""
    first, *others = b.constants.components(y) if isinstance(y, ir.Literal | ir.Composite) else [None]
    if first is None or first.value not in range(_HIGHEST_MULTIPLIED_POWER + 1) or set(others) - {first}:
        return b.op(ops.Pow, x, y)
    exponent = first.value
    result = x if exponent else b.number(x, 1)
    for bit in f"{int(exponent):b}"[1:]:
        result = b.op(ops.FMul, result, result)
        result = b.op(ops.FMul, result, x) if bit == "1" else result
    return result


def _sign(b: Emitter, x: ir.Value) -> ir.Value:
    assert isinstance(x.type, ir.Numeric)
    if x.type.scalar.kind == "uint":
        return b.op(ops.UMin, x, b.number(x, 1))
    return ByKind(ops.FSign, ops.SSign)(b, x)


def _reinterpret(site: CallSite) -> ir.Value:
    assert isinstance(site.result, types.Numeric)
    b, row = site.b, site.result.columns if site.result.is_grid else site.result.count
    type = b.types.numeric(b.scalar(site.result.base), row)
    return b.by_rows(site.result, lambda each: b.bitcast(each, type), site["x"])


def _split_double(site: CallSite) -> None:
    b, shape = site.b, site.shape("x").of(types.UINT.base)
    halves = [b.bitcast(each, b.types.vector(b.types.u32, 2)) for each in b.scalars(site["x"])]
    for index, name in enumerate(("low", "high")):
        site.set_output(name, b.from_scalars(shape, [b.extract(each, index) for each in halves]), shape)


def _join_double(b: Emitter, low: ir.Value, high: ir.Value) -> ir.Value:
    return b.bitcast(b.vector(low, high), b.scalar(types.DOUBLE.base))


def _to_half(b: Emitter, x: ir.Value) -> ir.Value:
    return b.op(ops.PackHalf2x16, b.vector(x, b.number(x, 0)))


def _from_half(b: Emitter, bits: ir.Value) -> ir.Value:
    return b.extract(b.op(ops.UnpackHalf2x16, bits), 0)


def _reduce(op: Op, combine: Op) -> Emit:
    def emit(site: CallSite) -> ir.Value:
        b, flags = site.b, site["x"]
        if site.shape("x").is_grid:
            flags, *rows = b.parts(flags)
            for row in rows:
                flags = b.op(combine, flags, row)
        return b.op(op, flags) if isinstance(flags.type, ir.Vector) else flags

    return emit


def evaluate(op: Op, argument: Callable[[CallSite], ir.Value] | None = None) -> Emit:
    def emit(site: CallSite) -> ir.Value:
        extra = [argument(site)] if argument else []
        return ir_value(site.places["x"].interpolated(lambda pointer: site.b.op(op, pointer, *extra)))

    return emit


def _sixteenths(site: CallSite) -> ir.Value:
    offset = site.b.convert(site["offset"], site.b.types.f32)
    return site.b.op(ops.FMul, offset, site.b.number(offset, 1 / 16))


def unsupported(reason: str) -> Emit:
    def emit(site: CallSite) -> None:
        raise UnsupportedError(site.b.at, f"{site.b.at!r} is not supported: {reason}")

    return emit


_OF_ONE_FLOAT = {
    "acos": ops.Acos,
    "asin": ops.Asin,
    "atan": ops.Atan,
    "ceil": ops.Ceil,
    "cos": ops.Cos,
    "cosh": ops.Cosh,
    "degrees": ops.Degrees,
    "exp": ops.Exp,
    "exp2": ops.Exp2,
    "floor": ops.Floor,
    "frac": ops.Fract,
    "log": ops.Log,
    "log2": ops.Log2,
    "radians": ops.Radians,
    "round": ops.RoundEven,
    "rsqrt": ops.InverseSqrt,
    "sin": ops.Sin,
    "sinh": ops.Sinh,
    "sqrt": ops.Sqrt,
    "tan": ops.Tan,
    "tanh": ops.Tanh,
    "trunc": ops.Trunc,
}
_DERIVATIVES = {
    "ddx": ops.DPdx,
    "ddy": ops.DPdy,
    "ddx_coarse": ops.DPdxCoarse,
    "ddy_coarse": ops.DPdyCoarse,
    "ddx_fine": ops.DPdxFine,
    "ddy_fine": ops.DPdyFine,
    "fwidth": ops.Fwidth,
}

TABLE = [
    *(Builtin(f"T {name}(T x)", each(op)) for name, op in _OF_ONE_FLOAT.items()),
    *(Builtin(f"T {name}(T x)", each(op), pixels_only=True) for name, op in _DERIVATIVES.items()),
    Builtin("T atan2(T y, T x)", each(ops.Atan2)),
    Builtin("T pow(T x, T y)", each(_power)),
    Builtin("T lerp(T a, T b, T t)", each(ops.FMix)),
    Builtin("T step(T edge, T x)", each(ops.Step)),
    Builtin("T fma(T a, T b, T c)", each(ops.Fma), "reals"),
    Builtin("T abs(T x)", each(ByKind(ops.FAbs, ops.SAbs)), "numbers"),
    Builtin("T min(T a, T b)", each(ByKind(ops.NMin, ops.SMin, ops.UMin)), "numbers"),
    Builtin("T max(T a, T b)", each(ByKind(ops.NMax, ops.SMax, ops.UMax)), "numbers"),
    Builtin("T clamp(T x, T low, T high)", each(ByKind(ops.NClamp, ops.SClamp, ops.UClamp)), "numbers"),
    Builtin("Ints sign(T x)", each(_sign), "numbers"),
    Builtin("Bools isnan(T x)", each(ops.IsNan)),
    Builtin("Bools isinf(T x)", each(ops.IsInf)),
    Builtin("bool any(Bools x)", _reduce(ops.AnyTrue, ops.LogicalOr), "any"),
    Builtin("bool all(Bools x)", _reduce(ops.AllTrue, ops.LogicalAnd), "any"),
    # Linear algebra
    Builtin("Scalar dot(T a, T b)", lambda site: algebra.dot(site.b, site["a"], site["b"]), "numbers vectors"),
    Builtin("Scalar length(T x)", each(ops.Length), "floats vectors"),
    Builtin("T normalize(T x)", each(ops.Normalize), "floats vectors"),
    Builtin("float3 cross(float3 a, float3 b)", each(ops.Cross)),
    Builtin("Product mul(Left a, Right b)", algebra.multiply, typing=algebra.product_types),
    Builtin("Transposed transpose(T x)", algebra.transpose, "any matrices", typing=algebra.transposed_type),
    Builtin("Scalar determinant(T x)", algebra.determinant, "floats matrices", typing=algebra.square_type),
    # Bits
    Builtin("Uints countbits(Uints x)", each(ops.BitCount), "integers"),
    Builtin("Uints reversebits(Uints x)", each(ops.BitReverse), "integers"),
    Builtin("T firstbitlow(T x)", each(ops.FindILsb), "integers"),
    Builtin("T firstbithigh(T x)", each(ByKind(None, ops.FindSMsb, ops.FindUMsb)), "integers"),
    Builtin("Floats asfloat(T x)", _reinterpret, "words"),
    Builtin("Ints asint(T x)", _reinterpret, "words"),
    Builtin("Uints asuint(T x)", _reinterpret, "words"),
    Builtin("void asuint(Doubles x, out Uints low, out Uints high)", _split_double, "any"),
    Builtin("Doubles asdouble(Uints low, Uints high)", _componentwise(_join_double), "integers"),
    Builtin("Uints f32tof16(Floats x)", _componentwise(_to_half)),
    Builtin("Floats f16tof32(Uints x)", _componentwise(_from_half), "integers"),
    # The pipeline
    Builtin("T NonUniformResourceIndex(T x)", lambda site: site["x"], "any"),
    Builtin("T EvaluateAttributeAtCentroid(input T x)", evaluate(ops.InterpolateAtCentroid), pixels_only=True),
    Builtin("T EvaluateAttributeCentroid(input T x)", evaluate(ops.InterpolateAtCentroid), pixels_only=True),
    Builtin(
        "T EvaluateAttributeAtSample(input T x, uint index)",
        evaluate(ops.InterpolateAtSample, lambda site: site["index"]),
        pixels_only=True,
    ),
    Builtin(
        "T EvaluateAttributeSnapped(input T x, int2 offset)",
        evaluate(ops.InterpolateAtOffset, _sixteenths),
        pixels_only=True,
    ),
    Builtin("uint GetRenderTargetSampleCount()", unsupported("SPIR-V cannot ask that; pass it as a constant")),
    Builtin("float2 GetRenderTargetSamplePosition(int index)", unsupported("SPIR-V cannot ask that; pass a table")),
    Builtin("float noise(T x)", unsupported("it was only ever for D3DX's texture shaders"), "floats vectors"),
    Builtin("void abort()", unsupported("a draw cannot be stopped")),
]
