import json
import os
import subprocess
import sys

import pytest

from engine import ContentError, Game, ReplayError, Scene, cResourceMgr
from engine.base.limits import Limit
from engine.d3d import SwapChain
from game.scenes.field import Field


def record_a_fight(play, path):
    run = play("field", seed=5, record=path, presses={20: "attack", 40: "roll", 100: "attack"})
    run.press("move_up", "look_right", steps=70)
    run.option["video.size"] = (300, 200)
    run.step(60)
    return run.owner.state_hash()


@pytest.fixture
def fight(play, tmp_path):
    return tmp_path / "fight.rec", record_a_fight(play, tmp_path / "fight.rec")


def test_a_replay_ends_in_the_same_state(fight, replay):
    run = replay(fight[0], seed=99)
    assert (run.steps, run.owner.state_hash(), run.camera.size) == (130, fight[1], (300, 200))


def test_a_replay_names_the_first_step_and_manager_that_differ(fight, replay, monkeypatch):
    step = Field.step

    def step_and_nudge(scene, dt):
        step(scene, dt)
        if scene.owner.time.steps == 17:
            scene.owner.mob.columns["health"][5] -= 1

    monkeypatch.setattr(Field, "step", step_and_nudge)
    with pytest.raises(ReplayError, match="step 17: the mob manager differs"):
        replay(fight[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("driver", "environment"),
    [
        ("gl", {}),
        ("soft", {}),
        ("null", {"NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR", "PYTHONHASHSEED": "7"}),
    ],
    ids=["gl", "soft", "no AVX"],
)
def test_another_process_replays_to_the_same_hashes(fight, tmp_path, request, driver, environment):
    if driver == "gl":
        request.getfixturevalue("opengl")
    flags = ["--headless", "--driver", driver, "--replay", fight[0], "--report", tmp_path / "report.json"]
    subprocess.run([sys.executable, "-m", "game", *flags], env=os.environ | environment, check=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["frames"], report["state_hash"]) == (130, fight[1])


class Saver(Scene):
    def enter(self):
        self.owner.option.define("game.bonus", 1)
        self._slots = self.owner.data.saves(int)
        self.gold = self._slots.read("slot") if "slot" in self._slots.names() else 0

    def step(self, dt):
        self.gold += self.owner.option["game.bonus"]
        self._slots.write("slot", self.gold)
        if self.owner.key.last_pressed == "x":
            raise KeyError("the player's bug")


SAVER = Game("Saver", scenes={"saver": Saver})


def test_a_replay_brings_the_options_and_saves_and_leaves_the_player_s_alone(play, replay, tmp_path):
    play(game=SAVER, steps=2).option["game.bonus"] = 10
    assert play(game=SAVER, record=tmp_path / "r", steps=3).current.gold == 32
    play(game=SAVER).option["game.bonus"] = 5
    assert replay(tmp_path / "r", game=SAVER).current.gold == 32
    assert play(game=SAVER, steps=1).current.gold == 37


def test_the_step_that_crashed_is_on_record(play, replay, tmp_path):
    with pytest.raises(KeyError):
        play(game=SAVER, record=tmp_path / "r", steps=9, presses={4: "x"})
    with pytest.raises(KeyError, match="the player's bug"):
        replay(tmp_path / "r", game=SAVER)


@pytest.fixture
def short(play, tmp_path):
    play(game=SAVER, record=tmp_path / "r", steps=3).owner.all_free()
    return tmp_path / "r"


@pytest.mark.parametrize(
    ("change", "steps"),
    [
        (lambda data: data[:-20], 2),
        (lambda data: data + b'[[["TextTyped","a"]', 3),
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"), 3),
    ],
    ids=["cut short", "cut after an event", "saved on Windows"],
)
def test_a_recording_that_was_handled_roughly_still_plays(short, replay, change, steps):
    short.write_bytes(change(short.read_bytes()))
    assert replay(short, game=SAVER).steps == steps


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version":2', b'"version":3', "format version 3, newer than 2; update Emberframe"),
        (b'"Saver"', b'"Other"', "is a recording of 'Other'"),
        (b"{", b"<", "line 1: not part of a recording"),
        (b"[[],", b"[[5],", "line 2: not part of a recording"),
        (b'"user_files":{}', b'"user_files":{"saves/../../x":""}', "line 1: not part of a recording"),
    ],
)
def test_a_bad_recording_is_refused_with_the_reason(short, old, new, message):
    short.write_bytes(short.read_bytes().replace(old, new, 1))
    with pytest.raises(ContentError, match=message):
        cResourceMgr.instance(headless=True, driver="null", game=SAVER, replay=short)


def test_a_replay_has_the_recorded_size_whatever_window_it_gets(play, replay, tmp_path, monkeypatch):
    play(game=SAVER, record=tmp_path / "r", steps=1, size=(300, 200))
    monkeypatch.setattr("engine.runtime.graphics.SwapChain", lambda device, size: SwapChain(device, (600, 400)))
    run = replay(tmp_path / "r", game=SAVER)
    assert run.camera.size == run.owner.draw.size == (300, 200)


@pytest.mark.parametrize(("name", "most"), [("RECORDING_STEPS", 5), ("RECORDING_BYTES", 1000)])
def test_a_recording_stops_at_its_limit_and_still_replays(play, replay, tmp_path, monkeypatch, caplog, name, most):
    for module in "recording", "recording_file":
        monkeypatch.setattr(f"engine.runtime.{module}.{name}", Limit(name, most))
    game = Game("Still", scenes={"still": Scene})
    play("still", game=game, record=tmp_path / "r").step(40)
    assert 5 <= replay(tmp_path / "r", game=game).steps < 40
    assert caplog.text.count("r: the recording ends here") == 1
