"""Quaternion and vector arithmetic inside kernels. Both are F32[4]: x, y, z, w, and a vector's w is 0."""

from engine.native import F32, Value, maximum, select, sqrt, vector


def identity() -> Value:
    return vector(F32, [0, 0, 0, 1])


def dot(first: Value, second: Value) -> Value:
    products = first * second
    return products.lane(0) + products.lane(1) + products.lane(2) + products.lane(3)


def length(value: Value) -> Value:
    return sqrt(dot(value, value))


def normalized(value: Value) -> Value:
    return value / maximum(length(value), 1e-20)


def cross(first: Value, second: Value) -> Value:
    (ax, ay, az), (bx, by, bz) = ([each.lane(n) for n in range(3)] for each in (first, second))
    return vector(F32, [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx, 0])


def conjugate(rotation: Value) -> Value:
    return rotation * vector(F32, [-1, -1, -1, 1])


def multiply(first: Value, second: Value) -> Value:
    """The rotation by `second` and then by `first`."""
    w = dot(conjugate(first), second)
    return (first * second.lane(3) + second * first.lane(3) + cross(first, second)).with_lane(3, w)


def rotate(rotation: Value, direction: Value) -> Value:
    twice = cross(rotation, direction) * 2
    return direction + twice * rotation.lane(3) + cross(rotation, twice)


def between(start: Value, end: Value, spare_axis: Value) -> Value:
    """The shortest rotation from one direction to another. Opposite ones turn about `spare_axis`."""
    start, end = normalized(start), normalized(end)
    w = 1 + dot(start, end)
    return normalized(select(w > 1e-6, cross(start, end).with_lane(3, w), spare_axis))
