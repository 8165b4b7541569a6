import os
import sys
from pathlib import Path

import pytest

from engine.d3d import Device, DriverError
from engine.d3d.gl import buffers
from tests.outside import HIDDEN_OPENGL, NEEDS_OPENGL, NEEDS_PYTHON_3_12, missing_opengl

# Tests never touch the user's own cache or sound card, and neither do the processes that they start.
os.environ.setdefault("EMBERFRAME_CACHE", str(Path(__file__).parent.parent / ".shader_cache"))
os.environ["SDL_AUDIODRIVER"] = "dummy"
# Containers often set this, and then each of those processes would compile the engine's source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Constants go through the ring, as on a GPU. The processes that tests start cover writing them in place.
buffers.IN_PLACE_RENDERERS = ()

pytest_plugins = ["pytester"]

SLOW = "slow: run with --slow"


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_sessionstart():
    if os.environ.get("EMBERFRAME_PYGAME_CE"):
        from engine.platform.sdl import pygame

        if not hasattr(pygame, "IS_CE"):
            raise pytest.UsageError(f"this run is for pygame-ce, but found {pygame.__file__}")
    if HIDDEN_OPENGL:
        with Device() as device:  # which also has the fallback announced before any test listens for warnings
            if device.driver != "soft":
                raise pytest.UsageError(f"OpenGL should be hidden, but {device.renderer} was found")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skipif(True, reason=SLOW), append=False)  # ahead of any other reason


@pytest.fixture(autouse=True)
def _forget_loose_games(tmp_path_factory):
    """Loading a game from a folder imports it. The next test's `game` or `rules` must not be this one's."""
    path, modules, temporary = sys.path.copy(), set(sys.modules), str(tmp_path_factory.getbasetemp())
    yield
    sys.path[:] = path
    for name in sys.modules.keys() - modules:
        if str(getattr(sys.modules[name], "__file__", "")).startswith(temporary):
            del sys.modules[name]


@pytest.fixture(scope="session")
def opengl():
    """For tests that ask for `gl` in another process, or through a command."""
    Device("gl").release()


@pytest.fixture(scope="module", params=["gl", "soft"])
def driver(request):
    """The name of each driver that draws."""
    Device(request.param).release()
    return request.param


@pytest.fixture(scope="module", params=["auto", pytest.param("soft", marks=pytest.mark.slow)])
def any_driver(request):
    """For tests that are too costly to run on both drivers every time."""
    return request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A test or a fixture says that it needs OpenGL simply by asking for it."""
    try:
        return (yield)
    except DriverError as error:
        if "is not available" not in str(error):
            raise
        missing_opengl(str(error))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With OpenGL hidden, nothing else that the machine lacks is a reason to skip."""
    report = yield
    if HIDDEN_OPENGL and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in (NEEDS_OPENGL, NEEDS_PYTHON_3_12, SLOW):
            report.outcome, report.longrepr = "failed", f"only tests that need OpenGL may skip in this run: {reason}"
    return report


pytest_runtest_setup = pytest_runtest_call
pytest_make_collect_report = pytest_runtest_makereport
