"""A world's tables, and the changes that span several of them. `World` and `Entity` are views of this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal
from weakref import WeakSet

import numpy as np

from engine.base.arrays import Ints
from engine.base.errors import EngineError, suggest
from engine.base.lifetime import Scope, Scopes, Signal, Subscription, is_freed, mark_freed
from engine.managers.world.appearance import Appearance
from engine.managers.world.dynamics import Dynamics
from engine.managers.world.library import Library, Look
from engine.managers.world.nodes import ModelNodes
from engine.managers.world.options import changed_body, changed_look, with_solid
from engine.managers.world.registry import Registry
from engine.world.bodies import NO_BODY, Bodies, Body
from engine.world.hierarchy import Hierarchy
from engine.world.rows import Rows, as_list

if TYPE_CHECKING:
    from engine.managers.data import DataMgr
    from engine.managers.world.entity import Entity
    from engine.managers.world.group import EntityGroup
    from engine.managers.world.light import Light
    from engine.managers.world.world import World

Event = Literal["click", "hover", "touch", "leave", "release"]


class WorldCore:
    def __init__(self, world: World, scopes: Scopes, scope: Scope, data: DataMgr, entity_class: type[Entity]) -> None:
        self.world, self.scopes, self.scope = world, scopes, scope
        self.hierarchy = Hierarchy()
        self.registry = Registry(self.hierarchy)
        self.library = Library(scopes, scope, data)
        self.appearance = Appearance(self.hierarchy, self.library)
        self.bodies = Bodies(self.hierarchy)
        self.dynamics = Dynamics(self.bodies)
        self.models: dict[int, ModelNodes] = {}
        """By the row of the entity that has the model."""
        self.node_of: dict[int, tuple[ModelNodes, int]] = {}
        self.listeners: dict[Event, dict[int, Signal[...]]] = {}
        self.stepping: dict[int, Callable[[float], object]] = {}
        self.lights: dict[int, Light] = {}
        self.map_rows: dict[int, None] = {}
        """A glTF level's nodes, which are listed like any entity, but which `World.clear` leaves."""
        self.groups: WeakSet[EntityGroup] = WeakSet()
        self.physics_stepped: Signal[[]] = Signal()
        """What its listeners move is interpolated together with the bodies."""
        self.hovered: Entity | None = None
        self._entity_class = entity_class
        self._overlay_rows: dict[Scope, dict[int, None]] = {}  # the rows that overlays have spawned here

        self.ground = self.hierarchy.add()
        self.registry.add(self.ground, has_key=False)
        self.registry.rename(self.ground, "ground")
        self.registry.is_listed[self.ground] = False

    # Handles

    def handle(self, row: int) -> Entity:
        if (entity := self.registry.handles[row]) is None:
            entity = object.__new__(self._entity_class)
            entity.bind_to_row(self, row)
        return entity

    def row_of(self, entity: object, what: str = "an entity") -> int:
        if not isinstance(entity, self._entity_class):
            raise TypeError(f"{what} must be an Entity, not this {type(entity).__name__}")
        if entity.world is not self.world:
            raise EngineError(f"{what} must be of this world, but {entity!r} belongs to another scene's")
        return entity.hierarchy_row

    def label(self, row: int) -> str:
        """How a message names a row."""
        model = self.appearance[row].model
        name = self.registry.name_of(row) or (model.name if model else "")
        if row in self.registry.characters:
            return f"the character {name!r}" if name else "a character"
        return f"the entity {name!r}" if name else "an entity with no name or model"

    # Spawning and releasing

    def describe(self, model: object, options: Mapping[str, Any]) -> tuple[Look, Body]:
        """Check all that `add` needs, before anything is changed."""
        look = changed_look(Look(), self.library, {"model": model, **options})
        body = with_solid(changed_body(NO_BODY, options), look, self.library)
        self.appearance.number_of(look)
        self.bodies.bit_of(body.layer)
        return look, body

    def add(self, count: int | None, look: Look, body: Body, parents: Rows) -> Any:
        """Return the new rows, or with no `count` one row."""
        scope = self.scopes.current
        rows = self.hierarchy.add() if count is None else self.hierarchy.add_many(count)
        self.registry.add(rows)
        if not isinstance(parents, int) or parents >= 0:
            self.hierarchy.attach(rows, parents)
            self.appearance.adopt(rows, parents)
        self.appearance.set_look(rows, look)
        if body is not NO_BODY:
            self.bodies.set(rows, body)
        if self._is_overlay(scope):
            if scope not in self._overlay_rows:
                scope.adopt(lambda: self._remove_overlay_rows(scope))
            self._overlay_rows.setdefault(scope, {}).update(dict.fromkeys(as_list(rows)))
        return rows

    def remove(self, roots: Rows) -> None:
        """Release rows with all their descendants."""
        rows = self.hierarchy.subtrees(roots)
        if self.listeners.get("release"):
            for row in rows.tolist():
                if signal := self.listeners["release"].pop(row, None):
                    signal.emit()
            rows = rows[self.registry.serials[rows] != 0]
        listed = rows.tolist()
        self.dynamics.release_constraints(set(listed))
        self.dynamics.take_velocities(rows)
        changed_models: dict[int, None] = {}
        for row in listed:
            if (entity := self.registry.handles[row]) is not None:
                mark_freed(entity, self.label(row))
            if row in self.node_of:
                model, number = self.node_of.pop(row)
                model.rows[number], changed_models[model.root] = -1, None
        for row in self.models.keys() & listed if self.models else ():
            self._detach_nodes(self.models.pop(row))
        for signals in self.listeners.values():
            for row in signals.keys() & listed if signals else ():
                signals.pop(row).clear()  # so that one that is being emitted stops too
        tables: list[dict[int, Any]] = [self.stepping, self.lights, self.map_rows, *self._overlay_rows.values()]
        for table in tables:
            for row in listed if table else ():
                table.pop(row, None)
        self.bodies.remove(rows)
        self.appearance.remove(rows)
        self.registry.remove(rows)
        self.hierarchy.remove(rows)
        for root in changed_models:
            self.refit(root)

    def release(self) -> None:
        """Release the whole world. Dropping the tables is cheaper than removing every row."""
        for signal in list(self.listeners.get("release", {}).values()):
            signal.emit()
        for constraint in list(self.dynamics.constraints.values()):
            constraint.release()
        for row, entity in enumerate(self.registry.handles):
            if entity is not None:
                mark_freed(entity, f"{self.label(row)}, whose scene has left,")
        for group in list(self.groups):
            mark_freed(group, "a group of entities, whose scene has left,")
        self.dynamics.release()
        self.library.keep_only(())
        own = (signal for signals in self.listeners.values() for signal in signals.values())
        signals: list[Signal[...]] = [self.hierarchy.grew, self.physics_stepped, *own]
        for signal in signals:
            signal.clear()  # with these cycles broken, the memory goes at once
        vars(self).clear()

    # Changing

    def set_parent(self, row: int, parent: int) -> None:
        if row in self.hierarchy.lineage(parent):
            raise EngineError(f"{self.label(row)} cannot be a child of itself or of its own descendant")
        self.hierarchy.attach(row, parent)
        self.hierarchy.teleported(row)
        self.appearance.inherit(row)
        self.bodies.regroup(row)

    def with_nodes(self, rows: Rows) -> Ints:
        """The rows, and the nodes of their models."""
        models = [self.models[row].living() for row in as_list(rows) if row in self.models] if self.models else []
        return np.concatenate([np.atleast_1d(rows), *models])

    def change_look(self, row: int, **changes: object) -> None:
        self.appearance.change_looks(self.with_nodes(row), lambda look: changed_look(look, self.library, changes))

    def set_model(self, row: int, model: object) -> None:
        look = changed_look(self.appearance[row]._replace(mesh=None), self.library, {"model": model})
        self.appearance.number_of(look)
        if nodes := self.models.get(row):
            del self.models[row]
            self.remove(nodes.living())
            self.appearance.is_uninstanced[row] = nodes.is_self_drawn
        if row in self.node_of:
            self.appearance.is_uninstanced[row] = False
        self.appearance.set_look(row, look)
        self.refit(row)

    def change_body(self, row: int, **changes: object) -> None:
        self.set_body(row, changed_body(self.bodies[row], changes))

    def set_body(self, row: int, body: Body) -> None:
        old, rows = self.bodies[row], np.array([row])
        if (body := with_solid(body, self._solid_look(row), self.library)) == old:
            return
        self.bodies.set(row, body)
        if body.kind != old.kind:
            self.appearance.set_look(row, changed_look(self.appearance[row], self.library, {"body": body.kind}))
            if body.kind is None:
                self.dynamics.release_constraints({row})
            keeps_drifting = body.kind not in ("dynamic", "static")
            if not keeps_drifting and (drift := self.dynamics.take_velocities(rows)).any() and body.kind == "dynamic":
                self.dynamics.set_velocities(rows, drift)
        if row in self.node_of:
            self.refit(self.node_of[row][0].root)

    def refit(self, row: int) -> None:
        """Fit the collider to the model again."""
        if self.bodies.present[row]:
            self.set_body(row, self.bodies[row])

    def apply_reloads(self) -> None:
        if reloaded := self.library.take_reloaded():
            for model in [model for model in self.models.values() if model.asset in reloaded]:
                model.apply_reload()
            for row in self.bodies.rows():
                if self.appearance[row].model in reloaded:
                    self.refit(row)
        if reloaded or self.appearance.needs_compacting():
            self.appearance.compact()

    # Nodes and names

    def nodes(self, row: int) -> ModelNodes:
        if row not in self.models:
            if not self.has_whole_model(row):
                raise EngineError(f"{self.label(row)} has no model of its own, so it has no nodes or clips")
            self.models[row] = ModelNodes(self, row)
        return self.models[row]

    def has_whole_model(self, row: int) -> bool:
        return self.appearance[row].model is not None and self.appearance[row].mesh is None

    def find(self, name: str, among: Ints, where: str, but: int = -1) -> int:
        """The first of these rows with a name, or else the first node of their models that has it."""
        if (row := next((row for row in self.registry.named(name) if row != but and row in among), None)) is not None:
            return row
        known = {self.registry.name_of(row) for row in among.tolist()}
        for row, model in self._whole_models(among):
            names = [node.name for node in model.nodes]
            if name in names or model.is_placeholder:
                return int(self.nodes(row).rows[0 if model.is_placeholder else names.index(name)])
            known.update(names)
        raise EngineError(f"{where} has nothing named {name!r}; {suggest(name, known - {''})}")

    # Events

    def listen(self, event: Event, row: int, callback: Callable[..., object]) -> Subscription:
        bound = callback if event == "release" else self.scopes.bind_visible(callback)
        if event in ("touch", "leave"):
            if not self.bodies.present[row] or self.bodies.owner(row) != row:
                remedy = 'give it one, such as body="trigger", or listen to the body that it is part of'
                raise EngineError(f"{self.label(row)} has no body, so nothing can touch it; {remedy}")
            self.set_body(row, replace(self.bodies[row], has_listeners=True))
            bound = partial(_unless_freed, bound)
        subscription = self.listeners.setdefault(event, {}).setdefault(row, Signal()).subscribe(bound)
        scope = self.scopes.current
        is_scoped = self._is_overlay(scope) and event != "release"  # that must still be heard as the scope closes
        return scope.adopt(subscription.release) if is_scoped else subscription

    def emit(self, event: Event, row: int, *arguments: object) -> None:
        if signal := self.listeners.get(event, {}).get(row):
            signal.emit(*arguments)

    def _remove_overlay_rows(self, scope: Scope) -> None:
        if vars(self):  # empty if the world was released first
            self.remove(np.array(list(self._overlay_rows.pop(scope)), np.intp))

    def _is_overlay(self, scope: Scope) -> bool:
        return scope is not self.scope and scope is not self.scopes.program

    def _whole_models(self, among: Ints) -> Iterable[tuple[int, Any]]:
        """For each model whose nodes are not made yet, the first row that has it."""
        rows = among[~np.isin(among, list(self.models))]
        for row in rows[np.sort(np.unique(self.appearance.look_of[rows], return_index=True)[1])].tolist():
            if self.has_whole_model(row) and (asset := self.appearance[row].model):
                yield row, asset.value

    def _solid_look(self, row: int) -> Look:
        look = self.appearance[row]
        return look._replace(nodes=self.models[row].solid_nodes()) if row in self.models else look

    def _detach_nodes(self, model: ModelNodes) -> None:
        """Nodes that were moved to other parents outlive their model, as plain entities."""
        for row in model.living().tolist():
            del self.node_of[row]
            self.appearance.is_uninstanced[row] = False
            self.appearance.publish(row)


def _unless_freed(callback: Callable[[Entity], object], other: Entity) -> None:
    """An earlier callback for the same touch may have released it."""
    if not is_freed(other):
        callback(other)
