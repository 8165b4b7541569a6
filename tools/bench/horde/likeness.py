"""How much of our horde's picture differs from bare moderngl's: `python -m tools.bench.horde.likeness`."""

import json
import tempfile
from pathlib import Path

import click
import numpy as np
from PIL import Image

from tools.bench.row import BenchmarkError, Program

TOLERANCE = 24  # levels, in any channel
MOST_PERCENT = 3.0


def differing_percent(mobs: int, frames: int) -> float:
    pictures = []
    with tempfile.TemporaryDirectory() as folder:
        for peer in ("emberframe", "moderngl"):
            path = Path(folder, f"{peer}.png")
            Program("horde", (f"--peer={peer}", f"--mobs={mobs}", f"--frames={frames}", f"--screenshot={path}")).run()
            pictures.append(np.asarray(Image.open(path), np.int16))
    ours, theirs = pictures
    return 100 * float((np.abs(ours - theirs).max(axis=2) > TOLERANCE).mean())


@click.command()
@click.option("--mobs", default=10_000, show_default=True, type=click.IntRange(1))
@click.option("--frames", default=30, show_default=True, type=click.IntRange(1))
def main(mobs: int, frames: int) -> None:
    """Print the percentage of pixels that differ by over 24 levels as JSON."""
    try:
        percent = differing_percent(mobs, frames)
    except BenchmarkError as error:
        raise click.ClickException(str(error)) from None
    click.echo(json.dumps({"mobs": mobs, "frames": frames, "differing_percent": round(percent, 3)}))


if __name__ == "__main__":
    main()
