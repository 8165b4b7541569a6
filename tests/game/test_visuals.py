import numpy as np
import pytest
from pyglm import glm

from engine import Level, MapObject, Scene, Shape, Terrain
from game.visuals import AreaVisuals
from game.visuals.styles import STYLES

EYE, HERO = (20, 4.6, 12), (20, 1, 20)


class Lawn(Scene):
    def __init__(self, area, *props):
        self.area, self.props = area, props

    def enter(self):
        self.owner.map.use(Level(Terrain(np.zeros((41, 41)), (40, 40)), self.props))
        self.visuals = AreaVisuals(self.owner, self.area)
        self.owner.camera.fixed(EYE, HERO)

    def draw(self, draw, alpha):
        self.visuals.draw(draw)


def prop(name, place, yaw=0, **settings):
    return MapObject(Shape.point(place, yaw), class_name="prop", model=f"models/{name}.glb", **settings)


def lights(run):
    run.owner.frame()
    return np.concatenate([batch.positions for batch in run.owner.draw.lights])


@pytest.mark.parametrize("area", STYLES)
def test_every_copy_of_a_brazier_gives_light(play, area):
    run = play(Lawn(area, prop("brazier", (1, 1), copies=np.array([(17, 19), (21, 23)]))))
    assert lights(run) == pytest.approx(np.array([(18, 1.9, 20), (22, 1.9, 24)]))


def test_a_light_follows_its_props_scale(play):
    run = play(Lawn("boss", prop("brazier", (20, 20), glm.half_pi(), scale=2)))
    assert lights(run) == pytest.approx(np.array([(20, 3.4, 20)]), abs=1e-4)


@pytest.mark.parametrize(("z", "is_drawn"), [(15, False), (21, True)])
def test_a_tree_between_the_camera_and_the_hero_is_not_drawn(play, z, is_drawn):
    picture = play(Lawn("village", prop("maple", (20, z))), size=(160, 90), driver="auto").screenshot()
    crown = picture[..., 0] > 1.8 * picture[..., 1]
    assert (crown.mean() > 0.02) == is_drawn


def test_an_arch_that_the_camera_passes_is_not_drawn(play):
    with_arch, without = (
        play(Lawn("village", *props), size=(160, 90), driver="auto").screenshot()[:45].astype(int)
        for props in ([prop("arch", (20, 13.5))], [])
    )
    assert np.abs(with_arch - without).mean() < 2
