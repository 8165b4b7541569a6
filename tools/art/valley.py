"""The lie of the land in the field: where things are, how high the ground is, and what covers it.

Places are (x, z) in metres in the engine's space. Seen from above, x runs right and z up. Grids are indexed [z, x].
"""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from tools.art.kit.canvas import noise
from tools.art.kit.motion import spline
from tools.art.kit.space import Array, Vector, array, mix, ramp

SIZE = 96
SAMPLES = 4
"""Grid points a metre."""
LOWEST, HIGHEST = -2.0, 14.0
WATER_LEVEL = -0.45
GRASS, PATH, LEAVES, PAVING = np.eye(4)

CENTRE = (48.0, 48.0)
OPEN_RADIUS = 35.0
"""Beyond this the hills and woods begin."""
START = (48.0, 36.0)
GATE = (51.0, 53.0)
SHRINE = (52.0, 60.0)
POND = (37.0, 47.0)
CAMP = (55.5, 38.0)
WATCH = (70.0, 30.0)
ROADS: tuple[Sequence[Vector], ...] = (
    [(38, 0), (41, 12), (45.5, 24), (46.5, 32), (48.5, 39), (50.5, 46), GATE, SHRINE, (55, 72), (50, 84), (52, 96)],
    [(49.5, 42), (56, 44), (64, 43), (74, 48), (86, 47), (96, 52)],
)

_line = np.linspace(0, SIZE, SIZE * SAMPLES + 1)
_X, _Z = np.meshgrid(_line, _line)


def at(grid: Array, place: Vector) -> float:
    return float(grid[round(place[1] * SAMPLES), round(place[0] * SAMPLES)])


def distance(place: Vector, stretch: float = 1.0) -> Array:
    return array(np.hypot((_X - place[0]) / stretch, _Z - place[1]))


def waves(seed: int, metres: float) -> Array:
    return noise(np.random.default_rng(seed), len(_line), SIZE / metres)


def _curve(points: Sequence[Vector]) -> Array:
    along = spline(np.linspace(0, 1, len(points)), array(points))
    return array([along(t) for t in np.linspace(0, 1, 14 * len(points))])


@cache
def road_distance() -> Array:
    nearest = np.full_like(_X, np.inf)
    for narrower, road in zip((0, 0.45), ROADS, strict=True):
        for point in _curve(road):
            nearest = np.minimum(nearest, distance(point) + narrower)
    return nearest


def notch() -> Array:
    """1 in the pass where the road leaves to the north. The hills dip and the woods part there, to show the sky."""
    return ramp(np.abs(_X - 50), 26, 6) * ramp(_Z, 55, 70)


@cache
def heights() -> Array:
    rolling = 0.55 + 0.3 * waves(41, 24) + 0.05 * waves(42, 7)
    rim = ramp(distance(CENTRE) + 1.5 * waves(43, 20), OPEN_RADIUS - 6, OPEN_RADIUS + 17)
    land = np.maximum(rolling, 0) + rim * (7.5 + 1.1 * waves(44, 16)) * (1 - 0.62 * notch())
    land = mix(land, 0.3, ramp(distance(START), 12, 3))
    land = mix(land, 1.0, ramp(distance(SHRINE), 14, 8))
    land = mix(land, -1.5, ramp(distance(POND, 1.25) + 0.45 * waves(45, 8), 7.5, 1.5))
    return land - 0.08 * ramp(road_distance(), 1.8, 0.6)


def cover(shedding: Iterable[tuple[Vector, float]]) -> Array:
    """The shares of grass, path, leaves and paving, given the place and reach of each tree that sheds."""
    ragged = 0.6 * waves(46, 3.5) + 0.4 * waves(47, 1.4)
    leaves = ramp(distance(CENTRE) + 3 * waves(48, 9) + ragged, OPEN_RADIUS - 2, OPEN_RADIUS + 5)
    for place, reach in shedding:
        leaves = np.maximum(leaves, ramp(distance(place) + 0.6 * ragged, 1.6 * reach, 0.4 * reach))
    road = ramp(road_distance() + 0.25 * ragged, 2.1, 0.5)
    shore = ramp(heights() + 0.05 * ragged, WATER_LEVEL + 0.42, WATER_LEVEL + 0.05)
    trodden = ramp(distance(CAMP) + 0.35 * ragged, 2.9, 1)
    shrine = ramp(distance(SHRINE) + 0.9 * ragged, 9.5, 6)
    old_road = ramp(road_distance() + 0.4 * ragged, 2.2, 0.4) * ramp(distance(GATE) + 1.5 * ragged, 13, 4)
    watch = ramp(distance(WATCH) + 0.9 * ragged, 5, 2)

    earth = np.maximum.reduce([road, shore, trodden])
    paving = np.maximum.reduce([shrine, old_road, watch])
    shares = GRASS
    for layer, amount in ((LEAVES, leaves), (PATH, earth), (PAVING, paving)):
        shares = mix(shares, layer, amount[..., None])
    return array(shares)
