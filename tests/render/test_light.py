"""Sun, lamps, shadows, fog and sky, and how light becomes a pixel."""

from dataclasses import replace

import numpy as np
import pytest

from engine.base.errors import EngineError
from engine.content.model import TextureUse
from engine.d3d import Device
from engine.render.landscape import Terrain, TerrainLayer
from engine.render.material import Material
from engine.render.passes.daylight import daylight
from engine.render.view import View
from tests.render.studio import BLACK, BLUE, RED, WHITE, Studio, at, decode, encode, lying, model, picture, quad
from tests.support import floats, slow

PRESETS = ["low", "medium", slow("high")]
UP = floats(*[(0, 1, 0)] * 4)
TILES = [(x, 0, z) for x in (1, 3) for z in (-3, -1, 1, 3)]
WHITE_GROUND = Terrain(np.zeros((2, 2)), (40, 40), (-20, -20), (TerrainLayer(),))


@pytest.mark.parametrize("quality", PRESETS)
def test_the_plain_environment_is_lambert_and_nothing_more(studio, quality):
    studio.renderer.quality = quality
    studio.set(sun_direction=(0.48, 0.8, -0.36), background=(0.1, 0.1, 0.15))
    studio.draw.model(model(), tint=(0.9, 0.35, 0.2))
    photo = studio.shoot()
    photo.expect(np.array((0.9, 0.35, 0.2)) * (0.3 + 0.7 * 0.36))
    photo.expect((0.1, 0.1, 0.15), 3, 3)
    assert studio.draw_calls == 1


@pytest.mark.parametrize("quality", PRESETS)
def test_light_adds_up_in_linear_space(studio, quality):
    studio.renderer.quality = quality
    studio.set(srgb=True, antialiasing=True, sun_direction=(0, 0.8, -0.6))
    studio.draw.model(model(images=(picture([(0.8, 0.4, 0.2)]),), base_color_texture=TextureUse(0)), tint=(0.9, 1, 1))
    light = decode(0.3) + 0.6 * decode(0.7)
    studio.shoot().expect(encode(decode((0.8, 0.4, 0.2)) * decode((0.9, 1, 1)) * light))


@pytest.mark.parametrize("quality", ["low", "medium"])
@pytest.mark.parametrize("exposure", [0.5, 1.0, 3.0])
def test_tone_mapping_is_the_same_in_the_shader_and_in_the_post_pass(studio, quality, exposure):
    studio.renderer.quality = quality
    studio.set(tone_mapping=True, exposure=exposure)
    studio.draw.model(model(), tint=(1, 0.5, 0))
    color = np.array((1, 0.5, 0)) * exposure
    if exposure > 0.6:
        peak = 1 - 0.16 / (exposure - 0.2)
        whiteness = (exposure - peak) / (exposure - peak + 5)
        color = color * peak / exposure * (1 - whiteness) + peak * whiteness
    studio.shoot().expect(color, levels=1.6)


@pytest.mark.parametrize("quality", PRESETS)
def test_unlit_colours_come_through_tone_mapping_and_bloom_exactly(studio, quality):
    studio.renderer.quality = quality
    studio.set(srgb=True, tone_mapping=True, bloom=1, exposure=2, shadows=True)
    levels = np.arange(256).reshape(16, 16, 1).repeat(3, axis=2)
    use = TextureUse(0, smooth=False, mipmaps=False)
    studio.draw.model(model(quad(8), images=(picture(*levels / 255),), base_color_texture=use, unlit=True))
    np.testing.assert_array_equal(studio.shoot().pixels[2::4, 2::4, :3], levels)


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 1), (0, 0.5), (1, 0.8)])
def test_a_highlight_has_the_strength_that_ggx_gives_head_on(studio, metallic, roughness):
    studio.set(lighting="pbr", ambient_intensity=0, sun_color=(0.25,) * 3)
    studio.draw.view = View.look_at((0, 0, -400), (0, 0, 0), aspect=1, height=8)
    color = np.array((0.8, 0.4, 0.2))
    texture = {"images": (picture([(0, roughness, metallic)]),), "metallic_roughness_texture": TextureUse(0)}
    studio.draw.model(model(base_color=(*color, 1), metallic=1, **texture))
    lost = 0.6 * roughness**2  # to a rough metal's single bounce, and given back
    mirror = color * (1 + color * lost / (1 - lost)) if metallic else 0.04 * (1 - roughness**2)
    studio.shoot().expect(0.25 * (color * (1 - metallic) + mirror / (4 * roughness**4)), levels=1.5)


@pytest.mark.parametrize(("cosine", "tone"), [(-0.5, 0), (0.15, 0.55), (0.4, 0.55), (0.6, 0.85), (0.9, 0.85)])
def test_toon_light_comes_in_flat_tones(studio, cosine, tone):
    studio.set(sun_direction=(np.sqrt(1 - cosine**2), 0, -cosine))
    studio.draw.model(model(), material=Material(lighting="toon"))
    studio.shoot().expect(0.3 + 0.7 * tone)


def test_normal_occlusion_and_emissive_maps(studio):
    studio.set(sun_direction=(0, 1, 0))
    images = picture([(0.5, 0.8, 0.9)]), picture([(0.2, 0, 0)]), picture([(0.4, 0, 0)])
    maps = {"normal_texture": TextureUse(0), "occlusion_texture": TextureUse(1), "emissive_texture": TextureUse(2)}
    tangents = floats(*[(1, 0, 0, -1)] * 4)  # so that the bitangent points up
    studio.draw.model(
        model(quad(tangents=tangents), images=images, emissive=(0.5, 1, 1), occlusion_strength=0.5, **maps)
    )
    lit = 0.3 * 0.6 + 0.7 * 0.6
    studio.shoot().expect((lit + 0.2, lit, lit))


def test_a_point_light_fades_to_nothing_at_its_radius(studio):
    studio.set(sun_intensity=0, ambient_intensity=0)
    studio.draw.model(model(quad(8)))
    studio.draw.light((1 / 16, -1 / 16, -1), (1, 0.5, 0), radius=3, intensity=1.5)
    photo = studio.shoot()
    for x in (0, 1, 2, 3):
        reach = min((x * x + 1) / 9, 1)
        strength = 1.5 * (1 - reach) ** 2 / (1 + 4 * reach) / np.hypot(x, 1)
        photo.expect(np.array((1, 0.5, 0)) * strength, x)


def test_low_lights_fine_ground_at_its_vertices_much_as_medium_does_at_its_pixels(studio):
    studio.look_down()
    studio.set(sun_intensity=0)
    ground, photos = Terrain(np.zeros((65, 65)), (32, 32), (-16, -16), (TerrainLayer(),)), []
    for studio.renderer.quality in ("low", "medium"):
        studio.draw.terrain(ground)
        studio.draw.light((0, 2, 0), RED, radius=5)
        photos.append(studio.shoot().pixels.astype(int))
    assert np.ptp(photos[0][..., 0]) > 100
    assert np.abs(photos[0] - photos[1]).max() <= 8


def test_a_small_mesh_that_is_scaled_up_is_still_lit_at_its_pixels(studio):
    studio.set(sun_intensity=0, ambient_intensity=0)
    studio.draw.crowd(model(), [(0, 0, 0)], scales=20)
    studio.draw.light((1 / 16, -1 / 16, -1), radius=2)
    studio.shoot().expect(0.75**2 / 2)


def test_of_too_many_lights_the_nearest_in_view_are_kept(studio):
    studio.set(sun_intensity=0, ambient_intensity=0)
    studio.draw.model(model(quad(8)))
    studio.draw.light([(0, 0, 30)] * 20 + [(6, 0, -9)] * 20, BLUE, radius=1)
    studio.draw.light((0, 0, -1), RED, radius=2)
    assert studio.shoot().at()[0] > 0.25


@pytest.mark.parametrize("quality", PRESETS)
def test_a_shadow_falls_where_the_sun_puts_it_and_leaves_the_ambient_light(studio, quality):
    studio.renderer.quality = quality
    studio.look_down()
    studio.set(shadows=True, sun_direction=(0.8, 0.6, 0))
    studio.draw.terrain(WHITE_GROUND)
    studio.draw.model(model(), lying(8, 6, 2))  # out of view, unlike its shadow
    studio.draw.model(model(), lying(8, 6, -2), shadow=False)
    photo = studio.shoot()
    for x, z in ((-0.75, 1.25), (0.75, 2.75)):
        photo.expect(0.3, x, z)
    for x, z in ((-1.35, 2), (1.35, 2), (0, 0.65), (0, 3.35), (0, -2)):
        photo.expect(0.3 + 0.7 * 0.6, x, z)


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("height", [0.1, 0.4, 0.7, 0.95])
def test_a_surface_does_not_shade_itself(studio, quality, height):
    studio.renderer.quality = quality
    studio.look_down()
    level = np.sqrt((1 - height**2) / 2)
    studio.set(shadows=True, sun_direction=(level, height, level))
    studio.draw.model(model(quad(20)), lying(-10))
    studio.draw.crowd(model(quad(normals=UP, positions=quad().positions[:, [0, 2, 1]])), TILES)  # lit at its corners
    np.testing.assert_allclose(studio.shoot().pixels[..., :3], 255 * (0.3 + 0.7 * height), atol=1.01)


@pytest.mark.parametrize(("quality", "has_shadow"), [("low", False), ("high", True)])
def test_low_spares_the_shadows_of_small_far_things(studio, quality, has_shadow):
    studio.renderer.quality = quality
    studio.set(shadows=True, sun_direction=(0, 0.6, 0.8))
    studio.draw.view = View.look_at((0, 20, 0), (0, 0, 0), aspect=1, fov=2 * np.arctan(4 / 20))
    studio.draw.terrain(WHITE_GROUND)
    studio.draw.model(model(quad(0.6)), lying(-2, 1.5, 2))
    studio.draw.model(model(), lying(2, 1.5, 2))
    photo = studio.shoot()
    photo.expect(0.3 if has_shadow else 0.72, -2)
    photo.expect(0.3, 2)


def test_cut_out_parts_cast_no_shadow(studio):
    studio.look_down()
    studio.set(shadows=True, sun_direction=(0, 0.6, 0.8))
    half_clear = picture([(1, 1, 1, 1), (1, 1, 1, 0)])
    use = TextureUse(0, smooth=False, mipmaps=False)
    studio.draw.terrain(WHITE_GROUND)
    studio.draw.model(model(images=(half_clear,), base_color_texture=use, alpha_mode="mask"), lying(0, 6, 8))
    photo = studio.shoot()
    photo.expect(0.3, -0.5)
    photo.expect(0.72, 0.5)


def test_shadows_hold_still_while_the_camera_creeps(studio):
    studio.set(shadows=True, sun_direction=(0.5, 0.7, 0.3))
    photos = []
    for x in (0, 0.125):  # one pixel
        studio.draw.view = View.look_at((x, 10, 0), (x, 0, 0), aspect=1, height=8)
        studio.draw.terrain(WHITE_GROUND)
        studio.draw.model(model(), lying(5, 7, 3))
        photos.append(studio.shoot().pixels.astype(int))
    assert np.ptp(photos[0][..., 0]) > 100
    assert np.abs(photos[0][:, 1:] - photos[1][:, :-1]).max() <= 2


@pytest.mark.parametrize(("z", "amount"), [(-6, 0), (0, 5 / 32), (5, 0.5), (10, 27 / 32), (40, 1)])
@pytest.mark.parametrize("size", [0.5, 8], ids=["at vertices", "at pixels"])
def test_fog_closes_smoothly_between_its_start_and_end(studio, z, amount, size):
    studio.set(fog=True, fog_start=5, fog_end=25, fog_color=BLUE)
    studio.draw.model(model(quad(size)), at(z=z), tint=RED)
    studio.shoot().expect((1 - amount, 0, amount))


@pytest.mark.parametrize(("quality", "alpha"), [("low", "opaque"), ("high", "opaque"), ("high", "blend")])
def test_fog_has_one_colour_over_lit_and_unlit_surfaces(studio, quality, alpha):
    studio.renderer.quality = quality
    studio.set(sky=True)
    studio.set(fog=True, fog_start=0, fog_end=1, fog_color=(1, 0.9, 0.6), srgb=True, tone_mapping=True, exposure=1.4)
    pictures = []
    for lighting in ("lambert", "unlit"):
        studio.draw.model(model(quad(20)), at(z=5), material=Material(lighting=lighting, alpha=alpha))
        pictures.append(studio.shoot().pixels.astype(int))
    np.testing.assert_allclose(*pictures, atol=2)


def test_with_no_sky_an_unlit_surface_fades_into_the_background(studio):
    studio.set(fog=True, fog_start=0, fog_end=1, background=(1, 0.9, 0.6), srgb=True, tone_mapping=True, exposure=1.4)
    studio.draw.model(model(quad(20)), at(z=5), material=Material(lighting="unlit"))
    studio.shoot().expect((1, 0.9, 0.6))


@pytest.mark.parametrize("hour", [9.0, 17.5, 23.0])
def test_the_sky_runs_from_the_colour_of_fog_to_that_of_the_zenith(studio, hour):
    studio.set(sky=True, clouds=0, time_of_day=hour, sun_direction=(0, -1, 0))
    day = daylight(hour)
    studio.draw.view = View.look_at((0, 0, 0), (0, 0, 1), aspect=1)
    studio.shoot().expect(day.horizon)
    studio.draw.view = View.look_at((0, 0, 0), (0, 1, 0), aspect=1)
    np.testing.assert_allclose(np.median(studio.shoot().pixels[..., :3], axis=(0, 1)), day.zenith * 255, atol=1)


def test_the_sun_is_drawn_where_the_light_comes_from(studio):
    studio.set(sky=True, clouds=0, sun_direction=(0.5, 0.25, 1), sun_color=RED, fog_color=BLACK)
    studio.draw.view = View.look_at((0, 0, 0), (0, 0, 1), aspect=1, fov=np.pi / 2)
    rows, columns = np.nonzero(studio.shoot().pixels[..., 0] == 255)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((48, 24), abs=0.6)


def test_daylight_changes_smoothly_and_the_light_always_comes_from_above():
    days = [daylight(hour) for hour in np.linspace(0, 24, 24 * 60 + 1)]
    assert min(day.direction[1] for day in days) >= 0
    assert daylight(8).direction[0] > 0 > daylight(16).direction[0]
    light = np.array([(*day.direction * day.sun.max(), *day.sky_light, *day.horizon) for day in days])
    assert np.abs(np.diff(light, axis=0)).max() < 0.2
    assert daylight(0).sun.max() < daylight(12).sun.min() / 2


def test_bloom_spreads_only_what_is_too_bright_to_show(studio):
    studio.renderer.quality = "medium"
    studio.set(bloom=1)
    studio.draw.model(model(base_color=(*BLACK, 1), emissive=(0.7, 0, 0)))
    studio.shoot().expect(BLACK, 1.2)
    studio.draw.model(model(base_color=(*BLACK, 1), emissive=(4, 0, 0)))
    photo = studio.shoot()
    assert photo.at(1.1)[0] > photo.at(1.5)[0] > 0 == photo.at(3.9, 3.9)[0] == photo.at(1.1)[1]
    np.testing.assert_allclose(photo.pixels, photo.pixels[::-1, ::-1], atol=1)


@pytest.mark.parametrize("quality", ["medium", "high"])
def test_anti_aliasing_brings_an_edge_nearer_to_its_true_coverage(studio, quality):
    studio.renderer.quality = quality
    slope = 0.27
    wedge = floats((-4, -4 * slope, 0), (4, 4 * slope, 0), (4, -4, 0), (-4, -4, 0))
    y, x = np.meshgrid(*[(np.arange(512) + 0.5) / 64 - 4] * 2, indexing="ij")
    truth = (-y < slope * x).reshape(64, 8, 64, 8).mean(axis=(1, 3))
    errors = []
    for antialiasing in (False, True):
        studio.set(antialiasing=antialiasing)
        studio.draw.model(model(quad(positions=wedge)), tint=WHITE)
        errors.append(np.square(studio.shoot().pixels[..., 0] / 255 - truth).sum())
    assert errors[1] < errors[0] / 2


def test_unknown_choices_are_named(studio):
    with pytest.raises(EngineError, match="did you mean 'medium'"):
        studio.renderer.quality = "medum"
    with pytest.raises(EngineError, match="did you mean 'toon'"):
        Material(lighting="tone")


def test_auto_is_high_only_on_a_gpu(studio):
    studio.renderer.quality = "auto"
    assert studio.renderer.quality == ("low" if studio.device.is_software else "high")


def test_auto_is_low_where_nothing_is_drawn(tmp_path):
    with Device("null") as device:
        studio = Studio(device, tmp_path)
        studio.renderer.quality = "auto"
        assert studio.renderer.quality == "low"
        studio.release()


def test_an_environment_may_be_changed_in_place(studio):
    asset, sun = model(), np.array((0.0, 0.0, -1.0))
    studio.set(sun_direction=sun)
    for grey in (1, 0.3 + 0.7 * np.sqrt(0.5)):
        studio.draw.model(asset)
        studio.shoot().expect(grey)
        sun[0] = 1
    studio.draw.environment.sun_intensity = 0
    studio.draw.model(asset)
    studio.shoot().expect(0.3)


def test_a_preset_is_clamped_to_the_device(studio, monkeypatch):
    monkeypatch.setattr(
        studio.device, "features", replace(studio.device.features, max_sample_count=1, max_texture_size=4096)
    )
    studio.renderer.quality = "high"
    studio.set(antialiasing=True, shadows=True)
    studio.draw.model(model(base_color=(1, 0, 0, 1)))
    studio.shoot().expect(RED)
