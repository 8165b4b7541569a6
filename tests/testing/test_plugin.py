"""The plugin as a user meets it: in a folder of their own, under a pytest of their own."""

import numpy as np
import pytest
from PIL import Image

from engine import Scene
from engine.testing import Golden
from engine.testing.failure_page import FailurePage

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
        ]
    )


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
