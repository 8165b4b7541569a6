"""Ashvale's village, drawn: `python -m tools.bench.village`.

The camera goes once round the hero, so the frames show all of the village and nothing is spared for holding still.
"""

import json
import math
import statistics
import tempfile
import time

import click

from engine import cResourceMgr
from tools.bench.row import Figure, Program, Row

_FRAMES = 120


def _row(quality: str, width: int, height: int, frames: int, most: float | None) -> Row:
    program = Program("village", ("--quality", quality, "--size", str(width), str(height), "--frames", str(frames)))
    work = f"`village` on `{quality}` at {width}x{height}"
    return Row(f"village-{quality}-{height}", work, Figure("Emberframe", program), None, most)


ROWS = [_row("low", 640, 360, _FRAMES, 33.3)]
PRESET_ROWS = [_row("low", 1280, 720, 20, None), _row("medium", 640, 360, 20, None), _row("high", 640, 360, 20, None)]


def measure(quality: str, size: tuple[int, int], frames: int) -> dict[str, object]:
    samples = []
    with (
        tempfile.TemporaryDirectory() as folder,
        cResourceMgr.instance(
            game="ashvale", headless=True, driver="gl", debug=False, quality=quality, size=size, seed=1, user_dir=folder
        ) as owner,
    ):
        owner.start("village")
        owner.step(30)
        owner.frame()
        for _ in range(frames):
            owner.camera.turn(math.tau / frames)
            began = time.perf_counter(), time.process_time(), time.thread_time()
            owner.frame()
            ended = time.perf_counter(), time.process_time(), time.thread_time()
            samples.append([1e3 * (end - start) for start, end in zip(began, ended, strict=True)])
        renderer = owner.device.renderer
    wall, cpu, own = zip(*samples, strict=True)
    return {
        "renderer": renderer,
        "frames": frames,
        "median_ms": round(statistics.median(wall), 1),
        "mean_ms": round(statistics.mean(wall), 1),
        "cpu_median_ms": round(statistics.median(cpu), 1),
        "main_thread_cpu_median_ms": round(statistics.median(own), 1),
    }


@click.command()
@click.option("--quality", type=click.Choice(["low", "medium", "high"]), default="low", show_default=True)
@click.option("--size", type=(click.IntRange(min=1), click.IntRange(min=1)), default=(640, 360), show_default=True)
@click.option("--frames", type=click.IntRange(min=1), default=_FRAMES, show_default=True)
def main(quality: str, size: tuple[int, int], frames: int) -> None:
    """Print the times of a frame as JSON."""
    click.echo(json.dumps(measure(quality, size, frames)))


if __name__ == "__main__":
    main()
