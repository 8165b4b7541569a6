"""A colour's name does wherever its numbers do."""

import numpy as np
import pytest
from pyglm import glm

import engine
from engine import Emitter, Environment, Grass, Label, Terrain, TerrainLayer, Theme, Ui, Water

BOX = "builtin/box.glb"


def hill(color=(1, 1, 1)):
    return Terrain(np.zeros((2, 2)), (20, 20), (-10, -10), (TerrainLayer(color=color),))


def lit_box(owner, draw, **environment):
    draw.model(owner.data.model(BOX))
    draw.environment = Environment(**environment)


def planted(owner, draw, color):
    (scenery := engine.Scenery()).add(owner.data.model(BOX), [(0, 0, 0)], tints=color)
    draw.scenery(scenery)


def triangle(color):
    return engine.Asset.of(engine.Model.from_triangles([(0, 0, 0), (0, 2, 0), (2, 0, 0)], colors=color))


def widgets(draw, label, theme=None):
    Ui([engine.Button("Go", anchor="top"), label], theme=theme, design_size=(320, 180)).draw(draw.sprites, draw.size)


USES = {
    "rect": lambda owner, draw, color: draw.sprites.rect((0, 0, 30, 30), color),
    "bar": lambda owner, draw, color: draw.sprites.bar((0, 0, 60, 20), 0.5, color),
    "text": lambda owner, draw, color: draw.sprites.text("Hi", (0, 0), color=color),
    "label": lambda owner, draw, color: widgets(draw, Label("Hi", color=color)),
    "theme": lambda owner, draw, color: widgets(draw, Label("Hi"), Theme(accent=color)),
    "model": lambda owner, draw, color: draw.model(owner.data.model(BOX), glm.mat4(), tint=color),
    "crowd": lambda owner, draw, color: draw.crowd(owner.data.model(BOX), [(0, 0, 0), (2, 0, 0)], tints=color),
    "each": lambda owner, draw, color: draw.crowd(owner.data.model(BOX), [(0, 0, 0), (2, 0, 0)], tints=[color] * 2),
    "scenery": planted,
    "mesh": lambda owner, draw, color: draw.model(triangle(color)),
    "light": lambda owner, draw, color: (draw.model(owner.data.model(BOX)), draw.light((0, 2, -1), color)),
    "line": lambda owner, draw, color: draw.line((0, 0, 0), (1, 1, 1), color),
    "particles": lambda owner, draw, color: draw.particles([(0, 1, 0)], 1, color),
    "burst": lambda owner, draw, color: draw.burst(Emitter(colors=(color,), sizes=(1,)), (0, 1, 0), 0.1),
    "trail": lambda owner, draw, color: draw.trail([(0, 0, 0), (2, 0, 0)], [(0, 2, 0), (2, 2, 0)], color),
    "sun": lambda owner, draw, color: lit_box(owner, draw, sun_color=color),
    "ambient": lambda owner, draw, color: lit_box(owner, draw, ambient_color=color),
    "fog": lambda owner, draw, color: lit_box(owner, draw, fog_color=color),
    "background": lambda owner, draw, color: lit_box(owner, draw, sky=False, background=color),
    "terrain": lambda owner, draw, color: draw.terrain(hill(color)),
    "grass": lambda owner, draw, color: draw.grass(Grass(hill(), tip_color=color, flowers=(color,))),
    "water": lambda owner, draw, color: draw.water(Water(1, hill(), shallow_color=color, deep_color=color)),
}


@pytest.mark.slow
@pytest.mark.parametrize("use", USES)
def test_a_name_draws_as_its_numbers_do(play, use):
    class Shown(engine.Scene):
        color = None

        def enter(self):
            self.owner.camera.fixed((0, 3, -5), (0, 0, 0))

        def draw(self, draw, alpha):
            USES[use](self.owner, draw, self.color)

    def picture(color):
        Shown.color = color
        return run.frame()

    run = play(Shown(), size=(96, 54), driver="auto")
    assert np.array_equal(picture("#ff3300"), picture((1, 0.2, 0)))
    assert not np.array_equal(picture("#ff3300"), picture("navy"))
