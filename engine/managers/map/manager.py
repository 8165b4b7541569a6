"""Loads maps, and answers queries about their ground and objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from engine import content
from engine.base.arguments import check_finite, check_several, check_type
from engine.base.arrays import Doubles
from engine.base.errors import EngineError, log, suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import Scope, ScopedSet, Scopes, Signal, Subscription
from engine.content.assets import Asset
from engine.content.suffixes import MODELS
from engine.managers.map.collision import WorldCollision
from engine.managers.map.instance import LevelInstance
from engine.managers.map.level import Level, MapObject, warn_of_unknown_classes
from engine.managers.map.navigation import NavigationQueries
from engine.managers.map.scene_instance import SceneInstance
from engine.managers.map.triggers import Listener, Watcher, containing
from engine.managers.targets import Target, is_gone, locate, point_in_space
from engine.managers.world import World, Worlds
from engine.managers.world.ray_hit import RayHit
from engine.world.bodies import Blocks
from engine.world.heightfield import HeightField
from engine.world.points import Bounds, as_points, flatten

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.content.search_path import Source
    from engine.managers.data import DataMgr
    from engine.render.draw_list import DrawList
    from engine.render.landscape import Terrain, Water
    from engine.render.material import Material

_FARTHEST = 1e7  # stands in for infinity
_FLAT_GROUND = HeightField.level(0.0)


@dataclass(eq=False)
class _Loaded:
    """A scene's map. A reload replaces the instance and keeps the rest."""

    name: str
    scope: Scope
    instance: LevelInstance
    file: Asset[Any] | None = None
    version: int = 0
    ground_material: Material | None = None
    lease: Subscription = field(init=False)


class MapMgr(NavigationQueries):
    """Each scene may have one map, and the newest that is not hidden is in force.

    With none, the ground is level, open and endless.

    Queries with a plural name or an `xz` take points `[n, 2]`, or `[n, 3]` with a y, and answer for all at once.
    """

    worlds: Internal[Worlds]

    def __init__(self, scopes: Scopes, data: DataMgr) -> None:
        super().__init__(scopes)
        self._data = data
        self._maps: list[_Loaded] = []
        self._classes: set[str] = set()
        self._watchers: ScopedSet[Watcher] = ScopedSet()
        self._reloaded: Signal[[]] = Signal()
        self._collisions: dict[World, WorldCollision] = {}
        self.worlds = Worlds(scopes, data)

    # Loading

    def declare(self, *class_names: str) -> None:
        """Name the object classes that the game knows, so that loading does not warn of them."""
        self._classes.update(class_names)

    def preload(self, name: str | Path) -> None:
        """Begin to read a map in the background, so that a later `load` does not wait."""
        self._data.load(name, _reader_of(name), background=True)

    def load(self, name: str | Path) -> None:
        """Put a Tiled map or a glTF scene in place of this scene's map. If that fails, the old one stays."""
        file = self._data.load(name, _reader_of(name))
        try:
            if _is_scene(name):
                instance: LevelInstance = SceneInstance(file, self._scopes, self._data, Scope())
            else:
                instance = self._build(file.value.textured)
        except BaseException:
            file.release()
            raise
        warn_of_unknown_classes(name, instance.level, self._classes)
        self._install(_Loaded(str(name), self._scopes.current, instance, file, file.version))

    def use(self, level: Level, name: str = "generated") -> None:
        """Put a map that was made in code in place of this scene's map."""
        check_type("a map made in code", level, Level, "Level.flat(20)")
        self._install(_Loaded(name, self._scopes.current, self._build(lambda _: level)))

    def on_reload(self, listener: Callable[[], Any]) -> Subscription:
        """Call `listener` after an edited map file has replaced the map's terrain, water and objects."""
        return self._scoped(self._reloaded.subscribe(self._scopes.bind(listener)).release)

    def clear(self) -> None:
        """Unload every map, release all entities but characters, and forget all listeners. Declared classes stay."""
        for loaded in self._maps[::-1]:
            loaded.lease.release()
        for world in self.worlds:
            world.clear()
        self._watchers = ScopedSet()
        self._reloaded = Signal()

    # What the map holds

    @property
    def name(self) -> str | None:
        return self._current.name if self._active else None

    @property
    def bounds(self) -> Bounds | None:
        """The least x and z, then the greatest."""
        return self._current.instance.level.bounds if self._active else None

    @property
    def properties(self) -> Mapping[str, Any]:
        return self._current.instance.level.properties if self._active else {}

    @property
    def terrain(self) -> Terrain:
        if (terrain := self._current.instance.level.terrain) is None:
            raise EngineError(f"{self.name}: the map has no terrain")
        return terrain

    @property
    def water(self) -> Water | None:
        """The water that is drawn. Set it to change its look."""
        return self._current.instance.water

    @water.setter
    def water(self, water: Water | None) -> None:
        self._current.instance.water = water

    @property
    def ground_material(self) -> Material | None:
        return self._current.ground_material

    @ground_material.setter
    def ground_material(self, material: Material | None) -> None:
        self._current.ground_material = material

    def objects(self, class_name: str | None = None) -> list[MapObject]:
        """Return the objects of one class, or all, in the map's order."""
        if not self._active:
            return []
        instance = self._current.instance
        return list(instance.objects if class_name is None else instance.by_class.get(class_name, ()))

    def objects_at(self, point: Iterable[float], class_name: str | None = None) -> list[MapObject]:
        return containing(self.objects(class_name), *flatten(point))

    def object(self, name: str | int) -> MapObject:
        """Return the first object with this name, or with this id."""
        things = self._current.instance.objects
        for thing in things:
            if name in (thing.name, thing.id):
                return thing
        remedy = suggest(str(name), (thing.name for thing in things if thing.name))
        raise EngineError(f"{self.name}: there is no object {name!r}; {remedy}")

    def add(self, thing: MapObject | Iterable[MapObject]) -> None:
        """Put an object on the map, or a list of them, which is much quicker than adding each."""
        for each in (things := _one_or_several(thing)):
            check_type("a map's object", each, MapObject, "MapObject(Shape.point((x, z)))")
        self._current.instance.add(things)

    def remove(self, thing: MapObject | Iterable[MapObject]) -> None:
        """Take an object, such as a door, off the map, or a list of them. One that is not there is ignored."""
        if self._active:
            self._current.instance.remove(_one_or_several(thing))

    @property
    def clips(self) -> tuple[str, ...]:
        """The names of a glTF level's clips. Any other map has none."""
        instance = self._current.instance
        return tuple(instance.clips.model.clip_names) if isinstance(instance, SceneInstance) else ()

    def play(self, clip: str, *, speed: float = 1.0, loop: bool = False) -> None:
        """Play one of a glTF level's clips from where it stands. A `speed` of 0 holds it, and one below 0 rewinds."""
        if not isinstance(instance := self._current.instance, SceneInstance):
            raise EngineError(f"{self.name}: only a glTF level has clips")
        instance.clips.play(clip, check_finite("speed", float(speed)), bool(loop))

    def watch(
        self,
        target: Target,
        on_enter: Listener = lambda _: None,
        on_leave: Listener = lambda _: None,
        *,
        classes: Iterable[str] = ("trigger", "portal"),
    ) -> Subscription:
        """Call back, with the object, on each step on which `target` has entered or left one of these classes.

        A target's path is swept, so none is missed at any speed, and each ends at its `height`.
        """
        check_several("classes", classes)
        watcher = Watcher(target, tuple(classes), self._scopes.bind(on_enter), self._scopes.bind(on_leave))
        self._watchers.add(watcher, self._scopes.current)
        return self._scoped(lambda: self._watchers.discard(watcher))

    # The ground

    def height(self, x: float, z: float) -> float:
        """Return the height of the terrain. With none, return that of the top floor there, or else 0."""
        return self.heights((x, z)).item() if self._has_floors else self._ground.height(x, z)

    def heights(self, xz: ArrayLike) -> Doubles:
        if not self._has_floors:
            return self._ground.heights(as_points(xz))
        return np.nan_to_num(self.collision(self.world).surroundings.floors(as_points(xz), 0.0, math.inf), neginf=0)

    def normal(self, x: float, z: float) -> glm.vec3:
        return glm.vec3(*self.normals((x, z))[0])

    def normals(self, xz: ArrayLike) -> Doubles:
        return self._ground.normals(as_points(xz))

    def on_ground(self, point: Iterable[float]) -> glm.vec3:
        """Return the place on the ground at a point (x, z), or under a point (x, y, z)."""
        return locate(flatten(point), self.height)

    def floor(self, x: float, z: float, radius: float = 0.0, *, below: float = math.inf) -> float:
        """Return the height of what a body stands on: the highest collider's top under `below`, or else the ground.

        Over the void it is minus infinity.
        """
        points, reach = as_points((x, z)), check_finite("radius", float(radius))
        return self.collision(self.world).surroundings.floors(points, max(reach, 0.0), below).item()

    # Collision

    def raycast(
        self,
        origin: Iterable[float],
        direction: Iterable[float],
        distance: float = 1000.0,
        *,
        radius: float = 0.0,
        camera: bool = False,
    ) -> RayHit | None:
        """Find the first ground or collider on a ray. With a `radius`, find where the centre of such a sphere stops.

        `camera` asks for the obstacles that block the camera, in place of those that block rays. Unlike
        `World.raycast`, it passes through characters and mobs.
        """
        start, heading = glm.dvec3(*origin), glm.dvec3(*direction)
        if not (0 < (length := glm.length(heading)) < math.inf and glm.length(start) < _FARTHEST and distance >= 0):
            return None
        blocks, reach = Blocks.CAMERA if camera else Blocks.RAYS, min(distance, _FARTHEST)
        return self.collision(self.world).raycast(start, heading / length, reach, radius, blocks)

    def keep_clear(self, point: Iterable[float], radius: float, *, ignore: Internal[Any] = None) -> glm.vec3:
        """Return the nearby place where a camera is `radius` from the ground and from all that blocks it."""
        place = point_in_space(point)
        if self.worlds.find(self.worlds.current_scope) is None and not self._maps:  # a 2D game needs no world
            return glm.vec3(place.x, max(place.y, radius), place.z)
        return self.collision(self.world).keep_clear(place, radius, ignore)

    # For the runtime and the other managers

    @property
    @internal
    def world(self) -> World:
        """The running scene's, filled with the map that is in force."""
        world = self.worlds.current
        if self._maps and ((wanted := self._in_force(world.scope)) is None or wanted.instance.world is not world):
            self._fill_world()
        return world

    @internal
    def collision(self, world: World) -> WorldCollision:
        if world not in self._collisions:
            collisions = self._collisions
            collisions[world] = WorldCollision(world)
            world.scope.adopt(lambda: collisions.pop(world))
        return self._collisions[world]

    def fixed_update(self, dt: float) -> None:
        self._fill_world()
        self._apply_reload()
        for loaded in self._maps:
            if (world := loaded.instance.world) is not None and self.worlds.is_running(world):
                loaded.instance.fixed_update(dt)
        self.worlds.fixed_update(dt)
        self._refresh_navigation()
        for watcher, scope in [(watcher, self._watchers.scope_of(watcher)) for watcher in self._watchers]:
            with self._scopes.using(scope):
                if self._watchers.is_running(watcher) and (active := self._active):
                    self._notify(watcher, active.instance)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        self._fill_world()
        if loaded := self._active:
            loaded.instance.submit_draws(draw)
            if loaded.instance.level.terrain is not None:
                draw.terrain(loaded.instance.level.terrain, loaded.ground_material)
            if loaded.instance.water is not None:
                draw.water(loaded.instance.water)
        self.worlds.submit_draws(draw, alpha)

    def hash_state(self, state: StateHash) -> None:
        for loaded in self._maps:
            loaded.instance.hash_state(state)
        state.add([(watcher.position, [thing.shape.bounds for thing in watcher.inside]) for watcher in self._watchers])
        self.worlds.hash_state(state)

    def shut_down(self) -> None:
        self.worlds.clear()
        self.clear()

    @property
    def _active(self) -> _Loaded | None:
        return self._in_force(self.worlds.current_scope) if self._maps else None

    def _in_force(self, scope: Scope) -> _Loaded | None:
        """The newest of a scene's map and the program's."""
        for loaded in reversed(self._maps):
            if loaded.scope is scope or loaded.scope is self._scopes.program:
                return loaded
        return None

    @property
    def _current(self) -> _Loaded:
        if (loaded := self._active) is None:
            raise EngineError("no map is loaded; call `load` or `use` first")
        return loaded

    @property
    def _level(self) -> Level | None:
        return None if (loaded := self._active) is None else loaded.instance.level

    @property
    def _ground(self) -> HeightField:
        return _FLAT_GROUND if (loaded := self._active) is None else loaded.instance.ground

    @property
    def _has_floors(self) -> bool:
        """Whether colliders, and not a terrain, are what a point (x, z) lies on."""
        if (loaded := self._active) is not None:
            return loaded.instance.level.terrain is None
        world = self.worlds.find(self.worlds.current_scope)
        return world is not None and int(np.count_nonzero(world.bodies.present)) > 1 + len(
            world.core.registry.characters
        )

    def _fill_world(self) -> None:
        """A scene's map stays in its own world. One loaded outside any scene goes wherever it is in force."""
        if (wanted := self._active) is not None and wanted.instance.world is self.worlds.current:
            return
        world = self.worlds.current if wanted else None
        for loaded in self._maps:
            if loaded.instance.world is world or loaded.scope is self._scopes.program:
                loaded.instance.leave_world()
        if wanted is not None:
            wanted.instance.fill(self.worlds.current)

    def _notify(self, watcher: Watcher, instance: LevelInstance) -> None:
        for listener, thing in watcher.changes(instance):
            if watcher in self._watchers and (loaded := self._active) and loaded.instance is instance:
                listener(thing)
        if not watcher.inside and is_gone(watcher.target):
            self._watchers.discard(watcher)

    def _build(self, make_level: Callable[[Scope], Level]) -> LevelInstance:
        asset_scope = Scope()
        try:
            return LevelInstance(make_level(asset_scope), self._scopes, self._data, asset_scope)
        except BaseException:
            asset_scope.close()
            raise

    def _install(self, loaded: _Loaded) -> None:
        for old in [old for old in self._maps if old.scope is loaded.scope]:
            old.lease.release()
        if loaded.scope is not self._scopes.program:
            self.worlds.of(loaded.scope)  # an overlay that has a map shares no world
        self._maps.append(loaded)
        loaded.lease = self._scoped(lambda: self._unload(loaded))
        self._fill_world()

    def _unload(self, loaded: _Loaded) -> None:
        self._maps.remove(loaded)
        loaded.instance.release()
        if loaded.file is not None:
            loaded.file.release()

    def _apply_reload(self) -> None:
        if (loaded := self._active) is None or (file := loaded.file) is None or file.version == loaded.version:
            return
        loaded.version = file.version
        old = instance = loaded.instance
        try:
            if isinstance(old, SceneInstance):
                old.follow_edit()
            else:
                loaded.instance = instance = self._build(file.value.textured)
                old.release()
        except EngineError as error:
            log.warning("%s", error)
            return
        self._fill_world()
        warn_of_unknown_classes(loaded.name, instance.level, self._classes)
        for watcher in self._watchers:
            if watcher.level is old:  # an edit sets off no triggers
                watcher.sample(instance)
        self._reloaded.emit()


def _one_or_several(thing: MapObject | Iterable[MapObject]) -> list[MapObject]:
    return list(thing) if isinstance(thing, Iterable) and not isinstance(thing, str) else [thing]


def _is_scene(name: str | Path) -> bool:
    return str(name).lower().endswith(MODELS)


def _reader_of(name: str | Path) -> Callable[[Source], Any]:
    """Each is imported when it is first needed."""
    if _is_scene(name):
        return content.load_model
    from engine.managers.map.map_file import read_map_file

    return read_map_file
