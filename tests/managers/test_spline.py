import math

import numpy as np
import pytest
from pyglm import glm

from engine import Spline
from tests.managers.playground import near

TURNS = np.linspace(0, math.tau, 24, endpoint=False)
CIRCLE = np.column_stack([50 * np.sin(TURNS), 0 * TURNS, 50 * np.cos(TURNS)])
EIGHT = np.column_stack([100 * np.cos(TURNS), 5 * np.sin(TURNS), 40 * np.sin(2 * TURNS)])


def test_a_circle_is_measured_in_metres_and_wraps():
    circle = Spline(CIRCLE, closed=True)
    assert circle.length == pytest.approx(math.tau * 50, rel=1e-3)
    for laps in (-2, 0, 3):
        distance = circle.length * (laps + 0.25)
        assert (*circle.point(distance), *circle.direction(distance)) == near(50, 0, 0, 0, 0, -1)


def test_an_open_one_passes_through_uneven_points_and_stops_at_its_ends():
    knots = [(0, 0, 0), (0.1, 0, 0), (30, 4, 0), (30, 4, 1), (-5, 0, 60)]
    path = Spline(knots)
    assert [each for knot in knots for each in path.point(path.nearest(knot))] == near(*np.ravel(knots))
    assert (*path.point(-9), *path.point(1e6)) == near(*knots[0], *knots[-1])
    assert (path.nearest((-50, 0, 0), around=-99), path.nearest((0, 0, 0), around=1e6)) == (0, path.length)


def test_two_points_make_a_straight_line():
    line = Spline([(0, 0, 0), (0, 0, 10)])
    assert (line.length, *line.point(2.5), line.nearest((7, 3, 4))) == near(10, 0, 0, 2.5, 4)


@pytest.mark.parametrize("step", [3, -3])
def test_nearest_counts_laps_forwards_and_backwards(step):
    eight, progress = Spline(EIGHT, closed=True), 0.0
    for count in range(1, 400):
        progress = eight.nearest(eight.point(count * step), around=progress)
        assert progress == pytest.approx(count * step, abs=1e-3)


def test_nearest_keeps_to_its_own_stretch_at_a_crossing():
    eight = Spline(EIGHT, closed=True)
    above, below = eight.nearest((0, 5, 0)), eight.nearest((0, -5, 0))
    assert below - above == pytest.approx(eight.length / 2, abs=1)
    assert eight.nearest((0, -5, 0), around=above) == pytest.approx(above, abs=1)
    assert eight.nearest(eight.point(above + 30), around=above, reach=10) == above + 10


def test_it_takes_entities_and_drops_repeated_points(owner):
    parent = owner.world.spawn(None, (0, 7, 0))
    posts = [owner.world.spawn(None, point, parent=parent) for point in CIRCLE]
    doubled = Spline([posts[0], *posts, posts[0]], closed=True)
    assert doubled.points == pytest.approx(Spline(CIRCLE, closed=True).points + np.array([0, 7, 0]))


def test_one_that_doubles_back_has_a_direction_everywhere():
    path = Spline([(0, 0, 0), (4, 0, 0), (0, 0, 0)])
    assert [glm.length(path.direction(distance)) for distance in range(9)] == near(*[1] * 9)


@pytest.mark.parametrize(
    ("points", "closed", "message"),
    [
        ([], False, "needs 2 or more different points, and has 0"),
        ([(1, 2, 3)] * 3, False, "and has 1"),
        ([(0, 0, 0), (1, 0, 0)], True, "a closed spline needs 3"),
        ([(0, 0), (1, 0)], False, r"expected a point \(x, y, z\)"),
        ([(0, 0, 0), (math.nan, 0, 0)], False, "finite"),
    ],
)
def test_bad_points_are_refused(points, closed, message):
    with pytest.raises(ValueError, match=message):
        Spline(points, closed=closed)
