import numpy as np
import pytest

from engine.native import F32, each, kernel
from engine.world.crowd import SeparationGrid, turn_towards
from engine.world.plane import XZ


def moves_of(points, radii):
    moved = np.array(points, np.float32)
    SeparationGrid(moved, np.zeros(len(moved), np.float32), np.float32(radii), np.float32(radii), 1).write_back(moved)
    return moved - np.float32(points)


def moves_by_every_pair(points, radii):
    apart = points[:, None] - points
    distances = np.linalg.norm(apart, axis=2) + np.eye(len(points)) * 1e9
    areas = np.square(radii) + 1e-30
    overlaps = np.maximum(radii[:, None] + radii - distances, 0) * np.outer(radii > 0, radii > 0)
    moves = (apart * (overlaps / distances * areas / (areas[:, None] + areas))[..., None]).sum(axis=1)
    return moves * np.minimum(radii / (np.linalg.norm(moves, axis=1) + 1e-30), 1)[:, None]


@pytest.mark.parametrize("sizes", [[0.4], [0, 0.2, 0.5], [0.3] * 60 + [4]], ids=["equal", "mixed", "giants"])
@pytest.mark.parametrize("camps", [[(0, 0)], [(-900, 3), (40, 700), (41.5, -55)]], ids=["together", "scattered"])
def test_every_overlap_counts_once(sizes, camps):
    random = np.random.default_rng(1)
    points = np.float32(random.uniform(-10, 10, (400, 2)) + np.resize(camps, (400, 2)))
    radii = np.float32(np.resize(sizes, 400))
    expected = moves_by_every_pair(points.astype(float), radii.astype(float))
    assert np.count_nonzero(expected.any(axis=1)) > 50
    assert moves_of(points, radii) == pytest.approx(expected, abs=2e-4)


def test_the_smaller_body_gives_way_more():
    assert moves_of([(0, 0), (2.5, 0), (9, 9)], [1, 2, 1]) == pytest.approx(
        np.array([(-0.4, 0), (0.1, 0), (0, 0)]), abs=1e-6
    )


def test_two_bodies_on_one_spot_part_in_opposite_ways():
    first, second = moves_of([(3, 3), (3, 3)], [1, 1])
    assert (np.linalg.norm(first), *first) == pytest.approx((1, *-second), abs=1e-6)


@pytest.mark.parametrize("lost", [np.nan, np.inf, -np.inf, -1e30])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_body_that_is_nowhere_disturbs_no_other(lost):
    moves = moves_of([(lost, lost), (0, 0), (1, 0)], [1, 1, 1])
    assert moves[1:].tolist() == [[-0.5, 0], [0.5, 0]]


def test_a_body_can_turn_right_round():
    @kernel
    def turn(facings, wanted):
        for row in each(facings.shape[0]):
            turn_towards(XZ.load(facings, row), XZ.load(wanted, row), F32(0.25)).store(facings, row)

    facings, wanted = np.float32([(0, 1), (0, 1)]), np.float32([(0, -1), (0, 0)])
    for _ in range(60):
        turn(facings, wanted)
    assert facings == pytest.approx(np.array([(0, -1), (0, 1)]), abs=1e-3)
