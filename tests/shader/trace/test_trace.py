"""What a trace says of one pixel."""

import math
from pathlib import Path

import pytest

from engine import shader
from engine.shader.trace.steps import Line, walk
from engine.testing import trace_shader
from tests.shader.programs import SALT, SIZE, Program


@pytest.fixture
def trace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(body, declarations="", pixel=(2, 1), **options):
        head = "float4 main(float4 p : SV_Position) : SV_Target {"
        Path("test.hlsl").write_text(f"{declarations}\n{head}\nint x = p.x;\n{body}\n}}")  # the body starts at line 4
        return trace_shader("test.hlsl", pixel, size=(4, 2), **options)

    return run


def lines(trace):
    return [each.position.line for each in walk(trace.steps) if isinstance(each, Line)]


def test_only_the_lines_that_this_pixel_ran_are_there(trace):
    body = """int sum = 0;
    for (int i = 0; i < 9; i++) {
        if (i == 0)
            continue;
        if (i > x)
            break;
        sum += i;
    }
    switch (x) {
        case 1: sum = -1; break;
        default: sum *= 2;
    }
    return sum;"""
    one, two = trace(body, pixel=(1, 0)), trace(body)
    assert lines(one) == [2, 3, 4, 5, 6, 7, 5, 6, 8, 10, 5, 6, 8, 9, 12, 13, 16]
    assert (one.values("sum"), two.values("sum")) == ([0, 1, -1], [0, 1, 3, 6])
    assert two.outputs == {"SV_Target0": (6, 6, 6, 6)}
    assert not two.faults


def test_every_kind_of_value_and_place(trace):
    got = trace(
        "Lamp lamps[2]; lamps[x - 1].tint.yz = 0.5; lamps[0].on = true;\n"
        "float2x2 m = { 1, 2, 3, x }; double d = x; d /= 3; uint u = -x; float big[99]; count += x;\n"
        "Halve(m, d); return m[1][1] + d + u + big[x] + lamps[x].on;",
        "struct Lamp { float3 tint; bool on; }; static int count = 5;"
        "void Halve(inout float2x2 twice, out double rest) { twice /= 2; rest = 1; }",
    )
    assert got.values("lamps") == [({"tint": (0, 0, 0), "on": False},) * 2]
    assert (got.values("lamps[1].tint"), got.values("lamps[0].on")) == ([(0, 0.5, 0.5)], [True])
    assert got.values("twice") == got.values("m") == [((1, 2), (3, 2)), ((0.5, 1), (1.5, 1))]
    assert (got.values("d"), got.values("u"), got.values("count")) == ([2, 2 / 3, 1], [2**32 - 2], [7])
    assert "big = ..." in str(got)


def test_a_large_struct_shows_only_what_has_changed(trace):
    got = trace(
        "Skin skin = Made(x);\nskin.shine = 2;\nreturn Lit(skin);",
        "struct Skin { float4 color, normal; float shine; }; float Lit(Skin skin) { return skin.shine; }"
        "Skin Made(float v)"
        "{ Skin skin = (Skin)0.125; skin.normal = v; Skin copy = skin; copy.shine = 3; return copy; }",
    )
    results = [line.split("  ")[-1] for line in str(got).splitlines()]
    assert results[results.index("returns {...}") + 1 :][:4] == [
        "skin.shine = 3", "the rest of skin is as above", "skin.shine = 2", "return Lit(skin);"
    ]  # fmt: skip
    assert "skin is as above" in results


def test_a_return_from_within_loops_goes_back_to_its_caller(trace):
    got = trace(
        "int found = Find(x);\nreturn 1 / (found - 12.0);",
        "int Find(int n)"
        "{ for (int i = 0; ; i++) for (int j = 0; j < 2; j++) if (i * j == n) return 10 + i; return 0; }",
    )
    assert got.values("found") == [12]
    assert [(fault.what, fault.cause, fault.within) for fault in got.faults] == [("infinity", "1 / 0 gives inf", ())]


def test_a_neighbour_s_nan_is_not_this_pixel_s(trace):
    body = "float root = sqrt(x - 3.0);\nreturn max(root, 0);"
    assert not trace(body, pixel=(3, 0)).faults
    (fault,) = trace(body).faults
    assert (fault.what, fault.position.line, fault.cause) == ("NaN", 4, "sqrt(-1) gives NaN")


def test_a_nan_is_found_though_it_is_never_assigned_and_follows_an_infinity(trace):
    got = trace("float a = saturate(log(x - 2.0));\nfloat b = max(acos(p.x), 1);\nreturn sqrt(-b) + a;")
    assert [(fault.position.line, fault.cause) for fault in got.faults] == [
        (4, "log(0) gives -inf"),
        (5, "acos(2.5) gives NaN"),
    ]


def test_a_nan_from_outside_and_an_overflow(trace):
    got = trace("return gains[x] + 1;", "float gains[3];", uniforms={"gains": [0, 0, math.nan]})
    assert got.faults[0].cause == "the constant gains[2] holds NaN"
    got = trace("return map.Load(0);", "Texture2D<float> map;", textures={"map": [[math.inf]]})
    assert got.faults[0].cause.startswith("the texture map holds (inf,")
    got = trace("float huge = p.x * 1e30 * p.x * 1e30;\nreturn huge * (x - 2);")
    assert [(fault.what, fault.position.line) for fault in got.faults] == [("infinity", 4), ("NaN", 5)]


def test_a_discard_ends_the_trace_and_derivatives_see_the_neighbours(trace):
    got = trace("float slope = ddx(p.x * p.x);\nclip(1 - x);\nfloat later = 1;\nreturn slope;")
    assert (got.values("slope"), got.values("later"), got.discarded) == ([6], [], True)
    assert str(got).endswith("Pixel 2,1 is discarded.")


def test_a_long_loop_keeps_its_ends_and_its_nan(trace):
    got = trace("float sum = 0;\nfor (int i = 0; i < 100; i++)\nsum += max(sqrt(abs(i - 50) - 0.5), 0);\nreturn sum;")
    marks = [line.split("+ ")[1] for line in str(got).splitlines() if line.lstrip().startswith("+")]
    assert marks[7:] == ["pass 8 of 100", "(42 more passes)", "pass 51 of 100", "(47 more passes)", *marks[-2:]]
    assert got.text(every_pass=True).count("+ pass") == 100
    assert got.faults[0].within == ("pass 51 of the loop at test.hlsl:5",)


@pytest.mark.slow
def test_an_endless_loop_shows_its_start(trace):
    got = trace("for (int i = 1; i != x; i += 2) {}\nreturn 1;")
    assert (got.error.position.line, got.values("i")[:3]) == (4, [1, 3, 5])
    assert "The loop at test.hlsl:4 does not end" in str(got)


def test_bytecode_quotes_its_source_or_else_its_assembly(tmp_path):
    (source := tmp_path / "gone.hlsl").write_text(
        "float4 main(float4 p : SV_Position) : SV_Target {\nfloat root = sqrt(p.x - 1);\nreturn root; }"
    )
    bytecode = shader.compile_file(source)
    (tmp_path / "a.spv").write_bytes(bytecode)
    (tmp_path / "a.spvasm").write_text(text := shader.disassemble(bytecode))
    assert trace_shader(tmp_path / "a.spv").faults[0].source == "float root = sqrt(p.x - 1);"
    source.unlink()
    for name in ("a.spv", "a.spvasm"):
        got = trace_shader(tmp_path / name)
        (fault,) = got.faults
        assert " Sqrt " in fault.source
        assert fault.source == text.splitlines()[fault.position.line - 1].strip()
        assert math.isnan(got.values(fault.source.split()[0])[0])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_tracing_a_random_program_leaves_its_result_alone(seed, tmp_path):
    program = Program(seed)
    (path := tmp_path / "random.hlsl").write_text(program.text)
    got = trace_shader(path, (5, 2), size=SIZE, uniforms={"salt": SALT})
    assert list(got.outputs["SV_Target0"]) == list(program.image()[2][5])
    assert str(got).count("\n") > 5
