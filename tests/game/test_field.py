import numpy as np
import pytest
from pyglm import glm

from engine import MobState, PauseScreen
from tests.game.staging import ahead, sounds, texts, visit


def test_the_seed_places_the_war_band_away_from_the_hero(play):
    run = play("field", seed=1)
    places = run.mob.columns["position"].copy()
    assert [len(run.mob.living(kind)) for kind in ("imp", "wolf", "guard", "archer", "brute")] == [260, 16, 10, 6, 8]
    assert np.linalg.norm(places - run.current.hero.place, axis=1).min() > 9
    assert (play("field", seed=1).mob.columns["position"] == places).all()
    assert (play("field", seed=2).mob.columns["position"] != places).any()


def test_the_hero_runs_away_from_the_camera(play):
    run = play("field")
    hero = run.current.hero
    start = hero.place
    run.press("move_up", steps=30)
    assert tuple(hero.place - start) == pytest.approx((0, 2.8), abs=0.3)
    assert hero.figure.state == "run"
    assert "step" in sounds(run)


def test_a_kill_is_counted_and_shown(play):
    run = play("field", presses={0: "attack", 14: "attack"})
    imp = ahead(run, "imp", 1.5)
    run.until(lambda: imp.state == MobState.DIE, limit=60)
    assert {"1 kill", "Hold the field: 1 / 150"} <= set(texts(run))


def test_foes_leave_the_hero_alone_until_the_player_begins(play):
    run = play("field")
    hero = run.current.hero
    ahead(run, "imp", 1.5)
    run.step(90)
    assert hero.health == hero.most_health
    run.press("move_down")
    run.until(lambda: hero.health < hero.most_health, limit=90)


def test_no_foe_is_near_the_place_where_a_fallen_hero_comes_back(play):
    run = visit(play, "field", "horde", spawn="from_village")
    run.current.hero.hurt(1000, (0, 0))
    run.until(lambda: run.scene.names != ("field",))
    run.press("enter")
    run.until(lambda: run.scene.names == ("field",))
    hero = run.current.hero
    assert (len(run.mob.living()), len(run.mob.within(hero.position, 19))) == (500, 0)
    run.step(300)
    assert len(run.mob.within(hero.position, 12)) == 0
    run.press("attack")
    run.step(150)
    assert hero.health == hero.most_health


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
        lambda run: run.current.hero.heal(-0.01),
        lambda run: run.current.hero.figure.knock_back((1, 0)),
        lambda run: run.current.journal.give("coin"),
        lambda run: run.current.loot.drop("coin", (0, 0, 0)),
        lambda run: run.current.foes.arrows.launch(glm.vec3(), glm.vec3(1, 0, 0), 1, 1),
        lambda run: run.camera.turn(0.01),
        lambda run: run.time.random("packs").random(),
    ],
    ids=["step", "key", "mob", "health", "character", "gold", "loot", "arrow", "camera", "random"],
)
def test_the_state_hash_sees_any_change(play, nudge):
    run = play("field", seed=1, steps=3)
    before = run.owner.state_hash()
    assert run.owner.state_hash() == before
    nudge(run)
    assert run.owner.state_hash() != before


def test_drawing_changes_no_state(play):
    run = play("field", seed=1, steps=3)
    before = run.owner.state_hash()
    run.owner.screenshot()
    assert run.owner.state_hash() == before


@pytest.mark.parametrize("action", ["pause", "bag", "map"])
def test_a_menu_that_opens_as_the_hero_enters_a_portal_leaves_with_the_area(play, action):
    run = play("field", steps=1)
    portal = next(thing for thing in run.owner.map.objects() if thing.properties.get("map") == "village")
    run.current.hero.figure.teleport(portal.position)
    run.key.tap(action)
    run.step(90)
    assert run.owner.scene.names == ("village",)


def test_no_menu_opens_on_the_step_on_which_an_area_is_left(play):
    run = play("field", steps=1)
    run.owner.time.after(0, lambda: run.owner.scene.replace("title", fade=0.5))  # as the boss's triumph does
    run.key.tap("pause")
    run.step(60)
    assert run.owner.scene.names == ("title",)
