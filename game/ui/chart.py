"""A picture of the map from above, painted from the navigation surface, for the minimap and the map screen."""

import numpy as np
from pyglm import glm

from engine import Asset, Image, Owner, TerrainLayer
from game.rules.places import place_of
from game.rules.vectors import Array

DETAIL = 2  # pixels a metre
BORDER = 26  # metres round the map, as far as the minimap sees
_WATER, _OBSTACLE, _STONE = (70, 124, 160), (36, 36, 44), (176, 166, 150)
_OVERHEAD = (70, 78, 108)
_DIMMING = 0.55  # of a floor that is one storey below the hero's


class Chart:
    """A level with no terrain gives its `bounds`, and the height of a `storey`, as properties."""

    def __init__(self, owner: Owner) -> None:
        self._level = level = owner.map
        self.bounds = glm.vec4(*(level.bounds or level.properties["bounds"]))
        self._storey: float | None = level.properties.get("storey")
        self._pictures: dict[int, Asset[Image]] = {}
        level.on_reload(self.release)

    def release(self) -> None:
        """Each picture is painted again when it is next needed."""
        while self._pictures:
            self._pictures.popitem()[1].release()

    def floor_at(self, height: float) -> int:
        return round(height / self._storey) if self._storey else 0

    def picture(self, height: float) -> Asset[Image]:
        """It shows the floor at that height, dimly those below, and in blue those above."""
        if (floor := self.floor_at(height)) not in self._pictures:
            self._pictures[floor] = Asset.of(self._paint(floor), "chart")
        return self._pictures[floor]

    def source(self, middle: glm.vec2, size: glm.vec2) -> list[float]:
        """The pixels of a picture that show so many metres round a place."""
        corner = glm.vec2(middle.x - self.bounds.x, self.bounds.w - middle.y) + BORDER - size / 2
        return (glm.vec4(*corner, *size) * DETAIL).to_list()

    def _paint(self, floor: int) -> Image:
        origin, size = self.bounds.xy, self.bounds.zw - self.bounds.xy
        width, depth = (round(length * DETAIL) for length in size)
        shares = np.dstack(np.meshgrid(np.linspace(0, 1, width), np.linspace(1, 0, depth))).reshape(-1, 2)
        xz = shares * size.to_list() + origin.to_list()
        colors = self._floor_colors(xz, floor, self._storey) if self._storey else self._terrain_colors(xz, shares)
        border = BORDER * DETAIL
        pixels = np.full((depth + 2 * border, width + 2 * border, 3), _OBSTACLE, np.uint8)
        pixels[border:-border, border:-border] = colors.reshape(depth, width, 3)
        return Image.from_pixels(pixels)

    def _floor_colors(self, xz: Array, floor: int, storey: float) -> Array:
        colors = np.full((len(xz), 3), _OBSTACLE, np.uint8)
        walks = self._level.flow_field(place_of(self._level, self._level.object("hero")), radius=0.2)
        # From the top down: the floors overhead, the stairs that rise from this one, and then this one and those below.
        for rise in (100, 0.9, 0.1):
            points = np.insert(xz, 1, (floor + rise) * storey, axis=1)
            rows = np.flatnonzero(self._level.is_open(points, 0.2))
            feet = self._level.nearest_positions(points[rows])
            storeys = feet[:, 1:2] / storey - floor
            paints = np.where(storeys < 0.95, np.clip(1 + _DIMMING * storeys, 0.35, 1.4) * _STONE, _OVERHEAD)
            is_reached = np.isfinite(walks.distances(feet))
            colors[rows[is_reached]] = paints[is_reached]
        return colors

    def _terrain_colors(self, xz: Array, shares: Array) -> Array:
        level, terrain = self._level, self._level.terrain
        grounds = np.array([_mean_color(layer) for layer in terrain.layers])
        colors = np.full((len(xz), 3), grounds[0], np.uint8)
        if terrain.splat is not None:
            columns, rows = (shares * (np.array(terrain.splat.shape[1::-1]) - 1)).astype(int).T
            colors[:] = grounds[terrain.splat[rows, columns, : len(grounds)].argmax(axis=1)]
        colors[~level.is_open(xz, 0.2)] = _OBSTACLE
        if level.water is not None:
            colors[level.heights(xz) < level.water.level] = _WATER
        return colors


def _mean_color(layer: TerrainLayer) -> Array:
    pixels = layer.image.value.pixels[::8, ::8, :3] if layer.image else np.full((1, 1, 3), 255)
    return np.asarray(pixels.mean(axis=(0, 1)) * tuple(layer.color)[:3])
