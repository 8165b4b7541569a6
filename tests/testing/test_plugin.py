"""The plugin as a user meets it: in a folder of their own, under a pytest of their own."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
import pytest_emberframe
from PIL import Image

from engine import Button, Menu, Panel, Scene
from engine.testing import Golden
from engine.testing.failure_page import FailurePage
from tests.outside import virtual_display, xdotool
from tests.processes import running, wait_for

GAME = """
from engine import Game, Scene

class Lamp(Scene):
    def enter(self):
        self.owner.key.bind("switch", "space")
        self.lit = False

    def step(self, dt):
        self.lit ^= self.owner.key.pressed("switch")

GAME = Game("Lamp", scenes={"lamp": Lamp})
"""

TESTS = """
import numpy as np
from engine import cResourceMgr
from engine.d3d import Texture2DDesc

def test_the_switch(play):
    run = play("lamp", presses={3: "switch"})
    assert run.until(lambda: run.current.lit) == 4

def test_a_mess_is_left():
    owner = cResourceMgr.instance(headless=True, driver="null", seed=9)
    owner.option["language"] = "ko"
    owner.key.press("space")

def test_the_mess_is_gone(play):
    run = play(steps=2)
    assert (run.current.lit, run.option["language"], run.time.seed) == (False, "en", 0)

def test_a_leak(play):
    play().device.create_texture2d(Texture2DDesc(1, 1, label="forgotten"))

def test_waiting_in_vain(play):
    run = play()
    run.until(lambda: run.current.lit, limit=5)
"""


def test_tests_are_isolated_and_failures_say_why(pytester):
    pytester.makepyfile(game=GAME, test_lamp=TESTS)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=3, failed=2)
    result.stdout.fnmatch_lines(
        [
            "*never released: forgotten*",
            "*still not true after 5 steps: run.until(lambda: run.current.lit*",
            "*'lit': False*",
            "*paused after step 5:",
            "    pytest test_lamp.py::test_waiting_in_vain --emberframe-inspect",
        ]
    )
    (recording,), (picture,) = (list(pytester.path.glob(f"golden-failures/*vain*{end}")) for end in (".rec", ".png"))
    assert (len(recording.read_text().splitlines()), Image.open(picture).size) == (6, (640, 360))
    assert len(Image.open(picture).getcolors(1 << 24)) > 1  # the sky, which the null driver would not have drawn


@pytest.mark.slow
def test_the_printed_command_opens_the_failure_paused_in_a_window(pytester):
    pytester.makepyfile(game=GAME, test_lamp=TESTS)
    command = [sys.executable, "-m", "pytest", "test_lamp.py::test_waiting_in_vain", "--emberframe-inspect"]
    with virtual_display() as display, running(command, env=os.environ | {"DISPLAY": display}) as process:
        xdotool("mousemove", 640, 360, display=display)
        written = pytester.path / "tests/test_play_1.rec"
        wait_for(lambda: xdotool("key", "F10", display=display) or written.exists(), pause=0.3)
        assert (len(written.read_text().splitlines()), process.poll()) == (6, None)


def test_a_run_clicks_entities_and_widgets_and_waits_for_a_scene(play):
    class Question(Menu):
        def build(self):
            self.yes = Button("Yes", lambda: self.owner.scene.replace(Scene(), fade=0.5))
            return [Panel([Button("No", self.back), self.yes], anchor="left")]

    class Yard(Scene):
        def enter(self):
            self.box, self.behind = (self.owner.world.spawn("box", (2, 1, z)) for z in (3, -50))
            self.box.on_click(lambda: self.owner.scene.push(Question()))
            self.owner.camera.fixed((0, 2, -5), (0, 1, 0))

    run = play(Yard(), steps=1)
    with pytest.raises(pytest.fail.Exception, match="out of the camera's view"):
        run.click(run.current.behind)
    run.click(run.current.box)
    run.until_scene("Question")
    run.click(run.current.yes)
    assert (run.until_scene("Scene") > 10, run.scene.names) == (True, ("Yard", "Scene"))
    with pytest.raises(pytest.fail.Exception, match="'boss' has not come after 3 steps"):
        run.until_scene("boss", limit=3)


OTHER_PLUGIN = """
import pytest

def pytest_addoption(parser):
    parser.addoption("--update-goldens", action="store_true")

@pytest.fixture
def golden(pytestconfig):
    return ("theirs", pytestconfig.getoption("--update-goldens"))
"""


@pytest.mark.parametrize(("home", "flags"), [("conftest", []), ("theirs", ["-p", "theirs"])])
def test_another_project_keeps_its_fixtures_flag_modules_and_files(pytester, home, flags):
    pytester.makepyfile(**{home: OTHER_PLUGIN}, engine="RPM = 1")
    pytester.makepyfile("""
        import pytest, engine

        @pytest.fixture
        def user_dir():
            raise RuntimeError("nothing asks for this")

        def test_theirs(golden):
            assert (engine.RPM, golden) == (1, ("theirs", True))
    """)
    (page := pytester.mkdir("golden-failures") / "index.html").write_text("theirs")
    pytester.runpytest_subprocess("--update-goldens", *flags).assert_outcomes(passed=1)
    assert page.read_text() == "theirs"


def test_pytest_rewrites_a_project_s_game_but_not_the_installed_engine(pytester, monkeypatch):
    site = pytester.mkdir("site")
    files = {
        "pytest_emberframe.py": Path(pytest_emberframe.__file__).read_text(encoding="utf-8"),
        "engine/__init__.py": "assert True",
        "game/__init__.py": "",
        "emberframe-9.dist-info/METADATA": "Name: emberframe\nVersion: 9",
        "emberframe-9.dist-info/entry_points.txt": "[pytest11]\nemberframe = pytest_emberframe",
        "emberframe-9.dist-info/RECORD": "engine/__init__.py,,\ngame/__init__.py,,\npytest_emberframe.py,,",
        "../game/__init__.py": "",
        "../game/test_inside.py": "import engine\ndef test(): assert '@pytest_ar' in globals().keys() - vars(engine)",
    }
    for name, text in files.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(site))
    pytester.runpytest_subprocess("game").assert_outcomes(passed=1)


def test_a_test_that_uses_no_fixture_still_has_a_user_folder_of_its_own(pytester, user_dir):
    pytester.makepyfile(f"""
        import os, pathlib, pytest

        seen = [pathlib.Path({str(user_dir)!r})]

        @pytest.mark.parametrize("again", [False, True])
        def test_saving(again):
            seen.append(folder := pathlib.Path(os.environ["EMBERFRAME_USER_DIR"]))
            (folder / "saves").mkdir(parents=True)
            assert folder not in seen[:-1] and not (again and seen[1].exists())
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


@pytest.mark.slow
def test_goldens_change_only_by_the_flag_and_workers_share_one_page(pytester, monkeypatch):
    pytester.makepyfile("""
        import os, numpy as np, pytest

        @pytest.mark.parametrize("name", ["dawn", "dusk"])
        def test_picture(golden, name):
            golden.check(name, np.full((8, 8, 3), float(os.environ["LEVEL"])))
    """)
    page = pytester.path / "golden-failures" / "index.html"
    monkeypatch.setenv("LEVEL", "0.5")
    pytester.runpytest_subprocess("--update-goldens").assert_outcomes(passed=2)
    monkeypatch.setenv("LEVEL", "0.6")
    pytester.runpytest_subprocess("-n", "2").assert_outcomes(failed=2)
    images = [path.name for path in page.parent.glob("*.png")]
    assert len(images) == 6
    assert all(name in page.read_text() for name in images)
    monkeypatch.setenv("LEVEL", "0.5")
    pytester.runpytest_subprocess().assert_outcomes(passed=2)
    assert list(page.parent.iterdir()) == []


@pytest.fixture
def picture(tmp_path):
    pixels = np.random.default_rng(1).integers(10, 200, (360, 640, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    return pixels


@pytest.fixture
def judge(tmp_path):
    return Golden(tmp_path, FailurePage(tmp_path / "failures"), "a test", update=False)


def test_rounding_noise_and_a_few_stray_pixels_pass(judge, picture, tmp_path):
    noisy = picture + np.random.default_rng(2).integers(-2, 3, picture.shape)
    noisy[::100, ::100] = 255
    judge.check("noise", noisy)
    assert not (tmp_path / "failures").exists()


@pytest.mark.parametrize(
    ("place", "message"), [(np.s_[50:53, 70:73], "9 pixels differ .* at 70,50"), (np.s_[9, 100:200], "100 pixels")]
)
def test_a_small_real_defect_fails(judge, picture, place, message):
    picture[place] += 8
    with pytest.raises(pytest.fail.Exception, match=message):
        judge.check("noise", picture)


def test_a_missing_golden_or_another_size_fails(judge, picture, tmp_path):
    with pytest.raises(pytest.fail.Exception, match="missing"):
        judge.check("new", picture)
    assert not (tmp_path / "new.png").exists()
    with pytest.raises(pytest.fail.Exception, match="the picture is 640x100 and the golden 640x360"):
        judge.check("noise", picture[:100])


def test_asking_the_null_driver_for_a_picture_fails(play):
    with pytest.raises(pytest.fail.Exception, match="draws nothing"):
        play(Scene()).frame()
