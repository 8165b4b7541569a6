"""Each pass alone, on a function that is built by hand and compared as text."""

from textwrap import dedent

import pytest

from engine import shader
from engine.shader import ShaderError, ir, passes, spirv
from engine.shader.ir import Decorations, Storage, ops
from engine.shader.ir.printer import print_function
from engine.shader.ir.validate import validate
from engine.shader.passes.branches import prune_branches
from engine.shader.passes.cse import share_subexpressions
from engine.shader.passes.dead import remove_dead_code, remove_dead_globals
from engine.shader.passes.fold import fold_constants
from engine.shader.passes.inline import LARGE_FUNCTION, SMALL_FUNCTION, Inliner
from engine.shader.passes.promote import promote_locals
from tests.shader.assembly import pixel_shader
from tests.shader.judges import check_spirv, compiled, run


@pytest.fixture
def b():
    """Builds `int f(int x, bool c)`, which a pixel shader calls."""
    module = ir.Module()
    types, constants = module.types, module.constants
    function = module.add_function("f", types.i32, [("x", types.i32), ("c", types.boolean)])
    main = ir.Builder(module, module.add_function("main", types.void))
    main.call(function, [constants.i32(0), constants.boolean(True)])
    module.add_entry_point(main.function, "ps")
    return ir.Builder(module, function)


def after(apply, b):
    validate(b.module)
    apply(b.module, b.function)
    validate(b.module)
    check_spirv(spirv.write(b.module))
    return text("\n".join(print_function(b.function).splitlines()[1:-1]))


def text(lines):
    return dedent(lines).strip()


def test_promotion_turns_stores_into_values_that_exits_carry(b):
    x, c = b.function.params
    total, fixed = b.local(x.type, "total"), b.local(x.type, "fixed")
    b.store(total, b.constants.i32(0))
    b.store(fixed, x)
    loop = b.loop()
    with b.inside(loop.body):
        b.leave_unless(b.op(ops.SLessThan, b.load(total), b.load(fixed)), loop)
        with b.inside(b.if_(c).then):
            b.store(total, b.op(ops.IAdd, b.load(total), x))
    b.return_(b.load(total))
    assert after(promote_locals, b) == text("""
        %total: int = loop 0
          body (%total.2: int):
            %1: bool = SLessThan %total.2, %x
            if %1
              then:
                leave if
              else:
                leave loop %total.2
            %total.3: int = if %c
              then:
                %total.4: int = IAdd %total.2, %x
                leave if %total.4
              else:
                leave if %total.2
            continue %total.3
          continuing (%total.5: int):
            repeat %total.5
        return %total""")


def test_promotion_carries_a_variable_round_a_loop_only_if_it_can_be_read_before_it_is_set(b):
    x, c = b.function.params
    fresh, kept = b.local(x.type, "fresh"), b.local(x.type, "kept")
    loop = b.loop()
    with b.inside(loop.body):
        b.store(fresh, x)
        with b.inside(b.if_(c).then):
            b.store(kept, b.load(fresh))
        b.leave_unless(b.op(ops.IEqual, b.load(kept), b.load(fresh)), loop)
    assert "body (%kept.2: int):" in after(promote_locals, b)


def test_promotion_takes_constant_indices_and_leaves_the_rest(b):
    x, _ = b.function.params
    by_constant, by_variable = (b.local(b.types.vector(x.type, 2), name) for name in ("fixed", "moving"))
    b.store(b.access(by_constant, 1), x)
    b.store(b.access(by_variable, x), x)
    b.return_(b.load(b.access(by_constant, 1)))
    assert after(promote_locals, b) == text("""
        function %moving: int2
        %fixed: int2 = CompositeInsert %x, undef [1]
        %1: function int* = AccessChain %moving, %x
        Store %1, %x
        %2: int = CompositeExtract %fixed [1]
        return %2""")


def test_folding_sees_through_composites_and_neutral_operands(b):
    x, _ = b.function.params
    vector = b.compose(b.types.vector(x.type, 3), [x, b.constants.i32(3), b.constants.i32(-2)])
    swapped = b.swizzle(b.insert(vector, b.constants.i32(7), 1), [2, 1])
    one = b.op(ops.SRem, b.extract(swapped, 1), b.extract(swapped, 0))
    b.return_(b.op(ops.IMul, b.extract(vector, 0), one))
    assert after(fold_constants, b).endswith("\nreturn %x")


def test_an_array_made_from_a_vector_is_no_swizzle(b):
    x, _ = b.function.params
    vector = b.op(ops.Not, b.splat(x, 2))
    array = b.compose(b.types.array(x.type, 2), b.parts(vector)[::-1])
    b.store(b.local(array.type), array)
    assert "int[2] = CompositeConstruct" in after(fold_constants, b)


def test_folding_keeps_what_would_change_a_bit(b):
    real = b.convert(b.function.params[0], b.types.f32)
    zero = b.constants.f32(0)
    b.return_(b.bitcast(b.op(ops.FMul, b.op(ops.FAdd, real, zero), zero), b.types.i32))
    before = print_function(b.function)
    fold_constants(b.module, b.function)
    assert print_function(b.function) == before


def test_a_decided_branch_is_opened_up_and_what_cannot_be_reached_goes(b):
    x, c = b.function.params
    decided = b.if_(b.constants.boolean(False))
    chosen = b.result(decided, x.type)
    for block, op in zip(decided.blocks, (ops.SNegate, ops.Not), strict=True):
        with b.inside(block):
            b.leave(decided, b.op(op, x))
    for block in b.if_(c).blocks:
        with b.inside(block):
            b.return_(chosen)
    b.return_(b.op(ops.SAbs, x))
    assert after(prune_branches, b) == text("""
        %1: int = Not %x
        if %c
          then:
            return %1
          else:
            return %1
        unreachable""")


def test_a_subexpression_is_shared_only_where_it_is_in_sight_and_cannot_have_changed(b):
    x, c = b.function.params
    memory = b.module.add_variable(x.type, Storage.PRIVATE, "memory")
    b.op(ops.Not, x)
    b.load(memory)
    with b.inside(b.if_(c).then):
        b.store(memory, b.op(ops.SAbs, b.op(ops.Not, x)))
    b.return_(b.op(ops.IAdd, b.op(ops.SAbs, b.op(ops.Not, x)), b.load(memory)))
    result = after(share_subexpressions, b)
    assert [result.count(name) for name in ("Not", "SAbs", "Load")] == [1, 2, 2]


def test_dead_code_goes_even_where_it_feeds_itself_round_a_loop(b):
    x, c = b.function.params
    counter, unread = b.local(x.type), b.local(b.types.array(x.type, 2))
    loop = b.loop()
    with b.inside(loop.body):
        b.leave_unless(c, loop)
        b.store(counter, b.op(ops.IAdd, b.load(counter), x))
        b.store(b.access(unread, x), x)
    with b.inside(b.if_(c).then):
        b.discard()
    b.return_(x)
    promote_locals(b.module, b.function)
    assert after(remove_dead_code, b) == text("""
        if %c
          then:
            discard
          else:
            leave if
        return %x""")


def test_unused_resources_stay_for_reflection(b):
    module = b.module
    module.add_variable(b.types.sampler, Storage.HANDLE, "sampler", Decorations(binding=0))
    module.add_variable(b.types.f32, Storage.PRIVATE, "unused")
    module.add_function("uncalled", b.types.void)
    remove_dead_globals(module)
    assert [each.name for each in module.variables + module.functions] == ["sampler", "f", "main"]


@pytest.mark.parametrize(
    ("size", "calls", "left"),
    [(SMALL_FUNCTION, 2, 0), (SMALL_FUNCTION + 1, 2, 2), (LARGE_FUNCTION, 1, 0), (LARGE_FUNCTION + 1, 1, 1)],
)
def test_inlining_takes_what_is_small_or_called_once(b, size, calls, left):
    callee = ir.Builder(b.module, b.module.add_function("g", b.types.i32, [("y", b.types.i32)]))
    value = callee.function.params[0]
    for _ in range(size):
        value = callee.op(ops.Not, value)
    callee.return_(value)
    b.return_([b.call(callee.function, b.function.params[:1]) for _ in range(calls)][-1])
    result = after(lambda module, function: Inliner(module, module.functions).run(function), b)
    assert (result.count("FunctionCall"), result.count("Not")) == (left, size * (calls - left))


def test_calls_that_double_at_each_level_do_not_blow_up():
    levels = "".join(f"float f{n + 1}(float x) {{ return f{n}(x + 1) * f{n}(x * 3); }}" for n in range(40))
    bytecode = compiled(
        f"float f0(float x) {{ return x; }} {levels} float main(float x : X) : SV_Target {{ return f40(x); }}"
    )
    assert len(bytecode) < 50_000


@pytest.mark.parametrize(("values", "expected"), [({}, 10), ({7: 4}, 11), ({"count": 1}, 8)])
def test_specialisation_settles_expressions_and_the_arrays_that_they_size(values, expected):
    module = spirv.read(
        pixel_shader(
            "%last = OpAccessChain %int_ptr %table %count OpStore %last %6 %kept = OpLoad %int %last"
            " %result = OpIAdd %int %kept %size",
            "%count = OpSpecConstant %int 3 %size = OpSpecConstantOp %int IAdd %count %1"
            " %array = OpTypeArray %int %size %array_ptr = OpTypePointer Function %array",
            'OpName %count "count" OpDecorate %count SpecId 7',
            "%table = OpVariable %array_ptr Function",
        )
    )
    passes.specialize(module, values)
    validate(module)
    assert module.functions[0].locals[0].type.pointee.count == expected - 6
    assert "Spec" not in shader.disassemble(spirv.write(module))
    assert run(spirv.write(module))[0, 0, 0] == expected
    with pytest.raises(ShaderError, match="no specialisation constant 'cuont'"):
        passes.specialize(module, {"cuont": 2})
