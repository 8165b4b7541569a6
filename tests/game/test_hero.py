import math

import pytest

from tests.game.staging import KIT, ahead, sounds, stand_by, tap, texts, visit


@pytest.fixture
def run(play):
    return visit(play, "village", items=KIT | {"potion": 1})


def dummy(run, metres=2.0):
    return ahead(run, "brute", metres, sight=0, speed=0, attack_time=0, mass=1000, health=1000)


def test_one_swing_hurts_a_foe_once(run):
    foe = dummy(run)
    run.press("attack")
    run.step(40)
    assert foe["health"] == 1000 - 12
    assert {"swing", "hit"} <= sounds(run)
    assert run.text.popups == ["12"]


@pytest.mark.parametrize(
    ("weapon", "moves", "damage"),
    [
        ("sword", ("cut", "backcut", "flourish"), 12 + 12 + 26),
        ("hammer", ("crush", "backcrush", "quake"), 24 + 24 + 44),
    ],
)
def test_early_presses_are_kept_and_make_the_combo(run, weapon, moves, damage):
    hero, foe = run.current.hero, dummy(run)
    if weapon == "hammer":
        tap(run, "swap")
    for move in moves:
        run.press("attack")
        run.until(lambda: hero.figure.state == move, limit=30)  # noqa: B023
        run.until(lambda: hero.figure.state_time * 60 > hero.move.follow_frame - 8)
    run.step(30)
    assert foe["health"] == 1000 - damage


@pytest.mark.parametrize(("weapon", "state"), [("sword", "hit"), ("hammer", "crush")])
def test_a_hard_blow_interrupts_the_sword_but_not_the_hammer(run, weapon, state):
    hero = run.current.hero
    hero.wield(weapon)
    tap(run, "attack")
    hero.hurt(20, (0, 0))
    assert (hero.figure.state, hero.health) == (state, 80)


def test_a_roll_is_safe_but_rolls_leave_a_gap(run):
    hero = run.current.hero
    tap(run, "attack", "roll")
    hero.hurt(50, (0, 0))
    assert (hero.figure.state, hero.health) == ("roll", 100)
    for _ in range(60):
        run.press("roll")
        hero.hurt(1, (0, 0))
    assert hero.health < 100


def test_after_a_wound_only_a_worse_one_counts_for_a_moment(run):
    for damage in (5, 5, 3, 8):
        run.current.hero.hurt(damage, (0, 0))
    assert run.current.hero.health == 100 - 5 - 8


def test_the_whirlwind_strikes_all_round_and_then_must_cool(run):
    foes = dummy(run, 3), dummy(run, -3)
    for _ in range(2):
        run.press("spin")
        run.step(60)
    assert [foe["health"] for foe in foes] == [1000 - 28] * 2


def test_the_bolt_flies_and_bursts(run):
    foes = dummy(run, 8), dummy(run, 10)
    run.press("bolt")
    run.step(20)
    assert foes[0]["health"] == 1000
    run.step(30)
    assert (foes[0]["health"], len(run.current.hero.bolts.rows)) == (1000 - 36, 0)


def test_what_the_hero_does_not_own_does_nothing(play):
    run = visit(play, "village", items={"sword": 1}, wounds=10)
    tap(run, "spin", "bolt", "swap", "potion")
    progress = run.current.progress
    assert (run.current.hero.figure.state, progress.weapon, progress.wounds) == ("idle", "sword", 10)


def test_a_potion_heals_and_is_not_wasted(run):
    area = run.current
    tap(run, "potion")
    assert area.journal.owns("potion") == 1
    area.progress.wounds = 70
    tap(run, "potion")
    assert (area.hero.health, area.journal.owns("potion")) == (80, 0)


def test_a_kill_gives_gold_and_experience_and_a_level_gives_strength(run):
    area = run.current
    area.progress.xp = 30
    run.mob.damage(ahead(run, "brute", 3).id, 1000)
    run.until(lambda: area.journal.owns("coin") == 8)
    assert (area.progress.xp, area.journal.rank.level, area.hero.most_health, area.journal.power) == (42, 2, 110, 1.1)


def test_the_inventory_changes_weapon_and_drinks(run):
    area = run.current
    area.progress.wounds = 50
    tap(run, "bag", "down", "enter", "down", "down", "down", "enter", "i")
    assert (run.current, area.progress.weapon, area.hero.health) == (area, "hammer", 100)


def test_lessons_name_the_controls_that_are_really_bound(run):
    run.key.rebind("move_up", "t", "left_stick_up")
    assert "T A S D" in texts(run)
    run.step(90)
    run.press("move_up")
    assert "Look around" in texts(run)
    run.current.progress.learned.add("look")
    tap(run, "pad_y")
    assert {"X", "Attack. Three in a row make a combo"} <= set(texts(run))


@pytest.mark.parametrize("wounds", [0.4, 37.5, 62.7, 99.7])
def test_the_hud_and_the_inventory_tell_the_same_health(run, wounds):
    run.current.progress.wounds = wounds
    health = f"{math.ceil(100 - wounds)} / 100"
    assert health in texts(run)
    tap(run, "bag")
    assert any(f"Health {health}" in text for text in texts(run))


def test_he_puts_his_sword_on_his_back_to_talk_and_draws_it_to_strike(run):
    figure = run.current.hero.figure

    def holder():
        (joint,) = [name for name in ("grip", "chest") if any(each.model for each in figure.find(name).children)]
        return joint

    assert holder() == "grip"
    stand_by(run, run.current.place_of("elder"))
    tap(run, "interact")
    assert holder() == "chest"
    tap(run, "escape", "attack")
    assert holder() == "grip"
