"""The Ember King's arena: a round floor in a lake of lava, inside the crater.

The last ground layer is the heat that shaders/lava.fx turns into lava.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from tools.art.kit.space import Array, array, mix, ramp
from tools.art.maps.grid import Grid, around, layered
from tools.art.maps.plan import Mark, Plan, Prop, sow

GRID = Grid(80)
CENTRE = (40.0, 40.0)
RADIUS = 18.0
LAVA_LEVEL = -1.3
SHORE = 28.0
"""The crater's wall begins here, out of the camera's way when the hero stands at the floor's edge."""
THRONE = around(CENTRE, 22, 0)
FALLS = (-26, 26, 80, 122, 180, 238, 280)
"""The bearings of the streams that run down the wall."""
MARKS = (Mark("spawn", "hero", around(CENTRE, 9, 180)), Mark("spawn", "boss", around(CENTRE, 6, 0), 180))


@cache
def plan() -> Plan:
    textures = ("slabs", "cinders", "dungeon_floor", "cinders")
    return Plan(_heights(), _cover(), textures, _props(), MARKS, RADIUS)


def _beyond_floor() -> Array:
    """Metres from the floor and the throne's ledge."""
    return array(np.minimum(GRID.distance(CENTRE) - RADIUS - 0.8, GRID.distance(THRONE) - 5))


@cache
def _stream_distance() -> Array:
    streams = ([around(CENTRE, SHORE - 2 + 4 * i, bearing + 2 * (-1) ** i) for i in range(5)] for bearing in FALLS)
    return array(np.min([GRID.distance_to_curve(stream) for stream in streams], axis=0))


def _falls() -> Array:
    return ramp(_stream_distance(), 2.8, 0.8)


@cache
def _heights() -> Array:
    wall = ramp(GRID.distance(CENTRE) + 0.7 * GRID.waves(71, 9), SHORE - 1, SHORE + 12)
    land = LAVA_LEVEL + wall * (13 + 0.6 * GRID.waves(72, 6) - 1.5 * _falls())
    return np.maximum(land, mix(0, LAVA_LEVEL, ramp(_beyond_floor(), 0, 1.5)))


def _cover() -> Array:
    from_centre = GRID.distance(CENTRE)
    ragged = 0.6 * GRID.waves(73, 4) + 0.4 * GRID.waves(74, 1.5)
    ash = ramp(_beyond_floor() + 0.5 * ragged, -1.8, 0.2)
    dais = ramp(from_centre, 5.2, 4.6)
    lake = ramp(_heights(), LAVA_LEVEL + 0.9, LAVA_LEVEL)
    cracks = 0.3 * ramp(GRID.waves(75, 9) + (from_centre - 13) / 5, -0.6, 1) * (from_centre < RADIUS + 2)
    return layered(ash, dais, np.maximum.reduce([lake, _falls(), cracks]))


def _monuments() -> Iterator[Prop]:
    yield Prop("throne", *THRONE, 180)
    yield Prop("seal", *CENTRE)
    for bearing in range(15, 360, 30):
        yield Prop("brazier", *around(CENTRE, RADIUS + 0.2, bearing), scale=1.2)
    for bearing in range(30, 360, 30):
        yield Prop("parapet", *around(CENTRE, RADIUS + 0.4, bearing), bearing + 180)
    for bearing in (-14, 14, -40, 40, -62, 62, -100, 100, -140, 140, -165, 165):
        yield Prop("obelisk", *around(CENTRE, SHORE - 0.5, bearing), bearing + 180)


def _props() -> list[Prop]:
    from_centre, dry = GRID.distance(CENTRE), (_stream_distance() > 3.6) * (_beyond_floor() > 1.5)
    placed = list(_monuments())
    sow(placed, 21, {"basalt": 1}, 0.3 * dry * (from_centre > SHORE + 1) * (from_centre < SHORE + 5), 2.6, (1.1, 2))
    sow(placed, 22, {"basalt": 1}, 0.03 * dry * (from_centre < SHORE - 2), 4, (0.4, 0.7))
    return placed
