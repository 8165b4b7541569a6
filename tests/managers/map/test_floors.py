"""Navigation among the world's colliders, on more than one floor."""

import math

import numpy as np
import pytest

from engine import EngineError, Level, MapObject, Model, Scene, Shape
from engine.content.assets import Asset
from engine.world.navigation import bake
from tests.managers.playground import block, level, solid
from tests.managers.storeys import box, keep, length, stairs
from tests.processes import ROOT
from tests.test_docs import run_blocks

UNDER, UPSTAIRS = (3, 0, 16), (3, 3, 16)


@pytest.fixture
def bakes(monkeypatch):
    """The tiles' geometry that really had to be baked."""
    seen, real = [], bake.bake
    monkeypatch.setattr(bake, "bake", lambda geometry, profile: seen.append(geometry) or real(geometry, profile))
    return seen


def test_the_manual_s_examples_run(owner):
    run_blocks(ROOT / "docs" / "navigation.md", owner=owner)


def test_a_route_climbs_the_stairs(owner):
    keep(owner)
    corners = owner.map.route(UNDER, UPSTAIRS)
    assert corners[[0, -1]] == pytest.approx(np.array([UNDER, UPSTAIRS]), abs=1e-3)
    assert length(corners) == pytest.approx(math.hypot(14, 8.5) + 5.5 + math.hypot(14, 4), rel=0.06)
    assert owner.map.path(UNDER, UPSTAIRS).tolist() == corners[:, ::2].tolist()


@pytest.mark.parametrize(("y", "floor"), [(None, 3), (0, 0), (2, 0), (2.7, 3), (3, 3), (50, 3)])
def test_a_y_chooses_the_floor(owner, y, floor):
    keep(owner)
    assert owner.map.nearest_positions((3, 16) if y is None else (3, y, 16))[0] == pytest.approx((3, floor, 16))


def test_each_floor_has_its_own_walls(owner):
    keep(owner)
    box(owner, (5, 3, 12), (5.2, 6, 20))
    assert owner.map.is_open([(5.3, 0, 16), (5.3, 3, 16)], 0.4).tolist() == [True, False]
    assert owner.map.push_out([(5.21, 0, 16), (5.21, 3, 16)], 0.4)[:, 0] == pytest.approx([5.21, 5.6])
    assert owner.map.can_see([UNDER, UPSTAIRS], [(9, 0, 16), (9, 3, 16)]).tolist() == [True, False]
    assert owner.map.can_see([UNDER, (3, 0, 1)], (3, 3, 12.5)).tolist() == [False, True]
    assert owner.map.route(UNDER, UPSTAIRS) is None


def test_a_flow_field_leads_each_floor_its_own_way(owner):
    keep(owner)
    field = owner.map.flow_field(UPSTAIRS)
    above, below = field.directions([(9, 3, 16), (9, 0, 16)])
    assert (above.tolist(), below[0] > 0.5) == ([-1, 0], True)
    assert field.distances([(9, 3, 16), UNDER]) == pytest.approx([6, 35.5], rel=0.1)


def test_random_positions_cover_every_floor_evenly(owner):
    keep(owner)
    points = owner.map.random_positions(np.random.default_rng(1), 2000, 0.4)
    assert np.mean(points[:, 1] > 2.9) == pytest.approx(160 / 560, abs=0.04)
    assert owner.map.is_open(points, 0.4).all()


def test_there_is_no_way_into_the_void_or_off_the_map(owner):
    owner.map.use(Level.flat(40))
    assert owner.map.path((0, 0), (100, 100)) is None
    keep(owner)
    assert owner.map.route(UNDER, (-5, 0, 5)) is None


@pytest.mark.parametrize("thickness", [0.001, 0.1, 0.3, 2])
def test_a_door_of_one_metre_is_found_however_it_lies(owner, thickness):
    random = np.random.default_rng(5)
    for trial in range(8):
        yaw, center = random.uniform(0, math.tau) * (trial > 1), random.uniform(7, 9, 2)
        along, across = np.array([math.cos(yaw), -math.sin(yaw)]), np.array([math.sin(yaw), math.cos(yaw)])
        for gap in 1, 0.78:
            jambs = [Shape.box(center + along * side * (gap + 30) / 2, (30, thickness), yaw) for side in (-1, 1)]
            owner.map.use(level(*map(solid, jambs), side=14))
            way = owner.map.path(center + 2 * along - 3 * across, center + 2 * along + 3 * across, radius=0.4)
            assert (way is not None) == (gap == 1), (yaw, center)


@pytest.mark.parametrize("door", [0.37, pytest.param(1500, marks=pytest.mark.slow)])
def test_a_door_is_found_on_a_map_of_4_km(owner, door):
    jambs = [MapObject(Shape.box((door + side * 2000.5, 0), (4000, 0.3)), solid=True) for side in (-1, 1)]
    owner.map.use(Level.flat(4000, jambs))
    assert length(owner.map.path((0, -8), (0, 8))) == pytest.approx(2 * math.hypot(door, 8), rel=0.03)


def test_a_walled_in_goal_on_endless_ground_is_given_up(owner, bakes):
    for x0, z0, x1, z1 in (10, 10, 20, 11), (10, 19, 20, 20), (10, 10, 11, 20), (19, 10, 20, 20):
        box(owner, (x0, 0, z0), (x1, 3, z1))
    assert owner.map.route((-5, 0, -5), (15, 0, 15)) is None
    assert owner.map.flow_field((-5, 0, -5)).distances([(15, 0, 15), (-5, 0, 5)]).tolist() == [math.inf, 10]
    assert len(owner.map.navigator.surface().slots) < 40


@pytest.mark.parametrize(("height", "is_crossed"), [(0.05, True), (0.34, True), (0.37, False)])
def test_a_kerb_is_crossed_if_it_is_no_higher_than_a_step(owner, height, is_crossed):
    owner.map.use(level(block(0, 9, 20, 9.5, height=height)))
    assert (owner.map.path((5, 2), (5, 18)) is not None) == is_crossed
    assert owner.map.route((5, 2), (5, 18), step_height=0.5) is not None
    assert owner.map.is_open([(5, 9.2)]).tolist() == [False]


def test_the_top_of_an_obstacle_is_a_floor_only_if_steps_lead_to_it(owner):
    steps = [block(4, 4 + n, 7, 5 + n + 3 * (n == 3), height=0.3 * (n + 1)) for n in range(4)]
    owner.map.use(level(*steps, block(12, 4, 15, 8, height=1.2)))
    assert owner.map.route((5, 1), (5, 9))[-1] == pytest.approx((5, 1.2, 9), abs=1e-3)
    assert owner.map.route((5, 1), (12.5, 6))[-1] == pytest.approx((11.6, 0, 6), abs=1e-3)
    assert owner.map.route((5, 1), (13.5, 1.2, 6)) is None


def test_a_wide_circle_meets_an_obstacle_up_the_hill(owner):
    owner.map.use(level(solid(Shape.circle((14, 10), 1)), ground=lambda x, z: x * 0.8))
    assert owner.map.is_open([(8.1, 10), (7.9, 10)], 5).tolist() == [False, True]


def test_a_body_needs_head_room_and_a_gentle_slope(owner):
    owner.map.use(Level.empty())
    box(owner, (0, -1, 0), (4, 0, 10))
    box(owner, (0, 1.5, 4), (4, 4, 5))
    assert owner.map.route((2, 0, 1), (2, 0, 9)) is None
    assert owner.map.route((2, 0, 1), (2, 0, 9), height=1.4) is not None
    owner.world.spawn("box", (2, 1.95, 12), rotation=(-math.pi / 4, 0, 0), scale=(4, 0.1, 5.7), body="static")
    box(owner, (0, 3, 14), (4, 4, 18))
    assert owner.map.route((2, 0, 9), (2, 4, 16)) is not None
    assert owner.map.route((2, 0, 9), (2, 4, 16), max_slope=0.7) is None


def test_a_plank_and_narrow_stairs_are_walked(owner):
    owner.map.use(Level.empty())
    box(owner, (0, -1, 0), (4, 0, 4))
    end = stairs(owner, 1.63, 2.33, 4)
    box(owner, (1.76, 2.9, end), (2.21, 3, end + 5))
    box(owner, (0, 2, end + 5), (4, 3, end + 9))
    assert owner.map.route((1, 0, 1), (1, 3, end + 7)) is not None


def climb(owner, edge, tread, yaw, radius, speed):
    """Walk up four steps whose edges have a profile of (z, y). Return `None` if they have no route."""
    owner.start(Scene())
    rise = edge[-1][1]
    profile = [(n * tread + z, n * rise + y) for n in range(4) for z, y in [(0, 0), *edge]] + [(5, 4 * rise)]
    points = [(x, y, z) for z, y in profile for x in (-1.5, 1.5)]
    triangles = [(n + a, n + b, n + c) for n in range(0, len(points) - 2, 2) for a, b, c in ((0, 2, 1), (1, 2, 3))]
    flight = owner.world.spawn(Model.from_triangles(points, triangles), yaw=yaw, body="static")
    start, goal = flight.to_world((0.4, 0, -1)), flight.to_world((-0.4, 4 * rise, 4 * tread + 0.5))
    if owner.map.route(start, goal, radius) is None:
        return None
    walk = owner.character.spawn(None, start, radius=radius).walk_to(goal, speed)
    while walk.active:
        owner.step(10)
    return walk.arrived


@pytest.mark.parametrize(("yaw", "radius", "speed"), [(0, 0.4, 4), (math.pi, 0.4, 1), (0.7, 0.25, 2), (4, 0.6, 7)])
@pytest.mark.parametrize("width", [0.1, 0.091])
def test_tall_steps_with_bevels_are_climbed_by_any_body_at_any_speed(owner, width, yaw, radius, speed):
    assert climb(owner, [(0, 0.4), (width, 0.5)], 0.5, yaw, radius, speed)


@pytest.mark.parametrize("edge", [[(0, 0.4)], [(0, 0.45), (0.1, 0.55)], [(0, 0.4), (0.05, 0.5)]])
def test_steps_that_are_too_high_or_too_steeply_bevelled_stop_routes_and_characters_alike(owner, edge):
    assert climb(owner, edge, 0.5, 0, 0.4, 4) is None
    hero = owner.character.spawn(None, (0, -1))
    for _ in range(40):
        hero.move((0, 6))
        owner.step()
    assert hero.y == 0


@pytest.mark.slow
def test_all_stairs_that_have_a_route_can_be_climbed(owner):
    random, results = np.random.default_rng(0), []
    for _ in range(100):
        rise, tread, bevel, yaw = random.uniform((0.2, 0.2, 0.02, 0), (0.56, 0.7, 0.15, 7))
        turns = np.linspace(0, math.pi / 2, random.integers(2, 6))
        edge = [(bevel * (1 - math.cos(turn)), rise - bevel * (1 - math.sin(turn))) for turn in turns]
        results.append(climb(owner, edge, tread, yaw, random.uniform(0.2, 0.6), random.uniform(1, 7)))
    assert (results.count(False), results.count(True) > 50) == (0, True)


@pytest.mark.parametrize("mirror", [1, -1])
def test_sheets_block_and_carry_and_closed_meshes_have_no_inside(owner, mirror):
    owner.map.use(Level.empty())
    sheet = Asset.of(Model.from_triangles([(0, 0, 0), (0, 0, 9), (9, 0, 9), (0, 0, 0), (9, 0, 9), (9, 0, 0)]))
    for y in 0, 3:
        owner.world.spawn(sheet, (0, y, 0), scale=(1, mirror, 1), body="static", collider="mesh")
    owner.world.spawn("box", (4, 1.2, 4), scale=(3 * mirror, 2.4, 3), body="static", collider="mesh")
    assert owner.map.is_open([(1, 0, 1), (4, 3, 4), (4, 0, 4)], 0.4).tolist() == [True, True, False]


def test_a_change_renews_only_its_own_tiles(owner, bakes):
    owner.map.use(level(ground=lambda x, z: np.random.default_rng().random(x.shape) / 20, side=64))
    owner.map.flow_field((1, 1)).distances([(63, 63)])
    bakes.clear()
    crate = box(owner, (23, 0, 23), (25, 2, 25))
    assert len(owner.map.path((20, 24), (28, 24))) > 2
    crate.release()
    assert len(owner.map.path((20, 24), (28, 24))) == 2
    assert len(bakes) == 1


def test_tiles_are_kept_on_disk(owner, bakes):
    hills, answers = level(ground=lambda x, z: np.random.default_rng().random(x.shape) / 20, side=60), []
    for _ in range(2):
        bakes.clear()
        owner.map.use(hills)
        answers.append(owner.map.flow_field((1, 1)).distances([(59, 59)]).tolist())
    assert (answers[0], bakes) == (answers[1], [])


def test_a_moving_door_opens_the_way_and_is_baked_only_now_and_then(owner, bakes):
    owner.map.use(level(block(0, 9, 7, 10), block(9, 9, 14, 10), side=14))
    door = box(owner, (7, 0, 9), (9, 2.5, 10), body="kinematic")
    assert owner.map.path((8, 2), (8, 13)) is None
    bakes.clear()
    door.velocity = 0, 3, 0
    for _ in range(60):
        owner.step()
        way = owner.map.path((8, 2), (8, 13))
    assert way is not None
    assert len(bakes) <= 7


@pytest.mark.slow
def test_many_changes_leak_nothing(owner):
    owner.map.use(level(side=14))
    crate = box(owner, (6, 0, 6), (8, 2, 8))
    for turn in range(300):
        crate.x = 7 + turn % 2
        assert len(owner.map.path((7.5, 2), (7.5, 12))) > 2
    assert owner.map.navigator.surface().slot_count < 280


def test_a_link_is_taken_one_way_until_it_is_released(owner):
    keep(owner)
    link = owner.map.add_link((3, 3, 12.5), (3, 0, 11))
    down, up = owner.map.route(UPSTAIRS, (3, 0, 5)), owner.map.route((3, 0, 5), UPSTAIRS)
    assert (length(down) < 14, length(up) > 30) == (True, True)
    assert owner.map.flow_field((3, 0, 5)).distances([UPSTAIRS])[0] < 15
    link.release()
    assert length(owner.map.route(UPSTAIRS, (3, 0, 5))) > 30
    with pytest.raises(EngineError, match="no floor near"):
        owner.map.add_link(UNDER, (-9, 0, 0))


def test_a_link_reaches_an_island(owner):
    keep(owner)
    box(owner, (40, 4, 0), (44, 5, 4))
    assert owner.map.route(UNDER, (42, 5, 2)) is None
    owner.map.add_link((19, 0, 2), (41, 5, 2), both_ways=True)
    assert owner.map.route(UNDER, (42, 5, 2)) is not None
    assert owner.map.route((42, 5, 2), UPSTAIRS) is not None


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1])
def test_bad_sizes_are_refused(owner, bad):
    for call in (
        lambda: owner.map.route((0, 0), (1, 1), bad),
        lambda: owner.map.route((0, 0), (1, 1), height=bad),
        lambda: owner.map.flow_field((0, 0), radius=bad),
        lambda: owner.map.add_link((0, 0), (1, 1), cost=bad),
    ):
        with pytest.raises(ValueError, match="must be"):
            call()


@pytest.mark.parametrize("y", [0.5, 1.8, 2.6])
def test_a_goal_high_in_an_obstacle_stays_on_its_own_storey(owner, y):
    owner.map.use(Level.empty())
    box(owner, (0, -1, 0), (12, 0, 12))
    box(owner, (0, 3.6, 0), (12, 4, 12))
    box(owner, (5, 0, 5), (7, 2.7, 7))
    assert owner.map.route((1, 0, 1), (6, y, 6))[-1, 1] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("order", [1, -1])
def test_the_inside_of_a_box_is_not_open_when_another_stands_exactly_on_it(owner, order):
    for bottom in (0, 5)[::order]:
        box(owner, (-3, bottom, -3), (3, bottom + 5, 3))
    owner.world.spawn("plane", (9, 3, 0), scale=4, body="static")
    box(owner, (-12, 3, -2), (-8, 3.0005, 2))
    assert owner.map.is_open([(0, 0.5, 0), (9, 0.5, 0), (-10, 0.5, 0)], 0.2).tolist() == [False, True, True]
