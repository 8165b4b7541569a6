import numpy as np
import pytest

from engine import Environment, Image, Material, RenderTarget, View
from tests.managers.world.conftest import write_house
from tests.support import headless

UNLIT = Material(lighting="unlit", double_sided=True)
SIZE = 64


@pytest.fixture
def stage(tmp_path, any_driver):
    """The picture spans 8 m, about the point (0, 4, 0), seen along +z."""
    write_house(tmp_path)
    with headless(assets=tmp_path, size=(SIZE, SIZE), driver=any_driver, quality="low") as owner:
        owner.camera.fixed((0, 4, -20), (0, 4, 0))
        owner.camera.orthographic(8)
        yield owner


def colors_at(owner, *points, alpha=1.0):
    """The strongest channel at each (x, y), or "" where none stands out."""
    owner.loop.draw(alpha)
    picture = owner.graphics.swap_chain.read().astype(int)
    pixels = [picture[int((8 - y) * SIZE / 8), int((x + 4) * SIZE / 8), :3] for x, y in points]
    return ["rgb"[pixel.argmax()] if np.sort(pixel)[2] > 2 * np.sort(pixel)[1] + 20 else "" for pixel in pixels]


def test_entities_are_drawn_as_they_change(stage):
    world = stage.world
    arm = world.spawn("box", (0, 4, 0), color="red", material=UNLIT)
    hand = world.spawn("sphere", (3, 0, 0), parent=arm, color="lime", material=UNLIT)
    assert colors_at(stage, (0, 4), (3, 4), (0, 7)) == ["r", "g", ""]
    arm.roll, hand.color = np.pi / 2, "blue"
    assert colors_at(stage, (3, 4), (0, 7)) == ["", "b"]
    arm.visible = False
    assert colors_at(stage, (0, 4), (0, 7)) == ["", ""]
    hand.reparent(None)
    arm.release()
    assert colors_at(stage, (0, 4), (0, 7)) == ["", "b"]


def test_a_move_is_interpolated_and_a_teleport_is_not(stage):
    box = stage.world.spawn("box", (-3, 4, 0), color="red", material=UNLIT)
    stage.step()
    box.x = 3
    stage.step()
    assert colors_at(stage, (-3, 4), (0, 4), (3, 4), alpha=0.5) == ["", "r", ""]
    stage.step()
    assert colors_at(stage, (0, 4), (3, 4), alpha=0.5) == ["", "r"]
    box.color = "blue"
    assert colors_at(stage, (3, 4)) == ["b"]
    box.color = "red"
    box.teleport((-3, 4, 0))
    stage.step()
    assert colors_at(stage, (-3, 4), (0, 4), alpha=0.5) == ["r", ""]


def test_a_texture_is_upright_and_not_mirrored(stage):
    pixels = np.zeros((16, 16, 3), np.uint8)
    pixels[:8, :8, 0], pixels[:8, 8:, 1], pixels[8:, :, 2] = 255, 255, 255
    stage.world.spawn("box", (0, 4, 0), scale=6, texture=Image.from_pixels(pixels), material=UNLIT)
    assert colors_at(stage, (-1.5, 5.5), (1.5, 5.5), (0, 2.5)) == ["r", "g", "b"]


def test_a_texture_repeats_and_may_be_a_render_target(stage):
    pixels = np.zeros((16, 16, 3), np.uint8)
    pixels[:, :8, 0], pixels[:, 8:, 1] = 255, 255
    box = stage.world.spawn("box", (0, 4, 0), scale=8, texture=Image.from_pixels(pixels), material=UNLIT)
    box.texture_repeat = 2
    assert colors_at(stage, (-3, 4), (-1, 4), (1, 4), (3, 4)) == ["r", "g", "r", "g"]
    box.texture = target = RenderTarget((8, 8))
    stage.world.spawn("box", (50, 4, 0), scale=20, color="blue", material=UNLIT)
    view = View.look_at((50, 4, -20), (50, 4, 0), aspect=1)
    stage.loop.after_draw.subscribe(lambda draw: draw.camera(view, target=target))
    assert colors_at(stage, (0, 4)) == ["b"]


def test_a_spot_light_turns_with_its_parent(stage):
    stage.draw.environment = Environment.plain()
    stage.draw.environment.sun_color = (0, 0, 0)
    stage.world.spawn_many("box", [(-2, 4, 0), (2, 4, 0)], scale=0.9)
    mount = stage.world.spawn(None, (0, 4, -2), yaw=-np.pi / 4)
    lamp = stage.world.light(parent=mount, direction=(0, 0, 1), color="red", intensity=9)
    assert colors_at(stage, (-2, 4), (2, 4)) == ["r", ""]
    mount.yaw = np.pi / 4
    assert colors_at(stage, (-2, 4), (2, 4)) == ["", "r"]
    lamp.visible = False
    assert colors_at(stage, (2, 4)) == [""]


def test_nodes_are_drawn_hidden_and_coloured_one_by_one(stage):
    house = stage.world.spawn("house.glb", (-1, 3, 0), color="red", material=UNLIT)
    assert colors_at(stage, (-1, 4), (1, 4)) == ["r", "r"]
    house.find("wall").visible, house.find("door").color = False, "blue"
    assert colors_at(stage, (-1, 4), (1, 4)) == ["", "b"]
    house.play("slide", loop=False)
    stage.step(70)
    assert colors_at(stage, (1, 4), (1, 7)) == ["", "b"]


def test_culling_follows_entities_that_move_among_many(stage):
    places = np.random.default_rng(1).uniform((20, 5, -10), (900, 500, 10), (3000, 3))
    boxes = stage.world.spawn_many("box", places, color="red", material=UNLIT)
    assert colors_at(stage, (0, 4)) == [""]
    boxes[1234].position = 0, 4, 0
    stage.world.spawn("box", (2, 4, 0), color="blue", material=UNLIT)
    assert colors_at(stage, (0, 4), (2, 4)) == ["r", "b"]
    stage.camera.fixed(places[77] - (0, 0, 20), places[77])
    assert colors_at(stage, (0, 4)) == ["r"]
