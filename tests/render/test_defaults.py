"""Leaks, ignored edits and bad numbers: what the renderer must not let pass in silence."""

import gc

import numpy as np
import pytest
from pyglm import glm

from engine import (
    Asset,
    Button,
    Emitter,
    Environment,
    Grass,
    Image,
    Material,
    Model,
    Scene,
    Scenery,
    Terrain,
    TerrainLayer,
    Theme,
    Ui,
    View,
    Water,
)
from engine.render.draw_list import DrawList
from tests.render.studio import model
from tests.support import headless

NAN, INF = float("nan"), float("inf")


def image():
    return Asset.of(Image.from_pixels(np.ones((4, 4, 4), "u1")))


def triangle():
    return Asset.of(Model.from_triangles(np.eye(3), uvs=np.eye(3, 2), image=image().value))


def ground(**more):
    return Terrain(np.zeros((2, 2)), (8, 8), (-4, -4), **more)


def scenery():
    (props := Scenery()).add(triangle(), (0, 0, 0))
    return props


KEPT = model()
MADE_IN_CODE = {
    "sprite": (image, lambda draw, made: draw.sprites.image(made, (0, 0, 9, 9))),
    "particles": (image, lambda draw, made: draw.particles((0, 0, 0), image=made)),
    "model": (triangle, lambda draw, made: draw.model(made)),
    "crowd": (triangle, lambda draw, made: draw.crowd(made, (0, 0, 0))),
    "scenery": (scenery, lambda draw, made: draw.scenery(made)),
    "material": (lambda: Material(textures={"BaseMap": image()}), lambda draw, made: draw.model(KEPT, material=made)),
    "terrain": (lambda: ground(picture=image()), lambda draw, made: draw.terrain(made)),
    "grass": (lambda: Grass(ground()), lambda draw, made: draw.grass(made)),
    "water": (lambda: Water(1, ground()), lambda draw, made: draw.water(made)),
}


@pytest.mark.parametrize("kind", MADE_IN_CODE)
def test_what_is_made_in_code_goes_when_nothing_holds_it(kind):
    make, show = MADE_IN_CODE[kind]

    class Room(Scene):
        def enter(self):
            self._made = make()

        def draw(self, draw, alpha):
            draw.environment.sky = draw.environment.shadows = False
            show(draw, self._made)

    with headless(size=(64, 36)) as owner:
        counts = []
        for _ in range(6):
            owner.start(Room())
            owner.frame()
            gc.collect(0)
            counts.append(len(owner.device.live_objects()))
        assert counts[-1] == counts[2]


@pytest.mark.parametrize(
    ("holder", "name", "meant"),
    [
        (Environment(), "fog_colour", "fog_color"),
        (DrawList(), "enviroment", "environment"),
        (Ui(), "focos", "focus"),
        (Button("Go"), "txt", "text"),
    ],
)
def test_a_misspelt_setting_is_refused_with_the_nearest_name(holder, name, meant):
    with pytest.raises(AttributeError, match=meant):
        setattr(holder, name, 1)


@pytest.mark.parametrize("holder", [Material(), Emitter(), Theme(), View.look_at((0, 0, 0), (0, 0, 1)), ground()])
def test_a_frozen_description_refuses_any_attribute(holder):
    with pytest.raises(AttributeError):
        holder.colour = 1


def test_a_game_s_own_widget_keeps_its_own_attributes():
    class Counter(Button):
        pass

    (counter := Counter("Go")).clicks = 1
    assert counter.clicks == 1


@pytest.mark.parametrize("bad", [NAN, INF])
@pytest.mark.parametrize(
    "call",
    [
        lambda draw, bad: draw.model(KEPT, glm.translate((0, bad, 0))),
        lambda draw, bad: draw.model(KEPT, flash=bad),
        lambda draw, bad: draw.model(KEPT, tint=(1, -bad, 1)),
        lambda draw, bad: draw.crowd(KEPT, [(0, 0, 0), (0, bad, 0)]),
        lambda draw, bad: draw.crowd(KEPT, np.zeros((2, 3)), scales=[1, bad]),
        lambda draw, bad: draw.crowd(KEPT, np.zeros((2, 3)), times=bad),
        lambda draw, bad: draw.light((0, 0, 0), intensity=bad),
        lambda draw, bad: draw.light(np.zeros((2, 3)), [(1, 1, 1), (1, bad, 1)]),
        lambda draw, bad: draw.particles((0, 0, 0), glow=bad),
        lambda draw, bad: draw.burst(Emitter(), (0, 0, 0), bad),
        lambda draw, bad: draw.trail(np.zeros((2, 3)), np.full((2, 3), bad)),
        lambda draw, bad: draw.line((0, 0, 0), (bad, 0, 0)),
        lambda draw, bad: draw.sprites.rect((0, 0, bad, 1)),
        lambda draw, bad: draw.sprites.rect((0, 0, 1, 1), (1, -bad, 1)),
        lambda draw, bad: draw.sprites.bar((0, 0, 9, 9), bad, (1, 1, 1)),
        lambda draw, bad: draw.sprites.circles([(0, bad)], 1),
        lambda draw, bad: draw.sprites.image(image(), (0, 0, 1, 1), rotation=bad),
        lambda draw, bad: draw.sprites.text("a", (bad, 0)),
        lambda draw, bad: setattr(draw, "time", bad),
        lambda draw, bad: setattr(draw.environment, "sun_direction", glm.vec3(bad)),
        lambda draw, bad: Environment(exposure=bad),
        lambda draw, bad: Material(constants={"Roughness": bad}),
        lambda draw, bad: Material(sway=bad),
        lambda draw, bad: Emitter(life=bad),
        lambda draw, bad: View.look_at((0, bad, 0), (0, 0, 0)),
        lambda draw, bad: Terrain(np.full((2, 2), bad), (1, 1)),
        lambda draw, bad: TerrainLayer(size=bad),
        lambda draw, bad: Grass(ground(), height=bad),
        lambda draw, bad: Water(bad, ground()),
        lambda draw, bad: Button("Go", width=bad),
        lambda draw, bad: Theme(radius=bad),
    ],
)
def test_a_number_that_is_not_finite_is_refused_at_the_call(call, bad):
    with pytest.raises(ValueError, match="finite"):
        call(DrawList(), bad)


def test_a_view_needs_a_direction():
    with pytest.raises(ValueError, match="apart"):
        View.look_at((1, 2, 3), (1, 2, 3))


def test_arrays_that_the_engine_keeps_are_read_only_copies():
    grid, pixels = np.zeros((2, 2)), np.zeros((2, 2, 4), np.uint8)
    terrain, picture = Terrain(grid, (1, 1), splat=grid[..., None]), Image.from_pixels(pixels)
    primitive = triangle().value.meshes[0].primitives[0]
    kept = terrain.heights, terrain.splat, Grass(terrain, grid).density, picture.pixels
    grid += 1
    pixels += 1
    assert not any(array.any() for array in kept)
    for array in (*kept, primitive.positions, primitive.indices, primitive.uvs[0]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
