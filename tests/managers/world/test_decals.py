import math

import numpy as np
import pytest

from engine import Asset, Environment, Image, Scene
from tests.support import headless

RED = Image.from_pixels([[(1.0, 0, 0)]])


def drawn(owner):
    """The centre and the opacity of each."""
    owner.frame()
    rows = [np.frombuffer(item.row, np.float32).tolist() for item in owner.draw.models]
    return [(*np.round(row[12:15], 3), round(row[19], 1)) for row in rows]


@pytest.mark.parametrize("facing", [(0, 0, -1), (1, 0, 0), (0, 1, 0)])
def test_a_decal_reads_the_right_way_round_and_keeps_its_size_on_a_stretched_parent(any_driver, facing):
    corners = np.zeros((16, 16, 3))
    corners[:8, :8, 0] = corners[:8, 8:, 1] = corners[8:, :8, 2] = 1
    with headless(size=(64, 64), driver=any_driver, quality="low") as owner:
        owner.draw.environment = Environment.plain()
        block = owner.world.spawn("box", (0, 5, 0), scale=(8, 6, 10), color="black")
        eye = np.array((0, 5, -0.01)) + np.multiply(facing, 20)
        owner.camera.fixed(eye, (0, 5, 0))
        owner.camera.orthographic(4)
        hit = owner.world.pick(eye, np.negative(facing))
        owner.world.decal(Image.from_pixels(corners), hit.point, hit.normal, size=2, parent=hit.entity)
        picture = owner.screenshot()[..., :3]
        assert hit.entity is block
        assert [picture[y, x].argmax() for y, x in ((20, 20), (20, 44), (44, 20))] == [0, 1, 2]
        assert picture[20, 12].max() == picture[12, 20].max() == 0


def test_a_decal_moves_and_goes_with_its_parent(owner, world):
    crate = world.spawn(None, (5, 0, 0))
    before = owner.state_hash()
    world.decal(RED, (6, 0, 0), (1, 0, 0), parent=crate)
    world.decal(RED, (0, 0, 9))
    assert owner.state_hash() == before
    crate.yaw, crate.y = math.pi / 2, 2
    assert drawn(owner) == [(5, 2, -1, 1), (0, 0, 9, 1)]
    crate.visible = False
    assert drawn(owner) == [(0, 0, 9, 1)]
    crate.visible = True
    assert len(drawn(owner)) == 2
    crate.release()
    world.spawn(None)  # takes its row
    assert drawn(owner) == [(0, 0, 9, 1)]


def test_decals_fade_make_way_and_leave_with_their_scene(owner):
    owner.start(Scene())
    owner.world.decal(RED, (0, 0, 0), seconds=2)
    owner.step(89)
    assert drawn(owner) == [(0, 0, 0, 0.5)]
    owner.step(30)
    assert drawn(owner) == []
    for x in range(130):
        owner.world.decal(RED, (x, 0, 0))
    assert [x for x, *_ in drawn(owner)] == list(range(2, 130))
    assert len({id(item.material) for item in owner.draw.models}) == 1
    owner.start(Scene())
    assert drawn(owner) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"normal": (0, 0, 0)}, "normal"), ({"size": -1}, "size"), ({"parent": "crate"}, "parent must be an Entity")],
)
def test_a_decal_checks_its_arguments(world, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        world.decal(RED, (0, 0, 0), **arguments)


def test_a_decal_may_follow_one_whose_image_was_just_released(owner):
    owner.world.decal(image := Asset.of(RED), (0, 0, 0))
    image.release()
    owner.world.decal(RED, (2, 0, 0))
    assert drawn(owner) == [(2, 0, 0, 1)]
