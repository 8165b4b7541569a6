"""`mul`, `dot`, `transpose` and `determinant`, for every shape and component type that HLSL allows."""

from functools import reduce

from engine.shader import ir
from engine.shader.hlsl import conversions, types
from engine.shader.hlsl.builtin import MismatchError, Placeholders
from engine.shader.hlsl.lowering.call_site import CallSite
from engine.shader.hlsl.lowering.operators import BINARY
from engine.shader.hlsl.lowering.values import Emitter, ir_value
from engine.shader.hlsl.types import Form, Numeric, Type
from engine.shader.ir import ops

# The IR's matrices hold HLSL's rows as their columns, so its products have their operands the other way round.
_PRODUCTS = {
    (ir.Vector, ir.Matrix): ops.MatrixTimesVector,
    (ir.Matrix, ir.Vector): ops.VectorTimesMatrix,
    (ir.Matrix, ir.Matrix): ops.MatrixTimesMatrix,
}


def product_types(left: Type, right: Type) -> Placeholders:
    """A vector is a row on the left and a column on the right. Where inner sizes differ, the larger is cut down."""
    if not (isinstance(left, Numeric) and isinstance(right, Numeric)):
        raise MismatchError("both arguments must be scalars, vectors or matrices")
    base = conversions.common_base([left, right])
    base = types.INT.base if base.family == "bool" else base
    if Form.SCALAR in (left.form, right.form):
        shape = (right if left.form is Form.SCALAR else left).of(base)
        return {"Left": left.of(base), "Right": right.of(base), "Product": shape}
    inner = min(left.columns, right.rows if right.form is Form.MATRIX else right.columns)
    vector = types.vector(base, inner)
    first, second = types.matrix(base, left.rows, inner), types.matrix(base, inner, right.columns)
    shapes = {
        (Form.VECTOR, Form.VECTOR): (vector, vector, types.scalar(base)),
        (Form.VECTOR, Form.MATRIX): (vector, second, types.vector(base, right.columns)),
        (Form.MATRIX, Form.VECTOR): (first, vector, types.vector(base, left.rows)),
        (Form.MATRIX, Form.MATRIX): (first, second, types.matrix(base, left.rows, right.columns)),
    }
    return dict(zip(("Left", "Right", "Product"), shapes[left.form, right.form], strict=True))


def multiply(site: CallSite) -> ir.Value:
    b, left, right, result = site.b, site["a"], site["b"], site.result
    assert isinstance(result, Numeric)
    if Form.SCALAR in (site.shape("a").form, site.shape("b").form):
        spread = [ir_value(b.cast(site[name], site.given[name], result)) for name in "ab"]
        return b.by_rows(result, lambda *rows: BINARY["*"](b, *rows), *spread)
    inner = site.shape("a").columns
    if inner > 1 and (op := _PRODUCTS.get((type(left.type), type(right.type)))):
        return b.op(op, right, left)
    first, second = b.scalars(left), b.scalars(right)
    width = len(second) // inner
    rows = [b.vector(*first[at : at + inner]) for at in range(0, len(first), inner)]
    columns = [b.vector(*second[at::width]) for at in range(width)]
    return b.from_scalars(result, [dot(b, row, column) for row in rows for column in columns])


def dot(b: Emitter, left: ir.Value, right: ir.Value) -> ir.Value:
    if isinstance(left.type, ir.Vector) and left.type.scalar.kind == "float":
        return b.op(ops.Dot, left, right)
    return reduce(lambda total, term: BINARY["+"](b, total, term), b.scalars(BINARY["*"](b, left, right)))


def transposed_type(type: Numeric) -> Placeholders:
    return {"Transposed": types.numeric(type.base, type.form, type.columns, type.rows)}


def transpose(site: CallSite) -> ir.Value:
    b, matrix = site.b, site["x"]
    if isinstance(matrix.type, ir.Matrix):
        return b.op(ops.Transpose, matrix)
    assert isinstance(site.result, Numeric)
    scalars, width = b.scalars(matrix), site.result.rows
    return b.from_scalars(site.result, [scalar for column in range(width) for scalar in scalars[column::width]])


def square_type(type: Numeric) -> Placeholders:
    side = min(type.rows, type.columns)
    return {"T": types.numeric(types.FLOAT.base, type.form, side, side)}


def determinant(site: CallSite) -> ir.Value:
    return site.b.op(ops.Determinant, site["x"]) if site.shape("x").is_grid else site["x"]
