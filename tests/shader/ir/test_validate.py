import pytest

from engine.shader import ShaderError, ir
from engine.shader.errors import Position
from engine.shader.ir import Decorations, Storage, ops
from engine.shader.ir.validate import validate


def adds_an_integer_to_a_float(b, x):
    b.op(ops.FAdd, x, b.constants.i32(1))


def uses_a_value_outside_its_block(b, x):
    with b.inside(b.if_(b.op(ops.IsNan, x)).then):
        inner = b.op(ops.Sin, x)
    b.op(ops.Cos, inner)


def uses_the_body_from_the_continuing_block(b, x):
    loop = b.loop()
    with b.inside(loop.body):
        inner = b.op(ops.Sin, x)
    with b.inside(loop.continuing):
        b.op(ops.Cos, inner)


def forgets_a_result(b, x):
    branch = b.if_(b.op(ops.IsNan, x))
    b.result(branch, x.type)
    with b.inside(branch.then):
        b.leave(branch, x)


def leaves_two_loops(b, x):
    outer = b.loop()
    with b.inside(outer.body), b.inside(b.loop().body):
        b.leave(outer)


def returns_from_a_continuing_block(b, x):
    with b.inside(b.loop().continuing):
        b.return_()


def branches_on_a_float(b, x):
    b.if_(x)


def switches_without_a_default(b, x):
    b.switch(b.convert(x, b.types.i32)).add_case([1])


def writes_an_input(b, x):
    b.store(b.module.variables[0], x)


def recurses(b, x):
    b.call(b.function, [])


def takes_a_derivative(b, x):
    b.op(ops.DPdx, x)


def has_a_buffer_without_offsets(b, x):
    b.module.add_variable(b.types.struct("Frame", [ir.Member("time", x.type)], True), Storage.UNIFORM, "frame")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (adds_an_integer_to_a_float, "a.hlsl:3:1: error: FAdd in 'main': operand 2 is int, but must be a float scalar"),
        (uses_a_value_outside_its_block, "Cos in 'main': operand 1 is not defined before it"),
        (uses_the_body_from_the_continuing_block, "Cos in 'main': operand 1 is not defined before it"),
        (forgets_a_result, r"leave in 'main': its target takes \(float\), not \(\)"),
        (leaves_two_loops, "it cannot get out of more than one loop"),
        (returns_from_a_continuing_block, "a continuing block can only run to its end"),
        (branches_on_a_float, "the condition is float, but must be a bool"),
        (switches_without_a_default, "it needs a default"),
        (writes_an_input, "input memory is read-only"),
        (recurses, "function 'main' calls itself"),
        (takes_a_derivative, "DPdx needs neighbouring pixels, which a vertex shader lacks"),
        (has_a_buffer_without_offsets, "uniform variable 'frame': member 'time' needs an offset"),
    ],
)
def test_each_broken_rule_is_named(mistake, message):
    module = ir.Module()
    source = module.add_variable(module.types.f32, Storage.INPUT, "x", Decorations(location=0))
    b = ir.Builder(module, module.add_function("main", module.types.void))
    module.add_entry_point(b.function, "vs")
    b.position = Position("a.hlsl", 3, 1)
    x = b.load(source)
    validate(module)
    mistake(b, x)
    with pytest.raises(ShaderError, match=message):
        validate(module)
