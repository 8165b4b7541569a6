import pytest

from engine import shader

SHADERS = """
float4 VS(float4 at : POSITION) : SV_Position { return at; }
float4 PS(uniform float shade = 1) : SV_Target { return shade; }
"""


@pytest.fixture
def effect(tmp_path):
    def compile_text(text):
        (tmp_path / "test.fx").write_text(SHADERS + text)
        return shader.compile_effect(tmp_path / "test.fx")

    return compile_text


def only_pass(compiled):
    ((found,),) = (technique.passes for technique in compiled.techniques)
    return found


def test_parameters_have_their_defaults_and_annotations(effect):
    parameters = effect("""
        static const float HALF = 0.5;
        struct Fog { float3 color; bool on; };
        float3 sun : DIRECTION < string label = "Sun"; float2 range = {0, HALF}; > = normalize(float3(0, 2, 0));
        cbuffer Scene { float2x2 turn = {1, 2, 3, 4}; Fog fog = {HALF.xxx, 1}; int counts[2] = {1.5, 2}; float unset; };
        Texture2D map;
    """).parameters
    assert {name: each.default for name, each in parameters.items()} == {
        "sun": [0, 1, 0],
        "turn": [[1, 2], [3, 4]],
        "fog": {"color": [0.5] * 3, "on": True},
        "counts": [1, 2],
        "unset": None,
        "map": None,
    }
    assert parameters["sun"].annotations == {"label": "Sun", "range": [0, 0.5]}
    assert (parameters["sun"].semantic, parameters["map"].kind) == ("DIRECTION", "texture")


def test_direct3d_11_states(effect):
    found = only_pass(
        effect("""
        RasterizerState Wire { FillMode = Wireframe; CullMode = 1; DepthBias = -2 * 50; };
        DepthStencilState Mark { DepthWriteMask = ZERO; FrontFaceStencilPass = Incr_Sat; StencilEnable = TRUE; };
        BlendState Add { SrcBlend = SRC_ALPHA; BlendEnable[1] = true; RenderTargetWriteMask[0] = 0x07; };
        technique11 T { pass P < int order = 2; > {
            SetVertexShader(CompileShader(vs_5_0, VS())); SetGeometryShader(NULL); SetPixelShader(NULL);
            SetRasterizerState(Wire); SetDepthStencilState(Mark, 3); SetBlendState(Add, float4(0, 0, 0, 1), 0xff);
        } }""")
    )
    assert (found.name, [*found.shaders], found.annotations, found.unsupported) == ("P", ["vs"], {"order": 2}, "")
    assert found.rasterizer == {"fill_mode": "WIREFRAME", "cull_mode": "NONE", "depth_bias": -100}
    assert found.depth_stencil == {
        "depth_write_mask": "ZERO",
        "front_face_stencil_pass": "INCR_SAT",
        "stencil_enable": True,
    }
    targets = [
        {"src_blend": "SRC_ALPHA", "render_target_write_mask": 7},
        {"src_blend": "SRC_ALPHA", "blend_enable": True},
    ]
    assert found.blend == {"render_target": targets}
    assert (found.stencil_ref, found.blend_factor, found.sample_mask) == (3, (0, 0, 0, 1), 0xFF)


def test_direct3d_9_states_are_put_in_direct3d_11_terms(effect):
    found = only_pass(
        effect("""technique { pass {
            PixelShader = compile ps_2_0 PS();
            cullmode = CW; ZWriteEnable = false; ZFunc = LessEqual; StencilZFail = Decr; StencilRef = 1;
            AlphaBlendEnable = true; SrcBlend = DestColor; DestBlend = InvSrcAlpha; ColorWriteEnable = Red | Alpha;
        } }""")
    )
    assert (found.rasterizer, found.stencil_ref) == ({"cull_mode": "FRONT"}, 1)
    assert found.depth_stencil == {
        "depth_write_mask": "ZERO",
        "depth_func": "LESS_EQUAL",
        "front_face_stencil_depth_fail": "DECR",
        "back_face_stencil_depth_fail": "DECR",
    }
    assert found.blend["render_target"] == [
        {
            "blend_enable": True,
            "src_blend": "DEST_COLOR",
            "src_blend_alpha": "DEST_ALPHA",
            "dest_blend": "INV_SRC_ALPHA",
            "dest_blend_alpha": "INV_SRC_ALPHA",
            "render_target_write_mask": 9,
        }
    ]


def test_null_resets_a_state_and_silence_leaves_it(effect):
    found = only_pass(effect("technique10 { pass { SetRasterizerState(NULL); } }"))
    assert (found.rasterizer, found.blend, found.depth_stencil) == ({}, None, None)


def test_samplers(effect):
    parameters = effect("""
        texture Texture;
        sampler old = sampler_state { Texture = (Texture); MinFilter = Point; MipFilter = None; AddressU = Clamp; };
        SamplerComparisonState shadow { Filter = COMPARISON_MIN_MAG_LINEAR_MIP_POINT; BorderColor = 0xff0000ff; };
    """).parameters
    assert parameters["old"].texture == "Texture"
    wrapped = {"address_u": "CLAMP", "address_v": "WRAP", "address_w": "WRAP"}
    assert parameters["old"].states == {"filter": "MIN_POINT_MAG_LINEAR_MIP_POINT", "max_lod": 0, **wrapped}
    assert parameters["shadow"].states == {
        "filter": "COMPARISON_MIN_MAG_LINEAR_MIP_POINT",
        "border_color": [0, 0, 1, 1],
    }


def test_uniform_arguments_are_compiled_in_and_equal_shaders_are_shared(effect):
    passes = " ".join(f"pass {{ PixelShader = compile ps_3_0 PS({shade}); }}" for shade in ("0.25", "", "1.0 / 4"))
    compiled = effect(f"technique {{ {passes} }}")
    quarter, whole = compiled.bytecodes
    assert [each.shaders["ps"] for each in compiled.techniques[0].passes] == [quarter, whole, quarter]
    assert "0.25" in shader.to_glsl(quarter)
    assert not shader.reflect(quarter).constant_buffers


def test_a_parameter_chooses_from_an_array_of_shaders(effect):
    compiled = effect("""
        PixelShader shaders[2] = { compile ps_2_0 PS(0.25), compile ps_2_0 PS(0.75) };
        int indices[3] = { 1, 1, 0 };
        int choice = 2;
        technique { pass { PixelShader = (shaders[indices[choice]]); } }""")
    dark, light = compiled.bytecodes
    selector = only_pass(compiled).selectors["ps"]
    assert "0.25" in shader.to_glsl(dark)
    assert only_pass(compiled).shaders == {"ps": dark}
    assert (selector.parameter, selector.shaders) == ("choice", (light, light, dark))


def test_an_unsupported_stage_costs_only_its_pass(effect):
    compiled = effect("""
        struct Vertex { float4 at : SV_Position; };
        [maxvertexcount(1)] void GS(point Vertex one[1], inout PointStream<Vertex> stream) { stream.Append(one[0]); }
        technique11 Sprites { pass { SetGeometryShader(CompileShader(gs_5_0, GS())); } }
        fxgroup Plain { technique11 Lit { pass { SetPixelShader(CompileShader(ps_5_0, PS())); } } }""")
    reasons = {each.name: each.passes[0].unsupported for each in compiled.techniques}
    assert reasons == {"Sprites": "geometry shaders are not supported", "Plain|Lit": ""}
    assert len(compiled.bytecodes) == len(compiled.warnings) == 1


def test_checking_a_file_finds_its_entry_points(tmp_path):
    (tmp_path / "many.hlsl").write_text(
        SHADERS + "float helper(float x) { return x; } [numthreads(1, 1, 1)] void CS() {}"
    )
    assert shader.check_file(tmp_path / "many.hlsl") == ["VS", "PS", "CS"]
