"""Hover, definitions and completion. `|` marks the cursor."""

import pytest

from engine.shader.analysis import Document

HLSL = """#define GAIN(x) (x * 2)
struct Light { float3 color; uint on : 1; float reach() { return 1; } };
cbuffer Scene { Light lights[4]; };
Texture2D map; SamplerState smooth;
float3 shade(Light light, inout float k) { return light.color * k; }
float4 main(float2 uv : TEXCOORD) : SV_Target {
    float k = 1; { int gone; }
    %s
    float later = 2; return later;
}"""
GLSL = """struct Light { vec3 color; };
uniform Scene { Light lights[4]; mat4 view; }; uniform Other { float time; } other;
uniform sampler2D map;
void mainImage(out vec4 c, vec2 uv) {
    %s
}"""


def ask(question, statement, tmp_path):
    template, name = (GLSL, "a.glsl") if statement.startswith("glsl ") else (HLSL, "a.hlsl")
    text = template % statement.removeprefix("glsl ")
    lines = text.partition("|")[0].split("\n")
    document = Document(tmp_path / name, {str(tmp_path / name): text.replace("|", "")})
    return getattr(document, question)(len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize(
    ("statement", "detail", "line"),
    [
        ("u|v;", "float2 uv : TEXCOORD", 6),
        ("sha|de(lights[0], k) + oops;", "float3 shade(Light light, inout float k)", 5),
        ("lights[1].col|or;", "float3 color", 2),
        ("lights[1].o|n;", "uint on", 2),
        ("uv.y|x;", "float2 yx", None),
        ("ler|p(uv, 1, k);", "float2 lerp(float2 a, float2 b, float2 t)", None),
        ("map.Sam|ple(smooth, uv);", "float4 Sample(SamplerState sampler, float2 point)", None),
        ("GA|IN(k);", "#define GAIN(x) (x * 2)", 1),
        ("GAIN(|k);", "float k", 7),
        ("Lig|ht one = lights[0];", "struct Light { float3 color; uint on; }", 2),
        ("half o|ne = 1;", "half one", 8),
        ("glsl vi|ew;", "mat4 view", 2),
        ("glsl c = text|ure(map, uv);", "vec4 texture(sampler2D sampler, vec2 P)", None),
        ("glsl gl_FragCo|ord;", "vec4 gl_FragCoord", None),
        ("glsl iTi|me;", "uniform float iTime", 5),  # its first use declares it
    ],
)
def test_meaning(statement, detail, line, tmp_path):
    entry = ask("meaning", statement, tmp_path)
    assert (entry.detail, entry.position and entry.position.line) == (detail, line)


@pytest.mark.parametrize(
    ("statement", "offered", "not_offered"),
    [
        ("float a = max(1, li|", "lights k uv shade GAIN Light lerp float3 return", "gone later light mix"),
        ("if (lights[int(k)].| > 1) {", "color on reach", "k x"),
        ("k = 2 * shade(lights[0], k).x|", "x z rgb", "w color"),
        ("return (uv + 1).|", "x y", "z"),
        ("map.|", "Sample Load", "x"),
        ("oops.|", "", "x k"),
        ("for (int i = 0; i < 2; i++) { |", "i k", "gone"),
        ("glsl c = |", "uv view other mix texelFetch gl_FragCoord iMouse vec3", "lerp time"),
        ("glsl other.|", "time", "view"),
        ("glsl lights.|", "length", "color"),
    ],
)
def test_completions(statement, offered, not_offered, tmp_path):
    names = {entry.name for entry in ask("completions", statement, tmp_path)}
    assert (set(offered.split()) - names, names & set(not_offered.split())) == (set(), set())


@pytest.mark.parametrize(("name", "text"), [("a.hlsl", HLSL % "k++;"), ("a.glsl", GLSL % "c = other.time * view[0];")])
def test_every_stage_of_typing_gets_an_answer(name, text, tmp_path):
    for end in range(0, len(text), 7):
        document = Document(tmp_path / name, {str(tmp_path / name): text[:end]})
        line, column = text.count("\n", 0, end) + 1, end - text.rfind("\n", 0, end)
        assert all(each.position for each in document.diagnostics())
        assert document.completions(line, column) or "." in text[:end].split()[-1]
        assert (entry := document.meaning(line, column)) is None or entry.detail
