import numpy as np
import pytest

from engine import MobState
from game.rules.tactics import DASH_TIME
from tests.game.staging import ahead, sounds, tap, visit


@pytest.fixture
def run(play):
    return visit(play, "village")


def test_swarmers_close_in_and_bite(run):
    hero, imps = run.current.hero, [ahead(run, "imp", 5 + index) for index in range(4)]
    run.until(lambda: hero.health < 100)
    assert hero.health == 100 - imps[0].kind.damage
    run.step(100)
    assert len(run.mob.within(hero.place, 2)) == 4


@pytest.mark.parametrize(("keys", "health"), [((), 88), (("move_left",), 100)], ids=["standing", "stepping aside"])
def test_a_charger_crouches_and_then_cannot_turn(run, keys, health):
    wolf = ahead(run, "wolf", 7)
    run.until(lambda: wolf["charge"] > 0)
    crouched_at = wolf.position
    run.until(lambda: wolf["charge"] < DASH_TIME + 0.25)
    assert wolf.position == crouched_at
    run.press(*keys, steps=20)
    run.until(lambda: wolf["charge"] == 0)
    assert run.current.hero.health == health


def test_few_chargers_come_at_once(run):
    for index in range(6):
        ahead(run, "wolf", 4.5 + index / 2)
    run.step(20)
    assert np.count_nonzero(run.mob.columns["charge"]) == 3


@pytest.mark.parametrize(("keys", "health"), [((), 91), (("move_left",), 100)], ids=["standing", "stepping aside"])
def test_an_archer_s_arrow_takes_time_to_arrive(run, keys, health):
    arrows = run.current.foes.arrows
    ahead(run, "archer", 9)
    run.until(lambda: len(arrows.rows))
    assert run.current.hero.health == 100
    run.press(*keys, steps=20)
    run.until(lambda: not len(arrows.rows))
    assert run.current.hero.health == health


def test_an_archer_backs_away_between_shots(run):
    archer = ahead(run, "archer", 2)
    run.step(190)
    assert np.linalg.norm(archer["position"] - run.current.hero.place) > 5


@pytest.mark.parametrize(("weapon", "turn", "wound"), [("sword", 1, 0), ("sword", -1, 12), ("hammer", 1, 24)])
def test_a_shield_stops_only_the_sword_and_only_from_the_front(run, weapon, turn, wound):
    guard = ahead(run, "guard", 2, sight=0)
    guard["facing"] *= turn
    run.current.hero.wield(weapon)
    run.press("attack")
    run.step(28)
    assert (90 - guard["health"], "block" in sounds(run)) == (wound, not wound)


def test_a_shield_is_down_after_its_bearer_s_blow(run):
    guard = ahead(run, "guard", 1.5, damage=1)
    run.until(lambda: run.current.hero.health < 100)
    run.press("attack")
    run.step(15)
    assert guard["health"] == 90 - 12


def test_a_brute_s_blow_cannot_be_interrupted_but_can_be_rolled_through(run):
    brute = ahead(run, "brute", 1.8)
    run.until(lambda: brute.state == MobState.ATTACK)
    tap(run, "attack")
    run.until(lambda: brute["timer"] > 0.7)
    assert (brute.state, brute["health"]) == (MobState.ATTACK, 200 - 12)
    tap(run, "roll")
    run.step(20)
    assert run.current.hero.health == 100
