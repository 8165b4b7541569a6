"""Effects: parameters by name, states from the file, and reloading."""

import numpy as np
import pytest
from pyglm import glm

from engine import shader
from engine.base.errors import FreedError
from engine.d3d import (
    Address,
    Bind,
    BufferDesc,
    Comparison,
    ConstantBuffer,
    Effect,
    Filter,
    Format,
    SamplerDesc,
    Texture2DDesc,
    ValidationError,
)
from engine.shader import ShaderError
from tests.processes import wait_for

TEMPLATE = """
{declarations}
float4 vs(float4 position : POSITION {inputs}) : SV_Position {{ return {position}; }}
{output} ps() : SV_Target {{ return {color}; }}
technique11 {technique}
{{
    pass Only
    {{
        SetVertexShader(CompileShader(vs_5_0, vs()));
        SetPixelShader(CompileShader(ps_5_0, ps()));
        {states}
    }}
}}
"""
ROWS = np.arange(16).reshape(4, 4)


@pytest.fixture
def compiled(tmp_path):
    def compiled(declarations, color="1", states="", inputs="", position="position", technique="Main", output="float4"):
        path = tmp_path / "test.fx"
        path.write_text(TEMPLATE.format(**locals()))
        return shader.compile_effect(path)

    return compiled


def drawn(rig, applied):
    rig.load(rig.corners())
    applied.apply()
    rig.context.draw(6)
    return list(rig.read()[0, 0])


def solid(rig, value, **fields):
    desc = Texture2DDesc(1, 1, Format.R32_FLOAT, **fields)
    return rig.device.create_texture2d(desc, np.full(desc.array_size, value, "f4"))


@pytest.mark.parametrize("packing", ["row_major", "column_major"])
def test_a_matrix_is_its_rows_whatever_holds_it(rig, compiled, packing):
    effect = Effect(rig.device, compiled(f"{packing} float4x4 m, many[2];", "m[1] + 100 * many[1][2]"))
    from_glm = glm.mat4(*ROWS.T.ravel())
    for one, two in [(ROWS, [ROWS] * 2), (ROWS.tolist(), [from_glm] * 2), (from_glm, glm.array(from_glm, from_glm))]:
        effect.update({"m": np.zeros(16), "many": np.zeros((2, 4, 4))})
        effect.update({"m": one, "many": two})
        assert drawn(rig, effect) == list(ROWS[1] + 100 * ROWS[2])
        np.testing.assert_array_equal(effect["m"], ROWS)


def test_numbers_take_the_declared_type_and_packing(rig, compiled):
    declarations = "cbuffer C { bool on; int2 pair; float list[3]; float2x3 small; uint count; };"
    effect = Effect(
        rig.device, compiled(declarations, "float4(on ? pair.y : 0, list[1] + list[2], small[1][2], count)")
    )
    effect.update({"on": 0.5, "pair": glm.vec2(1, -7), "list": [1, 2, 3], "small": ROWS[:2, :3], "count": 9.0})
    effect["list"] = [10, 20]
    assert drawn(rig, effect) == [-7, 23, 6, 9]


def test_structs_are_set_by_dict_or_by_path(rig, compiled):
    declarations = "struct Lamp { float3 color; float power; }; Lamp lamps[3];"
    color = "float4(lamps[0].color.b, lamps[1].color.g, lamps[1].power, lamps[2].power)"
    effect = Effect(rig.device, compiled(declarations, color))
    effect["lamps"] = [{"color": (1, 2, 3)}]
    effect["lamps[1].color"] = glm.vec3(4, 5, 6)
    effect["lamps.power"] = [7, 8, 9]
    assert drawn(rig, effect) == [3, 5, 8, 9]
    with pytest.raises(ValidationError, match="did you mean 'color'"):
        effect["lamps"] = [{"colour": (1, 2, 3)}]
    with pytest.raises(ValidationError, match=r"struct\[3\]"):
        effect["lamps[3].power"] = 1


@pytest.mark.parametrize("value", ["red", None, (1, 2, 3), [[1, 2], [3]], {"x": 1}, np.eye(2)])
def test_a_value_that_does_not_fit_is_refused_and_changes_nothing(null, value):
    null.effect["place"] = (1, 2, 3, 4)
    with pytest.raises(ValidationError, match="place is float4"):
        null.effect["place"] = value
    assert list(null.effect["place"]) == [1, 2, 3, 4]


def test_defaults_annotations_and_unused_parameters(rig, compiled):
    declarations = 'float4 tint <string label = "Tint";> = {1, 2, 3, 4}; float idle; Texture2D spare; SamplerState s;'
    effect = Effect(rig.device, compiled(declarations, "tint", technique="Main <int cost = 3;>"))
    effect.update({"idle": 1, "spare": solid(rig, 1), "s": SamplerDesc()})
    assert drawn(rig, effect.techniques["Main"].passes[0]) == [1, 2, 3, 4]
    assert effect.techniques["Main"].annotations == {"cost": 3}
    assert effect.compiled.parameters["tint"].annotations == {"label": "Tint"}
    assert "spare" in effect
    assert "absent" not in effect


def test_state_blocks_drive_the_device(rig, compiled):
    declarations = """
    BlendState Tinted { BlendEnable[0] = true; SrcBlend = BLEND_FACTOR; DestBlend = ONE;
                        RenderTargetWriteMask[0] = 7; };
    DepthStencilState Mark { DepthFunc = GREATER; DepthWriteMask = ZERO; StencilEnable = true;
                             BackFaceStencilPass = REPLACE; };
    RasterizerState Behind { CullMode = FRONT; FrontCounterClockwise = true; };
    """
    states = """SetBlendState(Tinted, float4(.25, .5, 1, 1), 0xFFFFFFFF);
                SetDepthStencilState(Mark, 5); SetRasterizerState(Behind);"""
    rig.target(1, 1, depth=Format.D24_UNORM_S8_UINT)
    rig.context.clear_depth_stencil_view(rig.depth, 0)
    rig.context.clear_render_target_view(rig.color, (2, 2, 2, 2))
    assert drawn(rig, Effect(rig.device, compiled(declarations, states=states))) == [2.25, 2.5, 3, 2]
    assert rig.context.read(rig.depth).item() == 5 << 24


def test_a_pass_leaves_alone_the_states_that_it_does_not_mention(rig, compiled):
    effect = Effect(rig.device, compiled("", states="CullMode = None;"))
    rig.context.om_set_blend_state(rig.device.states.additive)
    drawn(rig, effect)
    rig.context.rs_set_state(rig.device.states.cull_clockwise)
    effect.apply()
    rig.context.draw(6)
    assert rig.read()[0, 0, 0] == 2


def test_sampler_blocks_become_samplers(null, compiled):
    declarations = """Texture2D t; SamplerComparisonState s
    { Filter = COMPARISON_MIN_MAG_LINEAR_MIP_POINT; AddressV = BORDER; BorderColor = float4(0, 0, 1, 0);
      ComparisonFunc = GREATER; };"""
    effect = Effect(null.device, compiled(declarations, "t.SampleCmp(s, 0, 0)"))
    assert effect["s"].desc == SamplerDesc(
        Filter.MIN_MAG_LINEAR_MIP_POINT,
        address_v=Address.BORDER,
        comparison_func=Comparison.GREATER,
        border_color=(0, 0, 1, 0),
    )


@pytest.mark.parametrize("kind", ["texture", "texture2D", "Texture2D"])
def test_a_direct3d9_sampler_takes_the_texture_that_it_names(rig, compiled, kind):
    declarations = (
        kind + " skin; sampler2D s = sampler_state { Texture = <skin>; AddressU = Border; BorderColor = 0; };"
    )
    effect = Effect(rig.device, compiled(declarations, "float4(tex2D(s, 0.5).r, tex2D(s, float2(5, 0.5)).r, 0, 0)"))
    effect["skin"] = solid(rig, 7)
    assert drawn(rig, effect)[:2] == [7, 0]
    effect["s"] = SamplerDesc()
    effect.reload(effect.compiled)
    assert drawn(rig, effect)[:2] == [7, 7]


def test_a_parameter_chooses_from_an_array_of_shaders(rig, tmp_path):
    def version(gain):
        path = tmp_path / "choice.fx"
        path.write_text("""
            int choice = 1;
            float4 vs(float4 position : POSITION) : POSITION { return position; }
            float4 ps(uniform float value) : COLOR { return value * GAIN; }
            PixelShader shaders[2] = {compile ps_3_0 ps(1), compile ps_3_0 ps(2)};
            technique { pass { VertexShader = compile vs_3_0 vs(); PixelShader = (shaders[choice]); } }""")
        return shader.compile_effect(path, {"GAIN": gain})

    effect = Effect(rig.device, version(1))
    assert drawn(rig, effect)[0] == 2
    effect["choice"] = 0
    effect.apply()
    rig.context.draw(6)
    assert rig.read()[0, 0, 0] == 1
    effect.reload(version(10))
    assert drawn(rig, effect)[0] == 10


def test_an_array_of_textures(rig, compiled):
    effect = Effect(rig.device, compiled("Texture2D maps[2];", "maps[0].Load(0).r + 10 * maps[1].Load(0).r"))
    effect["maps"] = [solid(rig, 1), solid(rig, 2)]
    effect["maps[0]"] = solid(rig, 3)
    assert drawn(rig, effect)[0] == 23


def test_effects_share_a_constant_buffer_or_take_a_plain_one(rig, compiled):
    first, second = (Effect(rig.device, compiled("cbuffer Frame { float time; };", f"time * {n}")) for n in (1, 2))
    frame = first["Frame"] = second["Frame"] = ConstantBuffer(rig.device, first.layout("Frame"))
    frame["time"] = 3
    assert (drawn(rig, second)[0], drawn(rig, first)[0]) == (6, 3)
    first["time"] = 4
    assert drawn(rig, second)[0] == 8
    second["Frame"] = rig.device.create_buffer(BufferDesc(16, Bind.CONSTANT_BUFFER), np.float32([5]))
    assert drawn(rig, second)[0] == 10


def test_each_draw_has_the_constants_and_textures_of_its_own_apply(rig):
    rig.context.om_set_blend_state(rig.device.states.additive)
    ramp = rig.device.create_texture2d(Texture2DDesc(2, 1, Format.R32_FLOAT), np.float32([1, 10]))
    rig.load(rig.corners())
    for image, u in [(ramp, 0), (ramp, 1), (solid(rig, 100), 1)]:
        rig.effect.update({"image": image, "place": (u, 0, 0, 0)})
        rig.effect.apply("Level")
        rig.context.draw(6)
    assert rig.read()[0, 0, 0] == 111


def test_a_reload_keeps_what_was_set_and_takes_new_defaults(rig, compiled):
    color = "float4(a, b.y, t.Sample(s, 5).r, c)"
    effect = Effect(rig.device, compiled("float a; float2 b; float c = 1; Texture2D t; SamplerState s;", color))
    held = effect.techniques["Main"].passes[0]
    effect.update({"a": 5, "b": (6, 7), "t": solid(rig, 8), "s": SamplerDesc(address_u=Address.BORDER)})
    assert drawn(rig, held) == [5, 7, 1, 1]
    moved = "cbuffer C { float c = 2; float4 b; int a; }; Texture2D t : register(t3); SamplerState s : register(s2);"
    effect.reload(compiled(moved, color))
    assert drawn(rig, held) == [5, 7, 1, 2]
    effect.update({"b": (0, 9), "s": None})  # the game still sets what it always did
    assert drawn(rig, held) == [5, 9, 8, 2]


def test_running_code_survives_edits_to_types_and_structs(rig, compiled):
    effect = Effect(rig.device, compiled("struct S { float a, b; }; S s; float gain;", "s.a * gain"))
    values = {"s.b": 1, "s": {"a": 2, "b": 3}, "gain": 4.0}
    effect.update(values)
    effect.reload(compiled("struct S { float a; }; S s; float4 gain;", "s.a * gain"))
    assert drawn(rig, effect) == [8] * 4
    effect.update(values)
    assert drawn(rig, effect) == [8] * 4


def test_a_parameter_that_an_edit_removes_can_still_be_set_and_comes_back(rig, compiled):
    whole = compiled("float a, b;", "float4(a, b, 0, 0)")
    effect = Effect(rig.device, whole)
    effect["a"] = 1
    effect.reload(compiled(""))
    effect["b"] = 2
    effect.reload(whole)
    assert drawn(rig, effect) == [1, 2, 0, 0]


GOOD = {"declarations": "cbuffer Frame { float a; }; Texture2D t;", "color": "a + t.Load(0).r"}


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"inputs": ", float4 normal : NORMAL", "position": "position + normal"}, "reads NORMAL0"),
        ({"output": "int4"}, "target of float"),
        ({"technique": "Renamed"}, "is in use"),
        ({"declarations": "cbuffer Frame { float b, a; }; Texture2D t;"}, "not laid out as cbuffer Frame"),
        ({"declarations": "cbuffer Frame { float a; }; Texture3D t;"}, "is a Texture3D"),
    ],
    ids=["layout", "target", "technique", "shared constants", "texture"],
)
def test_a_reload_that_does_not_fit_is_refused_and_leaves_nothing_behind(rig, compiled, edit, reason):
    check_refused(rig, compiled, edit, reason)


def test_a_reload_that_opengl_cannot_link_is_refused_too(gl_rig, compiled):
    edit = {"declarations": "Texture2D t[100];", "color": " + ".join(f"t[{n}].Load(0)" for n in range(100))}
    check_refused(gl_rig, compiled, edit, "driver refused")


def check_refused(rig, compiled, edit, reason):
    effect = Effect(rig.device, compiled(**GOOD))
    effect.update({"Frame": ConstantBuffer(rig.device, effect.layout("Frame")), "a": 1, "t": solid(rig, 2)})
    drawn(rig, effect)
    children = set(rig.device.children)
    edited = compiled(**GOOD | edit)
    effect.prepare(edited)
    with pytest.raises(ShaderError, match=reason) as raised:
        effect.reload(edited)
    assert raised.value.position.file.endswith("test.fx")
    assert set(rig.device.children) == children
    assert drawn(rig, effect)[0] == 3


def test_layouts_are_remembered_across_reloads(null, compiled):
    effect = Effect(null.device, compiled(""))
    drawn(null, effect)
    effect.reload(compiled("", position="float4(0, 0, 0, 1)"))
    with pytest.raises(ShaderError, match="NORMAL0"):
        effect.reload(compiled("", inputs=", float4 normal : NORMAL", position="normal"))
    effect.reload(compiled("", inputs=", float4 color : COLOR", position="color"))


@pytest.fixture
def links(gl_rig, monkeypatch):
    """Grows with each program that the driver is asked to link."""
    gl_rig.fill()
    links, ctx = [], gl_rig.device.backend._gl.ctx
    link = ctx.program
    monkeypatch.setattr(ctx, "program", lambda *sources: links.append(sources) or link(*sources))
    return links


@pytest.mark.parametrize("in_background", [False, True])
def test_a_prepared_reload_links_nothing_more_and_an_abandoned_one_is_freed(gl_rig, compiled, links, in_background):
    gl_rig.device.backend._links_in_background = in_background
    effect = Effect(gl_rig.device, compiled("", "1"))
    drawn(gl_rig, effect)
    abandoned = compiled("", "2")
    wait_for(lambda: effect.prepare(abandoned))
    children, wanted = len(gl_rig.device.children), compiled("", "3")
    wait_for(lambda: effect.prepare(wanted))
    assert len(gl_rig.device.children) == children
    assert drawn(gl_rig, effect)[0] == 1
    effect.reload(wanted)
    assert (drawn(gl_rig, effect)[0], len(links)) == (3, 3)


def test_only_what_is_used_and_changed_is_linked(gl_rig, compiled, links):
    effect = Effect(gl_rig.device, compiled("", "1"))
    effect.reload(compiled("", "2"))
    assert not links
    drawn(gl_rig, effect)
    effect.reload(compiled("", "2", states="CullMode = None;"))
    assert len(links) == 1
    effect.reload(compiled("", "3"))
    assert len(links) == 2
    assert drawn(gl_rig, effect)[0] == 3
    assert len(links) == 2


def test_an_effect_is_one_live_object_however_often_it_is_reloaded(null, compiled):
    null.fill()
    versions = [compiled("float a;", f"a * {n}") for n in (2, 3)]
    null.load(null.corners())
    before = set(null.device.children)
    effect = Effect(null.device, versions[0], "mine")
    held = effect.techniques["Main"].passes[0]
    for version in versions * 3:
        effect.reload(version)
        held.apply()
    assert null.device.live_objects()[-1] == "mine"
    effect.release()
    assert set(null.device.children) == before
    with pytest.raises(FreedError, match="mine"):
        held.apply()


def test_constant_buffer_templates_of_one_type_keep_their_own_values_across_a_reload(rig, compiled):
    declarations = "struct Light { float2 place; }; ConstantBuffer<Light> key, fill;"
    effect = Effect(rig.device, compiled(declarations, "float4(key.place, fill.place)"))
    effect.update({"key": {"place": (1, 2)}, "fill.place": (3, 4)})
    effect.reload(compiled(declarations, "float4(fill.place, key.place)"))
    assert drawn(rig, effect) == [3, 4, 1, 2]
