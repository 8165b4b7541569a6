"""Labels, objective markers, and floating popups such as damage numbers."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.attributes import FiniteAttributes
from engine.base.color import rgba
from engine.base.internal import Internal, internal
from engine.base.lifetime import unless_freed
from engine.managers.targets import Positioned, is_gone, point_in_space
from engine.render.arrays import Color

if TYPE_CHECKING:
    from engine.base.lifetime import Subscription
    from engine.render.arrays import Vector
    from engine.render.draw_list import DrawList
    from engine.render.sprites import Rect
    from engine.render.view import View

_DESIGN_HEIGHT = 720  # sizes are in pixels of a window this high
_MARGIN = 1.3  # in clip space: text anchored just off screen may still be visible
_ARROW_MARGIN = 0.92  # in clip space: nearer to the edge, an arrow would be cut off
_ARROW_RING = 0.8, 0.5  # the ellipse that arrows keep to, which is clear of a HUD along the top and the bottom
_RISE, _DRIFT = 64, 30
_GOLDEN_RATIO = 0.618034  # its multiples spread evenly, so popups from one spot fan out with no random generator


class Projector:
    """Draws text and arrows at points of the world, for one view in one frame."""

    def __init__(self, draw: DrawList, view: View, viewport: Rect) -> None:
        self._draw, self._view, self._viewport = draw, view, viewport
        self._matrix = view.projection * view.view
        self._zoom = draw.size[1] / _DESIGN_HEIGHT

    def distance(self, point: glm.vec3) -> float:
        return glm.distance(point, self._view.position)

    def text(
        self, text: str, point: glm.vec3, size: float, color: Color, shift: Vector = (0, 0), scale: float = 1
    ) -> None:
        x, y, z, w = glm.vec4(self._matrix * glm.vec4(point, 1))
        if not (0 <= z <= w and max(abs(x), abs(y)) < w * _MARGIN):
            return
        (left, top, width, height), zoom = self._viewport, self._zoom
        place = left + (1 + x / w) * width / 2 + shift[0] * zoom, top + (1 - y / w) * height / 2 + shift[1] * zoom
        pixels = max(size * zoom, 11)
        self._draw.sprites.text(
            text, place, size=pixels, color=color, anchor="bottom", outline=pixels / 14, scale=scale
        )

    def arrow(self, point: glm.vec3, size: float, color: Color) -> None:
        draw, length = self._draw, size * self._zoom
        x, y, z, w = glm.vec4(self._matrix * glm.vec4(point, 1))
        half, bounce = glm.vec2(self._viewport[2:]) / 2, 0.2 * length * (1 + math.sin(draw.time * 4))
        if z >= 0 and max(abs(x), abs(y)) < w * _ARROW_MARGIN:
            tip, heading = half + glm.vec2(x, -y) / w * half, glm.vec2(0, 1)
        else:
            # What is behind the camera lies down the screen, as on a map, however high it is.
            ahead = glm.vec4(self._view.view * glm.vec4(point, 1))
            heading = glm.vec2(x, -y) * half if ahead.z > 0 else glm.vec2(ahead.x, 1e-6 - ahead.z)
            heading = glm.normalize(heading) if any(heading) else glm.vec2(0, 1)
            tip = half + heading / glm.length(heading / (glm.max(half, 1) * _ARROW_RING))
        tip += glm.vec2(self._viewport[:2]) - heading * bounce
        across = glm.vec2(heading.y, -heading.x) * (0.45 * length)
        for paint, width in (((0, 0, 0, 0.7 * rgba(color)[3]), 0.46), (color, 0.26)):
            for end in tip - heading * (0.6 * length) + across, tip - heading * (0.6 * length) - across:
                draw.sprites.line(end.to_list(), tip.to_list(), paint, width=width * length)


class Follower(FiniteAttributes):
    """What is drawn on the screen at a point, an entity, a character or a mob, until that is gone."""

    position: Vector | Positioned
    offset: Vector
    """Added to the position, in the world."""
    size: float
    color: Color
    visible: bool
    subscription: Internal[Subscription]

    def __init__(self, position: Vector | Positioned, offset: Vector, size: float, color: Color) -> None:
        self.position = position
        self.offset = offset
        self.size = size
        self.color = color
        self.visible = True
        self._previous = self._latest = self._point()
        self._followed = position

    @unless_freed
    def release(self) -> None:
        self.subscription.release()

    @internal
    def fixed_update(self) -> None:
        if not is_gone(self.position):
            self._previous, self._latest = self._latest, self._point()
            if self.position is not self._followed:  # it must not be drawn on the way from one person to another
                self._previous, self._followed = self._latest, self.position

    @internal
    def submit_draws(self, projector: Projector, alpha: float) -> None:
        if self.visible and not is_gone(self.position):
            self._draw_at(projector, self._point() + (self._previous - self._latest) * (1 - alpha))

    def _draw_at(self, projector: Projector, point: glm.vec3) -> None:
        raise NotImplementedError

    def _point(self) -> glm.vec3:
        return point_in_space(self.position) + point_in_space(self.offset)


class WorldLabel(Follower):
    """Set `text`, `position`, `color`, `size` or `visible` at any time. It fades out towards `reach` metres away.

    If `position` is an entity, a character or a mob, the label follows it, and is not drawn once that is gone.
    """

    text: str
    reach: float

    def __init__(
        self, text: str, position: Vector | Positioned, offset: Vector, size: float, color: Color, reach: float
    ) -> None:
        super().__init__(position, offset, size, color)
        self.text = text
        self.reach = reach

    def _draw_at(self, projector: Projector, point: glm.vec3) -> None:
        if (opacity := min(5 * (1 - projector.distance(point) / self.reach), 1)) > 0:
            projector.text(self.text, point, self.size, rgba(self.color, opacity))


class WorldMarker(Follower):
    """An objective marker: an arrow that points down at a place, or towards it while it is off the screen.

    Set `position`, `offset`, `color`, `size` or `visible` at any time.
    """

    def _draw_at(self, projector: Projector, point: glm.vec3) -> None:
        projector.arrow(point, self.size, rgba(self.color))


@dataclass(slots=True, eq=False)
class Popup:
    text: str
    position: glm.vec3
    size: float
    color: Color
    seconds: float
    serial: int
    subscription: Subscription = field(init=False)
    age: float = 0.0
    previous_age: float = 0.0

    def fixed_update(self, dt: float) -> None:
        self.previous_age, self.age = self.age, self.age + dt
        if self.age >= self.seconds:
            self.subscription.release()

    def submit_draws(self, projector: Projector, alpha: float) -> None:
        age = self.previous_age + (self.age - self.previous_age) * alpha
        left = max(1 - age / self.seconds, 0)
        travelled = 1 - left**3
        shift = (self.serial * _GOLDEN_RATIO % 1 * 2 - 1) * _DRIFT * travelled, -_RISE * travelled
        scale = 1 + 0.5 * max(1 - age / 0.12, 0)
        projector.text(self.text, self.position, self.size, rgba(self.color, min(left * 4, 1)), shift, scale)
