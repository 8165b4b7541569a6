"""Drives Rapier's ray-cast vehicle from a `VehicleState`."""

from __future__ import annotations

import math

import rapier3d as rp

from engine.world.constraints import VehicleState
from engine.world.physics.mirror import MirroredBody
from engine.world.physics.shapes import isometry, pose_of

_UP, _DOWN, _AXLE, _FORWARD = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.0, 1.0)
_PARALLEL = 1e-3
_UNLIMITED = 1e12

# Stability control. Rates are a second.
_RESPONSE = 8.0  # at which the spin approaches the one that is wanted
_LEVELLING = 4.0  # of the tilt, in the air
_COUNTERSTEER = 2.5  # of the angle between the heading and the path
_MOST_OVERSTEER = 2.0  # the fastest turn, over the one that the tyres can hold
_WALKING_PACE = 3.0  # m/s; below it, a path has no angle worth following


class RayCastVehicle:
    def __init__(self, state: VehicleState, chassis: MirroredBody) -> None:
        self._state, self._chassis = state, chassis
        self._wheelbase = state.wheelbase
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
        self._casts = [wheel.raycast_info for wheel in native.wheels()]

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
        self._casts = [wheel.raycast_info for wheel in native.wheels()]
        if state.stability:
            self._stabilise(world.gravity * chassis.native.gravity_scale, min(_RESPONSE * state.stability * dt, 1.0))

    def _stabilise(self, gravity: rp.Vec3, share: float) -> None:
        """Move the spin a `share` of the way to one that follows the steering or, in the air, levels the chassis."""
        body, weight = self._chassis.native, gravity.norm()
        if not weight:
            return
        turn, spin = body.position.transform_vector, body.angvel
        up, forward = turn(_UP), turn(_FORWARD)
        if not any(cast.is_in_contact for cast in self._casts):
            axis = gravity.cross(up) * (1 / weight)
            tilt = math.atan2(axis.norm(), -gravity.dot(up) / weight)
            axis = axis * (1 / axis.norm()) if axis.norm() > _PARALLEL else forward
            body.angvel = spin + (axis * (tilt * _LEVELLING) - spin) * share
        elif self._wheelbase:
            speed, sideways = body.linvel.dot(forward), body.linvel.dot(up.cross(forward))
            pace = max(abs(speed), _WALKING_PACE)
            most = _MOST_OVERSTEER * self._state.grip * weight / pace
            wanted = min(max(speed * math.tan(self._state.steering) / self._wheelbase, -most), most)
            wanted += _COUNTERSTEER * math.atan2(sideways, pace) * speed / pace
            body.angvel = spin + up * ((wanted - spin.dot(up)) * share)

    def roll_wheels(self, dt: float) -> list[tuple[float, ...]]:
        """Turn the wheels as far as the chassis has rolled, and return their poses in the world."""
        state, body = self._state, self._chassis.native
        place = body.position
        speed = body.linvel.dot(place.transform_vector(_FORWARD))
        poses = []
        for wheel, cast in zip(state.wheels, self._casts, strict=True):
            wheel.is_on_ground = cast.is_in_contact
            wheel.spin = (wheel.spin + speed * dt / wheel.radius) % math.tau
            rest = isometry(wheel.rest)
            lift = state.travel - cast.suspension_length if cast.is_in_contact else 0.0
            steer = rp.Rotation3.from_axis_angle(_UP, state.steering * wheel.steered)
            turn = steer * rp.Rotation3.from_axis_angle((1, 0, 0), wheel.spin) * rest.rotation
            poses.append(pose_of(place * rp.Isometry3(rest.translation + rp.Vec3(0, lift, 0), turn)))
        return poses
