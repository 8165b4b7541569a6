from pathlib import Path

import pytest

from engine.shader import ShaderError, assemble, disassemble
from tests.shader.judges import compiled, tool
from tests.shader.programs import Program

TOUR = Path(__file__).with_name("tour.spvasm").read_text()
HEADER_BYTES = 12  # before the bound: the magic number, the version and the generator


def test_the_words_are_those_of_spirv_as():
    assert assemble(TOUR)[HEADER_BYTES:] == tool("spirv-as", "-", "-o", "-", given=TOUR.encode())[HEADER_BYTES:]


@pytest.mark.parametrize("make", [lambda: assemble(TOUR), lambda: compiled(Program(0).text)])
def test_the_text_is_that_of_spirv_dis(make):
    bytecode = make()
    assert disassemble(bytecode) == tool("spirv-dis", "-", given=bytecode).decode()


def test_text_comes_back_as_the_same_words_with_its_version():
    bytecode = assemble(TOUR)
    assert assemble(disassemble(bytecode)) == bytecode
    assert bytecode[4:8] == bytes([0, 3, 1, 0])


def test_a_mark_and_windows_line_ends_change_nothing():
    text = "; Version: 1.2\nOpCapability Shader ; so\n%a = OpTypeInt 32 0\n"
    assert assemble("\ufeff" + text.replace("\n", "\r\n")) == assemble(text)


def test_big_endian_words_are_read():
    bytecode = assemble(TOUR)
    swapped = b"".join(bytecode[at : at + 4][::-1] for at in range(0, len(bytecode), 4))
    assert disassemble(swapped) == disassemble(bytecode)


def test_an_error_shows_its_line():
    with pytest.raises(ShaderError) as caught:
        assemble("OpCapability Shader\n%f = OpTypeFlaot 32\n", "a.spvasm")
    assert str(caught.value) == (
        "a.spvasm:2:6: error: unknown instruction 'OpTypeFlaot'; did you mean 'OpTypeFloat'?\n"
        "%f = OpTypeFlaot 32\n"
        "     ^~~~~~~~~~~"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("OpTypeVoid", "needs `%id =` before it"),
        ("%a = OpReturn", "has no result"),
        ("%a = OpTypeVoid %a = OpTypeBool", "%a is defined twice"),
        ("%a = OpTypeInt 32", "needs a whole number after this"),
        ("%a = OpTypeVoid 1", "takes no more operands"),
        ("OpCapability Shadre", "did you mean 'Shader'"),
        ('OpName %a "open', "expected a string in quotes"),
        ("OpBranch label", "expected an id"),
        ("%u = OpTypeInt 32 0 %a = OpConstant %u -1", "not a value of uint"),
        ("%f = OpTypeFloat 32 %a = OpConstant %f 1e99", "not a value of float"),
        ("%a = OpConstant %b 1", "this number has no type"),
        ("%a =", "unknown instruction"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ShaderError, match=message):
        assemble(text)
