import numpy as np
import pytest

from engine.world.crowd import nearby_pairs, separation, turn_towards


@pytest.mark.parametrize("seed", range(5))
def test_every_close_pair_is_found_once(seed):
    points = np.random.default_rng(seed).uniform(-10, 10, (400, 2)).astype(np.float32)
    found = [tuple(sorted(pair)) for pair in zip(*nearby_pairs(points, 1.0), strict=True)]
    close = np.argwhere(np.triu(np.linalg.norm(points[:, None] - points, axis=2) < 1, 1))
    assert len(found) == len(set(found))
    assert set(map(tuple, close)) <= set(found)


def test_the_smaller_body_gives_way_more():
    moves = separation(np.float32([(0, 0), (2.5, 0), (9, 9)]), np.float32([1, 2, 1]))
    assert moves == pytest.approx(np.array([(-0.4, 0), (0.1, 0), (0, 0)]))


def test_a_body_can_turn_right_round():
    facings, wanted = np.float32([(0, 1), (0, 1)]), np.float32([(0, -1), (0, 0)])
    for _ in range(60):
        facings = turn_towards(facings, wanted, 0.25)
    assert facings == pytest.approx(np.array([(0, -1), (0, 1)]), abs=1e-3)
