import numpy as np
import pytest

from engine import Emitter, PauseScreen, Scene

SPARKS = Emitter(count=10, life=0.5, velocity=(0, 0, 0), spread=1)


def drawn(owner):
    owner.frame()
    return [np.array(batch.positions) for batch in owner.draw.particle_batches]


def test_bursts_of_one_emitter_are_one_batch_until_they_die(owner):
    before = owner.state_hash()
    for x in (0, 10):
        owner.world.burst(SPARKS, (x, 0, 0))
    assert owner.state_hash() == before
    (places,) = drawn(owner)
    assert sorted(places[:, 0].round()) == [0] * 10 + [10] * 10
    assert not np.allclose(places[:10, 1], places[10:, 1])
    owner.step(30)
    assert drawn(owner) == []


def test_a_burst_stands_still_with_game_time_and_leaves_with_its_scene(owner):
    owner.start(Scene())
    owner.world.burst(SPARKS, (0, 0, 0))
    owner.step(5)
    owner.time.paused = True
    (first,) = drawn(owner)
    owner.time.paused = False
    owner.scene.push(PauseScreen())
    owner.step(60)
    assert np.allclose(drawn(owner)[0], first, atol=0.02)
    owner.scene.pop()
    owner.scene.replace(Scene())
    assert drawn(owner) == []


def test_a_burst_checks_its_arguments(owner):
    with pytest.raises(TypeError, match="Emitter"):
        owner.world.burst((0, 0, 0), SPARKS)
    with pytest.raises(ValueError, match="finite"):
        owner.world.burst(SPARKS, (0, np.nan, 0))
