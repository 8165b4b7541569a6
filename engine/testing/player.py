"""Starts runs for one test, and sees that each ends with nothing left over."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from engine.runtime.owner import cResourceMgr
from engine.testing.run import Presses, Run

if TYPE_CHECKING:
    from engine.managers.scene import Scene
    from engine.runtime.game import Game


class Player:
    """A second run ends the first and finds its saves and options, as when a game is started again."""

    def __init__(self, game: Game, driver: str, folder: Path) -> None:
        self._defaults: dict[str, Any] = {"game": game, "driver": driver, "headless": True, "quality": "low"}
        self._folder = folder
        self._owner: cResourceMgr | None = None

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

    def finish(self, *, judge: bool = True) -> None:
        __tracebackhide__ = True
        owner, self._owner = self._owner, None
        if owner is not None:
            owner.all_free()
            if judge and owner.leaks:
                pytest.fail(f"never released: {', '.join(owner.leaks)}; call release(), or have a scene own() them")

    def _start(self, scene: Scene | str | None, presses: Presses | None, **settings: Any) -> Run:
        self.finish()
        self._owner = cResourceMgr.instance(**(self._defaults | settings))
        self._owner.start(scene)
        return Run(self._owner, presses or {})
