"""What entities cost at rest, by the call, and over many lifetimes: `python -m tools.bench.entities rest`."""

import json
import math
import time
import tracemalloc
from collections.abc import Callable

import click
import numpy as np

from engine import Scene, World, cResourceMgr
from tools.bench.process import holdings, print_growth
from tools.fresh import fresh_engine

IN_VIEW = 1000


@click.group()
def main() -> None:
    """Each command ends with a line of JSON."""


@main.command()
@click.option("--entities", default=100_000, show_default=True, type=click.IntRange(IN_VIEW))
@click.option("--singly", is_flag=True, help="Spawn each with a call of its own, so that each has a handle.")
def rest(entities: int, singly: bool) -> None:
    """Time frames of boxes at rest, 1,000 of them in view, against empty frames. Run it with GALLIUM_NOOP=1."""
    with fresh_engine(driver="gl", debug=False) as owner:
        owner.start(Scene())
        owner.camera.fixed((0, 30, -30), (0, 0, 0))
        places = _field(owner, entities)
        first = owner.world.spawn("box")
        owner.frame()  # so that what is loaded once is not counted
        first.release()
        tracemalloc.start()
        if singly:
            for place in places.tolist():
                owner.world.spawn("box", place)
        else:
            owner.world.spawn_many("box", places)
        for _ in range(3):
            owner.frame()
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()

        full, empty = [], []
        for _ in range(10):  # in turns: a scene on top hides the world beneath
            full += _frame_times(owner)
            owner.scene.push(Scene())
            empty += _frame_times(owner)
            owner.scene.pop()
        figures = {"median_ms": np.median(full), "empty_ms": np.median(empty), "bytes_an_entity": held / entities}
        in_view = int(owner.camera.sees(places).sum())
        click.echo(json.dumps({"in_view": in_view} | {name: round(value, 3) for name, value in figures.items()}))


@main.command()
def calls() -> None:
    """Time single calls, in microseconds of CPU, in a world of 10,000 static boxes."""
    with fresh_engine(driver="null") as owner:
        world, places = owner.world, np.random.default_rng(1).uniform((-150, 0, -150), (150, 3, 150), (10_000, 3))
        world.spawn_many("box", places, body="static")
        crate, ball = world.spawn("box"), world.spawn("sphere", (0, 50, 0), body="dynamic")
        child, rays = world.spawn("box", parent=crate), places[:1000] + np.array([0, 9, 0])
        works: dict[str, Callable[[], object]] = {
            "set_x": lambda: setattr(crate, "x", 1.0),
            "set_position": lambda: setattr(crate, "position", (1.0, 2.0, 3.0)),
            "set_yaw": lambda: setattr(crate, "yaw", 1.0),
            "set_color": lambda: setattr(crate, "color", "red"),
            "get_world_position": lambda: child.world_position,
            "get_velocity": lambda: ball.velocity,
            "apply_impulse": lambda: ball.apply_impulse((0, 0, 0)),
            "raycast": lambda: world.raycast(rays[0], (0, -1, 0)),
            "raycast_ground": lambda: world.raycast((999, 9, 0), (0, -1, 0)),
            "raycast_ignoring": lambda: world.raycast(rays[0], (0, -1, 0), ignore=ball),
            "shapecast": lambda: world.shapecast("sphere", rays[0], (0, -1, 0)),
            "overlap": lambda: world.overlap("sphere", places[0]),
            "pick": lambda: world.pick(rays[0], (0, -1, 0)),
            "spawn_release": lambda: world.spawn("box", (1, 2, 3), color="red").release(),
            "spawn_release_body": lambda: world.spawn("box", body="dynamic", velocity=(1, 0, 0)).release(),
            "spawn": lambda: world.spawn("box", (1, 2, 3), color="red"),
        }
        figures = {name: _microseconds(work, 1000) for name, work in works.items()}
        figures["a_ray_of_1000"] = round(_microseconds(lambda: world.raycast_many(rays, (0, -1, 0)), 10) / 1000, 2)
        click.echo(json.dumps(figures))


@main.command()
@click.option("--cycles", type=click.IntRange(min=2), default=200, show_default=True)
@click.option("--of", "unit", type=click.Choice(["entities", "scene", "engine"]), default="scene", show_default=True)
def cycles(cycles: int, unit: str) -> None:
    """Fill a world, play it and free it, again and again. Print the growth after the first tenth of the run."""
    early = {}
    for run in range(cycles if unit == "engine" else 1):
        with fresh_engine(driver="gl", size=(160, 90)) as owner:
            for cycle in range(1 if unit == "engine" else cycles):
                if unit == "scene" or not cycle:
                    owner.start(Scene())
                _fill(owner.world)
                owner.step(10)
                owner.frame()
                owner.world.restore(owner.world.snapshot())
                if unit == "entities":
                    owner.world.clear()
                if run + cycle == cycles // 10:
                    early = holdings()
                if run + cycle == cycles - 1:
                    print_growth(early, holdings())


def _field(owner: cResourceMgr, count: int) -> np.ndarray:
    """Boxes in no order, one to 4 m² as in a level, of which the camera sees exactly 1,000."""
    side = 2 * math.sqrt(1.5 * count)
    places = np.random.default_rng(1).uniform((-side / 2, 0.5, -side / 2), (side / 2, 0.5, side / 2), (3 * count, 3))
    seen, near = owner.camera.sees(places), owner.camera.sees(places, 1.0)
    chosen = np.concatenate([places[seen][:IN_VIEW], places[~near][: count - IN_VIEW]])
    return np.random.default_rng(2).permutation(chosen)


def _frame_times(owner: cResourceMgr) -> list[float]:
    times = []
    for _ in range(40):
        start = time.thread_time()
        owner.frame()
        times.append(1000 * (time.thread_time() - start))
    return times[10:]


def _microseconds(work: Callable[[], object], count: int) -> float:
    work()
    start = time.process_time()
    for _ in range(count):
        work()
    return round(1e6 * (time.process_time() - start) / count, 2)


def _fill(world: World) -> None:
    world.threads = 2
    robot = world.spawn("builtin/robot.glb", (3, 0, 0), body="static")
    robot.play("run")
    boxes = world.spawn_many("box", np.random.default_rng(1).uniform((-3, 1, -3), (3, 6, 3), (200, 3)), body="dynamic")
    boxes.on_touch(lambda box, other: None)
    for index in range(20):
        world.joint("ball", boxes[index], boxes[index + 1])
    world.spawn(None, scale=5, body="trigger")
    world.vehicle(boxes[-1], world.spawn_many("sphere", [(-1, 0, 0), (1, 0, 0)]))
    world.light(parent=robot.nodes[-1])


if __name__ == "__main__":
    main()
