"""`Vehicle`: a chassis that rides on ray-cast wheels."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError
from engine.base.internal import Internal
from engine.base.lifetime import mark_freed, unless_freed
from engine.managers.world import values
from engine.managers.world.joints import frame_in
from engine.world.constraints import VehicleState, Wheel

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore
    from engine.managers.world.entity import Entity


class Vehicle(StrictAttributes):
    """`World.vehicle` makes one. Its controls hold until they are changed. It is released with any of its entities."""

    state: Internal[VehicleState]

    def __init__(self, core: WorldCore, state: VehicleState) -> None:
        self._core, self.state = core, state
        core.dynamics.add_constraint(self)

    @unless_freed
    def release(self) -> None:
        self._core.dynamics.remove_constraint(self.state)
        mark_freed(self, f"the vehicle of {self._core.label(self.state.row)}")

    @property
    def chassis(self) -> Entity:
        return self._core.handle(self.state.row)

    @property
    def engine_force(self) -> float:
        """In newtons, shared among the driven wheels. A negative one reverses."""
        return self.state.engine_force

    @engine_force.setter
    def engine_force(self, force: float) -> None:
        self.state.engine_force = values.number("engine_force", force)

    @property
    def brake_force(self) -> float:
        """In newtons, shared among all wheels. While it is on, the engine is not."""
        return self.state.brake_force

    @brake_force.setter
    def brake_force(self, force: float) -> None:
        self.state.brake_force = values.number("brake_force", force, 0)

    @property
    def steering(self) -> float:
        """The steered wheels' angle in radians; positive is right."""
        return self.state.steering

    @steering.setter
    def steering(self, angle: float) -> None:
        self.state.steering = values.number("steering, in radians,", angle, -math.pi / 2, math.pi / 2)

    @property
    def speed(self) -> float:
        """Forwards, in metres a second."""
        return float(glm.dot(self.chassis.velocity, self.chassis.forward))

    @property
    def wheels_on_ground(self) -> tuple[bool, ...]:
        return tuple(wheel.is_on_ground for wheel in self.state.wheels)


def describe_wheels(
    core: WorldCore,
    chassis: int,
    wheels: Iterable[Entity],
    radius: float | None,
    steered: Iterable[Entity] | None,
    driven: Iterable[Entity] | None,
) -> list[Wheel]:
    if core.bodies[chassis].kind != "dynamic":
        raise EngineError(f'{core.label(chassis)} cannot be a chassis; give it body="dynamic"')
    entities = {core.row_of(wheel, "a wheel"): wheel for wheel in wheels}
    if not entities or any(core.bodies.present[row] for row in entities):
        raise EngineError("a vehicle needs one or more wheels, which are entities with no body or collider")
    frames = {row: frame_in(core, chassis, each.world_position, each.world_rotation) for row, each in entities.items()}
    middle = sum(frame[2] for frame in frames.values()) / len(frames)

    def chosen(given: Iterable[Entity] | None, default: set[int]) -> set[int]:
        rows = default if given is None else {core.row_of(wheel, "a wheel") for wheel in given}
        if not rows <= entities.keys():
            raise EngineError("the steered and the driven wheels must be among the wheels")
        return rows

    turning = chosen(steered, {row for row, frame in frames.items() if frame[2] > middle + 1e-3})
    pulling = chosen(driven, set(entities))
    described = []
    for row, wheel in entities.items():
        low, high = wheel.bounds
        size = values.number("a wheel's radius", (high.y - low.y) / 2 if radius is None else radius, 1e-3)
        described.append(Wheel(row, frames[row], size, row in turning, row in pulling))
    return described
