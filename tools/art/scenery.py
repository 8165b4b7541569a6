"""What stands where in the field: landmarks placed one by one, and woods and undergrowth sown by seed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from tools.art import valley
from tools.art.kit.space import Array, Vector, array, ramp
from tools.art.valley import CAMP, CENTRE, GATE, OPEN_RADIUS, POND, SHRINE, SIZE, START, WATCH, WATER_LEVEL

BOUNDARY = OPEN_RADIUS + 3

ROUND = {
    "oak": (0.45, 4.0),
    "maple": (0.45, 4.0),
    "birch": (0.25, 4.0),
    "pine": (0.5, 4.0),
    "snag": (0.4, 3.0),
    "stump": (0.5, 0.6),
    "rock": (0.8, 0.9),
    "crag": (1.5, 3.0),
    "pillar": (0.65, 3.4),
    "broken_pillar": (0.65, 1.8),
    "brazier": (0.5, 1.3),
    "campfire": (0.85, 1.0),
}
"""The radius and height of each round obstacle."""
OBLONG = {"fence": (3.0, 0.3, 1.1), "wall": (4.0, 0.7, 1.5)}
"""The length, thickness and height of each straight one."""
SHEDDING = {"oak": 3.2, "maple": 2.8, "birch": 1.7}
"""How far from its trunk a tree drops its leaves."""

LANDMARKS: dict[str, list[Vector]] = {
    "peak": [(38, 150, 180, 0.95), (70, 170, 40, 0.75), (12, 160, 320, 0.7)],
    "campfire": [CAMP],
    "stump": [(57.4, 38.9, 160)],
    "fence": [
        (57.5, 41.3, 6),
        (60.4, 40.7, 16),
        (42.6, 33.2, 80),
        (42.2, 30.3, 115),
        (68, 47.6, -24),
        (70.8, 48.9, -24),
    ],
    "broken_pillar": [(45, 45.5, 200, 0.9)],
    "oak": [(36.5, 39.5, 30), (64, 55, 200, 1.15), (27, 30, 0, 1.2), (62, 20, 90, 1.1)],
    "maple": [(61, 47, 0, 1.05), (39, 57.5, 100, 1.1), (33, 70, 10), (74, 62, 60, 1.2)],
    "birch": [(33, 54.5), (30.5, 53, 120, 0.85), (28, 47, 40), (66, 48.5, 0, 0.9)],
    "rock": [(41.5, 42, 20, 0.9), (56, 48, 100, 0.8), (53.2, 33.2, 250, 0.55)],
    "crag": [(35.5, 53.5, 170, 0.9)],
    "bush": [(39.5, 38.6), (59, 42.3, 50), (57.5, 52, 0, 1.1), (44.5, 52.5)],
}
"""Set out for the view from the start, as (x, z, yaw, scale)."""


@dataclass(frozen=True)
class Prop:
    model: str
    x: float
    z: float
    yaw: float = 0.0
    scale: float = 1.0

    @property
    def room(self) -> float:
        """How far others keep away."""
        return self.scale * (OBLONG[self.model][0] / 2 if self.model in OBLONG else ROUND.get(self.model, (0.2,))[0])


def around(centre: Vector, radius: float, bearing: float) -> tuple[float, float]:
    return centre[0] + radius * np.sin(np.radians(bearing)), centre[1] + radius * np.cos(np.radians(bearing))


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
        if valley.at(bare, place):
            yield Prop("fence", *place, bearing + 180)


def _sow(
    placed: list[Prop], seed: int, kinds: Mapping[str, float], density: Array, gap: float, scales: tuple[float, float]
) -> None:
    """Add about `density` props a square metre, of kinds drawn by their shares, at least `gap` clear of the rest."""
    random = np.random.default_rng(seed)
    peak = density.max()
    for x, z, luck in random.uniform((1, 1, 0), (SIZE - 1, SIZE - 1, peak), (round(peak * SIZE**2), 3)):
        if luck < valley.at(density, (x, z)) and all(np.hypot(x - p.x, z - p.z) > gap + p.room for p in placed):
            model = str(random.choice(list(kinds), p=list(kinds.values())))
            placed.append(Prop(model, x, z, random.uniform(0, 360), random.uniform(*scales)))


@cache
def props() -> tuple[Prop, ...]:
    out = valley.distance(CENTRE)
    above_water = valley.heights() - WATER_LEVEL
    wild = (
        (valley.road_distance() > 2.2)
        * (above_water > 0.25)
        * (valley.distance(SHRINE) > 8)
        * (valley.distance(CAMP) > 2.5)
    )
    away = wild * ramp(valley.distance(START), 12, 20)
    woods = away * ramp(out, OPEN_RADIUS - 5, OPEN_RADIUS + 1) * ramp(out, 58, 50) * ramp(valley.notch(), 1, 0.7)
    evergreen = ramp(valley.waves(51, 22) + (out - 43) / 5, -0.4, 0.4)
    meadow = wild * ramp(out, OPEN_RADIUS + 2, OPEN_RADIUS - 4)
    shore = (np.abs(above_water) < 0.14) * ramp(valley.waves(52, 6), -0.4, 0.4) * (valley.distance(POND) < 9)

    landmarks = (Prop(model, *row) for model, rows in LANDMARKS.items() for row in rows)
    placed = [*_ruins(), *_barriers(), *landmarks]
    _sow(placed, 1, {"crag": 1}, 0.003 * woods, 4, (0.9, 1.7))
    _sow(placed, 2, {"oak": 0.4, "maple": 0.3, "birch": 0.3}, 0.2 * woods * (1 - evergreen), 2.8, (0.9, 1.35))
    _sow(placed, 3, {"pine": 1}, 0.25 * woods * evergreen, 2.3, (0.9, 1.5))
    _sow(placed, 4, {"rock": 0.55, "stump": 0.2, "snag": 0.25}, 0.02 * away * meadow, 4, (0.7, 1.2))
    _sow(placed, 5, {"bush": 1}, 0.04 * away * ramp(np.abs(out - OPEN_RADIUS + 3), 6, 1), 1, (0.8, 1.4))
    _sow(placed, 6, {"reeds": 1}, 3.0 * shore, 0.4, (0.8, 1.2))
    _sow(placed, 7, {"tuft": 1}, 0.4 * meadow * ramp(valley.waves(53, 6), 0.3, 1.3), 0.3, (0.7, 1.3))
    _sow(placed, 8, {"asters": 1}, 0.4 * meadow * ramp(valley.waves(54, 5), 1, 1.7), 0.3, (0.8, 1.2))
    ridge = wild * valley.notch() * (out > BOUNDARY + 3)
    _sow(placed, 9, {"rock": 0.55, "bush": 0.45}, 0.25 * ridge, 1.2, (1, 1.9))
    return tuple(placed)
