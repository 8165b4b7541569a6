"""Drives Rapier's ray-cast vehicle from a `VehicleState`."""

from __future__ import annotations

import math

import rapier3d as rp

from engine.world.constraints import VehicleState
from engine.world.physics.mirror import MirroredBody
from engine.world.physics.shapes import isometry, pose_of

_UP, _DOWN, _AXLE = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (-1.0, 0.0, 0.0)
_UNLIMITED = 1e12


class RayCastVehicle:
    def __init__(self, state: VehicleState, chassis: MirroredBody) -> None:
        self._state, self._chassis = state, chassis
        self._native = native = rp.DynamicRayCastVehicleController(chassis.handle)
        native.index_up_axis, native.index_forward_axis = 1, 2
        share = 1 / len(state.wheels)  # Rapier multiplies each wheel's spring by the whole mass
        tuning = rp.WheelTuning(
            suspension_stiffness=state.stiffness * share,
            suspension_compression=state.damping * share,
            suspension_damping=state.damping * share,
            max_suspension_travel=state.travel,
            friction_slip=state.grip,
            max_suspension_force=_UNLIMITED,
        )
        for wheel in state.wheels:
            x, y, z = wheel.rest[:3]
            native.add_wheel((x, y + state.travel, z), _DOWN, _AXLE, state.travel, wheel.radius, tuning)

    def push(self, world: rp.PhysicsWorld, dt: float) -> None:
        """Apply the wheels' forces for one substep."""
        state, native, chassis = self._state, self._native, self._chassis
        if chassis.kind != "dynamic" or (chassis.native.is_sleeping and not state.engine_force):
            return
        if state.engine_force:
            chassis.native.wake_up()
        driven = sum(wheel.driven for wheel in state.wheels)
        for index, wheel in enumerate(state.wheels):
            is_pulling = wheel.driven and not state.brake_force  # Rapier would ignore the brake
            native.apply_engine_force(index, state.engine_force / driven if is_pulling else 0.0)
            native.set_brake(index, state.brake_force * dt / len(state.wheels))
            native.set_steering(index, state.steering * wheel.steered)
        groups = world.colliders[chassis.parts[0].handle].collision_groups if chassis.parts else None
        only = rp.QueryFilter(rp.QueryFilterFlags.EXCLUDE_SENSORS, groups)
        native.update_vehicle(dt, world.rigid_bodies, world.colliders, world.query_pipeline, only)

    def roll_wheels(self, dt: float) -> list[tuple[float, ...]]:
        """Turn the wheels as far as the chassis has rolled, and return their poses in the world."""
        state, body = self._state, self._chassis.native
        place, casts = body.position, [wheel.raycast_info for wheel in self._native.wheels()]
        speed = body.linvel.dot(place.transform_vector((0, 0, 1)))
        poses = []
        for wheel, cast in zip(state.wheels, casts, strict=True):
            wheel.is_on_ground = cast.is_in_contact
            wheel.spin = (wheel.spin + speed * dt / wheel.radius) % math.tau
            rest = isometry(wheel.rest)
            lift = state.travel - cast.suspension_length if cast.is_in_contact else 0.0
            steer = rp.Rotation3.from_axis_angle(_UP, state.steering * wheel.steered)
            turn = steer * rp.Rotation3.from_axis_angle((1, 0, 0), wheel.spin) * rest.rotation
            poses.append(pose_of(place * rp.Isometry3(rest.translation + rp.Vec3(0, lift, 0), turn)))
        return poses
