import pytest

from game import GAME


@pytest.mark.parametrize("scene", GAME.scenes)
def test_each_scene_looks_as_it_did(play, golden, scene):
    steps = 60 if scene == "title" else 30  # by when its village has faded in
    golden.check(scene, play(scene, seed=1, steps=steps, size=(320, 180)).frame())


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["village", "dungeon", "boss"])
def test_the_high_preset_looks_as_it_did(play, golden, scene):

    golden.check(f"{scene}_high", play(scene, seed=1, steps=30, size=(320, 180), quality="high").frame())
