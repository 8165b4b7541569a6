"""The flags and the run loop that `play`, `view` and `shader watch` share."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import click

from engine.base.errors import EngineError, log
from engine.base.files import write_output
from engine.cli import LAUNCHED_AT
from engine.cli.flags import FILE, parse_size
from engine.runtime.screenshots import write_png

if TYPE_CHECKING:
    from engine.managers.scene import Scene
    from engine.runtime.owner import cResourceMgr
    from engine.runtime.settings import SettingsArguments


@dataclass(frozen=True)
class Session:
    headless: bool
    frames: int | None
    size: tuple[int, int] | None
    driver: str
    quality: str | None
    screenshot: Path | None
    report: Path | None

    def run(
        self,
        scene: Scene | str | None,
        prepare: Callable[[cResourceMgr], object] | None = None,
        **settings: Unpack[SettingsArguments],
    ) -> None:
        """Play `scene` and free everything. The screenshot and the report outlast Ctrl-C, and the report a crash."""
        from engine import cResourceMgr

        settings |= {"headless": self.headless, "driver": self.driver, "size": self.size, "quality": self.quality}
        settings.setdefault("placeholders", False)  # a tool that shows one file should say that it is broken
        owner = cResourceMgr.instance(**settings)
        figures: dict[str, Any] = {}
        try:
            with owner:
                if self.driver == "auto":
                    click.echo(f"Driver: {owner.device.driver} ({owner.device.renderer})")
                if prepare:
                    prepare(owner)
                try:
                    owner.run(scene, frames=self.frames)
                except (KeyboardInterrupt, SystemExit):
                    figures = self._finish(owner)
                    raise
                except Exception as error:
                    if not isinstance(error, EngineError):
                        with suppress(Exception):  # the game is in no known state, and its own error matters more
                            figures = _report_figures(owner)
                    raise
                figures = self._finish(owner)
        finally:
            if figures and self.report:
                figures |= {"teardown": owner.freed, "live_objects": len(owner.leaks)}
                write_output(self.report, f"{json.dumps(figures, indent=2)}\n".encode())
        if owner.leaks:
            log.warning("these objects were never released: %s", ", ".join(owner.leaks))

    def _finish(self, owner: cResourceMgr) -> dict[str, Any]:
        if self.screenshot:
            write_png(self.screenshot, owner.graphics.swap_chain.read() if owner.loop.frames else owner.screenshot())
        return _report_figures(owner) if self.report else {}


def _report_figures(owner: cResourceMgr) -> dict[str, Any]:
    """What the report needs from the living managers."""
    import numpy as np

    loop = owner.loop
    median, p99 = np.percentile(np.array(loop.frame_seconds or [0]) * 1000, [50, 99]).round(3).tolist()
    return {
        "driver": owner.device.driver,
        "renderer": owner.device.renderer,
        "frames": loop.frames,
        "scene": owner.scene.latest_name,
        "state_hash": owner.state_hash(),
        "first_frame_s": loop.first_frame_at and round(loop.first_frame_at - LAUNCHED_AT, 3),
        "frame_ms": {"median": median, "p99": p99},
        "draw_calls": loop.draw_calls,
    }


_OPTIONS = (
    click.option("--headless", is_flag=True, help="Use no window and no sound card. One frame is one fixed step."),
    click.option("--frames", type=click.IntRange(min=0), metavar="N", help="Stop after N frames."),
    click.option("--size", callback=parse_size, metavar="WxH", help="The size of the picture in pixels."),
    click.option("--driver", type=click.Choice(["auto", "gl", "soft", "null"]), default="auto", help="What draws."),
    click.option("--quality", type=click.Choice(["auto", "low", "medium", "high"]), help="The preset for this run."),
    click.option("--screenshot", type=FILE, metavar="PNG", help="Save the last frame."),
    click.option("--report", type=FILE, metavar="JSON", help="Save figures about the run."),
)


def session_options(function: Callable[..., object]) -> Callable[..., object]:
    """Add the shared flags to a command, whose function gets them as one argument, `session`."""

    @wraps(function)
    def gather(**arguments: Any) -> object:
        session = Session(**{field.name: arguments.pop(field.name) for field in fields(Session)})
        return function(session=session, **arguments)

    for option in reversed(_OPTIONS):
        gather = option(gather)
    return gather
