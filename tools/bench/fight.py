"""Ashvale's horde fight on `low`, played by the autopilot: `GALLIUM_NOOP=1 python -m tools.bench.fight`.

A frame is the autopilot's decision, one step, the draw list, the renderer and the wait for the driver.
"""

import json
import math
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import click

from engine import cResourceMgr
from tools.bench.row import Figure, Program, Row

WARM_UP = 240  # frames in which the horde closes in
FRAMES = 1200

_FIGHT = Program("fight", drawing=False)
_BOXES = Figure("Panda3D, 600 boxes", Program("horde", ("--peer", "panda3d", "--mobs", "600"), drawing=False))
ROWS = [
    Row("fight", "Ashvale's horde fight on `low`, drawing off", Figure("Emberframe", _FIGHT), _BOXES, 1),
    Row("fight-p99", "Its 99th percentile", Figure("Emberframe", _FIGHT, "p99_ms"), Figure("Its median", _FIGHT), 2),
]


@contextmanager
def horde_fight(seed: int = 1) -> Iterator[cResourceMgr]:
    """The field at the start of the quest against the horde, with a hero who is fit for the area."""
    with (
        tempfile.TemporaryDirectory() as folder,
        cResourceMgr.instance(
            game="ashvale", headless=True, driver="gl", debug=False, quality="low", seed=seed, user_dir=folder,
            autopilot=True,
        ) as owner,
    ):  # fmt: skip
        owner.start("field")
        field: Any = owner.scene.current
        owner.start(type(field)(replace(field.progress, quest="horde")))
        yield owner


def measure(frames: int = FRAMES) -> dict[str, object]:
    wall, cpu, mobs = [], [], []
    with horde_fight() as owner:
        owner.run(frames=WARM_UP)
        for _ in range(frames):
            start, start_cpu = time.perf_counter(), time.thread_time()
            owner.frame()
            wall.append(1e3 * (time.perf_counter() - start))
            cpu.append(1e3 * (time.thread_time() - start_cpu))
            mobs.append(len(owner.mob.columns))
        area: Any = owner.scene.current
        if getattr(area, "name", None) != "field" or area.progress.quest != "horde":
            raise click.ClickException("the fight ended before the last frame; ask for fewer")
        result = {"renderer": owner.device.renderer, "frames": frames, "kills": area.progress.kills}
    return result | {
        "mobs": statistics.median(mobs),
        "median_ms": round(statistics.median(wall), 3),
        "p99_ms": round(_p99(wall), 3),
        "main_thread_cpu_median_ms": round(statistics.median(cpu), 3),
        "main_thread_cpu_p99_ms": round(_p99(cpu), 3),
    }


def _p99(samples: list[float]) -> float:
    return sorted(samples)[math.ceil(0.99 * len(samples)) - 1]


@click.command()
@click.option("--frames", type=click.IntRange(min=1), default=FRAMES, show_default=True)
def main(frames: int) -> None:
    """Print the times of a frame as JSON."""
    click.echo(json.dumps(measure(frames)))


if __name__ == "__main__":
    main()
