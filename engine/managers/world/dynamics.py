"""Moves a world's entities: dynamic bodies through Rapier, which is loaded on first use, and others by velocity."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.base.arrays import Floats, Ints, unit
from engine.base.state import StateHash
from engine.world.bodies import KIND_CODES, Bodies
from engine.world.constraints import JointState, VehicleState
from engine.world.rows import NO_ROWS, grown
from engine.world.solids import Triple

if TYPE_CHECKING:
    from engine.managers.world.joints import Joint
    from engine.managers.world.vehicle import Vehicle
    from engine.world.physics.shapes import ShapeCache
    from engine.world.physics.simulation import Physics
    from engine.world.physics.touches import TouchEvent


class Dynamics:
    def __init__(self, bodies: Bodies) -> None:
        self.gravity: Triple = (0.0, -9.81, 0.0)
        self.threads = 1
        self.started: Physics | None = None
        """Rapier, if anything has needed it yet. While only queries do, it is not stepped."""
        self.constraints: dict[JointState | VehicleState, Joint | Vehicle] = {}
        """Each with its handle."""
        self._shapes: ShapeCache | None = None
        self._is_suspended = False
        self._bodies, self._hierarchy = bodies, bodies.hierarchy
        self._velocities: Floats = np.zeros((0, 6), np.float32)  # of what is not dynamic
        self._is_moving = np.zeros(0, np.bool_)
        self._moving: Ints | None = NO_ROWS

    @property
    def physics(self) -> Physics:
        if self._bodies.needs_simulation and self.started is not None and self.started.is_lazy:
            self._discard()  # afresh, so that past queries cannot affect it
        if self.started is None:
            from engine.world.physics.simulation import Physics

            self.started = Physics(self._bodies, self._shapes)
            self.configure()
        return self.started

    def configure(self) -> None:
        if self.started is not None:
            self.started.configure(self.gravity, self.threads)

    def suspend(self) -> None:
        """Forget all that Rapier has cached, so that what follows `resume` depends on our own data alone."""
        self._is_suspended = True
        self._discard()

    def resume(self, rows: list[int]) -> None:
        """The bodies of `rows` are made last and in this order, since the order decides how they are solved."""
        self._is_suspended = False
        self._bodies.reorder(rows)
        for state in self.constraints:
            self.physics.set_constraint(state)

    def release(self) -> None:
        if self.started is not None:
            self.started.release()
            self.started = None

    def step(self, dt: float) -> list[TouchEvent]:
        if self._bodies.needs_simulation:
            return self.physics.step(dt, lambda: self._integrate_velocities(dt))
        self._integrate_velocities(dt)
        if self.started is not None:
            self.started.idle()
        return []

    def settle(self) -> None:
        """Flush the callbacks' changes to Rapier now, so that a query made while drawing cannot alter the state."""
        if self._bodies.needs_simulation:
            self.physics.refresh()

    def hash_state(self, state: StateHash) -> None:
        rows = self._moving_rows()
        state.add(self.gravity, self._bodies.layers, rows, self._velocities[rows], list(self.constraints))
        dynamic = np.flatnonzero(self._bodies.kinds == KIND_CODES["dynamic"]).tolist()
        state.add(np.array([self.started.velocity(row) if self.started else (0,) * 6 for row in dynamic], np.float32))

    # Velocities, as [n, 6]: linear, then angular, both in the world

    def velocities(self, rows: Ints) -> Floats:
        result = self._grown_velocities()[rows]
        if (is_dynamic := self.are_dynamic(rows)).any():
            result[is_dynamic] = list(map(self.physics.velocity, rows[is_dynamic].tolist()))
        return result

    def set_velocities(self, rows: Ints, velocities: Floats) -> None:
        if (is_dynamic := self.are_dynamic(rows)).any():
            for row, velocity in zip(rows[is_dynamic].tolist(), velocities[is_dynamic].tolist(), strict=True):
                self.physics.set_velocity(row, velocity)
        if not is_dynamic.all():
            self._set_kinematic_velocities(rows[~is_dynamic], velocities[~is_dynamic])

    def take_velocities(self, rows: Ints) -> Floats:
        """Zero the velocities of non-dynamic rows, and return the old ones."""
        velocities = np.zeros((len(rows), 6), np.float32)
        if len(self._velocities) and (velocities := self._grown_velocities()[rows]).any():
            self._set_kinematic_velocities(rows, np.zeros_like(velocities))
        return velocities

    def are_dynamic(self, rows: Ints) -> np.ndarray:
        """Which rows are dynamic bodies. The child colliders of one do not count."""
        flags = self._bodies.kinds[rows] == KIND_CODES["dynamic"]
        flags[flags] = [self._bodies[row].kind is not None for row in rows[flags].tolist()]
        return np.asarray(flags)

    # Joints and vehicles

    def add_constraint(self, handle: Joint | Vehicle) -> None:
        self._bodies.needs_simulation = True
        if not self._is_suspended:
            self.physics.set_constraint(handle.state)
        self.constraints[handle.state] = handle

    def remove_constraint(self, state: JointState | VehicleState) -> None:
        del self.constraints[state]
        if self.started is not None:
            self.started.remove_constraint(state)

    def release_constraints(self, rows: set[int]) -> None:
        for state, handle in list(self.constraints.items()):
            if not rows.isdisjoint(state.rows):
                handle.release()

    def _discard(self) -> None:
        if self.started is not None:
            self._shapes = self.started.shapes
        self.release()

    def _grown_velocities(self) -> Floats:
        if len(self._velocities) < self._hierarchy.capacity:
            self._velocities = grown(self._velocities, self._hierarchy.capacity)
            self._is_moving = grown(self._is_moving, self._hierarchy.capacity)
        return self._velocities

    def _set_kinematic_velocities(self, rows: Ints, velocities: Floats) -> None:
        self._grown_velocities()[rows] = velocities
        self._is_moving[rows], self._moving = velocities.any(axis=1), None

    def _moving_rows(self) -> Ints:
        if self._moving is None:
            self._moving = np.flatnonzero(self._is_moving)
        return self._moving

    def _integrate_velocities(self, dt: float) -> None:
        if not len(rows := self._moving_rows()):
            return
        hierarchy, moves = self._hierarchy, self._velocities[rows] * np.float32(dt)
        # Each moves within its parent, so that a child that spins is still carried along.
        hierarchy.to_parent_space(rows, moves)
        hierarchy.positions[rows] += moves[:, :3]
        if moves[:, 3:].any():
            hierarchy.rotations[rows] = _integrate_rotations(hierarchy.rotations[rows], moves[:, 3:])
        hierarchy.touch(rows)


def _integrate_rotations(rotations: Floats, turns: Floats) -> Floats:
    """Rotate quaternions by rotation vectors. A Pade approximant of tan avoids sin, which differs by processor."""
    halves = turns.astype(np.float64) / 2
    squares = (halves * halves).sum(axis=1, keepdims=True)
    axis, w = halves * (105 - 10 * squares), 105 - 45 * squares + squares * squares
    vector, scalar = rotations[:, :3], rotations[:, 3:]
    parts = w * vector + scalar * axis + np.cross(axis, vector), w * scalar - (axis * vector).sum(axis=1, keepdims=True)
    return unit(np.hstack(parts), (0, 0, 0, 1))
