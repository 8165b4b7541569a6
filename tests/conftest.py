import os
from pathlib import Path

import pytest

from engine.d3d import Device, DriverError
from tests.outside import missing

# Tests never touch the user's own cache or sound card, and neither do the processes that they start.
os.environ.setdefault("EMBERFRAME_CACHE", str(Path(__file__).parent.parent / ".shader_cache"))
os.environ["SDL_AUDIODRIVER"] = "dummy"

pytest_plugins = ["pytester"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: run with --slow"))


@pytest.fixture(scope="session")
def opengl():
    """For tests that draw in another process, or through a command."""
    try:
        Device("gl").release()
    except DriverError as error:
        missing(str(error))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Any other test says that it needs OpenGL simply by asking for it."""
    try:
        return (yield)
    except DriverError as error:
        if "is not available" not in str(error):
            raise
        missing(str(error))
