"""The village: houses about a square, a pond, and the road north to the field.

The sun stands in the west, so that side is kept low and the fronts of the houses look towards it.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from tools.art.kit.space import Array, Vector, array, mix, ramp
from tools.art.maps.grid import Grid, around, layered
from tools.art.maps.plan import POST, Mark, Plan, Prop, fallen_leaves, set_out, sow

GRID = Grid(64)
WATER_LEVEL = -0.4
BOUNDARY = 22.0

SQUARE = (32.0, 32.0)
START = (32.0, 22.0)
POND = (20.0, 27.0)
GARDEN = (38.6, 18.6)
GATE = (33.0, 52.5)
ROAD = [(29, 0), (30.5, 10), (32, 20), SQUARE, (32.5, 42), GATE, (35, 64)]
LANES: tuple[Sequence[Vector], ...] = (
    [(32, 23), (38, 23.5), (43, 23)],
    [SQUARE, (27, 36), (23, 39), (19, 40)],
    [(31, 16), (27, 16.5), (24.5, 16)],
    [(30, 27), (27, 26.5), (24.5, 26.5)],
)

LANDMARKS: dict[str, list[Vector]] = {
    "peak": [(40, 150, 180, 1.7)],
    "mountain": [(88, 160, 40, 1.1), (-12, 165, 320, 1.1)],
    "hall": [(25, 44, 160)],
    "farmhouse": [(40.5, 42, 205), (22, 14.5, 65)],
    "smithy": [(45.5, 33.5, 250)],
    "cottage": [(46, 22.5, 280), (17, 42.5, 140), (41.5, 51, 230)],
    "windmill": [(13, 36, 140)],
    "gate": [(*GATE, 180)],
    "well": [(34.4, 35, 200)],
    "stall": [(38.6, 26.8, 225)],
    "forge": [(41.2, 35.2, 225)],
    "anvil": [(38, 32.8, 160)],
    "shrine": [(25.2, 34.2, 140)],
    "jetty": [(25.4, 26.5, 270)],
    "bunting": [(27.8, 38.3, 165), (37.2, 37.6, 200)],
    "lantern": [(28.7, 23.2, 90), (40.8, 30, 250), (30, 49.5, 90), (36, 49.5, 270)],
    "bench": [(26, 30.2, 100), (23.6, 39.2, 160)],
    "cart": [(36.8, 47, 200)],
    "barrels": [(41.2, 25.6, 20), (29.4, 42.2, 100), (43.5, 38.2, 200), (25.6, 12.2)],
    "haystack": [(44, 15.8), (28.2, 50.6, 60, 0.9)],
    "scarecrow": [(39, 18.8, 230)],
    "pumpkins": [(36.8 + 1.8 * (i % 3), 17.4 + 2.2 * (i // 3), 70 * i) for i in range(6)] + [(35.6, 38.8, 40, 0.8)],
    "fence": [
        (37, 21.3, 0),
        (40, 21.3, 0),
        (35.2, 19.6, 270),
        (35.2, 16.6, 270),
        (28.6, 19.6, 95),
        (29, 52.6, 180),
        (37, 52.6, 180),
    ],
    "maple": [(26, 7.5, 150), (20.5, 49.5, 40, 1.3), (21.8, 36.6, 100, 0.8), (50, 28, 0, 1.1)],
    "pine": [(33.5, 4, 0, 1.2), (26, 3.5, 50, 1.1), (37.5, 3, 90, 1.3)],
    "oak": [(35.5, 7.2, 200), (48.5, 41.5, 0, 1.15), (16, 19, 100)],
    "birch": [(11.5, 29.5), (12, 26.5, 120, 0.9), (46, 46.5, 40), (28.6, 46.8, 0, 0.9)],
    "rock": [(24.4, 22.8, 40, 0.7), (17, 32, 200, 0.9)],
    "bush": [(23, 33), (43, 27.5, 50), (28, 22.8, 0, 0.8), (36.6, 42, 90), (43, 19.2)],
    "asters": [(24.2, 32.6), (26.9, 35.4, 80), (29.3, 24), (35, 22.4), (27.8, 28.4, 50, 1.2), (28.4, 25.4, 150)],
}
"""As (x, z, yaw, scale)."""
MARKS = (
    Mark("spawn", "hero", START),
    Mark("spawn", "from_field", (32.5, 41), 180),
    Mark("spawn", "elder", (29.8, 33.4), 165),
    Mark("spawn", "smith", (36.6, 32), 205),
    Mark("spawn", "herbalist", (36.2, 26.6), 205),
    Mark("spawn", "child", (29, 27.6), 150),
    Mark("spawn", "shrine", (26.4, 32.8), 320),
    Mark("spawn", "title_camera", (32.5, 16), properties={"height": 4.4}),
    Mark("spawn", "title_target", (28, 38), properties={"height": 4}),
    Mark("portal", "to_field", GATE, size=(4.4, 3), properties={"map": "field", "spawn": "from_village"}),
    *(Mark("solid", "", around(GATE, 2.4, bearing), size=(0.8, 0.8), properties=POST) for bearing in (90, 270)),
)


@cache
def plan() -> Plan:
    props = _props()
    return Plan(_heights(), _cover(props), ("grass", "leaves", "path", "cobbles"), props, MARKS, BOUNDARY, WATER_LEVEL)


@cache
def _road_distance() -> Array:
    lanes = (GRID.distance_to_curve(lane) + 0.5 for lane in LANES)
    return array(np.min([GRID.distance_to_curve(ROAD), *lanes], axis=0))


def _notch() -> Array:
    """1 where the hills and woods part in the north, to show the volcano."""
    return ramp(np.abs(GRID.x - 31), 20, 8) * ramp(GRID.z, 40, 48)


@cache
def _heights() -> Array:
    rim = ramp(GRID.distance(SQUARE) + 0.8 * GRID.waves(61, 16), BOUNDARY - 2, BOUNDARY + 12)
    land = 0.2 + rim * (5 + 0.6 * GRID.waves(62, 14)) * (1 - 0.6 * _notch())
    return mix(land, -1.4, ramp(GRID.distance(POND, 1.1) + 0.3 * GRID.waves(63, 8), 6.2, 1.5))


def _cover(props: Sequence[Prop]) -> Array:
    ragged = 0.6 * GRID.waves(64, 3.5) + 0.4 * GRID.waves(65, 1.4)
    woods = ramp(GRID.distance(SQUARE) + ragged, BOUNDARY, BOUNDARY + 6) * (1 - _notch())
    road = ramp(_road_distance() + 0.2 * ragged, 2.1, 0.6)
    shore = ramp(_heights() + 0.05 * ragged, WATER_LEVEL + 0.4, WATER_LEVEL + 0.05)
    yards = ramp(np.minimum(GRID.distance(GARDEN, 1.2), GRID.distance((41, 33))) + 0.3 * ragged, 4, 2)
    square = ramp(GRID.distance((32.3, 33)) + 0.5 * ragged, 8.2, 5.2)
    street = ramp(_road_distance() + 0.4 * ragged, 2.2, 0.6) * ramp(GRID.distance(SQUARE) + 1.5 * ragged, 17, 8)
    return layered(
        np.maximum(woods, fallen_leaves(GRID, props, ragged)),
        np.maximum.reduce([road, shore, yards, ramp(square, 0, 0.4)]),
        np.maximum(square, street * (np.abs(GRID.x - 32) < 3)),
    )


def _fences() -> Iterator[Prop]:
    """They show the boundary where no trees do."""
    for bearing in (*range(-36, -12, 8), *range(20, 30, 8), *range(168, 204, 8)):
        yield Prop("fence", *around(SQUARE, BOUNDARY - 0.3, bearing), bearing + 180)


def _props() -> list[Prop]:
    from_square, above_water = GRID.distance(SQUARE), _heights() - WATER_LEVEL
    wild = (_road_distance() > 2) * (above_water > 0.3) * (from_square > 9.5) * (GRID.distance(GARDEN) > 4)
    belt = ramp(from_square, BOUNDARY - 1, BOUNDARY + 1) * (from_square < np.where(GRID.z > 32, 30, 33))
    woods = wild * belt * ramp(_notch(), 0.9, 0.6)
    woods *= (_road_distance() > 3.5) | (from_square > 26)
    evergreen = ramp(GRID.waves(66, 18) + (from_square - 28) / 4, -0.4, 0.4)
    lawns = wild * (from_square < BOUNDARY)
    shore = (np.abs(above_water) < 0.14) * ramp(GRID.waves(67, 5), -0.4, 0.4) * (_road_distance() > 2.5)

    placed = [*set_out(LANDMARKS), *_fences()]
    sow(placed, 11, {"oak": 0.4, "maple": 0.3, "birch": 0.3}, 0.25 * woods * (1 - evergreen), 2.8, (0.9, 1.3))
    sow(placed, 12, {"pine": 1}, 0.4 * woods * evergreen, 2.5, (0.9, 1.4))
    sow(placed, 13, {"bush": 1}, 0.07 * wild * ramp(np.abs(from_square - BOUNDARY), 3, 1), 1.2, (0.9, 1.4))
    sow(placed, 14, {"reeds": 1}, 2.5 * shore, 0.4, (0.8, 1.2))
    sow(placed, 15, {"tuft": 0.4, "asters": 0.6}, 0.25 * lawns * ramp(GRID.waves(68, 5), 0.2, 1.2), 0.4, (0.8, 1.2))
    ridge = wild * _notch() * (from_square > 27)
    sow(placed, 16, {"pine": 0.3, "bush": 0.5, "birch": 0.2}, 0.2 * ridge, 1.5, (0.6, 0.9))
    return placed
