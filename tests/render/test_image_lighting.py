"""Sky images, reflection probes and the conservation of energy."""

import math
from functools import cache

import numpy as np
import pytest
from pyglm import glm

from engine import Asset, ContentError, Environment, Image, Material, Model, ReflectionProbe, RenderTarget, View
from engine.render.gpu.vertices import grid_triangles
from tests.render.studio import BLACK, BLUE, GREEN, RED, at, model, quad
from tests.support import slow

PRESETS = ["low", slow("high")]
WAYS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
COLORS = np.array([RED, (0, 1, 1), GREEN, (1, 0, 1), BLUE, (1, 1, 0)], np.float32) * 0.8
MIRROR = Material(constants={"Metallic": 1, "Roughness": 0})


def directions(rows, columns):
    """Those of a panorama's texels, or with whole steps of a globe's vertices."""
    latitude, longitude = np.meshgrid(rows * np.pi, (columns - 0.5) * 2 * np.pi, indexing="ij")
    return np.dstack([np.sin(latitude) * np.sin(longitude), np.cos(latitude), np.sin(latitude) * np.cos(longitude)])


@cache
def ball():
    points = directions(np.linspace(0, 1, 33), np.linspace(0, 1, 65)).reshape(-1, 3)
    triangles = grid_triangles(np.arange(len(points)).reshape(33, 65)).reshape(-1, 3)
    return Asset.of(Model.from_triangles(points, triangles, normals=points))


@cache
def sky(kind):
    ways = directions((np.arange(64) + 0.5) / 64, (np.arange(128) + 0.5) / 128)
    if kind == "cube":
        faces = tuple((np.full((32, 32, 4), (*color, 1), np.float32),) for color in COLORS)
        return Asset.of(Image(32, 32, "rgba32f", faces, is_cube=True))
    pixels = {
        "even": np.full((64, 128, 3), 0.5),
        "panorama": COLORS[(ways @ WAYS.T).argmax(axis=2)],
        "half": ways[..., [1] * 3] > 0,
    }
    return Asset.of(Image.from_pixels(pixels[kind].astype(np.float32)))


@pytest.fixture
def unlit(studio):
    studio.set(lighting="pbr", sun_intensity=0, ambient_color=None, sky=True)
    return studio


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("source", ["image", "ambient colour"])
def test_a_white_ball_vanishes_in_an_even_sky(unlit, quality, source):
    unlit.renderer.quality = quality
    unlit.set(antialiasing=True)
    if source == "image":
        unlit.set(sky_image=sky("even"))
    else:
        unlit.set(sky=False, ambient_color=(0.5, 0.5, 0.5), background=(0.5, 0.5, 0.5))
    for column, roughness in enumerate((0, 0.3, 0.6, 1)):
        for row, metallic in enumerate((0, 0.5, 1)):
            material = Material(constants={"Roughness": roughness, "Metallic": metallic})
            unlit.draw.model(ball(), at(2 * column - 3, 2 * row - 2), material=material)
    np.testing.assert_allclose(unlit.shoot().pixels[..., :3], 127.5, rtol=0.02)
    assert unlit.draw_calls >= 12


def expect_mirror_ball(photo, colors):
    """Seen along +z, the middle shows what is behind the camera, and 45 degrees round it the four sides."""
    side = 3 * math.sqrt(0.5)
    for place, color in zip([(side, 0), (-side, 0), (0, side), (0, -side), None, (0, 0)], colors, strict=True):
        if place:
            photo.expect(color, *place, levels=6)


@pytest.mark.parametrize("kind", ["panorama", slow("cube")])
def test_a_mirror_ball_shows_the_right_directions_and_the_sky_turns(unlit, kind):
    unlit.draw.view = View.look_at((0, 0, -400), (0, 0, 0), aspect=1, fov=2 * math.atan(0.01))
    for turn, order in (0, [0, 1, 2, 3, 4, 5]), (math.pi / 2, [4, 5, 2, 3, 1, 0]):
        unlit.set(sky_image=sky(kind), sky_rotation=turn)
        unlit.draw.model(ball(), glm.scale((3, 3, 3)), material=MIRROR)
        photo = unlit.shoot()
        expect_mirror_ball(photo, COLORS[order])
        photo.expect(COLORS[order[4]], 3.5, 3.5)


def test_diffuse_light_is_the_sky_s_irradiance(unlit):
    unlit.set(sky_image=sky("half"), lighting="lambert", sky_intensity=0.5, ambient_intensity=1.6, sky=False)
    unlit.draw.model(ball(), glm.scale((3, 3, 3)))
    photo = unlit.shoot()
    for y in (-2.5, -1, 0, 1, 2.5):
        photo.expect(0.8 * (1 + (y - 0.0625) / 3) / 2, 0, y, levels=4)
    photo.expect(BLACK, 3.5, 3.5)


def test_a_sky_with_infinities_and_nans_still_gives_a_picture(unlit):
    pixels = np.full((64, 128, 3), 0.5, np.float32)
    pixels[40, 5], pixels[41, 5] = np.nan, -np.inf
    unlit.set(sky_image=Asset.of(Image.from_pixels(pixels)), fog=True)
    unlit.draw.model(ball())
    unlit.shoot().expect(0.5, levels=2)


@pytest.mark.slow
def test_a_sky_may_be_a_render_target_and_follows_it(unlit):
    unlit.set(sky_image=(target := RenderTarget((8, 4))))
    for color in (RED, BLUE):
        unlit.draw.sprites_on(target).rect((0, 0, 8, 4), color)
        unlit.draw.model(ball(), material=MIRROR)
        photo = unlit.shoot()
        photo.expect(color, levels=2)
        photo.expect(color, 3)


@pytest.mark.parametrize("has_sky_image", [False, slow(True)])
def test_a_room_with_a_probe_does_not_mirror_the_sky(unlit, has_sky_image):
    unlit.draw.view = View.look_at((0, 0, -400), (0, 0, 0), aspect=1, fov=2 * math.atan(0.01))
    unlit.set(sky_image=sky("even") if has_sky_image else None)
    probe, wall, glowing = ReflectionProbe((0, 0, 0), (20, 20, 20)), model(quad(20)), Material(lighting="unlit")

    def shoot(colors):
        for way, color in zip(WAYS.tolist(), colors, strict=True):
            turn = glm.quatLookAtLH(glm.vec3(way), glm.vec3(way).yzx)
            unlit.draw.model(wall, glm.mat4_cast(turn) * at(0, 0, 10), tint=color, material=glowing)
        unlit.draw.model(ball(), glm.scale((3, 3, 3)), material=MIRROR)
        unlit.draw.probe(probe)
        return unlit.shoot()

    expect_mirror_ball(shoot(COLORS), COLORS)
    expect_mirror_ball(shoot(COLORS[::-1]), COLORS)
    assert unlit.draw_calls < 5
    probe.refresh()
    expect_mirror_ball(shoot(COLORS[::-1]), COLORS[::-1])
    unlit.set(sky_image=None)
    unlit.shoot()
    assert ("environment atlas" in unlit.device.live_objects()) == has_sky_image


@pytest.mark.parametrize("has_roof", [True, False])
def test_the_sky_lights_a_room_only_through_its_openings(unlit, has_roof):
    unlit.set(sky_image=sky("even"))
    wall = model(quad(24))
    for way in WAYS.tolist():
        if has_roof or way[1] < 1:
            turn = glm.quatLookAtLH(glm.vec3(way), glm.vec3(way).yzx)
            unlit.draw.model(wall, glm.mat4_cast(turn) * at(0, 0, 12))
    unlit.draw.probe(ReflectionProbe((0, 0, 0), (24, 24, 24)))
    assert unlit.shoot().is_black == has_roof


def test_a_metal_mirrors_the_engine_s_own_sky_and_horizon(unlit):
    unlit.set(clouds=0, srgb=True)
    unlit.draw.model(ball(), glm.scale((3, 3, 3)), material=MIRROR)
    photo = unlit.shoot()
    zenith, horizon, ground = (photo.at(0, y) for y in (2.1, 0.3, -0.3))
    assert zenith[2] > 2 * zenith[0]
    assert horizon[2] > ground[2] + 0.3


def test_a_wrong_sky_or_probe_is_named(unlit):
    with pytest.raises(TypeError, match=r"owner\.data\.image"):
        Environment(sky_image="sky.hdr")
    with pytest.raises(ValueError, match="three sides"):
        ReflectionProbe((0, 0, 0), (1, 0, 1))
    unlit.set(sky_image=Asset.of(Image(1, 1, "rgba8", ((np.zeros((1, 1, 4), "u1"),),) * 2), "stack.dds"))
    with pytest.raises(ContentError, match=r"stack\.dds.*2 layers"):
        unlit.shoot()
