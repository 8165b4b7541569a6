"""One step of a horde with all its AI, and nothing drawn: `python -m tools.bench.step --mobs 10000`.

The map has hills, rocks and walls, and grows with the horde, so that the density stays the same. Every mob sees the
target, follows the flow field to it, keeps clear of the others, and attacks on getting there. With `--floors`, the same
area is stacked as a tower with stairs, and the target runs on its top floor.
"""

import json
import math
import tracemalloc

import click
import numpy as np

from engine import Level, MapObject, MobKind, MobState, Shape, Terrain, cResourceMgr
from tools.bench.stopwatch import Stopwatch
from tools.bench.storeys import STOREY, build, tower
from tools.fresh import fresh_engine

SQUARE_METRES_A_MOB = 128**2 / 10_000
SQUARE_METRES_AN_OBSTACLE = 100
TARGET_SPEED, TARGET_CIRCLE = 5.0, 10.0
WARM_UP = 30  # steps


def hilly_level(side: float, random: np.random.Generator) -> Level:
    x, z = np.meshgrid(*[np.linspace(0, side, round(side) + 1)] * 2)
    terrain = Terrain(2 * np.sin(x / 9) + 2 * np.cos(z / 13), (side, side))
    of_each = round(side * side / SQUARE_METRES_AN_OBSTACLE / 2)
    rocks, walls = random.uniform(0, side, (2, of_each, 2))
    shapes = [Shape.circle(place, 0.8) for place in rocks]
    shapes += [Shape.box(place, (5, 0.5), random.uniform(0, math.pi)) for place in walls]
    return Level(terrain, [MapObject(shape, solid=True) for shape in shapes])


def measure(owner: cResourceMgr, mobs: int, steps: int, floors: int = 1) -> dict[str, float]:
    side, random = math.sqrt(mobs * SQUARE_METRES_A_MOB / floors), np.random.default_rng(1)
    blows: list[int] = []

    def step() -> None:
        angle = owner.time.now * TARGET_SPEED / TARGET_CIRCLE
        x, z = side / 2 + TARGET_CIRCLE * math.cos(angle), side / 2 + TARGET_CIRCLE * math.sin(angle)
        owner.mob.set_target((x, z) if floors == 1 else (x, (floors - 1) * STOREY, z))
        owner.step()

    if floors == 1:
        owner.map.use(hilly_level(side, random))
    else:
        build(owner, tower(side, floors, random))
    ghoul = MobKind("ghoul", sight=2 * side, attack_time=0.4)
    places = (owner.map.random_points if floors == 1 else owner.map.random_positions)(random, mobs, ghoul.radius)
    owner.mob.define([ghoul])
    owner.mob.on("attacked", lambda events: blows.append(len(events)))

    tracemalloc.start()  # it sees NumPy's arrays, and kernels use no other memory
    owner.mob.spawn("ghoul", places)
    for _ in range(WARM_UP):
        step()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    stopwatch, heights = Stopwatch(), owner.mob.columns["height"].copy()
    for _ in range(steps):
        with stopwatch.lap():
            step()
    return {
        "mobs": mobs,
        "chasing": int(np.count_nonzero(owner.mob.columns["state"] == MobState.CHASE)),
        "climbed": int(np.count_nonzero(owner.mob.columns["height"] > heights + 2)),
        "blows": sum(blows),
        "bytes_a_mob": round(peak_bytes / mobs),
        **stopwatch.figures(),
    }


@click.command()
@click.option("--mobs", default=10_000, show_default=True, type=click.IntRange(100))
@click.option("--steps", default=240, show_default=True, type=click.IntRange(1))
@click.option("--floors", default=1, show_default=True, type=click.IntRange(1))
def main(mobs: int, steps: int, floors: int) -> None:
    """Print the times of a step, and the peak of memory, flow fields and scratch arrays included, as JSON."""
    with fresh_engine(driver="null") as owner:
        click.echo(json.dumps(measure(owner, mobs, steps, floors)))


if __name__ == "__main__":
    main()
