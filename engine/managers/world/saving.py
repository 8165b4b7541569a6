"""Takes a snapshot of a world."""

from __future__ import annotations

import dataclasses
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from engine.base.lifetime import is_freed
from engine.content.assets import Asset
from engine.content.image import Image
from engine.managers.world import snapshot as records
from engine.managers.world.embedded import Arrays, embed
from engine.managers.world.entity import Entity
from engine.managers.world.light import Light
from engine.managers.world.options import BODY_KEYWORDS
from engine.managers.world.tagged import NotPlainError, encode
from engine.render.material import Material
from engine.world.bodies import NO_BODY
from engine.world.constraints import JointState, VehicleState
from engine.world.solids import FARTHEST, Solid

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore


_LARGEST = 0.99 * FARTHEST  # a simulation that has blown up must not make a save that cannot be loaded


def take_snapshot(core: WorldCore) -> dict[str, Any]:
    saver = Saver(core)
    data = dict(msgspec.to_builtins(saver.snapshot()))
    return data | {"embedded": saver.embedded} if saver.embedded else data


def type_name(entity: Entity | None) -> str:
    """With no module, which is `__main__` in one run and the game's name in another."""
    return "" if entity is None or type(entity) is Entity else type(entity).__qualname__


class Saver:
    def __init__(self, core: WorldCore) -> None:
        self._core = core
        self._rows = core.registry.listed()
        self._index = {row: index for index, row in enumerate(self._rows.tolist())}
        self.embedded: list[Arrays] = []
        self._assets: dict[Asset[Any], records.AssetRecord] = {}
        self._materials: dict[Material, int] = {}

    def snapshot(self) -> records.Snapshot:
        core = self._core
        twists = core.dynamics.velocities(self._rows).clip(-_LARGEST, _LARGEST).tolist()
        entities = [self._entity(row, twist) for row, twist in zip(self._index, twists, strict=True)]
        states = [state for state in core.dynamics.constraints if self._index.keys() >= set(state.rows)]
        layers = core.bodies.layers
        return records.Snapshot(
            records.VERSION,
            core.dynamics.gravity,
            entities,
            [(a, b) for a in layers for b in layers if a <= b and not layers[a] & core.bodies.bit_of(b)],
            [self.material(material) for material in self._materials],
            joints=[self._joint(state) for state in states if isinstance(state, JointState)],
            vehicles=[self._vehicle(state) for state in states if isinstance(state, VehicleState)],
        )

    def asset(self, asset: Asset[Any] | None) -> records.AssetRecord | None:
        if asset is None:
            return None
        if asset not in self._assets:
            name = self._core.library.name_of(asset)
            record = self._assets[asset] = records.AssetRecord(
                str(name or asset.name), isinstance(name, Path), not name
            )
            if (
                not name and type(asset) is Asset and (arrays := embed(asset.value))
            ):  # a render target has no fixed pixels
                record.embedded = len(self.embedded)
                self.embedded.append(arrays)
        return self._assets[asset]

    def material(self, material: Material) -> dict[str, Any]:
        return self._encode_saveable(
            {field.name: getattr(material, field.name) for field in dataclasses.fields(material)}
        )

    def attributes(self, own: dict[str, Any]) -> dict[str, Any]:
        return self._encode_saveable({name: own[name] for name in own if name not in records.ENGINE_ATTRIBUTES})

    def _entity(self, row: int, twist: list[float]) -> records.EntityRecord:
        core, hierarchy = self._core, self._core.hierarchy
        look, body, handle = core.appearance[row], core.bodies[row], core.registry.handles[row]
        keywords = {name: getattr(body, field) for name, field in BODY_KEYWORDS.items()}
        own = {} if handle is None else vars(handle)
        record = records.EntityRecord(
            key=int(core.registry.keys[row]),
            type=type_name(handle),
            name=core.registry.name_of(row),
            position=tuple(hierarchy.positions[row].clip(-_LARGEST, _LARGEST).tolist()),
            rotation=tuple(hierarchy.rotations[row].tolist()),
            scale=tuple(hierarchy.scales[row].tolist()),
            model=self.asset(look.model),
            texture=self.asset(look.texture),
            texture_repeat=look.texture_repeat,
            material=self._materials.setdefault(look.material, len(self._materials)) if look.material else None,
            shadow=look.shadow,
            visible=not core.appearance.is_hidden[row],
            color=tuple(core.appearance.entities.tints[row].tolist()),
            body={
                name: value
                for name, value in keywords.items()
                if value != getattr(NO_BODY, BODY_KEYWORDS[name]) and not isinstance(value, Solid)
            },
            velocity=(twist[0], twist[1], twist[2]),
            angular_velocity=(twist[3], twist[4], twist[5]),
            sleeping=body.kind == "dynamic" and core.dynamics.physics.is_sleeping(row),
            data=self.attributes(own),
            light=handle.light_settings if isinstance(handle, Light) else None,
            mesh=look.mesh,
        )
        record.unsaved = sorted(own.keys() - record.data.keys() - records.ENGINE_ATTRIBUTES)
        self._add_relations(record, row)
        defaults = records.EntityRecord()
        for field in records.TUPLE_FIELDS:  # msgspec leaves out only the very object that is the default
            if getattr(record, field) == getattr(defaults, field):
                setattr(record, field, getattr(defaults, field))
        return record

    def _add_relations(self, record: records.EntityRecord, row: int) -> None:
        core = self._core
        if (parent := core.hierarchy.parent(row)) in self._index:
            record.parent = self._index[parent]
        elif parent in core.node_of:
            record.managed_parent = int(core.registry.keys[core.node_of[parent][0].root])
            record.managed_joint = core.registry.name_of(parent)
        elif parent >= 0:
            record.managed_parent = int(core.registry.keys[parent])
        if row in core.node_of and core.node_of[row][0].root in self._index:
            nodes, number = core.node_of[row]
            record.node = self._index[nodes.root], number
        if row in core.models:
            record.node_count, tracks = len(core.models[row].rows), core.models[row].animator.tracks
            if tracks:
                track = tracks[-1]
                record.clip = records.ClipRecord(track.name, track.time, track.state.loop, track.state.speed)

    def _joint(self, state: JointState) -> records.JointRecord:
        entity, base = self._index[state.row], self._index.get(state.base)
        return records.JointRecord(
            state.kind,
            entity,
            base,
            state.frame,
            state.base_frame,
            state.collide,
            state.limits,
            state.motor,
            state.spring,
        )

    def _vehicle(self, state: VehicleState) -> records.VehicleRecord:
        wheels = [
            records.WheelRecord(self._index[each.row], each.rest, each.radius, each.steered, each.driven, each.spin)
            for each in state.wheels
        ]
        tuning = state.travel, state.stiffness, state.damping, state.grip
        controls = state.engine_force, state.brake_force, state.steering, state.stability
        return records.VehicleRecord(self._index[state.row], wheels, *tuning, *controls)

    def _encode_saveable(self, attributes: dict[str, Any]) -> dict[str, Any]:
        """Such things as the scene, a sound or a callback are left out."""
        encoded = {}
        for name, value in attributes.items():
            with suppress(NotPlainError):
                encoded[name] = encode(value, self._reference)
        return encoded

    def _reference(self, value: object) -> dict[str, Any]:
        if isinstance(value, Entity) and is_freed(value):
            return {"entity": None}
        if isinstance(value, Entity) and value.world is self._core.world and value.hierarchy_row in self._index:
            return {"entity": self._index[value.hierarchy_row]}
        if isinstance(value, Asset) and value.alive and isinstance(value.key.value, Image):
            return {"image": msgspec.to_builtins(self.asset(value))}
        raise NotPlainError
