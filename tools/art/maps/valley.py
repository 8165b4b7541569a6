"""The lie of the land in the field: where things are, how high the ground is, and what covers it."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from tools.art.kit.space import Array, Vector, array, mix, ramp
from tools.art.maps.grid import Grid, layered
from tools.art.maps.plan import Prop, fallen_leaves

GRID = Grid(96)
WATER_LEVEL = -0.45

CENTRE = (48.0, 48.0)
OPEN_RADIUS = 35.0
"""Beyond this the hills and woods begin."""
START = (48.0, 36.0)
GATE = (51.0, 53.0)
SHRINE = (52.0, 60.0)
POND = (37.0, 47.0)
CAMP = (55.5, 38.0)
WATCH = (70.0, 30.0)
DEN = (25.0, 62.0)
WAY_HOME = (41.2, 12.5)
CAVE = (50.5, 83.5)
ROADS: tuple[Sequence[Vector], ...] = (
    [(38, 0), (41, 12), (45.5, 24), (46.5, 32), (48.5, 39), (50.5, 46), GATE, SHRINE, (55, 72), (50, 84), (52, 96)],
    [(49.5, 42), (56, 44), (64, 43), (74, 48), (86, 47), (96, 52)],
)

distance, waves = GRID.distance, GRID.waves


@cache
def road_distance() -> Array:
    main, lane = map(GRID.distance_to_curve, ROADS)
    return array(np.minimum(main, lane + 0.45))


def notch() -> Array:
    """1 in the pass where the road leaves to the north. The hills dip and the woods part there, to show the sky."""
    return ramp(np.abs(GRID.x - 50), 26, 6) * ramp(GRID.z, 55, 70)


@cache
def heights() -> Array:
    rolling = 0.55 + 0.3 * waves(41, 24) + 0.05 * waves(42, 7)
    rim = ramp(distance(CENTRE) + 1.5 * waves(43, 20), OPEN_RADIUS - 6, OPEN_RADIUS + 17)
    land = np.maximum(rolling, 0) + rim * (7.5 + 1.1 * waves(44, 16)) * (1 - 0.62 * notch())
    land = mix(land, 0.3, ramp(distance(START), 12, 3))
    land = mix(land, 1.0, ramp(distance(SHRINE), 14, 8))
    land = mix(land, 1.0, ramp(distance(WAY_HOME), 11, 4))
    land = mix(land, 1.0, ramp(distance(CAVE), 10, 5))
    land = mix(land, -1.5, ramp(distance(POND, 1.25) + 0.45 * waves(45, 8), 7.5, 1.5))
    return land - 0.08 * ramp(road_distance(), 1.8, 0.6)


def cover(props: Iterable[Prop]) -> Array:
    """The shares of grass, leaves, path and paving."""
    ragged = 0.6 * waves(46, 3.5) + 0.4 * waves(47, 1.4)
    woods = ramp(distance(CENTRE) + 3 * waves(48, 9) + ragged, OPEN_RADIUS - 2, OPEN_RADIUS + 5)
    road = ramp(road_distance() + 0.25 * ragged, 2.1, 0.5)
    shore = ramp(heights() + 0.05 * ragged, WATER_LEVEL + 0.42, WATER_LEVEL + 0.05)
    trodden = ramp(np.minimum(distance(CAMP), distance(DEN) - 2) + 0.35 * ragged, 2.9, 1)
    shrine = ramp(distance(SHRINE) + 0.9 * ragged, 9.5, 6)
    old_road = ramp(road_distance() + 0.4 * ragged, 2.2, 0.4) * ramp(distance(GATE) + 1.5 * ragged, 13, 4)
    yards = ramp(np.minimum(distance(WATCH), distance(CAVE) - 1.5) + 0.9 * ragged, 5, 2)
    return layered(
        np.maximum(woods, fallen_leaves(GRID, props, ragged)),
        np.maximum.reduce([road, shore, trodden]),
        np.maximum.reduce([shrine, old_road, yards]),
    )
