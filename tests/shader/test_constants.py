import math

import pytest

from engine import shader
from engine.shader.errors import ShaderError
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
