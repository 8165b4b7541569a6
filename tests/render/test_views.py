"""Other cameras, render targets and layers."""

import gc
import math
from dataclasses import replace

import numpy as np
import pytest
from pyglm import glm

from engine import EngineError, Environment, Material, RenderTarget, Terrain, TerrainLayer, View
from engine.render.draw_list import DrawList
from tests.render.studio import BLACK, BLUE, GREEN, METRES, RED, SIZE, WHITE, at, lying, model, quad
from tests.support import slow

PRESETS = ["low", slow("high")]


def looking_at(x, y=0):
    return View.look_at((x, y, -10), (x, y, 0), height=METRES)


def showing(target, **more):
    return Material(textures={"BaseMap": target}, lighting="unlit", **more)


@pytest.mark.parametrize("quality", PRESETS)
def test_a_monitor_shows_another_camera_in_the_same_frame(studio, quality):
    studio.renderer.quality = quality
    studio.set(srgb=True, antialiasing=True, lighting="unlit")
    target, square = RenderTarget((32, 32)), model()
    studio.draw.model(square, at(100 - 2, 2) * glm.scale((2, 2, 2)), tint=(1, 0.5, 0))
    studio.draw.camera(looking_at(100), target=target)
    studio.draw.model(model(quad(4)), material=showing(target))
    studio.draw.sprites.image(target, (48, 48, 16, 16))
    photo = studio.shoot()
    photo.expect((1, 0.5, 0), -1, 1)
    photo.expect(BLACK, 1, -1)
    photo.expect((1, 0.5, 0), 2.5, -2.5)
    np.testing.assert_allclose(target.value.pixels[8, 8], (255, 128, 0, 255), atol=1)


def test_a_target_is_accepted_wherever_an_image_is_and_keeps_its_picture(studio):
    target = RenderTarget((8, 8))
    studio.draw.sprites_on(target).rect((0, 0, 8, 8), GREEN)
    studio.shoot()
    studio.renderer.quality = "medium"
    studio.look_down()
    flat = np.zeros((2, 2))
    terrains = Terrain(flat, (2, 2), (-3, 1), picture=target), Terrain(flat, (2, 2), (1, 1), (TerrainLayer(target),))
    for color in (GREEN, RED):
        for terrain in terrains:
            studio.draw.terrain(terrain)
        studio.draw.particles((0, 0, -2), 2, image=target)
        photo = studio.shoot()
        for place in (-2, 2), (2, 2), (0, -2):
            photo.expect(color, *place)
        studio.draw.sprites_on(target).rect((0, 0, 8, 8), RED)


def test_a_camera_that_sees_its_own_monitor_shows_the_previous_frame(studio):
    target, square = RenderTarget((64, 64)), model(quad(4))
    for _ in range(2):
        studio.draw.model(square, at(4), tint=RED)
        studio.draw.model(square, material=showing(target))
        studio.draw.camera(looking_at(0), target=target)
        photo = studio.shoot()
    photo.expect(RED, 0.7, 0)


def test_sprites_go_over_a_camera_s_picture_in_any_order(studio):
    target = RenderTarget((16, 16))
    studio.draw.model(model(quad(8)), tint=RED)
    studio.draw.sprites_on(target).rect((0, 0, 8, 16), BLUE)
    studio.draw.camera(looking_at(0), target=target)
    studio.shoot()
    assert target.value.pixels[8, (4, 12), :3].tolist() == [[0, 0, 255], [255, 0, 0]]
    studio.draw.sprites_on(target).image(target, (0, 0, 4, 4))
    with pytest.raises(EngineError, match="second RenderTarget"):
        studio.shoot()


@pytest.mark.parametrize("quality", PRESETS)
def test_split_screen_keeps_shapes_and_drops_the_hidden_main_view(studio, quality):
    studio.renderer.quality = quality
    studio.set(antialiasing=True)
    square, calls = model(), []
    for viewports in ([], [(0, 0, 32, 64), (32, 0, 32, 64)]):
        studio.draw.model(square, tint=RED)
        studio.draw.model(square, at(50), tint=BLUE)
        for x, viewport in zip((0, 50), viewports, strict=False):
            studio.draw.camera(looking_at(x), viewport=viewport)
        photo = studio.shoot()
        calls.append(studio.draw_calls)
    blur = 0.125 if studio.device.features.max_sample_count == 1 else 0  # FXAA then stands in, and spreads by a pixel
    assert photo.covered() == pytest.approx((-3, -1, 3, 1), abs=blur)
    photo.expect(RED, -2)
    photo.expect(BLUE, 2)
    assert calls[1] == 2 * (calls[0] + 1)  # each view ends with a copy to its viewport


def test_a_minimap_has_its_own_environment_and_layers(studio):
    square = model()
    studio.draw.model(square, tint=RED)
    studio.draw.model(square, at(0, 2), tint=BLUE, material=Material(layer=31))
    environment = replace(studio.draw.environment, background=GREEN)
    studio.draw.camera(looking_at(0), viewport=(0, 0, 16, 16), layers=[0, 31], environment=environment)
    photo = studio.shoot()
    photo.expect(RED)
    photo.expect(BLACK, 0, 2)
    photo.expect(RED, -3, 3)
    photo.expect(BLUE, -3, 3.5)
    photo.expect(GREEN, -3.8, 3.8)


@pytest.mark.parametrize("quality", PRESETS)
def test_a_layer_without_the_background_is_never_hidden_by_a_wall(studio, quality):
    studio.renderer.quality = quality
    studio.set(antialiasing=True)
    studio.draw.view = View.look_at((0, 0, -10), (0, 0, 0), aspect=1, fov=2 * math.atan(0.4))
    weapon, square = Material(layer=1), model()
    studio.draw.model(model(quad(20)), at(0, 0, -5), tint=RED)
    studio.draw.model(square, at(0, 0, 0), tint=GREEN, material=weapon)
    studio.draw.model(square, at(1, 0, 0.05), tint=BLUE, material=weapon)
    studio.draw.model(square, at(-2, 0), tint=(1, 1, 1, 0.5), material=weapon)
    studio.draw.camera(studio.draw.view, layers=[1])
    photo = studio.shoot()
    photo.expect(GREEN, 0.5)
    photo.expect(BLUE, 1.5)
    photo.expect((1, 0.5, 0.5), -2)
    photo.expect(RED, 0, 3)


def test_a_target_without_the_background_is_transparent(studio):
    studio.renderer.quality = "medium"
    studio.set(antialiasing=True, background=BLUE)
    target = RenderTarget((SIZE, SIZE))
    studio.draw.model(model(), tint=RED, material=Material(layer=2))
    studio.draw.camera(looking_at(0), target=target, layers=[2])
    studio.draw.sprites.image(target, (0, 0, SIZE, SIZE))
    photo = studio.shoot()
    photo.expect(RED)
    photo.expect(BLUE, 3, 3)


@pytest.mark.parametrize("double_sided", [False, True])
def test_a_mirror_shows_what_is_before_it_and_nothing_behind(studio, double_sided):
    view = studio.draw.view = View.look_at((0, 0, -10), (0, 0, 0), aspect=1, fov=2 * math.atan(0.4))
    studio.set(sun_direction=(0, 0, 1))
    target, square = RenderTarget((128, 32)), model(double_sided=double_sided)
    turned = glm.rotate(math.pi, (0, 1, 0))
    studio.draw.model(square, at(3, 0, -5) * turned, tint=RED)  # its image is 15 m away, and so appears at x = 2
    studio.draw.model(square, at(-2, 0, 1) * turned, tint=GREEN)
    studio.draw.model(model(quad(8)), material=showing(target, screen_space=True))
    studio.draw.camera(view.reflected((0, 0, 0), (0, 0, -1)), target=target)
    photo = studio.shoot()
    photo.expect(RED, 2)
    photo.expect(BLACK, -2.2)


@pytest.mark.parametrize("height", [None, METRES])
@pytest.mark.parametrize(("side", "color"), [(1, BLUE), (-1, RED)])
def test_a_clip_plane_cuts_on_either_side_of_the_camera(studio, height, side, color):
    view = View.look_at((0, 0, -10), (0, 0, 0), aspect=1, fov=2 * math.atan(0.4), height=height)
    studio.draw.view = view.clipped((0, 0, 0), (0.2 * side, 0, side))
    square = model()
    studio.draw.model(square, at(0, 0, -1), tint=RED)
    studio.draw.model(square, at(0, 0, 1), tint=BLUE)
    studio.draw.model(model(quad(20)), at(0, 0, 5), tint=GREEN)
    photo = studio.shoot()
    photo.expect(color)
    photo.expect(GREEN if side > 0 else BLACK, 3)


def test_a_portal_s_view_is_the_main_one_moved(studio):
    studio.draw.model(model(), at(50, 2), tint=RED)
    studio.draw.camera(studio.draw.view.transformed(at(50)))
    studio.shoot().expect(RED, 0, 2)


@pytest.mark.parametrize("quality", PRESETS)
def test_each_view_has_its_own_shadows_and_a_model_may_be_only_a_shadow(studio, quality):
    studio.renderer.quality = quality
    studio.look_down()
    studio.set(shadows=True)
    target, floor = RenderTarget((SIZE, SIZE)), model(quad(8))
    for x in (0, 500):
        studio.draw.model(floor, lying(x))
        studio.draw.model(model(), lying(x + 2, 2), tint=RED, shadow="only")
    studio.draw.camera(studio.draw.view.transformed(at(500)), target=target)
    photo = studio.shoot()
    photo.expect(0.3, 2)
    photo.expect(WHITE, -2)
    np.testing.assert_allclose(target.value.pixels[32, (16, 48), :3], [[255] * 3, [77] * 3], atol=1)


def test_an_hdr_target_holds_light_before_tone_mapping(studio):
    studio.set(srgb=True, tone_mapping=True, sun_color=WHITE, sun_intensity=3, ambient_color=BLACK)
    target = RenderTarget((8, 8), hdr=True)
    studio.draw.model(model(quad(8)))
    studio.draw.camera(looking_at(0), target=target)
    studio.shoot()
    np.testing.assert_allclose(target.value.to_floats()[4, 4], (3, 3, 3, 1), rtol=0.01)


def test_the_render_scale_stretches_the_scene_and_leaves_sprites_sharp(studio):
    studio.renderer.scale = 0.25
    studio.draw.model(model(quad(4)), tint=RED)
    studio.draw.sprites.rect((1, 1, 1, 1), GREEN)
    photo = studio.shoot()
    photo.expect(RED)
    assert 0.1 < photo.at(2.05)[0] < 0.9
    assert photo.pixels[1, :3, 1].tolist() == [0, 255, 0]


def test_a_view_s_textures_go_when_it_is_no_longer_drawn(studio):
    studio.draw.camera(looking_at(0), target=RenderTarget((16, 16)))
    studio.shoot()
    gc.collect(0)
    for _ in range(10):
        studio.shoot()
    assert [label for label in studio.device.live_objects() if "target" in label or "scene" in label] == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda draw: draw.camera(draw.view, viewport=(0.5, 0, 0.5, 1)), r"did you mean \(640, 0, 640, 720\)"),
        (lambda draw: draw.camera(draw.view, viewport=(0, 0)), "width, height"),
        (lambda draw: draw.camera(draw.view, layers=1), "list"),
        (lambda draw: draw.camera(draw.view, layers=[32]), "0 to 31"),
        (lambda draw: draw.camera((0, 1, 2)), "View.look_at"),
        (lambda draw: draw.camera(draw.view, target=model()), "RenderTarget"),
        (lambda draw: draw.camera(draw.view, environment=Environment), "Environment"),
        (lambda draw: draw.view.reflected((0, 0, 0), (0, 0, 0)), "normal"),
        (lambda draw: draw.model(model(), shadow="onyl"), "only"),
        (lambda draw: RenderTarget((0, 4)), "from 1"),
        (lambda draw: RenderTarget(512), "two whole numbers"),
        (lambda draw: Material(layer=-1), "0 to 31"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(DrawList())
