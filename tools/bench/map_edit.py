"""Adding or removing one solid thing, on a small map and a large one: `python -m tools.bench.map_edit`.

Both have hills, and the same density of rocks and walls. A door beside a walking hero comes and goes. Each lap is the
edit, the next step with a following camera, a ray at the door, and `is_open` there. Times are CPU time.
"""

import json

import click
import numpy as np

from engine import MapObject, Shape, cResourceMgr
from tools.bench.step import hilly_level
from tools.bench.stopwatch import Stopwatch
from tools.fresh import fresh_engine


def measure(owner: cResourceMgr, side: int, edits: int) -> float:
    owner.character.clear()
    owner.map.use(hilly_level(side, np.random.default_rng(1)))
    middle, stopwatch = side / 2, Stopwatch()
    hero = owner.character.spawn(None, (middle, 9, middle))
    door = MapObject(Shape.box((middle, middle + 2), (2, 0.2)), model="builtin/box.glb", solid=True, height=30)
    owner.camera.follow(hero)
    owner.step(60)
    for number in range(edits):
        is_closed = number % 2 == 0
        with stopwatch.lap():
            (owner.map.add if is_closed else owner.map.remove)(door)
            hero.move((1 if is_closed else -1, 0))
            owner.step()
            hit = owner.map.raycast((middle, 20, middle), (0, 0, 1), 3)
            is_open = owner.map.is_open(door.shape.center)[0]
        if (hit is not None) != is_closed or is_open == is_closed:
            raise click.ClickException("a query did not see the edit")
    return stopwatch.figures()["cpu_median_ms"]


@click.command()
@click.option("--edits", default=200, show_default=True, type=click.IntRange(2))
def main(edits: int) -> None:
    """Print the median time of an edit on a map of 128 m and on one of 1 km, as JSON."""
    with fresh_engine(driver="null") as owner:
        click.echo(json.dumps({"small_ms": measure(owner, 128, edits), "large_ms": measure(owner, 1000, edits)}))


if __name__ == "__main__":
    main()
