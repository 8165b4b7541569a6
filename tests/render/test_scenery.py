"""Scenery shows just what crowds would, whatever was kept from the frames before."""

import gc
import weakref

import numpy as np
import pytest

from engine.render import STOCK_SHADERS
from engine.render.crowds import Scenery
from engine.render.landscape import Terrain, TerrainLayer
from engine.render.material import Material
from engine.render.view import View
from tests.render.studio import GREEN, RED, WHITE, at, lying, model, quad
from tests.support import floats

GROUND = Terrain(np.zeros((2, 2)), (400, 400), (-200, -200), (TerrainLayer(),))
PLACES = np.random.default_rng(3).uniform((-30, 1, -30), (30, 3, 30), (500, 3))


def roof(size=1.0, **material):
    flat = quad(size)
    return model(quad(positions=flat.positions[:, [0, 2, 1]], normals=floats(*[(0, 1, 0)] * 4)), **material)


def scenery_of(asset, places, **settings):
    scenery = Scenery()
    scenery.add(asset, places, **settings)
    return scenery


def shoot(studio, thing, x=0, z=0, sun=(0.5, 0.7, 0.3)):
    """`thing` is a scenery, or a model that stands at all the places as a crowd."""
    studio.set(shadows=True, shadow_distance=25, sun_direction=sun)
    studio.draw.view = View.look_at((x, 10, z), (x, 0, z), aspect=1, height=8)
    studio.draw.terrain(GROUND)
    if isinstance(thing, Scenery):
        studio.draw.scenery(thing)
    else:
        studio.draw.crowd(thing, PLACES)
    return studio.shoot()


def assert_alike(first, second):
    """The edge of a shadow may fall on the other side of a texel's middle."""
    assert np.ptp(first.pixels[..., 0]) > 100
    assert np.count_nonzero(np.abs(first.pixels.astype(int) - second.pixels).max(axis=2) > 2) <= 3


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_it_matches_a_crowd_wherever_the_camera_goes(studio, quality):
    studio.renderer.quality = quality
    asset = roof()
    scenery, path = scenery_of(asset, PLACES), [(0, 0), (5, 0), (9, -6), (-20, 17), (-21, 24), (0, 0)]
    photos = [shoot(studio, scenery, *place) for place in path]
    np.testing.assert_array_equal(photos[0].pixels, photos[-1].pixels)
    for place, photo in zip(path, photos, strict=True):
        assert_alike(photo, shoot(studio, asset, *place))


def test_low_draws_still_shadows_once_and_moving_ones_over_them(studio):
    scenery = scenery_of(roof(2), [(0, 3, 4)])
    shoot(studio, scenery, sun=(0, 0.6, 0.8))
    studio.draw.model(model(), lying(2.5, 3, 4))
    photo = shoot(studio, scenery, sun=(0, 0.6, 0.8))
    for x, grey in ((-2.5, 0.72), (0, 0.3), (2.5, 0.3)):
        photo.expect(grey, x)
    assert studio.draw_calls == 4  # both roofs, the ground, and one shadow


def test_shadows_follow_a_sun_that_moves_and_then_stops(studio):
    asset = roof()
    scenery, suns = scenery_of(asset, PLACES), [(x, 0.7, 0.3) for x in (0.5, 0.2, -0.1, -0.4, -0.4)]
    photos = [shoot(studio, scenery, sun=sun) for sun in suns]
    for sun, photo in zip(suns, photos, strict=True):
        assert_alike(photo, shoot(studio, asset, sun=sun))


def test_shadows_follow_additions_reloads_and_removal(studio):
    asset, sun = roof(1), (0, 0.6, 0.8)
    scenery = scenery_of(asset, [(-2, 3, 4)])
    shoot(studio, scenery, sun=sun).expect(0.72, 2)
    scenery.add(asset, [(2, 3, 4)])
    scenery.add(asset, [(0, 3, 4)], shadow=False)
    for _ in range(2):
        photo = shoot(studio, scenery, sun=sun)
        for x, grey in ((-2, 0.3), (0, 0.72), (2, 0.3), (2.8, 0.72)):
            photo.expect(grey, x)
    asset.key.set(roof(2).value)
    shoot(studio, scenery, sun=sun).expect(0.3, 2.8)
    shoot(studio, Scenery(), sun=sun).expect(0.72, 2)


def test_shadows_follow_an_edit_of_their_shader(studio):
    scenery, sun, shaders = scenery_of(roof(2), [(0, 3, 4)]), (0, 0.6, 0.8), studio.renderer.shaders
    shoot(studio, scenery, sun=sun).expect(0.3)
    stock, edited = STOCK_SHADERS / "shadow.fx", studio.folder / "shadow.fx"
    edited.write_text(stock.read_text().replace("StandardVS(vertex).screen", "0"))
    for key in shaders.stale([stock]):
        shaders.swap(key, key._replace(path=edited).compile())
    shoot(studio, scenery, sun=sun).expect(0.72)


def test_it_follows_a_material_that_gains_its_first_constant_and_loses_it(studio):
    material = Material()
    scenery = scenery_of(model(base_color=(*RED, 1)), [(0, 0, 0)], material=material)
    for constants, color in (({}, RED), ({"BaseColor": (*GREEN, 1)}, GREEN), ({}, RED)):
        material.constants.clear()
        material.constants.update(constants)
        studio.draw.scenery(scenery)
        studio.shoot().expect(color)


@pytest.mark.parametrize("size", [2, 7], ids=["lit at vertices", "lit at pixels"])
def test_scenery_that_sways_does_not_move_into_its_own_kept_shadow(studio, size):
    wall = model(quad(positions=quad(size).positions + floats(0, 8, 0)))
    studio.set(shadows=True, sun_direction=(0, 0.6, -0.8), wind=(0, 4))
    studio.draw.scenery(scenery_of(wall, [(0, -8, 0)], material=Material(sway=0.02)))
    studio.shoot().expect(0.3 + 0.7 * 0.8)


def test_it_keeps_its_own_copy_of_the_arrays_and_its_place_before_a_growing_crowd(studio):
    places = floats((-2, 0, 0))
    scenery, asset = scenery_of(model(), places, tints=RED), model()
    places[0, 0] = 100
    for count in (1, 500):
        studio.draw.scenery(scenery)
        studio.draw.crowd(asset, np.tile((2, 0, 0), (count, 1)), tints=GREEN)
        photo = studio.shoot()
        photo.expect(RED, -2)
        photo.expect(GREEN, 2)


def test_materials_that_are_made_anew_for_each_frame_do_not_pile_up(studio):
    class Watched(Material):
        """It has no slots, and so takes weak references."""

    asset, made = model(), []
    scenery = scenery_of(asset, [(2, 0, 0)])
    for _ in range(20):
        for material in (Watched() for _ in range(40)):
            made.append(weakref.ref(material))
            studio.draw.model(asset, at(100), material=material)
        studio.draw.scenery(scenery)
        studio.shoot().expect(WHITE, 2)
    gc.collect()
    assert sum(each() is not None for each in made) < 400
