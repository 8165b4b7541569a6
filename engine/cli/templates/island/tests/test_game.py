"""Run these with `pytest`. `play` starts a scene with no window and no clock, so a seed decides all that happens."""

import numpy as np

from game import GEMS, HEALTH


def test_the_robot_runs_forward(play):
    run = play("island")
    start = run.current.robot.position
    run.press("move_up", steps=30)
    assert run.current.robot.position.z > start.z + 2


def test_a_gem_is_gathered_once(play):
    run = play("island", seed=1)
    run.current.robot.teleport(run.current.gems[0].position)
    run.step(10)
    assert len(run.current.gems) == GEMS - 1
    assert [sound.name for sound in run.sound.played] == ["gem"]


def test_the_slimes_leave_the_gems_alone(play):
    run = play("island", seed=1)
    run.mob.spawn("jelly", run.current.gems[0].position)
    run.step(10)
    assert len(run.current.gems) == GEMS


def test_the_slimes_catch_a_robot_that_stands_among_them(play):
    run = play("island")
    first = run.current
    first.robot.teleport((0, 5))
    run.until(lambda: first.health <= 0)
    run.until(lambda: run.current is not first)
    assert run.current.health == HEALTH


def test_the_gems_are_drawn(play):
    run = play("island", seed=1, size=(320, 180), driver="auto")
    with_gems = run.frame()
    for gem in run.current.gems:
        gem.visible = False
    assert not np.array_equal(run.frame()[60:], with_gems[60:])
