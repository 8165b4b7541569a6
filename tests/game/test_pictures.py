import pytest

from game import GAME
from tests.outside import missing


@pytest.mark.parametrize("scene", GAME.scenes)
def test_each_scene_looks_as_it_did(play, golden, scene):
    run = play(scene, seed=1, steps=30, size=(320, 180), driver="gl")
    if not run.device.renderer.startswith("llvmpipe (LLVM 15."):
        missing(f"the goldens are those of Debian 12's llvmpipe, and this is {run.device.renderer}")
    golden.check(scene, run.frame())
