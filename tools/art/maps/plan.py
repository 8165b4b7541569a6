"""What a map is made of, and how much room each prop takes on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tools.art.kit.space import Array, Vector, ramp
from tools.art.maps.grid import SAMPLES, Grid, at

ROUND = {
    "oak": (0.45, 4.0),
    "maple": (0.45, 4.0),
    "birch": (0.25, 4.0),
    "pine": (0.5, 4.0),
    "snag": (0.4, 3.0),
    "stump": (0.5, 0.6),
    "rock": (0.8, 0.9),
    "crag": (1.5, 3.0),
    "basalt": (1.6, 3.6),
    "pillar": (0.65, 3.4),
    "broken_pillar": (0.65, 1.8),
    "brazier": (0.5, 1.3),
    "campfire": (0.85, 1.0),
    "lantern": (0.2, 2.8),
    "well": (1.15, 2.8),
    "shrine": (1.1, 2.6),
    "anvil": (0.5, 1.0),
    "barrels": (0.9, 1.1),
    "haystack": (1.2, 2.2),
    "scarecrow": (0.2, 2.0),
    "windmill": (2.2, 7.0),
}
"""The radius and height of each round obstacle."""
BOULDERS = ("rock", "crag", "basalt")
"""They are obstacles beyond the boundary too, where only the camera goes."""
LOW_AND_WIDE = ("well", "shrine", "haystack")
"""The camera flies well above them, but its arm would catch on them."""
OBLONG = {
    "fence": (3.0, 0.3, 1.1),
    "wall": (4.0, 0.7, 1.5),
    "cottage": (5.4, 5.4, 5.0),
    "farmhouse": (7.0, 5.2, 5.0),
    "hall": (6.4, 7.4, 7.0),
    "smithy": (6.4, 5.2, 5.0),
    "forge": (1.8, 1.4, 1.6),
    "stall": (3.0, 1.7, 2.4),
    "cart": (1.8, 2.8, 1.2),
    "bench": (1.8, 0.5, 0.7),
    "tent": (3.0, 3.0, 2.0),
}
"""The width, depth and height of each straight one."""
POST = {"blocks_camera": False}
"""The properties of a gate's post, which is not worth a jolt of the camera."""
SHEDDING = {"oak": 3.2, "maple": 2.8, "birch": 1.7}
"""How far from its trunk a tree drops its leaves."""


@dataclass(frozen=True)
class Prop:
    model: str
    x: float
    z: float
    yaw: float = 0.0
    scale: float = 1.0
    lift: float = 0.0

    @property
    def room(self) -> float:
        """How far others keep away."""
        if self.model in OBLONG:
            return max(OBLONG[self.model][:2]) / 2
        radius = ROUND[self.model][0] if self.model in ROUND else 0.2
        return self.scale * radius


@dataclass(frozen=True)
class Mark:
    """What the game reads but nobody sees: a point, or an ellipse if it has a size."""

    kind: str
    name: str
    place: Vector
    yaw: float = 0.0
    size: Vector | None = None
    properties: Mapping[str, str | float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Plan:
    heights: Array
    cover: Array
    """The share of each of the `textures` at each point of the grid."""
    textures: Sequence[str]
    props: Sequence[Prop]
    marks: Sequence[Mark]
    boundary: float
    """The radius of the unseen wall about the map's centre."""
    water_level: float | None = None

    @property
    def size(self) -> int:
        return (len(self.heights) - 1) // SAMPLES


def set_out(table: Mapping[str, Sequence[Vector]]) -> Iterator[Prop]:
    """Props from each model's rows of (x, z, yaw, scale, lift), of which the last three may be left out."""
    return (Prop(model, *row) for model, rows in table.items() for row in rows)


def sow(
    placed: list[Prop], seed: int, kinds: Mapping[str, float], density: Array, gap: float, scales: tuple[float, float]
) -> None:
    """Add about `density` props a square metre, of kinds drawn by their shares, at least `gap` clear of the rest."""
    random = np.random.default_rng(seed)
    peak, size = density.max(), (len(density) - 1) // SAMPLES
    # As many tries as the densest place needs, and each is kept by a chance that follows the density there.
    for x, z, luck in random.uniform((1, 1, 0), (size - 1, size - 1, peak), (round(peak * size**2), 3)):
        if luck < at(density, (x, z)) and all(np.hypot(x - p.x, z - p.z) > gap + p.room for p in placed):
            model = str(random.choice(list(kinds), p=list(kinds.values())))
            placed.append(Prop(model, x, z, random.uniform(0, 360), random.uniform(*scales)))


def fallen_leaves(grid: Grid, props: Iterable[Prop], ragged: Array) -> Array:
    """How thickly leaves lie under the trees, from 0 to 1."""
    leaves = np.zeros_like(ragged)
    for tree in props:
        if reach := SHEDDING.get(tree.model, 0) * tree.scale:
            leaves = np.maximum(leaves, ramp(grid.distance((tree.x, tree.z)) + 0.6 * ragged, 1.6 * reach, 0.4 * reach))
    return leaves
