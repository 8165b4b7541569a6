"""Ashvale looks on `soft` as it does on `gl`, and the same to the byte however `soft` spreads its work."""

import numpy as np
import pytest

from engine import cResourceMgr
from game import GAME

pytestmark = pytest.mark.slow


def picture(scene, driver, quality):
    with cResourceMgr.instance(
        game=GAME, headless=True, driver=driver, quality=quality, size=(640, 360), seed=1
    ) as run:
        run.start(scene)
        run.step(30)
        run.frame()
        return run.screenshot()


@pytest.mark.parametrize("quality", ["low", "high"])
@pytest.mark.parametrize("scene", GAME.scenes)
def test_few_pixels_differ_from_gl(scene, quality):
    gl, soft = (picture(scene, driver, quality).astype(int) for driver in ("gl", "soft"))
    assert gl[..., :3].std() > 10
    assert (np.abs(gl - soft).max(axis=2) > 8).mean() <= 0.01


@pytest.mark.parametrize(("lanes", "threads"), [(4, 4), (8, 4), (16, 1), (16, 4)])
def test_lanes_and_threads_change_no_byte(monkeypatch, lanes, threads):
    def drawn_with(lanes, threads):
        monkeypatch.setenv("EMBERFRAME_SOFT_LANES", str(lanes))
        monkeypatch.setenv("EMBERFRAME_SOFT_THREADS", str(threads))
        return picture("village", "soft", "low")

    np.testing.assert_array_equal(drawn_with(lanes, threads), drawn_with(8, 1))
