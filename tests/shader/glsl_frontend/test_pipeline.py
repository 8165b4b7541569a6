"""How GLSL meets the rest: the choice of language, reflection, buffers, linking and dialects."""

import numpy as np
import pytest

from engine import d3d, shader
from engine.testing import run_compute, run_shader, trace_shader
from tests.shader.judges import check_glsl, check_spirv

RED = "out vec4 color; void main() { color = vec4(1, 0, 0, 1); }"
HLSL = "float4 main() : SV_Target { return 1; }"


@pytest.fixture
def write(tmp_path):
    def make(text, name="a.glsl"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return make


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("a.frag", f"\ufeff// Red\n/* all\nover */\n  #  version 330 core\n{RED}", None),
        ("a.GLSL", RED, None),
        ("a.hlsl", RED, "glsl"),
        ("a.frag", HLSL, None),
        ("a.frag", f"/*\n#version 330\n*/\n#if 0\n#version 330\n#endif\n{HLSL}", None),
        ("a.glsl", HLSL, "hlsl"),
    ],
)
def test_the_choice_of_language(name, text, language, write):
    assert shader.reflect(shader.compile_file(write(text, name), language=language)).stage == "ps"


def test_es_100_with_an_include(write):
    write("vec4 tint(vec4 c) { return c * 0.5; }", "tint.inc")
    text = """#version 100
        #extension GL_OES_standard_derivatives : enable
        #if defined(GL_ES) && __VERSION__ == 100
        precision mediump float;
        #include "tint.inc"
        #endif
        uniform lowp sampler2D texture; varying highp vec2 uv;
        float round(float x) { return 7.0; }
        void main() { vec4 sample = texture2D(texture, uv); gl_FragColor = tint(sample) + round(0.0); }"""
    picture = np.arange(8.0).reshape(2, 1, 4)
    assert run_shader(write(text), size=(1, 2), textures={"texture": picture}).tolist() == (picture / 2 + 7).tolist()


@pytest.mark.parametrize(
    ("line", "defines", "top"),
    [("", {}, 1.5), ("layout(set = 0, binding = 0) uniform sampler2D s;", {}, 0.5), ("", {"VULKAN": 100}, 0.5)],
)
def test_only_opengls_dialect_counts_rows_from_the_bottom(line, defines, top, write):
    path = write(f"#version 450\n{line}\nlayout(location = 0) out vec4 c; void main() {{ c = gl_FragCoord; }}")
    assert run_shader(path, size=(1, 2), defines=defines)[0, 0, 1] == top


@pytest.mark.parametrize(
    ("packing", "offsets", "stride"),
    [("std140", [0, 16, 28, 32, 64, 96, 128], 16), ("std430", [0, 16, 28, 32, 40, 56, 128], 4)],
)
def test_block_layouts(packing, offsets, stride):
    text = f"""#version 450
        struct S {{ mat2 m; }};
        layout({packing}) buffer B {{ bool a; vec3 b; float c; float d[2]; mat2 e; layout(row_major) S f;
                                     layout(offset = 128) vec2 g[]; }} data;
        layout(local_size_x = 1) in; void main() {{ data.c = data.g.length(); }}"""
    check_spirv(bytecode := shader.compile_source(text, stage="cs"))
    (buffer,) = shader.reflect(bytecode).buffers
    a, _, _, d, e, f, _ = buffer.members
    assert [each.offset for each in buffer.members] == offsets
    assert (a.scalar, d.strides) == ("bool", (stride,))
    assert e.strides == f.members[0].strides[::-1] == (4, max(stride, 8))


def test_compute_with_shared_memory_atomics_and_an_image(write, driver):
    text = """#version 430
        layout(local_size_x = 4) in;
        layout(std430, binding = 0) buffer Values { float values[]; };
        layout(std430, binding = 1) buffer Stats { uint count; } stats;
        layout(binding = 0, r32f) uniform image2D picture;
        shared float copy[gl_WorkGroupSize.x];
        void main() {
            uint i = gl_LocalInvocationID.x;
            copy[i] = values[i];
            barrier();
            values[i] = copy[3 - i] + values.length();
            atomicAdd(stats.count, i);
            imageStore(picture, ivec2(i, 0), imageLoad(picture, ivec2(i, 1)) + 1);
        }"""
    buffers, textures = {"values": [1, 2, 3, 4], "Stats": [0]}, {"picture": [[5] * 4, [0] * 4]}
    got = run_compute(write(text), buffers=buffers, textures=textures, driver=driver)
    assert {name: each.tolist() for name, each in got.items()} == {
        "values": [8, 7, 6, 5],
        "Stats": [6],
        "picture": [[5] * 4, [6] * 4],
    }


def test_stages_link_by_name_share_uniforms_and_get_opengls_depth(write, driver):
    write(
        """#version 330
        uniform float depth = -0.5, gain = 2; out vec2 unused; out float uv1, uv; out Block { flat int n; } o;
        void main() {
            gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, depth, 1);
            uv = gain; uv1 = 3; o.n = 4;
        }""",
        "a.vert",
    )
    fragment = """#version 330
        in Block { flat int n; }; in float uv, uv1; uniform float gain = 2; out vec4 c;
        void main() { c = vec4(uv * gain, uv1, n, gl_FragCoord.z); }"""
    with d3d.Device(driver) as device:
        effect = d3d.Effect(device, shader.compile_effect(write(fragment, "a.frag")))
        target = device.create_texture2d(d3d.Texture2DDesc(1, 1, d3d.Format.R32G32B32A32_FLOAT, d3d.Bind.RENDER_TARGET))
        effect["gain"] = 5
        device.context.om_set_render_targets([target])
        device.context.rs_set_state(device.states.cull_none)
        effect.apply()
        device.context.draw(3)
        assert device.context.read(target)[0, 0].tolist() == [25, 3, 4, 0.25]


def test_specialisation_constants():
    text = """#version 450
        layout(constant_id = 3) const int STEPS = 2; layout(local_size_x_id = 4) in;
        buffer B { int n; }; void main() { n = STEPS * 21; }"""
    bytecode = shader.optimize(shader.compile_source(text, stage="cs"), {"STEPS": 4, 4: 8})
    assert shader.reflect(bytecode).workgroup_size == (8, 1, 1)
    check_glsl(source := shader.to_glsl(bytecode, 430), "cs")
    assert "84" in source


def test_the_debugger_follows_glsl(write):
    path = write("void mainImage(out vec4 color, vec2 at) {\n  float y = at.y;\n  color = vec4(sqrt(-y));\n}")
    trace = trace_shader(path, (0, 0), size=(1, 4))
    assert trace.values("y") == [3.5]
    assert trace.faults[0].position.line == 3


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("vec2 a = vec3(1);", "cannot convert 'vec3' to 'vec2'; write vec2(x)"),
        ("int a = 1.0;", "cannot convert 'float' to 'int'"),
        ("int a = 1; a *= 1.5;", "does not fit in 'int'"),
        ("if (1) {}", "must be a 'bool', not 'int'"),
        ("vec2(1) < vec2(2);", "use lessThan()"),
        ("1.5 % 1.0;", "use mod()"),
        ("mat3(1) * vec2(1);", "cannot multiply 'mat3' by 'vec2'"),
        ("vec3(1, 2);", "'vec3' needs 3 components, but is given 2"),
        ("vec2(1, 2, 3);", "this argument is not used"),
        ("vec4(1).xg;", "has no component 'xg'"),
        ("vec4(1)[1.0];", "an index must be an integer"),
        ("u = 1.0;", "cannot assign to the uniform 'u'"),
        ("gl_FragCoord.x = 1.0;", "cannot assign to the input"),
        ("gl_Position = vec4(1);", "exists only in a vertex shader"),
        ("for (int i = 0; i < 1; i++) {} i++;", "unknown name 'i'"),
        ("float a = (float)1;", "GLSL has no casts"),
        ("lerp(1., 2., 3.);", "is HLSL; in GLSL write 'mix(x, y, s)'"),
        ("smoothsetp(1., 2., 3.);", "did you mean 'smoothstep'?"),
        ("mix(vec2(1), vec3(1), 1.);", "candidate: vec2 mix(vec2 x, vec2 y, float a)"),
        ("texture(u, vec2(1));", "candidate: vec4 texture(sampler2D sampler, vec2 P)"),
        ("switch (u) {}", "must be an integer"),
        ("float a[2] = float[](1, 2, 3);", "cannot convert 'float[3]' to 'float[2]'"),
        ("main();", "shaders cannot recurse"),
        ("int64_t a;", "'int64_t' is not supported"),
    ],
)
def test_mistakes(code, message):
    with pytest.raises(shader.ShaderError) as caught:
        shader.compile_source(f"#version 330\nuniform float u;\nvoid main() {{ {code} }}", cache=False)
    assert message in str(caught.value)
    assert caught.value.position.line == 3


def test_glsl_that_is_taken_for_hlsl_says_so(write):
    with pytest.raises(shader.ShaderError, match="is GLSL; compile the file as GLSL"):
        shader.compile_file(write("precision mediump float;\nuniform vec2 size;\nvoid main() {}", "a.frag"))
