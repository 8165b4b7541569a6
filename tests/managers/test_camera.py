import math
from types import SimpleNamespace

import numpy as np
import pytest
from pyglm import glm

from engine import Level, MapObject, MobKind, Shape, Terrain
from engine.platform.events import Resized
from tests.managers.playground import block, level, near, solid
from tests.support import enter, leave


@pytest.fixture
def camera(owner):
    return owner.camera


def drawn_position(owner, alpha=1.0):
    owner._loop.draw(alpha)
    return tuple(owner.draw.view.position)


def test_follow_starts_behind_its_target_and_looks_at_it(camera):
    camera.follow(SimpleNamespace(position=(10, 0, 5), yaw=math.pi / 2), 5, height=1, pitch=math.asin(0.6))
    assert tuple(camera.position) == near(6, 4, 5)
    assert (*camera.forward, *camera.right) == near(0.8, -0.6, 0, 0, 0, -1)
    assert tuple(camera.to_screen((10, 1, 5))) == near(320, 180)


def test_follow_trails_smoothly_and_jumps_with_a_teleport(owner, camera):
    target, xs = SimpleNamespace(position=(0, 0, 0)), []
    camera.follow(target, smoothing=0.2)
    target.position = (3, 0, 0)
    for _ in range(120):
        owner.step()
        xs.append(camera.position.x)
    assert xs == sorted(xs)
    assert (xs[11], xs[-1]) == near(3 * (1 - 1 / math.e), 3, tolerance=0.06)

    target.position = (80, 0, 0)
    owner.step()
    assert drawn_position(owner, alpha=0)[0] == pytest.approx(80)


def test_drawing_is_between_the_last_two_steps(owner, camera):
    place = [0, 0, 0]
    camera.first_person(place, height=2)
    place[0] = 1
    owner.step()
    assert drawn_position(owner, alpha=0.25) == near(0.25, 2, 0)


def test_only_a_chasing_camera_swings_in_behind(owner, camera):
    for chase, expected in ((None, 3.0), (0.1, -3.0)):
        target = SimpleNamespace(position=(0, 0, 0), yaw=3.0)
        camera.follow(target, chase=chase)
        target.yaw = -3.0
        owner.step(3)
        assert math.cos(camera.yaw) < -0.98  # the short way round
        owner.step(90)
        assert camera.yaw == pytest.approx(expected, abs=0.01)


def test_the_player_turns_and_zooms_within_limits(owner, camera):
    camera.follow((0, 20, 0), 10, height=0, pitch=0, pitch_range=(0, 1), zoom_range=(0.5, 2))
    camera.turn(math.pi / 2, -5)
    camera.zoom(0.1)
    owner.step(240)
    assert tuple(camera.position) == near(-5, 20, 0)
    assert (*camera.relative(0, 1), *camera.relative(1, 0)) == near(1, 0, 0, -1)


def test_an_orbit_can_look_straight_down(camera):
    camera.orbit((0, 0, 0), 10, pitch=math.pi / 2)
    right, above = camera.to_screen((1, 0, 0)), camera.to_screen((0, 0, 1))
    assert (right.x > 320, right.y, above.x, above.y < 180) == (True, pytest.approx(180), pytest.approx(320), True)


def test_a_fixed_camera_watches_a_moving_thing(owner, camera):
    car = [0, 2, 10]
    camera.fixed((0, 2, 0), lambda: car)
    car[:] = 5, 2, 0
    camera.turn(1, 1)
    owner.step()
    assert (*camera.position, *camera.forward) == near(0, 2, 0, 1, 0, 0)


def test_a_blend_eases_from_shot_to_shot(owner, camera):
    camera.fixed((0, 2, 0), (0, 2, 10))
    camera.fixed((8, 2, 0), (18, 2, 0), blend=1)
    owner.step(1)
    assert camera.position.x < 0.01
    owner.step(29)
    assert (camera.position.x, camera.yaw) == near(4, math.pi / 4)
    owner.step(30)
    assert (camera.position.x, camera.yaw) == near(8, math.pi / 2)


def test_shake_moves_the_picture_but_not_the_aim_and_dies_away(owner, camera):
    camera.fixed((0, 5, 0), (0, 5, 10))
    camera.shake(0.5, seconds=0.5)
    offsets = []
    for _ in range(31):
        owner.step()
        offsets.append(math.dist(drawn_position(owner), (0, 5, 0)))
        assert tuple(camera.position) == (0, 5, 0)
    assert 0.2 < max(offsets[:10]) <= 0.5
    assert (max(offsets[20:]) < 0.06, offsets[-1]) == (True, 0)


def test_a_wall_pulls_the_camera_in_at_once_and_lets_it_out_gently(owner, camera):
    wall = block(0, 6, 20, 7)
    owner.map.use(level(solid(Shape.circle((10, 9), 0.3), blocks_camera=False)))
    camera.follow((10, 10), 8, pitch=0)
    assert camera.position.z == pytest.approx(2)
    owner.map.add(wall)
    owner.step()
    assert camera.position.z == pytest.approx(7.3)
    owner.map.remove(wall)
    owner.step()
    assert 6.9 < camera.position.z < 7.3
    owner.step(240)
    assert camera.position.z == pytest.approx(2, abs=0.01)


def test_the_camera_is_never_inside_the_ground_or_a_wall(owner, camera):
    random = np.random.default_rng(0)
    owner.map.use(level(ground=lambda x, z: np.sin(x) + np.cos(z * 0.6) * 2, walls=random.random((10, 10)) < 0.35))
    hero = owner.character.spawn(None, (10, 10))
    rigs = [
        lambda: camera.follow(hero, 6, pitch=0.1, blend=0.4),
        lambda: camera.first_person(hero, blend=0.4),
        lambda: camera.orbit(random.uniform(0, 20, 2), blend=0.4),
        lambda: camera.fixed(random.uniform((0, -2, 0), (20, 1, 20)), hero, blend=0.4),
    ]
    for step in range(480):
        if step % 40 == 0:
            rigs[step // 40 % 4]()
            camera.shake(0.6)
            velocity, turn = random.uniform(-6, 6, 2), random.uniform(-0.1, 0.1, 2)
        hero.move(velocity)
        camera.turn(*turn)
        owner.step()
        for x, y, z in (camera.position, drawn_position(owner)):
            assert y > owner.map.floor(x, z, radius=0.15) + 0.25


@pytest.mark.parametrize("lens", [lambda camera: camera.perspective(1.0), lambda camera: camera.orthographic(12)])
def test_rays_and_screen_positions_agree_with_the_drawn_view(owner, camera, lens):
    camera.fixed((3, 20, -4), (5, 0, 6))
    lens(camera)
    owner.frame()
    for pixel in ((0, 0), (500, 20), (640, 360)):
        point = camera.pick(pixel).point
        assert (point.y, *camera.to_screen(point)) == near(0, *pixel, tolerance=0.01)
        clip = owner.draw.view.projection * owner.draw.view.view * glm.vec4(point, 1)
        assert (clip.x / clip.w, clip.y / clip.w) == near(pixel[0] / 320 - 1, 1 - pixel[1] / 180)
    assert camera.to_screen((3, 40, -10)) is None


def test_the_frustum_holds_what_is_on_the_screen(camera):
    camera.fixed((0, 50, 0), (0, 50, 1))
    camera.perspective(math.pi / 2, near=1, far=20)
    points = [(0, 59.9, 10), (0, 60.1, 10), (17.7, 50, 10), (-17.9, 50, 10), (0, 50, 0.9), (0, 50, 20.1)]
    assert camera.sees(points).tolist() == [True, False, True, False, False, False]
    assert camera.sees(points, radius=0.2).all()
    assert tuple(camera.frustum[5]) == near(0, 0, -1, 20)


def test_any_size_of_window_will_do(owner, camera):
    camera.fixed((0, 5, 0), (0, 5, 1))
    for size, kept in (((100, 400), (100, 400)), ((0, 0), (100, 400)), ((1, 1), (1, 1)), ((300, 0), (1, 1))):
        owner._loop.deliver([Resized(size)])
        owner.frame()
        assert (camera.size, tuple(camera.to_screen((0, 5, 9)))) == (kept, near(kept[0] / 2, kept[1] / 2))
        assert np.isfinite(np.array(owner.draw.view.projection)).all()


def test_a_bad_lens_is_refused(camera):
    with pytest.raises(ValueError, match="radians"):
        camera.perspective(60)
    with pytest.raises(ValueError, match="near is 0"):
        camera.orthographic(10, near=0)


def test_a_scenes_rig_and_lens_leave_with_it(owner, camera):
    enter(owner, lambda: camera.orbit((0, 5, 0), 4, pitch=0))
    camera.turn(1)
    owner.step()
    before = camera.view
    enter(owner, lambda: (camera.fixed((9, 9, 9), (0, 0, 0)), camera.orthographic(5)))
    assert tuple(camera.position) == (9, 9, 9)
    leave(owner)
    assert camera.view == before


def test_the_camera_stays_when_its_target_is_released(owner, camera):
    hero = owner.character.spawn(None, (4, 4))
    camera.follow(hero, chase=0.1)
    before = camera.position
    hero.release()
    owner.step(5)
    assert camera.position == before


def test_the_hash_covers_the_aim(owner, camera):
    camera.follow((0, 0))
    before = owner.state_hash()
    camera.turn(0.1)
    assert owner.state_hash() != before


def test_a_mob_that_is_removed_leaves_its_trigger_and_the_camera_stays(owner):
    owner.map.use(level(MapObject(Shape.circle((10, 10), 5), "base", "trigger")))
    owner.mob.define([MobKind("creep")])
    creep, left = owner.mob.get(owner.mob.spawn("creep", (10, 10))[0]), []
    owner.camera.follow(creep, smoothing=0)
    owner.map.watch(creep, on_leave=left.append)
    owner.step()
    before = owner.camera.position
    owner.mob.despawn([creep.id])
    owner.step(3)
    assert [trigger.name for trigger in left] == ["base"]
    assert glm.distance(owner.camera.position, before) < 0.05


def test_a_point_on_the_ground_has_a_pixel_and_a_picked_point_can_be_asked_about(owner, camera):
    owner.map.use(Level(Terrain(np.full((2, 2), 3.0), (20, 20))))
    camera.orbit((10, 10), 10, pitch=1)
    point = camera.pick(camera.to_screen((12, 9))).point
    assert tuple(point) == near(12, 3, 9, tolerance=0.01)
    assert owner.map.is_open(point).tolist() == [True]


@pytest.mark.parametrize(
    "call",
    [
        lambda camera: camera.turn(math.nan),
        lambda camera: camera.zoom(math.inf),
        lambda camera: camera.shake(math.nan),
        lambda camera: camera.follow((0, 0), math.nan),
        lambda camera: camera.follow((0, 0), pitch_range=(0, math.nan)),
        lambda camera: camera.orbit((0, 0), yaw=math.inf),
        lambda camera: camera.first_person((0, 0), height=math.nan),
        lambda camera: camera.fixed((0, 0), (1, 1), blend=math.inf),
        lambda camera: camera.perspective(far=math.inf),
        lambda camera: camera.orthographic(math.inf),
    ],
)
def test_a_number_that_is_not_finite_changes_nothing(owner, camera, call):
    before = camera.view
    with pytest.raises(ValueError, match="finite"):
        call(camera)
    owner.step()
    assert camera.view == before


def test_a_hidden_scene_finds_its_rig_as_it_left_it(owner, camera):
    enter(owner, lambda: camera.orbit((0, 5, 0), 4))
    before = camera.view
    enter(owner, lambda: (camera.turn(1), camera.zoom(2)))
    leave(owner)
    assert camera.view == before
    enter(owner, lambda: camera.turn(1), overlay=True)
    assert camera.yaw == 1


def test_a_fixed_camera_looks_at_its_target_wherever_it_ends_up(owner, camera):
    camera.fixed((0, -5, -5), (0, -5, 0))
    owner.step(5)
    assert (camera.position.y, *camera.to_screen((0, -5, 0))) == near(0.3, 320, 180)


def test_an_orbit_keeps_its_centre_in_the_middle_even_on_the_ground(owner, camera):
    camera.orbit((0, 0, 0), 10, pitch=0.5)
    assert (camera.pitch, *camera.to_screen((0, 0, 0))) == near(0.5, 320, 180)
    owner.world.spawn("box", (0, 0, -5), scale=(9, 20, 1), body="static")
    owner.step()
    assert (camera.position.z, *camera.to_screen((0, 0, 0))) == near(-4.2, 320, 180, tolerance=0.01)


@pytest.mark.parametrize("body", ["static", "kinematic", "dynamic"])
def test_the_camera_avoids_any_body_but_its_target_s(owner, camera, body):
    car = owner.world.spawn("box", (0, 2, 0), scale=3, body="kinematic")
    owner.world.spawn("box", (0, 0, -0.7), parent=car, collider="box", scale=0.3)
    owner.world.spawn("box", (0, 2, -7), scale=(4, 4, 2), body=body)
    owner.world.spawn("box", (0, 2, -4), body="trigger")
    owner.character.spawn(None, (0, -3), height=4)
    camera.follow(car, 9, height=0, pitch=0)
    assert tuple(camera.position) == near(0, 2, -5.7)


def test_a_roll_tilts_the_picture_and_its_rays(owner, camera):
    camera.fixed((0, 5, 0), (0, 5, 10))
    camera.roll = math.pi / 2
    assert (*camera.right, *camera.up) == near(0, 1, 0, -1, 0, 0)
    owner.frame()
    x, y = camera.to_screen((0, 6, 10))
    assert (x > 330, y, camera.roll) == (True, pytest.approx(180), math.pi / 2)
    assert tuple(camera.ray((x, y)).direction) == near(*glm.normalize(glm.vec3(0, 1, 10)))
    assert np.array(owner.draw.view.view) == pytest.approx(np.array(camera.view.view), abs=1e-5)


def test_an_attached_camera_follows_a_loop_and_outlives_its_entity(owner, camera):
    plane = owner.world.spawn("box", (0, 50, 0), body="kinematic", angular_velocity=(4, 0, 0))
    camera.attach(plane, (0, 1, -3))
    for _ in range(95):
        before = plane.up
        owner.step()
        assert (*camera.position, *camera.up) == near(*plane.to_world((0, 1, -3)), *plane.up)
        owner.loop.draw(0.5)
        assert tuple(glm.row(owner.draw.view.view, 1).xyz) == near(*glm.normalize(before + plane.up))
    before = camera.position
    plane.release()
    owner.step()
    assert camera.position == before


def test_in_first_person_only_the_hero_s_shadow_and_what_he_holds_are_drawn(owner, camera):
    hero = owner.character.spawn("figure.glb")
    hero.attach("figure.glb", "hand")
    for rig, hidden in ((camera.first_person, [1, 0]), (camera.follow, [0, 0])):
        rig(hero)
        owner.frame()
        assert [(model.hidden_from, model.shadow) for model in owner.draw.models] == [(each, True) for each in hidden]


def test_a_first_person_camera_above_the_capsule_is_still_inside_the_model(owner, camera):
    camera.first_person(owner.character.spawn("builtin/robot.glb", scale=3), height=4)
    owner.frame()
    assert owner.draw.models[0].hidden_from == 1


def test_pick_says_what_it_hit(owner, camera):
    owner.map.use(Level.flat(40, [MapObject(Shape.point((-4, 0)), model="builtin/box.glb", scale=2)]))
    hero, crate = owner.character.spawn(None), owner.world.spawn("box", (4, 1, 0))
    camera.fixed((0, 3, -10), (0, 1, 0))
    hits = [camera.pick(camera.to_screen(point)) for point in ((0, 1, 0), (4, 1, 0), (2, 0, -3), (-4, 1, 0))]
    assert (hits[0].character, hits[1].entity, hits[2].entity) == (hero, crate, None)
    assert hits[3].point.z == pytest.approx(-1)


def eye_heights(owner, hero, steps):
    heights = []
    for _ in range(steps):
        hero.move((0, 4))
        owner.step()
        heights.append(owner.camera.position.y)
    return np.array(heights)


def test_in_first_person_the_eye_glides_up_a_step_but_follows_a_jump_and_a_teleport_at_once(owner, camera):
    owner.world.spawn("box", (0, 0.15, 12), scale=(4, 0.3, 20), body="static")
    camera.first_person(hero := owner.character.spawn(None, (0, 0)), height=1.6)
    heights = eye_heights(owner, hero, 120)
    assert 0 < np.diff(heights).max() < 0.07
    assert (heights[0], heights[-1]) == near(1.6, 1.9)
    hero.jump()
    assert eye_heights(owner, hero, 5)[-1] == pytest.approx(hero.y + 1.6, abs=1e-3)
    hero.teleport((5, 0))
    owner.step()
    assert camera.position.y == pytest.approx(1.6, abs=1e-3)


def test_head_bob_dips_at_each_stride_and_stops_with_the_walk(owner, camera):
    camera.first_person(hero := owner.character.spawn(None, (0, 0)), height=1.6, bob=0.05)
    heights = eye_heights(owner, hero, 150)[30:]
    assert (heights.min(), heights.max()) == near(1.55, 1.6, tolerance=0.004)
    assert np.count_nonzero(np.diff(heights < 1.57)) == 8
    owner.step(60)
    assert camera.position.y == pytest.approx(1.6, abs=1e-3)


@pytest.fixture
def jumper(owner, camera):
    hero = owner.character.spawn(None, (0, 0))
    camera.follow(hero, 8, pitch=0.3, dead_zone=2)
    return hero


def rises(owner, steps):
    start, heights = owner.camera.position.y, []
    for _ in range(steps):
        owner.step()
        heights.append(owner.camera.position.y - start)
    return heights


def test_a_jump_within_the_dead_zone_leaves_the_camera_still(owner, jumper):
    jumper.jump(9)
    assert max(map(abs, rises(owner, 90))) < 1e-4


def test_the_camera_follows_the_rest_of_a_higher_jump(owner, jumper):
    jumper.jump(24)  # 12 m
    heights = rises(owner, 240)
    assert (max(heights), heights[-1]) == near(10, 0, tolerance=0.3)


def test_the_camera_rises_smoothly_to_the_floor_that_a_jump_ends_on(owner, jumper):
    jumper.jump(9)
    owner.step(22)
    owner.world.spawn("box", (0, 1.4, 0), scale=(2, 0.2, 2), body="static")
    heights = rises(owner, 150)
    assert heights[-1] == pytest.approx(1.5, abs=0.01)
    assert 0 <= np.diff(heights).round(4).min() <= np.diff(heights).max() < 0.08
