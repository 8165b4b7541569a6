"""BasicEffect, against the fixed-function equations worked out here."""

import numpy as np
import pytest
from pyglm import glm

from engine.base.errors import FreedError
from engine.d3d import Bind, Device, Format, InputElement, Texture2DDesc, ValidationError
from engine.render.basic_effect import BasicEffect, DirectionalLight, Fog, PointLight, SpotLight
from tests.d3d.rig import FLOAT4

SIDE = 8
EYE = np.array([0, 0, -3])
COLOR = (0.5, 0.25, 1, 0.5)
Y, X = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE * 2 - 1
POINTS = np.dstack([X, -Y, np.zeros_like(X)])
"""Where each pixel lies on a wall that faces the eye."""


@pytest.fixture(scope="module")
def device(any_driver):
    with Device(any_driver) as device:
        names = ("POSITION", "NORMAL", "COLOR", "TEXCOORD0", "TEXCOORD1")
        corners = [(-1, 1), (3, 1), (-1, -3)]
        vertices = [
            [(x, y, 0, 1), (0, 0, -1, 0), COLOR, (0.5 + x / 2, 0, 0, 0), (0, 0.5 - y / 2, 0, 0)] for x, y in corners
        ]
        device.context.ia_set_input_layout(device.create_input_layout([InputElement(name, FLOAT4) for name in names]))
        device.context.ia_set_vertex_buffers(0, [device.create_vertex_buffer(np.float32(vertices))])
        yield device


@pytest.fixture
def effect(device):
    with BasicEffect(device) as effect:
        effect.view = glm.translate(glm.vec3(*-EYE))
        effect.projection = glm.orthoLH_ZO(-1, 1, -1, 1, 0, 10)
        yield effect


def drawn(device, effect):
    with device.create_texture2d(Texture2DDesc(SIDE, SIDE, FLOAT4, Bind.RENDER_TARGET)) as target:
        device.context.om_set_render_targets([target])
        effect.apply()
        device.context.draw(3)
        return device.context.read(target)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def lit_by(light, power):
    """Diffuse and specular light on the wall, whose normal is -z."""
    amount = np.ones((SIDE, SIDE))
    if isinstance(light, DirectionalLight):
        to_light = unit(POINTS * 0 - light.direction)
    else:
        to_light, gap = unit(light.position - POINTS), np.linalg.norm(light.position - POINTS, axis=-1)
        amount = (gap <= light.range) / np.polyval(light.attenuation[::-1], gap)
    if isinstance(light, SpotLight):
        inner, outer = np.cos(light.inner_angle / 2), np.cos(light.outer_angle / 2)
        amount *= ((-to_light @ unit(np.array(light.direction)) - outer) / (inner - outer)).clip(0, 1) ** light.falloff
    amount *= to_light[..., 2] < 0
    shine = (-unit(to_light + unit(EYE - POINTS))[..., 2]).clip(0) ** power
    return np.multiply.outer(amount * -to_light[..., 2], light.diffuse), np.multiply.outer(
        amount * shine, light.specular
    )


def test_lights_of_each_kind_add_up(device, effect):
    kinds = [
        DirectionalLight((1, -1, 2), (0.9, 0.5, 0.1), (0.2, 0.3, 0.4)),
        DirectionalLight((0.3, 0, -1), specular=(1, 1, 1)),
        PointLight((0.5, 0.3, -0.6), (0.2, 1, 0.4), (1, 1, 0), range=1.3, attenuation=(0.5, 0.25, 2)),
        SpotLight((-0.4, 0, -2), (0.2, 0.1, 1), specular=(0, 1, 1), inner_angle=0.3, outer_angle=0.9, falloff=2),
    ]
    effect.lighting_enabled, effect.specular_power = True, 12
    effect.diffuse_color, effect.specular_color = (1, 0.5, 0.25), (0.5, 1, 0.75)
    effect.ambient_light_color, effect.emissive_color = (0.1, 0.2, 0.3), (0.03, 0.02, 0.01)
    for lights in [*([light] for light in kinds), kinds * 2, []]:
        effect.lights = lights
        diffuse, specular = sum((np.array(lit_by(light, 12)) for light in lights), np.zeros((2, SIDE, SIDE, 3)))
        expected = (diffuse + effect.ambient_light_color) * effect.diffuse_color + specular * effect.specular_color
        np.testing.assert_allclose(drawn(device, effect)[..., :3], expected + effect.emissive_color, atol=1e-3)


def test_normals_stay_square_to_a_sheared_surface(device, effect):
    effect.lighting_enabled, effect.lights = True, [DirectionalLight((-1, 0, 1))]
    effect.world = [[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1]]
    np.testing.assert_allclose(drawn(device, effect), 1, atol=1e-4)


@pytest.mark.parametrize(
    ("mode", "clearness"),
    [
        ("linear", lambda gap: ((3.2 - gap) / 0.15).clip(0, 1)),
        ("exp", lambda gap: np.exp(-0.3 * gap)),
        ("exp2", lambda gap: np.exp(-((0.3 * gap) ** 2))),
    ],
)
def test_fog(device, effect, mode, clearness):
    effect.fog = Fog(mode, (0.25, 0.5, 0), start=3.05, end=3.2, density=0.3)
    clear = clearness(np.linalg.norm(POINTS - EYE, axis=-1, keepdims=True))
    np.testing.assert_allclose(drawn(device, effect), clear + (1 - clear) * (0.25, 0.5, 0, 1), atol=1e-4)


def test_material_vertex_colour_and_two_textures_multiply_before_the_alpha_test(device, effect):
    across, down = np.random.default_rng(3).uniform(0.5, 1, (2, SIDE, 4)).astype("f4")
    effect.texture = device.create_texture2d(Texture2DDesc(SIDE, 1, Format.R32G32B32A32_FLOAT), across)
    effect.texture2 = device.create_texture2d(Texture2DDesc(1, SIDE, Format.R32G32B32A32_FLOAT), down)
    effect.vertex_color_enabled, effect.diffuse_color, effect.alpha = True, (1, 2, 3), 0.8
    expected = down[:, None] * across * COLOR * (1, 2, 3, 0.8)
    np.testing.assert_allclose(drawn(device, effect), expected, atol=1e-4)
    effect.alpha_cutoff = float(expected[..., 3].mean())
    np.testing.assert_allclose(drawn(device, effect), expected * (expected[..., 3:] >= effect.alpha_cutoff), atol=1e-4)


def test_clip_planes(device, effect):
    planes = np.array([(1, 0, 0, 0.5), (0, -1, 0, 0.75), (1, 1, 0, 0.9), (0, 0, 1, 1), (-1, 0, 0, 0.5), (0, 1, 0, 0.5)])
    for count in (6, 5, 3, 1, 0):
        effect.clip_planes = planes[:count]
        kept = (POINTS @ planes[:count, :3].T + planes[:count, 3] >= 0).all(-1)
        np.testing.assert_array_equal(drawn(device, effect)[..., 3] > 0, kept)


def test_a_variant_is_made_once_on_first_use_and_freed_with_the_effect(device):
    before = len(device.live_objects())
    with BasicEffect(device) as effect:
        for fog in (None, Fog(), None, Fog(end=2)):
            effect.fog = fog
            effect.apply()
        assert len(device.live_objects()) == before + 2
    assert len(device.live_objects()) == before
    with pytest.raises(FreedError, match="BasicEffect"):
        effect.apply()


def test_mistakes_are_explained(effect):
    with pytest.raises(AttributeError, match="did you mean 'diffuse_color'"):
        effect.diffuse_colour = (1, 0, 0)
    effect.lights = [PointLight((0, 0, 0))] * 9
    with pytest.raises(ValidationError, match="9 lights; use up to 8"):
        effect.apply()
