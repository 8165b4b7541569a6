"""Fills what nothing else has covered with the sky."""

from pyglm import glm

from engine.render.passes.frame import Frame
from engine.render.passes.painter import Painter

_ORTHOGRAPHIC_ZOOM = 2.0  # parallel rays would all meet one point of the sky, so such a view borrows a lens


def draw_sky(painter: Painter, frame: Frame) -> None:
    projection = frame.projection
    zoom = projection[1, 1] if frame.is_perspective else _ORTHOGRAPHIC_ZOOM
    right = frame.right * projection[1, 1] / projection[0, 0] / zoom
    up = frame.up / zoom
    to_direction = glm.mat4(0)
    for column, way in ((0, 2 * right), (1, -2 * up), (3, frame.forward - right + up)):
        to_direction[column] = glm.vec4(way, 0)

    variant = painter.shaders.stock("sky.fx", frame.climate.film)
    variant.offer_lasting(frame.climate.sky_constants)
    variant.offer({"ScreenToDirection": to_direction})
    painter.context.label = "sky"
    painter.set_states(write_depth=False)
    painter.cover_target(variant)
