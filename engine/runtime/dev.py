"""Development mode (`--dev`): hot reload, the error and statistics overlays, pausing and single-stepping."""

from __future__ import annotations

import os
from itertools import count, islice
from typing import TYPE_CHECKING

from engine.base.errors import EngineError, log
from engine.base.paths import working_folder
from engine.platform.events import ButtonChanged, Event
from engine.runtime import dev_overlay
from engine.runtime.reload import Reloader
from engine.runtime.screenshots import write_png

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.render.draw_list import DrawList
    from engine.runtime.graphics import Graphics
    from engine.runtime.loop import Loop

_KEYS_HELP = "F3 statistics    F5 pause    F6 step    F12 screenshot"


class DevTools:
    def __init__(self, owner: Owner, loop: Loop, graphics: Graphics) -> None:
        self._loop, self._graphics = loop, graphics
        self._keys = {"f3": self._toggle_stats, "f5": self._toggle_pause, "f6": self._step, "f12": self._screenshot}
        # Timings differ from run to run, which would spoil a headless screenshot.
        self._shows_stats = graphics.window is not None
        self._folder = working_folder()  # errors leave it out of their paths, and screenshots go under it
        self.reloader = Reloader(owner, graphics)
        loop.before_frame.subscribe(self.reloader.poll)
        loop.after_draw.subscribe(self._draw)
        loop.event_filters.insert(0, self._filter_dev_keys)

    def close(self) -> None:
        self.reloader.close()

    def _filter_dev_keys(self, event: Event) -> bool:
        if not (isinstance(event, ButtonChanged) and event.control in self._keys):
            return True
        if event.down:
            self._keys[event.control]()
        return False

    def _toggle_stats(self) -> None:
        self._shows_stats = not self._shows_stats

    def _toggle_pause(self) -> None:
        self._loop.steps_while_paused = 0 if self._loop.steps_while_paused is None else None

    def _step(self) -> None:
        self._loop.steps_while_paused = (self._loop.steps_while_paused or 0) + 1

    def _screenshot(self) -> None:
        path = next(
            path for number in count(1) if not (path := self._folder / "screenshots" / f"{number:04}.png").exists()
        )
        self._loop.draw(with_tools=False)
        try:
            write_png(path, self._graphics.swap_chain.read())
            log.info("saved %s", path)
        except EngineError as error:
            log.warning("%s", error)

    def _draw(self, draw: DrawList) -> None:
        if self._shows_stats:
            recent = list(islice(reversed(self._loop.frame_seconds), dev_overlay.GRAPH_FRAMES))[::-1]
            dev_overlay.draw_stats(draw, recent, self._stats(), _KEYS_HELP)
        if errors := self.reloader.errors:
            dev_overlay.draw_errors(draw, [error.replace(f"{self._folder}{os.sep}", "") for error in errors])

    def _stats(self) -> list[tuple[str, str]]:
        loop, renderer = self._loop, self._graphics.renderer
        passes = {f"pass: {name}": spent for name, spent in (renderer.pass_seconds if renderer else {}).items()}
        return [
            *((name, f"{spent * 1000:.2f} ms") for name, spent in (loop.manager_seconds | passes).items()),
            ("draw calls", str(loop.draw_calls)),
            ("live objects", str(len(self._graphics.device.live_objects()))),
            ("reloaded", self.reloader.latest or "nothing yet"),
            ("game", "running" if loop.steps_while_paused is None else "paused"),
        ]
