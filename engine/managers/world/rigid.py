"""The physics half of `Entity`: its rigid body, collider, velocity and contacts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pyglm import glm

from engine.base.errors import EngineError
from engine.base.lifetime import Subscription
from engine.managers.world import values
from engine.managers.world.library import ColliderKind
from engine.managers.world.spatial import Spatial
from engine.world.bodies import BodyKind

if TYPE_CHECKING:
    from engine.managers.world.entity import Entity

_ZERO = (0.0, 0.0, 0.0)


class Contact(NamedTuple):
    point: glm.vec3
    normal: glm.vec3
    """Out of the other entity."""
    impulse: float
    """With which the two were pushed apart in the last step, in newton seconds."""


class Rigid(Spatial):
    @property
    def body(self) -> BodyKind | None:
        """Static bodies never move, code moves kinematic ones, physics moves dynamic ones; triggers only overlap."""
        return self._core.bodies[self._row].kind

    @body.setter
    def body(self, kind: BodyKind | None) -> None:
        self._core.change_body(self._row, body=kind)

    @property
    def collider(self) -> ColliderKind | Any:
        """The shape that is fitted to the model, or `None`. With no body, it is part of the nearest body above it."""
        return self._core.bodies[self._row].collider

    @collider.setter
    def collider(self, kind: ColliderKind | Any) -> None:
        self._core.change_body(self._row, collider=kind)

    @property
    def mass(self) -> float:
        """In kilograms; 1 by default, whatever the size."""
        return self._core.bodies[self._row].mass

    @mass.setter
    def mass(self, value: float) -> None:
        self._core.change_body(self._row, mass=value)

    @property
    def friction(self) -> float:
        """0.5 by default. A pair has the geometric mean, so anything slides on 0."""
        return self._core.bodies[self._row].friction

    @friction.setter
    def friction(self, value: float) -> None:
        self._core.change_body(self._row, friction=value)

    @property
    def bounce(self) -> float:
        """Restitution: the fraction of its speed, from 0 to 1, that it keeps in a bounce. A pair uses the greater."""
        return self._core.bodies[self._row].bounce

    @bounce.setter
    def bounce(self, value: float) -> None:
        self._core.change_body(self._row, bounce=value)

    @property
    def damping(self) -> float:
        """Drag, as a rate a second; 0 by default."""
        return self._core.bodies[self._row].damping

    @damping.setter
    def damping(self, value: float) -> None:
        self._core.change_body(self._row, damping=value)

    @property
    def angular_damping(self) -> float:
        """The same for spin; 0.05 by default."""
        return self._core.bodies[self._row].angular_damping

    @angular_damping.setter
    def angular_damping(self, value: float) -> None:
        self._core.change_body(self._row, angular_damping=value)

    @property
    def gravity_scale(self) -> float:
        return self._core.bodies[self._row].gravity_scale

    @gravity_scale.setter
    def gravity_scale(self, value: float) -> None:
        self._core.change_body(self._row, gravity_scale=value)

    @property
    def locked(self) -> tuple[str, ...]:
        """Which of "x", "y", "z", "pitch", "yaw" and "roll" the simulation may not change. The axes are the world's."""
        return self._core.bodies[self._row].locked

    @locked.setter
    def locked(self, axes: Iterable[str]) -> None:
        self._core.change_body(self._row, locked=axes)

    @property
    def layer(self) -> str:
        """Its collision layer, which is any name. See `World.set_collides`."""
        return self._core.bodies[self._row].layer

    @layer.setter
    def layer(self, name: str) -> None:
        self._core.change_body(self._row, layer=name)

    @property
    def can_sleep(self) -> bool:
        return self._core.bodies[self._row].can_sleep

    @can_sleep.setter
    def can_sleep(self, value: bool) -> None:
        self._core.change_body(self._row, can_sleep=value)

    @property
    def sleeping(self) -> bool:
        """A dynamic body that has come to rest costs nothing until something disturbs it."""
        return self.body == "dynamic" and self._core.dynamics.physics.is_sleeping(self._row)

    @sleeping.setter
    def sleeping(self, value: bool) -> None:
        self._check_dynamic("put to sleep or woken")
        self._core.dynamics.physics.set_sleeping(self._row, bool(value))

    # Motion

    @property
    def velocity(self) -> glm.vec3:
        """In metres a second, in the world. An entity that is not dynamic keeps the velocity that it is given."""
        return glm.vec3(*self._twist()[:3])

    @velocity.setter
    def velocity(self, value: Iterable[float]) -> None:
        self._set_twist(*values.vector("velocity", value), *self._twist()[3:])

    @property
    def angular_velocity(self) -> glm.vec3:
        """An axis in the world, whose length is radians a second."""
        return glm.vec3(*self._twist()[3:])

    @angular_velocity.setter
    def angular_velocity(self, value: Iterable[float]) -> None:
        self._set_twist(*self._twist()[:3], *values.vector("angular_velocity", value))

    def apply_impulse(self, impulse: Iterable[float], at: Iterable[float] | None = None) -> None:
        """Apply an impulse, in newton seconds: at the centre of mass, or `at` a point in the world."""
        row, point = self._pushed_row(), None if at is None else values.vector("at", at)
        self._core.dynamics.physics.apply_impulse(row, values.vector("impulse", impulse), _ZERO, point)

    def apply_angular_impulse(self, impulse: Iterable[float]) -> None:
        self._core.dynamics.physics.apply_impulse(self._pushed_row(), _ZERO, values.vector("impulse", impulse))

    def apply_force(self, force: Iterable[float], at: Iterable[float] | None = None) -> None:
        """Push it through the next step, in newtons. Call it on each step for as long as the push lasts."""
        row, point = self._pushed_row(), None if at is None else values.vector("at", at)
        self._core.dynamics.physics.apply_force(row, values.vector("force", force), _ZERO, point)

    def apply_torque(self, torque: Iterable[float]) -> None:
        self._core.dynamics.physics.apply_force(self._pushed_row(), _ZERO, values.vector("torque", torque))

    # Touches

    def on_touch(self, callback: Callable[[Entity], object]) -> Subscription:
        """Call back with the other entity when one begins to touch this one, or enters this trigger."""
        return self._core.listen("touch", self._row, callback)

    def on_leave(self, callback: Callable[[Entity], object]) -> Subscription:
        """The same when the two part. Releasing an entity calls nothing."""
        return self._core.listen("leave", self._row, callback)

    @property
    def touching(self) -> list[Entity]:
        """What it touches, or has within it, as of the last step."""
        physics = self._core.dynamics.started
        return [self._core.handle(row) for row in physics.touches.touching(self._row)] if physics else []

    def contact(self, other: Entity) -> Contact | None:
        """Return where and how hard it touches `other`, or `None` if it does not, or if either is a trigger."""
        physics, row = self._core.dynamics.started, self._core.row_of(other, "other")
        found = physics.touches.contact(self._row, row) if physics else None
        return None if found is None else Contact(glm.vec3(found[0]), glm.vec3(found[1]), found[2])

    def _twist(self) -> tuple[float, ...]:
        dynamics, row = self._core.dynamics, self._row
        if self.body == "dynamic":
            return dynamics.physics.velocity(row)
        return tuple(dynamics.velocities(np.array([row]))[0].tolist())

    def _set_twist(self, *twist: float) -> None:
        dynamics, kind = self._core.dynamics, self.body
        if kind == "static":
            label = self._core.label(self._row)
            raise EngineError(f'{label} is static, so it has no velocity; use body="kinematic" or "dynamic"')
        if kind == "dynamic":
            dynamics.physics.set_velocity(self._row, twist)
        else:
            dynamics.set_velocities(np.array([self._row]), np.array([twist], np.float32))

    def _pushed_row(self) -> int:
        """A push on a child, such as the part that a ray has hit, goes to the body that it belongs to."""
        row = self._core.bodies.owner(self._row)
        if self._core.bodies[row].kind != "dynamic":
            self._check_dynamic("pushed")
        return row

    def _check_dynamic(self, done: str) -> None:
        if self.body != "dynamic":
            has = f"is {self.body}" if self.body else "has no body"
            raise EngineError(f'{self._core.label(self._row)} {has}, so it cannot be {done}; use body="dynamic"')
