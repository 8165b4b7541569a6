import math

import numpy as np
import pytest
from pyglm import glm

from engine import EngineError, FreedError, Model
from engine.world.bodies import Blocks
from engine.world.heightfield import HeightField
from engine.world.hits import Filter
from engine.world.solids import Hull, Terrain, TriangleMesh
from tests.managers.playground import near

DOWN = (0, -1, 0)


@pytest.mark.parametrize("collider", ["auto", "box", "sphere", "capsule", "hull", "mesh"])
def test_a_body_falls_to_the_endless_ground_and_sleeps(owner, world, collider):
    crate = world.spawn("box", (0, 3, 0), scale=2, body="dynamic", collider=collider)
    owner.step(240)
    assert (crate.y, crate.sleeping, crate.touching) == (pytest.approx(1, abs=0.01), True, [world.ground])


@pytest.mark.parametrize("model", ["box", "sphere", "capsule", "cylinder", "cone", "plane"])
@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 2, 1), (3, 1, 2), (-3, 1, 2)])
@pytest.mark.parametrize("collider", ["auto", "mesh"])
def test_a_collider_is_where_the_model_is_drawn_under_any_scale(space, model, scale, collider):
    parent = space.spawn(None, (1, 2, 3), rotation=(0.3, 0.6, 0), scale=scale)
    space.spawn(model, (0.5, 0, 0), rotation=(0, 0.7, 0.4), parent=parent, body="static", collider=collider)
    space.spawn(model, (0, 9, 0), rotation=(0.3, 0.6, 0), scale=scale, body="static", collider=collider)
    for entity in list(space)[1:]:
        centre = entity.to_world((0.01, 0, 0.02))
        for offset in np.random.default_rng(1).normal(size=(6, 3)):
            ray = centre + glm.normalize(glm.vec3(offset)) * 3.5, -offset
            solid, seen = space.raycast(*ray), space.pick(*ray)
            assert (solid.entity, seen.entity) == (entity, entity)
            assert abs(glm.dot(solid.point - seen.point, seen.normal)) < 0.04


def test_terrain_collides_where_it_is_drawn(world):
    heights, area = np.random.default_rng(2).uniform(0, 2, (5, 8)), (-3, 1, 11, 7)
    world.set_ground(Terrain(heights, area))
    xz = np.random.default_rng(3).uniform(area[:2], area[2:], (200, 2))
    hits = world.raycast_many(np.insert(xz, 1, 9, axis=1), DOWN)
    assert hits.points[:, 1] == pytest.approx(HeightField(heights, area).heights(xz), abs=1e-4)
    assert (hits[0].entity, world.raycast((20, 9, 0), DOWN)) == (None, None)


def test_a_floor_flush_with_the_ground_is_all_that_a_body_or_a_ray_meets(owner, world):
    ice, touched = world.spawn("box", (0, -0.5, 0), scale=(99, 1, 99), body="static", friction=0), []
    puck = world.spawn("box", (0, 0.6, 0), body="dynamic", velocity=(3, 0, 0))
    puck.on_touch(touched.append)
    owner.step(120)
    assert (touched, world.raycast((9, 5, 9), DOWN).entity) == ([ice], ice)
    assert puck.velocity.x == pytest.approx(3, abs=0.1)


def test_a_level_ray_passes_along_and_under_the_endless_ground(world):
    box = world.spawn("box", body="static")
    assert [world.raycast((0, y, -5), (0, 0, 1)).entity for y in (0, -0.2)] == [box, box]
    assert world.shapecast("sphere", (0, 0, -5), (0, 0, 1)).distance == pytest.approx(4, abs=0.01)
    assert world.raycast((3, 0, 0), DOWN).distance == 0


def test_mass_impulses_forces_and_damping(owner, space):
    kicked = space.spawn("box", body="dynamic", mass=5, scale=3)
    pushed = space.spawn("sphere", (0, 9, 0), body="dynamic", mass=2)
    damped = space.spawn("box", (0, 19, 0), body="dynamic", damping=1, velocity=(1, 0, 0))
    kicked.apply_impulse((0, 0, 30))
    assert tuple(kicked.velocity) == near(0, 0, 6)
    kicked.mass = 10
    kicked.apply_impulse((0, 0, 30), at=(1, 0, 0))
    assert (kicked.velocity.z, kicked.angular_velocity.y) == near(9, -30 / 15)
    for _ in range(30):
        pushed.apply_force((8, 0, 0))
        owner.step()
    owner.step(30)
    assert (pushed.velocity.x, damped.velocity.x) == near(2, math.exp(-1), tolerance=0.01)


def test_bounce_gravity_scale_and_locked_axes(owner, world):
    ball = world.spawn("sphere", (0, 5.5, 0), body="dynamic", bounce=0.8)
    balloon = world.spawn("sphere", (5, 5, 0), body="dynamic", gravity_scale=-1)
    rail = world.spawn("box", (9, 5, 0), body="dynamic", locked=("y", "z", "pitch", "yaw", "roll"))
    rail.apply_impulse((1, 1, 1), at=(9, 6, 1))
    heights = [owner.step() or ball.y for _ in range(150)]
    assert max(heights[70:]) - 0.5 == pytest.approx(5 * 0.8**2, rel=0.1)
    assert balloon.y > 30
    assert (*rail.position, rail.rotation.w) == near(11.5, 5, 0, 1)


@pytest.mark.parametrize("wall", ["static", "kinematic", "dynamic"])
@pytest.mark.parametrize(("scale", "sinking"), [(1, 0), (8, 0), (1, 3)])
def test_nothing_fast_passes_through_a_thin_wall(owner, space, wall, scale, sinking):
    velocity = None if wall == "static" else (0, -sinking, 0)
    space.spawn("box", (10.3, 0, 0), scale=(0.02, 9, 9), body=wall, mass=1e5, velocity=velocity)
    bullet = space.spawn("sphere", scale=0.05, body="dynamic", velocity=(300, 0, 0))
    owner.time.scale = scale
    owner.step(20)
    assert bullet.x < 10.4


def test_bodies_follow_pause_time_scale_and_hit_stop(owner, space):
    ball = space.spawn("sphere", body="dynamic", velocity=(1, 0, 0))
    for scale in (0.25, 0, 4):
        owner.time.scale = scale
        owner.step(60)
    assert ball.x == pytest.approx(4.25, abs=1e-3)
    owner.time.scale = 1
    owner.time.hit_stop(0.5)
    owner.step(60)
    assert ball.x == pytest.approx(4.75, abs=0.02)


def test_a_kinematic_platform_carries_a_body_and_is_seen_at_once(owner, world):
    platform = world.spawn("box", (0, 2, 0), scale=(4, 0.2, 4), body="kinematic", friction=2)
    crate = world.spawn("box", (0, 2.6, 0), body="dynamic")
    owner.step(200)
    for _ in range(120):
        platform.position += (1 / 60, 1 / 120, 0)
        assert world.raycast((platform.x + 1.99, 9, 0), DOWN).entity is platform
        owner.step()
    assert tuple(crate.position) == near(2, 3.6, 0, tolerance=0.12)


@pytest.mark.parametrize("change", ["release", "move", "body", "shrink", "layer"])
def test_a_sleeping_body_falls_when_its_support_goes(owner, world, change):
    table = world.spawn("box", (0, 2, 0), body="static", layer="tables")
    cup = world.spawn("box", (0, 3, 0), body="dynamic")
    owner.step(200)
    assert cup.sleeping
    {
        "release": table.release,
        "move": lambda: setattr(table, "x", 9),
        "body": lambda: setattr(table, "body", None),
        "shrink": lambda: setattr(table, "scale", 0),
        "layer": lambda: world.set_collides("default", "tables", False),
    }[change]()
    owner.step(30)
    assert cup.y < 2.6


def test_children_with_colliders_are_parts_of_one_body(owner, world):
    table = world.spawn("box", (0, 3, 0), body="dynamic", mass=4)
    legs = [world.spawn("box", (x, -1, 0), parent=table, collider="box") for x in (-1, 1)]
    owner.step(200)
    assert (table.y, legs[0].world_position.y) == near(1.5, 0.5, tolerance=0.01)
    assert world.raycast((-5, 0.5, 0), (1, 0, 0)).entity is legs[0]
    assert (world.overlap("box", (0, 0.5, 0), size=3), world.raycast((-5, 0.5, 0), (1, 0, 0), ignore=table)) == (
        [table],
        None,
    )
    legs[0].apply_impulse((0, 4, 0))
    assert table.velocity.y == pytest.approx(1, abs=0.01)
    for leg in legs:
        leg.release()
    owner.step(200)
    assert table.y == pytest.approx(0.5, abs=0.01)


def test_a_dynamic_child_is_simulated_in_the_world(owner, world):
    room = world.spawn(None, (5, 1, 0), yaw=1, scale=(-2, 2, 2))
    crate = world.spawn("box", (1, 2, 0), parent=room, body="dynamic")
    rider = world.spawn("box", (3, -2.25, 0), parent=crate, scale=0.5, body="dynamic")
    start, riders = crate.world_position, rider.world_position
    owner.step(200)
    assert tuple(crate.world_position) == near(start.x, 1, start.z, tolerance=0.02)
    assert tuple(rider.world_position) == near(*riders, tolerance=0.02)


def test_a_body_changes_kind_and_keeps_its_velocity(owner, space):
    ball = space.spawn("sphere", velocity=(1, 0, 0))
    for kind in ("kinematic", "dynamic", "static", "dynamic", "kinematic"):
        ball.body = kind
        owner.step(60)
    assert ball.x == pytest.approx(2, abs=0.01)
    with pytest.raises(EngineError, match="'sphere' is kinematic, so it cannot be pushed"):
        ball.apply_impulse((1, 0, 0))


def test_flat_and_degenerate_models_are_safe_colliders(owner, world):
    corners = [(0, 0, 0), (0, 0, 1), (1, 0, 0)], [(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 0, 0)] * 3
    bodies = [
        world.spawn(Model.from_triangles(points), (3 * n, 1, 3 * m), body="dynamic", collider=collider, scale=scale)
        for n, points in enumerate(corners)
        for m, (collider, scale) in enumerate((c, s) for c in ("hull", "mesh", "box", "capsule") for s in (1, 0))
    ]
    owner.step(90)
    assert all(abs(body.y) < 0.6 for body in bodies)
    with pytest.raises(ValueError, match="from 0 to 2"):
        TriangleMesh(corners[0], [(0, 1, 3)])
    with pytest.raises(ValueError, match="finite"):
        Hull([(0, math.nan, 0)])


def test_touches_come_singly_and_in_a_batch(owner, world):
    table, events = world.spawn("box", (0, 1, 0), body="static"), []
    ball = world.spawn("sphere", (0, 3, 0), body="dynamic", mass=2)
    ball.on_touch(lambda other: events.append((other, ball.contact(other), world.touches)))
    table.on_leave(events.append)
    owner.step(60)
    ((other, contact, touches),) = events
    assert (other, touches) == (table, [(table, ball, True)])
    assert (*contact.point, *contact.normal) == near(0, 1.5, 0, 0, 1, 0, tolerance=0.03)
    assert contact.impulse == pytest.approx(2 * math.sqrt(2 * 9.81), rel=0.3)
    ball.friction = 1  # this makes its collider again
    owner.step(5)
    ball.velocity = 0, 9, 0
    owner.step(5)
    assert (events[1:], ball.touching, ball.contact(table)) == ([ball], [], None)


@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
@pytest.mark.parametrize(("speed", "scale"), [(5, 1), (30, 1), (200, 1), (5, 8), (30, 4)])
def test_a_fast_body_sets_off_every_thin_trigger_once(owner, space, kind, speed, scale):
    owner.time.scale = scale
    gates, entered, left = space.spawn_many(None, [(3 + 1.37 * n, 0, 0) for n in range(8)], body="trigger"), [], []
    gates.scales = 0.05, 4, 4
    car = space.spawn("box", scale=0.2, body=kind, velocity=(speed, 0, 0))
    gates.on_touch(lambda gate, other: entered.append((gate, other)))
    car.on_leave(left.append)
    owner.step(3 + 900 // speed)
    assert (entered, left) == ([(gate, car) for gate in gates], list(gates))
    car.velocity = 0, 0, 0
    car.teleport((0, 0, 0))
    owner.step(3)
    assert len(entered) == 8


def test_a_trigger_ignores_what_is_static_and_other_triggers(owner, world):
    world.spawn("box", body="static")
    coins = world.spawn_many("sphere", [(0, 0, 0), (0.1, 0, 0)], body="trigger")
    owner.step(3)
    assert (coins[0].touching, world.raycast((0.1, 5, 0), DOWN, triggers=True).distance) == ([], 4.5)
    with pytest.raises(EngineError, match="has no body, so nothing can touch it"):
        world.spawn("box").on_touch(print)


def test_a_callback_may_release_and_spawn(owner, world):
    balls, seen = world.spawn_many("sphere", [(0, 2, 0), (0.9, 2, 0), (0.45, 2.7, 0)], body="dynamic"), []

    def pop(ball, other):
        seen.append(ball)
        ball.release()
        other.release()
        world.spawn("box", (9, 9, 9))

    balls.on_touch(pop)
    owner.step(90)
    assert (len(seen), len(balls), world.ground.name) == (2, 0, "ground")


def test_casts_and_overlaps_say_what_they_hit(space):
    near_box = space.spawn("box", (0, 0, 5), body="static", layer="glass")
    far_box = space.spawn("box", (0, 0, 9), collider="box")
    hit = space.raycast((0, 0, 0), (0, 0, 7))
    assert (hit.entity, hit.character, hit.mob) == (near_box, None, None)
    assert (*hit.point, *hit.normal, hit.distance) == near(0, 0, 4.5, 0, 0, -1, 4.5)
    assert space.raycast((0, 0, 0), (0, 0, 1), 4) is None
    assert space.raycast((0, 0, 0), (0, 0, 1), math.inf, layers="default").entity is far_box
    assert space.raycast((0, 0, 0), (0, 0, 1), ignore=[near_box, far_box]) is None
    assert space.raycast((0.9, 0, 0), (0, 0, 1), radius=0.5).entity is near_box
    plank = {"size": (4, 0.1, 0.1), "rotation": (0, math.pi / 2, 0)}
    assert space.shapecast("box", (0, 0, 0), (0, 0, 1), **plank).distance == pytest.approx(2.5, abs=0.01)
    assert space.overlap_many("box", [(0, 0, 7), (0, 0, 0)], **plank) == [[near_box, far_box], []]
    assert space.overlap("capsule", (0, 2, 9), size=(1, 3.2, 1)) == [far_box]
    hits = space.raycast_many((0, 0, 7), [(0, 0, 1), (0, 1, 0), (0, 0, -1), (0, 0, 0)])
    assert (hits.distances.tolist(), hits[2].entity, hits[1]) == ([1.5, math.inf, 1.5, math.inf], near_box, None)
    with pytest.raises(ValueError, match="origin must be finite"):
        space.raycast((math.nan, 0, 0), DOWN)
    with pytest.raises(ValueError, match="size"):
        space.overlap("sphere", (0, 0, 0), size=-1)


def test_a_hinge_swings_to_its_limit_and_obeys_its_motor(owner, space):
    door = space.spawn("box", (1, 0, 0), scale=(2, 3, 0.1), body="dynamic", mass=30)
    hinge = space.joint("hinge", door, anchor=(0, 0, 0), limits=(-1, 1))
    hinge.motor(0.5)
    owner.step(60)
    assert (hinge.position, door.yaw, glm.length(door.position)) == near(0.5, 0.5, 1, tolerance=0.02)
    owner.step(200)
    assert hinge.position == pytest.approx(1, abs=0.02)
    hinge.motor(target=-0.4)
    owner.step(60)
    assert hinge.position == pytest.approx(-0.4, abs=0.02)
    with pytest.raises(ValueError, match="radians"):
        hinge.limits = -90, 90
    door.release()
    owner.step()
    with pytest.raises(FreedError, match="hinge joint"):
        hinge.motor(1)


def test_sliders_balls_springs_and_fixed_joints(owner, world):
    def box(x, **options):
        return world.spawn("box", (x, 10, 0), body="dynamic", **options)

    slider = world.joint("slider", box(0), axis=(0, -1, 0), limits=(0, 2))
    bob = box(5, damping=2)
    world.joint("ball", bob, anchor=(5, 10, 2))
    spring = world.joint("spring", box(10, mass=2), base_anchor=(10, 12, 0), stiffness=50, damping=10)
    post, sign = world.spawn("box", (15, 10, 0), body="kinematic", velocity=(0, 0, 0.2)), box(17)
    weld = world.joint("fixed", sign, post)
    owner.step(300)
    assert (slider.position, spring.position) == near(2, 2 + 2 * 9.81 / 50, tolerance=0.02)
    assert (*bob.position, *sign.position) == near(5, 8, 2, 17, 10, 1, tolerance=0.05)
    weld.release()
    owner.step(30)
    assert sign.y < 9
    with pytest.raises(EngineError, match="has no body"):
        world.joint("hinge", world.spawn("box"))


def make_car(world, mass=800):
    chassis = world.spawn("box", (0, 1, 0), scale=(1.8, 0.5, 4), body="dynamic", mass=mass)
    places = [(x, 0.5, z) for z in (1.4, -1.4) for x in (-1, 1)]
    wheels = world.spawn_many("cylinder", places, scale=(0.8, 0.3, 0.8), rotation=(0, 0, math.pi / 2))
    return world.vehicle(chassis, wheels), wheels


@pytest.mark.parametrize("mass", [1, 1500])
def test_a_vehicle_rests_drives_steers_and_brakes(owner, world, mass):
    car, wheels = make_car(world, mass)
    owner.step(200)
    assert (car.wheels_on_ground, car.chassis.y) == ((True,) * 4, pytest.approx(0.9 - 0.098, abs=0.02))
    assert wheels.world_positions[:, 1] == pytest.approx(0.4, abs=0.02)
    car.engine_force = 4 * mass
    owner.step(120)
    assert (car.speed, car.chassis.x) == near(8, 0, tolerance=0.3)
    car.engine_force, car.steering = 0, 0.3
    owner.step(60)
    assert car.chassis.yaw > 0.4
    assert car.chassis.up.y > 0.95
    car.brake_force = 8 * mass
    owner.step(90)
    assert abs(car.speed) < 0.1


def test_navigation_gets_outward_triangles_and_changed_boxes(world):
    bodies = world.bodies
    wall = world.spawn("box", (5, 1, 0), scale=(-2, 2, 2), body="static")
    cone = world.spawn("cone", (9, 1, 0), body="static")
    feed = bodies.watch(Blocks.PATHS, ["static"])
    assert bodies.within((3, -1, -1), (4.5, 1, 1), Blocks.PATHS).tolist() == [0, wall.hierarchy_row]
    for entity in (wall, cone, world.spawn("capsule", body="dynamic"), world.spawn("cylinder", body="dynamic")):
        a, b, c = bodies.triangles(entity.hierarchy_row, (0, 0, 0), (1, 1, 1)).transpose(1, 0, 2)
        assert ((np.cross(b - a, c - a) * (a - np.array(entity.position))).sum(axis=1) >= 0).all()
    assert len(feed.take()) == 0
    wall.z = 10
    assert feed.take().tolist() == [[[4, 0, -1], [6, 2, 1]], [[4, 0, 9], [6, 2, 11]]]
    wall.release()
    assert feed.take().tolist() == [[[4, 0, 9], [6, 2, 11]]]


def test_casts_alone_do_not_step_rapier_and_still_see_every_move(owner, world):
    lift = world.spawn("box", (0, 1, 0), body="kinematic", velocity=(0, 1, 0))
    world.configure(lift, blocks=Blocks.RAYS | Blocks.BODIES)
    for _ in range(60):
        owner.step()
        assert world.physics.cast_ray((0, 9, 0), DOWN, 20, Filter(Blocks.CAMERA)).distance == 9
    assert world.raycast((0, 9, 0), DOWN).point.y == pytest.approx(2.5)
    crate = world.spawn("box", (0, 3, 0), body="dynamic")
    owner.step(60)
    assert crate.y == pytest.approx(4, abs=0.02)


def test_no_callback_is_given_what_an_earlier_one_has_released(owner, world):
    plate, names = world.spawn("box", body="trigger"), []
    world.spawn("sphere", body="kinematic")
    plate.on_touch(lambda other: other.release())
    plate.on_touch(lambda other: names.append(other.name))
    owner.step(2)
    assert (names, list(world)) == ([], [plate])


def test_a_body_that_is_too_large_is_refused_until_it_is_mended(owner, world):
    parent = world.spawn(scale=1e8)
    crate = world.spawn("box", (0, 1, 0), scale=1e8, parent=parent, body="static")
    with pytest.raises(EngineError, match="over 1e\\+09 m"):
        world.raycast((0, 9, 0), DOWN)
    parent.scale = 1e-8
    assert world.raycast((0, 9, 0), DOWN).entity is crate


def test_forces_and_touches_do_not_pile_up_while_time_stands_still(owner, space):
    ball, seen = space.spawn("sphere", body="dynamic"), []
    space.spawn("box", body="trigger")
    owner.step()
    owner.time.hit_stop(0.5)
    for _ in range(60):
        seen += space.touches
        ball.apply_force((2, 0, 0))
        owner.step()
    assert (len(seen), ball.velocity.x) == (1, pytest.approx(1, abs=0.04))


def test_a_touch_callback_may_restore_a_checkpoint(owner, world):
    balls, deaths = world.spawn_many("sphere", [(0, 3, 0), (2, 3, 0)], body="dynamic"), []
    checkpoint = world.snapshot()
    balls.on_touch(lambda ball, other: (deaths.append(ball), world.restore(checkpoint)))
    owner.step(60)
    assert deaths == [balls[0]]
    assert balls.positions[:, 1].min() > 2


def test_torque_and_angular_impulses_spin_a_body_by_its_inertia(owner, world):
    world.gravity = (0, 0, 0)
    struck, twisted = (world.spawn("box", (x, 5, 0), body="dynamic", mass=6, angular_damping=0) for x in (0, 3))
    struck.apply_angular_impulse((0, 2, 0))  # the inertia of such a cube is 1
    twisted.apply_torque((0, 0, 60))
    owner.step(3)
    assert [*struck.angular_velocity, *twisted.angular_velocity] == pytest.approx([0, 2, 0, 0, 0, 1], abs=0.01)


def test_impulses_and_shape_casts_in_batches(owner, world):
    world.gravity = (0, 0, 0)
    boxes = world.spawn_many("box", [(0, 5, 0), (3, 7, 0)], body="dynamic", mass=2, damping=0)
    hits = world.shapecast_many("sphere", [(0, 10, 0), (3, 10, 0)], (0, -1, 0), size=1)
    assert hits.distances == pytest.approx([4, 2], abs=0.02)
    boxes.apply_impulses([(4, 0, 0), (0, 0, 0)])
    owner.step()
    assert boxes.velocities.ravel() == pytest.approx([2, 0, 0, 0, 0, 0], abs=0.01)


@pytest.mark.parametrize("kind", ["kinematic", "trigger", "static"])
def test_a_joint_waits_while_neither_of_its_bodies_is_dynamic(owner, world, kind):
    door = world.spawn("box", (0, 5, 0), body=kind)
    world.joint("hinge", door).motor(speed=1, max_force=99)
    world.spawn("box", (9, 99, 0), body="dynamic")
    for _ in range(2):
        yaw = door.yaw
        owner.step(20)
        assert door.yaw == yaw
        door.body = "dynamic"
        owner.step(20)
        assert (door.y, abs(door.yaw - yaw)) == (pytest.approx(5, abs=0.01), pytest.approx(0.33, abs=0.1))
        door.body = kind


def test_what_would_hang_the_solver_is_refused_or_clamped(owner, world):
    moon = world.spawn("sphere", (0, 1e5, 0), scale=1e6, body="dynamic")
    with pytest.raises(EngineError, match="m across"):
        owner.step()
    moon.scale, owner.time.scale = 1, 1e9
    owner.step()
    assert 1e5 - moon.y == pytest.approx(9.81 * 2, abs=1)


@pytest.mark.parametrize("kind", ["static", "kinematic", "dynamic"])
def test_a_part_that_is_moved_is_found_at_its_new_place_before_the_next_step(owner, space, kind):
    space.spawn("sphere", (50, 0, 0), body="dynamic")
    part = space.spawn("box", (2, 0, 0), parent=space.spawn("box", body=kind), collider="box")
    owner.step(2)
    part.x = 6
    assert space.raycast((2, 5, 0), (0, -1, 0)) is None
    assert space.raycast((6, 5, 0), (0, -1, 0)).entity is part
    owner.step()
    assert space.raycast((6, 5, 0), (0, -1, 0)).distance == pytest.approx(4.5)
