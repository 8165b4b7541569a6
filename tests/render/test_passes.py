"""A game's own passes, and the frame graph that runs them."""

import math

import numpy as np
import pytest
from pyglm import glm

from engine import EngineError, Material, RenderTarget, Terrain, View
from engine.d3d import Format
from engine.render.graph import FrameGraph, TexturePool
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, at, model, quad
from tests.render.test_own_shaders import reload
from tests.support import floats, slow

PRESETS = ["low", "medium", slow("high")]


def post(studio, *bodies, declarations="", name="post.fx", vertex="ScreenVS", states=(), **material):
    """A technique with a pass for each body, which may use `uv`."""
    kind = "ScreenPixel" if vertex == "ScreenVS" else "Pixel"
    text = f'#include "emberframe.hlsli"\n{declarations}\n'
    passes = ""
    for n, body in enumerate(bodies):
        text += f"float4 PS{n}({kind} pixel) : SV_Target {{ float2 uv = pixel.screen.xy / Resolution; {body} }}\n"
        annotation, state = dict(enumerate(states)).get(n, ("", ""))
        passes += f"pass P{n} {annotation} {{ VertexShader = compile vs_5_0 {vertex}(); "
        passes += f"PixelShader = compile ps_5_0 PS{n}(); {state} }}\n"
    (studio.folder / name).write_text(f"{text}technique T {{ {passes} }}")
    return Material(name, **material)


def captured(studio, expression, stage="screen"):
    target = RenderTarget((64, 64), hdr=True)
    material = post(studio, f"return float4({expression}, 1);", name=f"{abs(hash(expression))}.fx")
    studio.draw.post(material, stage=stage, target=target)
    return target


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("height", [None, 8])
def test_depth_position_and_normals_are_right_in_metres(studio, quality, height):
    studio.renderer.quality = quality
    studio.set(antialiasing=True)
    studio.draw.view = View.look_at((7, 0, -10), (7, 0, 0), aspect=1, fov=2 * math.atan(0.4), height=height, far=200)
    bent = quad(4, normals=floats(*[(0.6, 0, -0.8)] * 4))
    studio.draw.model(model(bent), at(7 - 2, 2))
    studio.draw.model(model(quad(400)), at(7, -201, 90))
    targets = [captured(studio, each) for each in ("ReadDepth(uv).xxx", "ReadPosition(uv)", "ReadNormal(uv)")]
    studio.shoot()
    depth, position, normal = (target.value.to_floats()[..., :3] for target in targets)
    np.testing.assert_allclose(depth[(16, 60, 8), (16, 32, 56), 0], (10, 100, 200), rtol=0.003)
    np.testing.assert_allclose(position[16, 16], (5.0625, 1.9375, 0), atol=0.01)
    np.testing.assert_allclose(normal[(16, 60), (16, 32)], [(0.6, 0, -0.8), (0, 0, -1)], atol=0.01)


def test_geometry_of_any_kind_has_normals(studio):
    studio.look_down()
    studio.draw.terrain(Terrain(np.array([[0, 3.0], [0, 3]]), (4, 8), (-4, -4)))
    lifted = "Pixel LiftVS(Vertex v) { Pixel p = Place(v); p.position.y = p.position.z * 0.75; return Project(p); }"
    material = post(studio, "return 1;", declarations=lifted, vertex="LiftVS")
    studio.draw.model(model(), at(2) * glm.rotate(math.pi / 2, (1, 0, 0)), material=material)
    target = captured(studio, "ReadNormal(uv)")
    studio.shoot()
    np.testing.assert_allclose(target.value.to_floats()[30, (16, 48), :3], [(-0.6, 0.8, 0), (0, 0.8, -0.6)], atol=0.02)


@pytest.mark.parametrize("quality", PRESETS)
def test_an_hdr_pass_sees_light_before_tone_mapping(studio, quality):
    studio.renderer.quality = quality
    studio.set(tone_mapping=True, antialiasing=True, sun_color=WHITE, sun_intensity=4, ambient_color=BLACK)
    studio.draw.model(model())
    studio.draw.post(post(studio, "return ReadScene(uv) * float4(0.1, 0.05, 0, 1);"), stage="hdr")
    studio.shoot().expect((0.4, 0.2, 0))


@pytest.mark.parametrize("quality", PRESETS)
def test_an_opaque_pass_runs_under_translucent_things(studio, quality):
    studio.renderer.quality = quality
    studio.set(antialiasing=True)
    studio.draw.model(model(quad(8)), tint=RED)
    studio.draw.model(model(), at(0, 0, -1), tint=(0, 0, 1, 0.5))
    studio.draw.post(post(studio, "return ReadScene(uv).grba;"), stage="opaque")
    photo = studio.shoot()
    photo.expect(GREEN, 3)
    photo.expect((0, 0.5, 0.5))


def test_each_pass_reads_the_one_before_and_may_read_the_original(studio):
    studio.draw.model(model(), tint=GREEN)
    bodies = "return float4(1, 0, 0, 1);", "return ReadScene(uv).bgra;", "return ReadScene(uv) + ReadOriginal(uv);"
    studio.draw.post(post(studio, *bodies))
    photo = studio.shoot()
    photo.expect((0, 1, 1))
    photo.expect(BLUE, 3)


def test_a_pass_that_blends_or_discards_keeps_the_picture_under_it(studio):
    add = "BlendState Add { BlendEnable[0] = true; SrcBlend = ONE; DestBlend = ONE; };"
    states = [("", ""), ("", "SetBlendState(Add, float4(0, 0, 0, 0), 0xFFFFFFFF);")]
    bodies = "clip(uv.x - 0.5); return float4(1, 0, 0, 1);", "return float4(0, 0, 1, 0);"
    studio.draw.model(model(quad(8)), tint=GREEN)
    studio.draw.post(post(studio, *bodies, declarations=add, states=states))
    photo = studio.shoot()
    photo.expect((0, 1, 1), -2)
    photo.expect((1, 0, 1), 2)


def test_a_pass_runs_at_its_scale(studio):
    studio.draw.post(post(studio, "return float4(Resolution.x / 64, 0, 0, 1);", name="a.fx"), scale=0.5)
    bodies = (
        "return float4(ReadScene(uv).r, Resolution.x / 64, 0, 1);",
        "return ReadScene(uv) + float4(0, 0, Resolution.x / 64, 0);",
    )
    studio.draw.post(post(studio, *bodies, states=[("< float Scale = 0.25; >", "")]))
    studio.shoot().expect((0.5, 0.25, 1))


def test_a_pass_into_a_target_leaves_the_picture_and_feeds_a_later_pass(studio):
    target = RenderTarget((4, 4))
    studio.draw.model(model(quad(8)), tint=RED)
    studio.draw.post(post(studio, "return ReadScene(uv).grba;", name="a.fx"), target=target)
    body, declarations = "return ReadScene(uv) + Glow.Sample(ClampSampler, uv);", "Texture2D Glow;"
    studio.draw.post(post(studio, body, declarations=declarations, data_textures={"Glow": target}))
    studio.shoot().expect((1, 1, 0))


def test_a_pass_keeps_the_previous_frame(studio):
    post(studio, "return lerp(ReadScene(uv), ReadPrevious(uv), 0.5);")
    for tint, expected in (WHITE, 1), (BLACK, 0.5), (BLACK, 0.25):
        studio.draw.model(model(), tint=tint)
        studio.draw.post(Material("post.fx"))
        studio.shoot().expect(expected)


def test_a_reloaded_pass_gets_what_it_now_reads(studio):
    material = post(studio, "return 1;")
    studio.draw.post(material)
    studio.shoot().expect(WHITE)
    post(studio, "return ReadDepth(uv) / 20;", "return ReadScene(uv) * float4(1, 0, 0, 1);")
    reload(studio, studio.folder / "post.fx")
    studio.draw.model(model())
    studio.draw.post(material)
    studio.shoot().expect((0.5, 0, 0))


@pytest.mark.parametrize("quality", PRESETS)
def test_a_material_reads_the_opaque_scene_behind_it(studio, quality):
    studio.renderer.quality = quality
    studio.set(antialiasing=True)
    body = "return float4(0, ReadScene(uv).r, (ReadPosition(uv).z - pixel.position.z) / 4, 1);"
    studio.draw.model(model(), material=post(studio, body, vertex="StandardVS"))
    studio.draw.model(model(quad(8)), at(0, 0, 2), tint=RED)
    studio.shoot().expect((0, 1, 0.5))


def test_python_passes_run_at_their_stages_with_hot_effects(studio):
    seen, target = [], RenderTarget((4, 4))
    post(studio, "return float4(Paint, 1);", declarations="float3 Paint;")

    def paint(info):
        effect = info.effect("post.fx")
        effect["Paint"] = BLUE
        effect.apply()
        info.device.context.draw(3)  # at the far plane, so the depth test keeps the model

    for stage in ("screen", "hdr", "opaque", "start"):
        studio.draw.custom_pass(
            lambda info, stage=stage: seen.append((stage, info.color and info.color.format)), stage=stage
        )
    studio.draw.custom_pass(paint)
    studio.draw.custom_pass(
        lambda info: info.device.context.clear_render_target_view(info.surface(target), GREEN), stage="start"
    )
    studio.draw.model(model(), tint=RED)
    studio.draw.sprites.image(target, (0, 0, 8, 8))
    photo = studio.shoot()
    hdr = Format.R16G16B16A16_FLOAT
    assert seen == [("start", None), ("opaque", hdr), ("hdr", hdr), ("screen", Format.R8G8B8A8_UNORM)]
    photo.expect(RED)
    photo.expect(BLUE, 3)
    photo.expect(GREEN, -3.5, 3.5)


def test_a_vertex_shader_may_move_a_model_out_of_its_bounds(studio):
    moved = "Pixel MoveVS(Vertex v) { Pixel p = Place(v); p.position.x -= 100; return Project(p); }"
    material, square = post(studio, "return 1;", declarations=moved, vertex="MoveVS"), model()
    for _ in range(2):
        studio.draw.model(square, at(100), material=material)
        studio.shoot().expect(WHITE)


def test_a_pixel_shader_alone_leaves_culling_on(studio):
    material, square = post(studio, "return 1;", vertex="StandardVS"), model()
    for _ in range(2):
        studio.draw.model(square, at(100), material=material)
        studio.shoot()
    assert studio.draw_calls == 0


def test_the_include_leaves_common_names_to_the_game(studio):
    functions = ["SchlickWeight", "DirectLighting", "SurfaceNormal", "Fresnel", "Irradiance", "SpotLight"]
    constants = [
        "View",
        "Lights",
        "Depth",
        "Normals",
        "Previous",
        "Original",
        "PointSampler",
        "InverseProjection",
        "LightPositions",
    ]
    text = "".join(f"float {name}(float x) {{ return x; }}\n" for name in functions)
    text += "".join(f"float {name} = 1;\n" for name in constants)
    studio.draw.post(post(studio, f"return {' * '.join(constants)};", declarations=text))
    studio.shoot().expect(WHITE)


def test_a_wrong_stage_or_scale_is_named(studio):
    material = post(studio, "return 1;", states=[("< float Scale = 0; >", "")])
    with pytest.raises(EngineError, match="hdr"):
        studio.draw.post(material, stage="HDR")
    with pytest.raises(ValueError, match="scale"):
        studio.draw.post(material, scale=0)
    studio.draw.post(material)
    with pytest.raises(EngineError, match=r"post\.fx.*Scale"):
        studio.shoot()


def test_the_graph_drops_unread_passes_and_reuses_textures(studio):
    graph, pool, ran = FrameGraph(), TexturePool(studio.device), []
    a, b, c, unread = (graph.create(name, (4, 4), Format.R8_UNORM) for name in "abcd")
    for name, reads, writes in ("a", [], [a]), ("unread", [a], [unread]), ("b", [a], [b]), ("c", [b], [c]):
        graph.add(name, lambda frame, name=name: ran.append(name), reads, writes)
    graph.add("show", lambda frame: None, [c], has_side_effect=True)
    graph.compile(pool)
    graph.run(None, lambda name, written: None)
    pool.release()
    assert ran == ["a", "b", "c"]
    assert a.texture is c.texture is not b.texture
