"""The control of render scale and preset by frame time, on simulated machines."""

import math

import pytest

from engine.render.auto_quality import AutoQuality, Step
from tests.support import headless

COST = {"high": 1, "medium": 0.5, "low": 0.15}


def play(auto, seconds, frame_time):
    """Return the step of each frame."""
    steps = []
    while seconds > 0:
        auto.add_frame(spent := frame_time(auto.step))
        steps.append(auto.step)
        seconds -= spent
    return steps


def gpu(seconds):
    """With vsync at 60 Hz."""
    return lambda step: math.ceil(seconds * COST[step.preset] * step.scale**2 * 60) / 60


@pytest.mark.parametrize(
    ("seconds", "settled"), [(0.01, Step("high", 1)), (0.03, Step("high", 0.7)), (0.1, Step("low", 1))]
)
def test_it_settles_on_the_best_step_that_fits_and_seldom_tries_another(seconds, settled):
    steps = play(AutoQuality("high", 1 / 50), 600, gpu(seconds))
    assert steps.count(settled) > 0.97 * len(steps)


def test_a_hitch_changes_nothing():
    auto = AutoQuality("high", 1 / 50)
    for seconds in [3.0] + [1 / 60] * 100 + [0.5] + [1 / 60] * 100:
        auto.add_frame(seconds)
        assert auto.step == ("high", 1)


def test_the_scale_comes_back_when_the_scene_gets_lighter():
    auto = AutoQuality("high", 1 / 50)
    play(auto, 10, gpu(0.03))
    assert play(auto, 60, gpu(0.01))[-1] == ("high", 1)


def test_it_gives_the_quality_back_if_lowering_it_gains_nothing():
    assert play(AutoQuality("high", 1 / 50), 60, lambda step: 1 / 30)[-500:] == [("high", 1)] * 500


def test_the_option_sets_the_scale_and_a_headless_run_never_adapts():
    with headless(size=(64, 36)) as owner:
        owner.option["video.render_scale"] = 0.5
        owner.frame()
        assert (owner.graphics.renderer.scale, owner.graphics._auto) == (0.5, None)
