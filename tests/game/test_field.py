from dataclasses import replace

import numpy as np
import pytest
from pyglm import glm

from engine import MobState, PauseScreen


def alone_with(run, kind, ahead=1.5):
    """Leave one foe, in front of the hero."""
    run.mob.despawn(run.mob.living())
    hero = run.current.hero.figure
    return run.mob.get(run.mob.spawn(kind, hero.position + hero.forward * ahead)[0])


def test_the_seed_places_the_horde_away_from_the_hero(play):
    run = play("field", seed=1)
    places, hero = run.mob.columns["position"].copy(), run.current.hero.figure.position
    assert [len(run.mob.living(kind)) for kind in ("imp", "wolf", "brute")] == [250, 40, 10]
    assert np.linalg.norm(places - (hero.x, hero.z), axis=1).min() > 9
    assert (play("field", seed=1).mob.columns["position"] == places).all()
    assert (play("field", seed=2).mob.columns["position"] != places).any()


def test_the_hero_runs_away_from_the_camera(play):
    run = play("field")
    hero = run.current.hero.figure
    start = hero.position
    run.press("move_up", steps=30)
    assert tuple((hero.position - start).xz) == pytest.approx((0, 2.8), abs=0.3)
    assert hero.state == "run"
    assert "step" in [sound.name for sound in run.sound.played]


def test_one_swing_hurts_a_foe_once(play):
    run = play("field")
    brute = alone_with(run, "brute", 2)
    run.press("attack")
    run.step(40)
    assert brute["health"] == 140 - 12
    assert {"swing", "hit"} <= {sound.name for sound in run.sound.played}


def test_three_presses_make_the_combo(play):
    run = play("field")
    run.mob.define([replace(run.data.table("mobs").value["brute"], attack_time=0)])
    brute = alone_with(run, "brute", 2.5)
    for swing in ("first", "second", "third"):
        run.press("attack")
        run.until(lambda: run.current.hero.figure.state == swing, limit=20)  # noqa: B023
        run.step(14)
    run.step(10)
    assert brute["health"] == 140 - 12 - 12 - 28


def test_a_kill_is_counted_and_shown(play):
    run = play("field", presses={0: "attack", 14: "attack"})
    imp = alone_with(run, "imp")
    run.until(lambda: imp.state == MobState.DIE, limit=60)
    run.owner.frame()
    assert run.current.kills == 1
    assert "1 kill" in run.owner.draw.sprites.texts()


def test_a_foe_hurts_the_hero_unless_he_rolls(play):
    run = play("field")
    hero = run.current.hero
    alone_with(run, "imp", 1)
    run.until(lambda: hero.health < 100)
    assert hero.health == 98
    run.press("roll")
    hero.hurt(50, glm.vec3())
    assert hero.health == 98


def test_death_restarts_the_scene(play):
    run = play("field", seed=1)
    first = run.current
    first.hero.health = 1
    run.until(lambda: not first.hero.alive)
    run.until(lambda: run.current is not first)
    assert (run.current.hero.health, run.current.kills, len(run.mob.living())) == (100, 0, 300)


def test_the_menu_pauses_the_world(play):
    run = play("field", steps=5)
    run.press("pause")
    places = run.mob.columns["position"].copy()
    run.step(10)
    assert isinstance(run.current, PauseScreen)
    assert (run.mob.columns["position"] == places).all()


@pytest.mark.parametrize(
    "nudge",
    [
        lambda run: run.step(),
        lambda run: run.key.press("attack"),
        lambda run: run.mob.columns["position"].__setitem__((123, 0), run.mob.columns["position"][123, 0] + 0.001),
        lambda run: run.current.hero.heal(-1),
        lambda run: run.current.hero.figure.knock_back((1, 0)),
        lambda run: run.camera.turn(0.01),
        lambda run: run.time.random("horde").random(),
    ],
    ids=["step", "key", "mob", "health", "character", "camera", "random"],
)
def test_the_state_hash_sees_any_change(play, nudge):
    run = play("field", seed=1, steps=3)
    before = run.owner.state_hash()
    assert run.owner.state_hash() == before
    nudge(run)
    assert run.owner.state_hash() != before
