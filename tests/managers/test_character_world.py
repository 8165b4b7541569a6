"""Characters among a world's entities."""

import math
import subprocess
import sys

import numpy as np
import pytest
from pyglm import glm

from engine import Entity, FreedError, Level, MapObject, Shape, Terrain
from tests.managers.playground import block, level, near
from tests.managers.test_character import run
from tests.support import enter, leave


@pytest.fixture
def world(owner):
    """No ground, and a floor of 40 x 40 m whose top is at y = 0."""
    owner.map.use(Level.empty())
    box(owner.world, (0, -0.5, 0), (40, 1, 40), name="floor")
    return owner.world


@pytest.fixture
def hero(owner, world):
    return owner.character.spawn("figure.glb", (0, 0))


def box(world, center, size, body="static", **options):
    return world.spawn("box", center, scale=size, body=body, **options)


def ramp(world, degrees, model="box", foot=2.0, length=4.0, width=6.0):
    """It rises along x from `foot`."""
    angle = math.radians(degrees)
    along, normal = (glm.vec3(math.cos(a), math.sin(a), 0) for a in (angle, angle + math.pi / 2))
    center = glm.vec3(foot, 0, 0) + along * length / 2 - normal * (0.1 if model == "box" else 0)
    return world.spawn(model, center, rotation=(0, 0, angle), scale=(length, 0.2, width), body="static")


# Floors, slopes and ceilings


def test_it_walks_under_a_platform_and_stands_on_it(owner, world, hero):
    platform = box(world, (3, 2.5, 0), (2, 0.2, 2))
    assert run(owner, hero, (4, 0), 90)[:, 1].max() == 0
    assert (hero.position.x > 5, hero.floor.name) == (True, "floor")
    hero.teleport((3, 0))
    assert (hero.position.y, hero.floor) == (pytest.approx(2.6), platform)
    assert (owner.map.height(3, 0), owner.map.floor(3, 0, below=2)) == near(2.6, 0)


def test_a_ceiling_stops_a_jump_and_a_low_one_is_a_wall(owner, world, hero):
    box(world, (0, 2.5, 0), (4, 0.4, 4))
    box(world, (3, 1.85, 0), (1, 0.2, 8))
    hero.jump(10)
    assert run(owner, hero, (0, 0), 30)[:, 1].max() == pytest.approx(0.5, abs=0.005)
    assert hero.grounded
    assert tuple(run(owner, hero, (4, 0), 60)[-1]) == near(2.1, 0, 0)


def test_it_says_which_wall_and_ceiling_it_has_met(owner, world, hero):
    wall, brick = box(world, (2, 1, 0), (1, 9, 4)), box(world, (0, 2.6, 0), 1)
    assert (hero.wall, hero.ceiling, any(hero.wall_normal)) == (None, None, False)
    hero.jump()
    ceilings = []
    for _ in range(20):
        owner.step()
        ceilings += filter(None, [hero.ceiling])
    assert ceilings == [brick]
    run(owner, hero, (4, 1), 30)
    assert (hero.wall, tuple(hero.wall_normal)) == (wall, (-1, 0, 0))
    wall.release()
    box(world, (9, 9, 9), 1)
    assert hero.wall is None


def test_squashing_its_model_changes_nothing_for_a_trigger(owner, world, hero):
    calls, zone = [], box(world, (0.7, 1, 0), 1, "trigger")
    zone.on_touch(lambda _: calls.append("in"))
    zone.on_leave(lambda _: calls.append("out"))
    for width in (1, 0.2, 0.5, 1.5, 1):
        hero.scale = (width, 1 / width, width)
        owner.step()
        assert world.raycast((-5, 1, 0), (1, 0, 0)).distance == pytest.approx(4.6, abs=1e-3)
    assert (calls, hero.scale) == (["in"], 1)


@pytest.mark.parametrize("body", ["static", "kinematic"])
def test_a_solid_hears_once_of_a_character_that_lands_on_it_or_walks_into_it(owner, world, hero, body):
    heard = []
    for name, center in (("pad", (0, 0.25, 0)), ("wall", (4, 1, 0))):
        box(world, center, (2, 2 * center[1], 4), body).on_touch(lambda who, name=name: heard.append((name, who)))
    hero.teleport((0, 2, 0))
    owner.step(40)
    run(owner, hero, (3, 0.3), 120)
    assert [name for name, who in heard if who is hero] == ["pad", "wall"]


def test_it_slides_along_a_step_that_has_no_head_room(owner, world, hero):
    box(world, (3, 0.15, 0), (2, 0.3, 20))
    box(world, (0, 2.1, 0), (20, 0.2, 20))
    x, y, z = run(owner, hero, (4, 2), 90)[-1]
    assert (x, y, z > 2.5) == (pytest.approx(1.6, abs=0.03), 0, True)


@pytest.mark.parametrize(("rise", "tread"), [(0.18, 0.28), (0.3, 0.25), (0.35, 1.0)])
def test_it_goes_up_and_down_stairs_at_full_speed_without_leaving_them(owner, world, hero, rise, tread):
    for step in range(6):
        box(world, (12 + step * tread, rise * (step + 0.5), 0), (20, rise, 4))
    for velocity, height in ((4, 6 * rise), (-4, 0)):
        for _ in range(130):
            run(owner, hero, (velocity, 0), 1)
            assert hero.grounded
        assert (hero.position.y, hero.velocity.x) == near(height, velocity)
    assert abs(hero.position.x) < 0.5


@pytest.mark.parametrize(("model", "width"), [("box", 6), ("plane", 6), ("box", 0.3)])
@pytest.mark.parametrize("degrees", [10, 30, 49])
def test_it_follows_a_ramp_over_its_crest_with_no_bump(owner, world, hero, degrees, model, width):
    ramp(world, degrees, model, width=width)
    top, end = 4 * math.sin(math.radians(degrees)), 2 + 4 * math.cos(math.radians(degrees))
    box(world, (end + 5, top / 2, 0), (10, top, 6))
    trail = np.concatenate([run(owner, hero, (5, 0), 100), run(owner, hero, (-5, 0), 110)])
    assert trail[:, 0].max() > end + 1
    assert trail[:, 1] == pytest.approx(np.interp(trail[:, 0], (2, end), (0, top)), abs=2e-3)


@pytest.mark.parametrize("degrees", [52, 75])
def test_it_cannot_climb_a_steep_ramp_and_slides_off_it(owner, world, hero, degrees):
    ramp(world, degrees, length=10)
    for _ in range(150):
        hero.jump()
        assert run(owner, hero, (5, 0), 1)[0, 1] < 1.5
    hero.teleport((4, 9, 0))
    owner.step(150)
    assert (hero.position.y, hero.position.x < 2, hero.jump()) == (0, True, True)


def test_a_hero_can_jump_out_of_a_steep_ditch(owner):
    heights = np.zeros((41, 41))
    heights[:, 20] = -1.3
    owner.map.use(Level(Terrain(heights, size=(40, 40))))
    hero = owner.character.spawn(None, (19.5, 20))
    owner.step(120)
    assert hero.position.y < -1.1
    for _ in range(120):
        if hero.position.x < 21:
            hero.jump(10)
        run(owner, hero, (3, 0), 1)
    assert hero.position.x > 22


def test_one_who_is_wedged_between_two_slopes_can_jump(owner, world, hero):
    for side in (-1, 1):
        world.spawn("box", (side, 4, 0), rotation=(0, 0, side * 1.2), scale=(5, 0.2, 6), body="static")
    hero.teleport((0.3, 8, 0))
    owner.step(90)
    rest = hero.position
    owner.step(10)
    assert (hero.grounded, hero.position, 1.5 < rest.y < 3.5) == (True, rest, True)
    assert hero.jump()
    assert run(owner, hero, (0, 0), 20)[-1, 1] > rest.y + 1.2


def test_it_stands_on_a_beam_and_falls_only_once_clear_of_the_edge(owner, world, hero):
    box(world, (0, 3, 0), (0.05, 0.2, 4))
    hero.teleport((0.35, 3.1, 0))
    owner.step(10)
    assert (hero.grounded, hero.position.y) == (True, pytest.approx(3.1))
    assert run(owner, hero, (1, 0), 50)[-1, 1] == 0


def test_it_falls_into_the_void_and_can_be_put_back(owner, world, hero):
    run(owner, hero, (30, 0), 400)
    assert (hero.position.y < -300, hero.velocity.y, hero.floor) == (True, pytest.approx(-100), None)
    assert (owner.map.floor(30, 0), owner.map.bounds) == (-math.inf, None)
    hero.position = (1, 0.5, 2)
    assert tuple(hero.position) == (1, 0.5, 2)
    owner.step()
    assert (hero.grounded, hero.position.y) == (True, 0)


@pytest.mark.parametrize("speed", [5, 90, 2000])
def test_nothing_thin_is_passed_through_at_any_speed(owner, world, hero, speed):
    world.spawn("plane", (5, 0, 0), rotation=(0, 0, math.pi / 2), scale=40, body="static")
    world.spawn("plane", (0, 6, 0), scale=40, body="static")
    hero.knock_back((speed * 8, speed * 4, 0))
    trail = run(owner, hero, (0, 0), 90)
    assert (trail[:, 0].max(), trail[:, 1].max() <= 4.202, trail[-1, 1]) == (pytest.approx(4.6), True, 0)


@pytest.mark.parametrize("size", [0.05, 1, 8])
def test_a_body_of_any_size_is_stopped_by_a_wall_far_from_the_origin(owner, size):
    owner.map.use(Level.flat(4000, [block(1900, 1800, 1901, 2000, height=size * 2)]))
    hero = owner.character.spawn(None, (1900 - 2 * size, 0, 1900), radius=0.4 * size, height=1.8 * size)
    assert tuple(run(owner, hero, (6 * size, 0), 60)[-1]) == near(1900 - 0.4 * size, 0, 1900)


def test_a_box_of_no_width_is_a_fence(owner):
    owner.map.use(Level.flat(20, [MapObject(Shape.box((2, 0), (0, 8)), solid=True)]))
    assert run(owner, owner.character.spawn(None), (9, 0), 30)[-1, 0] == pytest.approx(1.6, abs=1e-4)
    assert owner.map.raycast((0, 1, 0), (1, 0, 0)).distance == pytest.approx(2, abs=1e-3)


def test_a_game_can_allow_a_double_jump(owner, hero):
    hero.body.air_jumps = 1
    for _ in range(2):
        assert hero.jump(6)
        owner.step(15)
        assert (hero.jump(6), hero.jump(6)) == (True, False)
        assert run(owner, hero, (0, 0), 60)[:, 1].max() == pytest.approx(1.5, abs=0.01)


def test_a_collision_layer_lets_it_through(owner, world, hero):
    box(world, (2, 1, 0), (1, 2, 4), layer="gate")
    hero.layer = "ghost"
    assert run(owner, hero, (4, 0), 40)[-1, 0] == pytest.approx(1.1)
    world.set_collides("ghost", "gate", False)
    assert run(owner, hero, (4, 0), 40)[-1, 0] > 3


# Things that move


@pytest.mark.parametrize("velocity", [(3, 0, 1), (0, 4, 0), (0, -6, 0), (40, 0, 0)])
@pytest.mark.parametrize("mover", ["velocity", "kinematic", "static"])
def test_it_rides_a_platform_without_lag(owner, world, hero, velocity, mover):
    lift = box(world, (0, 20, 0), (3, 0.4, 3), "static" if mover == "static" else "kinematic")
    hero.teleport((0.5, 20.2, 0))
    if mover == "velocity":
        lift.velocity = velocity
    for _ in range(40):
        if mover != "velocity":
            lift.position += glm.vec3(velocity) / 60
        owner.step()
        assert (*(hero.position - lift.position), hero.grounded, *hero.velocity) == near(0.5, 0.2, 0, True, 0, 0, 0)
    owner.loop.draw(0.5)
    assert owner.draw.models[0].transform[3].xyz.to_list() == pytest.approx(
        hero.position - glm.vec3(velocity) / 120, abs=1e-3
    )


def test_a_turning_platform_turns_its_rider(owner, world, hero):
    box(world, (0, 2, 0), (8, 0.4, 8), "kinematic", angular_velocity=(0, math.pi / 2, 0))
    hero.teleport((0, 3), yaw=0)
    owner.step(60)
    assert (*hero.position, hero.yaw, *hero.forward) == near(3, 2.2, 0, math.pi / 2, 1, 0, 0)


def test_a_jump_on_a_train_lands_where_it_began(owner, world, hero):
    train = box(world, (0, 2, 0), (4, 0.4, 4), "kinematic", velocity=(10, 0, 0))
    hero.teleport((0, 0))
    owner.step(5)
    assert hero.jump()
    owner.step(60)
    assert tuple(hero.position - train.position) == near(0, 0.2, 0, tolerance=0.01)


def test_a_wall_scrapes_a_rider_off(owner, world, hero):
    box(world, (0, 1, 0), (2, 0.2, 2), "kinematic", velocity=(3, 0, 0))
    box(world, (3, 3, 0), (0.1, 3, 8))
    hero.teleport((0, 0))
    owner.step(150)
    assert tuple(hero.position) == near(2.55, 0, 0)


def test_a_released_platform_drops_its_rider_even_if_its_row_is_used_again(owner, world, hero):
    lift = box(world, (0, 2, 0), (2, 0.2, 2), "kinematic")
    hero.teleport((0, 0))
    lift.release()
    box(world, (15, 9, 0), (2, 0.2, 2), "kinematic")
    owner.step(40)
    assert tuple(hero.position) == (0, 0, 0)


def test_a_moving_wall_pushes_it_and_never_through_a_static_one(owner, world, hero):
    press = box(world, (-2, 1.5, 0), (1, 3, 3), "kinematic", velocity=(2, 0, 0))
    box(world, (2, 10, 0), (0.1, 20, 40))
    owner.step(60)
    assert hero.position.x == pytest.approx(press.x + 0.9, abs=1e-3)
    assert run(owner, hero, (0, 0), 60)[:, 0].max() < 1.56
    assert abs(hero.position.z) > 1.89  # it was squeezed out at the side


def test_one_who_stands_up_under_a_low_ceiling_does_not_pass_through_it(owner, world, hero):
    hero.body.height = 1
    box(world, (0, 1.4, 0), (30, 0.2, 30))
    hero.body.height = 1.8
    owner.step(2)
    assert tuple(hero.position) == (0, 0, 0)
    hero.body.height = 1
    assert run(owner, hero, (4, 0), 30)[-1, 0] > 1.5


def test_it_leaves_a_solid_that_appears_around_it(owner, world, hero):
    box(world, (0.5, 10, 0), (5, 20, 9))
    owner.step(2)
    assert -2.7 < hero.position.x <= -2.4
    box(world, (0, 0, 0), (100, 100, 100))
    owner.step(2)
    assert (hero.position.y, hero.grounded) == (50, True)


@pytest.mark.parametrize(("mass", "is_moved"), [(1, True), (30, True), (500, False)])
def test_it_pushes_a_body_as_far_as_its_strength_allows(owner, world, hero, mass, is_moved):
    crate = box(world, (2, 0.5, 0), 1, "dynamic", mass=mass)
    run(owner, hero, (3, 0), 120)
    assert crate.x > 5 if is_moved else crate.x == pytest.approx(2, abs=0.02)
    assert (crate.x - hero.x, hero.y) == near(0.9, 0, tolerance=0.15)


def test_it_stands_on_a_dynamic_body_and_kicks_a_small_one(owner, world, hero):
    crate, ball = box(world, (0, 0.5, 5), 1, "dynamic"), world.spawn("sphere", (2, 0.11, 0), scale=0.22, body="dynamic")
    assert run(owner, hero, (4, 0), 45)[:, 1].max() == 0
    assert ball.x > hero.x
    hero.teleport((0, 2, 5))
    owner.step(120)
    assert (*hero.position, *crate.position) == near(0, 1, 5, 0, 0.5, 5, tolerance=0.02)
    assert hero.floor is crate


# As an entity


def test_rays_triggers_and_bodies_find_it(owner, world, hero):
    hero.scale = 3  # the model's, not the capsule's
    hit = world.raycast((-5, 1, 0), (1, 0, 0))
    assert (isinstance(hero, Entity), hit.character, hit.distance) == (True, hero, pytest.approx(4.6, abs=1e-3))
    assert owner.map.raycast((-5, 1, 0), (1, 0, 0)) is None
    hero.body.radius = 0.8
    assert world.raycast((-5, 0.9, 0), (1, 0, 0)).distance == pytest.approx(4.2, abs=1e-3)

    touched = []
    box(world, (4, 1, 0), (0.05, 2, 2), "trigger").on_touch(touched.append)
    run(owner, hero, (8, 0), 50)
    assert touched == [hero]


def test_its_place_and_heading_can_be_assigned(owner, world, hero):
    hero.x, hero.yaw = 0.5, 1.0
    assert hero.jump()
    hero.z = 7
    hero.look_at((0.5, 9, 0))
    owner.step(60)
    assert (*hero.position, *hero.forward) == near(0.5, 0, 7, 0, 0, -1)
    hero.velocity = (0, 12, 0)
    assert run(owner, hero, (0, 0), 60)[:, 1].max() == pytest.approx(3)
    for name, value in (("pitch", 1), ("mass", 5), ("body", "dynamic")):
        with pytest.raises(AttributeError, match=name):
            setattr(hero, name, value)
    for name, value in (("radius", 0), ("max_slope", 45), ("step_height", -1)):
        with pytest.raises(ValueError, match=name):
            setattr(hero.body, name, value)


def test_it_carries_children_and_can_sit_in_a_vehicle(owner, world, hero):
    hat = world.spawn("cone", (0, 0.5, 0), parent=hero.find("hand"))
    hero.play("reach", fade=0)
    owner.step(30)
    assert tuple(hat.world_position) == near(0, 1.5, 0.5)

    cart = box(world, (0, 5, 0), 2, "kinematic", velocity=(6, 0, 0))
    hero.reparent(cart)
    run(owner, hero, (0, 9), 30)
    hero.reparent(None)
    assert (*hero.position, *hat.world_position.xy) == near(3, 0, 0, 3, 1.5)
    assert run(owner, hero, (0, 4), 30)[-1, 2] > 1.5
    hero.release()
    with pytest.raises(FreedError):
        _ = hat.position


def test_many_that_play_one_clip_are_drawn_as_each_alone_would_be(owner, world):
    crowd = [owner.character.spawn("figure.glb", (2 * n, 0), yaw=n) for n in range(6)]
    hats = [world.spawn(None, parent=each.find("hand")) for each in crowd]
    for number, each in enumerate(crowd):
        each.attach("figure.glb", "hand")
        each.play("reach")
        each.animation_speed, each.tint = 0.3 * number, (1, 0.1 * number, 1)
    crowd[2].flash(1)
    owner.step(29)
    owner.frame()
    bodies, held = owner.draw.model_batches
    hands = np.array([each.socket("hand")[3].xyz for each in crowd])
    assert bodies.poses.translations[:, 1, 2] == pytest.approx(0.15 * np.arange(6), abs=1e-5)
    assert bodies.rows[:, 12].tolist() == [0, 2, 4, 6, 8, 10]
    assert held.rows[:, 12:15] == pytest.approx(hands, abs=1e-5)
    assert np.array([hat.world_position for hat in hats]) == pytest.approx(hands, abs=1e-5)
    assert (*bodies.rows[2, 16:], *held.rows[2, 16:]) == near(*(1, 0.2, 1, 1, 0.5) * 2)


def test_a_sword_does_not_reach_through_a_wall_but_does_over_a_fence(owner):
    owner.map.use(level(block(0, 9.95, 10, 10.05), block(10, 9.95, 20, 10.05, height=1)))
    hits = []
    owner.character.on_hit(lambda hit: hits.append(hit.victim.x))
    for x in (5, 15):
        owner.character.spawn(None, (x, 10.6))
        swing = owner.character.spawn(None, (x, 9.4)).strike()
        assert swing.overlaps([(x, 10.6)]).tolist() == [x == 15]
    owner.step(30)
    assert hits == [15]


def test_a_solid_model_blocks_with_no_outline_given(owner):
    statue = MapObject(Shape.point((0, 3)), model="builtin/box.glb", scale=3, solid=True)
    owner.map.use(Level.flat(30, [statue]))
    hero = owner.character.spawn(None, (0, 0))
    assert run(owner, hero, (0, 4), 60)[-1, 2] == pytest.approx(1.1)
    owner.map.remove(statue)
    assert run(owner, hero, (0, 4), 60)[-1, 2] > 4


# Scenes


def test_a_map_and_a_hero_from_before_any_scene_serve_every_scene(owner):
    owner.map.use(level(block(6, 0, 7, 20)))
    hero = owner.character.spawn(None, (5, 5))
    guest = enter(owner, lambda: owner.character.spawn(None, (5, 9)))
    for walker in (hero, guest):
        assert run(owner, walker, (4, 0), 30)[-1, 0] == pytest.approx(5.6)
    enter(owner, lambda: owner.map.use(level(block(9, 0, 10, 20))))
    assert run(owner, hero, (4, 0), 60)[-1, 0] == pytest.approx(8.6)
    hero.teleport((5, 5))
    leave(owner)
    assert run(owner, hero, (4, 0), 30)[-1, 0] == pytest.approx(5.6)


def test_an_overlay_s_character_walks_on_the_map_beneath_and_leaves_with_the_overlay(owner):
    enter(owner, lambda: owner.map.use(level(block(6, 0, 7, 20))))
    guest = enter(owner, lambda: owner.character.spawn("figure.glb", (5, 5)), overlay=True, pauses=False)
    assert run(owner, guest, (4, 0), 30)[-1, 0] == pytest.approx(5.6)
    leave(owner)
    owner.frame()
    assert (list(owner.character), owner.draw.models) == ([], [])


def test_clearing_the_map_keeps_the_characters(owner):
    owner.map.use(level(ground=lambda x, z: 0 * x + 3))
    hero = owner.character.spawn(None, (5, 5))
    owner.map.clear()
    owner.step(60)
    assert tuple(hero.position) == (5, 0, 5)


@pytest.mark.slow
def test_walking_on_a_terrain_needs_no_rapier():
    program = """
import sys, engine
owner = engine.cResourceMgr.instance(headless=True, driver="null")
owner.map.use(engine.Level.flat(20))
owner.camera.follow(owner.character.spawn(None))
owner.step(3)
assert "rapier3d" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
