"""Loads maps, and answers queries about their ground and objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike
from pyglm import glm

from engine.base.arguments import check_several, check_type
from engine.base.arrays import Doubles
from engine.base.errors import EngineError, log, suggest
from engine.base.internal import Internal
from engine.base.lifetime import Scope, ScopedSet, Scopes, Signal, Subscription
from engine.content.assets import Asset
from engine.managers.map.level import Level, MapObject, warn_of_unknown_classes
from engine.managers.map.navigation import NavigationQueries
from engine.managers.map.stage import Stage
from engine.managers.map.triggers import Listener, Watcher, containing
from engine.managers.targets import Target, is_gone, locate
from engine.managers.world import Worlds
from engine.world.collision import Blocks
from engine.world.hits import RayHit
from engine.world.points import Bounds, as_points, flatten
from engine.world.site import Site

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.data import DataMgr
    from engine.managers.map.map_file import MapFile
    from engine.render.draw_list import DrawList
    from engine.render.landscape import Terrain, Water
    from engine.render.material import Material

_FARTHEST = 1e7  # stands in for infinity


@dataclass(eq=False)
class _Loaded:
    """A scene's map. A reload replaces the stage and keeps the rest."""

    name: str
    scope: Scope
    stage: Stage
    file: Asset[MapFile] | None = None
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
        self._nowhere = Site.open()
        self.worlds = Worlds(scopes, data)

    # Loading

    def declare(self, *class_names: str) -> None:
        """Name the object classes that the game knows, so that loading does not warn of them."""
        self._classes.update(class_names)

    def preload(self, name: str | Path) -> None:
        """Begin to read a map in the background, so that a later `load` does not wait."""
        from engine.managers.map.map_file import read_map_file

        self._data.load(name, read_map_file, background=True)

    def load(self, name: str | Path) -> None:
        """Put a Tiled map in place of this scene's map. If that fails, the old one stays."""
        from engine.managers.map.map_file import read_map_file

        file = self._data.load(name, read_map_file)
        try:
            stage = self._build(file.value.textured)
        except BaseException:
            file.release()
            raise
        warn_of_unknown_classes(name, stage.level, self._classes)
        self._install(_Loaded(str(name), self._scopes.current, stage, file, file.version))

    def use(self, level: Level, name: str = "generated") -> None:
        """Put a map that was made in code in place of this scene's map."""
        check_type("a map made in code", level, Level, "Level.flat(20)")
        self._install(_Loaded(name, self._scopes.current, self._build(lambda _: level)))

    def on_reload(self, listener: Callable[[], Any]) -> Subscription:
        """Call `listener` after an edited map file has replaced the map's terrain, water and objects."""
        return self._scoped(self._reloaded.subscribe(self._scopes.bind(listener)).release)

    def clear(self) -> None:
        """Unload every map, release every world and forget all listeners. The declared classes stay."""
        for loaded in self._maps[::-1]:
            loaded.lease.release()
        self._watchers = ScopedSet()
        self._reloaded = Signal()
        self.worlds.clear()

    # What the map holds

    @property
    def name(self) -> str | None:
        return self._current.name if self._in_force else None

    @property
    def bounds(self) -> Bounds | None:
        """The least x and z, then the greatest."""
        return self._current.stage.level.bounds if self._in_force else None

    @property
    def properties(self) -> Mapping[str, Any]:
        return self._current.stage.level.properties if self._in_force else {}

    @property
    def terrain(self) -> Terrain:
        return self._current.stage.level.terrain

    @property
    def water(self) -> Water | None:
        """The water that is drawn. Set it to change its look."""
        return self._current.stage.water

    @water.setter
    def water(self, water: Water | None) -> None:
        self._current.stage.water = water

    @property
    def ground_material(self) -> Material | None:
        return self._current.ground_material

    @ground_material.setter
    def ground_material(self, material: Material | None) -> None:
        self._current.ground_material = material

    def objects(self, class_name: str | None = None) -> list[MapObject]:
        """Return the objects of one class, or all, in the map's order."""
        if not self._in_force:
            return []
        stage = self._current.stage
        return list(stage.objects if class_name is None else stage.by_class.get(class_name, ()))

    def objects_at(self, point: Iterable[float], class_name: str | None = None) -> list[MapObject]:
        return containing(self.objects(class_name), *flatten(point))

    def object(self, name: str | int) -> MapObject:
        """Return the first object with this name, or with this id."""
        things = self._current.stage.objects
        for thing in things:
            if name in (thing.name, thing.id):
                return thing
        remedy = suggest(str(name), (thing.name for thing in things if thing.name))
        raise EngineError(f"{self.name}: there is no object {name!r}; {remedy}")

    def add(self, thing: MapObject) -> None:
        """Put an object on the map. A solid one makes the map index its obstacles again, so add those sparingly."""
        self._current.stage.add(thing)

    def remove(self, thing: MapObject) -> None:
        """Take an object, such as a door, off the map. One that is not there is ignored."""
        if self._in_force:
            self._current.stage.remove(thing)

    def watch(
        self,
        target: Target,
        on_enter: Listener = lambda _: None,
        on_leave: Listener = lambda _: None,
        *,
        classes: Iterable[str] = ("trigger", "portal"),
    ) -> Subscription:
        """Call back, with the object, on each step on which `target` has entered or left one of these classes."""
        check_several("classes", classes)
        watcher = Watcher(target, tuple(classes), self._scopes.bind(on_enter), self._scopes.bind(on_leave))
        self._watchers.add(watcher, self._scopes.current)
        return self._scoped(lambda: self._watchers.discard(watcher))

    # The ground

    def height(self, x: float, z: float) -> float:
        return self._site.ground.height(x, z)

    def heights(self, xz: ArrayLike) -> Doubles:
        return self._site.ground.heights(as_points(xz))

    def normal(self, x: float, z: float) -> glm.vec3:
        return glm.vec3(*self.normals((x, z))[0])

    def normals(self, xz: ArrayLike) -> Doubles:
        return self._site.ground.normals(as_points(xz))

    def on_ground(self, point: Iterable[float]) -> glm.vec3:
        """Return the place on the ground at a point (x, z), or under a point (x, y, z)."""
        return locate(flatten(point), self.height)

    def floor(self, x: float, z: float, radius: float = 0.0, *, below: float = math.inf) -> float:
        """Return the height of what a body stands on: the highest obstacle's top under `below`, or else the ground."""
        ground = self.height(x, z)
        return ground + self._site.top(x, z, radius, below - ground)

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
        """Find the first ground or obstacle on a ray. With a `radius`, find where the centre of such a ball stops.

        `camera` asks for the obstacles that block the camera, in place of those that block rays.
        """
        heading = glm.dvec3(*direction)
        if not (length := math.sqrt(sum(heading * heading))):
            return None
        blocks = Blocks.CAMERA if camera else Blocks.RAYS
        return self._site.raycast(glm.dvec3(*origin), heading / length, min(distance, _FARTHEST), blocks, radius)

    def keep_clear(self, point: Iterable[float], radius: float) -> glm.vec3:
        """Return the nearby place where a camera is `radius` from the ground and from all that blocks it."""
        return self._site.keep_clear(glm.vec3(*point), radius)

    # For the runtime

    def fixed_update(self, dt: float) -> None:
        self._follow_edits()
        self.worlds.fixed_update(dt)
        for watcher in self._watchers.running():
            if not self._in_force:
                continue
            for listener, thing in watcher.changes(self._current.stage):
                if watcher in self._watchers:
                    listener(thing)
            if not watcher.inside and is_gone(watcher.target):
                self._watchers.discard(watcher)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        if self._in_force:
            self._current.stage.draw(draw, self._current.ground_material)
        self.worlds.submit_draws(draw, alpha)

    def hash_state(self, state: StateHash) -> None:
        state.add([loaded.stage.digest for loaded in self._maps])
        state.add([[thing.shape.bounds for thing in watcher.inside] for watcher in self._watchers])
        self.worlds.hash_state(state)

    @property
    def _in_force(self) -> _Loaded | None:
        for loaded in reversed(self._maps):
            if self._scopes.can_reach(loaded.scope):
                return loaded
        return None

    @property
    def _current(self) -> _Loaded:
        if (loaded := self._in_force) is None:
            raise EngineError("no map is loaded; call `load` or `use` first")
        return loaded

    @property
    def _site(self) -> Site:
        return self._nowhere if (loaded := self._in_force) is None else loaded.stage.site

    def _build(self, make_level: Callable[[Scope], Level]) -> Stage:
        holdings = Scope()
        try:
            return Stage(make_level(holdings), self._scopes, self._data, holdings)
        except BaseException:
            holdings.close()
            raise

    def _install(self, loaded: _Loaded) -> None:
        for old in [old for old in self._maps if old.scope is loaded.scope]:
            old.lease.release()
        self._maps.append(loaded)
        loaded.lease = self._scoped(lambda: self._unload(loaded))

    def _unload(self, loaded: _Loaded) -> None:
        self._maps.remove(loaded)
        loaded.stage.holdings.close()
        if loaded.file is not None:
            loaded.file.release()

    def _follow_edits(self) -> None:
        if (loaded := self._in_force) is None or (file := loaded.file) is None or file.version == loaded.version:
            return
        loaded.version = file.version
        try:
            stage = self._build(file.value.textured)
        except EngineError as error:
            log.warning("%s", error)
            return
        loaded.stage.holdings.close()
        loaded.stage = stage
        warn_of_unknown_classes(loaded.name, stage.level, self._classes)
        for watcher in self._watchers.visible():  # an edit sets off no triggers
            watcher.stage, watcher.inside = stage, watcher.around(stage)
        self._reloaded.emit()
