"""Fields of numbers over a square map, from which its heights and ground cover are mixed.

Places are (x, z) in metres in the engine's space. Seen from above, x runs right and z up. Grids are indexed [z, x].
"""

from collections.abc import Sequence

import numpy as np

from tools.art.kit.canvas import noise
from tools.art.kit.motion import spline
from tools.art.kit.space import Array, Vector, array, mix

SAMPLES = 4
"""Grid points a metre."""


def around(centre: Vector, radius: float, bearing: float) -> tuple[float, float]:
    return centre[0] + radius * np.sin(np.radians(bearing)), centre[1] + radius * np.cos(np.radians(bearing))


def at(values: Array, place: Vector) -> float:
    return float(values[round(place[1] * SAMPLES), round(place[0] * SAMPLES)])


def layered(*amounts: Array) -> Array:
    """The shares of four ground textures, when the last three are laid over the first in turn by these amounts."""
    shares, *layers = np.eye(4)
    for layer, amount in zip(layers, amounts, strict=True):
        shares = mix(shares, layer, amount[..., None])
    return array(shares)


class Grid:
    def __init__(self, size: int) -> None:
        self.size = size
        line = np.linspace(0, size, size * SAMPLES + 1)
        self.x, self.z = np.meshgrid(line, line)

    def distance(self, place: Vector, stretch: float = 1.0) -> Array:
        return array(np.hypot((self.x - place[0]) / stretch, self.z - place[1]))

    def distance_to_curve(self, points: Sequence[Vector]) -> Array:
        along = spline(np.linspace(0, 1, len(points)), array(points))
        nearest = np.full_like(self.x, np.inf)
        for t in np.linspace(0, 1, 14 * len(points)):
            nearest = np.minimum(nearest, self.distance(along(t)))
        return nearest

    def waves(self, seed: int, metres: float) -> Array:
        return noise(np.random.default_rng(seed), len(self.x), self.size / metres)
