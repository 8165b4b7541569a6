import pytest

from tests.game.staging import tap, visit


@pytest.fixture
def run(play):
    return visit(play, "boss", "king")


def wound_king(run, amount):
    run.mob.damage(run.mob.living("king"), amount)


@pytest.mark.parametrize("answer", ["stand", "run", "roll"])
def test_a_slam_gives_a_second_s_warning_and_can_be_dodged(run, answer):
    hero, king = run.current.hero, run.current.king
    run.until(lambda: len(king.hazards.rows))
    assert king.hazards.rows["left"][0] > 1
    run.step(25)  # a slow player's reaction
    if answer == "run":
        run.press("move_left", steps=40)
    elif answer == "roll":
        run.until(lambda: king.hazards.rows["left"][0] < 0.1)
        tap(run, "roll")
    run.until(lambda: not len(king.hazards.rows))
    assert hero.health == (58 if answer == "stand" else 100)


def test_each_phase_brings_new_attacks_and_help(run):
    king, progress = run.current.king, run.current.progress
    run.step(200)
    for phase, circles in ((1, 6), (2, 9)):
        wound_king(run, king.health - king.phase_ends[phase - 1])
        run.until(lambda: king.phase == phase and len(run.mob.living("imp")) == 14)  # noqa: B023
        run.mob.despawn([*run.mob.living("imp"), *run.mob.living("archer")])
        progress.wounds = 0
        run.until(lambda: len(king.hazards.rows))
        assert len(king.hazards.rows) == circles


def test_the_sword_reaches_him_and_his_fall_ends_the_game(run):
    king = run.current.king
    run.current.hero.figure.teleport(king.figure.position + king.figure.forward * 2.5)
    wound_king(run, king.most_health - 5)
    tap(run, "attack")
    run.until(lambda: king.figure.state == "death", limit=30)
    run.until(lambda: run.scene.names == ("ending",))


def test_a_hero_who_falls_with_him_has_won(run):
    run.current.hero.hurt(1000, (0, 0))
    run.step(60)
    wound_king(run, 1e6)
    run.until(lambda: run.scene.names == ("ending",))
