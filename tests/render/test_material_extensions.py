"""Glass, lacquer and cloth."""

import math

import numpy as np
import pytest
from pyglm import glm

from engine import Material, View
from engine.content.model import MaterialExtras, Node, TextureUse
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, at, model, picture, quad
from tests.support import floats, slow


@pytest.fixture
def dark(studio):
    """The light is all behind the camera, which is far enough away for all its rays to be parallel."""
    studio.set(lighting="pbr", sun_color=BLACK, ambient_color=BLACK)
    studio.draw.view = View.look_at((0, 0, -400), (0, 0, 0), aspect=1, height=8)
    return studio


def backdrop(studio):
    for x, color in (-4, RED), (4, WHITE):
        studio.draw.model(model(quad(8)), at(x, 0, 5), tint=color, material=Material(lighting="unlit"))


@pytest.mark.parametrize("quality", ["low", slow("high")])
def test_glass_shows_what_is_behind_it_tinted_and_absorbed(dark, quality):
    dark.renderer.quality = quality
    dark.set(antialiasing=True)
    backdrop(dark)
    extras = MaterialExtras(transmission=1, thickness=0.25, absorption=(0, 0, 1))
    glass = model(nodes=(Node(mesh=0, scale=(2, 2, 2)),), roughness=0, base_color=(1, 0.5, 1, 1), extras=extras)
    dark.draw.model(glass, glm.scale((1.5, 1.5, 1.5)))
    photo = dark.shoot()
    photo.expect((0.96, 0, 0), -1)
    photo.expect((0.96, 0.48, 0.96 * math.exp(-0.75)), 1)


def test_thick_glass_refracts_and_rough_glass_blurs(dark):
    backdrop(dark)
    prism = model(quad(4, normals=floats(*[(math.sqrt(0.5), 0, -math.sqrt(0.5))] * 4)), roughness=0)
    dark.draw.model(prism, at(0.5, 2), material=Material(constants={"Transmission": 1, "Thickness": 4}))
    dark.draw.model(model(roughness=0.7), at(0, -2), material=Material(constants={"Transmission": 1}))
    photo = dark.shoot()
    shift = 4 * math.sin(math.pi / 4 - math.asin(math.sqrt(0.5) / 1.5))
    assert photo.at(shift - 0.15, 2)[1] < 0.05 < 0.9 < photo.at(shift + 0.15, 2)[1]
    assert 0.1 < photo.at(-0.3, -2)[1] < photo.at(0.3, -2)[1] < 0.9


def test_a_map_says_where_a_surface_is_glass(dark):
    backdrop(dark)
    extras = MaterialExtras(transmission=1, transmission_texture=TextureUse(0, smooth=False))
    dark.draw.model(model(roughness=0, images=(picture([RED, GREEN]),), extras=extras), at(2))
    photo = dark.shoot()
    photo.expect(0.96, 1.5)
    photo.expect(BLACK, 2.5)


@pytest.mark.parametrize(
    ("constants", "reflected"),
    [
        ({}, 0.04),
        ({"Ior": 3}, 0.25),
        ({"Ior": 3, "Specular": 0.5, "SpecularColor": BLUE}, (0, 0, 0.125)),
        ({"Specular": 0, "Clearcoat": 1}, 0.04),
    ],
)
def test_a_black_dielectric_reflects_what_fresnel_gives(dark, constants, reflected):
    dark.set(ambient_color=WHITE)
    dark.draw.model(model(base_color=(0, 0, 0, 1), roughness=0), material=Material(constants=constants))
    dark.shoot().expect(reflected)


def test_a_clearcoat_has_a_sharp_highlight_over_a_rough_base(dark):
    dark.set(sun_color=(0.1, 0.1, 0.1))
    dark.draw.model(model(base_color=(1, 0, 0, 1), extras=MaterialExtras(clearcoat=1, clearcoat_roughness=0.25)))
    highlight = 0.1 * 0.04 / (4 * 0.25**4)
    dark.shoot().expect((0.096 + highlight, highlight, highlight), levels=1.5)


def test_sheen_lights_the_rim_and_adds_no_energy(dark):
    dark.set(ambient_color=(0.5, 0.5, 0.5))
    for x, normal in (-2, (0, 0, -1)), (2, (0.995, 0, -0.1)):
        for y, color in (2, BLACK), (-2, WHITE):
            cloth = MaterialExtras(sheen_color=WHITE, sheen_roughness=0.5)
            dark.draw.model(
                model(quad(2, normals=floats(*[normal] * 4)), base_color=(*color, 1), extras=cloth), at(x, y)
            )
    photo = dark.shoot()
    assert photo.at(2, 2)[0] > 5 * photo.at(-2, 2)[0] > 0
    np.testing.assert_allclose([photo.at(x, -2) for x in (-2, 2)], 0.5, atol=0.01)


def test_other_ways_of_lighting_ignore_the_extensions(studio):
    studio.draw.model(model(extras=MaterialExtras(transmission=1)), tint=RED, material=Material(constants={"Ior": 2}))
    studio.shoot().expect(RED)
