"""Fills what nothing else has covered with the sky."""

import numpy as np

from engine.render.passes.frame import Frame
from engine.render.passes.painter import Painter

_ORTHOGRAPHIC_ZOOM = 2.0  # parallel rays would all meet one point of the sky, so such a view borrows a lens


def draw_sky(painter: Painter, frame: Frame) -> None:
    projection, day = frame.projection, frame.daylight
    zoom = projection[1, 1] if frame.is_perspective else _ORTHOGRAPHIC_ZOOM
    right = frame.right * projection[1, 1] / projection[0, 0] / zoom
    up = frame.up / zoom
    to_direction = np.zeros((4, 4), np.float32)
    to_direction[:3, 0], to_direction[:3, 1], to_direction[:3, 3] = 2 * right, -2 * up, frame.forward - right + up

    variant = painter.shaders.stock("sky.fx", frame.film)
    variant.offer(
        {
            "ScreenToDirection": to_direction,
            "CloudLight": day.cloud_light,
            "CloudShade": day.cloud_shade,
            "CloudCover": frame.environment.clouds,
            "Starlight": day.stars,
        }
    )
    painter.set_states(write_depth=False)
    painter.cover_target(variant)
