import json
from pathlib import Path

import pytest

from engine import shader
from engine.cli import main

SOURCE = """
#include "gain.hlsli"
float4 tint;
float4 VS(float4 at : POSITION) : SV_Position { return at; }
float4 main() : SV_Target { float unused = 7.5; return tint * GAIN; }
technique11 Glow { pass First { VertexShader = compile vs_5_0 VS(); PixelShader = compile ps_5_0 main(); } }
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("lib").mkdir()
    Path("lib/gain.hlsli").write_text("#ifndef GAIN\n#define GAIN 2.5\n#endif")
    Path("glow.hlsl").write_text(SOURCE)
    Path("glow.fx").write_text(SOURCE)

    def command(line):
        status = main(["shader", "compile", "-Ilib", *line.split()])
        return status, *capsys.readouterr()

    return command


def test_bytecode_is_the_default(run):
    assert run("glow.hlsl") == (0, "", "")
    assert shader.reflect(Path("glow.spv").read_bytes()).stage == "ps"
    assert run("glow.fx -T vs_5_0 -E VS -o out/vertex.spv")[0] == 0
    assert shader.reflect(Path("out/vertex.spv").read_bytes()).stage == "vs"


@pytest.mark.parametrize(("emit", "telltale"), [("glsl", "#version 330"), ("spvasm", "OpEntryPoint"), ("ir", "FMul")])
def test_text_goes_to_standard_output(run, emit, telltale):
    status, out, _ = run(f"glow.hlsl --emit {emit} -D GAIN=4.25")
    assert (status, telltale in out, "4.25" in out) == (0, True, True)


def test_reflection_is_json(run):
    assert json.loads(run("glow.hlsl --emit reflect")[1])["constant_buffers"][0]["members"][0]["name"] == "tint"


def test_o0_keeps_dead_code(run):
    assert ["7.5" in run(f"glow.hlsl --emit spvasm {flag}")[1] for flag in ("-O0", "")] == [True, False]


def test_an_effect_gives_a_file_for_each_shader(run):
    status, out, _ = run("glow.fx")
    assert (status, out.split()) == (0, ["glow.Glow.First.vs.spv", "glow.Glow.First.ps.spv"])
    assert "#version" in run("glow.Glow.First.ps.spv --emit glsl")[1]


def test_an_error_has_status_1_and_leaves_the_old_output(run):
    Path("glow.spv").write_text("old")
    status, out, error = run("glow.hlsl -DGAIN=oops")
    assert (status, out, Path("glow.spv").read_text()) == (1, "", "old")
    assert error.startswith("glow.hlsl:5:63: error: unknown name 'oops'")


@pytest.mark.parametrize("line", ["glow.hlsl --emit dxil", "glow.hlsl -o glow.hlsl", "glow.fx -o -"])
def test_bad_usage_has_status_2(run, line):
    assert run(line)[0] == 2
    assert Path("glow.hlsl").read_text() == SOURCE
