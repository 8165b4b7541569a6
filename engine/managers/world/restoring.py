"""Restores a world from a snapshot. The whole snapshot is validated first, so a bad one changes nothing."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from engine.base.arrays import Ints
from engine.base.errors import EngineError
from engine.base.lifetime import Freed
from engine.content.assets import Asset
from engine.managers.world import snapshot as records
from engine.managers.world import values
from engine.managers.world.embedded import embed, is_same, rebuild
from engine.managers.world.entity import Entity
from engine.managers.world.joints import Joint, checked_limits, checked_spring
from engine.managers.world.library import Look
from engine.managers.world.light import checked_light
from engine.managers.world.options import BODY_KEYWORDS, changed_body, changed_look
from engine.managers.world.saving import Saver, type_name
from engine.managers.world.tagged import decode
from engine.managers.world.vehicle import Vehicle
from engine.render.material import Material
from engine.world.bodies import NO_BODY, Body
from engine.world.constraints import JointState, VehicleState, Wheel
from engine.world.solids import Solid

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore

_WHEEL_MINIMUM = 1e-3


class _Plan(NamedTuple):
    """The validated look, body and class of one record."""

    look: Look
    body: Body
    kind: type[Entity]


def restore_snapshot(core: WorldCore, data: object) -> list[Entity]:
    version = data.get("version") if isinstance(data, Mapping) else None
    if isinstance(version, int) and version > records.VERSION:
        raise EngineError(f"this snapshot is of version {version}, from a later Emberframe; update the game")
    try:
        restorer = _Restorer(core, msgspec.convert(data, records.Snapshot))
    except (msgspec.ValidationError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise EngineError(f"this is not what world.snapshot() gives, or it is damaged: {error}") from None
    return restorer.apply()


class _Restorer:
    def __init__(self, core: WorldCore, snapshot: records.Snapshot) -> None:
        self._core, self._snapshot, self._records = core, snapshot, snapshot.entities
        self._saver = Saver(core)
        self._made_assets: dict[object, Asset[Any]] = {}
        self._rows = self._match()
        """For each record, its living row, or -1."""
        self._materials = [self._material(fields) for fields in snapshot.materials]
        self._classes = {kind.__qualname__: kind for kind in _subclasses(Entity)} | {"": Entity}
        self._plans = [self._plan(record, row) for record, row in zip(self._records, self._rows, strict=True)]
        self._check_references()
        self._check_constraints()

    def apply(self) -> list[Entity]:
        core, rows = self._core, self._rows
        core.dynamics.suspend()
        newest = core.registry.last_serial
        self._make_rows()
        kept = np.array([row for row in rows if row >= 0], np.intp)
        core.hierarchy.attach(kept, -1)
        core.remove(np.setdiff1d(core.registry.listed(), np.concatenate([kept, *self._unrecorded_nodes()])))
        living = [
            (record, plan, row) for record, plan, row in zip(self._records, self._plans, rows, strict=True) if row >= 0
        ]
        for record, plan, row in living:
            self._write_entity(record, plan, row)
        core.hierarchy.teleported(kept)
        core.appearance.inherit(kept)
        core.dynamics.take_velocities(kept)
        for record, plan, row in living:
            self._write_body(record, plan.body, row)
        core.bodies.regroup(kept)
        self._write_settings()
        self._write_constraints()
        core.dynamics.resume([row for _, _, row in living])
        twists = np.array([record.velocity + record.angular_velocity for record, _, _ in living], np.float32)
        core.dynamics.set_velocities(kept, twists.reshape(-1, 6))
        for record, _, row in living:
            if record.sleeping and core.bodies[row].kind == "dynamic":
                core.dynamics.physics.set_sleeping(row, True)
        rows_by_key = {record.key: row for record, _, row in living}
        for group in core.groups:
            group.relink_members(rows_by_key)
        return [core.handle(row) for row in kept[core.registry.serials[kept] > newest].tolist()]

    # Checking

    def _match(self) -> list[int]:
        """Match records to live entities by name and class, and by spawn key too unless the name is unique."""
        registry = self._core.registry
        living = [row for row in registry.listed().tolist() if row not in self._core.node_of]
        ours = [(registry.name_of(row), type_name(registry.handles[row]), int(registry.keys[row])) for row in living]
        theirs = [(record.name, record.type, record.key) for record in self._records if record.node is None]
        shared = {
            name for side in (ours, theirs) for name, count in Counter(each[0] for each in side).items() if count > 1
        }

        def identity(name: str, kind: str, key: int) -> object:
            return name, kind, key if not name or name in shared else None

        rows = {identity(*each): row for each, row in zip(ours, living, strict=True)}
        return [-1 if each.node else rows.pop(identity(each.name, each.type, each.key), -1) for each in self._records]

    def _plan(self, record: records.EntityRecord, row: int) -> _Plan:
        core, old = self._core, self._core.appearance[row] if row >= 0 else Look()
        for name in ("position", "scale", "velocity", "angular_velocity"):
            values.vector(name, getattr(record, name))
        values.rotation(record.rotation)
        values.color(record.color)
        checked_light(record.light or {})
        if record.clip:
            values.vector("a clip's time and speed", (record.clip.time, record.clip.speed, 0))
            values.number("a clip's speed", record.clip.speed, 0)
        decode(list(record.data.values()), self._references(lambda index: self._records[index]))
        changes = {
            "model": None if record.node and record.mesh is not None else self._asset(record.model, old.model),
            "texture": self._asset(record.texture, old.texture),
            "texture_repeat": record.texture_repeat,
            "material": None if record.material is None else self._materials[record.material],
            "shadow": record.shadow,
            "body": record.body.get("body"),
        }
        look = changed_look(Look(mesh=record.mesh), core.library, changes)
        core.appearance.number_of(look)
        body = changed_body(NO_BODY, record.body)
        core.bodies.bit_of(body.layer)
        if row < 0 and record.type not in self._classes:
            raise EngineError(f"the snapshot has an entity of the class {record.type}, which is not defined; import it")
        return _Plan(look, body, self._classes.get(record.type, Entity))

    def _asset(self, record: records.AssetRecord | None, present: Asset[Any] | None) -> Any:
        if record is None:
            return None
        if not record.is_made_in_code:
            return Path(record.name) if record.is_path else record.name
        key = record.name, record.embedded
        if key not in self._made_assets:
            known = [
                asset for asset in (present, *self._core.library.made_in_code()) if asset and asset.name == record.name
            ]
            if record.embedded is not None:
                arrays = self._snapshot.embedded[record.embedded]
                same = [asset for asset in known if is_same(embed(asset.value), arrays)]
                known = same[:1] or [self._core.library.adopt(rebuild(arrays), record.name)]
            elif present in known:
                return present
            if len(known) != 1:
                remedy = "give it a name of its own, and spawn an entity with it before restoring"
                raise EngineError(f"the snapshot needs {record.name!r}, which was made in code; {remedy}")
            self._made_assets[key] = known[0]
        return self._made_assets[key]

    def _image(self, fields: dict[str, Any]) -> Asset[Any]:
        return self._core.library.image(self._asset(msgspec.convert(fields, records.AssetRecord), None))

    def _material(self, fields: dict[str, Any]) -> Material:
        """A living one with the same settings is used again, since a game may hold it and change its constants."""
        known, references = {field.name for field in dataclasses.fields(Material)}, self._references(lambda _: None)
        made = Material(**{name: decode(value, references) for name, value in fields.items() if name in known})
        wanted = self._saver.material(made)
        living = filter(None, dict.fromkeys(look.material for look in self._core.appearance.looks))
        return next((each for each in living if self._saver.material(each) == wanted), made)

    def _references(self, entity: Callable[[int], object]) -> dict[str, Callable[[Any], object]]:
        return {"entity": lambda index: None if index is None else entity(index), "image": self._image}

    def _check_references(self) -> None:
        values.vector("gravity", self._snapshot.gravity)
        for pair in self._snapshot.ignored_layers:
            for layer in pair:
                self._core.bodies.bit_of(layer)
        rooted: set[int | None] = {None}
        for index, record in enumerate(self._records):
            if record.node and (self._record(record.node[0]).node_count is None or record.node[0] >= index):
                raise ValueError(f"entity {index} is a node of what has no nodes")
            if record.node_count is not None and record.model is None:
                raise ValueError(f"entity {index} has nodes but no model")
            path: dict[int, None] = {}
            above: int | None = index
            while above is not None and above not in rooted:
                if above in path:
                    raise ValueError(f"entity {index} is its own ancestor")
                path[above], above = None, self._record(above).parent
            rooted.update(path)

    def _check_constraints(self) -> None:
        for joint in self._snapshot.joints:
            ends = [joint.entity] if joint.base is None else [joint.entity, joint.base]
            if joint.entity == joint.base or not all(self._record(end).body.get("body") for end in ends):
                raise ValueError("a joint needs two different bodies")
            for frame in (joint.frame, joint.base_frame):
                _check_frame(frame)
            checked_limits(joint.kind, joint.limits)
            if (joint.kind == "spring") != (joint.spring is not None):
                raise ValueError("a spring joint, and no other, has a spring")
            if joint.spring:
                checked_spring(*msgspec.structs.astuple(joint.spring))
            if joint.motor:
                values.vector("a motor", (joint.motor.speed, joint.motor.target or 0, 0))
                values.number("max_force", joint.motor.max_force, 0)
        for vehicle in self._snapshot.vehicles:
            if not (vehicle.wheels and self._record(vehicle.chassis).body.get("body")):
                raise ValueError("a vehicle needs a body and wheels")
            values.vector("a vehicle's controls", (vehicle.engine_force, vehicle.brake_force, vehicle.steering))
            for wheel in vehicle.wheels:
                self._record(wheel.entity)
                _check_frame(wheel.rest)
                values.number("a wheel's spin", wheel.spin)
                for size in (wheel.radius, vehicle.travel, vehicle.stiffness, vehicle.damping, vehicle.grip):
                    values.number("a vehicle's tuning", size, _WHEEL_MINIMUM)

    def _record(self, index: int) -> records.EntityRecord:
        if not 0 <= index < len(self._records):
            raise IndexError(f"there is no entity {index}")
        return self._records[index]

    # Changing

    def _make_rows(self) -> None:
        """Give each record a row, but for a node that its model no longer has."""
        core = self._core
        for index, (record, plan) in enumerate(zip(self._records, self._plans, strict=True)):
            if record.node is not None:
                self._rows[index] = self._node_row(record, plan.look, *record.node)
                continue
            if self._rows[index] < 0:
                row = self._rows[index] = core.add(None, plan.look, NO_BODY, -1)
                if (
                    plan.kind is not Entity
                ):  # its __init__ would spawn again, and takes arguments that only the game knows
                    object.__new__(plan.kind).bind_to_row(core, row)
            elif core.appearance[row := self._rows[index]].model is not plan.look.model or (
                row in core.models and record.node_count is None
            ):
                self._reset_model(row, plan.look, has_nodes=record.node_count is not None)

    def _node_row(self, record: records.EntityRecord, look: Look, root: int, number: int) -> int:
        nodes = self._core.nodes(self._rows[root])
        if len(nodes.rows) != self._records[root].node_count or not 0 <= number < len(
            nodes.rows
        ):  # the file has changed
            if record.name not in (names := [node.name for node in nodes.model.nodes]):
                return -1
            number = names.index(record.name)
        if nodes.rows[number] < 0:
            nodes.make([number])
        row = int(nodes.rows[number])
        present = self._core.appearance[row]
        if (present.mesh is None) != (look.mesh is None) or (look.mesh is None and present.model is not look.model):
            self._replace_model(row, look)  # the game has assigned it one, before the snapshot or since
            if look.mesh is not None:
                nodes.attach([number])
        return row

    def _reset_model(self, row: int, look: Look, *, has_nodes: bool) -> None:
        """The game may hold a node's handle, so nodes that the snapshot knows nothing of stay, and go back to rest."""
        core = self._core
        if core.appearance[row].model is look.model and not has_nodes:
            core.models[row].reset()
            return
        self._replace_model(row, look)

    def _replace_model(self, row: int, look: Look) -> None:
        core = self._core
        if nodes := core.models.get(row):  # what hangs from its nodes must not be released with them
            below = np.setdiff1d(core.hierarchy.subtrees(nodes.living()), nodes.living())
            core.hierarchy.attach(below, -1)
        core.set_model(row, look.model)

    def _unrecorded_nodes(self) -> Iterator[Ints]:
        """The nodes that were made after the snapshot, or that a changed file has gained."""
        for record, row in zip(self._records, self._rows, strict=True):
            if (nodes := self._core.models.get(row)) and record.node_count != len(nodes.rows):
                yield nodes.living()

    def _write_entity(self, record: records.EntityRecord, plan: _Plan, row: int) -> None:
        core, hierarchy, look = self._core, self._core.hierarchy, plan.look
        hierarchy.positions[row], hierarchy.scales[row] = record.position, record.scale
        turn = values.rotation(record.rotation)
        hierarchy.rotations[row] = turn.x, turn.y, turn.z, turn.w
        if (parent := self._parent_row(record)) >= 0 and row not in hierarchy.lineage(parent):
            hierarchy.attach(row, parent)
        if record.node is not None:
            look = look._replace(model=core.appearance[row].model, mesh=core.appearance[row].mesh)
        core.appearance.set_look(row, look)
        core.appearance.set_tints(row, record.color)
        core.appearance.is_hidden[row] = not record.visible
        core.registry.rename(row, record.name)
        core.registry.keys[row], core.registry.last_key = record.key, max(core.registry.last_key, record.key)
        if row in core.lights:
            core.lights[row].light_settings = record.light or {}
        self._write_clip(record, row)
        self._write_data(record, row)

    def _parent_row(self, record: records.EntityRecord) -> int:
        if record.parent is not None:
            return self._rows[record.parent]
        if record.managed_parent is None:
            return -1
        registry = self._core.registry
        found = np.flatnonzero((registry.keys == record.managed_parent) & (registry.serials != 0) & ~registry.is_listed)
        if not len(found) or record.managed_joint is None or not self._core.has_whole_model(int(found[0])):
            return int(found[0]) if len(found) else -1
        rows = self._core.nodes(int(found[0])).living().tolist()
        return next((row for row in rows if registry.name_of(row) == record.managed_joint), int(found[0]))

    def _write_clip(self, record: records.EntityRecord, row: int) -> None:
        if nodes := self._core.models.get(row):
            nodes.animator.tracks = []
            if (clip := record.clip) and clip.name in nodes.model.clip_names:
                nodes.play(clip.name, loop=clip.loop, speed=clip.speed, fade=0.0, restart=True)
                nodes.animator.tracks[-1].time = clip.time

    def _write_data(self, record: records.EntityRecord, row: int) -> None:
        core = self._core
        if core.registry.handles[row] is None and not record.data:
            return
        own = vars(core.handle(row))
        for name in self._saver.attributes(own).keys() - record.data.keys() - set(record.unsaved):
            del own[name]
        references = self._references(lambda index: core.handle(self._rows[index]) if self._rows[index] >= 0 else None)
        data = {name: value for name, value in record.data.items() if name not in records.ENGINE_ATTRIBUTES}
        own.update({name: decode(value, references) for name, value in data.items()})

    def _write_body(self, record: records.EntityRecord, body: Body, row: int) -> None:
        old = self._core.bodies[row]
        fields = {field: getattr(body, field) for field in BODY_KEYWORDS.values()}
        if isinstance(old.collider, Solid) and "collider" not in record.body:  # a level's own shape
            del fields["collider"]
        self._core.set_body(row, dataclasses.replace(old, **fields))

    def _write_settings(self) -> None:
        bodies = self._core.bodies
        self._core.dynamics.gravity = self._snapshot.gravity
        bodies.reset_layers()
        for first, second in self._snapshot.ignored_layers:
            bodies.set_collides(first, second, False)

    def _write_constraints(self) -> None:
        """A living joint or vehicle of the same bodies keeps its handle."""
        core, rows = self._core, self._rows
        states: list[JointState | VehicleState] = []
        for joint in self._snapshot.joints:
            if rows[joint.entity] >= 0 and (joint.base is None or rows[joint.base] >= 0):
                ends = rows[joint.entity], -1 if joint.base is None else rows[joint.base]
                states.append(JointState(joint.kind, *ends, *msgspec.structs.astuple(joint)[3:]))
        for vehicle in self._snapshot.vehicles:
            wheels = [Wheel(rows[each.entity], *msgspec.structs.astuple(each)[1:]) for each in vehicle.wheels]
            state = VehicleState(rows[vehicle.chassis], wheels, *msgspec.structs.astuple(vehicle)[2:])
            states += [state] if min(state.rows) >= 0 else []

        spare: dict[object, list[Any]] = {}
        for old, handle in core.dynamics.constraints.items():
            if core.registry.is_listed[old.rows].all():
                spare.setdefault((type(old), *old.rows), []).append(handle)
        for new in states:
            if handles := spare.get((type(new), *new.rows)):
                handle = handles.pop(0)
                core.dynamics.remove_constraint(handle.state)
                handle.state = new
                core.dynamics.add_constraint(handle)
            elif isinstance(new, JointState):
                Joint(core, new)
            else:
                Vehicle(core, new)
        for handle in [handle for handles in spare.values() for handle in handles]:
            handle.release()


def _check_frame(frame: tuple[float, ...]) -> None:
    values.vector("a frame's position", frame[:3])
    values.rotation(frame[3:])


def _subclasses(kind: type[Entity]) -> Iterator[type[Entity]]:
    """Not the classes that `mark_freed` makes."""
    for each in kind.__subclasses__():
        if not issubclass(each, Freed):
            yield each
            yield from _subclasses(each)
