"""Short versions of the soaks, and proof that each can fail."""

import gc
import os
import sys
import time
from collections import deque
from itertools import islice
from pathlib import Path

import pytest

import engine
import game
from engine import Game, Scene
from engine.d3d import Texture2DDesc
from engine.managers.data import saves
from engine.managers.option import file as option_file
from tests.support import headless
from tools.soak.endurance import MOST_GROWTH, growth, play_rounds
from tools.soak.kills import IN_A_SAVE, LostSaveError, kill_writers
from tools.soak.monkey import PLACES, SIZE, monkey

# The children touch nothing that another thread of the test run could be holding.
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
reads_proc = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")  # noqa: PTH112


def last(values):
    return deque(values, 1)[0]


@forks
@pytest.mark.slow
def test_kills_inside_a_write_lose_nothing(tmp_path):
    assert last(kill_writers(tmp_path, 50))[IN_A_SAVE] >= 50


@forks
@pytest.mark.slow
@pytest.mark.parametrize("module", [saves, option_file])
def test_kills_find_out_a_writer_that_overwrites_in_place(tmp_path, monkeypatch, module):
    def overwrite(path, data):
        with path.open("wb") as file:
            time.sleep(0.002)
            file.write(data)

    monkeypatch.setattr(module, "write_atomically", overwrite)
    with pytest.raises(LostSaveError):
        last(kill_writers(tmp_path, 200))


@reads_proc
@pytest.mark.parametrize("leaks", [False, True])
def test_rounds_show_what_grows(leaks):
    def autopilot(owner):
        if leaks:
            owner.device.create_texture2d(Texture2DDesc(1, 1))
        yield

    with headless(game=Game("Idle", scenes={"only": Scene}, autopilot=autopilot)) as owner:
        grown = growth(list(islice(play_rounds(owner, 1), 4)))
    assert (grown["device objects"] >= MOST_GROWTH) == leaks


def test_a_step_leaves_no_python_objects_behind(play):
    run = play("field", driver="null")

    def objects_after(steps):
        run.step(steps)
        gc.collect()
        return sys.getallocatedblocks()

    settled = objects_after(200)
    assert objects_after(300) - settled < 300


def test_nothing_calls_to_tuple_which_leaks_its_floats_in_pyglm():
    sources = [path for package in (engine, game) for path in Path(package.__file__).parent.rglob("*.py")]
    assert sources
    callers = {path.parent.name for path in sources if ".to_tuple(" in path.read_text("utf-8")}
    assert callers <= {"physics"}  # where the vectors are Rapier's


def test_rapier_s_to_tuple_does_not_leak():
    import rapier3d

    vector, before = rapier3d.Vec3(1.5, 2.5, 3.5), sys.getallocatedblocks()
    for _ in range(10_000):
        vector.to_tuple()
    assert sys.getallocatedblocks() - before < 1000


@pytest.mark.slow
@pytest.mark.parametrize("name", PLACES)
def test_random_input_raises_nothing(play, name):
    owner = play("title", size=SIZE).owner
    assert last(monkey(owner, name, 300, seed=0, draw_every=10))[name] == 300
