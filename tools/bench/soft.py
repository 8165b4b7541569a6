"""The soft driver against llvmpipe on Ashvale's village at 640x360: `python -m tools.bench.soft`. Linux only.

The drivers take turns, and draw the same frames on the same preset. A frame is one step, the renderer and the wait for
the driver. `--launch` times the first frame instead, from before the process is made.
"""

import json
import os
import statistics
import tempfile
from pathlib import Path

import click

from tools.bench.launch import install, launch
from tools.bench.stopwatch import Stopwatch
from tools.fresh import fresh_engine

_SIZE = 640, 360
_DRIVERS = {"soft": "soft", "llvmpipe": "gl"}
_WARM_UP = 10  # frames


def _play(driver: str, scene: str, quality: str, frames: int, stopwatch: Stopwatch) -> None:
    with fresh_engine(game="ashvale", driver=driver, debug=False, quality=quality, size=_SIZE, seed=1) as owner:
        if driver == "gl" and not owner.device.renderer.startswith("llvmpipe"):
            raise click.ClickException(f"OpenGL here is {owner.device.renderer}, not llvmpipe; install Mesa")
        owner.start(scene)
        owner.run(frames=_WARM_UP)
        for _ in range(frames):
            with stopwatch.lap():
                owner.frame()


def measure_frames(scene: str, quality: str, frames: int, turns: int) -> dict[str, float]:
    stopwatches = {name: Stopwatch() for name in _DRIVERS}
    for _ in range(turns):
        for name, driver in _DRIVERS.items():
            _play(driver, scene, quality, frames, stopwatches[name])
    figures = {}
    for name, stopwatch in stopwatches.items():
        measured = stopwatch.figures()
        figures[f"{name}_ms"], figures[f"{name}_cpu_ms"] = measured["median_ms"], measured["cpu_median_ms"]
    figures["ratio"] = figures["soft_ms"] / figures["llvmpipe_ms"]
    figures["cpu_ratio"] = figures["soft_cpu_ms"] / figures["llvmpipe_cpu_ms"]
    return figures


def measure_launches(scene: str, quality: str, turns: int) -> dict[str, float]:
    """Cold, the engine's caches and Mesa's are empty. Warm is the launch after that."""
    install()
    seconds: dict[str, list[float]] = {}
    for _ in range(turns):
        for name, driver in _DRIVERS.items():
            flags = "--driver", driver, "--scene", scene, "--quality", quality, "--size", "x".join(map(str, _SIZE))
            with tempfile.TemporaryDirectory() as folder:
                for caches in ("cold", "warm"):
                    figures = launch("ashvale", Path(folder), Path(folder, "caches"), *flags)
                    seconds.setdefault(f"{name}_{caches}_s", []).append(figures["first_frame_s"])
    return {name: statistics.median(each) for name, each in seconds.items()}


@click.command()
@click.option("--scene", default="village", show_default=True)
@click.option("--quality", type=click.Choice(["low", "medium", "high"]), default="low", show_default=True)
@click.option("--frames", type=click.IntRange(min=1), default=40, show_default=True, help="In each turn.")
@click.option("--turns", type=click.IntRange(min=1), default=3, show_default=True)
@click.option("--launch", "launches", is_flag=True, help="Time the first frame, with cold and with warm caches.")
def main(scene: str, quality: str, frames: int, turns: int, launches: bool) -> None:
    """Print the medians as JSON."""
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    figures = measure_launches(scene, quality, turns) if launches else measure_frames(scene, quality, frames, turns)
    click.echo(json.dumps({name: round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    main()
