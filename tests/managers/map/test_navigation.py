import math

import numpy as np
import pytest

from engine import Shape
from engine.world.navigation.bake import CELL
from tests.managers.playground import block, level, solid


def walk(owner, points, goal, steps, radius=0.3):
    """Follow the flow field in strides of 0.15 m, and return how far from the goal each ends."""
    for _ in range(steps):
        points = owner.map.push_out(points + owner.map.flow_field(goal).directions(points) * 0.15, radius)
    return np.linalg.norm(points - goal, axis=1)


def length(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def settled_area(owner):
    (goal_field,) = owner.map.navigator._fields.values()
    return goal_field.field.settled * CELL**2


def serpentine():
    walls = np.zeros((20, 20), bool)
    walls[1::4, :-1] = walls[3::4, 1:] = True
    return walls


def test_with_no_map_the_way_is_straight(owner):
    field = owner.map.flow_field((3, 4), reach=10)
    assert field.directions([(0, 0), (3, 4), (3, 40)]) == pytest.approx(np.array([(0.6, 0.8), (0, 0), (0, 0)]))
    assert field.distances([(0, 0), (3, 40)]).tolist() == [5, math.inf]
    assert owner.map.path((0, 0), (3, 9, 4)).tolist() == [[0, 0], [3, 4]]


def test_on_open_ground_the_flow_points_at_the_goal_from_every_angle(owner):
    owner.map.use(level(side=60))
    angles, goal = np.linspace(0, math.tau, 90), (30.5, 30.5)
    outward = np.column_stack([np.sin(angles), np.cos(angles)])
    field = owner.map.flow_field(goal)
    cosines = (field.directions(goal + outward * 25) * -outward).sum(axis=1)
    assert cosines.min() > math.cos(math.radians(12))  # a search over eight neighbours is off by up to 22 degrees
    assert field.distances(goal + outward * 25) == pytest.approx(25, rel=0.1)


def test_a_crowd_finds_its_way_through_a_maze(owner):
    owner.map.use(level(walls=serpentine()))
    points = owner.map.random_points(np.random.default_rng(0), 100, 0.3)
    assert owner.map.flow_field((0.5, 0.5)).distances([(0.5, 18.5)])[0] == pytest.approx(9 * 21 + 19, rel=0.1)
    assert walk(owner, points, (0.5, 0.5), 1500).max() < 0.2


@pytest.mark.parametrize("seed", [0, 2])
def test_a_crowd_finds_its_way_among_fences_and_trees(owner, seed):
    random = np.random.default_rng(seed)
    trees = [solid(Shape.circle(center, 0.4)) for center in random.uniform(1, 29, (25, 2))]
    pen = solid(Shape.line(np.array([(22, 6), (9, 8), (8, 21), (21, 23)]) + random.uniform(-1, 1, (4, 2))))
    owner.map.use(level(pen, *trees, side=30))
    goal = owner.map.nearest_open([(3, 15)], 0.4)[0]
    points = owner.map.random_points(random, 300, 0.3)
    points = points[owner.map.flow_field(goal).distances(points) < math.inf]
    assert len(points) > 295  # a nook between a tree and the fence may be too narrow for the grid
    assert walk(owner, points, goal, 450).max() < 0.2


@pytest.mark.parametrize("gate", np.arange(9, 10, 0.2))
def test_a_narrow_gate_need_not_line_up_with_the_grid(owner, gate):
    owner.map.use(
        level(solid(Shape.line([(10.3, 0), (10.3, gate)])), solid(Shape.line([(10.3, gate + 1.5), (10.3, 20)])))
    )
    assert walk(owner, np.array([(4, 3), (9.8, 17), (9, gate)]), (16, 4), 150, radius=0.4).max() < 0.2


def test_a_goal_against_a_fence_is_reached_on_its_own_side(owner):
    owner.map.use(level(solid(Shape.line([(10.02, 0), (10.02, 15)]))))
    assert walk(owner, np.array([(9.6, 3), (10.4, 8)]), (10.4, 3), 220).max() < 0.2


def test_what_is_walled_off_or_out_of_reach_has_no_way(owner):
    owner.map.use(level(block(0, 10, 20, 11)))
    field = owner.map.flow_field((2.5, 2.5), reach=8)
    assert field.directions([(8.5, 2.5), (12.5, 2.5), (2.5, 12.5)]).tolist() == [[-1, 0], [0, 0], [0, 0]]
    assert owner.map.flow_field((2.5, 2.5)).distances([(12.5, 2.5), (2.5, 12.5)]).tolist() == [10, math.inf]
    assert owner.map.path((2, 2), (2, 15)) is None


def test_a_map_with_no_open_ground_has_no_way(owner):
    owner.map.use(level(walls=np.ones((1, 1), bool)))
    assert owner.map.flow_field((5, 5)).directions([(9, 9)]).tolist() == [[0, 0]]
    assert owner.map.path((5, 5), (9, 9)) is None


def test_answers_do_not_depend_on_earlier_questions(owner):
    points, answers = np.random.default_rng(0).uniform(2, 9, (200, 2)), []
    for earlier in ([(4, 4)], [(19, 19)]):
        owner.map.use(level(solid(Shape.circle((6, 6), 1.3))))
        owner.map.flow_field((3.2, 3.3)).directions(earlier)
        field = owner.map.flow_field((3.7, 3.1), reach=5.5)
        answers.append(np.column_stack([field.directions(points), field.distances(points)]))
    assert np.array_equal(*answers)


def test_a_path_is_straight_where_it_can_be_and_clears_corners(owner):
    owner.map.use(level(block(8, 0, 12, 14)))
    assert owner.map.path((1.2, 1.3), (6.1, 17.7)).tolist() == [[1.2, 1.3], [6.1, 17.7]]

    path = owner.map.path((4, 4), (16, 4), radius=0.4)
    assert (path[0].tolist(), path[-1].tolist()) == ([4, 4], [16, 4])
    assert length(path) == pytest.approx(2 * math.hypot(4, 10) + 4, rel=0.1)
    assert owner.map.is_open(np.linspace(path[:-1], path[1:], 100), 0.39).all()


def test_a_wide_body_takes_the_wide_gap(owner):
    owner.map.use(level(block(9, 0, 10, 3), block(9, 4, 10, 14)))
    assert length(owner.map.path((5, 3.5), (15, 3.5), radius=0.4)) == pytest.approx(10)
    assert owner.map.path((5, 3.5), (15, 3.5), radius=1.2)[:, 1].max() > 15


def test_the_way_keeps_off_cliffs(owner):
    owner.map.use(level(ground=lambda x, z: np.where(z > 15, np.clip(x - 4, 0, 12) / 3, (x >= 10) * 4.0)))
    assert owner.map.path((5, 3), (15, 3))[:, 1].max() > 14


def test_a_door_changes_the_way(owner):
    door = block(9, 9, 10, 11)
    owner.map.use(level(block(9, 0, 10, 9), block(9, 11, 10, 20), door))
    assert owner.map.path((5, 10), (15, 10)) is None
    owner.map.remove(door)
    assert length(owner.map.path((5, 10), (15, 10))) == pytest.approx(10)
    owner.map.add(door)
    assert owner.map.flow_field((15, 10)).distances([(5, 10)])[0] == math.inf


def test_several_objects_are_added_and_removed_at_once(owner):
    walls = block(9, 0, 10, 9), block(9, 9, 10, 20)
    owner.map.use(level())
    with pytest.raises(TypeError, match="MapObject"):
        owner.map.add([*walls, "door"])
    assert owner.map.objects() == []
    owner.map.add([*walls, walls[0]])
    assert owner.map.objects() == [*walls]
    assert owner.map.path((5, 10), (15, 10)) is None
    owner.map.remove([*walls, walls[0]])
    assert owner.map.objects() == []
    assert owner.map.is_open([(9.5, 4), (9.5, 14)]).all()


def test_a_field_spreads_only_as_far_as_it_is_asked_to(owner):
    owner.map.use(level(side=60))
    field = owner.map.flow_field((30.5, 30.5))
    field.directions([(35.5, 30.5)])
    assert settled_area(owner) == pytest.approx(math.pi * 5**2, rel=0.2)
    field.directions([(30.5, 50.5)])
    assert settled_area(owner) == pytest.approx(math.pi * 20**2, rel=0.2)


def test_a_point_that_is_walled_off_does_not_flood_the_map(owner):
    owner.map.use(level(block(4, 0, 5, 60), side=60))
    field = owner.map.flow_field((12, 30))
    assert field.directions([(2, 30), (14, 30)]).tolist() == [[0, 0], [-1, 0]]
    assert settled_area(owner) < 40
    assert owner.map.flow_field((2, 20)).directions([(2, 30), (14, 30)]).any(axis=1).tolist() == [True, False]
