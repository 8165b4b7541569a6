"""The boxes of colliders, their versions, and the static bodies that Rapier gets only when a query needs them."""

import itertools

import numpy as np
import pytest

from engine.world.bodies import Blocks, world_boxes

DOWN = (0, -1, 0)


def test_it_finds_what_a_search_of_all_boxes_finds_through_any_changes(world):
    random, bodies = np.random.default_rng(1), world.bodies
    world.set_ground(None)
    things = []
    for count in 700, 1, 30, 200, 5:
        for kind in "static", "kinematic":
            places, yaws = random.uniform(-40, 40, (count, 3)), random.uniform(0, 6, count)
            things += world.spawn_many("box", places, yaw=yaws, scale=(1, 2, 6), body=kind)
        random.shuffle(things)
        for moved, gone in zip(things[:9], [things.pop() for _ in range(9)], strict=True):
            moved.position = random.uniform(-40, 40, 3)
            gone.release()
        rows = np.sort([thing.hierarchy_row for thing in things])
        boxes = world_boxes(np.array([bodies[row].solid.bounds for row in rows]), world.hierarchy.matrices[rows])
        for low in random.uniform(-40, 30, (20, 3)):
            touched = ((boxes[:, 0] <= low + 12) & (boxes[:, 1] >= low)).all(axis=1)
            assert bodies.within(low, low + 12, Blocks.ALL).tolist() == rows[touched].tolist()
            motion = random.uniform(-30, 30, 3)
            line = low + np.linspace(0, 1, 100)[:, None, None] * motion
            met = ((boxes[:, 0] <= line + 1) & (boxes[:, 1] >= line - 1)).all(axis=2).any(axis=0)
            close = ((boxes[:, 0] <= line + 1.3) & (boxes[:, 1] >= line - 1.3)).all(axis=2).any(axis=0)
            assert set(rows[met]) <= set(bodies.along(tuple(low), tuple(motion), 1.0, Blocks.ALL)) <= set(rows[close])


@pytest.mark.parametrize(
    "change",
    [
        lambda world, wall: setattr(wall, "x", 3),
        lambda world, wall: setattr(wall.parent, "yaw", 1),
        lambda world, wall: setattr(wall, "body", None),
        lambda world, wall: setattr(wall, "collider", "sphere"),
        lambda world, wall: world.configure(wall, blocks=Blocks.RAYS),
        lambda world, wall: wall.parent.release(),
        lambda world, wall: world.spawn("box", body="static"),
    ],
)
def test_a_version_changes_with_its_own_colliders_only(world, change):
    wall, ghost = world.spawn("box", body="static", parent=world.spawn()), world.spawn("box", body="kinematic")
    world.configure(ghost, blocks=Blocks.RAYS)
    version = world.bodies.version(Blocks.CAMERA)
    ghost.x = world.spawn("box").x = 1
    assert world.bodies.version(Blocks.CAMERA) == version
    change(world, wall)
    assert world.bodies.version(Blocks.CAMERA) > version


def test_a_level_and_a_camera_in_the_open_need_no_rapier(owner, world):
    rocks = world.spawn_many("box", [(x, 0.5, 9) for x in range(0, 300, 3)], body="static")
    owner.camera.follow(owner.character.spawn(None))
    owner.step(2)
    assert world.core.dynamics.started is None
    assert world.raycast((30, 5, 9), DOWN).entity is rocks[10]
    assert len(world.physics._mirror.waiting) == 99


@pytest.mark.parametrize("was_met", [False, True])
def test_a_static_body_is_seen_as_it_is_whether_a_query_has_met_it_or_not(owner, space, was_met):
    row = space.spawn_many("box", [(9 * n, 0, 0) for n in range(6)], body="static")
    moved, grown, gone, turned, parent, bodiless = row
    space.raycast((-5, 0 if was_met else 9, 0), (1, 0, 0))
    moved.z, grown.scale, turned.body, bodiless.body = 5, 4, "kinematic", None
    gone.release()
    part = space.spawn("box", (0, 0, 5), parent=parent, collider="box")
    places = (0, 9, 0), (0, 9, 5), (9, 9, 1.9), (18, 9, 0), (27, 9, 0), (36, 9, 5), (36, 9, 0), (45, 9, 0)
    hits = [space.raycast(place, DOWN) for place in places]
    assert [hit and hit.entity for hit in hits] == [None, moved, grown, None, turned, part, parent, None]


def test_a_body_lands_on_what_no_query_has_met(owner, world):
    world.spawn("box", (9, 1, 0), body="static")
    world.raycast((0, 9, 0), DOWN)
    crate = world.spawn("box", (9, 3, 0), body="dynamic")
    owner.step(60)
    assert crate.y == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_earlier_queries_do_not_decide_which_of_equally_near_colliders_is_hit(space, order):
    places = [(4, 0, 0), (-4, 0, 0), (0, 0, 4)]
    slabs = [space.spawn("box", place, scale=(9, 1, 9), body="static") for place in places]
    for x, _, z in map(places.__getitem__, order):
        space.raycast((2 * x, 4, 2 * z), DOWN)
    assert space.raycast((0, 4, 0), DOWN).entity is slabs[0]
