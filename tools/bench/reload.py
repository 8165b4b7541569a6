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
from engine.d3d.gl.programs import Program
from engine.render import STOCK_SHADERS
from engine.runtime.game import load_game
from tools.bench.process import holdings, print_growth

_SMALL = """
float4 VS(uint id : SV_VertexID) : SV_Position { return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, 0, 1); }
float4 PS(float4 at : SV_Position) : SV_Target { return float4(frac(at.xy / 16) * LEVEL, 0, 1); }
technique Fill { pass { VertexShader = compile vs_5_0 VS(); PixelShader = compile ps_5_0 PS(); } }
"""


def _standard() -> str:
    """The stock material, with its result scaled so that each edit shows."""
    source = (STOCK_SHADERS / "standard.fx").read_text()
    return source.replace(
        '#include "emberframe.hlsli"', '#include "emberframe.hlsli"\n#define Finish(c, s) Finish((c) * LEVEL, s)'
    )


_SOURCES: dict[str, Callable[[], str]] = {"small": lambda: _SMALL, "standard": _standard}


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
        level = (0.25 if edit % 2 else 1.0) - time.time_ns() % 10**6 / 10**7
        self.path.write_text(f"#define LEVEL {level}{f' oops{edit}' if broken else ''}\n{self.source}")

    def frames_until_reloaded(self) -> Iterator[None]:
        reloader = self.owner._dev.reloader
        before = reloader.reloads
        while reloader.reloads == before:
            yield
            time.sleep(0.004)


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
        mock.patch.object(Program, "link", timed(Program.link)),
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
@click.option("--edits", default=15, show_default=True)
def latency(edits: int) -> None:
    """From a save to changed pixels."""
    figures: dict[str, float] = {}
    for kind in _SOURCES:
        totals, own = [], []
        with _bench(kind) as bench:
            for edit in range(1, edits + 1):
                before, bench.driver_seconds, start = bench.owner.screenshot(), 0.0, time.perf_counter()
                bench.save(edit)
                for _ in bench.frames_until_reloaded():
                    bench.owner.frame()
                if (bench.owner.screenshot() == before).all():
                    raise SystemExit(f"the edit did not show: {bench.owner._dev.reloader.errors}")
                totals.append(time.perf_counter() - start)
                own.append(totals[-1] - bench.driver_seconds)
        figures |= _figures(kind, totals) | _figures(f"{kind}_without_driver", own)
    print(json.dumps(figures))


@main.command()
@click.option("--edits", default=15, show_default=True)
def stall(edits: int) -> None:
    """What the worst frame of a reload costs this thread beyond a usual one and the driver's work, with drawing off."""
    os.environ["GALLIUM_NOOP"] = "1"

    def frame(bench: Bench) -> float:
        bench.driver_seconds, start = 0.0, time.thread_time()
        bench.owner.frame()
        return time.thread_time() - start - bench.driver_seconds

    figures: dict[str, float] = {}
    for kind in _SOURCES:
        with _bench(kind) as bench:
            usual, extra = statistics.median(frame(bench) for _ in range(100)), []
            for edit in range(1, edits + 1):
                bench.save(edit)
                extra.append(max(frame(bench) for _ in bench.frames_until_reloaded()) - usual)
        figures |= _figures(kind, extra)
    print(json.dumps(figures))


@main.command()
@click.option("--reloads", default=500, show_default=True)
def soak(reloads: int) -> None:
    """Growth after the first tenth of many reloads, a third of them broken."""
    with _bench("small") as bench:

        def measure() -> dict[str, float]:
            return holdings() | {"device objects": len(bench.owner.device._children)}

        early = {}
        for edit in trange(1, reloads + 1, disable=None):
            bench.save(edit, broken=edit % 3 == 0)
            for _ in bench.frames_until_reloaded():
                bench.owner.frame()
            if edit == reloads // 10:
                early = measure()
        print_growth(early, measure())


def _figures(name: str, seconds: list[float]) -> dict[str, float]:
    median, worst = statistics.median(seconds), max(seconds)
    return {f"{name}_median_ms": round(median * 1000, 1), f"{name}_worst_ms": round(worst * 1000, 1)}


if __name__ == "__main__":
    main()
