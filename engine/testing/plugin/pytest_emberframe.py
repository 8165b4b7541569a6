"""The pytest plugin.

pytest loads it for every project in the environment, so it stays out of their way. It is installed as a top-level
module, because importing `engine` would shadow a project's own module of that name, and it imports the engine only once
one of its fixtures is used. Its flag and its fixtures yield to any other of the same name.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from engine.runtime.game import Game
    from engine.runtime.owner import cResourceMgr
    from engine.testing.failure_page import FailurePage
    from engine.testing.golden import Golden
    from engine.testing.player import Player
    from engine.testing.run import Run

_UPDATE_GOLDENS = "--update-goldens"
_USER_DIR_VARIABLE = "EMBERFRAME_USER_DIR"
_FAILURES = "golden-failures"
_PLAYER: pytest.StashKey[Player] = pytest.StashKey()
_USER_DIR: pytest.StashKey[str] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    parser.addini("emberframe_game", "the game that `play` starts: a folder or an installed game's name")
    parser.getgroup("emberframe").addoption(
        "--emberframe-inspect", action="store_true", help="run scene tests in a window, and pause where one fails"
    )
    # A plugin or conftest that loads later overrides our fixtures. For an earlier one, ours are left out.
    earlier = [plugin for plugin in pluginmanager.get_plugins() if isinstance(plugin, ModuleType)]
    fixtures = ModuleType("emberframe_fixtures")
    for name, function in _FIXTURES.items():
        if not any(name in vars(plugin) for plugin in earlier):
            setattr(fixtures, name, pytest.fixture(function, name=name))
    pluginmanager.register(fixtures)


class _PlainImporter:
    """Imports the packages installed beside this plugin as Python does, from their bytecode.

    pytest would rewrite their asserts, which takes a second: on every run, where it may not store the result.
    """

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        spec = PathFinder.find_spec(name, path) if package in ("engine", "game") else None
        return spec if spec and str(spec.origin).startswith(f"{Path(__file__).with_name(package)}{os.sep}") else None


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    sys.meta_path.insert(0, _PlainImporter)
    early_config.add_cleanup(lambda: sys.meta_path.remove(_PlainImporter))
    yield
    # Add the flag only when it is wanted and nobody else has it, since a conftest may add its own at any time.
    if {_UPDATE_GOLDENS, "--help", "-h"} & set(args):
        _, unknown = parser.parse_known_and_unknown_args([_UPDATE_GOLDENS, "value"])
        if _UPDATE_GOLDENS in unknown:
            group = parser.getgroup("emberframe")
            group.addoption(_UPDATE_GOLDENS, action="store_true", help="write the goldens that are missing or differ")


def _play(_emberframe_player: Player) -> Callable[..., Run]:
    """`play(scene, seed=0, steps=0, presses={step: action})` starts a scene with no window, sound card or clock."""
    return _emberframe_player.play


def _replay(_emberframe_player: Player) -> Callable[..., Run]:
    """`replay("bug.rec")` plays a recording, and fails at the first step that differs from it."""
    return _emberframe_player.replay


def _golden(request: pytest.FixtureRequest) -> Golden:
    """`golden.check(name, picture)` compares a picture with goldens/NAME.png, which `--update-goldens` writes."""
    from engine.testing.golden import Golden

    update = bool(request.config.getoption(_UPDATE_GOLDENS, default=False))
    return Golden(request.path.parent / "goldens", _failure_page(request.config), request.node.nodeid, update)


def _user_dir(request: pytest.FixtureRequest) -> Path:
    """The folder for this test's saves and options, which also holds for the processes that it starts."""
    folder = Path(request.node.stash[_USER_DIR])
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


_FIXTURES: dict[str, Callable[..., object]] = {
    "play": _play,
    "replay": _replay,
    "golden": _golden,
    "user_dir": _user_dir,
}


@pytest.fixture(scope="session")
def _emberframe_game(pytestconfig: pytest.Config) -> Iterator[Game]:
    from engine.content.memo import memoizing
    from engine.runtime.game import holds_game, load_game

    root, chosen = pytestconfig.rootpath, pytestconfig.getini("emberframe_game")
    with memoizing():  # so that only the first test pays for reading the large assets
        yield load_game(root / chosen if holds_game(root / chosen) else chosen or None)


@pytest.fixture
def _emberframe_player(request: pytest.FixtureRequest, _emberframe_game: Game) -> Iterator[Player]:
    from engine.testing.player import Player

    # Only `soft` gives the same pixels on every machine.
    driver = "soft" if "golden" in request.fixturenames else "null"
    in_window = request.config.getoption("--emberframe-inspect")
    player = request.node.stash[_PLAYER] = Player(_emberframe_game, driver, request.path.parent, in_window=in_window)
    yield player
    player.finish(judge=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Keep every test from the player's real saves, however it starts the engine. The folder is made on first use."""
    name = f"emberframe-{os.urandom(8).hex()}"
    folder = item.stash[_USER_DIR] = os.path.join(tempfile.gettempdir(), name)  # noqa: PTH118 - pathlib is slower
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(_USER_DIR_VARIABLE, folder)
        try:
            return (yield)
        finally:
            if os.access(folder, os.F_OK):
                shutil.rmtree(folder, ignore_errors=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Judging leaks here, and not in a fixture's teardown, makes them a failure of the test and not an error."""
    from_fixture = _singleton()
    try:
        yield
        if _PLAYER in item.stash:
            item.stash[_PLAYER].finish()
    except (Exception, pytest.fail.Exception):
        if _PLAYER in item.stash and not item.get_closest_marker("xfail"):
            file = os.path.relpath(item.path, item.config.invocation_params.dir)
            test = "::".join([file, *item.nodeid.split("::", 1)[1:]])
            if report := item.stash[_PLAYER].report_failure(_failure_page(item.config).claim_folder, test):
                item.add_report_section("call", "scene", report)
        raise
    finally:
        if (left := _singleton()) is not None and left is not from_fixture:
            left.all_free()


def pytest_sessionstart(session: pytest.Session) -> None:
    if _has_failures(session.config):
        _failure_page(session.config).clear()


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if _has_failures(config) and (page := _failure_page(config)).assemble():
        terminalreporter.write_line(f"Golden images that differ: {page.path.as_uri()}")


def _singleton() -> cResourceMgr | None:
    owner_class = getattr(sys.modules.get("engine.runtime.owner"), "cResourceMgr", None)
    return getattr(owner_class, "_instance", None)


def _has_failures(config: pytest.Config) -> bool:
    """Whether the folder of failures is ours, by its marker file. xdist's workers leave it to their controller."""
    return not hasattr(config, "workerinput") and (config.rootpath / _FAILURES / ".emberframe").exists()


def _failure_page(config: pytest.Config) -> FailurePage:
    from engine.testing.failure_page import FailurePage

    return FailurePage(config.rootpath / _FAILURES)
