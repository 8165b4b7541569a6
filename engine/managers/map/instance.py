"""A level in use: its objects, the assets that they hold, and the entities with which it fills a world."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.base.arrays import Doubles, Ints
from engine.base.color import rgba
from engine.base.lifetime import Scope, Scopes, is_freed
from engine.base.state import StateHash
from engine.managers.map.level import Level, MapObject
from engine.managers.map.obstacles import Obstacle, Pieces, blocks_of, fixed_obstacles, obstacle_of, pieces_of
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


class LevelInstance:
    def __init__(self, level: Level, scopes: Scopes, data: DataMgr, holdings: Scope) -> None:
        """`holdings` takes the assets that are loaded for the level, and is closed by `release`."""
        self.level = level
        self.ground = HeightField.level(0.0) if level.terrain is None else level.terrain.height_field
        """What objects stand on. In a level with no terrain, that is y = 0."""
        self.water = None if level.water_level is None else Water(level.water_level, level.terrain)
        self.objects: dict[MapObject, None] = {}
        self.by_class: dict[str, dict[MapObject, None]] = {}
        self.world: World | None = None
        self._scopes, self._data, self._holdings = scopes, data, holdings
        self._models: dict[str | Path, Asset[Model]] = {}
        self._entities: dict[MapObject | None, list[tuple[Ints, Any]]] = defaultdict(list)  # rows and their serials
        for thing in level.objects:
            self.add(thing)

    def release(self) -> None:
        self.leave_world()
        self._holdings.close()

    def add(self, thing: MapObject) -> None:
        if thing in self.objects:
            return
        if thing.model is not None and thing.model not in self._models:
            with self._scopes.using(self._holdings):
                self._models[thing.model] = self._data.model(thing.model)
        if self.world is not None:
            self._spawn([thing])
        self.objects[thing] = self.by_class.setdefault(thing.class_name, {})[thing] = None
        self._outdate()

    def remove(self, thing: MapObject) -> None:
        if thing in self.objects:
            del self.objects[thing], self.by_class[thing.class_name][thing]
            self._despawn([thing])
            self._outdate()

    def fill(self, world: World) -> None:
        self.world = world
        world.set_ground(None if self.level.terrain is None else Terrain(self.ground.samples, self.ground.bounds))
        self._spawn(list(self.objects), fixed_obstacles(self.level))

    def leave_world(self) -> None:
        if self.world is not None and not is_freed(self.world):
            self._despawn(list(self._entities))
            self.world.set_ground(Plane())
            self.world.core.appearance.tidy()  # so that it keeps none of this level's models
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

    def _outdate(self) -> None:
        vars(self).pop("_objects_digest", None)

    def _spawn(self, things: Sequence[MapObject], fixed: Iterable[Obstacle] = ()) -> None:
        """Things of one kind are spawned together, since a map may have thousands."""
        props: dict[tuple[Any, ...], list[MapObject]] = defaultdict(list)
        obstacles: list[tuple[MapObject | None, Obstacle]] = [(None, obstacle) for obstacle in fixed]
        for thing in things:
            has_outline = not thing.shape.is_point
            if thing.model is not None:
                props[
                    thing.model, thing.material, blocks_of(thing) if thing.solid and not has_outline else None
                ].append(thing)
            if thing.solid and has_outline:
                obstacles.append((thing, obstacle_of(thing)))
        for (model, material, blocks), group in props.items():
            places = [self._places(thing) for thing in group]
            counts = [len(each) for each in places]
            looks: dict[str, Any] = {
                "yaw": [t.yaw for t in group],
                "scale": [[t.scale] for t in group],
                "color": [rgba(t.tint) for t in group],
            }
            options = {name: np.repeat(values, counts, axis=0) for name, values in looks.items()}
            self._spawn_group(group, places, self._models[model], blocks, material=material, **options)

        colliders: dict[tuple[Any, Blocks], list[tuple[MapObject | None, Pieces]]] = defaultdict(list)
        for owner, obstacle in obstacles:
            for pieces in pieces_of(obstacle, self.ground):
                colliders[pieces.solid, pieces.blocks].append((owner, pieces))
        for (solid, blocks), members in colliders.items():
            owners, batches = zip(*members, strict=True)
            yaws, sizes = (
                np.concatenate([each.yaws for each in batches]),
                np.concatenate([each.sizes for each in batches]),
            )
            self._spawn_group(
                owners, [each.centers for each in batches], None, blocks, collider=solid, yaw=yaws, scale=sizes
            )

    def _places(self, thing: MapObject) -> Doubles:
        xz = as_points((0, 0) if thing.copies is None else thing.copies) + thing.shape.center
        y = self.ground.heights(xz) if thing.elevation is None else np.full(len(xz), thing.elevation)
        return np.column_stack([xz[:, 0], y + thing.lift, xz[:, 1]])

    def _spawn_group(
        self,
        owners: Sequence[MapObject | None],
        places: Sequence[Doubles],
        model: Asset[Model] | None,
        blocks: Blocks | None,
        **options: Any,
    ) -> None:
        """With no `blocks` they have no colliders."""
        assert self.world is not None
        with self._scopes.using(self.world.scope):
            group = self.world.spawn_many(model, np.concatenate(places), body=blocks and "static", **options)
        self.world.configure(group, blocks=blocks, listed=False, static=True)
        rows, end = group.rows, 0
        serials = self.world.core.registry.serials[rows]
        for owner, own in zip(owners, places, strict=True):
            first, end = end, end + len(own)
            self._entities[owner].append((rows[first:end], serials[first:end]))

    def _despawn(self, owners: Sequence[MapObject | None]) -> None:
        if self.world is not None and (batches := [each for owner in owners for each in self._entities.pop(owner, ())]):
            rows, serials = map(np.concatenate, zip(*batches, strict=True))
            self.world.core.remove(rows[self.world.core.registry.serials[rows] == serials])  # a game may release some
