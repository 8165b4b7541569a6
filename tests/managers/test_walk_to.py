import math

import numpy as np
import pytest

from engine import Level, MobKind, Scene
from tests.managers.storeys import box, keep, length, random_level


@pytest.fixture
def run(play):
    return play(Scene())


def test_a_character_walks_upstairs_and_says_so_once(run):
    keep(run.owner)
    hero, calls = run.character.spawn(None, (3, 0, 16)), []
    walk = hero.walk_to((3, 3, 16), 6, on_arrive=lambda: calls.append("arrived"), on_fail=calls.clear)
    run.step(500)
    assert (walk.arrived, walk.active, walk.failed, calls) == (True, False, False, ["arrived"])
    assert tuple(hero.position) == pytest.approx((3, 3, 16), abs=0.15)


def test_a_walk_with_no_way_fails_at_once(run):
    keep(run.owner)
    calls = []
    assert run.character.spawn(None, (3, 0, 3)).walk_to((-9, 0, 0), on_fail=lambda: calls.append(1)).failed
    run.step(5)
    assert calls == [1]


@pytest.mark.parametrize(("end", "arrives"), [(6, True), (10, False)])
def test_a_walk_that_is_cut_off_goes_round_or_fails(run, end, arrives):
    run.map.use(Level.flat(20))
    walk = run.character.spawn(None, (0, -8)).walk_to((0, 8))
    box(run.owner, (-10, 0, 0), (end, 3, 1))
    run.step(600)
    assert (walk.arrived, walk.failed) == (arrives, not arrives)


def test_moving_by_hand_ends_a_walk(run):
    hero = run.character.spawn(None)
    walk = hero.walk_to((0, 1), on_arrive=pytest.fail)
    hero.move((1, 0))
    run.step(60)
    assert (walk.active, walk.arrived, hero.position.z) == (False, False, 0)


def test_a_character_climbs_a_ladder(run):
    box(run.owner, (-3, 0, 2), (3, 4, 8))
    run.map.add_link((0, 0, 1.5), (0, 4, 2.5))
    hero = run.character.spawn(None)
    walk = hero.walk_to((2, 4, 6))
    run.until(lambda: not walk.active)
    assert tuple(hero.position) == pytest.approx((2, 4, 6), abs=0.15)


def test_a_blow_strikes_each_mob_once_and_none_behind_a_wall_or_overhead(run):
    keep(run.owner)
    box(run.owner, (5.5, 0, 14), (5.6, 2.5, 18))
    run.mob.define([MobKind("post", speed=0)])
    ahead, *_ = run.mob.spawn("post", [(5, 0, 17), (6.1, 0, 17), (5, 3, 17), (5, 0, 14)])
    blow, struck = run.character.spawn(None, (5, 0, 16)).strike(), []
    for _ in range(10):
        struck += run.mob.struck_by(blow).tolist()
        run.step()
    assert struck == [ahead]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))])
def test_the_controller_can_walk_every_route_that_is_found(run, seed):
    """By the corners alone, with none of the second tries that `walk_to` makes."""
    random = np.random.default_rng(seed)
    random_level(run.owner, random)
    ends = run.map.random_positions(random, 40, 0.45).reshape(-1, 2, 3)
    routes = [corners for start, goal in ends if (corners := run.map.route(start, goal)) is not None]
    assert len(routes) >= 4
    walkers = {run.character.spawn(None, corners[0] + (0, 0.2, 0)): corners[1:].tolist() for corners in routes}
    for walker in walkers:
        walker.solid = False
    for _ in range(round(max(map(length, routes)) / 3 * 60 * 1.3) + 60):
        for walker, corners in walkers.items():
            if corners:
                x, y, z = np.subtract(corners[0], walker.position)
                if (distance := math.hypot(x, z)) < 0.06 and abs(y) < 0.8:
                    corners.pop(0)
                walker.move(np.array([x, z]) * 3 / max(distance, 0.1))
        run.step()
    assert [(tuple(walker.position), corners[0]) for walker, corners in walkers.items() if corners] == []
