"""Baking two floors, and a route across them, against pynavmesh: `python -m tools.bench.navigation`.

The route goes from a far corner of the ground floor, up the one ramp, to the place above its start.
"""

import json
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from engine import cResourceMgr
from engine.world.solids import Box
from tools.bench.storeys import STOREY, Block, build, two_floors
from tools.fresh import fresh_engine

ROUTES = 100


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def ends(side: float) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
    return (1, 0, side - 1), (1, STOREY, side - 1)


def length(corners: Any) -> float:
    if corners is None or len(corners) < 2:
        raise click.ClickException("no route was found")
    return float(np.linalg.norm(np.diff(np.array(corners), axis=0), axis=1).sum())


def bake(owner: cResourceMgr, side: float, seed: int) -> float:
    """Of every tile, with its nodes, from the colliders and with nothing on disk."""
    owner.world.clear()
    build(owner, two_floors(side, np.random.default_rng(seed)))
    x, z = np.meshgrid(*[np.arange(0.5, side, 4)] * 2)
    navigator, points = owner.map.navigator, np.column_stack([x.ravel(), z.ravel()])
    return milliseconds(lambda: navigator.graph(0.4).locate(navigator.queries(points), 0))


def ours(side: float) -> dict[str, float]:
    with fresh_engine(driver="null") as owner:
        bake(owner, 20, seed=0)  # loads the kernels
        owner.map.route(*ends(20))
        large = bake(owner, side * math.sqrt(10), seed=2)
        figures = {"bake_ms": bake(owner, side, seed=1), "large_bake_ms": large}
        figures["route_m"] = length(owner.map.route(*ends(side)))
        times = [milliseconds(lambda: owner.map.route(*ends(side))) for _ in range(ROUTES)]
    return figures | {"route_ms": statistics.median(times)}


def pynavmesh(side: float) -> dict[str, float]:
    from pathfinder import PathFinder
    from pathfinder.navmesh_baker import NavmeshBaker

    baker = NavmeshBaker()
    for block in two_floors(side, np.random.default_rng(1)):
        baker.add_geometry(*_mesh(block))
    bake_ms = milliseconds(lambda: baker.bake(agent_radius=0.4, agent_height=1.8, agent_max_climb=0.35))
    finder = PathFinder(*baker.get_polygonization())
    times = [milliseconds(lambda: finder.search_path(*ends(side))) for _ in range(ROUTES)]
    route = finder.search_path(*ends(side))
    return {"peer_bake_ms": bake_ms, "peer_route_ms": statistics.median(times), "peer_route_m": length(route)}


def _mesh(block: Block) -> tuple[list[Any], list[Any]]:
    points, triangles = Box((0.5, 0.5, 0.5)).surface()
    return list(map(tuple, block.transform(points).tolist())), triangles.tolist()


@click.command()
@click.option("--side", default=60.0, show_default=True, type=click.FloatRange(30))
@click.option("--peer/--no-peer", default=True, help="Whether to time pynavmesh too.")
def main(side: float, peer: bool) -> None:
    """Print CPU times, and the routes' lengths, as JSON."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EMBERFRAME_CACHE"] = folder
        figures = ours(side) | (pynavmesh(side) if peer else {})
    click.echo(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
