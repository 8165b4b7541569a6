"""Clustered point lights, spot lights and the shadow atlas."""

import math

import numpy as np
import pytest
from pyglm import glm

from engine import Asset, Material, Rig, Terrain, TerrainLayer, View
from engine.render.draw_list import DrawList
from tests.render.studio import BLACK, RED, SIZE, WHITE, at, model, picture, quad, slide
from tests.support import slow

PRESETS = ["low", slow("high")]


@pytest.fixture
def dark(studio):
    studio.set(sun_color=BLACK, ambient_color=BLACK)
    return studio


def expected(positions, colors, radii):
    """The picture of a white wall at z = 0, light by light."""
    x, y = np.meshgrid((np.arange(SIZE) + 0.5) / 8 - 4, 4 - (np.arange(SIZE) + 0.5) / 8)
    offsets = positions[:, None, None] - np.dstack([x, y, 0 * x])
    squares = (offsets**2).sum(axis=-1)
    reach = squares / radii[:, None, None] ** 2
    amounts = (1 - reach).clip(0) ** 2 / (1 + 4 * reach) * (-offsets[..., 2] / np.sqrt(squares)).clip(0)
    return np.einsum("nyx,nc->yxc", amounts, colors).clip(0, 1) * 255


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("radii", [(0.3, 1.2), (0.02, 0.15), (0.1, 30)], ids=["usual", "wrapping", "mixed"])
def test_hundreds_of_lights_all_shine(dark, quality, radii):
    dark.renderer.quality = quality
    dark.set(fog=True, fog_start=900, fog_end=1000)
    random = np.random.default_rng(1)
    sizes = np.where(random.random(300) < 0.02, radii[1], random.uniform(radii[0], min(radii[1], 1.2), 300))
    positions = np.column_stack([random.uniform(-5, 5, (300, 2)), -sizes * random.uniform(-0.2, 0.6, 300)])
    colors = random.random((300, 3)) * 0.5
    dark.draw.model(model(quad(20)))
    dark.draw.light(positions[:100], colors[:100], sizes[:100])
    dark.draw.light(positions[100:], colors[100:], sizes[100:])
    np.testing.assert_allclose(dark.shoot().pixels[..., :3], expected(positions, colors, sizes), atol=2)


def test_clustered_lights_reach_vertices_outside_the_view(dark):
    square, photos = model(), []
    for spare in (1, 20):
        dark.draw.model(square, at(4.5))
        dark.draw.light((5.5, 0, -1), RED, 3)
        dark.draw.light([(0, 0, 50)] * spare, radius=1)
        photos.append(dark.shoot().pixels)
    assert photos[0][32, 63, 0] > 10
    np.testing.assert_allclose(*photos, atol=1)


@pytest.mark.parametrize("spare", [0, 20])
@pytest.mark.parametrize(
    "bad",
    [
        {"radius": 1e-30},
        {"radius": 0},
        {"radius": -1},
        {"radius": 1, "intensity": 3e38},
        {"radius": 1e30, "intensity": 0},
    ],
)
def test_one_bad_light_leaves_the_rest_of_the_picture(studio, bad, spare):
    studio.draw.model(model(quad(20)), tint=(0.5, 0.5, 0.5))
    studio.draw.light((3, 3, -0.5), **bad)
    studio.draw.light([(0, 0, 50)] * spare, radius=1)
    studio.shoot().expect(0.5, -2, -2)


@pytest.mark.parametrize("quality", PRESETS)
def test_a_spot_light_fills_its_cone(dark, quality):
    dark.renderer.quality = quality
    dark.draw.model(model(), glm.scale((1.4, 1.4, 1)))
    dark.draw.light((0, 0, -1), radius=1000, direction=(0, 0, 5), cone=math.pi / 2)
    photo = dark.shoot()
    assert photo.covered() == (-1, -1, 1, 1)
    photo.expect(1 / math.hypot(1, 0.5625, 0.0625), 0.5)


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("spot", [{}, {"direction": (0, -1, 0), "cone": 2}, {"direction": (0.1, -1, 0), "cone": 3}])
def test_a_wall_stops_a_lamp_s_light(dark, quality, spot):
    dark.renderer.quality = quality
    dark.look_down()
    dark.draw.terrain(Terrain(np.zeros((9, 9)), (8, 8), (-4, -4), (TerrainLayer(),)))
    dark.draw.model(model(quad(3)), at(1) * glm.rotate(math.pi / 2, (0, 1, 0)))
    dark.draw.light((0, 2, 0), radius=100, shadow=True, **spot)
    photo = dark.shoot()
    photo.expect(BLACK, 1.5)
    photo.expect(BLACK, 2, 1)
    for x, z in (0.5, 0), (-1.5, 0), (0, 1.5), (-1, -1):
        photo.expect(2 / math.hypot(2, x + 0.0625, z - 0.0625), x, z, levels=2)


def test_every_face_of_the_cube_holds_its_own_shadow(dark):
    """A lamp lights the wall that the camera sees from each of six sides, past a small screen."""
    square, wall, view = model(quad(0.5)), model(quad(8)), dark.draw.view
    turns = [(turn, (0, 1, 0)) for turn in range(4)] + [(1, (1, 0, 0)), (-1, (1, 0, 0))]
    for quarters, axis in turns:
        turn = glm.rotate(quarters * math.pi / 2, axis)
        dark.draw.view = view.transformed(turn)
        dark.draw.model(wall, turn * at(0, 0, 4))
        dark.draw.model(square, turn * at(0.5, 0.25, 1), shadow="only")
        dark.draw.light((0, 0, 0), radius=100, shadow=True)
        photo = dark.shoot()
        photo.expect(BLACK, 2, 1)
        assert min(photo.at(x, y)[0] for x, y in [(-2, 1), (2, -1), (-2, -1), (1, 2.5)]) > 0.7


def test_a_shadow_is_drawn_again_only_when_something_near_it_moves(dark):
    wall, square = model(quad(20)), model(quad(0.5), clips=(slide(0, (-1, 0, 0)),))
    rig = Rig.of(square.value)

    def shoot(x=0.5, far=100, time=0.0):
        dark.draw.model(wall)
        dark.draw.model(square, at(x, 0, -1), pose=rig.sample("slide", time), shadow="only")
        dark.draw.model(wall, at(far))
        dark.draw.light((0, 0, -2), radius=10, shadow=True)
        return dark.shoot()

    shoot().expect(BLACK, 1)
    shoot(far=101).expect(BLACK, 1)
    assert dark.draw_calls == 1
    for photo in shoot(x=-0.5), shoot(time=1):
        photo.expect(BLACK, -1)
        assert photo.at(1)[0] > 0.5
    shoot().expect(BLACK, 1)


def test_a_lamp_draws_only_the_faces_that_have_changed_and_are_in_view(dark):
    wall, square = model(quad(40)), model(quad(0.5))

    def shoot(left, right, view=0):
        dark.draw.view = View.look_at((view, 0, -10), (view, 0, 0), height=8, aspect=1)
        dark.draw.model(wall, shadow=False)
        dark.draw.model(square, at(5, left, -1), shadow="only")
        dark.draw.model(square, at(9, right, -1), shadow="only")
        dark.draw.light((7, 0, -2), radius=20, intensity=4, shadow=True)
        return dark.shoot()

    for height in 0.1, 0:  # a new light's faces have no signatures yet
        shoot(height, height)
    shoot(1, 0).expect(BLACK, 3, 2)
    assert dark.draw_calls == 3  # one face is cleared and drawn, and then the wall
    shoot(1, 1)
    assert dark.draw_calls == 1
    photo = shoot(1, 1, view=10)
    photo.expect(BLACK, 1, 2)
    assert photo.at(1, 0)[0] > 0.5


def test_many_lamps_share_the_atlas_as_they_come_and_go(dark):
    wall, square = model(quad(20)), model(quad(0.1))
    places = [(x, y) for x in np.arange(-3.5, 4) for y in np.arange(-3.5, 4, 2)]
    for shown in (places[:1], places, places[5:8], places[5:9]):
        dark.draw.model(wall)
        dark.draw.crowd(square, [(x + 0.05, y, -0.2) for x, y in shown], shadow="only")
        dark.draw.light([(x, y, -0.25) for x, y in shown], WHITE, 0.6, 4, shadow=True)
        photo = dark.shoot()
        for x, y in shown:
            photo.expect(BLACK, x + 0.13, y)
            assert photo.at(x - 0.13, y)[0] > 0.5
    dark.shoot()
    assert "shadow atlas" not in dark.device.live_objects()


def test_a_cut_out_texture_of_a_material_casts_its_shape(dark):
    half = Material(textures={"BaseMap": Asset.of(picture([(1, 1, 1, 0)] * 2 + [(1, 1, 1, 1)] * 2))}, alpha="mask")
    dark.draw.model(model(quad(20)))
    dark.draw.model(model(), at(0, 0, -1), material=half, shadow="only")
    dark.draw.light((0, 0, -2), radius=100, shadow=True)
    photo = dark.shoot()
    photo.expect(BLACK, 1)
    assert photo.at(-1)[0] > 0.8


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"cone": 1}, "needs a direction"),
        ({"direction": (0, 0, 0)}, "direction"),
        ({"direction": (0, 0, 1), "cone": 45}, "radians"),
    ],
)
def test_a_wrong_spot_light_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        DrawList().light((0, 0, 0), **given)
