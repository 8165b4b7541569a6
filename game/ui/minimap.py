"""A round map of the hero's surroundings, which turns with the camera."""

import numpy as np
from pyglm import glm

from engine import Owner
from game.rules.hero import Hero
from game.rules.vectors import Array, lengths
from game.ui.canvas import BLOOD, GOLD, PARCHMENT, SHADE, Canvas
from game.ui.chart import BORDER, Chart

_MAX_DOTS = 40
_FADED = (1, 1, 1, 0.9)


class Minimap:
    def __init__(self, owner: Owner, chart: Chart) -> None:
        self._owner, self._chart = owner, chart

    def draw(
        self, canvas: Canvas, middle: tuple[float, float], radius: float, hero: Hero, goal: glm.vec3 | None
    ) -> None:
        camera, feet = self._owner.camera, hero.position
        square = canvas.pixels((middle[0] - radius, middle[1] - radius, 2 * radius, 2 * radius))
        picture, source = self._chart.picture(feet.y), self._chart.source(feet.xz, glm.vec2(2 * BORDER))
        rim = radius * canvas.unit
        canvas.sprites.image(picture, square, source=source, tint=_FADED, radius=rim, rotation=-camera.yaw)
        canvas.keep(_paint_rim, middle, radius)

        # Takes an offset in the world to one on the screen, where y runs down.
        right = camera.relative(radius / BORDER, 0)
        axes = glm.mat2(right.x, right.y, right.y, -right.x)
        canvas.dots(self._foes(feet.xz) @ np.array(axes) + middle, 3, BLOOD)
        if goal is not None:
            offset = (goal - feet).xz * axes
            paint_goal(canvas, offset * min(1, radius / max(glm.length(offset), 1)) + middle)
        paint_hero(canvas, glm.vec2(middle), hero.figure.forward.xz * axes)

    def _foes(self, place: glm.vec2) -> Array:
        """Offsets from the hero. Of a crowd, a sample is enough."""
        mobs = self._owner.mob.columns
        sample = ((mobs["id"] % (len(mobs) // _MAX_DOTS + 1) == 0) & (mobs["health"] > 0)).nonzero()[0]
        offsets: Array = mobs["position"].take(sample, 0) - place.to_list()
        return offsets.compress(lengths(offsets) < BORDER - 1, 0)


def paint_goal(canvas: Canvas, place: glm.vec2) -> None:
    canvas.dot((place.x, place.y), 9, SHADE)
    canvas.dot((place.x, place.y), 6.5, GOLD)


def paint_hero(canvas: Canvas, place: glm.vec2, heading: glm.vec2) -> None:
    nose = place + glm.normalize(heading) * 11
    canvas.line((place.x, place.y), (nose.x, nose.y), PARCHMENT, 3.5)
    canvas.keep(Canvas.dot, (place.x, place.y), 5, PARCHMENT)


def _paint_rim(canvas: Canvas, middle: tuple[float, float], radius: float) -> None:
    canvas.dot(middle, radius + 2, (*GOLD, 0.85), border=3)
