"""Cube map addressing: between directions and coordinates on a face."""

from collections.abc import Sequence

from engine.native import F32, I32, Value, clamp, select


class CubeFace:
    """The face that a direction points at, in each lane. A tie goes to z, then to y."""

    def __init__(self, direction: Sequence[Value]) -> None:
        x, y, z = map(abs, direction)
        self._is_x = (x > y) & (x > z)
        self._is_y = ~self._is_x & (y > z)
        is_negative = self._by_axis(*direction) < 0.0
        self._sign = select(is_negative, F32(-1.0), 1.0)
        self.number = self._by_axis(I32(0), I32(2), I32(4)) + is_negative.to(I32)

    def to_face(self, vector: Sequence[Value]) -> tuple[Value, Value, Value]:
        """Its parts along the face's right, its down, and the way out through it."""
        (x, y, z), sign = vector, self._sign
        return self._by_axis(-z * sign, x, x * sign), self._by_axis(-y, z * sign, -y), self._by_axis(x, y, z) * sign

    def from_face(self, right: Value, down: Value, out: Value) -> tuple[Value, Value, Value]:
        sign = self._sign
        return (
            self._by_axis(out * sign, right, right * sign),
            self._by_axis(-down, out * sign, -down),
            self._by_axis(-right * sign, down * sign, out * sign),
        )

    def coordinates(self, direction: Sequence[Value]) -> list[Value]:
        """From 0 to 1 across the face."""
        *along, out = self.to_face(direction)
        return [clamp(each / out * 0.5 + 0.5, 0.0, 1.0) for each in along]

    def gradient(self, direction: Sequence[Value], change: Sequence[Value]) -> list[Value]:
        """How the coordinates follow a small change of the direction."""
        (*along, out), (*moved, moved_out) = self.to_face(direction), self.to_face(change)
        return [(step - each / out * moved_out) / out * 0.5 for each, step in zip(along, moved, strict=True)]

    def texel(self, column: Value, row: Value, side: Value) -> tuple[Value, Value, Value]:
        """The column, row and face of a texel that may lie one step over an edge, where it belongs to the next face."""
        # In half texels from the cube's centre all is whole numbers, so nothing is rounded.
        centre = self.from_face(column * 2.0 + 1.0 - side, row * 2.0 + 1.0 - side, side)
        face = CubeFace(centre)
        column, row = (clamp((each + side) * 0.5, 0.0, side - 1.0).to(I32) for each in face.to_face(centre)[:2])
        return column, row, face.number

    def _by_axis(self, for_x: Value, for_y: Value, for_z: Value) -> Value:
        return select(self._is_x, for_x, select(self._is_y, for_y, for_z))
