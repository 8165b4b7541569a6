"""What stands where in the field: landmarks placed one by one, and woods and undergrowth sown by seed."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from tools.art.kit.space import Vector, array, ramp
from tools.art.maps import valley
from tools.art.maps.grid import around, at
from tools.art.maps.plan import POST, Mark, Plan, Prop, set_out, sow
from tools.art.maps.valley import (
    CAMP,
    CAVE,
    CENTRE,
    DEN,
    GATE,
    OPEN_RADIUS,
    POND,
    SHRINE,
    START,
    WATCH,
    WATER_LEVEL,
    WAY_HOME,
)

BOUNDARY = OPEN_RADIUS + 3
HERBS = ((37, 27), (55, 26), (43.5, 40.5), (28.5, 41), (67, 37), (65, 64))
NESTS = ((37.5, 32), (59, 29.5), (46, 47.5))

LANDMARKS: dict[str, list[Vector]] = {
    "peak": [(38, 150, 180, 0.95)],
    "mountain": [(70, 170, 40, 0.75), (12, 160, 320, 0.7)],
    "campfire": [CAMP],
    "tent": [(60.5, 36, 280)],
    "barrels": [(59.2, 33, 40)],
    "gate": [(*WAY_HOME, 17)],
    "lantern": [(44.9, 13.4, 300), (38.9, 15.2, 90)],
    "cave": [(*CAVE, 165)],
    "brazier": [(54.4, 81.6), (47.9, 79.9)],
    "bones": [(24, 60.5, 30, 1.3), (27, 64, 200, 1.2), (23.2, 63.8, 110), (49, 78.5, 70)],
    "snag": [(22, 57.5, 0, 1.1)],
    "stump": [(57.4, 38.9, 160)],
    "fence": [
        (57.5, 41.3, 6),
        (60.4, 40.7, 16),
        (42.6, 33.2, 80),
        (42.2, 30.3, 115),
        (68, 47.6, -24),
        (70.8, 48.9, -24),
    ],
    "broken_pillar": [(44, 44.5, 200, 0.9)],
    "oak": [(36.5, 39.5, 30), (64, 55, 200, 1.15), (27, 30, 0, 1.2), (62, 20, 90, 1.1)],
    "maple": [(61, 47, 0, 1.05), (39, 57.5, 100, 1.1), (33, 70, 10), (74, 62, 60, 1.2)],
    "birch": [(33, 54.5), (30.5, 53, 120, 0.85), (28, 47, 40), (66, 48.5, 0, 0.9)],
    "rock": [(41.5, 42, 20, 0.9), (56, 48, 100, 0.8), (53.2, 33.2, 250, 0.55)],
    "crag": [(35.5, 53.5, 170, 0.9), (20.2, 61.5, 80, 1.2), (21.5, 66, 140, 1.3), (25.5, 67.5, 200)],
    "bush": [(39.5, 38.6), (59, 42.3, 50), (57.5, 52, 0, 1.1), (44.5, 52.5)],
}
"""Set out for the view from the start, as (x, z, yaw, scale)."""


@cache
def plan() -> Plan:
    props = _props()
    textures = ("grass", "leaves", "path", "paving")
    return Plan(valley.heights(), valley.cover(props), textures, props, list(_marks()), BOUNDARY, WATER_LEVEL)


def _marks() -> Iterator[Mark]:
    yield Mark("spawn", "hero", START)
    yield Mark("spawn", "mobs", (48, 55), size=(60, 46))
    yield Mark("spawn", "from_village", (45.2, 23), 10)
    yield Mark("spawn", "from_dungeon", (54.5, 71), 180)
    yield Mark("spawn", "den", DEN)
    yield Mark("spawn", "camp", (53.5, 39))
    yield from (Mark("spawn", "herb", place) for place in HERBS)
    yield from (Mark("spawn", "nest", place) for place in NESTS)
    yield Mark("spawn", "child", (SHRINE[0] - 1.2, SHRINE[1] + 1.6), 170)
    yield Mark("spawn", "beacon", around(WATCH, 1.4, 290))
    yield Mark("portal", "to_village", WAY_HOME, 17, (4.4, 3), {"map": "village", "spawn": "from_field"})
    yield Mark("portal", "to_dungeon", around(CAVE, 1.8, 165), 165, (4, 3), {"map": "dungeon", "spawn": "hero"})
    yield Mark("solid", "", around(CAVE, -1.5, 165), 165, (11, 4), {"height": 5})
    for side in (-1, 1):
        yield Mark("solid", "", (GATE[0] + 1.8 * side, GATE[1]), size=(1.1, 1.1), properties=POST)
        yield Mark("solid", "", around(WAY_HOME, 2.4 * side, 107), size=(0.8, 0.8), properties=POST)
        yield Mark("solid", "", around(CAVE, 3.9 * side, 75), size=(4.4, 3.6))


def _ruins() -> Iterator[Prop]:
    x, z = GATE
    yield Prop("arch", x, z)
    yield from (Prop("brazier", x + 3.2 * side, z - 1.8) for side in (-1, 1))
    yield Prop("wall", x + 4.4, z + 0.3, -8)
    yield Prop("wall", x - 4.4, z + 0.3, 188)
    for i, bearing in enumerate((240, 280, 320, 350, 45, 85, 125)):
        yield Prop("broken_pillar" if i % 3 == 1 else "pillar", *around(SHRINE, 7, bearing), bearing, 1.1)
    yield Prop("snag", SHRINE[0] - 2.5, SHRINE[1] + 1, 40, 1.5)

    yield Prop("brazier", *WATCH)
    yield Prop("wall", *around(WATCH, 4, 120), 120)
    yield Prop("pillar", *around(WATCH, 3.8, 30))
    yield Prop("broken_pillar", *around(WATCH, 3.8, 230), 70)


def _barriers() -> Iterator[Prop]:
    """Fences show the boundary where no trees do: across the roads and the pass."""
    bare = array((valley.notch() > 0.6) | (valley.road_distance() < 3.5))
    for bearing in np.arange(0, 360, 4.5).tolist():
        place = around(CENTRE, BOUNDARY - 0.2, bearing)
        if at(bare, place) and min(math.dist(place, WAY_HOME), math.dist(place, CAVE) - 1) > 3.5:
            yield Prop("fence", *place, bearing + 180)


def _props() -> list[Prop]:
    from_centre = valley.distance(CENTRE)
    above_water = valley.heights() - WATER_LEVEL
    wild = (
        (valley.road_distance() > 2.2)
        * (above_water > 0.25)
        * (valley.distance(SHRINE) > 8)
        * (valley.distance(CAMP) > 2.5)
        * (valley.distance(CAVE) > 6.5)
        * (valley.distance(DEN) > 5)
        * (np.min([valley.distance(place) for place in HERBS], axis=0) > 1.5)
    )
    away = wild * ramp(valley.distance(START), 12, 20) * (valley.distance(WAY_HOME) > 4.5)
    away *= (valley.road_distance() > 5.5) | (from_centre > BOUNDARY + 2)  # the camera follows the road
    belt = ramp(from_centre, OPEN_RADIUS - 5, OPEN_RADIUS + 1) * ramp(from_centre, 58, 50)
    woods = away * belt * ramp(valley.notch(), 1, 0.7)
    evergreen = ramp(valley.waves(51, 22) + (from_centre - 43) / 5, -0.4, 0.4)
    meadow = wild * ramp(from_centre, OPEN_RADIUS + 2, OPEN_RADIUS - 4)
    shore = (np.abs(above_water) < 0.14) * ramp(valley.waves(52, 6), -0.4, 0.4) * (valley.distance(POND) < 9)

    placed = [*_ruins(), *_barriers(), *set_out(LANDMARKS)]
    sow(placed, 1, {"crag": 1}, 0.003 * woods, 4, (0.9, 1.7))
    sow(placed, 2, {"oak": 0.4, "maple": 0.3, "birch": 0.3}, 0.2 * woods * (1 - evergreen), 2.8, (0.9, 1.35))
    sow(placed, 3, {"pine": 1}, 0.25 * woods * evergreen, 2.3, (0.9, 1.5))
    sow(placed, 4, {"rock": 0.55, "stump": 0.2, "snag": 0.25}, 0.02 * away * meadow, 4, (0.7, 1.2))
    sow(placed, 5, {"bush": 1}, 0.04 * away * ramp(np.abs(from_centre - OPEN_RADIUS + 3), 6, 1), 1, (0.8, 1.4))
    sow(placed, 6, {"reeds": 1}, 3.0 * shore, 0.4, (0.8, 1.2))
    sow(placed, 7, {"tuft": 1}, 0.4 * meadow * ramp(valley.waves(53, 6), 0.3, 1.3), 0.3, (0.7, 1.3))
    sow(placed, 8, {"asters": 1}, 0.4 * meadow * ramp(valley.waves(54, 5), 1, 1.7), 0.3, (0.8, 1.2))
    ridge = wild * valley.notch() * (from_centre > BOUNDARY + 3)
    sow(placed, 9, {"rock": 0.55, "bush": 0.45}, 0.25 * ridge, 1.2, (1, 1.9))
    return placed
