"""A game's own materials and post passes, and how they are replaced."""

import pickle

import numpy as np
import pytest

from engine.base.errors import EngineError
from engine.content.assets import Asset
from engine.content.model import TextureUse
from engine.render.landscape import Terrain, TerrainLayer
from engine.render.material import Material
from engine.shader import ShaderError
from engine.world.animation import Rig
from tests.render.studio import BLUE, GREEN, RED, WHITE, at, decode, encode, lying, model, picture, quad, slide

EFFECT = """
#include "emberframe.hlsli"
{declarations}
float4 Main({input} pixel) : SV_Target {{ {body} }}
technique Own {{ pass {{ VertexShader = compile vs_5_0 {vertex}(); PixelShader = compile ps_5_0 Main(); }} }}
"""
PAINTED = "Surface surface = ReadSurface(pixel); surface.color *= Paint; return Finish(Shade(surface), surface);"


def write(studio, body=PAINTED, declarations="float3 Paint = float3(0, 1, 0);", name="own.fx", vertex="StandardVS"):
    pixel = "ScreenPixel" if vertex == "ScreenVS" else "Pixel"
    path = studio.folder / name
    path.write_text(EFFECT.format(declarations=declarations, body=body, vertex=vertex, input=pixel))
    return path


def reload(studio, path):
    shaders = studio.renderer.shaders
    for key in shaders.stale([path]):
        compiled = pickle.loads(pickle.dumps(key)).compile()
        shaders.prepare(key, compiled)
        shaders.swap(key, compiled)


def test_the_include_brings_skinning_light_and_shadows(studio):
    write(studio)
    studio.look_down()
    studio.set(shadows=True, sun_direction=(0, 0.6, 0.8))
    material, asset = Material(shader="own.fx"), model(clips=(slide(0, (2, 0, 0)),))
    studio.draw.terrain(Terrain(np.zeros((2, 2)), (8, 8), (-4, -4), (TerrainLayer(),)), material)
    studio.draw.model(asset, lying(0, 3, 2), pose=Rig.of(asset.value).sample(0, 1), material=material, tint=(1, 0.5, 1))
    photo = studio.shoot()
    photo.expect((0, 0.72, 0), -2, -2)
    photo.expect((0, 0.3, 0), 2, -2)
    photo.expect((0, 0.36, 0), 2, 2)


def test_materials_that_share_a_shader_keep_their_own_values(studio):
    write(studio)
    asset, changing = model(), Material(shader="own.fx", constants={"Paint": WHITE})
    changing.constants["Paint"] = BLUE
    studio.draw.model(asset, at(-3), material=Material(shader="own.fx", constants={"Paint": RED}))
    studio.draw.model(asset, at(0), material=Material(shader="own.fx"))
    studio.draw.model(asset, at(3), material=changing)
    photo = studio.shoot()
    for color, x in ((RED, -3), (GREEN, 0), (BLUE, 3)):
        photo.expect(color, x)


def test_constants_override_the_standard_material(studio):
    asset = model()
    studio.draw.model(asset, at(-2), material=Material(constants={"BaseColor": (*RED, 1)}))
    studio.draw.model(asset, at(2))
    photo = studio.shoot()
    photo.expect(RED, -2)
    photo.expect(WHITE, 2)


def test_colour_textures_are_decoded_data_textures_are_not_and_defines_arrive(studio):
    write(studio, "return float4(A.Sample(WrapSampler, 0).r, B.Sample(WrapSampler, 0).r, LEVEL, 1);", "Texture2D A, B;")
    studio.set(srgb=True)
    grey = Asset.of(picture([(0.6,) * 3]))
    material = Material(shader="own.fx", textures={"A": grey}, data_textures={"B": grey}, defines={"LEVEL": "0.2"})
    studio.draw.model(model(), material=material)
    studio.shoot().expect((decode(0.6), 0.6, 0.2))


def test_a_shader_can_sample_a_palette_that_low_would_otherwise_drop(studio):
    write(studio, "return BaseMap.Sample(BaseSampler, 0.5);")
    asset = model(quad(uvs=(np.full((4, 2), 0.5),)), images=(picture([RED]),), base_color_texture=TextureUse(0))
    studio.draw.model(asset, at(3))
    studio.draw.model(asset, material=Material(shader="own.fx"))
    studio.shoot().expect(RED)


def test_a_shadow_technique_moves_the_shadow_with_the_vertices(studio):
    lifted = """float3 Paint = 1;
    Pixel Shifted(Vertex vertex) { Pixel pixel = Place(vertex); pixel.position.x += 2; return Project(pixel); }"""
    path = write(studio, declarations=lifted, vertex="Shifted")
    shadow = "technique Shadow { pass { VertexShader = compile vs_5_0 Shifted(); PixelShader = NULL; } }"
    path.write_text(path.read_text() + shadow)
    studio.look_down()
    studio.set(shadows=True, sun_direction=(0, 0.6, 0.8))
    studio.draw.terrain(Terrain(np.zeros((2, 2)), (8, 8), (-4, -4), (TerrainLayer(),)))
    studio.draw.model(model(), lying(0, 3, 2), material=Material(shader="own.fx"))
    photo = studio.shoot()
    photo.expect(0.72, 0, -2)
    photo.expect(0.3, 2, -2)


@pytest.mark.parametrize("quality", ["low", "medium", "high"])
def test_post_passes_run_in_order_on_the_shown_picture_and_under_the_sprites(studio, quality):
    studio.renderer.quality = quality
    studio.set(srgb=True, antialiasing=True)
    write(studio, "return float4(1 - ReadScene(pixel.uv).rgb, 1);", "", "invert.fx", "ScreenVS")
    write(studio, "return ReadScene(pixel.uv) * Scale;", "float4 Scale;", "scale.fx", "ScreenVS")
    studio.draw.model(model(), at(2, 2), tint=(1, 0.4, 0))
    studio.draw.post(Material(shader="invert.fx"))
    studio.draw.post(Material(shader="scale.fx", constants={"Scale": (1, 0.5, 1, 1)}))
    studio.draw.sprites.rect((0, 0, 16, 16), RED)
    photo = studio.shoot()
    lit = encode(decode((1, 0.4, 0)) * (decode(0.3) + decode(0.7)))
    photo.expect((1 - lit) * (1, 0.5, 1), 2, 2, levels=1.5)
    photo.expect((1, 0.5, 1), 2, -2)
    photo.expect(RED, -3, 3)


def test_an_include_cannot_leave_the_asset_folder(studio, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "paint.hlsli").touch()
    write(studio, declarations=f'#include "{outside}"')
    with pytest.raises(ShaderError, match="outside the asset folders"):
        studio.renderer.shaders.custom("own.fx", frozenset(), frozenset())


def test_a_saved_include_makes_stale_just_what_depends_on_it(studio):
    part = studio.folder / "paint.hlsli"
    part.write_text("static const float3 Paint = float3(1, 0, 0);")
    write(studio, declarations='#include "paint.hlsli"')
    asset, material = model(), Material(shader="own.fx")

    def shoot():
        studio.draw.model(asset, material=material, tint=(0.8, 0.8, 0.8))
        studio.draw.model(asset, at(3))
        return studio.shoot()

    shoot().expect((0.8, 0, 0))
    assert part in studio.renderer.shaders.files()
    assert [key.path.name for key in studio.renderer.shaders.stale([part])] == ["own.fx"]
    part.write_text("static const float3 Paint = float3(0, 0, 1);")
    reload(studio, part)
    shoot().expect((0, 0, 0.8))


def test_a_version_that_does_not_fit_the_mesh_leaves_the_last_good_one(studio):
    path = write(studio)
    asset, material = model(), Material(shader="own.fx")
    studio.draw.model(asset, material=material)
    studio.shoot().expect(GREEN)
    needy = "float3 Paint = 1; Pixel Needy(Vertex v, float w : WOBBLE) { v.position += w; return StandardVS(v); }"
    write(studio, declarations=needy, vertex="Needy")
    with pytest.raises(ShaderError, match="WOBBLE"):
        reload(studio, path)
    studio.draw.model(asset, material=material)
    studio.shoot().expect(GREEN)


def test_a_shader_that_was_never_good_raises_or_when_forgiven_waits_for_its_fix(studio):
    path = write(studio, "return oops;")
    asset, material = model(), Material(shader="own.fx", constants={"Paint": BLUE})
    studio.draw.model(asset, material=material)
    with pytest.raises(ShaderError, match=r"own\.fx:4:\d+"):
        studio.shoot()

    studio.renderer.shaders.skip_broken = True
    studio.shoot().expect(WHITE)
    assert ["own.fx:4" in str(error) for error in studio.renderer.shaders.failures.values()] == [True]
    write(studio)
    reload(studio, path)
    studio.draw.model(asset, material=material)
    studio.shoot().expect(BLUE)


def test_mistakes_in_a_material_are_named(studio):
    write(studio)
    (studio.folder / "bare.hlsl").write_text("float4 main() : SV_Target { return 1; }")
    for material, message in (
        (Material(shader="own.fx", constants={"paint": RED}), "did you mean 'Paint'"),
        (Material(shader="bare.hlsl"), "technique"),
    ):
        studio.draw.clear()
        studio.draw.model(model(), material=material)
        with pytest.raises(EngineError, match=message):
            studio.shoot()
