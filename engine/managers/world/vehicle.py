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

_FULL_LOCK = 0.6  # radians
_STEERING_RESPONSE = 0.16  # of the way to the wanted angle, in a step: a key then turns in over about 0.1 s
_CORNERING, _DRIFTING = 1.1, 2.0  # the turn that full steering asks for, over the one that the tyres can hold
_BRAKING, _COASTING = 2.0, 0.2  # times the acceleration
_REVERSING = 1 / 3  # of the top speed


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

    def drive(
        self, throttle: float, steer: float, *, drift: bool = False, acceleration: float = 8.0, top_speed: float = 30.0
    ) -> None:
        """Arcade controls, which set the engine, the brakes and the steering. Call it on each step.

        Both inputs run from -1 to 1. Throttle against the motion brakes, and then reverses. Full `steer` turns as hard
        as the tyres allow at this speed, and with `drift` the tail swings out. The units are m/s² and m/s.
        """
        throttle, steer = glm.clamp(
            glm.dvec2(values.number("throttle", throttle), values.number("steer", steer)), -1, 1
        )
        state, chassis, speed = self.state, self.chassis, self.speed
        force = chassis.mass * values.number("acceleration", acceleration, 0)
        share = speed / (values.number("top_speed", top_speed, 1e-3) * (1 if throttle > 0 else _REVERSING))
        is_braking = throttle * speed < 0 and abs(speed) > 1
        state.engine_force = 0.0 if is_braking else force * throttle * max(1 - share * share, -1)
        state.brake_force = force * (_BRAKING * abs(throttle) if is_braking else 0 if throttle else _COASTING)

        sideways = state.grip * math.hypot(*self._core.dynamics.gravity) * abs(chassis.gravity_scale)
        lock = math.atan2((_DRIFTING if drift else _CORNERING) * sideways * (abs(state.wheelbase) or 1), speed * speed)
        state.steering += (steer * min(lock, _FULL_LOCK) - state.steering) * _STEERING_RESPONSE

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
    def stability(self) -> float:
        """Stability control, from 0 to the default of 1: it catches slides, and levels the chassis in the air."""
        return self.state.stability

    @stability.setter
    def stability(self, strength: float) -> None:
        self.state.stability = values.number("stability", strength, 0, 1)

    @property
    def slip(self) -> float:
        """How fast it slides to its right, in metres a second. It is 0 in the air."""
        return float(glm.dot(self.chassis.velocity, self.chassis.right)) if any(self.wheels_on_ground) else 0.0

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
