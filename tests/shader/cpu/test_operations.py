"""Our own transcendental functions against NumPy's doubles, and the operations that no folder knows against `gl`."""

import hashlib

import numpy as np
import pytest

from engine import native
from engine.shader import ir, spirv
from engine.shader.cpu import algebra, elementary, instructions
from engine.shader.ir import ops, shapes
from engine.testing import run_compute
from tests.shader.cpu.rig import WIDTHS, on_soft
from tests.shader.judges import compute
from tests.shader.kernel import Kernel

COUNT = 1 << 14


def applied(name, *arrays, lanes=8, result=np.float32):
    def write(out: native.Array, *given: native.Array):
        for at in native.each(0, out.shape[0], lanes):
            index = at + native.lane_numbers(lanes, native.I64)
            out[index] = getattr(elementary, name)(*(array[index] for array in given))

    native.kernel(write)(out := np.zeros(len(arrays[0]), result), *arrays)
    return out


def evenly(low, high):
    """Made of exact steps, so that every machine tests the same numbers."""
    return (low + (high - low) * (np.arange(COUNT) * 40503 % COUNT + 0.37) / COUNT).astype(np.float32)


def by_bits(low, high):
    """Evenly through the floats, and so through their exponents."""
    first, last = np.float32([low, high]).view(np.int32).tolist()
    return (first + (last - first) * np.arange(COUNT, dtype=np.int64) // COUNT).astype(np.int32).view(np.float32)


# The function, its reference, where it is measured, and its largest error in units of the last place.
ACCURACY = [
    ("exp2", np.exp2, evenly(-126, 127.9), 3),
    ("exp", np.exp, evenly(-87, 88.7), 3),
    ("log2", np.log2, by_bits(1.2e-38, 3e38), 3),
    ("log2", np.log2, evenly(0.5, 2), 3),
    ("log", np.log, by_bits(1.2e-38, 3e38), 3),
    ("sin", np.sin, evenly(-100, 100), 2),
    ("sin", np.sin, by_bits(1e-30, 1), 2),
    ("cos", np.cos, evenly(-100, 100), 2),
    ("tan", np.tan, evenly(-100, 100), 4),
    ("atan", np.arctan, by_bits(1e-30, 1e30), 2),
    ("asin", np.arcsin, evenly(-1, 1), 4),
    ("acos", np.arccos, evenly(-1, 1), 4),
    ("sinh", np.sinh, evenly(-8, 8), 4),
    ("cosh", np.cosh, evenly(-88, 88), 4),
    ("tanh", np.tanh, evenly(-12, 12), 4),
    ("asinh", np.arcsinh, by_bits(1e-30, 1e30), 5),
    ("acosh", np.arccosh, by_bits(1.0001, 1e30), 5),
    ("atanh", np.arctanh, evenly(-1, 1), 5),
]


def test_accuracy_and_the_same_bits_on_every_machine():
    digest, errors = hashlib.sha256(), {}
    for at, (name, reference, x, most) in enumerate(ACCURACY):
        got, exact = applied(name, x, lanes=WIDTHS[at % 3]), reference(x.astype(np.float64))
        if (error := (abs(got - exact) / np.spacing(abs(exact).astype(np.float32))).max()) > most:
            errors[name] = error
        digest.update(got.astype("<f4").tobytes())
    assert not errors
    assert digest.hexdigest()[:16] == "220510e1862a3dfb"


def test_a_sine_is_close_far_from_zero_and_never_beyond_one():
    far = evenly(-1e5, 1e5)
    assert abs(applied("sin", far) - np.sin(far.astype(np.float64))).max() < 2e-7
    assert abs(applied("sin", by_bits(1e5, 3e38))).max() <= 1


def test_powers_and_angles():
    x, y = by_bits(1e-3, 1e3), evenly(-8, 8)
    np.testing.assert_allclose(applied("power", x, y), x.astype(np.float64) ** y, rtol=6e-6)
    x = evenly(-3, 3)[::-1]
    np.testing.assert_allclose(applied("atan2", y, x), np.arctan2(y, x, dtype=np.float64), rtol=3e-7)


@pytest.mark.parametrize(
    "name", ["exp2", "exp", "log2", "sin", "cos", "atan", "acos", "sinh", "tanh", "asinh", "acosh", "atanh"]
)
def test_corners(name):
    x = np.float32([0, 1, -1, np.inf, -np.inf, np.nan, 200, -200])
    with np.errstate(all="ignore"):
        expected = getattr(np, f"arc{name[1:]}" if name[0] == "a" else name)(x)
    got = applied(name, x)
    np.testing.assert_allclose(got, expected, rtol=4e-7)
    assert got[0] == expected[0] or np.isnan(expected[0])


def test_halves():
    bits = np.arange(1 << 16, dtype=np.int32)
    halves = bits.astype(np.uint16).view(np.float16).astype(np.float32)
    np.testing.assert_array_equal(applied("from_half", bits), halves)
    x = np.concatenate(
        [halves[~np.isnan(halves)][:63480], by_bits(1e-9, 1e6), (halves[:0x7BF8] + halves[1:0x7BF9]) / 2]
    )
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(applied("to_half", x, result=np.int32), x.astype(np.float16).view(np.uint16))


def test_every_operation_has_a_form():
    on_memory = {op for op in ops.BY_OPCODE.values() if op.name.startswith(("Image", "Interpolate", "Atomic"))}
    on_memory |= {ops.Load, ops.Store, ops.Access, ops.ArrayLength, ops.Combine}
    structural = {ops.Call, ops.Demote, ops.ControlBarrier, ops.MemoryBarrier}
    formed = {*instructions.COMPONENTWISE, *algebra.FORMS, *shapes.REARRANGING}
    assert set(ops.BY_OPCODE.values()) - formed == on_memory | structural


def every_unfolded_operation():
    """A kernel, and the name and type of each word that it writes."""
    kernel, written = Kernel(row=512), []
    b = kernel.b
    types, f32 = b.types, b.types.f32

    def floats(count, first=0):
        parts = [b.bitcast(b.load(kernel.word(kernel.given, first + at)), f32) for at in range(count)]
        return b.compose(types.numeric(f32, count), parts)

    def matrix(count, size, first=0):
        vectors = [floats(size, first + at * size) for at in range(count)]
        return b.compose(types.matrix(vectors[0].type, count), vectors)

    def keep(op, *args, type=None):
        pending = [b.op(op, *args, type=type)]
        for value in pending:
            pending += b.parts(value)
            if isinstance(value.type, ir.Scalar):
                b.store(kernel.word(kernel.got, len(written)), b.bitcast(value, types.u32))
                written.append((op.name, value.type.kind))

    word, other = (b.load(kernel.word(kernel.given, at)) for at in range(2))
    offset, count = (b.op(ops.BitwiseAnd, each, b.constants.u32(15)) for each in (word, other))
    for size in (2, 3, 4):
        keep(ops.Determinant, matrix(size, size))
        keep(ops.MatrixInverse, matrix(size, size))
    keep(ops.MatrixTimesMatrix, matrix(2, 3), matrix(4, 2, 6))
    keep(ops.MatrixTimesVector, matrix(2, 3), floats(2, 6))
    keep(ops.VectorTimesMatrix, floats(3, 6), matrix(2, 3))
    keep(ops.MatrixTimesScalar, matrix(2, 3), floats(1, 6))
    keep(ops.OuterProduct, floats(2), floats(3, 2))
    keep(ops.Transpose, matrix(2, 3))
    keep(ops.InsertDynamic, floats(4), floats(1, 4), b.op(ops.BitwiseAnd, word, b.constants.u32(3)))
    keep(ops.Refract, floats(3), floats(3, 3), floats(1, 6))
    for op, operands in {ops.Distance: 2, ops.Reflect: 2, ops.FaceForward: 3, ops.SmoothStep: 3, ops.Fma: 3}.items():
        keep(op, *(floats(3, 3 * at) for at in range(operands)))
    for op, second in {ops.ModfStruct: f32, ops.FrexpStruct: types.i32}.items():
        keep(op, floats(1), type=types.struct("", [ir.Member("", f32), ir.Member("", second)]))
    keep(ops.BitFieldInsert, word, other, offset, count)
    keep(ops.BitFieldUExtract, other, offset, count)
    keep(ops.BitFieldSExtract, b.bitcast(other, types.i32), offset, count)
    for op in ops.BY_OPCODE.values():
        if op.name.startswith("Unpack"):
            keep(op, b.op(ops.BitwiseAnd, word, b.constants.u32(0xFFFFBFFF if "Half" in op.name else -1)))
        elif op.name.startswith("Pack") and op is not ops.PackHalf2x16:  # whose rounding is left to the driver
            keep(op, floats(int(op.signature[0])))
    return spirv.write(kernel.module), written


def test_operations_that_no_folder_knows_agree_with_gl():
    bytecode, written = every_unfolded_operation()
    given = np.random.default_rng(3).uniform(-1.5, 1.5, 32 * 512).astype(np.float32).view(np.uint32)
    options = {"groups": 32, "buffers": {"given": given, "got": given * 0}}
    expected = compute(bytecode, driver="gl", **options)["got"].reshape(32, 512)
    got = on_soft(bytecode, run_compute, **options)["got"].reshape(32, 512)
    for at, (name, kind) in enumerate(written):
        if kind == "float":
            np.testing.assert_allclose(
                *(each[:, at].view(np.float32) for each in (got, expected)), 1e-4, 1e-5, err_msg=name
            )
        else:
            np.testing.assert_array_equal(got[:, at], expected[:, at], name)
