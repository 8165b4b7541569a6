"""Keeps Rapier's bodies and colliders equal to what `Bodies` and the hierarchy say.

While nothing is simulated, a static body waits until a query comes near it, so a large level loads without Rapier.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import rapier3d as rp

from engine.base.arrays import Floats, Ints
from engine.base.errors import EngineError
from engine.base.lifetime import Signal
from engine.world.bodies import KIND_CODES, MOST_LAYERS, Blocks, Bodies, Body
from engine.world.physics.shapes import Shape, ShapeCache, isometry, share_mass
from engine.world.rows import grown
from engine.world.solids import FARTHEST

GROUND_SINK = 0.002
"""Bodies meet the ground this much lower than casts do, so that a floor laid flush with it bears them alone."""

_TYPES = {
    "static": rp.RigidBodyType.FIXED,
    "kinematic": rp.RigidBodyType.KINEMATIC_POSITION_BASED,
    "dynamic": rp.RigidBodyType.DYNAMIC,
    "trigger": rp.RigidBodyType.KINEMATIC_POSITION_BASED,
}
_LOCKS = {
    "x": rp.LockedAxes.TRANSLATION_LOCKED_X,
    "y": rp.LockedAxes.TRANSLATION_LOCKED_Y,
    "z": rp.LockedAxes.TRANSLATION_LOCKED_Z,
    "pitch": rp.LockedAxes.ROTATION_LOCKED_X,
    "yaw": rp.LockedAxes.ROTATION_LOCKED_Y,
    "roll": rp.LockedAxes.ROTATION_LOCKED_Z,
}
_WITH_DYNAMIC = rp.ActiveCollisionTypes.default_types()
_WITH_MOVING = _WITH_DYNAMIC | rp.ActiveCollisionTypes.KINEMATIC_KINEMATIC
_WITH_ALL = _WITH_MOVING | rp.ActiveCollisionTypes.KINEMATIC_FIXED
_LARGEST_DYNAMIC = 1e4  # metres; in 32 bits the contacts of a larger one do not converge, and a step takes minutes
_SMALL_WORLD = 2000  # colliders
ANYTHING = -1
_QUERY_BITS = int(Blocks.WALKING | Blocks.RAYS | Blocks.CAMERA | Blocks.BODIES)


@dataclass(eq=False, slots=True)
class Part:
    """One collider. `offset` is its pose in its body's space."""

    row: int
    owner: MirroredBody
    shape: Shape
    offset: rp.Isometry3
    handle: rp.ColliderHandle


@dataclass(eq=False, slots=True)
class MirroredBody:
    row: int
    kind: str
    handle: rp.RigidBodyHandle
    native: rp.RigidBody
    parts: list[Part] = field(default_factory=list)


class Mirror:
    def __init__(self, bodies: Bodies, shapes: ShapeCache) -> None:
        self.world = rp.PhysicsWorld()
        self.bodies: dict[int, MirroredBody] = {}
        self.parts: dict[int, Part] = {}
        """By row."""
        self.colliders: dict[rp.ColliderHandle, Part] = {}
        self.triggers: set[int] = set()
        self.departures: dict[int, rp.Isometry3] = {}
        """Where the kinematic bodies that have moved in this step began it. Casts see them at their destinations."""
        self.launches: dict[int, tuple[float, ...]] = {}
        """The velocities of dynamic bodies that Rapier does not have yet. Bodies are much cheaper to make together."""
        self.is_tree_stale = self.have_kinds_changed = False
        self.colliders_dropped = 0
        self.bodies_version = 0
        """Incremented when a body comes or goes."""
        self.rows_by_index = np.zeros(0, np.intp)
        """The row of each of Rapier's bodies, by its handle's index."""
        self.is_dynamic = np.zeros(0, np.bool_)
        self.natives = np.zeros(0, object)
        """Rapier's bodies by row, for reading many."""
        self.thicknesses: Floats = np.zeros(0, np.float32)
        """By row: that of a body's thinnest part."""
        self.is_lazy = not bodies.needs_simulation
        self.waiting: set[int] = set()
        """The rows of the static bodies that Rapier does not have yet. None of them has parts."""
        self.dropping: Signal[[MirroredBody]] = Signal()
        self._described, self._hierarchy, self._shapes = bodies, bodies.hierarchy, shapes
        self._moved = bodies.hierarchy.watch()
        self._stretches: Floats = np.zeros((0, 3, 3), np.float32)
        self._versions: dict[int, int] = {}  # by the blocks of a query, as of its last sync
        self._outdated: dict[int, None] = {}  # the bodies whose colliders must be made again
        bodies.edited = dict.fromkeys(bodies.rows())

    def release(self) -> None:
        """Break the cycles, so that Rapier's memory and threads go now and not at some later collection."""
        for body in self.bodies.values():
            body.parts.clear()
        self.dropping.clear()
        for table in (self.bodies, self.parts, self.colliders):
            table.clear()

    def take_moved(self) -> Ints:
        return self._moved.take(self._described.present)

    def sync(self, blocks: int = ANYTHING, *, may_jump: bool = True) -> None:
        """Moves can wait if they are all of colliders that block none of `blocks`, as characters do not the camera."""
        is_edited = self._described.edited or self._outdated
        if blocks != ANYTHING:
            seen, self._versions[blocks] = self._versions.get(blocks), self._described.version(blocks)
            if seen == self._versions[blocks] and not is_edited:
                return
        if len(moved := self.take_moved()) or is_edited:
            self.follow(moved, may_jump=may_jump)

    def update_tree(self) -> None:
        """A step updates only what has changed, so where it would simulate nothing it is quicker for a large world."""
        if len(self.parts) > _SMALL_WORLD and not self._described.needs_simulation:
            self.world.step()
        else:
            self.world.update_query_pipeline()
        self.is_tree_stale = False

    def follow(self, moved: Ints, *, may_jump: bool = True, admitted: Iterable[int] = ()) -> None:
        """Apply all edits, and the moves of these rows. The `admitted` cease to wait."""
        if self.is_lazy:
            moved = self._defer_static(moved, set(admitted))
            if not (len(moved) or self._described.edited or self._outdated):
                return
        if len(self._stretches) < self._hierarchy.capacity:
            self._stretches = grown(self._stretches, self._hierarchy.capacity)
            self.is_dynamic = grown(self.is_dynamic, self._hierarchy.capacity)
            self.natives = grown(self.natives, self._hierarchy.capacity)
            self.thicknesses = grown(self.thicknesses, self._hierarchy.capacity)
        poses = self._measure(moved)
        edited, self._described.edited = self._described.edited, {}
        for row in edited:
            self._apply_edit(row)
        jumps = (self._hierarchy.were_teleported(moved) & may_jump).tolist()
        for row, pose, jumped in zip(moved.tolist(), poses.tolist(), jumps, strict=True):
            if row in self.bodies:
                self._move(self.bodies[row], isometry(pose), jumped)
        self._rebuild_outdated()
        for row, pose in zip(moved.tolist(), poses.tolist(), strict=True):
            if row not in self.bodies and row in self.parts:
                self._move_part(self.parts[row], isometry(pose))
        launches, self.launches = self.launches, {}
        for row in filter(self.has_dynamic, launches):
            self.launch(row, launches[row])
        self.is_tree_stale = True

    def has_dynamic(self, row: int) -> bool:
        return row in self.bodies and self.bodies[row].kind == "dynamic"

    def launch(self, row: int, velocity: tuple[float, ...]) -> None:
        if self.has_dynamic(row):
            native = self.bodies[row].native
            native.linvel, native.angvel = rp.Vec3(*velocity[:3]), rp.Vec3(*velocity[3:])
        else:
            self.launches[row] = velocity

    def remove(self, rows: list[int]) -> None:
        for row in rows:
            self.launches.pop(row, None)
            self.waiting.discard(row)
            if row in self.parts:
                self._outdated[self.parts[row].owner.row] = None
                self._drop_part(self.parts[row])
            if row in self.bodies:
                self._drop(self.bodies[row])

    def _defer_static(self, moved: Ints, admitted: set[int]) -> Ints:
        """Take the bodies that can wait out of the edits and the moves, and put in those that can wait no longer."""
        described = self._described
        for row in described.edited:
            if described[row].kind == "static" and row not in self.bodies and row not in self.parts:
                self.waiting.add(row)
            else:
                admitted |= {row, described.owner(row)}
        admitted &= self.waiting
        self.waiting -= admitted
        described.edited = dict.fromkeys(
            [*(row for row in described.edited if row not in self.waiting), *sorted(admitted)]
        )
        rows = (set(moved.tolist()) - self.waiting) | admitted
        return np.array(sorted(rows), np.intp)

    def _measure(self, rows: Ints) -> Floats:
        """Return the rows' poses, and count a row whose scale has changed as edited."""
        poses = self._hierarchy.poses(rows)
        stretches = self._hierarchy.stretches(rows, poses)
        if not max(np.abs(poses).max(initial=0), np.abs(stretches).max(initial=0)) < FARTHEST:
            self._moved.mark_rows(rows)  # so that the game can go on once it has mended that
            raise EngineError(f"with its parents' scales, a body is over {FARTHEST:g} m large or far away")
        sizes = np.abs(stretches).max(axis=(1, 2))
        differs = np.abs(stretches - self._stretches[rows]).max(axis=(1, 2)) > 1e-4 * sizes  # more than rounding
        if self._described.edited or differs.any():
            self._check_dynamic_sizes(rows)
        self._stretches[rows[differs]] = stretches[differs]
        self._described.edited.update(dict.fromkeys(rows[differs].tolist()))
        return poses

    def _check_dynamic_sizes(self, rows: Ints) -> None:
        if len(dynamic := rows[self._described.kinds[rows] == KIND_CODES["dynamic"]]):
            boxes = self._described.boxes(dynamic)
            if (size := (boxes[:, 1] - boxes[:, 0]).max()) > _LARGEST_DYNAMIC:
                self._moved.mark_rows(rows)
                remedy = 'make it smaller, or give it body="kinematic"'
                raise EngineError(f"a dynamic body is {size:g} m across, and may be {_LARGEST_DYNAMIC:g} m; {remedy}")

    def _apply_edit(self, row: int) -> None:
        described = self._described
        if row in self.parts:
            self._outdated[self.parts[row].owner.row] = None
        owner = described.owner(row) if described.present[row] else None
        if owner != row and row in self.bodies:
            self._drop(self.bodies[row])
        if owner is not None:
            self._outdated[owner] = None
        if owner == row:
            self._configure(self.bodies.get(row) or self._add(row), described[row])

    def _add(self, row: int) -> MirroredBody:
        handle = self.world.add_body(rp.RigidBody.fixed().position(self._pose(row)))
        body = self.bodies[row] = MirroredBody(row, "static", handle, self.world.rigid_bodies[handle])
        if handle.index >= len(self.rows_by_index):
            self.rows_by_index = grown(self.rows_by_index, 2 * handle.index + 64)
        self.rows_by_index[handle.index], self.natives[row] = row, body.native
        self.bodies_version += 1
        return body

    def _configure(self, body: MirroredBody, described: Body) -> None:
        native, kind = body.native, described.kind or "static"
        if kind != body.kind:
            body.kind, native.body_type = kind, _TYPES[kind]
            self.is_dynamic[body.row], self.have_kinds_changed = kind == "dynamic", True
            self.departures.pop(body.row, None)
            native.linvel = native.angvel = rp.Vec3(0, 0, 0)
            (self.triggers.add if kind == "trigger" else self.triggers.discard)(body.row)
        if kind == "dynamic":
            native.linear_damping, native.angular_damping = described.damping, described.angular_damping
            native.gravity_scale = described.gravity_scale
            native.locked_axes = rp.LockedAxes(sum(_LOCKS[axis].bits for axis in described.locked))
            native.activation = (
                rp.RigidBodyActivation.active() if described.can_sleep else rp.RigidBodyActivation.cannot_sleep()
            )
            native.wake_up()

    def _move(self, body: MirroredBody, pose: rp.Isometry3, jumped: bool) -> None:
        if jumped:
            self.departures.pop(body.row, None)
        elif body.kind in ("kinematic", "trigger") and body.row not in self.departures:
            self.departures[body.row] = body.native.position
        body.native.position = pose

    def _move_part(self, part: Part, pose: rp.Isometry3) -> None:
        part.offset = part.owner.native.position.inverse() * pose * part.shape.offset
        collider = self.world.colliders[part.handle]
        collider.position_wrt_parent = part.offset
        collider.position = pose * part.shape.offset  # Rapier would work it out only in its next step

    def _rebuild_outdated(self) -> None:
        outdated = [self.bodies[row] for row in self._outdated if row in self.bodies]
        self._outdated = {}
        for body in outdated:
            for part in list(body.parts):
                self._drop_part(part)
        for body in outdated:
            self._add_parts(body)

    def _add_parts(self, body: MirroredBody) -> None:
        described, own = self._described, self._described[body.row]
        rows = self._hierarchy.subtrees(body.row).tolist() if self._hierarchy.children(body.row) else [body.row]
        shapes = {
            row: self._shapes.get(solid, self._stretches[row])
            for row in rows
            if (solid := described[row].solid) and described.owner(row) == body.row
        }
        self.thicknesses[body.row] = min((shape.thickness for shape in shapes.values()), default=FARTHEST)
        builders = {row: self._collider(row, shape, body) for row, shape in shapes.items()}
        if body.kind == "dynamic":
            for row, share in zip(shapes, share_mass(list(shapes.values()), own.mass), strict=True):
                builders[row] = builders[row].mass_properties(share)
            body.native.set_additional_mass(0.0 if shapes else own.mass)
        for row, shape in shapes.items():
            offset = shape.offset
            if row != body.row:
                offset = body.native.position.inverse() * self._pose(row) * offset
            handle = self.world.add_collider(builders[row].position(offset), body.handle)
            part = self.parts[row] = self.colliders[handle] = Part(row, body, shape, offset, handle)
            body.parts.append(part)
        if body.kind == "dynamic":
            body.native.recompute_mass_properties_from_colliders(self.world.colliders)

    def _collider(self, row: int, shape: Shape, body: MirroredBody) -> rp.ColliderBuilder:
        described, own = self._described[row], self._described[body.row]
        if row != body.row:
            described = described.as_part_of(own)
        blocks = int(described.blocks)  # operators on an IntFlag are slow
        mask = self._described.layers[described.layer] if blocks & Blocks.BODIES.value else 0
        groups = interaction_groups(
            self._described.bit_of(described.layer), mask | (blocks & _QUERY_BITS) << MOST_LAYERS
        )
        listens = own.has_listeners or described.has_listeners
        types = _WITH_MOVING if body.kind == "trigger" else _WITH_ALL if listens else _WITH_DYNAMIC
        return rp.Collider.new(
            shape.native,
            density=0.0,
            sensor=body.kind == "trigger",
            friction=described.friction,
            friction_combine_rule=rp.CoefficientCombineRule.GEOMETRIC_MEAN,
            restitution=described.bounce,
            restitution_combine_rule=rp.CoefficientCombineRule.MAX,
            collision_groups=groups,
            active_events=rp.ActiveEvents.COLLISION_EVENTS,
            active_collision_types=types,
            contact_skin=-GROUND_SINK if shape.solid.is_ground else 0.0,
        )

    def _drop_part(self, part: Part) -> None:
        self.world.remove_collider(part.handle)
        self.colliders_dropped += 1
        part.owner.parts.remove(part)
        del self.parts[part.row], self.colliders[part.handle]

    def _drop(self, body: MirroredBody) -> None:
        self.dropping.emit(body)
        for part in list(body.parts):
            self._drop_part(part)
        self.world.remove_body(body.handle)
        del self.bodies[body.row]
        self.is_dynamic[body.row], self.natives[body.row] = False, None
        self.bodies_version += 1
        self.triggers.discard(body.row)
        self.departures.pop(body.row, None)

    def _pose(self, row: int) -> rp.Isometry3:
        return isometry(self._hierarchy.pose(row))


def interaction_groups(memberships: int, accepted: int) -> rp.InteractionGroups:
    return rp.InteractionGroups(rp.Group(memberships), rp.Group(accepted))
