"""The pytest plugin. It loads with every run of pytest, so the engine is imported only once a fixture is used."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from engine.testing.failure_page import FailurePage

if TYPE_CHECKING:
    from engine.runtime.game import Game
    from engine.runtime.owner import cResourceMgr
    from engine.testing.golden import Golden
    from engine.testing.player import Player
    from engine.testing.run import Run

_PLAYER: pytest.StashKey[Player] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("emberframe")
    group.addoption("--update-goldens", action="store_true", help="write the golden images that are missing or differ")
    parser.addini("emberframe_game", "the game that `play` starts: a folder or an installed game's name")


@pytest.fixture
def play(_player: Player) -> Callable[..., Run]:
    """`play(scene, seed=0, steps=0, presses={step: action})` starts a scene with no window, sound card or clock."""
    return _player.play


@pytest.fixture
def replay(_player: Player) -> Callable[..., Run]:
    """`replay("bug.rec")` plays a recording, and fails at the first step that differs from it."""
    return _player.replay


@pytest.fixture
def golden(request: pytest.FixtureRequest) -> Golden:
    """`golden.check(name, picture)` compares a picture with goldens/NAME.png beside the test."""
    from engine.testing.golden import Golden

    update = request.config.getoption("--update-goldens")
    return Golden(request.path.parent / "goldens", _page(request.config), request.node.nodeid, update)


@pytest.fixture(autouse=True)
def user_dir() -> Iterator[Path]:
    """The folder for this test's saves and options, which also holds for the processes that it starts."""
    with tempfile.TemporaryDirectory(prefix="emberframe-") as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMBERFRAME_USER_DIR", folder)
        yield Path(folder)


@pytest.fixture(scope="session")
def _game(pytestconfig: pytest.Config) -> Iterator[Game]:
    from engine.content.memo import remembering
    from engine.runtime.game import holds_game, load_game

    root, chosen = pytestconfig.rootpath, pytestconfig.getini("emberframe_game")
    with remembering():  # so that only the first test pays for reading the large assets
        yield load_game(root / chosen if holds_game(root / chosen) else chosen or None)


@pytest.fixture
def _player(request: pytest.FixtureRequest, _game: Game, user_dir: Path) -> Iterator[Player]:
    from engine.testing.player import Player

    # Only `soft` gives the same pixels on every machine.
    driver = "soft" if "golden" in request.fixturenames else "null"
    player = request.node.stash[_PLAYER] = Player(_game, driver, request.path.parent)
    yield player
    player.finish(judge=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Judging leaks here, and not in a fixture's teardown, makes them a failure of the test and not an error."""
    from_fixture = _singleton()
    try:
        yield
        if _PLAYER in item.stash:
            item.stash[_PLAYER].finish()
    finally:
        if (left := _singleton()) is not None and left is not from_fixture:
            left.all_free()


def pytest_sessionstart(session: pytest.Session) -> None:
    if not _is_worker(session.config):
        _page(session.config).clear()


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if not _is_worker(config) and (page := _page(config)).assemble():
        terminalreporter.write_line(f"Golden images that differ: {page.path.as_uri()}")


def _singleton() -> cResourceMgr | None:
    module = sys.modules.get("engine.runtime.owner")
    return module.cResourceMgr._instance if module else None


def _page(config: pytest.Config) -> FailurePage:
    return FailurePage(config.rootpath / "golden-failures")


def _is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")
