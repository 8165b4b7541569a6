"""Ashvale's village, drawn: `python -m tools.bench.village`.

The camera goes once round the hero, so the frames show all of the village and nothing is spared for holding still.
"""

import json
import math

import click

from engine import cResourceMgr
from tools.bench.stopwatch import Stopwatch
from tools.fresh import fresh_engine

_SETTLING = 30  # steps


def measure(owner: cResourceMgr, frames: int) -> dict[str, object]:
    owner.start("village")
    owner.step(_SETTLING)
    owner.frame()  # the first one compiles
    stopwatch = Stopwatch()
    for _ in range(frames):
        owner.camera.turn(math.tau / frames)
        with stopwatch.lap():
            owner.frame()
    return {"renderer": owner.device.renderer, "frames": frames, **stopwatch.figures()}


@click.command()
@click.option("--quality", type=click.Choice(["low", "medium", "high"]), default="low", show_default=True)
@click.option("--size", type=(click.IntRange(min=1), click.IntRange(min=1)), default=(640, 360), show_default=True)
@click.option("--frames", type=click.IntRange(min=1), default=120, show_default=True)
def main(quality: str, size: tuple[int, int], frames: int) -> None:
    """Print the times of a frame as JSON."""
    with fresh_engine(game="ashvale", driver="gl", debug=False, quality=quality, size=size, seed=1) as owner:
        click.echo(json.dumps(measure(owner, frames)))


if __name__ == "__main__":
    main()
