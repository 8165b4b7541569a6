"""Mistakes that would otherwise pass in silence, or fail far from their cause."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from math import inf, nan

import pytest

from engine import EngineError, Scene, cResourceMgr
from engine.base.limits import FONT_BYTES
from engine.runtime.owner import FREE_ORDER
from tests.processes import python, wait_for


@pytest.fixture
def owner(play):
    return play(Scene()).owner


def test_an_unknown_attribute_is_refused_with_the_nearest_name(owner):
    for name in FREE_ORDER[:-1]:
        with pytest.raises(AttributeError, match="did you mean 'clear'"):
            getattr(owner, name).cleer = 1
    label, voice = owner.text.label("Elder", (0, 0, 0)), owner.sound.play("hit")
    for holder, name in (owner.time, "pause"), (owner.option, "language"), (label, "colour"), (voice, "loud"):
        with pytest.raises(AttributeError, match=name):
            setattr(holder, name, 1)
    with pytest.raises(AttributeError, match="paused"):
        owner.paused = True


@pytest.mark.parametrize("bad", [nan, inf])
def test_nan_and_infinity_are_refused_where_they_are_given(owner, bad):
    label, voice = owner.text.label("Elder", (0, 0, 0)), owner.sound.play("hit")
    before = owner.state_hash()
    for call in (
        lambda: owner.scene.pop(fade=bad),
        lambda: owner.time.tween(0, bad, 1, print),
        lambda: owner.time.tween(0, 1, bad, print),
        lambda: owner.time.every(bad, print),
        lambda: owner.time.hit_stop(bad),
        lambda: owner.key.tilt("left_stick", (bad, 0)),
        lambda: owner.key.move_mouse((0, bad)),
        lambda: owner.key.set_text_entry((0, 0, bad, 1)),
        lambda: owner.option.define("game.speed", bad),
        lambda: owner.sound.play("hit", volume=bad),
        lambda: owner.sound.play("hit", at=(bad, 0, 0)),
        lambda: owner.sound.play_music("field_music", fade=bad),
        lambda: owner.sound.stop_music(fade=bad),
        lambda: setattr(owner.sound, "voice_limit", bad),
        lambda: voice.set_volume(bad),
        lambda: voice.stop(fade=bad),
        lambda: owner.text.popup("9", (0, 0, 0), seconds=bad),
        lambda: owner.text.label("Elder", (0, 0, 0), size=bad),
        lambda: setattr(label, "position", (0, bad, 0)),
    ):
        with pytest.raises((ValueError, EngineError)):
            call()
    assert owner.state_hash() == before


def test_a_call_from_another_thread_says_so(owner):
    calls = [owner.frame, owner.step, owner.screenshot, owner.run, owner.all_free, owner.scene.pop]
    calls += [cResourceMgr.instance, lambda: owner.data.model("models/imp.glb"), lambda: owner.time.after(1, print)]
    with ThreadPoolExecutor(1, "loader") as pool:
        for call in calls:
            with pytest.raises(EngineError, match="belongs to the thread 'MainThread', not to 'loader_0'"):
                pool.submit(call).result()
    owner.frame()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_is_told_and_frees_nothing_of_its_parent_s():
    script = """
import os, sys
from engine import EngineError, Scene, cResourceMgr
with cResourceMgr.instance(headless=True, driver="null") as owner:
    owner.start(type("Field", (Scene,), {"exit": lambda self: print("exit")})())
    if not os.fork():
        try:
            owner.frame()
        except EngineError as error:
            print(error)
        sys.exit()
    os.wait()
    owner.step()
"""
    told, *rest = python("-W", "ignore", "-c", script).splitlines()
    assert ("forked child" in told, rest) == (True, ["exit"])


@pytest.mark.skipif(sys.platform == "win32", reason="a working folder cannot be deleted")
def test_deleting_the_working_folder_under_dev_is_no_crash(play, tmp_path, monkeypatch):
    (folder := tmp_path / "game").mkdir()
    (folder / "note.txt").write_text("hello")
    monkeypatch.chdir(folder)
    owner = play(Scene(), dev=True, assets=".").owner
    note = owner.data.load("note.txt", lambda source: source.read(FONT_BYTES).decode())
    owner.frame()
    shutil.rmtree(folder)
    wait_for(lambda: owner.frame() or owner.dev_tools.reloader.errors)
    owner.frame()
    assert note.value == "hello"
