import json
import os
import subprocess
import sys
import tempfile

import numpy as np
import pytest

import engine
from engine import EngineError, Game, Scene, cResourceMgr
from engine.runtime.crash_log import LOGS_KEPT
from engine.runtime.owner import FREE_ORDER
from tests.support import headless


def bug(*arguments):
    raise KeyError("the game's bug")


def crash(hook, **settings):
    scene = type("Cave", (Scene,), {hook: bug})
    game = Game("Buggy", scenes={"cave": scene}, setup=bug if hook == "setup" else None)
    with pytest.raises(KeyError) as caught, headless(game=game, seed=4711, **settings) as owner:
        owner.run(frames=1)
    [note] = caught.value.__notes__
    return note.partition(" to ")[2]


@pytest.mark.parametrize("hook", ["setup", "load", "enter", "step", "draw", "exit"])
def test_a_bug_anywhere_leaves_one_log_and_no_instance(user_dir, hook):
    path = crash(hook)
    [log] = user_dir.glob("crashes/*")
    assert (str(log), cResourceMgr._instance) == (path, None)
    facts = [f"Emberframe {engine.__version__}", sys.version.split()[0], f"numpy {np.__version__}"]
    facts += ["driver: null", "seed: 4711", "in bug", "the game's bug"]
    assert [fact for fact in facts if fact not in log.read_text()] == []


def test_only_the_latest_logs_are_kept(user_dir):
    (user_dir / "crashes").mkdir()
    for number in range(LOGS_KEPT):
        (user_dir / f"crashes/crash-2000{number:02}.log").touch()
    newest = crash("step")
    kept = sorted(user_dir.glob("crashes/*"))
    assert (len(kept), kept[0].name, str(kept[-1])) == (LOGS_KEPT, "crash-200001.log", newest)


@pytest.mark.parametrize("why", ["unwritable", "replay"])
def test_a_log_goes_to_the_temporary_folder_if_the_users_will_not_keep_it(user_dir, tmp_path, monkeypatch, why):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (user_dir / "crashes").touch()
    path = crash("step", record=user_dir / "r")
    if why == "replay":
        path = crash("step", replay=user_dir / "r")
    assert path in map(str, tmp_path.glob("emberframe-crash-*.log"))


@pytest.mark.parametrize("error", [EngineError("mend it"), KeyboardInterrupt(), SystemExit(0)])
def test_what_is_no_crash_leaves_no_log(user_dir, error):
    with pytest.raises(type(error)), headless():
        raise error
    assert list(user_dir.iterdir()) == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="looks at a POSIX process")
def test_a_crash_under_dev_that_outlasts_the_frames_frees_in_order_and_leaves_no_child(tmp_path, user_dir):
    (tmp_path / "game.py").write_text(
        "from engine import Game, Scene\n"
        "class Only(Scene):\n"
        "    def step(self, dt):\n"
        "        print(self.owner._dev.reloader._compiler._process.pid)\n"
        "        1 / 0\n"
        "GAME = Game('Tiny', scenes={'only': Only})\n"
    )
    flags = [tmp_path, "--headless", "--driver", "null", "--dev", "--frames", "3", "--report", tmp_path / "r.json"]
    result = subprocess.run([sys.executable, "-m", "game", *flags], capture_output=True, text=True)
    [log] = user_dir.glob("crashes/*")
    assert result.returncode == 1
    assert f"ZeroDivisionError: division by zero\nA crash log was written to {log}" in result.stderr
    assert json.loads((tmp_path / "r.json").read_text())["teardown"] == list(FREE_ORDER)
    with pytest.raises(ProcessLookupError):
        os.kill(int(result.stdout), 0)
