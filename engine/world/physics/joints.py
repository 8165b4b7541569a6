"""Makes Rapier's joints from ours."""

from __future__ import annotations

import rapier3d as rp

from engine.world.constraints import JointState
from engine.world.physics.shapes import isometry

_Axis, _Mask = rp.JointAxis, rp.JointAxesMask
_LOCKED = {
    "hinge": _Mask.LOCKED_REVOLUTE_AXES,
    "ball": _Mask.LOCKED_SPHERICAL_AXES,
    "slider": _Mask.LOCKED_PRISMATIC_AXES,
    "fixed": _Mask.LOCKED_FIXED_AXES,
}
_FREE = {"hinge": (_Axis.ANG_X,), "ball": (_Axis.ANG_X, _Axis.ANG_Y, _Axis.ANG_Z), "slider": (_Axis.LIN_X,)}
# As accelerations, so that a motor acts alike on any mass. The servo is critically damped, and settles in about 0.3 s.
_SERVO_STIFFNESS, _SERVO_DAMPING, _DRIVE_DAMPING = 900.0, 60.0, 1000.0


def make_joint(state: JointState) -> rp.GenericJoint:
    """Its first body is the base, so that positive angles and offsets are the other body's."""
    if spring := state.spring:
        joint = rp.SpringJoint(spring.length, spring.stiffness, spring.damping).data
        if state.limits:
            joint.set_limits(_Axis.LIN_X, *state.limits)
    else:
        joint = rp.GenericJoint(_LOCKED[state.kind])
    joint.local_frame1, joint.local_frame2 = isometry(state.base_frame), isometry(state.frame)
    joint.contacts_enabled = state.collide
    for number, axis in enumerate(_FREE.get(state.kind, ())):
        if state.limits:
            joint.set_limits(axis, *state.limits)
        if motor := state.motor:  # a ball's turns it about its axis, and holds the other two straight
            if motor.target is None and not number:
                joint.set_motor_velocity(axis, motor.speed, _DRIVE_DAMPING)
            else:
                joint.set_motor_position(axis, 0.0 if number else motor.target or 0.0, _SERVO_STIFFNESS, _SERVO_DAMPING)
            joint.set_motor_max_force(axis, motor.max_force)
    return joint
