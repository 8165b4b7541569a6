"""Measures hot reload: `python -m tools.bench.reload latency|stall|soak`."""

import json
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import click
from tqdm import trange

from engine import DrawList, Material, Scene, cResourceMgr
from engine.base.errors import log
from engine.d3d.gl.draws import Draws
from engine.d3d.gl.programs import GlProgram
from engine.render import STOCK_SHADERS
from engine.runtime.game import load_game
from tools.bench.process import holdings, print_growth

_BETWEEN_FRAMES = 0.004  # seconds, in which the compile process has the cores
_SMALL = """
float4 VS(uint id : SV_VertexID) : SV_Position { return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0, 1); }
float4 PS(float4 at : SV_Position) : SV_Target { return float4(frac(at.xy / 16) * LEVEL, 0, 1); }
technique Fill { pass { VertexShader = compile vs_5_0 VS(); PixelShader = compile ps_5_0 PS(); } }
"""


def _standard() -> str:
    """The stock material, with its result scaled so that each edit shows."""
    include = '#include "emberframe.hlsli"'
    source = (STOCK_SHADERS / "standard.fx").read_text(encoding="utf-8")
    return source.replace(include, f"{include}\n#define Finish(c, s) Finish((c) * LEVEL, s)")


_SOURCES: dict[str, Callable[[], str]] = {"small": lambda: _SMALL, "standard": _standard}

_edits = click.option("--edits", type=click.IntRange(min=1), default=15, show_default=True)


class Stage(Scene):
    def __init__(self, kind: str) -> None:
        self._kind, self._material = kind, Material(shader="edited.fx")

    def enter(self) -> None:
        if self._kind == "standard":
            self.owner.character.spawn("models/hero.glb").material = self._material
            self.owner.camera.fixed((0, 1, 3), (0, 1, 0))

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.environment.sky = False
        if self._kind == "small":
            draw.post(self._material)


@dataclass
class Bench:
    owner: cResourceMgr
    path: Path
    source: str
    driver_seconds: float = 0.0
    """This thread's time in the driver's link and draw calls. A draw is slow only the first time, when it compiles."""

    def save(self, edit: int, broken: bool = False) -> None:
        # No edit is like any before it, so neither our cache nor the driver's can help.
        unique = time.time_ns() % 10**6 / 10**7
        level, mistake = (0.25 if edit % 2 else 1.0) - unique, f"oops{edit}" if broken else ""
        self.path.write_text(f"#define LEVEL {level} {mistake}\n{self.source}", encoding="utf-8")

    def reload(self, edit: int, broken: bool = False) -> list[float]:
        """Save an edit and play until it is taken up. Return what `frame` gives for each of those frames."""
        reloader, frames = self.owner._dev.reloader, []
        before = reloader.reloads
        self.save(edit, broken)
        while reloader.reloads == before:
            frames.append(self.frame())
            time.sleep(_BETWEEN_FRAMES)
        if bool(reloader.errors) != broken:
            raise click.ClickException(f"edit {edit} {'was not refused' if broken else f'failed: {reloader.errors}'}")
        return frames

    def frame(self) -> float:
        """Return the seconds of this thread that the frame took outside the driver."""
        start, in_the_driver = time.thread_time(), self.driver_seconds
        self.owner.frame()
        return time.thread_time() - start - (self.driver_seconds - in_the_driver)


@contextmanager
def _bench(kind: str) -> Iterator[Bench]:
    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            start = time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                bench.driver_seconds += time.thread_time() - start

        return call

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, EMBERFRAME_CACHE=f"{folder}/cache", MESA_SHADER_CACHE_DISABLE="true"),
        mock.patch.object(GlProgram, "link", timed(GlProgram.link)),
        mock.patch.object(GlProgram, "link_in_background", timed(GlProgram.link_in_background)),
        mock.patch.object(Draws, "draw", timed(Draws.draw)),
        mock.patch.object(Draws, "draw_indexed", timed(Draws.draw_indexed)),
        mock.patch.object(log, "disabled", True),
    ):
        shutil.copytree(load_game().assets[0] / "models", Path(folder, "models"))
        with cResourceMgr.instance(headless=True, size=(96, 96), assets=folder, user_dir=folder, dev=True) as owner:
            bench = Bench(owner, Path(folder, "edited.fx"), _SOURCES[kind]())
            bench.save(0)
            time.sleep(2)  # the compile process starts while a person is still reaching for the editor
            owner.run(Stage(kind), frames=30)
            yield bench


@click.group()
def main() -> None:
    """Measure hot reload."""


@main.command()
@_edits
def latency(edits: int) -> None:
    """From a save to changed pixels."""
    figures: dict[str, float] = {}
    for kind in _SOURCES:
        totals, own = [], []
        with _bench(kind) as bench:
            for edit in range(1, edits + 1):
                before = bench.owner.screenshot()
                bench.driver_seconds, start = 0.0, time.perf_counter()
                bench.reload(edit)
                if (bench.owner.screenshot() == before).all():
                    raise click.ClickException(f"edit {edit} did not show")
                totals.append(time.perf_counter() - start)
                own.append(totals[-1] - bench.driver_seconds)
        figures |= _figures(kind, totals) | _figures(f"{kind}_without_driver", own)
    print(json.dumps(figures))


@main.command()
@_edits
def stall(edits: int) -> None:
    """What the worst frame of a reload costs this thread beyond a usual one and the driver's work, with drawing off."""
    os.environ["GALLIUM_NOOP"] = "1"
    figures: dict[str, float] = {}
    for kind in _SOURCES:
        with _bench(kind) as bench:
            usual = statistics.median(bench.frame() for _ in range(100))
            figures |= _figures(kind, [max(bench.reload(edit)) - usual for edit in range(1, edits + 1)])
    print(json.dumps(figures | {"worst_ms": max(figures.values())}))


@main.command()
@click.option("--reloads", type=click.IntRange(min=30), default=500, show_default=True)
def soak(reloads: int) -> None:
    """Growth after the first tenth of many reloads, a third of them broken. That tenth must show an error too."""
    with _bench("small") as bench:

        def measure() -> dict[str, float]:
            return holdings() | {"device objects": len(bench.owner.device.children)}

        early = {}
        for edit in trange(1, reloads + 1, disable=None):
            bench.reload(edit, broken=edit % 3 == 0)
            if edit == reloads // 10:
                early = measure()
        print_growth(early, measure())


def _figures(name: str, seconds: list[float]) -> dict[str, float]:
    median, worst = statistics.median(seconds), max(seconds)
    return {f"{name}_median_ms": round(median * 1000, 1), f"{name}_worst_ms": round(worst * 1000, 1)}


if __name__ == "__main__":
    main()
