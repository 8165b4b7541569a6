"""Run these with `pytest`. `play` starts a scene with no window and no clock, so a seed decides all that happens."""

import pytest
from bot import aim, play_through
from pyglm import glm

from game import Temple


@pytest.fixture
def run(play):
    """A game that is past its title. Any seed will do."""
    run = play("temple", seed=1)
    run.press("enter")
    run.step()
    return run


def test_a_bot_wins_and_its_time_is_kept(play, run):
    temple = run.current
    play_through(run)
    assert "win" in run.sound.playing

    restarted = play("temple", steps=1)
    restarted.owner.frame()
    assert f"Best time: {temple.seconds:.1f} s" in restarted.owner.draw.sprites.texts()


def test_the_mouse_is_captured_except_in_the_menu(run):
    assert run.key.mouse_captured
    run.press("pause")
    run.step()
    assert not run.key.mouse_captured


def test_a_shot_topples_a_crate(run):
    crate = max(run.owner.world.find_all("crate-rigid")[:6], key=lambda crate: crate.y)
    run.until(lambda: aim(run, crate.world_position))
    run.press("fire")
    run.until(lambda: crate.y < 1.5)


def test_a_barrel_blows_up_what_is_near_it(run):
    barrel = run.owner.world.find("barrel-rigid")
    scarab = run.mob.get(run.mob.spawn("scarab", barrel.world_position + glm.vec3(2, 0, 0))[0])
    run.current.damage(barrel)
    assert barrel not in run.owner.world
    assert not scarab.alive


def test_a_bolt_flies_over_a_doorstep_and_hurts(run):
    run.current.player.figure.teleport((0, 0, -16))
    run.current.throw_bolt(glm.vec3(0, 1.5, -11), 12)
    run.until(lambda: run.current.player.health == 88, limit=60)


def test_scarabs_take_the_stairs_and_a_lost_game_starts_again(run):
    temple = run.current
    run.mob.despawn(run.mob.living())
    temple.player.figure.teleport((8, 4, 0))
    run.mob.spawn("swarmer", [(x, 0, -7) for x in range(-2, 3)])
    run.until(lambda: "lose" in run.sound.playing, limit=1800)
    run.step(60)
    run.press("enter")
    run.until(lambda: isinstance(run.current, Temple) and run.current is not temple)
    assert run.current.player.health == 100
