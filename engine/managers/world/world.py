"""`World`: one scene's entities and their physics."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from engine.base.arguments import check_type
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.base.lifetime import Scope, Scopes, is_freed
from engine.managers.world import values
from engine.managers.world.bursts import Bursts
from engine.managers.world.core import WorldCore
from engine.managers.world.decals import Decals, decal_box
from engine.managers.world.entity import Entity
from engine.managers.world.group import EntityGroup
from engine.managers.world.joints import Joint, checked_limits, checked_spring, describe_joint, joint_ends
from engine.managers.world.library import ImageLike, ModelLike
from engine.managers.world.light import Light, checked_light
from engine.managers.world.options import SpawnOptions, text
from engine.managers.world.queries import MobQueries, WorldQueries
from engine.managers.world.vehicle import Vehicle, describe_wheels
from engine.render.emitter import Emitter
from engine.world.bodies import NO_BODY, Blocks, Bodies, Body
from engine.world.constraints import JointKind, VehicleState
from engine.world.hierarchy import Hierarchy
from engine.world.solids import Ground, Plane

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.data import DataMgr
    from engine.render.draw_list import DrawList
    from engine.world.physics.simulation import Physics
    from engine.world.physics.touches import TouchEvent


class Touch(NamedTuple):
    first: Entity
    second: Entity
    began: bool
    """False if the two have parted."""


class World(WorldQueries):
    """`owner.world` gives the running scene's. It and all that it holds are released when that scene leaves.

    Iterating gives its entities, oldest first, and `entity in world` tells whether one is still there.
    """

    def __init__(self, scopes: Scopes, scope: Scope, data: DataMgr, mobs: Callable[[], MobQueries | None]) -> None:
        self.core = WorldCore(self, scopes, scope, data, Entity)
        self._mobs = mobs
        self._bursts, self._decals = Bursts(), Decals(self.core)
        self._events: list[TouchEvent] = []
        self._events_serial = 0  # to detect that an event's row has been reused since
        self.set_ground(Plane())

    def __iter__(self) -> Iterator[Entity]:
        entities = list(map(self.core.handle, self.core.registry.listed().tolist()))
        return (entity for entity in entities if not is_freed(entity))

    def __len__(self) -> int:
        return int(np.count_nonzero(self.core.registry.is_listed))

    def __bool__(self) -> bool:
        return True

    def __contains__(self, entity: object) -> bool:
        return isinstance(entity, Entity) and not is_freed(entity) and entity.world is self

    # Entities

    def spawn(
        self,
        model: ModelLike | None = None,
        position: Iterable[float] = (0.0, 0.0, 0.0),
        **options: Unpack[SpawnOptions],
    ) -> Entity:
        """Add an entity. `model` may be "box", "sphere", "capsule", "cylinder", "cone" or "plane"."""
        return Entity(self, model, position, **options)

    def spawn_many(self, model: ModelLike | None, positions: ArrayLike, **same: Any) -> EntityGroup:
        """Add an entity at each of `positions` [n, 3]. It takes the keywords of `spawn`.

        `rotation`, `yaw`, `scale`, `color`, `visible`, `parent` and the velocities may also have a value for each.
        """
        return EntityGroup(self.core, model, positions, same)

    def light(
        self,
        position: Iterable[float] = (0.0, 0.0, 0.0),
        *,
        radius: float = 8.0,
        intensity: float = 1.0,
        direction: Iterable[float] | None = None,
        cone: float | None = None,
        **options: Unpack[SpawnOptions],
    ) -> Light:
        """Add a point light, or with a `direction` or a `cone` a spot light. It takes the keywords of `spawn`.

        `direction` is in the parent's space, and sets the rotation. It casts shadows only with `shadow=True`.
        """
        if direction is not None:
            x, y, z = values.direction("direction", direction)
            options["rotation"] = math.atan2(-y, math.hypot(x, z)), math.atan2(x, z), 0
            cone = math.pi / 4 if cone is None else cone
        settings = checked_light({"radius": radius, "intensity": intensity, "cone": cone})
        options.setdefault("shadow", False)
        light = Light(self, None, position, **options)
        light.light_settings = settings
        return light

    def burst(self, emitter: Emitter, position: Iterable[float]) -> None:
        """Throw an emitter's particles once, as for sparks or dust. They are drawn until they die."""
        check_type("emitter", emitter, Emitter, "Emitter(count=20)")
        self._bursts.add(emitter, values.vector("position", position))

    def decal(
        self,
        image: ImageLike,
        point: Iterable[float],
        normal: Iterable[float] = (0.0, 1.0, 0.0),
        *,
        size: float = 1.0,
        roll: float = 0.0,
        color: values.ColorLike = (1.0, 1.0, 1.0),
        parent: Entity | None = None,
        seconds: float | None = None,
    ) -> None:
        """Leave a mark, such as a bullet hole, on the surface that faces along `normal` at a point in the world.

        It moves with its `parent`, and lasts until that goes, its `seconds` are over, or there are 128 newer ones.
        """
        place, facing = glm.vec3(values.vector("point", point)), values.direction("normal", normal)
        box = decal_box(place, facing, values.number("size", size, 1e-3), values.number("roll", roll))
        seconds = math.inf if seconds is None else values.number("seconds", seconds, 0)
        self._decals.add(image, box, parent, values.color(color), seconds)

    def find(self, name: str) -> Entity:
        """Return the oldest entity with this name, or else a model's node. If there is none, it raises."""
        core = self.core
        named = [row for row in core.registry.named(text("name", name)) if core.registry.is_listed[row]]
        return core.handle(named[0] if named else core.find(name, core.registry.listed(), "the world"))

    def find_all(self, name: str) -> list[Entity]:
        """Return those with this name, and Blender's copies of it, such as "coin.001" for "coin"."""
        core = self.core
        rows = core.registry.named_with_copies(text("name", name))
        return [core.handle(row) for row in rows if core.registry.is_listed[row]]

    def clear(self) -> None:
        """Release all entities. The map and the characters stay."""
        rows = self.core.registry.listed()
        self.core.remove(rows[~np.isin(rows, list(self.core.map_rows))])

    @property
    def ground(self) -> Entity:
        """What `on_touch` gives for the terrain, or for the endless ground of a scene that has no map."""
        return self.core.handle(self.core.ground)

    # Physics

    @property
    def gravity(self) -> glm.vec3:
        return glm.vec3(self.core.dynamics.gravity)

    @gravity.setter
    def gravity(self, acceleration: Iterable[float]) -> None:
        self.core.dynamics.gravity = values.vector("gravity", acceleration)
        self.core.dynamics.configure()

    @property
    def threads(self) -> int:
        """How many threads simulate the bodies; 1 by default. The results are the same with any number."""
        return self.core.dynamics.threads

    @threads.setter
    def threads(self, count: int) -> None:
        self.core.dynamics.threads = int(values.number("threads", count, 1, 256))
        self.core.dynamics.configure()

    def set_collides(self, layer: str, other: str, collides: bool) -> None:
        """Say whether bodies of two layers collide and touch. At first all do."""
        self.core.bodies.set_collides(text("a layer", layer), text("a layer", other), bool(collides))

    @property
    def touches(self) -> list[Touch]:
        """All that began or ceased to touch in the last step, in the order in which the callbacks were called."""
        handle, events = self.core.handle, filter(self._is_current, self._events)
        return [Touch(handle(first), handle(second), not ended) for first, second, ended in events]

    def joint(
        self,
        kind: JointKind,
        entity: Entity,
        base: Entity | None = None,
        *,
        anchor: Iterable[float] | None = None,
        base_anchor: Iterable[float] | None = None,
        axis: Iterable[float] = (0.0, 1.0, 0.0),
        limits: tuple[float, float] | None = None,
        length: float | None = None,
        stiffness: float = 100.0,
        damping: float = 2.0,
        collide: bool = False,
    ) -> Joint:
        """Join a body to `base`, or to the world, as they stand now. The anchors and `axis` are in the world.

        `anchor` is by default the entity's origin, and `base_anchor` is the same point or, for a spring, the base's
        origin. Only a spring has `length`, by default the present one, `stiffness` in N/m, and `damping` in N s/m.
        """
        state = describe_joint(self.core, kind, entity, base, (anchor, base_anchor), axis)
        state.limits, state.collide = checked_limits(kind, limits), bool(collide)
        if kind == "spring":
            (one, _), (other, _) = joint_ends(self.core, state)
            state.spring = checked_spring(glm.distance(one, other) if length is None else length, stiffness, damping)
        elif length is not None:
            raise EngineError(f"only a spring has a length, not a {kind} joint; for a range, give limits")
        return Joint(self.core, state)

    @property
    def joints(self) -> list[Joint]:
        return [each for each in self.core.dynamics.constraints.values() if isinstance(each, Joint)]

    def vehicle(
        self,
        chassis: Entity,
        wheels: Iterable[Entity],
        *,
        radius: float | None = None,
        steered: Iterable[Entity] | None = None,
        driven: Iterable[Entity] | None = None,
        travel: float = 0.3,
        stiffness: float = 100.0,
        damping: float = 10.0,
        grip: float = 1.5,
    ) -> Vehicle:
        """Put a dynamic body that faces +z on wheels: entities with no body, placed where they hang with no load.

        By default a wheel's radius is its model's, the front ones steer, and all drive. `travel` is how many metres the
        suspension gives. `stiffness` and `damping` are for each kilogram, so they suit any mass.
        """
        core, row = self.core, self.core.row_of(chassis, "a chassis")
        given = {"travel": travel, "stiffness": stiffness, "damping": damping, "grip": grip}
        tuning = [values.number(name, value, 1e-3) for name, value in given.items()]
        return Vehicle(core, VehicleState(row, describe_wheels(core, row, wheels, radius, steered, driven), *tuning))

    @property
    def vehicles(self) -> list[Vehicle]:
        return [each for each in self.core.dynamics.constraints.values() if isinstance(each, Vehicle)]

    # Saving

    def snapshot(self) -> dict[str, Any]:
        """Return the entities, joints and vehicles as plain data, which a save slot takes."""
        from engine.managers.world.saving import take_snapshot

        return take_snapshot(self.core)

    def restore(self, snapshot: dict[str, Any]) -> list[Entity]:
        """Make the world as it was. Entities that are still here keep their handles and callbacks.

        Return those that had to be made again, which have no callbacks.
        """
        from engine.managers.world.restoring import restore_snapshot

        with self.core.scopes.using(self.scope):  # or a menu that loads a game would own what it makes
            made = restore_snapshot(self.core, snapshot)
        self._events, self._events_serial = [], 0  # a touch callback may have called this
        return made

    # Internal, for the managers

    @property
    @internal
    def scope(self) -> Scope:
        return self.core.scope

    @property
    @internal
    def hierarchy(self) -> Hierarchy:
        return self.core.hierarchy

    @property
    @internal
    def bodies(self) -> Bodies:
        return self.core.bodies

    @property
    @internal
    def physics(self) -> Physics:
        """Do not keep it: `restore` replaces it."""
        return self.core.dynamics.physics

    @internal
    def set_ground(self, solid: Ground | None) -> None:
        old = self.bodies[self.core.ground]
        body = NO_BODY if solid is None else Body("static", solid, solid, has_listeners=old.has_listeners)
        self.bodies.set(self.core.ground, body)

    @internal
    def configure(
        self,
        things: Entity | EntityGroup,
        *,
        blocks: Blocks | None = None,
        listed: bool | None = None,
        static: bool | None = None,
        self_drawn: bool | None = None,
        character: object = None,
    ) -> None:
        """For managers. `static` lets shadows be cached, and `self_drawn` leaves drawing to the caller."""
        core = self.core
        rows = things.rows if isinstance(things, EntityGroup) else core.row_of(things)
        if blocks is not None and np.size(rows):
            core.bodies.set(rows, replace(core.bodies[int(np.ravel(rows)[0])], blocks=blocks))
        if listed is not None:
            core.registry.is_listed[core.with_nodes(rows)] = listed
        if static is not None:
            core.appearance.change_looks(np.ravel(rows), lambda look: look._replace(is_static=static))
        if self_drawn is not None:
            core.appearance.is_uninstanced[rows] = self_drawn
            core.appearance.publish(rows)
        if character is not None:
            core.registry.characters[core.row_of(things)] = character

    @internal
    def fixed_update(self, dt: float) -> None:
        core = self.core
        core.apply_reloads()
        self._bursts.advance(dt)
        self._decals.advance(dt)
        for row, step in list(core.stepping.items()):
            if core.stepping.get(row) is step:
                step(dt)
        for nodes in core.models.values():
            if nodes.is_playing:
                nodes.advance(dt)
        self._events, self._events_serial = core.dynamics.step(dt), core.registry.last_serial
        core.physics_stepped.emit()
        self._notify()
        core.dynamics.settle()
        core.hierarchy.end_step()

    @internal
    def stand_still(self) -> None:
        """For a step of no game time. Scenes still run, and would see the same touches again and pile up forces."""
        self._events = []
        self._bursts.advance(0.0)
        if physics := self.core.dynamics.started:
            physics.end_forces()

    @internal
    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        core = self.core
        if core.appearance.entities.styles:
            core.appearance.entities.alpha = float(alpha)
            draw.entity_sets.append(core.appearance.entities)
        for nodes in core.models.values():
            nodes.draw(draw, alpha)
        self._bursts.submit_draws(draw, alpha)
        self._decals.submit_draws(draw, alpha)
        for row, light in core.lights.items():
            if core.appearance.is_shown(row):
                light.submit_light(draw, core.hierarchy.interpolated(row, alpha))

    @internal
    def hash_state(self, state: StateHash) -> None:
        core, hierarchy = self.core, self.hierarchy
        if len(rows := np.flatnonzero(core.registry.serials)[1:]) == 0:
            return  # so that merely asking for `owner.world` changes nothing
        columns = hierarchy.positions, hierarchy.rotations, hierarchy.scales, hierarchy.parents, core.bodies.checksums
        looks = core.appearance.is_hidden, core.appearance.entities.tints
        state.add(rows, *(column[rows] for column in (*columns, *looks)))
        state.add([nodes.animator.tracks for nodes in core.models.values()])
        core.dynamics.hash_state(state)
        for entity in filter(None, core.registry.handles):
            if own := {name: value for name, value in vars(entity).items() if name[0] != "_"}:
                state.add(own)

    def _is_current(self, event: TouchEvent) -> bool:
        serials = self.core.registry.serials
        return all(0 < serials[row] <= self._events_serial for row in event[:2])

    def _notify(self) -> None:
        core = self.core
        listeners = core.listeners.get("touch", {}), core.listeners.get("leave", {})
        for event in self._events if any(listeners) else ():
            for row, other in (event[:2], event[1::-1]):
                if row in listeners[event.ended] and self._is_current(event):
                    listeners[event.ended][row].emit(core.handle(other))
