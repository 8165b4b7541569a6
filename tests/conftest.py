import os
from pathlib import Path

import pytest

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
