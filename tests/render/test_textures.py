"""A material's own maps, cut-outs in the distance, sprite sheets and billboards."""

import math

import numpy as np
import pytest
from pyglm import glm

from engine import Asset, Image, Material, View
from engine.content.model import TextureUse
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, at, model, picture, quad
from tests.support import slow

PRESETS = ["low", slow("high")]
HALVES = [[RED] * 4] * 2 + [[BLUE] * 4] * 2


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("own", [{}, {"images": (picture([WHITE]),), "base_color_texture": TextureUse(0)}])
def test_a_material_s_texture_is_drawn_on_any_model(studio, quality, own):
    studio.renderer.quality = quality
    square, material = model(**own), Material()
    studio.draw.model(square, material=material)
    studio.shoot().expect(WHITE)
    material.textures["BaseMap"] = Asset.of(picture(*HALVES))
    studio.draw.model(square, material=material)
    studio.draw.model(square, at(3))
    photo = studio.shoot()
    photo.expect(RED, 0, 0.5)
    photo.expect(BLUE, 0, -0.5)
    photo.expect(WHITE, 3)


def test_a_material_s_other_maps_are_drawn_too(studio):
    studio.set(srgb=True, ambient_color=BLACK, sun_color=WHITE, sun_direction=(0.6, 0.8, 0))
    square = model()
    studio.draw.model(square, at(-2), material=Material(textures={"EmissiveMap": Asset.of(picture([GREEN]))}))
    studio.draw.model(square, at(2), material=Material(textures={"NormalMap": Asset.of(picture([(0.8, 0.9, 0.5)]))}))
    photo = studio.shoot()
    photo.expect(GREEN, -2)
    photo.expect(WHITE, 2)


def test_pixel_art_can_be_crisp(studio):
    image = Asset.of(picture([RED, BLUE]))
    studio.draw.model(model(quad(4)), at(0, -2), material=Material(textures={"BaseMap": image}, crisp=True))
    studio.draw.sprites.image(image, (0, 0, 64, 16), crisp=True)
    photo = studio.shoot()
    for y in (-2, 3):
        photo.expect(RED, -0.1, y)
        photo.expect(BLUE, 0.1, y)


@pytest.mark.parametrize("is_own", [True, False], ids=["the model's", "a material's"])
def test_cut_out_leaves_keep_their_cover_and_colour_in_the_distance(studio, is_own):
    studio.set(srgb=True, lighting="unlit", background=BLUE)
    leaves, (ys, xs) = np.zeros((256, 256, 4), np.uint8), np.ogrid[:256, :256]
    for x, y in np.random.default_rng(1).uniform(0, 256, (700, 2)):
        leaves[(xs - x) ** 2 + (ys - y) ** 2 < 11] = (60, 200, 60, 255)
    image = Image.from_pixels(leaves)
    asset = model(images=(image,), base_color_texture=TextureUse(0), alpha_mode="mask") if is_own else model()
    material = None if is_own else Material(textures={"BaseMap": Asset.of(image)}, alpha="mask")
    for pixels in (64, 24, 12):
        studio.draw.model(asset, glm.scale(glm.vec3(pixels / 16)), material=material)
        shown = studio.shoot().pixels
        covered = shown[shown[..., 2] < 200]
        assert len(covered) / pixels**2 == pytest.approx((leaves[..., 3] > 0).mean(), abs=0.08)
        np.testing.assert_allclose(covered[:, :3], np.broadcast_to((60, 200, 60), (len(covered), 3)), atol=2)


@pytest.mark.parametrize(("cell", "side"), [(16, 64), (16, 3), (50, 7), (37, 5), (37, 20), (-16, 40)])
def test_a_sprite_sheet_s_cell_never_shows_its_neighbours(studio, cell, side):
    size = abs(cell)
    sheet = np.full((3 * size, 3 * size, 3), (255, 0, 0), np.uint8)
    sheet[size : 2 * size, size : 2 * size] = (0, 0, 255)
    source = (size if cell > 0 else 2 * size, size, cell, size)
    studio.draw.sprites.image(Asset.of(Image.from_pixels(sheet)), (0.3, 0, side, side), source=source)
    pixels = studio.shoot().pixels
    assert pixels[..., 0].max() <= 1
    assert pixels[1, 1, 2] >= 254


@pytest.mark.parametrize(("upright", "height"), [(False, 2), (True, 1)])
def test_a_billboard_turns_to_the_camera(studio, upright, height):
    studio.draw.view = View.look_at((5, 10 * math.sin(math.pi / 3), 0), (0, 0, 0), aspect=1, height=8)
    sheet = Asset.of(picture(*[[GREEN] * 4 + row for row in HALVES]))
    studio.draw.billboard(sheet, (0, 0, 0), (3, 2), source=(4, 0, 4, 4), upright=upright, crisp=True)
    photo = studio.shoot()
    assert photo.covered() == (-1.5, -height / 2, 1.5, height / 2)
    photo.expect(RED, -1.45, 0.3)
    photo.expect(BLUE, 1.45, -0.3)


@pytest.mark.slow
def test_multisampling_draws_no_seams_along_the_triangles_of_a_tiled_floor(studio):
    studio.renderer.quality = "high"
    studio.set(antialiasing=True)
    studio.draw.view = View.look_at((0, -3, -2), (0, 0, 0), aspect=1)
    stripes = Material(textures={"BaseMap": Asset.of(picture(*[[WHITE]] * 8, *[[BLACK]] * 8))})
    photos = []
    for tiles in (0, 100):  # as far along a road
        studio.draw.model(model(quad(8, uvs=(quad().uvs[0] * 2 + tiles,))), material=stripes)
        photos.append(studio.shoot().pixels.astype(int))
    assert np.ptp(photos[0][..., 0]) > 200
    assert abs(photos[0] - photos[1]).max() <= 3
