"""Points and directions on the ground plane, inside kernels. Their parts may be scalars or vectors of lanes."""

from __future__ import annotations

from msgspec import Struct

from engine.native import Array, Operand, Type, Value, Variable, maximum, select, sqrt


class XZ(Struct, frozen=True, eq=False):
    x: Value
    z: Value

    @classmethod
    def load(cls, points: Array, row: Operand) -> XZ:
        return cls(points[row, 0], points[row, 1])

    def store(self, points: Array, row: Operand) -> None:
        points[row, 0], points[row, 1] = self.x, self.z

    def to(self, element: Type) -> XZ:
        return XZ(self.x.to(element), self.z.to(element))

    def __add__(self, other: XZ) -> XZ:
        return XZ(self.x + other.x, self.z + other.z)

    def __sub__(self, other: XZ) -> XZ:
        return XZ(self.x - other.x, self.z - other.z)

    def __neg__(self) -> XZ:
        return XZ(-self.x, -self.z)

    def __mul__(self, factor: Operand) -> XZ:
        return XZ(self.x * factor, self.z * factor)

    def dot(self, other: XZ) -> Value:
        return self.x * other.x + self.z * other.z

    def cross(self, other: XZ) -> Value:
        return self.x * other.z - self.z * other.x

    def differs(self, other: XZ) -> Value:
        return (self.x != other.x) | (self.z != other.z)

    def is_nonzero(self) -> Value:
        return (self.x != 0) | (self.z != 0)

    def length(self) -> Value:
        return sqrt(self.dot(self))

    def unit(self) -> XZ:
        """Scaled to length 1. A zero vector stays zero."""
        length = maximum(self.length(), 1e-6 if self.x.type.bits == 32 else 1e-12)
        return XZ(self.x / length, self.z / length)

    def where(self, condition: Value, other: XZ | None = None) -> XZ:
        """This where the condition holds, and elsewhere `other`, or zero."""
        x, z = (0, 0) if other is None else (other.x, other.z)
        return XZ(select(condition, self.x, x), select(condition, self.z, z))


class VariableXZ:
    def __init__(self, initial: XZ) -> None:
        self._x, self._z = Variable(initial.x), Variable(initial.z)

    @property
    def value(self) -> XZ:
        return XZ(self._x.value, self._z.value)

    @value.setter
    def value(self, new: XZ) -> None:
        self._x.value, self._z.value = new.x, new.z


class NativeRay(Struct, frozen=True, eq=False):
    """A ray in space, as its track on the ground and its height along that."""

    start: XZ
    y: Value
    heading: XZ
    climb: Value

    def place(self, distance: Value) -> XZ:
        return self.start + self.heading * distance

    def height(self, distance: Value) -> Value:
        return self.y + self.climb * distance


def one_or_each(values: Array, row: Value) -> Value:
    """The row to read from an array that has a row for each member of a batch, or one for all."""
    return select(values.shape[0] == 1, 0, row)


def with_sign(size: Value, sign: Value) -> Value:
    return select(sign < 0, -size, size)
