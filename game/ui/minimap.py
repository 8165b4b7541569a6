"""A round map of the hero's surroundings, which turns with the camera."""

import math

import numpy as np
from pyglm import glm

from engine import Asset, Image, Owner, TerrainLayer
from game.rules.hero import Hero
from game.rules.vectors import Array, lengths
from game.ui.pen import BLOOD, GOLD, PARCHMENT, SHADE, Pen

_REACH = 26  # metres from the middle to the rim
_DETAIL = 2  # pixels a metre
_MOST_DOTS = 40
_WATER, _OBSTACLE = (70, 124, 160), (36, 36, 44)


class Minimap:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._picture: Asset[Image] | None = None
        owner.map.on_reload(self.release)

    def release(self) -> None:
        """The picture is painted again when it is next needed."""
        if self._picture is not None:
            self._picture.release()
        self._picture = None

    def draw(self, pen: Pen, middle: tuple[float, float], radius: float, hero: Hero, goal: glm.vec2 | None) -> None:
        owner, place = self._owner, np.array(hero.place)
        self._picture = self._picture or Asset.of(self._paint(), "minimap")
        (left, bottom), depth = owner.map.terrain.origin, owner.map.terrain.size[1]
        window = np.array((place[0] - left, bottom + depth - place[1], 2 * _REACH, 2 * _REACH)) * _DETAIL
        square = pen.pixels((middle[0] - radius, middle[1] - radius, 2 * radius, 2 * radius))
        yaw, rim = owner.camera.yaw, radius * pen.unit
        pen.sprites.image(self._picture, square, source=window.tolist(), tint=(1, 1, 1, 0.9), radius=rim, rotation=-yaw)
        pen.dot(middle, radius + 2, (*GOLD, 0.85), border=3)

        # Takes an offset in the world to one on the screen, where y runs down.
        to_screen = np.array([owner.camera.relative(1, 0), -owner.camera.relative(0, 1)]).T * (radius / _REACH)
        for offset in self._foes(place) @ to_screen:
            pen.dot(middle + offset, 3, BLOOD)
        if goal is not None:
            offset = (np.array(goal) - place) @ to_screen
            offset *= min(1, radius / max(math.hypot(*offset), 1))
            pen.dot(middle + offset, 9, SHADE)
            pen.dot(middle + offset, 6.5, GOLD)
        nose = np.array((hero.figure.forward.x, hero.figure.forward.z)) @ to_screen
        pen.line(middle, middle + nose * 3.2, PARCHMENT, 3.5)
        pen.dot(middle, 5, PARCHMENT)

    def _foes(self, place: Array) -> Array:
        """Offsets from the hero. Of a crowd, a sample is enough."""
        mobs = self._owner.mob.columns
        offsets = mobs["position"] - place
        stride = len(mobs) // _MOST_DOTS + 1
        return np.asarray(offsets[(lengths(offsets) < _REACH - 1) & (mobs["health"] > 0) & (mobs["id"] % stride == 0)])

    def _paint(self) -> Image:
        """The whole map from above, with a border as wide as the minimap can see."""
        level = self._owner.map
        terrain = level.terrain
        width, depth = (round(length * _DETAIL) for length in terrain.size)
        shares = np.dstack(np.meshgrid(np.linspace(0, 1, width), np.linspace(1, 0, depth))).reshape(-1, 2)
        xz = shares * terrain.size + terrain.origin
        grounds = np.array([_mean_color(layer) for layer in terrain.layers])
        colors = np.full((len(xz), 3), grounds[0], np.uint8)
        if terrain.splat is not None:
            columns, rows = (shares * (np.array(terrain.splat.shape[1::-1]) - 1)).astype(int).T
            colors[:] = grounds[terrain.splat[rows, columns, : len(grounds)].argmax(axis=1)]
        colors[~level.is_open(xz, 0.2)] = _OBSTACLE
        if level.water is not None:
            colors[level.heights(xz) < level.water.level] = _WATER
        border = _REACH * _DETAIL
        pixels = np.full((depth + 2 * border, width + 2 * border, 3), _OBSTACLE, np.uint8)
        pixels[border:-border, border:-border] = colors.reshape(depth, width, 3)
        return Image.from_pixels(pixels)


def _mean_color(layer: TerrainLayer) -> Array:
    pixels = layer.image.value.pixels[::8, ::8, :3] if layer.image else np.full((1, 1, 3), 255)
    return np.asarray(pixels.mean(axis=(0, 1)) * tuple(layer.color)[:3])
