import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine import shader
from engine.shader import ir, spirv
from engine.shader.errors import ShaderError
from engine.shader.guard import guarded
from tests.shader.judges import run

SOURCE = """
[[vk::constant_id(3)]] const int STEPS = 4;
[[vk::constant_id(4)]] const float GAIN = 0.5;
[[vk::constant_id(5)]] const bool FLIP = false;
float4 main() : SV_Target { return STEPS * GAIN * (FLIP ? -1 : 1); }
"""


@pytest.fixture
def bytecode():
    return shader.compile_source(SOURCE, cache=False)


@pytest.mark.parametrize(("constants", "expected"), [({}, 2), ({"STEPS": 6}, 3), ({4: 2, "FLIP": True}, -8)])
def test_constants_are_set_by_name_or_id(bytecode, constants, expected):
    settled = shader.optimize(bytecode, constants=constants)
    assert "OpSpecConstant" not in shader.disassemble(settled)
    assert run(settled)[0, 0, 0] == expected


def test_constants_stay_open_unless_some_are_given(bytecode):
    assert "OpSpecConstant" in shader.disassemble(shader.optimize(bytecode))


@pytest.mark.parametrize(
    ("constants", "message"),
    [
        ({"STESP": 1}, "no specialisation constant 'STESP'.*STEPS"),
        ({9: 1}, "no specialisation constant 9"),
        ({"GAIN": "2"}, "'GAIN' cannot be '2'"),
        ({"STEPS": math.nan}, "'STEPS' cannot be nan"),
    ],
)
def test_a_wrong_constant_is_named(bytecode, constants, message):
    with pytest.raises(ShaderError, match=message):
        shader.optimize(bytecode, constants)


def test_a_long_chain_of_specialisation_constants_fits_a_small_stack():
    module = ir.Module()
    total = step = module.constants.spec_constant(module.constants.i32(1), 0)
    main = module.add_function("main", module.types.void)
    b = ir.Builder(module, main)
    for _ in range(3000):
        total = b.op(ir.ops.IAdd, total, step)
    b.store(module.add_variable(module.types.i32, ir.Storage.OUTPUT, "total", ir.Decorations(location=0)), total)
    module.add_entry_point(main, "ps")

    def settle():
        with guarded():
            return shader.to_glsl(shader.optimize(spirv.write(module), {0: 2}))

    usual = threading.stack_size(512 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert "6002" in pool.submit(settle).result()
    finally:
        threading.stack_size(usual)
