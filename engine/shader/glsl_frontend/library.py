"""GLSL's built-in functions, but for those of textures.

A signature is written once, with placeholders, and `Builtin.over` lists the component types and sizes that it has:

    T    a scalar, vector or matrix       S           one component of T
    B, I, U, F   T's shape, with bool, int, uint or float components
    Row, Column, Transposed   of a matrix
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial, reduce

from engine.shader import ir
from engine.shader.glsl_frontend.conversions import Overload
from engine.shader.glsl_frontend.names import TYPES
from engine.shader.hlsl import types
from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.library import algebra, buffers, intrinsics
from engine.shader.hlsl.library.intrinsics import each
from engine.shader.hlsl.lowering import resources
from engine.shader.hlsl.lowering.call_site import CallSite, Emit
from engine.shader.hlsl.lowering.operators import BINARY, ByKind
from engine.shader.hlsl.lowering.values import Emitter, Value, ir_value
from engine.shader.hlsl.types import BASES, Numeric, Type
from engine.shader.ir import Memory, Op, ops
from engine.shader.spirv.lowering import wide_product

_COMPONENTS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "d": "double"}
_SIZES = {"": (1, 2, 3, 4), "vectors": (2, 3, 4), "scalars": (1,), "triples": (3,)}


def _broadcast(compute: Op | ByKind) -> Emit:
    """For a function that also takes one scalar in place of a vector."""

    def apply(b: Emitter, *operands: ir.Value) -> ir.Value:
        size = max(operand.type.parts for operand in operands)
        wide = [b.splat(operand, size) if operand.type.parts < size else operand for operand in operands]
        return b.op(compute, *wide) if isinstance(compute, Op) else compute(b, *wide)

    return each(apply)


def _y_derivative(op: Op, b: Emitter, x: ir.Value) -> ir.Value:
    return b.op(ops.FNegate, b.op(op, x)) if b.module.opengl_origin else b.op(op, x)


def flip_y(b: Emitter, vector: ir.Value, extent: ir.Value | None = None) -> ir.Value:
    """From OpenGL's y axis to ours, or back: `extent - y`, or `-y` for a direction."""
    y = b.extract(vector, 1)
    return b.insert(vector, BINARY["-"](b, extent or b.number(y, 0), y), 1)


def _modf(site: CallSite) -> ir.Value:
    site.set_output("whole", whole := site.b.op(ops.Trunc, site["x"]), site.result)
    return site.b.op(ops.FSub, site["x"], whole)


def _pair(b: Emitter, first: ir.Type, second: ir.Type) -> ir.Type:
    return b.types.struct("Pair", [ir.Member("first", first), ir.Member("second", second)])


def _frexp(site: CallSite) -> ir.Value:
    b, exponent = site.b, site.shape("x").of(types.INT.base)
    pair = b.op(ops.FrexpStruct, site["x"], type=_pair(b, site["x"].type, b.ir_type(exponent)))
    site.set_output("exponent", b.extract(pair, 1), exponent)
    return b.extract(pair, 0)


def _with_carry(op: Op, site: CallSite) -> ir.Value:
    b, x, y = site.b, site["x"], site["y"]
    result = b.op(op, x, y)
    carried = b.op(ops.ULessThan, result, x) if op is ops.IAdd else b.op(ops.ULessThan, x, y)
    site.set_output("carry", b.convert(carried, b.types.u32), site.result)
    return result


def _multiply_extended(site: CallSite) -> None:
    b, x, type = site.b, site["x"], site.shape("x")
    pair = wide_product(type.base.family == "int", b, _pair(b, x.type, x.type), [x, site["y"]], ())
    site.set_output("low", b.extract(pair, 0), type)
    site.set_output("high", b.extract(pair, 1), type)


def _reinterpret(site: CallSite) -> ir.Value:
    return site.b.bitcast(site["x"], site.b.ir_type(site.result))


def _atomic(signed: Op, unsigned: Op, pointer: Callable[[CallSite], ir.Value], site: CallSite) -> ir.Value:
    operands = filter(None, (site["data"], site.get("compare")))
    return site.b.atomic(signed if site.result is types.INT else unsigned, pointer(site), *operands)


def atomics(prefix: str, type: str, first: str, pointer: Callable[[CallSite], ir.Value]) -> Iterator[Builtin]:
    for name, pair in {**buffers.ATOMICS, "CompSwap": (ops.AtomicCompareExchange, ops.AtomicCompareExchange)}.items():
        data = f"{type} compare, " * (name == "CompSwap") + f"{type} data"
        yield Builtin(f"{type} {prefix}{name}({first}, {data})", partial(_atomic, *pair, pointer), "iu scalars")


def _counter(site: CallSite) -> ir.Value:
    return resources.pointer(site.b, site.handle("counter"), 0, 0)


def _count(step: int, site: CallSite) -> ir.Value:
    """An increment gives the old value, and a decrement the new one."""
    b = site.b
    return b.op(
        ops.IAdd, b.atomic(ops.AtomicIAdd, _counter(site), b.constants.u32(step)), b.constants.u32(min(step, 0))
    )


def _subtract(site: CallSite) -> ir.Value:
    return site.b.atomic(ops.AtomicIAdd, _counter(site), site.b.op(ops.SNegate, site["data"]))


def _offset(site: CallSite) -> ir.Value:
    return flip_y(site.b, site["offset"]) if site.b.module.opengl_origin else site["offset"]


def _equal(site: CallSite) -> ir.Value:
    b, left, right = site.b, site["a"], site["b"]
    if isinstance(left.type, ir.Vector):
        return b.op(ops.AllTrue, BINARY["=="](b, left, right))
    pairs = zip(*(map(ir_value, b.flatten(value, site.given["a"])) for value in (left, right)), strict=True)
    return reduce(partial(b.op, ops.LogicalAnd), [BINARY["=="](b, *pair) for pair in pairs])


def _matrix_from(site: CallSite) -> Value:
    """A scalar fills the diagonal. A matrix fills the top left corner of the identity."""
    b, source, result = site.b, site.shape("x"), site.result
    assert isinstance(result, Numeric)
    given, scalar = b.scalars(site["x"]), b.scalar(result.base)

    def cell(column: int, row: int) -> ir.Value:
        if source.count == 1 and column == row:
            return given[0]
        inside = source.count > 1 and column < source.rows and row < source.columns
        return given[column * source.columns + row] if inside else b.constants.scalar(scalar, column == row)

    return b.assemble(result, (cell(column, row) for column in range(result.rows) for row in range(result.columns)))


def _runtime_length(site: CallSite) -> ir.Value:
    b, block = site.b, resources.pointer(site.b, site.handle())
    assert isinstance(block.type, ir.Pointer)
    return b.convert(b.op(ops.ArrayLength, block, literals=(block.type.pointee.parts - 1,)), b.types.i32)


# What the checker calls for operators, constructors and methods. GLSL's `b * a` is HLSL's `mul(a, b)`.
PRODUCT = Builtin("T mul(T a, T b)", algebra.multiply)
EQUAL = Builtin("bool equal(T a, T b)", _equal)
MATRIX_FROM = Builtin("T matrix(T x)", _matrix_from)
RUNTIME_LENGTH = Builtin("int length()", _runtime_length)
NOTHING = Builtin("void debugPrintfEXT()", lambda site: None)
TRANSPOSE = Builtin("Transposed transpose(T x)", algebra.transpose, "fd matrices")

_SINGLE = "Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Log Exp2 Log2"
_ANY_PRECISION = "Sqrt InverseSqrt Floor Trunc Round Ceil Fract Normalize"
_COMPARISONS = {"lessThan": "<", "lessThanEqual": "<=", "greaterThan": ">", "greaterThanEqual": ">="}
_PACKINGS = {"Unorm2x16": "vec2", "Snorm2x16": "vec2", "Half2x16": "vec2", "Unorm4x8": "vec4", "Snorm4x8": "vec4"}
_DEVICE = Memory.BUFFERS | Memory.IMAGES
_BARRIERS = {
    "memoryBarrier": _DEVICE,
    "memoryBarrierAtomicCounter": Memory.BUFFERS,
    "memoryBarrierBuffer": Memory.BUFFERS,
    "memoryBarrierImage": Memory.IMAGES,
    "memoryBarrierShared": Memory.WORKGROUP,
    "groupMemoryBarrier": _DEVICE | Memory.WORKGROUP,
    "barrier": Memory.WORKGROUP,
}


def _table() -> Iterator[Builtin]:
    for names, over in ((_SINGLE, "f"), (_ANY_PRECISION, "fd")):
        yield from (Builtin(f"T {name.lower()}(T x)", each(getattr(ops, name)), over) for name in names.split())
    for last in "TS":
        yield Builtin(f"T mod(T x, {last} y)", _broadcast(ops.FMod), "fd")
        yield Builtin(f"T min(T x, {last} y)", _broadcast(ByKind(ops.FMin, ops.SMin, ops.UMin)), "fiud")
        yield Builtin(f"T max(T x, {last} y)", _broadcast(ByKind(ops.FMax, ops.SMax, ops.UMax)), "fiud")
        clamp = _broadcast(ByKind(ops.FClamp, ops.SClamp, ops.UClamp))
        yield Builtin(f"T clamp(T x, {last} low, {last} high)", clamp, "fiud")
        yield Builtin(f"T mix(T x, T y, {last} a)", _broadcast(ops.FMix), "fd")
        yield Builtin(f"T step({last} edge, T x)", _broadcast(ops.Step), "fd")
        yield Builtin(f"T smoothstep({last} low, {last} high, T x)", _broadcast(ops.SmoothStep), "fd")
    for suffix in ("", "Fine", "Coarse"):
        dx, dy, width = (getattr(ops, name + suffix) for name in ("DPdx", "DPdy", "Fwidth"))
        for name, emit in (("dFdx", each(dx)), ("dFdy", each(partial(_y_derivative, dy))), ("fwidth", each(width))):
            yield Builtin(f"T {name}{suffix}(T x)", emit, "f", pixels_only=True)
    for name, operator in {**_COMPARISONS, "equal": "==", "notEqual": "!="}.items():
        yield Builtin(
            f"B {name}(T x, T y)", each(BINARY[operator]), "fiud" + "b" * (name not in _COMPARISONS) + " vectors"
        )
    for name, vector in _PACKINGS.items():
        yield Builtin(f"uint pack{name}({vector} x)", each(getattr(ops, f"Pack{name}")), "f scalars")
        yield Builtin(f"{vector} unpack{name}(uint x)", each(getattr(ops, f"Unpack{name}")), "f scalars")
    for name, memory in _BARRIERS.items():
        yield Builtin(f"void {name}()", partial(buffers.barrier, memory=memory, waits=name == "barrier"), "f scalars")
    for size in range(1, 5):  # the specification has given these up, and defines them as 0
        yield Builtin(
            f"{types.row(types.FLOAT.base, size).glsl_name} noise{size}(T x)",
            lambda site: site.b.zero(site.result),
            "f",
        )
    for name, op, parameter, argument in (
        ("Centroid", ops.InterpolateAtCentroid, "", None),
        ("Sample", ops.InterpolateAtSample, ", int sample", lambda site: site["sample"]),
        ("Offset", ops.InterpolateAtOffset, ", vec2 offset", _offset),
    ):
        yield Builtin(
            f"T interpolateAt{name}(input T x{parameter})", intrinsics.evaluate(op, argument), "f", pixels_only=True
        )
    yield from atomics("atomic", "T", "ref T memory", lambda site: site.places["memory"].address())
    yield from atomics("atomicCounter", "uint", "atomic_uint counter", _counter)
    yield from [
        Builtin("T atan(T y, T x)", each(ops.Atan2), "f"),
        Builtin("T pow(T x, T y)", each(ops.Pow), "f"),
        Builtin("T roundEven(T x)", each(ops.RoundEven), "fd"),
        Builtin("T abs(T x)", each(ByKind(ops.FAbs, ops.SAbs)), "fid"),
        Builtin("T sign(T x)", each(ByKind(ops.FSign, ops.SSign)), "fid"),
        Builtin("T modf(T x, out T whole)", _modf, "fd"),
        Builtin("T mix(T x, T y, B a)", lambda site: site.b.select(site["a"], site["y"], site["x"]), "fiudb"),
        Builtin("B isnan(T x)", each(ops.IsNan), "fd"),
        Builtin("B isinf(T x)", each(ops.IsInf), "fd"),
        Builtin("I floatBitsToInt(T x)", _reinterpret, "f"),
        Builtin("U floatBitsToUint(T x)", _reinterpret, "f"),
        Builtin("F intBitsToFloat(T x)", _reinterpret, "i"),
        Builtin("F uintBitsToFloat(T x)", _reinterpret, "u"),
        Builtin("double packDouble2x32(uvec2 x)", _reinterpret, "d scalars"),
        Builtin("uvec2 unpackDouble2x32(double x)", _reinterpret, "d scalars"),
        Builtin("T fma(T a, T b, T c)", each(ops.Fma), "fd"),
        Builtin("T frexp(T x, out I exponent)", _frexp, "fd"),
        Builtin("T ldexp(T x, I exponent)", each(ops.Ldexp), "fd"),
        # Geometry
        Builtin("S length(T x)", each(ops.Length), "fd"),
        Builtin("S distance(T a, T b)", each(ops.Distance), "fd"),
        Builtin("S dot(T a, T b)", each(algebra.dot), "fd"),
        Builtin("T cross(T a, T b)", each(ops.Cross), "f triples"),
        Builtin("T cross(T a, T b)", each(_cross), "d triples"),
        Builtin("T faceforward(T normal, T incident, T reference)", each(ops.FaceForward), "fd"),
        Builtin("T reflect(T incident, T normal)", each(ops.Reflect), "fd"),
        Builtin("T refract(T incident, T normal, S eta)", each(ops.Refract), "fd"),
        # Matrices
        TRANSPOSE,
        Builtin("T matrixCompMult(T x, T y)", each(ops.FMul), "fd matrices"),
        Builtin(
            "T outerProduct(Column c, Row r)",
            lambda site: site.b.op(ops.OuterProduct, site["c"], site["r"]),
            "fd matrices",
        ),
        Builtin("S determinant(T x)", algebra.determinant, "fd squares"),
        Builtin("T inverse(T x)", lambda site: site.b.op(ops.MatrixInverse, site["x"]), "fd squares"),
        # Logic and integers
        Builtin("bool any(T x)", each(ops.AnyTrue), "b vectors"),
        Builtin("bool all(T x)", each(ops.AllTrue), "b vectors"),
        Builtin("T not(T x)", each(ops.LogicalNot), "b vectors"),
        Builtin("T uaddCarry(T x, T y, out T carry)", partial(_with_carry, ops.IAdd), "u"),
        Builtin("T usubBorrow(T x, T y, out T carry)", partial(_with_carry, ops.ISub), "u"),
        Builtin("void umulExtended(T x, T y, out T high, out T low)", _multiply_extended, "u"),
        Builtin("void imulExtended(T x, T y, out T high, out T low)", _multiply_extended, "i"),
        Builtin(
            "T bitfieldExtract(T x, int offset, int bits)",
            each(ByKind(None, ops.BitFieldSExtract, ops.BitFieldUExtract)),
            "iu",
        ),
        Builtin("T bitfieldInsert(T base, T insert, int offset, int bits)", each(ops.BitFieldInsert), "iu"),
        Builtin("T bitfieldReverse(T x)", lambda site: site.b.op(ops.BitReverse, site["x"], type=site["x"].type), "iu"),
        Builtin("I bitCount(T x)", each(ops.BitCount), "iu"),
        Builtin("I findLSB(T x)", each(ops.FindILsb), "iu"),
        Builtin("I findMSB(T x)", each(ByKind(None, ops.FindSMsb, ops.FindUMsb)), "iu"),
        Builtin("uint atomicCounterSubtract(atomic_uint counter, uint data)", _subtract, "u scalars"),
        # A subgroup may have one invocation.
        Builtin("bool anyInvocation(bool x)", lambda site: site["x"], "b scalars"),
        Builtin("bool allInvocations(bool x)", lambda site: site["x"], "b scalars"),
        Builtin("bool allInvocationsEqual(bool x)", lambda site: site.b.constants.boolean(True), "b scalars"),
        Builtin("uint atomicCounter(atomic_uint counter)", partial(_count, 0), "u scalars"),
        Builtin("uint atomicCounterIncrement(atomic_uint counter)", partial(_count, 1), "u scalars"),
        Builtin("uint atomicCounterDecrement(atomic_uint counter)", partial(_count, -1), "u scalars"),
    ]


def _cross(b: Emitter, x: ir.Value, y: ir.Value) -> ir.Value:
    """The IR's own is for single precision."""
    terms = (b.op(ops.FMul, b.swizzle(p, (1, 2, 0)), b.swizzle(q, (2, 0, 1))) for p, q in ((x, y), (y, x)))
    return b.op(ops.FSub, *terms)


@cache
def functions() -> dict[str, list[Builtin]]:
    table: dict[str, list[Builtin]] = {}
    for builtin in _table():
        table.setdefault(builtin.name, []).append(builtin)
    return table


@cache
def overloads(name: str) -> list[Overload]:
    builtins = functions().get(name, [])
    return [each for builtin in builtins for known in _meanings(builtin.over) for each in instantiate(builtin, known)]


def instantiate(builtin: Builtin, placeholders: Mapping[str, Type]) -> Iterator[Overload]:
    """One overload for each number of optional arguments."""
    result, *kinds = (
        placeholders.get(name) or TYPES[name]
        for name in (builtin.signature.split()[0], *(one.type for one in builtin.parameters))
    )
    parameters = tuple((one.name, type, one.passing) for one, type in zip(builtin.parameters, kinds, strict=True))
    for count in range(sum(not one.optional for one in builtin.parameters), len(parameters) + 1):
        yield Overload(builtin, result, parameters[:count])


@cache
def _meanings(over: str) -> list[dict[str, Type]]:
    letters, _, shapes = over.partition(" ")
    meanings: list[dict[str, Type]] = []
    for base in (BASES[_COMPONENTS[letter]] for letter in letters):
        for size in _SIZES.get(shapes, ()):
            shaped = {letter.upper(): types.row(BASES[name], size) for letter, name in _COMPONENTS.items()}
            meanings.append({"T": types.row(base, size), "S": types.scalar(base), **shaped})
        for columns, rows in () if shapes in _SIZES else ((c, r) for c in (2, 3, 4) for r in (2, 3, 4)):
            if shapes == "matrices" or columns == rows:
                sides = {
                    "Column": types.vector(base, rows),
                    "Row": types.vector(base, columns),
                    "S": types.scalar(base),
                }
                meanings.append(
                    {"T": types.matrix(base, columns, rows), "Transposed": types.matrix(base, rows, columns), **sides}
                )
    return meanings
