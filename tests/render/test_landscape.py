"""Terrain, grass and water."""

import gc

import numpy as np
import pytest

from engine.base.errors import EngineError
from engine.content.assets import Asset
from engine.render.environment import Environment
from engine.render.landscape import Grass, Terrain, TerrainLayer, Water
from engine.render.material import Material
from engine.render.view import View
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, picture
from tests.support import slow

UNLIT = Material(lighting="unlit")


def ground(*layers, heights=None, **fields):
    """It just fills the studio's picture."""
    return Terrain(
        np.zeros((2, 2)) if heights is None else heights, (8, 8), (-4, -4), layers or (TerrainLayer(),), **fields
    )


def hills(rows, columns):
    z, x = np.indices((rows, columns))
    return 2 * np.sin(x * 0.21) * np.cos(z * 0.17) + np.random.default_rng(1).random((rows, columns)) * 0.3


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_a_splat_map_places_the_layers(studio, quality):
    studio.renderer.quality = quality
    studio.look_down()
    colors = RED, GREEN, BLUE, (0.6, 0.6, 0.2)
    layers = [TerrainLayer(Asset.of(picture([color]))) for color in colors[:3]] + [TerrainLayer(color=colors[3])]
    studio.draw.terrain(ground(*layers, splat=7 * np.eye(4).reshape(2, 2, 4)))
    photo = studio.shoot()
    for color, x, z in zip(colors, (-3, 3, -3, 3), (-3, -3, 3, 3), strict=True):
        photo.expect(color, x, z, levels=2)


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_a_layer_repeats_at_its_size(studio, quality):
    studio.renderer.quality = quality
    studio.look_down()
    stripes = Asset.of(picture(*[[(0.2,) * 3] * 8 + [(0.6,) * 3] * 8] * 16))
    studio.draw.terrain(ground(TerrainLayer(stripes, size=4), TerrainLayer(stripes, size=8)))
    photo = studio.shoot()
    for x, grey in ((-3, 0.2), (-1, 0.6), (1, 0.2), (3, 0.6)):
        photo.expect(grey, x, levels=2)


@pytest.mark.parametrize("srgb", [False, True])
def test_unlit_ground_shows_its_picture_exactly(studio, srgb):
    studio.look_down()
    studio.set(srgb=srgb, tone_mapping=True)
    tiles = np.random.default_rng(2).integers(0, 256, (16, 16, 3))
    studio.draw.terrain(ground(picture=Asset.of(picture(*tiles / 255)), crisp=True), UNLIT)
    np.testing.assert_array_equal(studio.shoot().pixels[..., :3], tiles.repeat(4, axis=0).repeat(4, axis=1))


def test_the_layers_show_through_a_clear_picture(studio):
    studio.look_down()
    overlay = Asset.of(picture([(1, 0, 0, 0), (1, 0, 0, 0.4)]))
    studio.draw.terrain(ground(TerrainLayer(color=BLUE), picture=overlay, crisp=True))
    photo = studio.shoot()
    photo.expect(BLUE, -2)
    photo.expect((0.4, 0, 0.6), 2)


def test_a_slope_is_lit_by_its_normal(studio):
    studio.look_down()
    studio.set(sun_direction=(-1, 0, 0))
    studio.draw.terrain(ground(heights=np.array([[0, 3, 6]] * 2)))
    studio.shoot().expect(0.3 + 0.7 * 0.6)


def test_heights_follow_the_drawn_triangles():
    terrain = Terrain(np.array([[0, 4], [8, 0]]), (2, 2), (10, 20))
    places = np.array([(11, 21), (11.5, 20.5), (10.5, 21.5), (99, 0)], np.float32)
    assert terrain.heights_at(places).tolist() == [0, 2, 4, 4]


@pytest.mark.parametrize("shape", [(2, 2), (34, 70), (97, 97)])
def test_any_grid_covers_just_its_area(studio, shape):
    studio.look_down()
    studio.draw.terrain(Terrain(hills(*shape), (5, 3), (-2, -1), (TerrainLayer(),)), UNLIT)
    photo = studio.shoot()
    assert photo.covered() == (-2, -1, 3, 2)
    assert np.count_nonzero(photo.pixels[..., 0] == 255) == 5 * 3 * 64


def test_far_chunks_are_coarser_and_leave_no_cracks(studio, monkeypatch):
    studio.swap_chain.resize((256, 256))
    terrain = Terrain(hills(257, 257), (256, 256), (-128, -128), (TerrainLayer(),))
    context, counts = studio.device.context, []
    draw = context.draw_indexed_instanced
    monkeypatch.setattr(context, "draw_indexed_instanced", lambda *call: (counts.append(call[0]), draw(*call)))
    for x, z in ((1, 0.2), (-1, 0.3), (0.2, 1), (-0.3, -1)):
        counts.clear()
        studio.draw.view = View.look_at((-100 * x, 14, -100 * z), (0, 0, 0), aspect=1, fov=0.7)
        studio.draw.terrain(terrain, UNLIT)
        is_ground = studio.shoot().pixels[..., 0] == 255
        assert is_ground[135:].all()
        assert counts[0] >= 8 * counts[-1]
        assert len(counts) < 64


def test_terrain_goes_from_the_gpu_with_its_description(studio):
    studio.look_down()
    terrain = ground()
    studio.draw.terrain(terrain)
    studio.draw.grass(Grass(terrain))
    studio.draw.water(Water(1, terrain))
    studio.shoot()
    labels = {"terrain vertices", "grass vertices", "water vertices"}
    assert labels <= set(studio.device.live_objects())
    del terrain
    gc.collect()
    studio.shoot()
    assert not labels & set(studio.device.live_objects())


def test_grass_grows_where_its_density_allows_and_stays_low(studio):
    terrain = ground(heights=np.full((2, 2), 1.0))
    studio.draw.grass(Grass(terrain, np.array([[1] * 8 + [0] * 8]), height=1, flowers=(RED,)))
    studio.set(wind=(0, 0))
    left, bottom, right, top = studio.shoot().covered()
    assert left < -3.5
    assert -0.5 < right < 1
    assert bottom == 1
    assert 1.5 < top <= 2.25


def test_grass_keeps_off_other_layers_and_is_gone_far_away(studio):
    layers = TerrainLayer(), TerrainLayer()
    studio.draw.grass(Grass(ground(*layers, splat=np.array([[(0, 1)]])), height=1))
    assert studio.shoot().is_black
    studio.draw.view = View.look_at((0, 0, -40), (0, 0, 0), aspect=1, height=8)
    studio.draw.grass(Grass(ground(), height=1))
    assert studio.shoot().is_black
    assert studio.draw_calls == 0


def test_water_fills_the_hollow_and_deepens_from_the_shore(studio):
    studio.look_down()
    terrain = ground(TerrainLayer(color=BLACK), heights=np.array([[-4, 0, 4]] * 2))
    studio.draw.terrain(terrain)
    studio.draw.water(Water(1, terrain, area=(-4, -2, 4, 2), shallow_color=GREEN, deep_color=BLUE))
    photo = studio.shoot()
    assert photo.covered() == (-4, -2, 1, 2)
    assert photo.at(0.7).argmax() == 1
    assert photo.at(-3).argmax() == 2


@pytest.mark.parametrize("between", ["low", slow("high")])
def test_a_landscape_gives_the_same_pixels_whatever_was_drawn_before(studio, between):
    terrain = Terrain(hills(65, 65), (64, 64), (-32, -32))
    grass, water = Grass(terrain, flowers=(WHITE,)), Water(-1, terrain)
    studio.draw.environment = Environment()

    def shoot(x, time, quality):
        studio.renderer.quality, studio.draw.time = quality, time
        studio.draw.view = View.look_at((x, 5, -9), (0, 0, 0), aspect=1)
        studio.draw.terrain(terrain)
        studio.draw.grass(grass)
        studio.draw.water(water)
        return studio.shoot().pixels

    first = shoot(0, 1, "low")
    assert (shoot(0, 2, "low") != first).any()
    shoot(20, 1, between)
    shoot(-20, 1, "low")
    np.testing.assert_array_equal(shoot(0, 1, "low"), first)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Terrain(np.zeros((1, 5)), (1, 1)), "at least 2 x 2"),
        (lambda: Terrain(np.zeros((2, 2)), (0, 1)), "size"),
        (lambda: ground(*[TerrainLayer()] * 5), "1 to 4 layers"),
        (lambda: ground(splat=np.ones((2, 2, 3))), r"\[rows, columns, 1\]"),
        (lambda: Grass(ground(), np.ones(3)), "density"),
        (lambda: Water(0), "terrain to fill, or an area"),
    ],
)
def test_descriptions_that_cannot_be_drawn_are_refused(make, message):
    with pytest.raises(EngineError, match=message):
        make()
