"""A level in use: its objects, the assets that they hold, and the entities with which it fills a world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.base.arrays import Ints
from engine.base.color import rgba
from engine.base.lifetime import Scope, Scopes, is_freed
from engine.base.state import StateHash
from engine.managers.map.level import Level, MapObject
from engine.managers.map.obstacles import Obstacle, blocks_of, fixed_obstacles, obstacle_of, pieces_of
from engine.render.landscape import Water
from engine.world.bodies import Blocks
from engine.world.heightfield import HeightField
from engine.world.points import as_points
from engine.world.solids import Plane, Terrain

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model
    from engine.managers.data import DataMgr
    from engine.managers.world import World
    from engine.render.draw_list import DrawList

_ONE_COPY = np.zeros((1, 2))


class LevelInstance:
    def __init__(self, level: Level, scopes: Scopes, data: DataMgr, asset_scope: Scope) -> None:
        """`asset_scope` takes the assets that are loaded for the level, and is closed by `release`."""
        self.level = level
        self.ground = HeightField.level(0.0) if level.terrain is None else level.terrain.height_field
        """What objects stand on. In a level with no terrain, that is y = 0."""
        self.water = None if level.water_level is None else Water(level.water_level, level.terrain)
        self.objects: dict[MapObject, None] = {}
        self.by_class: dict[str, dict[MapObject, None]] = {}
        self.version = 0
        """Counts the changes of `objects`."""
        self.world: World | None = None
        self._scopes, self._data, self._asset_scope = scopes, data, asset_scope
        self._models: dict[str | Path, Asset[Model]] = {}
        self._entities: dict[MapObject | None, list[tuple[Ints, Any]]] = defaultdict(list)  # rows and their serials
        self.add(level.objects)

    def release(self) -> None:
        self.leave_world()
        self._asset_scope.close()

    def add(self, things: Iterable[MapObject]) -> None:
        """If one of them fails, none is added."""
        new = [thing for thing in dict.fromkeys(things) if thing not in self.objects]
        for thing in new:
            if thing.model is not None and thing.model not in self._models:
                with self._scopes.using(self._asset_scope):
                    self._models[thing.model] = self._data.model(thing.model)
        if self.world is not None:
            try:
                self._spawn(new)
            except BaseException:
                self._despawn(new)
                raise
        for thing in new:
            self.objects[thing] = self.by_class.setdefault(thing.class_name, {})[thing] = None
        self._objects_changed()

    def remove(self, things: Iterable[MapObject]) -> None:
        known = [thing for thing in dict.fromkeys(things) if thing in self.objects]
        for thing in known:
            del self.objects[thing], self.by_class[thing.class_name][thing]
        self._despawn(known)
        self._objects_changed()

    def fill(self, world: World) -> None:
        self.world = world
        world.set_ground(None if self.level.terrain is None else Terrain(self.ground.samples, self.ground.bounds))
        self._spawn(list(self.objects), list(fixed_obstacles(self.level)))

    def leave_world(self) -> None:
        if self.world is not None and not is_freed(self.world):
            self._despawn(list(self._entities))
            self.world.set_ground(Plane())
            self.world.core.appearance.compact()  # so that it keeps none of this level's models
        self.world = None
        self._entities.clear()

    def fixed_update(self, dt: float) -> None:
        """Before the world's step."""

    def submit_draws(self, draw: DrawList) -> None:
        """For what the world does not draw."""

    def hash_state(self, state: StateHash) -> None:
        """A recording hashes the state on every step, and the map seldom changes."""
        state.add(self._level_digest, self._objects_digest)

    @cached_property
    def _level_digest(self) -> str:
        state, level = StateHash(), self.level
        state.add(level.bounds, level.max_slope, level.path_cell, self.ground.samples)
        return state.hexdigest()

    @cached_property
    def _objects_digest(self) -> str:
        state = StateHash()
        state.add(
            repr([(t.name, t.class_name, t.shape, t.height, t.elevation, int(blocks_of(t))) for t in self.objects])
        )
        return state.hexdigest()

    def _objects_changed(self) -> None:
        self.version += 1
        vars(self).pop("_objects_digest", None)

    def _spawn(self, things: Sequence[MapObject], fixed: Sequence[Obstacle] = ()) -> None:
        """Things of one kind are spawned together, since a map may have thousands."""
        props: dict[tuple[Any, ...], list[MapObject]] = defaultdict(list)
        for thing in things:
            if thing.model is not None:
                own_shape = blocks_of(thing) if thing.solid and thing.shape.is_point else None
                props[thing.model, thing.material, own_shape].append(thing)
        for (model, material, blocks), group in props.items():
            numbers, options = self._props(group)
            self._spawn_group(group, numbers, self._models[model], blocks, material=material, **options)

        solids = [thing for thing in things if thing.solid and not thing.shape.is_point]
        owners = [*solids, *[None] * len(fixed)]
        for solid, blocks, numbers, centers, yaws, sizes in pieces_of([*map(obstacle_of, solids), *fixed], self.ground):
            self._spawn_group(owners, numbers, None, blocks, positions=centers, collider=solid, yaw=yaws, scale=sizes)

    def _props(self, things: Sequence[MapObject]) -> tuple[Ints, dict[str, Any]]:
        """Return the number of each copy's object, and the arguments that spawn the copies."""
        offsets = [_ONE_COPY if thing.copies is None else as_points(thing.copies) for thing in things]
        numbers = np.repeat(np.arange(len(things)), [len(each) for each in offsets])
        facts = [(*t.shape.center, t.elevation, t.lift, t.yaw, t.scale, *rgba(t.tint)) for t in things]
        table = np.array(facts, np.float64)[numbers]  # an elevation of `None` becomes NaN
        xz, (elevation, lift, yaw, scale) = table[:, :2] + np.concatenate(offsets), table[:, 2:6].T
        y = np.where(np.isnan(elevation), self.ground.heights(xz), elevation) + lift
        positions = np.column_stack([xz[:, 0], y, xz[:, 1]])
        return numbers, {"positions": positions, "yaw": yaw, "scale": scale[:, None], "color": table[:, 6:]}

    def _spawn_group(
        self,
        owners: Sequence[MapObject | None],
        numbers: Ints,
        model: Asset[Model] | None,
        blocks: Blocks | None,
        **options: Any,
    ) -> None:
        """`numbers` gives each entity's owner, in rising order. With no `blocks` they have no colliders."""
        assert self.world is not None
        with self._scopes.using(self.world.scope):
            group = self.world.spawn_many(model, body=blocks and "static", **options)
        self.world.configure(group, blocks=blocks, listed=False, static=None if blocks else True)
        rows, serials = group.rows, self.world.core.registry.serials[group.rows]
        changes = ((numbers[1:] != numbers[:-1]).nonzero()[0] + 1).tolist()
        for first, end in pairwise([0, *changes, len(numbers)] if len(numbers) else []):
            self._entities[owners[numbers[first]]].append((rows[first:end], serials[first:end]))

    def _despawn(self, owners: Sequence[MapObject | None]) -> None:
        if self.world is not None and (batches := [each for owner in owners for each in self._entities.pop(owner, ())]):
            rows, serials = map(np.concatenate, zip(*batches, strict=True))
            self.world.core.remove(rows[self.world.core.registry.serials[rows] == serials])  # a game may release some
