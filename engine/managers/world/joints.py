"""`Joint`: a constraint between two bodies."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, get_args

from pyglm import glm

from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError
from engine.base.internal import Internal
from engine.base.lifetime import mark_freed, unless_freed
from engine.managers.world import values
from engine.managers.world.options import choice
from engine.world.constraints import Frame, JointKind, JointState, Motor, Spring
from engine.world.hierarchy import quaternion, xyzw
from engine.world.solids import FARTHEST

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore
    from engine.managers.world.entity import Entity

_UNLIMITED_FORCE = FARTHEST / 2


class Joint(StrictAttributes):
    """`World.joint` makes one. It is released with either of its bodies."""

    state: Internal[JointState]

    def __init__(self, core: WorldCore, state: JointState) -> None:
        self._core, self.state = core, state
        core.dynamics.add_constraint(self)

    @unless_freed
    def release(self) -> None:
        self._core.dynamics.remove_constraint(self.state)
        mark_freed(self, f"a {self.state.kind} joint of {self._core.label(self.state.row)}")

    @property
    def kind(self) -> JointKind:
        return self.state.kind

    @property
    def entity(self) -> Entity:
        return self._core.handle(self.state.row)

    @property
    def base(self) -> Entity | None:
        return None if self.state.base < 0 else self._core.handle(self.state.base)

    @property
    def position(self) -> float:
        """The angle about the axis, from -pi to pi; a slider's metres along it; or a spring's length."""
        state = self.state
        (place, turn), (base, base_turn) = joint_ends(self._core, state)
        if state.kind == "spring":
            return glm.distance(place, base)
        if state.kind == "slider":
            return float(glm.vec3(glm.conjugate(base_turn) * (place - base)).x)
        relative = glm.conjugate(base_turn) * turn
        return math.remainder(2 * math.atan2(relative.x, relative.w), math.tau)

    @property
    def limits(self) -> tuple[float, float] | None:
        """The least and the greatest `position`. A ball joint's apply to all three axes."""
        return self.state.limits

    @limits.setter
    def limits(self, limits: tuple[float, float] | None) -> None:
        self.state.limits = checked_limits(self.state.kind, limits)
        self._core.dynamics.physics.set_constraint(self.state)

    def motor(self, speed: float = 0.0, *, target: float | None = None, max_force: float = math.inf) -> None:
        """Drive it at `speed`, or to the position `target`. `max_force` is a torque if it turns; 0 stops the motor."""
        if self.state.kind in ("fixed", "spring"):
            raise EngineError(f"a {self.state.kind} joint has no motor; use a hinge, a ball or a slider")
        force = _UNLIMITED_FORCE if max_force == math.inf else values.number("max_force", max_force, 0)
        motor = Motor(values.number("speed", speed), None if target is None else values.number("target", target), force)
        if motor.speed and motor.target is not None:
            raise TypeError("give a motor a speed or a target, not both")
        if (wanted := motor if force else None) != self.state.motor:  # or a call on each step would keep it awake
            self.state.motor = wanted
            self._core.dynamics.physics.set_constraint(self.state)


def joint_ends(core: WorldCore, state: JointState) -> list[tuple[glm.vec3, glm.quat]]:
    """Its two frames in the world, the base's last."""
    ends = (_pose(core, state.row), state.frame), (_pose(core, state.base), state.base_frame)
    return [(place + turn * glm.vec3(*frame[:3]), turn * quaternion(list(frame[3:]))) for (place, turn), frame in ends]


def describe_joint(
    core: WorldCore,
    kind: JointKind,
    entity: Entity,
    base: Entity | None,
    anchors: tuple[Iterable[float] | None, Iterable[float] | None],
    axis: Iterable[float],
) -> JointState:
    choice("joint", kind, get_args(JointKind))
    row, base_row = core.row_of(entity, "a joint's entity"), -1 if base is None else core.row_of(base, "a joint's base")
    check_joinable(core, row, base_row)
    anchor = entity.world_position if anchors[0] is None else glm.vec3(values.vector("anchor", anchors[0]))
    if anchors[1] is not None:
        base_anchor = glm.vec3(values.vector("base_anchor", anchors[1]))
    else:
        base_anchor = base.world_position if kind == "spring" and base is not None else anchor
    turn = glm.quat(glm.vec3(values.RIGHT), values.direction("axis", axis))  # type: ignore[call-overload]
    return JointState(
        kind, row, base_row, frame_in(core, row, anchor, turn), frame_in(core, base_row, base_anchor, turn)
    )


def check_joinable(core: WorldCore, row: int, base: int) -> None:
    if row == base:
        raise EngineError(f"{core.label(row)} cannot be joined to itself; leave out the base to join it to the world")
    for each in (row, base):
        if each >= 0 and core.bodies[each].kind is None:
            raise EngineError(f'{core.label(each)} has no body, so it cannot be joined; give it body="dynamic"')


def checked_limits(kind: JointKind, limits: Iterable[float] | None) -> tuple[float, float] | None:
    if limits is None:
        return None
    if kind == "fixed":
        raise EngineError("a fixed joint does not move, so it has no limits")
    low, high = values.batch("limits", limits, (2,)).tolist()
    if low > high:
        raise ValueError(f"limits are the least and then the greatest, not {low:g} and {high:g}")
    if kind in ("hinge", "ball") and max(-low, high) > math.pi + 1e-6:
        raise ValueError(f"a {kind}'s limits are radians from -pi to pi, not {low:g} and {high:g}")
    return low, high


def checked_spring(length: float, stiffness: float, damping: float) -> Spring:
    given = {"length": length, "stiffness": stiffness, "damping": damping}
    return Spring(*(values.number(name, value, 0) for name, value in given.items()))


def frame_in(core: WorldCore, row: int, place: glm.vec3, turn: glm.quat) -> Frame:
    """Convert a world pose to a body's local frame. Bodies have no scale."""
    origin, rotation = _pose(core, row)
    x, y, z = glm.conjugate(rotation) * (place - origin)
    return x, y, z, *xyzw(glm.normalize(glm.conjugate(rotation) * turn))


def _pose(core: WorldCore, row: int) -> tuple[glm.vec3, glm.quat]:
    if row < 0:
        return glm.vec3(), glm.quat()
    pose = list(core.hierarchy.pose(row))
    return glm.vec3(*pose[:3]), quaternion(pose[3:])
