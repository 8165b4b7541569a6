"""Vector, matrix and packing operations. A matrix comes as its vectors, one after another."""

import math
from collections.abc import Callable, Iterable
from functools import partial, reduce
from operator import add, and_, or_

from engine import native
from engine.native import F32, F64, I32, I64, U32, U64, Value, select
from engine.shader import ir
from engine.shader.cpu import elementary
from engine.shader.cpu.arithmetic import Scalars, element
from engine.shader.ir import ops
from engine.shader.ir.shapes import scalars

Form = Callable[..., Scalars]  # given the instruction, then its operands


def to_words(values: Iterable[Value]) -> Scalars:
    """The 32-bit words of scalars, as memory holds them."""
    words = []
    for value in values:
        if value.type.bits == 64:
            words += [value.view(I64).to(I32), (value.view(I64) >> 32).to(I32)]
        else:
            words.append(value.to(I32) if value.type.kind == "bool" else value)
    return words


def from_words(words: Iterable[Value], types: Iterable[ir.Scalar]) -> Scalars:
    values, rest = [], iter(words)
    for type in types:
        word = next(rest)
        if type.width == 64:
            values.append((word.view(U32).to(U64) | next(rest).view(U32).to(U64) << 32).view(F64))
        else:
            values.append(word.view(I32) != 0 if type.kind == "bool" else word.view(element(type)))
    return values


# Vectors


def _dot(a: Iterable[Value], b: Iterable[Value]) -> Value:
    return reduce(add, [x * y for x, y in zip(a, b, strict=True)])


def _length(vector: Scalars) -> Value:
    return native.sqrt(_dot(vector, vector)) if vector[1:] else abs(vector[0])


def _normalize(_: ir.Inst, vector: Scalars) -> Scalars:
    scale = 1 / _length(vector)
    return [x * scale for x in vector]


def _face_forward(_: ir.Inst, normal: Scalars, incident: Scalars, reference: Scalars) -> Scalars:
    faces = _dot(reference, incident) < 0
    return [select(faces, x, -x) for x in normal]


def _reflect(_: ir.Inst, incident: Scalars, normal: Scalars) -> Scalars:
    twice = 2 * _dot(normal, incident)
    return [i - twice * n for i, n in zip(incident, normal, strict=True)]


def _refract(_: ir.Inst, incident: Scalars, normal: Scalars, ratio: Scalars) -> Scalars:
    eta, cosine = ratio[0], _dot(normal, incident)
    squared = 1 - eta * eta * (1 - cosine * cosine)
    bend = eta * cosine + native.sqrt(squared)
    return [select(squared < 0, 0, eta * i - bend * n) for i, n in zip(incident, normal, strict=True)]


def _extract(_: ir.Inst, vector: Scalars, index: Scalars) -> Scalars:
    found = vector[0].type[1](0)
    for at, value in enumerate(vector):
        found = select(index[0] == at, value, found)
    return [found]


def _insert(_: ir.Inst, vector: Scalars, new: Scalars, index: Scalars) -> Scalars:
    return [select(index[0] == at, new[0], value) for at, value in enumerate(vector)]


# Matrices


def _vectors(matrix: Scalars, count: int) -> list[Scalars]:
    size = len(matrix) // count
    return [matrix[start : start + size] for start in range(0, len(matrix), size)]


def _matrix_times_vector(matrix: Scalars, vector: Scalars) -> Scalars:
    return [_dot(across, vector) for across in zip(*_vectors(matrix, len(vector)), strict=True)]


def _matrix_times_matrix(inst: ir.Inst, a: Scalars, b: Scalars) -> Scalars:
    return [x for vector in _vectors(b, inst.type.parts) for x in _matrix_times_vector(a, vector)]


def _cofactor(rows: list[Scalars], row: int, column: int) -> Value:
    minor = _determinant([each[:column] + each[column + 1 :] for each in rows[:row] + rows[row + 1 :]])
    return -minor if (row + column) % 2 else minor


def _determinant(rows: list[Scalars]) -> Value:
    return _dot(rows[0], [_cofactor(rows, 0, at) for at in range(len(rows))]) if rows[1:] else rows[0][0]


def _inverse(inst: ir.Inst, matrix: Scalars) -> Scalars:
    rows = _vectors(matrix, inst.type.parts)
    scale, order = 1 / _determinant(rows), range(len(rows))
    return [_cofactor(rows, column, row) * scale for row in order for column in order]


# modf, frexp and packing


def _whole_and_fraction(_: ir.Inst, vector: Scalars) -> Scalars:
    wholes = [native.trunc(x) for x in vector]
    return [*(select(abs(x) == math.inf, 0, x - whole) for x, whole in zip(vector, wholes, strict=True)), *wholes]


def _mantissa_and_exponent(_: ir.Inst, vector: Scalars) -> Scalars:
    mantissas, exponents = [], []
    for x in vector:
        bits, bias, shift = (I64, 1023, 52) if x.type.bits == 64 else (I32, 127, 23)
        biased = abs(x).view(bits) >> shift
        exponent = select((biased == 0) | (biased > 2 * bias), 0, biased - (bias - 1))
        mantissas.append((x.view(bits) - (exponent << shift)).view(x.type[1]))
        exponents.append(exponent.to(I32))
    return mantissas + exponents


def _pack(encode: Callable[[Value, int], Value], _: ir.Inst, vector: Scalars) -> Scalars:
    bits = 32 // len(vector)
    return [reduce(or_, [(encode(x.to(F32), bits) & (1 << bits) - 1) << at * bits for at, x in enumerate(vector)])]


def _unpack(decode: Callable[[Value, int], Value], inst: ir.Inst, word: Scalars) -> Scalars:
    """`decode` gets a field whose sign has been extended."""
    bits = 32 // inst.type.parts
    return [decode(word[0] << 32 - end >> 32 - bits, bits) for end in range(bits, 33, bits)]


def _to_unorm(x: Value, bits: int) -> Value:
    return native.rint(native.clamp(x, 0, 1) * ((1 << bits) - 1)).to(I32)


def _to_snorm(x: Value, bits: int) -> Value:
    return native.rint(select(x == x, native.clamp(x, -1, 1), 0) * ((1 << bits - 1) - 1)).to(I32)


def _from_unorm(field: Value, bits: int) -> Value:
    return (field & (1 << bits) - 1).to(F32) / ((1 << bits) - 1)


def _from_snorm(field: Value, bits: int) -> Value:
    return native.maximum(field.to(F32) / ((1 << bits - 1) - 1), -1)


FORMS: dict[ir.Op, Form] = {
    ops.Bitcast: lambda inst, x: from_words(to_words(x), scalars(inst.type)),
    ops.AnyTrue: lambda _, flags: [reduce(or_, flags)],
    ops.AllTrue: lambda _, flags: [reduce(and_, flags)],
    ops.ExtractDynamic: _extract,
    ops.InsertDynamic: _insert,
    ops.Dot: lambda _, a, b: [_dot(a, b)],
    ops.Length: lambda _, vector: [_length(vector)],
    ops.Distance: lambda _, a, b: [_length([x - y for x, y in zip(a, b, strict=True)])],
    ops.Cross: lambda _, a, b: [a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))],
    ops.Normalize: _normalize,
    ops.FaceForward: _face_forward,
    ops.Reflect: _reflect,
    ops.Refract: _refract,
    ops.Transpose: lambda inst, matrix: [x for at in range(inst.type.parts) for x in matrix[at :: inst.type.parts]],
    ops.VectorTimesMatrix: lambda inst, a, matrix: [_dot(a, b) for b in _vectors(matrix, inst.type.parts)],
    ops.MatrixTimesVector: lambda _, matrix, vector: _matrix_times_vector(matrix, vector),
    ops.MatrixTimesMatrix: _matrix_times_matrix,
    ops.OuterProduct: lambda _, a, b: [x * y for y in b for x in a],
    ops.Determinant: lambda inst, matrix: [_determinant(_vectors(matrix, inst.args[0].type.parts))],
    ops.MatrixInverse: _inverse,
    ops.ModfStruct: _whole_and_fraction,
    ops.FrexpStruct: _mantissa_and_exponent,
    **dict.fromkeys([ops.PackUnorm4x8, ops.PackUnorm2x16], partial(_pack, _to_unorm)),
    **dict.fromkeys([ops.PackSnorm4x8, ops.PackSnorm2x16], partial(_pack, _to_snorm)),
    **dict.fromkeys([ops.UnpackUnorm4x8, ops.UnpackUnorm2x16], partial(_unpack, _from_unorm)),
    **dict.fromkeys([ops.UnpackSnorm4x8, ops.UnpackSnorm2x16], partial(_unpack, _from_snorm)),
    ops.PackHalf2x16: partial(_pack, lambda x, _: elementary.to_half(x)),
    ops.UnpackHalf2x16: partial(_unpack, lambda field, _: elementary.from_half(field)),
}
