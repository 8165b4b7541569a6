"""A round map of the hero's surroundings, which turns with the camera."""

import numpy as np
from pyglm import glm

from engine import Asset, Image, Owner, TerrainLayer
from game.rules.hero import Hero
from game.rules.vectors import Array, lengths
from game.ui.canvas import BLOOD, GOLD, PARCHMENT, SHADE, Canvas

_REACH = 26  # metres from the middle to the rim
_DETAIL = 2  # pixels a metre
_MAX_DOTS = 40
_FADED = (1, 1, 1, 0.9)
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

    def draw(
        self, canvas: Canvas, middle: tuple[float, float], radius: float, hero: Hero, goal: glm.vec2 | None
    ) -> None:
        owner, place = self._owner, hero.place
        self._picture = self._picture or Asset.of(self._paint(), "minimap")
        (left, bottom), depth = owner.map.terrain.origin, owner.map.terrain.size[1]
        x, y, width, height = glm.vec4(place.x - left, bottom + depth - place.y, 2 * _REACH, 2 * _REACH) * _DETAIL
        square = canvas.pixels((middle[0] - radius, middle[1] - radius, 2 * radius, 2 * radius))
        yaw, rim = owner.camera.yaw, radius * canvas.unit
        canvas.sprites.image(
            self._picture, square, source=(x, y, width, height), tint=_FADED, radius=rim, rotation=-yaw
        )
        canvas.keep(_paint_rim, middle, radius)

        # Takes an offset in the world to one on the screen, where y runs down.
        zoom = radius / _REACH
        axes = glm.mat2(*owner.camera.relative(zoom, 0), *owner.camera.relative(0, -zoom))
        canvas.dots(self._foes(place) @ np.array(axes) + middle, 3, BLOOD)
        if goal is not None:
            offset = (goal - place) * axes
            marker = offset * min(1, radius / max(glm.length(offset), 1)) + middle
            canvas.dot((marker.x, marker.y), 9, SHADE)
            canvas.dot((marker.x, marker.y), 6.5, GOLD)
        nose = hero.figure.forward.xz * axes * 3.2 + middle
        canvas.line(middle, (nose.x, nose.y), PARCHMENT, 3.5)
        canvas.keep(Canvas.dot, middle, 5, PARCHMENT)

    def _foes(self, place: glm.vec2) -> Array:
        """Offsets from the hero. Of a crowd, a sample is enough."""
        mobs = self._owner.mob.columns
        sample = ((mobs["id"] % (len(mobs) // _MAX_DOTS + 1) == 0) & (mobs["health"] > 0)).nonzero()[0]
        offsets: Array = mobs["position"].take(sample, 0) - place.to_list()
        return offsets.compress(lengths(offsets) < _REACH - 1, 0)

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


def _paint_rim(canvas: Canvas, middle: tuple[float, float], radius: float) -> None:
    canvas.dot(middle, radius + 2, (*GOLD, 0.85), border=3)


def _mean_color(layer: TerrainLayer) -> Array:
    pixels = layer.image.value.pixels[::8, ::8, :3] if layer.image else np.full((1, 1, 3), 255)
    return np.asarray(pixels.mean(axis=(0, 1)) * tuple(layer.color)[:3])
