"""3D vector arithmetic inside kernels. A vector is a list of three values."""

from engine.native import Value

Vector = list[Value]


def subtract(a: Vector, b: Vector) -> Vector:
    return [first - second for first, second in zip(a, b, strict=True)]


def dot(a: Vector, b: Vector) -> Value:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
