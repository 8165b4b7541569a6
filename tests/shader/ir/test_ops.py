"""Folding, the GLSL form and the CPU's are three accounts of each operation. They must agree, in the corners too."""

import itertools
import math
from functools import cache

import numpy as np
import pytest

from engine.shader import ir, spirv
from engine.shader.glsl.writer import translate
from engine.shader.ir import ops
from engine.shader.spirv.grammar import EXTENDED, INSTRUCTIONS
from tests.shader.judges import check_glsl, check_spirv, compute
from tests.shader.kernel import Kernel, type_of

FLOATS = [0.0, 1.0, -1.0, 0.5, -2.5, 3.5, 7.25, 0.15, 0.05]
INTEGERS = [0, 1, -1, 7, -3, 33, 2**31 - 1, -(2**31)]
WITH_SIGNATURE = [op for op in ops.BY_OPCODE.values() if op.signature]
FOLDED = [op for op in WITH_SIGNATURE if op.fold]
TAKE_ANY_FLOAT = {ops.FToS, ops.FToU, ops.IsNan, ops.IsInf, ops.FOrdNotEqual, ops.FUnordNotEqual, ops.FOrdLessThan}
APPROXIMATE = {op for op in WITH_SIGNATURE if op.opcode > ops.EXTENDED and op.signature[-1] in "Ff3"} | {ops.FDiv}


def operands(op, letter):
    if letter in "Ff3":
        return FLOATS + [math.nan, math.inf, -math.inf, 3e9, -3e9, 5e9] * (op in TAKE_ANY_FLOAT)
    if op is ops.Ldexp:
        return [0, 3, -2]
    return [False, True] if letter == "B" else INTEGERS


def test_names_and_opcodes_are_those_of_the_vocabulary():
    for opcode, op in ops.BY_OPCODE.items():
        assert opcode == (ops.EXTENDED + EXTENDED[op.name] if opcode > ops.EXTENDED else INSTRUCTIONS[op.name])


@pytest.mark.parametrize("count", [1, 3])
def test_every_form_is_valid_spirv_and_strict_glsl(count):
    kernel = Kernel()
    for op in WITH_SIGNATURE:
        if op.effect == "pure" and (count > 1 or op not in (ops.AnyTrue, ops.AllTrue)):
            kernel.apply(op, count)
    bytecode = spirv.write(kernel.module)
    check_spirv(bytecode)
    check_glsl(translate(bytecode, 430).source, "cs")


def is_defined(op, row):
    """SPIR-V's own operations, unlike HLSL's, leave a few corners to the driver."""
    if op is ops.FClamp:
        return row[1] <= row[2]
    return not (op is ops.SMod and row == (-(2**31), -1)) and not (op is ops.Normalize and row == (0,))


@cache
def folds(op):
    """Rows of four words of operands, and the constant that each row folds to."""
    b, letters = ir.Builder(ir.Module()), op.signature.partition(">")[0]
    given, expected = [], []
    for row in itertools.product(*(operands(op, letter) for letter in letters)):
        args = [b.constants.splat(type_of(b.types, letter, 2), x) for letter, x in zip(letters, row, strict=True)]
        if isinstance(folded := b.op(op, *args), ir.Constant) and is_defined(op, row):
            given.append([*(b.constants.components(arg)[0].bits for arg in args), 0, 0, 0][:4])
            expected.append(b.constants.components(folded)[-1])
    return np.array(given, np.uint32), expected


@pytest.fixture(scope="module")
def computed(driver):
    """The words that each operation gives for its rows. One shader does them all, since compiling is the cost."""
    kernel, rows = Kernel(row=4 * len(FOLDED)), max(len(folds(op)[1]) for op in FOLDED)
    for at, op in enumerate(FOLDED):
        kernel.apply(op, 2, first=4 * at)
    given = np.hstack([np.resize(folds(op)[0], (rows, 4)) for op in FOLDED]).ravel()
    got = compute(spirv.write(kernel.module), groups=rows, buffers={"given": given, "got": given * 0}, driver=driver)
    return dict(zip(FOLDED, got["got"][::4].reshape(rows, -1).T, strict=True))


@pytest.mark.parametrize("op", FOLDED, ids=repr)
def test_folding_gives_what_the_driver_gives(op, computed):
    _, expected = folds(op)
    got = computed[op][: len(expected)]
    if expected[0].type.kind == "float":
        tolerance = 2e-4 if op in APPROXIMATE else 0
        np.testing.assert_allclose(got.view(np.float32), [x.value for x in expected], tolerance, tolerance)
    else:
        assert got.tolist() == [literal.bits for literal in expected]
