"""Helpers for the renderer's kernels. These functions emit code: see `engine.native`."""

from engine.native import F32, Array, Operand, Value, Variable, all_lanes, each, minimum, select, sqrt, vector, when

MAX_PLANES = 16


def broadcast_at(array: Array, *index: Operand) -> Value:
    """Index with broadcasting: an axis of length 1 holds one value for all instances."""
    return array[tuple(minimum(size - 1, part) for size, part in zip(array.shape, index, strict=True))]


def point_of(points: Array, index: Operand) -> list[Value]:
    return [points[index, axis] for axis in range(3)]


def color_of(colors: Array, index: Operand) -> Value:
    """An instance's colour as four lanes, from RGB or RGBA rows."""
    red, green, blue, last = (broadcast_at(colors, index, channel) for channel in range(4))
    return vector(F32, (red, green, blue, select(colors.shape[1] > 3, last, 1.0)))


def linear_color(color: Value, is_srgb: Value) -> Value:
    """`to_linear` for four lanes."""
    result = Variable(color)
    with when(is_srgb & ~all_lanes(color == 1.0)):
        base = (abs(color) + 0.055) / 1.055
        square, fourth_root = base * base, sqrt(sqrt(base))
        root = fourth_root * sqrt(fourth_root)  # the power 3/8, which Newton's method takes to 2/5
        for _ in range(3):
            root = 0.8 * root + 0.2 * square / (root * root * root * root)
        result.value = select(color <= 0.04045, color / 12.92, square * root).with_lane(3, color.lane(3))
    return result.value


def plane_distance(plane: list[Value], point: list[Value]) -> Value:
    """The signed distance of a point from a plane, or from one plane in each lane."""
    return plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3]


def planes_in_lanes(planes: Array) -> list[Value]:
    """Take [n, 4], and return its four columns. The lanes that are left over repeat the first plane."""
    columns = [Variable(F32[MAX_PLANES](planes[0, axis])) for axis in range(4)]
    for lane in each(minimum(planes.shape[0], MAX_PLANES)):
        for axis, column in enumerate(columns):
            column.value = column.value.with_lane(lane, planes[lane, axis])
    return [column.value for column in columns]
