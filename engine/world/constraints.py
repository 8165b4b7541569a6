"""Joints and vehicles as plain data. A frame is a pose in a body's own space, whose x axis is the joint's axis."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

JointKind = Literal["hinge", "ball", "slider", "fixed", "spring"]
Frame = tuple[float, float, float, float, float, float, float]


class Motor(Struct, frozen=True):
    """It drives at `speed`, or else towards `target`."""

    speed: float
    target: float | None
    max_force: float


class Spring(Struct, frozen=True):
    length: float
    stiffness: float
    damping: float


class JointState(Struct, eq=False):
    kind: JointKind
    row: int
    base: int
    """The row that it is joined to, or -1 for the world."""
    frame: Frame
    base_frame: Frame
    collide: bool = False
    limits: tuple[float, float] | None = None
    motor: Motor | None = None
    spring: Spring | None = None

    @property
    def rows(self) -> list[int]:
        return [self.row] if self.base < 0 else [self.row, self.base]


class Wheel(Struct):
    row: int
    rest: Frame
    """The wheel's pose in the chassis's space when its spring is slack."""
    radius: float
    steered: bool
    driven: bool
    spin: float = 0.0
    is_on_ground: bool = False


class VehicleState(Struct, eq=False):
    row: int
    wheels: list[Wheel]
    travel: float
    stiffness: float
    damping: float
    grip: float
    engine_force: float = 0.0
    brake_force: float = 0.0
    steering: float = 0.0
    stability: float = 1.0

    @property
    def wheelbase(self) -> float:
        """How far the steered wheels are ahead of the others. It is 0 unless there are both kinds."""
        steered, fixed = ([wheel.rest[2] for wheel in self.wheels if wheel.steered == kind] for kind in (True, False))
        return sum(steered) / len(steered) - sum(fixed) / len(fixed) if steered and fixed else 0.0

    @property
    def rows(self) -> list[int]:
        return [self.row, *(wheel.row for wheel in self.wheels)]
