"""A machine with no OpenGL libraries, as `tools/dev.py --without-opengl` makes one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.outside import virtual_display
from tools.dev import without_opengl

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="hides libraries from Linux's linker")

FLAG = """
import os, pathlib, sys
from PIL import ImageGrab
from engine import Scene, cResourceMgr

class Red(Scene):
    def draw(self, draw, alpha):
        draw.sprites.rect((0, 0, *draw.size), (1, 0, 0))

for _ in range(2):
    with cResourceMgr.instance(headless="DISPLAY" not in os.environ, size=(64, 32)) as owner:
        owner.start(Red())
        owner.frame()
        assert owner.device.driver == "soft"
        if "DISPLAY" in os.environ:
            for _ in range(100):
                owner.frame()
                if (64 * 32, (255, 0, 0)) in ImageGrab.grab().getcolors():
                    break
            else:
                sys.exit("the window stays dark")
        assert not any(name in pathlib.Path("/proc/self/maps").read_text() for name in ("libGL", "libEGL", "_dri.so"))
"""
SKIPPING = """
import pytest
from engine.d3d import Device

def test_needs_gl(): Device("gl")
def test_its_fixture_needs_gl(opengl): pass
def test_merely_draws(): Device().release()
def test_has_another_excuse(): pytest.skip("tired")
"""


@pytest.fixture
def hidden(tmp_path):
    visible = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return visible | without_opengl(tmp_path) | {"PYTHONPATH": str(ROOT)}


def check_fallback(environment):
    done = subprocess.run([sys.executable, "-c", FLAG], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (said,) = done.stderr.splitlines()
    assert "'soft' driver" in said
    assert "libgl1-mesa-dri" in said


def test_auto_falls_back_to_soft_and_says_so_once(hidden):
    check_fallback(hidden)


@pytest.mark.slow
def test_a_window_falls_back_too(hidden):
    with virtual_display() as display:
        check_fallback(hidden | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"})


@pytest.mark.slow
def test_only_what_needs_opengl_may_skip_and_only_when_it_is_hidden(hidden, tmp_path):
    def summary(environment):
        command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-rA", "--tb=no", "-v"]
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True).stdout

    (tmp_path / "test_skipping.py").write_text(SKIPPING)
    assert "1 failed, 1 passed, 2 skipped" in summary(hidden)
    del hidden["EMBERFRAME_HIDDEN_OPENGL"]  # now it is merely missing
    assert "1 failed, 1 passed, 1 skipped, 1 error" in summary(hidden | {"CI": "true"})
