"""Chooses a frame's point lights."""

from typing import Any

import numpy as np

from engine.native import F32, Array, Value, Variable, all_lanes, each, kernel, sqrt, vector, when
from engine.render.kernel_parts import broadcast_at, color_of, linear_color, plane_distance, planes_in_lanes, point_of
from engine.render.passes.frame import Frame

_PLACE, _COLOR, _GAP = slice(0, 4), slice(4, 8), 8


def light_constants(frame: Frame) -> dict[str, Any]:
    """The nearest of those that reach into the view, as the `Frame` buffer of frame.hlsli takes them."""
    lights = frame.draw.lights
    if not lights:
        return {"LightCount": 0}
    table = np.empty((sum([len(batch.positions) for batch in lights]), _GAP + 1), np.float32)
    eye, count = np.asarray(frame.eye), 0
    for batch in lights:
        count = _add_visible(table, count, *batch, frame.planes, eye, frame.is_srgb)
    if not count:
        return {"LightCount": 0}
    kept = table.take(table[:count, _GAP].argsort(kind="stable")[: frame.preset.lights], axis=0)
    return {"LightCount": len(kept), "LightPositions": kept[:, _PLACE], "LightColors": kept[:, _COLOR]}


@kernel
def _add_visible(
    table: Array,
    filled: Value,
    positions: Array,
    colors: Array,
    radii: Array,
    intensities: Array,
    planes: Array,
    eye: Array,
    is_srgb: Value,
) -> Value:
    sides, count = planes_in_lanes(planes), Variable(filled)
    for light in each(positions.shape[0]):
        place, radius = point_of(positions, light), broadcast_at(radii, light)
        with when((radius > 0) & all_lanes(plane_distance(sides, place) >= -radius)):
            x, y, z = (place[axis] - eye[axis] for axis in range(3))
            halves = table.row(count.value, _GAP).view(F32[4])
            halves[0] = vector(F32, (*place, 1 / (radius * radius)))
            halves[1] = linear_color(color_of(colors, light), is_srgb) * broadcast_at(intensities, light)
            table[count.value, _GAP] = sqrt(x * x + y * y + z * z) - radius
            count.value += 1
    return count.value
