"""Whatever the text, the only exception is a `ShaderError`."""

import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine import shader
from engine.base import limits
from engine.shader import spirv
from engine.shader.ir.validate import validate

NESTING = limits.SHADER_NESTING.most


def compiled(body, before=""):
    return shader.compile_source(f"{before}\nfloat x; float4 main() : SV_Target {{ {body} }}", cache=False)


def chain(first, link, count):
    return first + "".join(link.format(this=at + 1, last=at) for at in range(count))


NESTED = {
    "parentheses": lambda depth: compiled(f"return {'(' * depth}x{')' * depth};"),
    "signs": lambda depth: compiled(f"return {'- ' * depth}x;"),
    "calls": lambda depth: compiled(f"return {'abs(' * depth}x{')' * depth};"),
    "blocks": lambda depth: compiled(f"{'{' * depth}{'}' * depth} return x;"),
    "lists": lambda depth: compiled(f"float y = {'{' * depth}x{'}' * depth}; return y;"),
    "macros": lambda depth: compiled(f"return {'F(' * depth}x{')' * depth};", "#define F(a) a"),
    "macro chains": lambda depth: compiled(
        f"return M{depth};", chain("#define M0 x\n", "#define M{this} M{last}\n", depth)
    ),
    "conditions": lambda depth: compiled("return x;", f"#if {'(' * depth}1{')' * depth}\n#endif"),
    "structs": lambda depth: compiled(
        "return x;", chain("struct S0 { int a; };", "struct S{this} {{ S{last} a; }};", depth)
    ),
}


@pytest.mark.parametrize("kind", NESTED)
def test_nesting_on_both_sides_of_its_limit(kind):
    assert NESTED[kind](NESTING - 4)
    with pytest.raises(shader.ShaderError, match="limit of 128 levels of nesting"):
        NESTED[kind](NESTING + 1)


def test_long_chains_are_not_nesting():
    assert compiled(f"return x{' + x' * 1000};")
    assert compiled("".join(f"if (x == {at}) return {at}; else " for at in range(200)) + "return x;")
    with pytest.raises(shader.ShaderError, match="too deep to compile"):
        compiled(f"return x{'+x' * 15_000};")


def test_an_array_of_arrays_is_limited_as_a_whole():
    with pytest.raises(shader.ShaderError, match="limit of 1,048,576 scalars"):
        compiled("return x;", "float big[65536][65536];")


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        chain("#define M0 x\n", "#define M{this} M{last} M{last}\n", 40) + "M40",
        chain("#define M0(a) a##a\n", "#define M{this}(a) M{last}(M{last}(a))\n", 8) + "M8(x)",
    ],
    ids=["doubling", "pasting"],
)
def test_runaway_macros_are_stopped(text):
    with pytest.raises(shader.ShaderError, match=r"limit of [\d,]+ (tokens|characters)"):
        compiled("return x;", text)


@pytest.mark.parametrize(
    ("name", "message"), [("missing.hlsl", "no such file"), ("", "not a regular file"), ("no\0name", "no such file")]
)
def test_a_path_that_cannot_be_read(tmp_path, name, message):
    with pytest.raises(shader.ShaderError, match=message):
        shader.compile_file(tmp_path / name)


WORDS = re.findall(r"\w+|\n|[^\w\s]+", Path(__file__).with_name("tour.fx").read_text())
EDITS = st.lists(
    st.tuples(st.integers(0, len(WORDS) - 1), st.sampled_from(["", *sorted(set(WORDS))])), min_size=1, max_size=2
)


def check_words(words, folder):
    (folder / "edited.fx").write_text(" ".join(words))
    bytecodes = shader.compile_effect(folder / "edited.fx", optimize=False, cache=False).bytecodes
    for bytecode in bytecodes:
        try:
            validate(spirv.read(bytecode))
        except shader.ShaderError as error:
            pytest.fail(f"the front end made invalid code: {error}")
    return bytecodes


def test_the_tour_compiles(tmp_path):
    assert len(check_words(WORDS, tmp_path)) == 3


def test_a_mistyped_effect_gives_valid_code_or_a_shader_error(tmp_path):
    accepted = []

    @settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(EDITS)
    def check(edits):
        replacements = dict(edits)
        words = [replacements.get(at, word) for at, word in enumerate(WORDS)]
        with contextlib.suppress(shader.ShaderError):
            accepted.append(check_words(words, tmp_path))

    check()
    assert 0 < len(accepted) < 60
