"""The passes that come with the engine, and decals."""

import math

import numpy as np
import pytest
from pyglm import glm

from engine import Asset, Image, Material, View
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, at, lying, model, picture, quad
from tests.support import slow

PRESETS = ["low", slow("high")]


@pytest.mark.parametrize("quality", PRESETS)
def test_ambient_occlusion_darkens_a_corner_and_leaves_open_ground(studio, quality):
    studio.renderer.quality = quality
    studio.set(antialiasing=True, sun_color=BLACK, ambient_color=WHITE)
    studio.draw.view = View.look_at((0, 10, -10), (0, 0, 0), aspect=1, height=8)
    sheet = model(quad(30))
    studio.draw.model(sheet)
    studio.draw.model(sheet, lying())
    studio.draw.post(Material("builtin/ambient_occlusion.fx", constants={"Radius": 1.5}), stage="opaque")
    photo = studio.shoot()
    assert 0.3 < photo.at(0, 0)[0] < 0.9
    photo.expect(WHITE, 0, 3)
    photo.expect(WHITE, 0, -3)


def test_an_outline_is_as_wide_as_asked_and_spares_a_receding_floor(studio):
    studio.draw.model(model(quad(4)), at(0, 1, -1))
    studio.draw.model(model(quad(90)), at(0, -3, 9) * glm.rotate(1.3, (1, 0, 0)), tint=BLUE)
    studio.draw.post(Material("builtin/outline.fx", constants={"Color": (1, 0, 0, 1), "Width": 2}))
    is_line = (studio.shoot().pixels[..., :3] == (255, 0, 0)).all(axis=2)
    assert np.flatnonzero(is_line[24]).tolist() == [16, 17, 46, 47]
    assert not is_line[42:].any()


def test_depth_of_field_blurs_all_but_the_focus(studio):
    square = model()
    studio.draw.model(model(quad(8)), at(0, 0, 200), tint=BLACK)
    studio.draw.model(square, at(-2))
    studio.draw.model(square, at(2, 0, 100))
    studio.draw.post(Material("builtin/depth_of_field.fx", constants={"Focus": 10, "Blur": 0.08}), stage="hdr")
    photo = studio.shoot()
    photo.expect(WHITE, -2.7)
    assert photo.at(-3.3)[0] < 0.05
    assert 0.1 < photo.at(3.2)[0] < photo.at(2.8)[0] < 0.9


@pytest.mark.parametrize(
    ("constants", "color"),
    [({}, (0.8, 0.4, 0.2)), ({"Saturation": 0}, 0.4706), ({"Gain": (0.5, 1, 1), "Contrast": 2}, (0.3, 0.3, 0))],
)
def test_colour_grading(studio, constants, color):
    studio.draw.model(model(), tint=(0.8, 0.4, 0.2))
    studio.draw.post(Material("builtin/color_grading.fx", constants=constants))
    studio.shoot().expect(color)


def test_a_lookup_table_maps_each_colour(studio):
    green, blue, red = np.indices((4, 4, 4)).reshape(3, 4, 16) / 3
    swapped = Asset.of(Image.from_pixels(np.dstack([blue, red, green])))
    studio.draw.model(model(), tint=(0.8, 0.4, 0.2))
    studio.draw.post(Material("builtin/color_lut.fx", data_textures={"Lut": swapped}))
    studio.shoot().expect((0.2, 0.8, 0.4))


@pytest.mark.parametrize("quality", PRESETS)
@pytest.mark.parametrize("depth", [1, 30], ids=["from outside", "from inside"])
def test_a_decal_is_painted_on_what_is_in_its_box_and_under_glass(studio, quality, depth):
    studio.renderer.quality = quality
    studio.look_down()
    studio.set(antialiasing=True)
    image = Asset.of(picture(*[[(*RED, 1)] * 4] * 2, *[[(*BLUE, 1)] * 4] * 2))
    studio.draw.model(model(quad(8)), lying())
    studio.draw.model(model(quad(1)), lying(1.5, 0.1, 1), tint=(*GREEN, 0.5))
    studio.draw.decal(image, at(1, 0.2) * glm.rotate(math.pi / 2, (0, 1, 0)) * glm.scale((4, depth, 4)))
    photo = studio.shoot()
    photo.expect(RED, 2, -1)
    photo.expect(BLUE, 0, -1)
    photo.expect((0.5, 0.5, 0), 1.8, 1)
    photo.expect(WHITE, -2)
