"""Steps Rapier, and writes what it moved back to the hierarchy."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter

import numpy as np
import rapier3d as rp

from engine.base.arrays import Floats, Ints
from engine.world.bodies import KIND_CODES, Bodies
from engine.world.constraints import JointState, VehicleState
from engine.world.physics.bullets import Bullets
from engine.world.physics.joints import make_joint
from engine.world.physics.mirror import Mirror, MirroredBody
from engine.world.physics.queries import Queries, Vector
from engine.world.physics.shapes import ShapeCache, isometry, make_shape
from engine.world.physics.touches import Touches, TouchEvent
from engine.world.physics.vehicles import RayCastVehicle
from engine.world.rows import NO_ROWS
from engine.world.solids import Triple

_LONGEST_SUBSTEP = 1 / 60 + 1e-6
_MOST_SUBSTEPS = 120  # bodies fall behind a faster clock, which would otherwise hang the game
_MANY_AWAKE, _STEPS_UNASKED = 100, 15
_DROPPED_KEPT = 256
_FASTEST = 1e6
_POSE_IN_BYTES = [6, 7, 8, 2, 3, 4, 5]  # Isometry3.to_bytes gives two words of header, the rotation, the translation


class Physics(Queries):
    shape = staticmethod(lru_cache(maxsize=64)(make_shape))

    def __init__(self, bodies: Bodies, shapes: ShapeCache | None = None) -> None:
        self.shapes = shapes or ShapeCache()
        super().__init__(mirror := Mirror(bodies, self.shapes), bodies)
        self.is_lazy = mirror.is_lazy
        """Whether it was made for queries alone, and so must not be stepped."""
        self.touches = Touches(mirror, bodies)
        self._world = mirror.world
        self._awake = NO_ROWS
        self._steps_unasked = self._threads = 0
        self._bullets = Bullets(mirror)
        self._forced: dict[int, None] = {}
        self._joints: dict[JointState, rp.ImpulseJointHandle | None] = {}  # `None` while it cannot act
        self._vehicles: dict[VehicleState, RayCastVehicle] = {}
        self._anchor: rp.RigidBodyHandle | None = None  # for joints to the world
        self._subscription = bodies.removing.subscribe(mirror.remove)

    def release(self) -> None:
        self._subscription.release()
        self._mirror.release()

    def configure(self, gravity: Triple, threads: int) -> None:
        if self._world.gravity.to_tuple() != (pull := rp.Vec3(*gravity)).to_tuple():
            self._world.gravity = pull
            self._world.wake_up_all()
        if threads != self._threads:  # each call starts a pool
            self._world.set_num_threads(threads)
            self._threads = threads

    def step(self, dt: float, drift: Callable[[], None]) -> list[TouchEvent]:
        """`drift` moves entities by their velocities, which is no jump even for one that is new or teleported."""
        dt = min(dt, _MOST_SUBSTEPS / 60)
        mirror, world, substeps = self._mirror, self._world, math.ceil(dt / _LONGEST_SUBSTEP)
        mirror.sync()
        drift()
        mirror.sync(may_jump=False)
        if mirror.have_kinds_changed:
            mirror.have_kinds_changed = False
            for joint, handle in list(self._joints.items()):
                if self._can_act(joint) != (handle is not None):
                    self.set_constraint(joint)
        fast = self._bullets.find_fast(dt)
        if self._vehicles or len(fast) > 1:
            self.refresh()
        self._bullets.flag(fast)
        journeys = [
            (mirror.bodies[row], start, mirror.bodies[row].native.position) for row, start in mirror.departures.items()
        ]
        mirror.departures.clear()
        for body, start, _ in journeys:
            body.native.position = start

        # A body that fell asleep in this step moved in it too, so those that were awake before count as well.
        stirred, world.integration_parameters.dt = [self._awake], dt / substeps
        for done in range(1, substeps + 1):
            for body, start, end in journeys:
                body.native.set_next_kinematic_position(
                    end if done == substeps else start.lerp_slerp(end, done / substeps)
                )
            for vehicle in self._vehicles.values():
                vehicle.push(world, dt / substeps)
            world.step()
            stirred.append(self._find_awake())
        self._awake, mirror.is_tree_stale = stirred[-1], False
        self.end_forces()

        events = self.touches.take()
        for body, start, end in journeys if mirror.triggers else ():
            self.touches.sweep(body, start, end.translation - start.translation)
        self._write_back(stirred)
        if wheels := [wheel.row for state in self._vehicles for wheel in state.wheels]:
            poses = [pose for vehicle in self._vehicles.values() for pose in vehicle.roll_wheels(dt)]
            self._described.hierarchy.set_poses(np.array(wheels), np.array(poses, np.float32))
        return events

    def idle(self) -> None:
        """In place of `step` when only queries need Rapier. It must still step to forget what has been removed."""
        self._mirror.departures.clear()
        if self._mirror.colliders_dropped > _DROPPED_KEPT:
            self._mirror.colliders_dropped = 0
            self._world.step()

    # Dynamic bodies

    def velocity(self, row: int) -> tuple[float, ...]:
        """Linear, then angular. It changes nothing, so a hash may use it."""
        if (waiting := self._mirror.launches.get(row)) is not None:
            return waiting
        if not self._mirror.has_dynamic(row):
            return (0.0,) * 6
        native = self._mirror.bodies[row].native
        return native.linvel.to_tuple() + native.angvel.to_tuple()

    def set_velocity(self, row: int, velocity: Sequence[float]) -> None:
        self._mirror.launch(row, tuple(velocity))
        self._bullets.suspect([row])

    def apply_impulse(self, row: int, linear: Vector, angular: Vector, at: Vector | None = None) -> None:
        native = self._bodies([row])[0].native
        if at is None:
            native.apply_impulse(linear)
        else:
            native.apply_impulse_at_point(linear, at)
        native.apply_torque_impulse(angular)
        if not max(native.linvel.norm(), native.angvel.norm()) < _FASTEST:  # a hard kick to a speck could overflow
            self._mirror.launch(row, tuple(np.nan_to_num(self.velocity(row)).clip(-_FASTEST, _FASTEST).tolist()))
        self._bullets.suspect([row])

    def apply_force(self, row: int, force: Vector, torque: Vector, at: Vector | None = None) -> None:
        """It acts until the end of the next step."""
        native = self._bodies([row])[0].native
        if at is None:
            native.add_force(force)
        else:
            native.add_force_at_point(force, at)
        native.add_torque(torque)
        self._forced[row] = None

    def is_sleeping(self, row: int) -> bool:
        return self._bodies([row])[0].native.is_sleeping

    def set_sleeping(self, row: int, sleeping: bool) -> None:
        native = self._bodies([row])[0].native
        if sleeping:
            native.sleep()
        else:
            native.wake_up()

    # Joints and vehicles

    def set_constraint(self, state: JointState | VehicleState) -> None:
        """Add it, or apply its changes."""
        if isinstance(state, VehicleState):
            self._vehicles[state] = RayCastVehicle(state, self._bodies([state.row])[0])
            return
        body, *base = self._bodies(state.rows)
        joints = self._world.impulse_joints
        if not self._can_act(state):
            self.remove_constraint(state)
            self._joints[state] = None
            return
        if (handle := self._joints.get(state)) is not None:
            joints[handle].data = make_joint(state)
            for each in (body, *base):
                each.native.wake_up()
            return
        if not base and self._anchor is None:
            self._anchor = self._world.add_body(rp.RigidBody.fixed())
        first = base[0].handle if base else self._anchor
        assert first is not None
        self._joints[state] = joints.insert(first, body.handle, make_joint(state))

    def remove_constraint(self, state: JointState | VehicleState) -> None:
        """One that failed to be added is not here."""
        if isinstance(state, VehicleState):
            self._vehicles.pop(state, None)
        elif (handle := self._joints.pop(state, None)) is not None:
            self._world.impulse_joints.remove(handle)

    def _can_act(self, joint: JointState) -> bool:
        """Rapier's solver panics on a joint with no dynamic body."""
        return any(map(self._mirror.has_dynamic, joint.rows))

    def _bodies(self, rows: list[int]) -> list[MirroredBody]:
        self._mirror.sync()
        return [self._mirror.bodies[row] for row in rows]

    def _find_awake(self) -> Ints:
        """It may include sleepers: while nearly all are awake, reading all costs less than asking which."""
        if self._steps_unasked:
            self._steps_unasked -= 1
            return np.flatnonzero(self._mirror.is_dynamic)
        handles = self._world.active_bodies()
        if len(handles) > _MANY_AWAKE and len(handles) > 0.8 * np.count_nonzero(self._mirror.is_dynamic):
            self._steps_unasked = _STEPS_UNASKED
        return self._mirror.rows_by_index[np.fromiter(map(attrgetter("index"), handles), np.intp, len(handles))]

    def end_forces(self) -> None:
        for row in self._forced:
            if body := self._mirror.bodies.get(row):
                body.native.reset_forces(False)
                body.native.reset_torques(False)
        self._forced.clear()

    def _write_back(self, stirred: list[Ints]) -> None:
        mirror, hierarchy, kinds = self._mirror, self._described.hierarchy, self._described.kinds
        if not any(map(len, stirred)):
            return
        written, carried = np.zeros_like(mirror.is_dynamic), [NO_ROWS]
        written[np.concatenate(stirred)] = True
        rows = np.flatnonzero(written & mirror.is_dynamic)
        poses = self._read_poses(rows)
        self._follow_fast(rows, poses)
        while len(rows):  # a dynamic body under another stays where it is, which takes a new local transform
            hierarchy.set_poses(rows, poses)
            written[rows] = True
            moved = mirror.take_moved()
            carried.append(moved[kinds[moved] != KIND_CODES["dynamic"]])
            poses = self._read_poses(rows := moved[mirror.is_dynamic[moved] & ~written[moved]])
        if len(rows := np.concatenate(carried)):
            mirror.follow(np.unique(rows))

    def _follow_fast(self, rows: Ints, poses: Floats) -> None:
        mirror, starts = self._mirror, self._described.hierarchy.matrices[rows, :, 3]
        moves = poses[:, :3] - starts
        # A quarter, since one that is speeding up may pass a half in the next step.
        is_fast = np.einsum("ij,ij->i", moves, moves) > (mirror.thicknesses[rows] / 4) ** 2
        self._bullets.suspect(rows[is_fast].tolist())
        for index in np.flatnonzero(is_fast).tolist() if mirror.triggers else ():
            start = isometry([*starts[index].tolist(), *poses[index, 3:].tolist()])
            self.touches.sweep(mirror.bodies[int(rows[index])], start, rp.Vec3(*moves[index].tolist()))

    def _read_poses(self, rows: Ints) -> Floats:
        """The binding has no bulk read. Joining bytes takes half the time of reading tuples."""
        places = map(attrgetter("position"), self._mirror.natives[rows].tolist())
        words = np.frombuffer(b"".join(map(rp.Isometry3.to_bytes, places)), "<f4").reshape(-1, 9)
        return words[:, _POSE_IN_BYTES]
