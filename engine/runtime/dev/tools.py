"""Development mode's keys and overlays, and how its parts work together."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from itertools import count, islice
from time import perf_counter
from typing import TYPE_CHECKING

from engine.base.errors import EngineError, log
from engine.base.packed import is_packed
from engine.base.paths import working_folder
from engine.managers.time import STEP
from engine.platform.events import ButtonChanged, Edited, Event
from engine.runtime.dev import overlay
from engine.runtime.dev.code_reload import CodeReloader
from engine.runtime.dev.error_pause import ErrorPause
from engine.runtime.dev.scene_test import write_test
from engine.runtime.dev.timeline import Timeline
from engine.runtime.reload import Reloader
from engine.runtime.screenshots import write_png

if TYPE_CHECKING:
    from engine.render.draw_list import DrawList
    from engine.runtime.dev.inspector.window import Inspector
    from engine.runtime.owner import cResourceMgr

_KEYS_HELP = (
    "F1 inspector    F3 statistics    F5 pause    F6 step",
    "F7, F8 step back    F9 replay    F10 write a test    F12 screenshot",
)
_REWIND_DELAY = 0.5  # seconds in which further presses add up, since each rewind restarts the program
_NOTICE_SECONDS = 4.0
_POLL_INTERVAL, _PLAYING_POLL_INTERVAL = 0.01, 0.25  # seconds between looks at the files
_CHECK_INTERVAL = 13  # frames; a prime, so that it does not keep in step with a game's own cycles


class DevTools:
    def __init__(self, owner: cResourceMgr, timeline: Timeline) -> None:
        self._owner, self._loop, self._graphics, self.timeline = owner, owner.loop, owner.graphics, timeline
        self._keys: dict[str, Callable[[], object]] = {
            "f1": self._toggle_inspector,
            "f3": self._toggle_stats,
            "f5": self._toggle_pause,
            "f6": self._step,
            "f7": partial(self._rewind, 1),
            "f8": partial(self._rewind, round(1 / STEP)),
            "f9": self._replay,
            "f10": self._write_test,
            "f12": self._screenshot,
        }
        self._shows_stats = False
        self._polled_at = 0.0
        self._folder = working_folder()  # errors leave it out of their paths, and screenshots go under it
        self._rewinding: tuple[int, float] | None = None  # the step to go to, and when
        self._notice = "F1 inspector    F3 statistics and the other keys", perf_counter() + _NOTICE_SECONDS
        self.inspector: Inspector | None = None
        self.reloader = Reloader(owner, owner.graphics)
        self.code = CodeReloader(owner)
        self.error_pause = ErrorPause(self._loop, self.code.is_game_file)
        self.code.patched.subscribe(self._resume_after_error)
        self._loop.before_frame.subscribe(self._poll)
        self._loop.after_draw.subscribe(self._draw)
        self._loop.event_filters.insert(0, self._filter_dev_keys)

    def close(self) -> None:
        if self.inspector:
            self.inspector.close()
        self.reloader.close()
        self.code.close()

    def _poll(self) -> None:
        interval = _PLAYING_POLL_INTERVAL if self._is_being_played() else _POLL_INTERVAL
        if check_files := perf_counter() - self._polled_at >= interval:
            self._polled_at = perf_counter()
        reloads = self.reloader.reloads
        self.reloader.poll(check_files=check_files)
        if self.reloader.reloads != reloads and not self.reloader.errors:  # the fix may be in a table or a map
            self._resume_after_error()
        self.code.poll(check_files=check_files)
        self.timeline.poll()
        if self._owner.settings.samples_debug_checks and (phase := self._loop.frames % _CHECK_INTERVAL) < 2:
            self._owner.device.context.check_draws(phase == 0)
        if self._rewinding and perf_counter() > self._rewinding[1]:
            (step, _), self._rewinding = self._rewinding, None
            self._restart(step, paused=True)

    def _is_being_played(self) -> bool:
        """Whether the window has the focus, and so the editor has not."""
        return self._graphics.window is not None and self._owner.is_alive("key") and self._owner.key.focused

    def _resume_after_error(self) -> None:
        if self.error_pause.needs_restart:
            self._replay()
        self.error_pause.resume()

    def _filter_dev_keys(self, event: Event) -> bool:
        if not (isinstance(event, ButtonChanged) and event.control in self._keys):
            return True
        if event.down:
            self._keys[event.control]()
        return False

    def _toggle_inspector(self) -> None:
        if self.inspector:
            self.inspector.close()
            self.inspector = None
        elif is_packed():
            self._notify("a packed game has no inspector")
        else:
            from engine.runtime.dev.inspector.window import Inspector

            self.inspector = Inspector(self._owner, self._edit, self.code.is_game_file, self._folder)

    def _edit(self, edit: Edited) -> None:
        self.timeline.return_control()  # an edit in the past starts another future
        self._loop.deliver([edit])

    def _toggle_stats(self) -> None:
        self._shows_stats = not self._shows_stats

    def _toggle_pause(self) -> None:
        if self._loop.error:
            self._resume_after_error()
        else:
            self._loop.steps_while_paused = 0 if self._loop.steps_while_paused is None else None

    def _step(self) -> None:
        self._loop.steps_while_paused = (self._loop.steps_while_paused or 0) + 1

    def _rewind(self, steps: int) -> None:
        self._loop.steps_while_paused = 0
        step = max((self._rewinding[0] if self._rewinding else self.timeline.step) - steps, 0)
        self._rewinding = step, perf_counter() + _REWIND_DELAY
        self._notify(f"going back to step {step}")

    def _replay(self) -> None:
        self._restart(self.timeline.step, paused=self._loop.steps_while_paused is not None)

    def _restart(self, step: int, *, paused: bool) -> None:
        if self.code.error:
            self._notify("the game would not start; mend the error first")
            return
        try:
            self.timeline.restart(step, paused=paused)
        except EngineError as error:
            self._notify(str(error))

    def _write_test(self) -> None:
        inputs = self.timeline.log
        try:
            self._notify(f"wrote {write_test(self._owner, inputs.contents(), inputs.first_scene, self._folder)}")
        except (EngineError, OSError) as error:
            self._notify(str(error))

    def _notify(self, notice: str) -> None:
        log.info("%s", notice)
        self._notice = notice, perf_counter() + _NOTICE_SECONDS

    def _screenshot(self) -> None:
        path = next(
            path for number in count(1) if not (path := self._folder / "screenshots" / f"{number:04}.png").exists()
        )
        self._loop.draw(with_tools=False)
        try:
            write_png(path, self._graphics.swap_chain.read())
            self._notify(f"saved {path}")
        except EngineError as error:
            log.warning("%s", error)

    def _draw(self, draw: DrawList) -> None:
        if self._shows_stats:
            recent = list(islice(reversed(self._loop.frame_seconds), overlay.GRAPH_FRAMES))[::-1]
            overlay.draw_stats(draw, recent, self._stats(), _KEYS_HELP)
        if errors := [*filter(None, (self.code.error, self.error_pause.report)), *self.reloader.errors]:
            overlay.draw_errors(draw, [self._shorten(error) for error in errors])
        elif self._graphics.window and perf_counter() < self._notice[1]:  # a headless picture must not depend on time
            overlay.draw_notice(draw, self._shorten(self._notice[0]))
        elif reason := next(reversed(self.code.unpatchable), None):
            overlay.draw_notice(draw, f"{self._shorten(reason)}. F9 restarts with the new code and replays to here")

    def _shorten(self, text: str) -> str:
        return text.replace(f"{self._folder}{os.sep}", "")

    def _stats(self) -> list[tuple[str, str]]:
        loop, renderer = self._loop, self._graphics.renderer
        passes = {f"pass: {name}": spent for name, spent in (renderer.pass_seconds if renderer else {}).items()}
        return [
            *((name, f"{spent * 1000:.2f} ms") for name, spent in (loop.manager_seconds | passes).items()),
            ("draw calls", str(loop.draw_calls)),
            ("live objects", str(len(self._graphics.device.live_objects()))),
            ("reloaded", self.reloader.latest or "no asset yet"),
            ("", self.code.latest or "no Python yet"),
            ("step", str(self.timeline.step)),
            ("game", "paused" if loop.is_paused else "running"),
        ]
