import numpy as np
import pytest
from pyglm import glm

from engine import Scene


@pytest.fixture
def run(play):
    return play(Scene())


def test_sixty_steps_are_a_second(run):
    run.step(60)
    assert (run.time.steps, run.time.now) == (60, pytest.approx(1))


def test_pause_scale_and_hit_stop_change_game_time_only(run):
    run.time.scale = 0.5
    run.step(60)
    run.time.paused = True
    run.step(60)
    run.time.paused, run.time.scale = False, 1
    run.time.hit_stop(0.1)
    run.time.hit_stop(0.05)
    run.step(6)
    assert (run.time.steps, run.time.now, run.time.dt) == (126, pytest.approx(0.5), 0)
    run.step()
    assert run.time.dt == 1 / 60


def test_a_timer_fires_on_its_step_and_once(run):
    fired = []
    run.time.after(0.5, lambda: fired.append(run.time.steps))
    run.time.after(0.2, lambda: fired.append("cancelled")).release()
    run.step(90)
    assert fired == [30]


def test_a_repeating_timer_does_not_drift(run):
    ticks = []
    run.time.every(0.07, lambda: ticks.append(1))
    run.step(420)
    assert len(ticks) == 100


def test_a_timer_may_cancel_itself(run):
    ticks = []
    timer = run.time.every(0.1, lambda: (ticks.append(1), timer.release()))
    run.step(60)
    assert ticks == [1]


def test_only_real_timers_run_while_time_is_paused(run):
    fired = []
    run.time.after(0.1, lambda: fired.append("game"))
    run.time.after(0.1, lambda: fired.append("real"), real=True)
    run.time.paused = True
    run.step(30)
    assert fired == ["real"]


def test_a_coroutine_waits_steps_and_seconds(run):
    seen = []

    def script():
        seen.append(run.time.steps)
        yield
        seen.append(run.time.steps)
        yield 1.0
        seen.append(run.time.steps)

    run.time.start(script())
    run.step(100)
    assert seen == [0, 1, 61]


@pytest.mark.parametrize(
    ("start", "end", "half"),
    [(0, 10, 5), (glm.vec2(0, 2), glm.vec2(4, 2), glm.vec2(2, 2)), ((0, 1), (1, 0), (0.5, 0.5))],
)
def test_a_tween_ends_exactly(run, start, end, half):
    values = []
    run.time.tween(start, end, 1.0, values.append, ease="linear")
    run.step(70)
    assert (len(values), values[0], values[-1]) == (61, start, end)
    assert np.array(values[30]) == pytest.approx(np.array(half))


def test_tasks_wait_while_their_scene_is_paused_and_end_with_it(play):
    log = []

    class Ticking(Scene):
        def enter(self):
            self.owner.time.start(self.tick())

        def tick(self):
            try:
                while True:
                    yield
                    log.append("tick")
            finally:
                log.append("closed")

    run = play(Ticking(), steps=2)
    run.scene.push(Scene())
    run.step(5)
    run.scene.pop()
    run.scene.replace(Scene())
    run.step(5)
    assert log == ["tick", "tick", "closed"]


def test_random_streams_follow_the_seed_and_ignore_each_other(play):
    first = play(Scene(), seed=3).time.random("loot").random()
    again = play(Scene(), seed=3).time
    assert again.random("weather").random() != first
    assert again.random("loot").random() == first
    assert play(Scene(), seed=-3).time.random("loot").random() != first


def test_mistakes_are_named(run):
    with pytest.raises(ValueError, match="scale is -1"):
        run.time.scale = -1
    with pytest.raises(ValueError, match="a wait is nan"):
        run.time.after(float("nan"), print)
    with pytest.raises(TypeError, match="takes a generator"):
        run.time.start(print)
    with pytest.raises(ValueError, match="ease is 'wobble'"):
        run.time.tween(0, 1, 1, print, ease="wobble")


@pytest.mark.parametrize(("scale", "seconds", "count"), [(8, 0.1, 100), (0.2, 0.05, 5), (1, 0.001, 1250), (50, 0, 75)])
def test_a_repeating_timer_keeps_its_rate_at_any_scale(run, scale, seconds, count):
    ticks = []
    run.time.scale = scale
    run.time.every(seconds, lambda: ticks.append(1))
    run.step(75)
    assert len(ticks) == count


def test_a_timer_that_catches_up_stops_when_cancelled_and_cannot_hang_a_step(run):
    ticks = []
    timer = run.time.every(0.001, lambda: (ticks.append(1), timer.release()))
    run.time.every(1e-15, lambda: ticks.append(2))
    run.step()
    assert (ticks.count(1), ticks.count(2)) == (1, 10_000)
