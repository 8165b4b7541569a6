"""Measures development mode on Ashvale: `python -m tools.bench.dev python|soak|overhead|replay`."""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import click
from msgspec.structs import replace

from engine import cResourceMgr
from engine.base.errors import log
from engine.managers.time import STEP
from engine.runtime.dev.tools import DevTools
from engine.runtime.settings import Settings
from tools.bench.fight import start_the_fight
from tools.bench.process import holdings, print_growth
from tools.bench.row import ROOT
from tools.fresh import fresh_engine

# Each has a file of Ashvale, a piece of it, and what takes that piece's place, given a number that is new each time.
_EDITS = {
    "method": ("rules/hero.py", "self._buffered_age += dt", "self._buffered_age += dt + 0 * {}"),
    "constant": ("rules/tactics.py", "CROUCH_TIME, DASH_TIME = 0.8, 0.6", "CROUCH_TIME, DASH_TIME = 0.8, 0.6{:07}"),
    "lambda": ("rules/hero.py", '"step", volume=0.6', '"step", volume=0.6{:07}'),
}


@dataclass
class Editing:
    owner: cResourceMgr
    folder: Path
    edits: int = 0

    def save(self, kind: str, broken: bool = False) -> tuple[float, float]:
        """Return the seconds until a step has run the new code, and the most CPU time that a frame's poll took."""
        name, old, new = _EDITS[kind]
        code, self.edits = self.owner.dev_tools.code, self.edits + 1
        source = (ROOT / "game" / name).read_text("utf-8")
        if old not in source:
            raise click.ClickException(f"{name} no longer holds {old!r}")
        done: list[bool] = []
        patched, error, worst = code.patched.subscribe(lambda: done.append(True)), code.error, 0.0
        mistake = f"{self.edits * ' '}(" if broken else ""
        (self.folder / name).write_text(source.replace(old, new.format(self.edits)) + mistake, "utf-8")
        start = time.perf_counter()
        while not done and code.error == error:
            time.sleep(STEP / 2)  # a frame that takes half of its time
            before = time.thread_time()
            self.owner.loop.poll()
            worst = max(worst, time.thread_time() - before)
            self.owner.loop.step()
        patched.release()
        if bool(code.error) != broken:
            raise click.ClickException(f"an edit of a {kind} went wrong: {code.error}")
        return time.perf_counter() - start, worst


@contextmanager
def _editing() -> Iterator[Editing]:
    """A copy of Ashvale's code runs the village."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(log, "disabled", True):
        shutil.copytree(ROOT / "game", Path(folder, "game"), ignore=shutil.ignore_patterns("__pycache__"))
        sys.path.insert(0, folder)
        with fresh_engine(game=Path(folder, "game"), assets=ROOT / "assets", driver="null", dev=True) as owner:
            owner.run("village", frames=30)
            time.sleep(2)  # the workers start while a person is still reaching for the editor
            yield Editing(owner, Path(folder, "game"))


@click.group()
def main() -> None:
    """Measure development mode."""


@main.command()
@click.option("--edits", type=click.IntRange(min=1), default=15, show_default=True)
def python(edits: int) -> None:
    """From a save to the new code's first step, and the most that this adds to a frame. Medians of the edits."""
    figures = {}
    with _editing() as editing:
        for kind in _EDITS:
            editing.save(kind)
            latencies, stalls = zip(*(editing.save(kind) for _ in range(edits)), strict=True)
            figures[f"{kind}_ms"] = round(statistics.median(latencies) * 1000, 1)
            figures[f"{kind}_stall_ms"] = round(statistics.median(stalls) * 1000, 1)
    worst = {name: max(figures[f"{kind}_{name}"] for kind in _EDITS) for name in ("ms", "stall_ms")}
    click.echo(json.dumps(figures | {f"worst_{name}": value for name, value in worst.items()}))


@main.command()
@click.option("--reloads", type=click.IntRange(min=30), default=500, show_default=True)
def soak(reloads: int) -> None:
    """Growth after the first tenth of many reloads of Python, a quarter of them broken."""
    with _editing() as editing:
        early = {}
        for number in range(1, reloads + 1):
            editing.save(("constant", "lambda", "method", "method")[number % 4], broken=number % 4 == 2)
            if number == reloads // 10:
                early = holdings()
        print_growth(early, holdings())


@main.command()
@click.option("--rounds", type=click.IntRange(min=1), default=3, show_default=True)
def overhead(rounds: int) -> None:
    """What development mode, as in a focused window, adds to the CPU time of the same 420 frames of the horde fight."""
    os.environ["GALLIUM_NOOP"] = "1"
    frames: dict[bool, list[list[float]]] = {False: [], True: []}
    resolve = Settings.resolve
    with (
        mock.patch.object(Settings, "resolve", lambda *given: replace(resolve(*given), samples_debug_checks=True)),
        mock.patch.object(DevTools, "_is_being_played", return_value=True),
    ):
        for dev in (False, True) * rounds:
            settings: dict[str, Any] = {"driver": "gl", "quality": "low", "seed": 1, "dev": dev, "debug": dev}
            with fresh_engine(game="ashvale", autopilot=True, **settings) as owner:
                start_the_fight(owner)
                owner.run(frames=120)
                frames[dev].append([_cpu_seconds(owner) for _ in range(420)])
    # The runs are the same frame for frame, so the least time of each frame is the one with the least interference.
    plain, with_dev = (statistics.mean(map(min, zip(*frames[dev], strict=True))) * 1000 for dev in (False, True))
    figures = {"plain_ms": plain, "dev_ms": with_dev, "percent": (with_dev / plain - 1) * 100}
    click.echo(json.dumps({name: round(value, 2) for name, value in figures.items()}))


def _cpu_seconds(owner: cResourceMgr) -> float:
    """With the file watchers polling as often as they do at 60 frames a second."""
    time.sleep(STEP / 2)
    start = time.thread_time()
    owner.frame()
    return time.thread_time() - start


@main.command()
@click.option("--seconds", type=click.IntRange(min=1), default=60, show_default=True, help="Of play.")
def replay(seconds: int) -> None:
    """How many times faster than play the autopilot's time in the field is replayed. It must end on the same hash."""
    steps = round(seconds / STEP)
    with tempfile.TemporaryDirectory() as folder:
        with fresh_engine(game="ashvale", driver="null", seed=1, autopilot=True, dev=True) as owner:
            owner.start("field")
            owner.step(steps)
            played, log_file = owner.state_hash(), Path(folder, "log.rec")
            log_file.write_bytes(owner.dev_tools.timeline.log.contents())
        resume = json.dumps([str(log_file), steps, True])
        with (
            mock.patch.dict(os.environ, EMBERFRAME_RESUME=resume),
            fresh_engine(game="ashvale", driver="null", dev=True) as owner,
        ):
            owner.start("field")
            owner.loop.running, start = True, time.process_time()
            owner.dev_tools.timeline.poll()
            spent = time.process_time() - start
            if (owner.time.steps, owner.state_hash()) != (steps, played):
                raise click.ClickException("the replay ended in another state")
    figures = {"play_ms": seconds * 1000, "replay_ms": round(spent * 1000), "times_faster": round(seconds / spent, 1)}
    click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
