"""A plain script with `dev=True`, as its own process. It prints each step, and presses the keys that a file names."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from queue import Queue
from threading import Thread

import pytest

from tests.outside import virtual_display, xdotool
from tests.processes import PATIENCE, python, running

SCRIPT = """
import pathlib, sys, time
from engine import Scene, cResourceMgr
from engine.platform.events import ButtonChanged
from tuning import RATE

class Count(Scene):
    def enter(self):
        self.count, self.jumps, self.start = 0, 0, 0
        self.owner.key.bind("jump", "space")
        self._slots = self.owner.data.saves(int)
        self.saved = self._slots.read("jumps") or 0

    def step(self, dt):
        self.count += RATE
        self.luck = int(self.owner.time.random("luck").integers(1000))
        if self.owner.key.pressed("jump"):
            self.jumps += 1
            self._slots.write("jumps", self.jumps)

def on_frame():
    if (keys := pathlib.Path("keys")).exists():
        names = keys.read_text().split()
        keys.unlink()
        for name in names:
            events = [ButtonChanged(name, down) for down in (True, False)]
            owner.loop.deliver([e for e in events if all(keep(e) for keep in owner.loop.event_filters)])
    scene = owner.scene.current
    if scene:
        print(f"step={owner.time.steps} count={scene.count} jumps={scene.jumps} start={scene.start} "
              f"saved={scene.saved} paused={owner.loop.is_paused} hash={owner.state_hash()}", flush=True)
    time.sleep(0.005)

if __name__ == "__main__":
    owner = cResourceMgr.instance(dev=True, headless="window" not in sys.argv, driver="null", size=(320, 200))
    owner.loop.before_frame.subscribe(on_frame)
    owner.run(Count())
"""


class Session:
    def __init__(self, folder, process):
        self.folder, self._lines = folder, Queue()
        for pipe in (process.stdout, process.stderr):
            Thread(target=lambda pipe=pipe: [self._lines.put(line) for line in pipe], daemon=True).start()

    def until(self, pattern):
        """Return the fields of the first line from now on that matches."""
        for _ in range(20_000):
            line = self._lines.get(timeout=PATIENCE)
            fields = dict(re.findall(r"(\w+)=(\w+)", line))
            if re.search(pattern, line):
                return {name: int(value) if value.isdigit() else value for name, value in fields.items()}
        pytest.fail(f"never printed: {pattern}")

    def press(self, keys):
        (self.folder / "draft").write_text(keys)
        (self.folder / "draft").rename(self.folder / "keys")

    def edit(self, old, new, name="counting.py"):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))


@contextmanager
def session(folder, *arguments, script=SCRIPT, **variables):
    (folder / "counting.py").write_text(script)
    (folder / "tuning.py").write_text("RATE = 1\n")
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
    with running([sys.executable, "counting.py", *arguments], cwd=folder, env=environment) as process:
        yield Session(folder, process)


@pytest.mark.slow
def test_stepping_back_reaches_the_same_states_and_leaves_the_saves_alone(tmp_path, user_dir):
    with session(tmp_path) as game:
        game.until(r"step=7\d ")
        game.press("space")
        game.until("jumps=1")
        game.press("f5")
        end = game.until("paused=True")
        save = (path := user_dir / "saves/jumps.json").stat().st_mtime_ns
        game.press("f7")
        back = game.until(f"step={end['step'] - 1} .* paused=True")
        assert back["saved"] == 0
        game.press("f6")
        assert game.until(f"step={end['step']} ") == end
        game.press("f8")
        assert game.until(f"step={end['step'] - 60} .* paused=True")["jumps"] == 0
        assert path.stat().st_mtime_ns == save

        game.press("f5")  # from here on the run is the player's again, and so are its saves
        assert game.until(f"step={end['step'] + 5} ")["jumps"] == 0
        for jumps in (1, 2):
            game.press("space")
            last = game.until(f"jumps={jumps}")
        game.until(f"step={last['step'] + 61} ")
        assert '"data": 2' in path.read_text()


@pytest.mark.slow
def test_one_key_applies_an_edit_of_enter_and_another_writes_a_test(tmp_path):
    with session(tmp_path) as game:
        game.press("space")
        game.until("jumps=1")
        game.edit("0, 0, 0", "0, 0, 7")
        game.until("Count.enter has run already")
        before = game.until("step=")
        game.press("f9")
        after = game.until("start=7")
        assert (after["jumps"], after["step"] >= before["step"], after["count"]) == (1, True, after["step"])
        game.press("f10")
        game.until(rf"step={after['step'] + 20} ")
    assert "assert run.current.jumps == 1" in (tmp_path / "tests/test_play_1.py").read_text()
    python("-m", "pytest", "-q", cwd=tmp_path)
    game.edit("RATE = 1", "RATE = 22", "tuning.py")
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True).returncode == 1


@pytest.mark.slow
def test_an_exception_in_enter_waits_for_the_save_that_mends_it(tmp_path):
    with session(tmp_path, script=SCRIPT.replace("0, 0, 0", "0, 0, 1 / 0")) as game:
        game.until("ZeroDivisionError")
        game.edit("1 / 0", "4")
        game.until("step=9 count=9 jumps=0 start=4")


@pytest.mark.slow
def test_editing_breaking_and_mending_in_a_real_window(tmp_path):
    def gain():
        first = game.until("paused=False")
        later = game.until(rf"step=(?!{first['step']} )")
        return (later["count"] - first["count"]) / (later["step"] - first["step"])

    def until_gain(rate):
        assert any(gain() == rate for _ in range(2000))

    with virtual_display() as display, session(tmp_path, "window", DISPLAY=display, SDL_VIDEODRIVER="x11") as game:
        until_gain(1)
        xdotool("mousemove", 640, 360, display=display)
        game.edit("+= RATE", "+= 10 * RATE")
        until_gain(10)
        game.edit("10 * RATE", "10 * * RATE")
        game.until("SyntaxError")
        assert gain() == 10
        game.edit("10 * * RATE", "10 * RATE // 0")
        game.until("ZeroDivisionError")
        stopped = game.until("paused=True")
        game.edit(" // 0", "")
        game.edit("1", "3", "tuning.py")
        until_gain(30)
        assert game.until("step=")["count"] > stopped["count"] > stopped["step"]
        xdotool("key", "space", display=display)
        game.until("jumps=1")
        xdotool("key", "F9", display=display)
        replayed = next(f for _ in range(5000) if (f := game.until("step="))["count"] == 30 * f["step"] > 0)
        assert replayed["jumps"] == 1
