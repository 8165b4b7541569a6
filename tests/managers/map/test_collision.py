import math

import numpy as np
import pytest

from engine import EngineError, MapObject, Shape
from tests.managers.playground import block, level, solid

NOOK = Shape.polygon([(4, 4), (12, 4), (12, 12), (9, 12), (9, 7), (7, 7), (7, 12), (4, 12)])  # open towards +z


def hills(x, z):
    return np.sin(x * 0.9) + np.cos(z * 0.7 + x * 0.3)


def test_with_no_map_the_ground_is_level_open_and_endless(owner):
    far = [(1e5, -1e5), (0.5, 0.5)]
    assert (owner.map.name, owner.map.bounds, owner.map.objects()) == (None, None, [])
    assert owner.map.heights(far).tolist() == [0, 0]
    assert owner.map.is_open(far, 5).all()
    assert owner.map.can_see(far, (0, 0)).all()
    assert np.array_equal(owner.map.push_out(far, 5), far)
    assert tuple(owner.map.raycast((50, 2, 0), (1, -1, 0)).point) == pytest.approx((52, 0, 0), abs=1e-5)
    with pytest.raises(EngineError, match="no map is loaded"):
        owner.map.object("start")


def test_heights_are_those_of_the_drawn_ground(owner):
    owner.map.use(level(ground=hills))
    points = np.random.default_rng(0).uniform(-2, 22, (300, 2))
    assert owner.map.heights(points) == pytest.approx(owner.map.terrain.heights_at(points), abs=1e-5)
    assert owner.map.heights(points) == pytest.approx([owner.map.height(x, z) for x, z in points])
    assert owner.map.normals(points) == pytest.approx(np.array([owner.map.normal(x, z) for x, z in points]), abs=1e-6)


def test_normals_lean_downhill(owner):
    owner.map.use(level(ground=lambda x, z: x * 0.5 - z))
    assert tuple(owner.map.normal(3.3, 4.8)) == pytest.approx((-1 / 3, 2 / 3, 2 / 3))
    assert tuple(owner.map.on_ground((4, 99, 1))) == (4, 1, 1)


def test_queries_take_no_points_and_points_with_a_y(owner):
    owner.map.use(level(block(4, 4, 6, 6), ground=hills))
    none = np.empty((0, 2))
    assert owner.map.push_out(none, np.empty(0)).shape == owner.map.flow_field((1, 1)).directions(none).shape == (0, 2)
    assert (
        owner.map.heights(none).shape == owner.map.is_open(none).shape == owner.map.can_see(none, (1, 1)).shape == (0,)
    )
    assert owner.map.is_open([(5, 0, 5), (5, 5, 1)]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("shape", "point", "pushed"),
    [
        (Shape.circle((10, 10), 1.5), (10.6, 10.8), (11.2, 11.6)),
        (Shape.box((10, 10), (4, 2)), (11, 11.2), (11, 11.5)),
        (Shape.box((10, 10), (4, 2)), (11.8, 10.1), (12.5, 10.1)),
        (Shape.box((10, 10), (4, 2)), (12.06, 11.08), (12.3, 11.4)),
        (Shape.box((10, 10), (4, 2), math.pi / 2), (11.2, 11), (11.5, 11)),
        (Shape.box((10, 10), (0, 8), math.pi / 4), (12.1, 11.9), (12 + 0.125**0.5, 12 - 0.125**0.5)),
        (Shape.line([(5, 5), (15, 5)]), (8, 4.8), (8, 4.45)),
        (NOOK, (7.2, 7.2), (7.55, 7.55)),
        (NOOK, (8, 10), (8, 10)),
        (Shape.point((1, 1)), (-3, 25), (0.5, 19.5)),
    ],
)
def test_a_circle_is_pushed_out_the_shortest_way(owner, shape, point, pushed):
    owner.map.use(level(solid(shape)))
    assert owner.map.push_out([point], 0.5)[0] == pytest.approx(pushed)


def test_each_circle_may_have_its_own_radius(owner):
    owner.map.use(level(block(0, 0, 5, 20)))
    assert owner.map.push_out([(5.5, 10)] * 3, [0.1, 1, 6])[:, 0] == pytest.approx([5.5, 6, 11])


def test_a_wall_of_many_pieces_has_no_seams(owner):
    owner.map.use(level(*(block(x, 4, x + 1, 5) for x in range(20))))
    xs = np.linspace(1, 19, 200)
    assert owner.map.push_out(np.column_stack([xs, np.full(200, 5.2)]), 0.5) == pytest.approx(
        np.column_stack([xs, [5.5] * 200])
    )
    assert not owner.map.is_open([(7, 4.5)])[0]


def test_nothing_stays_buried(owner):
    random = np.random.default_rng(3)
    walls = random.random((20, 20)) < 0.45
    owner.map.use(level(solid(NOOK), solid(Shape.ellipse((15, 15), (8, 3), 1)), walls=walls))
    points = random.uniform(-1, 21, (3000, 2))
    assert owner.map.is_open(owner.map.push_out(points, 0.3)).all()
    assert owner.map.is_open(owner.map.nearest_open(points, 0.3), 0.3).all()


def test_walls_are_a_grid_of_z_then_x(owner):
    walls = np.random.default_rng(1).random((10, 5)) < 0.5
    owner.map.use(level(walls=walls))
    centers = np.stack(np.meshgrid(np.arange(5) * 4 + 2, np.arange(10) * 2 + 1), axis=-1)
    assert np.array_equal(owner.map.is_open(centers).reshape(10, 5), ~walls)


def test_shapes_know_their_insides():
    assert NOOK.contains([(5, 10), (8, 10), (8, 5), (13, 5)]).tolist() == [True, False, True, False]
    ellipse = Shape.ellipse((0, 0), (2, 8), math.pi / 2)
    assert ellipse.contains([(3.9, 0), (0, 1.1), (3, 0.8)]).tolist() == [True, False, False]
    assert ellipse.bounds == pytest.approx((-4, -1, 4, 1))


def test_low_obstacles_are_floors(owner):
    owner.map.use(level(block(4, 4, 8, 8, height=0.5), block(6, 6, 8, 8, height=2), ground=lambda x, z: 0 * x + 10))
    assert [owner.map.floor(*point) for point in [(3, 3), (5, 5), (7, 7)]] == [10, 10.5, 12]
    assert (owner.map.floor(7, 7, below=11), owner.map.floor(3.8, 5, radius=0.4)) == (10.5, 10.5)
    assert owner.map.is_open([(5, 5), (7, 7)], above=1).tolist() == [True, False]


def test_deep_water_stops_walking_along_its_true_outline_but_not_rays(owner):
    owner.map.use(level(ground=lambda x, z: (x + z * 0.5 - 15) / 4, water_level=0, wade_depth=0.3))
    pushed = owner.map.push_out([(9, 10), (10.2, 7.6)], 0.4)
    assert (pushed @ (1, 0.5) - 13.8) / math.hypot(1, 0.5) == pytest.approx([0.45, 0.45], abs=1e-3)
    assert owner.map.is_open([(2, 2), (9.3, 10)]).tolist() == [False, True]
    assert owner.map.raycast((15, 2, 2), (-1, 0, 0)) is None


def test_a_ray_stops_where_it_first_meets_the_ground(owner):
    owner.map.use(level(ground=hills))
    random, distances = np.random.default_rng(2), np.arange(0, 30, 0.005)
    for _ in range(25):
        origin, direction = random.uniform((0, 2.1, 0), (20, 4, 20)), random.uniform((-1, -0.4, -1), (1, 0, 1))
        samples = origin + direction / np.linalg.norm(direction) * distances[:, None]
        under = distances[samples[:, 1] < owner.map.heights(samples[:, ::2])]
        hit = owner.map.raycast(origin, direction, 30)
        assert hit.distance == pytest.approx(under[0], abs=0.006) if len(under) else hit is None


@pytest.mark.parametrize(
    ("origin", "direction", "radius", "point", "normal"),
    [
        ((1, 1, 5), (1, 0, 0), 0, (4, 1, 5), (-1, 0, 0)),
        ((1, 1, 5), (1, 0, 0), 0.5, (3.5, 1, 5), (-1, 0, 0)),
        ((1, 1, 6.3), (1, 0, 0), 0.5, (3.6, 1, 6.3), (-0.8, 0, 0.6)),
        ((5, 9, 5), (0, -1, 0), 0, (5, 2, 5), (0, 1, 0)),
        ((3, 4, 5), (1, -1, 0), 0, (5, 2, 5), (0, 1, 0)),
        ((1, 2.5, 5.6), (1, 0, 0), 0, (11.2, 2.5, 5.6), (-0.8, 0, 0.6)),
        ((3, 9, 5), (0, -1, 0), 0, (3, 0, 5), (0, 1, 0)),
    ],
)
def test_a_ray_meets_the_sides_and_tops_of_obstacles(owner, origin, direction, radius, point, normal):
    owner.map.use(level(block(4, 4, 6, 6, height=2), solid(Shape.circle((12, 5), 1))))
    hit = owner.map.raycast(origin, direction, radius=radius)
    assert tuple(hit.point) == pytest.approx(point, abs=1e-4)
    assert tuple(hit.normal) == pytest.approx(normal, abs=5e-3)  # Rapier's iteration stops there on what is curved
    assert owner.map.raycast(origin, direction, hit.distance - 0.01, radius=radius) is None


def test_obstacles_choose_what_they_block(owner):
    owner.map.use(level(block(4, 0, 5, 20, blocks_rays=False), block(8, 0, 9, 20, blocks_camera=False)))
    assert owner.map.raycast((1, 1, 5), (1, 0, 0)).distance == pytest.approx(7)
    assert owner.map.raycast((6, 1, 5), (1, 0, 0), camera=True) is None


def test_hills_and_high_obstacles_hide(owner):
    ridge = lambda x, z: np.where((x == 10) & (z > 15), 3, 0)  # noqa: E731
    owner.map.use(level(block(9, 0, 10, 4), block(9, 6, 10, 9, height=0.6), ground=ridge))
    zs = np.array([2, 5, 7, 18])
    starts, ends = np.column_stack([[2] * 4, zs]), np.column_stack([[18] * 4, zs])
    assert owner.map.can_see(starts, ends).tolist() == [False, True, True, False]
    assert owner.map.can_see([(2, 2), (12, 2)], (8, 2)).tolist() == [True, False]


def test_random_points_are_open_seeded_and_inside_their_area(owner):
    owner.map.use(level(block(0, 0, 20, 6)))
    area = MapObject(NOOK, "camp")
    points = owner.map.random_points(np.random.default_rng(5), 200, 0.4, within=area)
    assert len(np.unique(points, axis=0)) == 200
    assert NOOK.contains(points).all()
    assert points[:, 1].min() > 6.39
    assert np.array_equal(points, owner.map.random_points(np.random.default_rng(5), 200, 0.4, within=area))
    with pytest.raises(EngineError, match="'cellar' has next to no open ground"):
        owner.map.random_points(np.random.default_rng(5), 1, within=MapObject(Shape.circle((5, 3), 1), "cellar"))


@pytest.mark.parametrize("radius", [0, 0.5, 2.7])
def test_the_index_of_obstacles_misses_none(owner, radius):
    random = np.random.default_rng(7)
    centers, sizes = random.uniform(0, 60, (25, 2)), random.uniform(0.05, 1.5, 25)
    owner.map.use(level(*(solid(Shape.circle(*circle)) for circle in zip(centers, sizes, strict=True)), side=60))
    starts, ends = random.uniform(3, 57, (2, 900, 2))
    ends[:100, 0], ends[100:200, 1], ends[200:250] = starts[:100, 0], starts[100:200, 1], starts[200:250]
    lines, to_centers = (ends - starts)[:, None], centers - starts[:, None]
    shares = np.clip((to_centers * lines).sum(axis=2) / ((lines * lines).sum(axis=2) + 1e-30), 0, 1)
    gaps = np.linalg.norm(to_centers - lines * shares[..., None], axis=2) - sizes
    assert np.array_equal(owner.map.can_see(starts, ends), gaps.min(axis=1) > 0)
    clearances = (np.linalg.norm(to_centers, axis=2) - sizes).min(axis=1)
    assert np.array_equal(owner.map.is_open(starts, radius), clearances > radius)


def test_batches_of_unequal_lengths_are_refused(owner):
    owner.map.use(level())
    with pytest.raises(ValueError, match="one for each of 2 points, not 3"):
        owner.map.push_out([(1, 1), (2, 2)], [1, 1, 1])
    with pytest.raises(ValueError, match="not 2 and 3"):
        owner.map.can_see(np.zeros((2, 2)), np.zeros((3, 2)))


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e300])
def test_a_point_that_is_nowhere_spoils_no_other_answer(owner, wild):
    owner.map.use(level(block(4, 4, 6, 6), ground=lambda x, z: x / 10))
    points = [(wild, wild), (6.2, 5)]
    assert owner.map.heights(points)[1] == pytest.approx(0.62)
    assert owner.map.push_out(points, 0.5)[1] == pytest.approx((6.5, 5))
    assert owner.map.can_see(points, (9, 5))[1]
    assert owner.map.flow_field((9.5, 5.5)).directions(points)[1, 0] > 0.9
    assert owner.map.raycast((wild, 9, wild), (1, 1, 0)) is None


@pytest.mark.parametrize(
    ("shape", "distances"),
    [
        (Shape.line([(0, 0), (4, 0), (4, 4)]), [0, 1, 5]),
        (Shape.line([(0, 0)]), [0, math.hypot(3, 2), 5]),
        (Shape.polygon([(0, 0), (4, 0), (4, 4), (0, 4)]), [0, 0, 5]),
        (Shape.box((2, 2), (4, 4), radius=1), [0, 0, 4]),
        (Shape.circle((3, 4), 1), [4, 1, 9]),
    ],
)
def test_distances_from_a_shape(shape, distances):
    assert shape.distances([(0, 0), (3, 2), (-3, -4)]) == pytest.approx(distances, abs=1e-9)


def test_a_shape_answers_a_grid_with_a_grid():
    z, x = np.mgrid[0:2, 0:3]
    grid, shape = np.dstack([x, z]), Shape.box((0, 0), (2, 1))
    assert shape.contains(grid).tolist() == [[True, True, False], [False, False, False]]
    assert shape.distances(grid)[:, :2].tolist() == [[0, 0], [0.5, 0.5]]


def test_a_point_in_space_stands_for_its_place_on_the_ground():
    shape = Shape.circle((1, 9, 5), 1)
    assert shape.contains([(1, 0, 5), (1, 5, 0)]).tolist() == [True, False]
    with pytest.raises(ValueError, match=r"\(x, z\) or \(x, y, z\), not an array of the shape \[4\]"):
        shape.contains((1, 2, 3, 4))


def test_rays_see_each_edit_and_move_among_thousands_of_obstacles(owner):
    posts = np.random.default_rng(0).uniform((0, 10), (200, 200), (2500, 2))
    owner.map.use(level(solid(Shape.circle((0, 0), 0.2), copies=posts), side=200))
    door, gate = block(4, 0, 5, 4), owner.world.spawn("box", (9, 1, 2), body="kinematic")
    distances = []
    for change in (owner.map.add, owner.map.remove, lambda _: setattr(gate, "x", 30), lambda _: gate.release()):
        change(door)
        hit = owner.map.raycast((1, 1, 2), (1, 0, 0))
        distances.append(hit and round(hit.distance, 3))
    assert distances == [3, 7.5, 28.5, None]
