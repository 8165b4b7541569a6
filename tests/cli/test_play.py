import io
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.cli import main
from engine.runtime.owner import FREE_ORDER
from game import ASSETS
from tests.outside import virtual_display, xdotool
from tests.processes import running, wait_for
from tests.support import pixels, slow

PLAY = [sys.executable, "-m", "game"]
NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": ""}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    """It would compile the same again, on a core that other tests are using. The games in other processes have it."""
    monkeypatch.setattr("engine.runtime.owner.warm_up", lambda *arguments: None)


def play(flags):
    assert main(["play", "--headless", "--report", "r.json", "--screenshot", "s.png", *flags.split()]) == 0
    return report(), pixels("s.png")


def report():
    return json.loads(Path("r.json").read_text())


def write_game(folder, step):
    folder.joinpath("tiny.py").write_text(
        "from engine import Game, Scene\nfrom engine.d3d import Texture2DDesc\n"
        f"class Only(Scene):\n    def step(self, dt):\n        {step}\n"
        "GAME = Game('Tiny', scenes={'only': Only})\n"
    )


def test_a_seed_decides_the_picture_and_no_driver_changes_the_state(driver):
    flags = "--scene field --size 320x180 --frames 3 --seed 1 --driver"
    (first, picture), (second, again) = play(f"{flags} {driver}"), play(f"{flags} {driver}")
    assert (picture == again).all()
    assert picture.shape == (180, 320, 3)
    assert len(np.unique(picture.reshape(-1, 3), axis=0)) > 1000
    assert first["state_hash"] == second["state_hash"] == play(f"{flags} null")[0]["state_hash"]
    assert (first["driver"], first["frames"], first["scene"]) == (driver, 3, "field")
    assert (first["teardown"], first["live_objects"]) == (list(FREE_ORDER), 0)
    assert first["draw_calls"] > 5
    assert 0 < first["frame_ms"]["median"] <= first["frame_ms"]["p99"]


def test_another_seed_or_one_more_frame_gives_another_state(tmp_path):
    write_game(tmp_path, "self.roll = self.owner.time.random('dice').random()")
    runs = [(1, 3), (1, 3), (2, 3), (1, 4)]
    hashes = [play(f"tiny.py --driver null --seed {seed} --frames {frames}")[0]["state_hash"] for seed, frames in runs]
    assert (hashes[0] == hashes[1], len(set(hashes))) == (True, 3)


def test_a_leaked_texture_is_counted_and_named(tmp_path, capsys):
    write_game(tmp_path, "self.owner.device.create_texture2d(Texture2DDesc(1, 1, label='lost'))")
    assert play("tiny.py --frames 1 --driver null")[0]["live_objects"] == 1
    assert "never released: lost" in capsys.readouterr().err


def test_a_bug_in_a_game_keeps_its_traceback(tmp_path):
    write_game(tmp_path, "1 / 0")
    with pytest.raises(ZeroDivisionError):
        play("tiny.py --frames 1 --driver null")


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--scene feild", 2, "did you mean 'field'"),
        ("--size big", 2, "use WxH"),
        ("--size 0x10", 2, "use WxH"),
        ("--frames -1", 2, "--frames"),
        ("nothing", 1, "no folder or installed game 'nothing'"),
        ("--assets nowhere", 1, "nowhere: is not a folder"),
        ("--assets .", 1, "there is no such asset"),
        ("--replay missing.rec", 1, "missing.rec: there is no such file"),
        ("--frames 0 --report file/r.json", 1, "cannot be written"),
    ],
)
def test_a_mistake_gets_one_message(capsys, flags, status, message):
    Path("file").touch()
    assert main(["play", "--headless", "--driver", "null", *flags.split()]) == status
    assert message in capsys.readouterr().err


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="there is always a display")
def test_with_no_display_it_says_so_and_saves_a_screenshot(tmp_path, monkeypatch, capsys):
    for name, value in NO_DISPLAY.items():
        monkeypatch.setenv(name, value)
    assert main(["play", "--driver", "null", "--size", "64x36", "--report", "r.json", "--user-dir", "new/folder"]) == 0
    said = capsys.readouterr().out
    assert "no display" in said
    assert pixels(said.split("Screenshot: ")[1].strip()).shape == (36, 64, 3)
    assert (report()["frames"], report()["scene"], (tmp_path / "new/folder").is_dir()) == (120, "field", True)


@pytest.mark.skipif(sys.platform != "linux", reason="hides Mesa from glvnd")
def test_with_no_opengl_it_names_the_package():
    hidden = os.environ | NO_DISPLAY | {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent"}
    result = subprocess.run([*PLAY, "--driver", "gl"], env=hidden, capture_output=True, text=True)
    assert result.returncode == 1
    assert "libegl1" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, slow(signal.SIGTERM)])
def test_a_signal_ends_the_game_and_its_children_quietly(tmp_path, number):
    write_game(tmp_path, "self.owner.time.steps == 5 and print(flush=True)")
    command = [*PLAY, "tiny.py", "--headless", "--driver", "null", "--dev", "--report", "r.json"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 - a background job starts ignoring it
    with running(command, start_new_session=True, preexec_fn=restore) as game:
        game.stdout.readline()
        os.killpg(game.pid, number)
        _, errors = game.communicate()  # returns only once the children have closed these pipes too
    assert (game.returncode, errors.strip()) == (128 + number, "")
    assert (report()["teardown"], report()["live_objects"]) == (list(FREE_ORDER), 0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_saved_shader_shows_in_the_running_game(tmp_path):
    ground = shutil.copytree(ASSETS, tmp_path / "assets") / "shaders" / "ground.fx"
    source = ground.read_text()
    flags = ["--headless", "--dev", "--assets", "assets", "--size", "160x90", "--screenshot", "s.png"]
    with running([*PLAY, *flags, "--scene", "field", "--record", "steps"]) as game:
        wait_for(lambda: Path("steps").exists() and Path("steps").read_text().count("\n") > 2)
        ground.write_text(source.replace("return Finish(color, surface);", "return float4(1, 0, 1, 1);"))
        wait_for(lambda: "reloaded ground.fx" in game.stderr.readline())
        ground.write_text(source.replace("return Finish(color, surface);", "return oops;"))
        wait_for(lambda: (line := game.stderr.readline()).startswith(f"{ground}:") and "'oops'" in line)
        game.terminate()
        game.wait()
    assert (pixels("s.png") == (255, 0, 255)).all(axis=2).mean() > 0.05


@pytest.mark.parametrize("driver", ["gl", slow("soft")], indirect=True)
def test_keys_move_the_hero_in_a_real_window(tmp_path, driver):
    (tmp_path / "watched.py").write_text(
        "import dataclasses, game as ashvale\n"
        "from game.scenes.field import Field\n"
        "class Watched(Field):\n"
        "    def step(self, dt):\n"
        "        self.owner.mob.despawn(self.owner.mob.living())\n"  # or they push him about until the key comes
        "        super().step(dt)\n"
        "        print(*self.hero.figure.position, flush=True)\n"
        "GAME = dataclasses.replace(ashvale.GAME, scenes={'field': Watched})\n"
    )
    with virtual_display("320x180") as display:
        environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}

        def hero():
            line = game.stdout.readline()
            assert line, game.stderr.read()
            return [float(part) for part in line.split()]

        with running(
            [*PLAY, "watched.py", "--seed", "0", "--driver", driver, "--size", "320x180", "--report", "r.json"],
            env=environment,
        ) as game:
            start = hero()
            # With no window manager, keys go to the window under the pointer.
            xdotool("mousemove", 100, 100, "keydown", "d", display=display)
            moved = wait_for(lambda: (now := hero())[0] > start[0] + 1 and now, pause=0)
            xdotool("keyup", "d", display=display)
            game.terminate()
            game.communicate()
    assert moved[2] == pytest.approx(start[2], abs=0.5)
    assert (report()["driver"], report()["live_objects"]) == (driver, 0)


def test_an_autopilot_plays_to_its_end_and_can_be_recorded(tmp_path, capsys):
    (tmp_path / "piloted.py").write_text(
        "from engine import EngineError, Game, Scene\n"
        "def pilot(owner):\n"
        "    while owner.key.last_pressed != 'x':\n"
        "        owner.key.tap('x' if owner.time.steps == 6 else 'y')\n"
        "        yield\n"
        "    if owner.time.seed:\n"
        "        raise EngineError('stuck at the gate')\n"
        "GAME = Game('Piloted', scenes={'only': Scene}, autopilot=pilot)\n"
    )
    flown, _ = play("piloted.py --driver null --autopilot --record flight")
    assert (flown["frames"], flown["draw_calls"] > 0) == (8, True)
    assert play("piloted.py --driver null --replay flight")[0]["state_hash"] == flown["state_hash"]
    assert main(["play", "piloted.py", "--headless", "--driver", "null", "--autopilot", "--seed", "1"]) == 1
    assert "stuck at the gate" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.slow
@pytest.mark.parametrize("module", ["numpy", "game.scenes", "click"])
def test_ctrl_c_during_the_imports_is_quiet(tmp_path, module):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def interrupt(event, arguments):\n"
        f"    if event == 'import' and arguments[0] == {module!r}:\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(interrupt)\n"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    result = subprocess.run([*PLAY, "--headless", "--frames", "0"], env=environment, capture_output=True, text=True)
    assert (result.returncode in (130, -signal.SIGINT), result.stderr.strip()) == (True, "")


@pytest.mark.slow
def test_the_autopilot_plays_with_the_players_options_and_leaves_them_no_save(tmp_path, monkeypatch):
    monkeypatch.delenv("EMBERFRAME_USER_DIR")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *arguments, **options: tmp_path / "own")
    (tmp_path / "own").mkdir()
    (tmp_path / "own/options.toml").write_text("video.size = [64, 48]")
    report, picture = play("--autopilot --driver null --frames 150")
    assert (report["scene"] != "title", picture.shape[:2]) == (True, (48, 64))
    assert [path.name for path in (tmp_path / "own").iterdir()] == ["options.toml"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_warning_that_cannot_be_written_does_not_stop_the_game(tmp_path, monkeypatch):
    write_game(tmp_path, "self.owner.data.image('none.png')")
    with Path("/dev/full").open("wb", buffering=0) as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", io.TextIOWrapper(full, write_through=True))
        assert play("tiny.py --frames 2 --driver null")[0]["frames"] == 2
