"""Queries of the map, and changes to it."""

import math
from itertools import count

import engine
from tools.bench.width.case import EachFrame, Owner, per_frame
from tools.bench.width.props import BOX, rocky, spots


@per_frame(10, 100)
def raycasts(owner: Owner, n: int) -> EachFrame:
    points = rocky(owner)[:n]
    return lambda draw: [owner.map.raycast((x, 2, z), (math.sin(x), -0.05, math.cos(x)), 50) for x, z in points]


@per_frame(100, 1000)
def can_see_batch(owner: Owner, n: int) -> EachFrame:
    points = rocky(owner)[:n]
    return lambda draw: owner.map.can_see(points, (0, 0))


@per_frame(1, 10, 100)
def paths(owner: Owner, n: int) -> EachFrame:
    points, turn = rocky(owner), count()
    return lambda draw: [owner.map.path(points[next(turn) % 1000], points[next(turn) % 1000]) for _ in range(n)]


@per_frame(128, 512)
def path_across_map_side(owner: Owner, n: int) -> EachFrame:
    rocky(owner, n)
    turn = count()
    return lambda draw: owner.map.path((-n * 0.4, -n * 0.4), (n * 0.4, n * 0.4 - next(turn)))


@per_frame(128, 512)
def path_blocked_map_side(owner: Owner, n: int) -> EachFrame:
    """The goal is fenced in."""
    fence = engine.Shape.line([(6, 6), (6, 14), (14, 14), (14, 6), (6, 6)])
    points, turn = rocky(owner, n, [engine.MapObject(fence, solid=True)]), count()
    return lambda draw: owner.map.path((10, 10 + next(turn) % 3), points[next(turn)])


@per_frame(128, 1024, speedup=20)
def door_on_map_side(owner: Owner, n: int) -> EachFrame:
    """One solid object comes or goes on each step, and one short path is asked for."""
    rocky(owner, n)
    door, turn = engine.MapObject(engine.Shape.box((3, 3), (2, 0.2)), solid=True), count()
    return lambda draw: ((owner.map.add, owner.map.remove)[next(turn) % 2](door), owner.map.path((0, 0), (6, 6)))


@per_frame(128, 1024, speedup=50)
def pickup_on_map_side(owner: Owner, n: int) -> EachFrame:
    """One prop that is not solid comes or goes on each step."""
    rocky(owner, n)
    coin, turn = engine.MapObject(engine.Shape.point((3, 3)), model=BOX), count()
    return lambda draw: (owner.map.add, owner.map.remove)[next(turn) % 2](coin)


def _watch(owner: Owner, triggers: int, watchers: int) -> None:
    rocky(owner, more=[engine.MapObject(engine.Shape.circle(spot, 1), "", "trigger") for spot in spots(triggers, 3)])
    for spot in spots(watchers, 3):
        owner.map.watch(spot)


@per_frame(100, 1000)
def triggers_for_one_watcher(owner: Owner, n: int) -> None:
    _watch(owner, n, 1)


@per_frame(10, 100)
def watchers_of_100_triggers(owner: Owner, n: int) -> None:
    _watch(owner, 100, n)


@per_frame(1, 10, 100, speedup=None)
def routes(owner: Owner, n: int) -> EachFrame:
    ends, turn = rocky(owner), count()
    return lambda draw: [owner.map.route(ends[next(turn) % 1000], ends[next(turn) % 1000]) for _ in range(n)]
