"""Kernels that cull point and spot lights, and sort them into the cells of a grid.

A light is a row, of which lighting.hlsli reads the first four quarters:

    position, 1 / radius squared | colour, first shadow tile | direction, cone's cosine | shadow's right axis, sharpness
"""

from collections.abc import Iterator

from engine.native import (
    F32,
    F64,
    I32,
    I64,
    Array,
    Value,
    Variable,
    all_lanes,
    clamp,
    continue_if,
    each,
    kernel,
    leave,
    maximum,
    minimum,
    select,
    sqrt,
    vector,
    when,
)
from engine.render.kernel_parts import broadcast_at, color_of, linear_color, plane_distance, planes_in_lanes, point_of
from engine.world.vectors import dot

POSITION, COLOR, TILE, DIRECTION, COSINE, RIGHT = slice(0, 4), slice(4, 8), 7, slice(8, 11), 11, slice(12, 15)
SHADER_FLOATS = 16
RADIUS, GAP, HAS_SHADOW, ROW = 16, 17, 18, 20

_MIN_RADIUS, _MAX_RADIUS, _MAX_LIGHT = 1e-4, 1e5, 1e9  # past these, a shader's sums would overflow and give NaN


@kernel
def add_visible(
    table: Array,
    filled: Value,
    positions: Array,
    colors: Array,
    radii: Array,
    intensities: Array,
    directions: Array,
    cosines: Array,
    has_shadow: Value,
    planes: Array,
    eye: Array,
    is_srgb: Value,
) -> Value:
    """Append the lights that reach into the view, and return the new length. `cosines` holds outer and inner ones."""
    sides, count = planes_in_lanes(planes), Variable(filled)
    for light in each(positions.shape[0]):
        place, radius = point_of(positions, light), minimum(broadcast_at(radii, light), _MAX_RADIUS)
        with when((radius > _MIN_RADIUS) & all_lanes(plane_distance(sides, place) >= -radius)):
            x, y, z = (place[axis] - eye[axis] for axis in range(3))
            color = linear_color(clamp(color_of(colors, light), 0, 1e3), is_srgb) * broadcast_at(intensities, light)
            outer, inner = broadcast_at(cosines, light, 0), broadcast_at(cosines, light, 1)
            quarters = table.row(count.value, ROW).view(F32[4])
            quarters[0] = vector(F32, (*place, 1 / (radius * radius)))
            quarters[1] = clamp(color, -_MAX_LIGHT, _MAX_LIGHT).with_lane(3, F32(-1))
            way = [broadcast_at(directions, light, axis).to(F64) for axis in range(3)]
            length = maximum(sqrt(dot(way, way)), 1e-300)
            direction = [(part / length).to(F32) for part in way]
            quarters[2] = vector(F32, (*direction, outer))
            quarters[3] = vector(F32, (0, 0, 0, 1 / maximum(inner - outer, 1e-6)))
            quarters[4] = vector(F32, (radius, sqrt(x * x + y * y + z * z) - radius, has_shadow.to(F32), 0))
            count.value += 1
    return count.value


@kernel
def fill_clusters(lights: Array, grid: Array, sides: Array, ends: Array, out: Array) -> Value:
    """Write where each cell's list of lights begins in `out`, one more for the last one's end, and then the lists.

    `grid` holds the origin and the cells to a metre. The grid repeats every `sides` cells, which are powers of two, so
    a far light may be a false positive, but none is missed. Return the length, or -1 if `out` is too short.
    """
    cells = sides[0] * sides[1] * sides[2]
    for cell in each(cells + 1):
        ends[cell] = 0
    for _, cell in _touched_cells(lights, grid, sides):
        ends[cell] += 1
    length = Variable(cells + 1)
    for cell in each(cells + 1):
        length.value += ends[cell]
        ends[cell] = length.value
    with when(length.value.to(I64) > out.shape[0]):
        leave(I64(-1))
    for light, cell in _touched_cells(lights, grid, sides):  # each list fills from its end
        ends[cell] -= 1
        out[ends[cell]] = light.to(F32)
    for cell in each(cells + 1):
        out[cell] = ends[cell].to(F32)
    return length.value


def _touched_cells(lights: Array, grid: Array, sides: Array) -> Iterator[tuple[Value, Value]]:
    for light in each(lights.shape[0]):
        radius = lights[light, RADIUS] * grid[3]
        centre = [(lights[light, axis] - grid[axis]) * grid[3] for axis in range(3)]
        low = [maximum(part - radius, 0).to(I32) for part in centre]
        span = [(part + radius).to(I32) + 1 - first for part, first in zip(centre, low, strict=True)]
        end = [low[axis] + minimum(span[axis], sides[axis]) for axis in range(3)]
        x_axis, y_axis, z_axis = ((centre[axis], span[axis] > sides[axis]) for axis in range(3))
        for y in each(low[1], end[1]):
            for z in each(low[2], end[2]):
                left = radius * radius - _squared_gap(y, *y_axis) - _squared_gap(z, *z_axis)
                row = (y & sides[1] - 1) * sides[2] + (z & sides[2] - 1)
                for x in each(low[0], end[0]):
                    continue_if(_squared_gap(x, *x_axis) > left)
                    yield light, row * sides[0] + (x & sides[0] - 1)


def _squared_gap(index: Value, centre: Value, wraps: Value) -> Value:
    """From a light to a cell along one axis; 0 if the light goes right round the grid."""
    distance = maximum(abs(index.to(F32) + 0.5 - centre) - 0.5, 0)
    return select(wraps, 0.0, distance * distance)
