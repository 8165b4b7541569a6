"""The colours of sun and sky through the day."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats


class Daylight(NamedTuple):
    """Colours are linear."""

    direction: Floats
    sun: Floats
    sky_light: Floats
    ground_light: Floats
    zenith: Floats
    horizon: Floats
    haze: Floats
    cloud_light: Floats
    cloud_shade: Floats
    stars: float


# The sun's height, as a sine, at night, in the afterglow, at sunset, in the golden hour and by day.
_HEIGHTS = (-0.3, -0.06, 0.05, 0.28, 0.6)
_COLORS = np.array(
    [
        [(0.16, 0.22, 0.40), (0.12, 0.14, 0.28), (1.50, 0.58, 0.22), (1.50, 1.06, 0.60), (1.24, 1.12, 0.90)],  # sun
        [(0.05, 0.07, 0.15), (0.14, 0.14, 0.28), (0.30, 0.28, 0.42), (0.34, 0.39, 0.54), (0.34, 0.43, 0.58)],  # above
        [(0.02, 0.03, 0.05), (0.06, 0.05, 0.08), (0.18, 0.12, 0.11), (0.27, 0.22, 0.16), (0.29, 0.27, 0.20)],  # below
        [(0.00, 0.01, 0.03), (0.02, 0.03, 0.12), (0.06, 0.11, 0.34), (0.08, 0.22, 0.58), (0.07, 0.24, 0.72)],  # zenith
        [(0.02, 0.04, 0.09), (0.20, 0.13, 0.22), (0.62, 0.36, 0.32), (0.62, 0.60, 0.62), (0.48, 0.66, 0.86)],  # horizon
        [(0.02, 0.03, 0.05), (0.00, 0.00, 0.00), (0.85, 0.26, 0.00), (0.60, 0.32, 0.05), (0.30, 0.22, 0.08)],  # haze
        [(0.05, 0.07, 0.13), (0.28, 0.15, 0.22), (1.20, 0.55, 0.34), (1.30, 1.05, 0.82), (1.25, 1.22, 1.18)],  # cloud
        [(0.01, 0.02, 0.05), (0.07, 0.06, 0.13), (0.30, 0.19, 0.28), (0.50, 0.46, 0.54), (0.54, 0.62, 0.76)],  # shade
    ],
    np.float32,
)
_SUN_TILT = math.radians(30)  # of the sun's path, from the zenith towards the south


@lru_cache(maxsize=4)
def daylight(hour: float) -> Daylight:
    angle = (hour - 6) / 12 * math.pi
    x, y, z = math.cos(angle), math.sin(angle) * math.cos(_SUN_TILT), -abs(math.sin(angle)) * math.sin(_SUN_TILT)
    place = float(np.interp(y, _HEIGHTS, range(len(_HEIGHTS))))
    before = min(int(place), len(_HEIGHTS) - 2)
    sun, *others = _COLORS[:, before] + (_COLORS[:, before + 1] - _COLORS[:, before]) * np.float32(place - before)

    # The moon stands opposite the sun. Both fade at the horizon, so that shadows do not jump when they change over.
    direction = np.array((x, y, z) if y >= 0 else (-x, -y, z), np.float32)
    above, below, zenith, horizon, haze, cloud_light, cloud_shade = others
    fade = np.float32(min(abs(y) / 0.05, 1))
    stars = max(1 - place / 1.5, 0)
    return Daylight(direction, sun * fade, above, below, zenith, horizon, haze * fade, cloud_light, cloud_shade, stars)
