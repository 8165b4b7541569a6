"""Starts runs for one test, and sees that each ends with nothing left over."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from engine.runtime.owner import cResourceMgr
from engine.runtime.recording import InputLog
from engine.testing.run import Presses, Run

if TYPE_CHECKING:
    from engine.managers.scene import Scene
    from engine.runtime.game import Game


class Player:
    """A second run ends the first and finds its saves and options, as when a game is started again."""

    def __init__(self, game: Game, driver: str, folder: Path, *, in_window: bool = False) -> None:
        self._defaults: dict[str, Any] = {"game": game, "driver": driver, "headless": True, "quality": "low"}
        self._folder = folder
        self._in_window = in_window
        self._owner: cResourceMgr | None = None
        self._inputs: InputLog | None = None

    def play(
        self,
        scene: Scene | str | None = None,
        *,
        seed: int = 0,
        steps: int = 0,
        presses: Presses | None = None,
        size: tuple[int, int] = (640, 360),
        **settings: Any,
    ) -> Run:
        """Start a scene and run `steps` steps. `presses` taps actions on numbered steps, counted from 0.

        `settings` are those of `cResourceMgr.instance`.
        """
        run = self._start(scene, presses, seed=seed, size=size, **settings)
        run.step(steps)
        return run

    def replay(self, recording: str | Path, scene: Scene | None = None, **settings: Any) -> Run:
        """Play a recording, named from the test's folder, to its end. It raises at the first step that differs."""
        run = self._start(scene, None, replay=self._folder / recording, **settings)
        assert run.owner.settings.replay is not None
        run.step(len(run.owner.settings.replay.steps))
        return run

    def report_failure(self, folder: Callable[[], Path], test: str) -> str:
        """Keep the run's recording and picture, or in a window, hand it to the developer. Return what to print."""
        owner = self._owner
        if owner is None or self._inputs is None or owner.freed:
            return ""
        if not self._in_window:
            from engine.testing.failure_record import record_failure

            return record_failure(owner, self._inputs, folder(), test)
        owner.loop.event_filters.remove(_ignore)
        owner.loop.error_handler, owner.loop.steps_while_paused, owner.sound.muted = self._error_handler, 0, False
        owner.loop.run()
        return ""

    def finish(self, *, judge: bool = True) -> None:
        __tracebackhide__ = True
        owner, self._owner = self._owner, None
        if owner is not None:
            owner.all_free()
            if judge and owner.leaks:
                pytest.fail(f"never released: {', '.join(owner.leaks)}; call release(), or have a scene own() them")

    def _start(self, scene: Scene | str | None, presses: Presses | None, **settings: Any) -> Run:
        self.finish()
        settings = self._defaults | settings
        if self._in_window:
            settings |= {"headless": False, "dev": True, "driver": "auto", "placeholders": False}
        self._owner = owner = cResourceMgr.instance(**settings)
        self._inputs = InputLog(owner)
        if self._in_window:  # until it fails, the test runs as it does with no window
            self._error_handler, owner.loop.error_handler = owner.loop.error_handler, None
            owner.loop.event_filters.insert(0, _ignore)
            owner.sound.muted = True
        owner.start(scene)
        return Run(owner, presses or {})


def _ignore(event: object) -> bool:
    return False
