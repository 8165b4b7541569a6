"""Procedural joint controls, applied after the animation: rotation, look-at and two-bone IK."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from pyglm import glm

from engine.base.arrays import Floats
from engine.base.attributes import FiniteAttributes
from engine.base.internal import internal
from engine.managers.targets import Target, is_gone, point_in_space
from engine.managers.world import values
from engine.world import ik
from engine.world.animation import Rig

Settings = tuple[float, ...]
"""Rows of four numbers, for the control's kernel."""


class JointControl(FiniteAttributes):
    """Acts on each pose, in the order of making, until it is released."""

    weight: float
    """How much it acts, from 0 to 1."""

    def __init__(self, joint: str, solver: Callable[..., object]) -> None:
        self.weight = 1.0
        self._joint, self._solver, self._is_released = joint, solver, False

    def release(self) -> None:
        self._is_released = True

    @property
    @internal
    def is_released(self) -> bool:
        return self._is_released

    @internal
    def settings(self, rig: Rig, to_model: glm.mat4) -> Settings | None:
        """None while it has nothing to act on."""
        raise NotImplementedError

    @internal
    def apply(self, rig: Rig, rows: Floats, settings: Settings) -> None:
        node = rig.find(self._joint)  # a reloaded model may have lost it
        if node is not None and self._fits(rig, node):
            self._solver(
                rows, rig.parents, node, min(float(self.weight), 1.0), np.array(settings, np.float32).reshape(-1, 4)
            )

    def _fits(self, rig: Rig, node: int) -> bool:
        return True


class JointTurn(JointControl):
    """`Character.turn_joint` makes one."""

    def __init__(self, joint: str, rotation: Any) -> None:
        super().__init__(joint, ik.turn)
        self.rotation = rotation

    @property
    def rotation(self) -> glm.quat:
        """About the character's own axes. It takes what an entity's `rotation` does."""
        return glm.quat(self._rotation)

    @rotation.setter
    def rotation(self, value: Any) -> None:
        self._rotation = values.rotation(value)

    def settings(self, rig: Rig, to_model: glm.mat4) -> Settings:
        turn = self._rotation
        return turn.x, turn.y, turn.z, turn.w


class JointAim(JointControl):
    """`Character.aim_joint` makes one."""

    target: Target | None
    """In the world. With `None`, or one that is gone, it rests."""
    limit: float
    """The largest angle by which it turns the joint."""

    def __init__(self, joint: str, target: Target | None, limit: float, forward: Iterable[float]) -> None:
        super().__init__(joint, ik.aim)
        self.target, self.limit = target, limit
        self._forward = glm.vec3(values.vector("forward", forward))
        if not glm.length(self._forward):
            raise ValueError("forward must be a direction, not (0, 0, 0)")
        self._axis: tuple[Rig, Settings] | None = None

    def settings(self, rig: Rig, to_model: glm.mat4) -> Settings | None:
        if (target := _in_model(self.target, to_model)) is None or (node := rig.find(self._joint)) is None:
            return None
        if self._axis is None or self._axis[0] is not rig:
            axis = rig.socket(rig.rest, node)[:3, :3].T @ self._forward.to_list()
            self._axis = rig, (*(axis / max(math.hypot(*axis), 1e-12)).tolist(), 0.0)
        half = min(max(self.limit, 0.0), math.pi) / 2
        return *target, 0.0, *self._axis[1], math.sin(half), math.cos(half), 0.0, 0.0


class JointReach(JointControl):
    """`Character.reach_with` makes one."""

    target: Target | None
    """In the world. With `None`, or one that is gone, it rests."""
    pole: Target | None
    """What the elbow or the knee points at. With `None` the limb keeps the bend that the animation gives it."""

    def __init__(self, joint: str, target: Target | None, pole: Target | None) -> None:
        super().__init__(joint, ik.reach)
        self.target, self.pole = target, pole

    def settings(self, rig: Rig, to_model: glm.mat4) -> Settings | None:
        if (target := _in_model(self.target, to_model)) is None:
            return None
        pole = _in_model(self.pole, to_model)
        return *target, 0.0, *((0.0,) * 4 if pole is None else (*pole, 1.0))

    def _fits(self, rig: Rig, node: int) -> bool:
        return has_two_bones(rig, node)


def has_two_bones(rig: Rig, node: int) -> bool:
    return bool((parent := rig.parents[node]) >= 0 and rig.parents[parent] >= 0)


def _in_model(target: Target | None, to_model: glm.mat4) -> list[float] | None:
    if type(target) is not glm.vec3:
        if target is None or is_gone(target):
            return None
        target = point_in_space(target() if callable(target) else target)
    point: list[float] = (to_model * target).to_list()
    return point if math.isfinite(sum(point)) else None  # as for a character whose scale is 0
