import math

from engine.shader import ir
from engine.shader.ir import ops


def test_equal_types_and_constants_are_identical_within_a_module_only():
    first, second = ir.Module(), ir.Module()

    def table(module):
        pair = module.types.vector(module.types.f32, 2)
        return module.constants.composite(module.types.array(pair, 2), [module.constants.splat(pair, 1)] * 2)

    assert table(first) is table(first)
    assert table(first).type is table(first).type
    assert table(first) is not table(second)


def test_constants_are_told_apart_by_type_and_bits():
    module = ir.Module()
    constants, f32 = module.constants, module.types.f32
    assert constants.f32(0.0) is not constants.f32(-0.0)
    assert constants.f32(math.nan) is constants.f32(math.nan)
    assert constants.bits(f32, 0x7FC00001) is not constants.bits(f32, 0x7FC00002)
    assert constants.i32(1) is not constants.u32(1)
    assert constants.f32(0.1) is constants.f32(0.10000000149011612)
    assert constants.f32(1e39).value == math.inf


def test_the_builder_folds_constants_and_adds_no_code():
    b = ir.Builder(ir.Module())
    vector = b.compose(b.types.vector(b.types.f32, 3), [b.constants.f32(x) for x in (1.5, -2.5, 3e10)])
    folded = b.convert(b.swizzle(vector, [2, 1]), b.types.i32)
    assert [literal.value for literal in b.constants.components(folded)] == [2**31 - 1, -2]
    assert b.block.insts == []


def test_what_depends_on_a_specialisation_constant_stays_open():
    b = ir.Builder(ir.Module())
    count = b.constants.spec_constant(b.constants.i32(4), 0)
    doubled = b.op(ops.IAdd, count, count)
    assert isinstance(doubled, ir.SpecExpression)
    assert doubled is b.op(ops.IAdd, count, count)
    assert doubled.default.value == 8
    assert isinstance(b.op(ops.SToF, count), ir.Inst)
