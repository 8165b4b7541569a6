"""Joints and vehicles as plain data. A frame is a pose in a body's own space, whose x axis is the joint's axis."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

JointKind = Literal["hinge", "ball", "slider", "fixed", "spring"]
Frame = tuple[float, float, float, float, float, float, float]


@dataclass(frozen=True, slots=True)
class Motor:
    """It drives at `speed`, or else towards `target`."""

    speed: float
    target: float | None
    max_force: float


@dataclass(frozen=True, slots=True)
class Spring:
    length: float
    stiffness: float
    damping: float


@dataclass(eq=False, slots=True)
class JointState:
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


@dataclass(slots=True)
class Wheel:
    row: int
    rest: Frame
    """The wheel's pose in the chassis's space when its spring is slack."""
    radius: float
    steered: bool
    driven: bool
    spin: float = 0.0
    is_on_ground: bool = False


@dataclass(eq=False, slots=True)
class VehicleState:
    row: int
    wheels: list[Wheel]
    travel: float
    stiffness: float
    damping: float
    grip: float
    engine_force: float = 0.0
    brake_force: float = 0.0
    steering: float = 0.0

    @property
    def rows(self) -> list[int]:
        return [self.row, *(wheel.row for wheel in self.wheels)]
