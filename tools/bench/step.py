"""One step of a horde with all its AI, and nothing drawn: `python -m tools.bench.step --mobs 10000`.

The map has hills, rocks and walls, and grows with the horde, so that the density stays the same. Every mob sees the
target, follows the flow field to it, keeps clear of the others, and attacks on getting there.
"""

import json
import math
import statistics
import tempfile
import time
import tracemalloc

import click
import numpy as np

from engine import Level, MapObject, MobKind, MobState, Shape, Terrain, cResourceMgr

SQUARE_METRES_A_MOB = 128**2 / 10_000
SQUARE_METRES_AN_OBSTACLE = 100
TARGET_SPEED, TARGET_CIRCLE = 5.0, 10.0
WARM_UP = 30


def hilly_level(side: float, random: np.random.Generator) -> Level:
    x, z = np.meshgrid(*[np.linspace(0, side, round(side) + 1)] * 2)
    terrain = Terrain(2 * np.sin(x / 9) + 2 * np.cos(z / 13), (side, side))
    rocks, walls = random.uniform(0, side, (2, round(side * side / SQUARE_METRES_AN_OBSTACLE / 2), 2))
    shapes = [Shape.circle(place, 0.8) for place in rocks]
    shapes += [Shape.box(place, (5, 0.5), random.uniform(0, math.pi)) for place in walls]
    return Level(terrain, [MapObject(shape, solid=True) for shape in shapes])


def measure(owner: cResourceMgr, mobs: int, steps: int) -> dict[str, float]:
    side, random, blows = math.sqrt(mobs * SQUARE_METRES_A_MOB), np.random.default_rng(1), []

    def step() -> float:
        angle = owner.time.now * TARGET_SPEED / TARGET_CIRCLE
        start = time.perf_counter()
        owner.mob.set_target((side / 2 + TARGET_CIRCLE * math.cos(angle), side / 2 + TARGET_CIRCLE * math.sin(angle)))
        owner.step()
        return 1e3 * (time.perf_counter() - start)

    owner.map.use(hilly_level(side, random))
    places = owner.map.random_points(random, mobs, 0.4)
    owner.mob.define([MobKind("ghoul", sight=2 * side, attack_time=0.4)])
    owner.mob.on("attacked", lambda events: blows.append(len(events)))

    tracemalloc.start()  # it sees NumPy's arrays, and kernels use no other memory
    owner.mob.spawn("ghoul", places)
    for _ in range(WARM_UP):
        step()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    samples = sorted(step() for _ in range(steps))
    return {
        "mobs": mobs,
        "chasing": int(np.count_nonzero(owner.mob.columns["state"] == MobState.CHASE)),
        "blows": sum(blows),
        "mean_ms": round(statistics.mean(samples), 3),
        "median_ms": round(statistics.median(samples), 3),
        "p99_ms": round(samples[math.ceil(0.99 * steps) - 1], 3),
        "bytes_a_mob": round(peak_bytes / mobs),
    }


@click.command()
@click.option("--mobs", default=10_000, show_default=True, type=click.IntRange(100))
@click.option("--steps", default=240, show_default=True, type=click.IntRange(1))
def main(mobs: int, steps: int) -> None:
    """Print the times of a step, and the peak of memory, flow fields and scratch arrays included, as JSON."""
    with (
        tempfile.TemporaryDirectory() as folder,
        cResourceMgr.instance(headless=True, driver="null", user_dir=folder) as owner,
    ):
        click.echo(json.dumps(measure(owner, mobs, steps)))


if __name__ == "__main__":
    main()
