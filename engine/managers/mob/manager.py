"""The mob manager: spawning, queries, damage and events."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from pyglm import glm

from engine.base.arguments import check_all_finite, check_finite, check_several, check_type
from engine.base.arrays import Doubles, Floats, Points, unit
from engine.base.errors import EngineError, log, suggest
from engine.base.lifetime import Scope, Scopes, Signal, Subscription, is_freed
from engine.content.assets import Asset
from engine.managers.manager import Manager
from engine.managers.map.level import MapObject
from engine.managers.mob import ai, motion
from engine.managers.mob.ai import ALERT_TIME
from engine.managers.mob.clips import named_clips
from engine.managers.mob.columns import Ids, MobColumns, MobState, Rows, read_only
from engine.managers.mob.contacts import MobContacts, push_bodies, touching_collider
from engine.managers.mob.drawing import MobRenderer
from engine.managers.mob.handle import Mob
from engine.managers.mob.kinds import Kinds, MobKind
from engine.managers.mob.lanes import StepFlags
from engine.managers.mob.pathing import Pathing, advance_waypoints, profile_for
from engine.managers.mob.pool import RANDOMS_A_MOB
from engine.managers.mob.population import Population
from engine.managers.mob.roaming import head_home, probe_ahead
from engine.managers.mob.sector import in_sector
from engine.managers.mob.targets import SceneTargets, Targets
from engine.managers.mob.waypoints import Waypoints
from engine.managers.world import Entity
from engine.render.arrays import finite_floats
from engine.world.navigation.navigator import standing
from engine.world.points import flatten

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.character import HitVolume
    from engine.managers.data import DataMgr
    from engine.managers.map import MapMgr
    from engine.managers.time import TimeMgr
    from engine.render.draw_list import DrawList
    from engine.world.navigation import Navigator

T = TypeVar("T")
EventName = Literal["attacked", "hurt", "died", "arrived"]
Behavior = Callable[[MobColumns, float], object]


@dataclass(frozen=True, slots=True)
class MobEvents:
    """The same thing happening to one or more mobs."""

    ids: Ids
    kinds: NDArray[np.str_]
    positions: Floats
    """[n, 3]"""
    amounts: Floats
    """The damage that each dealt or took."""
    targets: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32), kw_only=True)
    """The index, among those given to `set_targets`, of the one nearest to each: the one that it attacked."""

    def __post_init__(self) -> None:
        for array in (
            self.ids,
            self.kinds,
            self.positions,
            self.amounts,
            self.targets,
        ):  # every listener gets the same ones
            read_only(array)

    def __len__(self) -> int:
        return len(self.ids)


_NO_EVENTS = MobEvents(np.zeros(0, np.int64), np.zeros(0, str), np.zeros((0, 3), np.float32), np.zeros(0, np.float32))


class MobMgr(Manager):
    """Addresses mobs by arrays of ids. (x, z) is on the top floor there, and (x, y, z) on the floor at or under y.

    The mobs, columns, behaviours and listeners that a scene adds leave with it.
    """

    def __init__(self, scopes: Scopes, time: TimeMgr, data: DataMgr, map: MapMgr) -> None:
        super().__init__(scopes)
        self._time, self._data, self._map = time, data, map
        self._next_id = 1  # not even `clear` starts again, so that no old handle can come back to life
        self._held = Scope()
        self._kinds = Kinds()
        self._contacts = map.worlds.mobs = MobContacts(lambda: self.columns, self.get)
        self.clear()

    def clear(self) -> None:
        self._held.close()
        self._kinds.release()
        self._kinds = Kinds()
        self._population = Population(self._kinds)
        self._waypoints = Waypoints()
        self._renderer = MobRenderer()
        self._targets = SceneTargets()
        self._pathing = Pathing()
        self._contacts.clear()
        self._tables: dict[Asset[Any], int] = {}
        self._behaviors: Signal[[MobColumns, float]] = Signal()
        self._events: dict[str, Signal[[MobEvents]]] = {name: Signal() for name in get_args(EventName)}
        self._last_dt = 0.0

    def define(self, kinds: Asset[Any] | Iterable[MobKind]) -> None:
        """Add kinds, or change those with the same ids. Given `data.table(...)`, it follows the table's reloads."""
        if isinstance(kinds, Asset):
            self._tables[kinds] = kinds.version
        else:
            check_several("kinds", kinds)
        for kind in kinds.value if isinstance(kinds, Asset) else kinds:
            if not isinstance(kind, MobKind):
                raise TypeError(f"a kind of mob must be a MobKind, not {kind!r}; use it as the table's schema")
            model = self._data.model(kind.model) if kind.model else None
            if model is not None:
                for name in filter(None, named_clips(kind)):
                    model.value.clip(name)  # raises if there is none
            self._kinds.put(kind, model)

    def spawn(self, kind: str, positions: Points) -> Ids:
        """Add a mob at each position, which is also its home, and return their ids."""
        place, navigator = self._kinds.place(kind), self._map.navigator
        profile = profile_for(navigator, self._kinds.rows[place].body_height)
        points = navigator.floors(navigator.queries(_checked_points(positions)), profile)
        random, count = self._time.random("mob"), len(points)
        ids = np.arange(self._next_id, self._next_id + count, dtype=np.int64)
        self._next_id += count
        group, randoms = self._group(), random.random(RANDOMS_A_MOB * count, np.float32)
        self._population.pool_of(group).spawn(ids, place, group, points, randoms)
        self._reload_models()
        if (row := self._kinds.rows[place]).speed > 0 and row.sight > 0 and not navigator.colliders.is_open_ground:
            navigator.graph(row.radius, profile).locate(standing(points), 0)  # bake now, and not in mid-fight
        return ids

    def despawn(self, ids: ArrayLike) -> None:
        """Remove mobs at once, with no death and no event."""
        for pool in self._population.pools:
            if len(pool.columns):
                pool.remove(pool.columns.rows(ids))

    def get(self, id: int) -> Mob:
        return Mob(int(id), lambda id: None if is_freed(self) else self._population.locate(id))

    @property
    def columns(self) -> MobColumns:
        """All mobs, the dying too, but not those of a hidden scene."""
        return self._population.visible.columns

    def living(self, kind: str | None = None) -> Ids:
        mobs = self.columns
        return mobs["id"].compress((mobs["state"] != MobState.DIE.value) & (True if kind is None else mobs.are(kind)))

    def set_target(self, position: Iterable[float] | None, radius: float = 0.4) -> None:
        """Say what mobs chase and attack, and how wide it is. Call it again whenever that moves."""
        self.set_targets([] if position is None else [list(position)], radius)

    def set_targets(self, positions: Points, radius: ArrayLike = 0.4) -> None:
        """Like `set_target` for several, with one radius or one each. Each mob goes for the nearest."""
        points, radii = _checked_points(positions), finite_floats(np.array(radius, np.float32, ndmin=1), "radius")
        if radii.shape not in ((1,), (len(points),)):
            raise ValueError(f"expected one radius or one for each of {len(points)} targets, not {len(radii)}")
        if (scope := self._scopes.current) not in self._targets:
            self._hold(partial(self._targets.forget, scope))
        self._targets.set(scope, Targets(points, radii))

    def follow(self, ids: ArrayLike, waypoints: Points) -> None:
        """Send mobs along a path, such as one from `map.route`. They leave it to fight, and then come back."""
        mobs, all_columns = self.columns, [pool.columns for pool in self._population.pools]
        self._waypoints.assign(mobs, mobs.rows(ids), _checked_points(waypoints), all_columns)

    def within(
        self, center: Iterable[float], radius: float, *, direction: Iterable[float] | None = None, arc: float = math.tau
    ) -> Ids:
        """The living mobs that touch a circle on one floor, nearest first. `arc` radians limit it to a sector."""
        check_all_finite(radius=radius, arc=arc)
        mobs = self.columns
        heading, cosine = (
            ((0.0, 0.0), -1.0) if direction is None or arc >= math.tau else (flatten(direction), math.cos(arc / 2))
        )
        rows = in_sector(mobs, flatten(center := list(center)), radius, heading, cosine)
        if len(rows) and not (navigator := self._map.navigator).colliders.is_open_ground:
            rows = rows[navigator.on_same_floor(navigator.queries(center), mobs.points(rows))]
        return mobs["id"].take(rows)

    def inside(self, volume: Entity | MapObject) -> Ids:
        """The living mobs that touch an entity's collider, such as a trigger's, or an object of the map."""
        mobs = self.columns
        if not isinstance(volume, MapObject):
            check_type("what mobs are inside", volume, Entity, 'world.find("trap")')
            return mobs["id"].take(touching_collider(mobs, volume.world.bodies, volume.hierarchy_row))
        is_near = volume.shape.distances(mobs["position"]) <= mobs.stat("radius")
        rows = np.flatnonzero(is_near & (mobs["state"] != MobState.DIE.value))
        base = self._map.heights(mobs["position"][rows]) if volume.elevation is None else volume.elevation
        rise = mobs["height"][rows] - base
        return mobs["id"].take(rows.compress((rise <= volume.height) & (rise >= -mobs.stat_of("body_height", rows))))

    def struck_by(self, volume: HitVolume) -> Ids:
        """The living mobs that a character's hitbox touches for the first time. Ask each step while it is `active`."""
        mobs = self.columns
        rows = in_sector(mobs, flatten(volume.center), volume.reach, (0.0, 0.0), -1.0)
        radii, heights, points = mobs.stat_of("radius", rows), mobs.stat_of("body_height", rows), mobs.points(rows)
        points[:, 1] += heights / 2
        bodies = zip(map(glm.vec3, points.tolist()), radii.tolist(), heights.tolist(), strict=True)
        ids: Ids = mobs["id"][rows[np.array([volume.touches(*body) for body in bodies], bool)]]
        return ids[volume.fresh(ids)]

    def damage(
        self, ids: ArrayLike, amount: ArrayLike, *, source: Points | None = None, knock_back: float = 0.0
    ) -> None:
        """Wound mobs, by one amount or one each, and throw them away from `source` at `knock_back` metres a second."""
        check_finite("knock_back", knock_back)
        mobs, origin = self.columns, None if source is None else flatten(_checked_points(source)[0])
        rows, found = mobs.find(ids)
        amounts = np.full(found.shape, amount, np.float32)[found]
        if not (np.isfinite(amounts) & (amounts >= 0)).all():
            raise ValueError("damage must be a finite number from 0 up; to heal, change the health column")
        living = mobs["state"][rows] != MobState.DIE.value
        totals, rows = np.bincount(rows[living], amounts[living]), np.bincount(rows[living]).nonzero()[0]
        amounts = totals[rows].astype(np.float32)  # an id may be given several times
        mobs["health"][rows] -= amounts
        mobs["flash"][rows], mobs["alert"][rows] = 1, ALERT_TIME
        if origin is not None:
            away = unit(mobs["position"][rows] - np.array(origin, np.float32))
            mobs["shove"][rows] += away * (knock_back / mobs.stat_of("mass", rows)[:, None])
        mobs.enter(rows[mobs.stat_of("stagger", rows) > 0], MobState.HURT)
        hurt = _events(mobs, rows, amounts)
        self._emit(hurt=hurt, died=_kill_at_zero_health(mobs))

    def on(self, event: EventName, listener: Callable[[MobEvents], object]) -> Subscription:
        """Subscribe to batches of the mobs that hit the target, were hurt, died, or reached the end of their path."""
        if event not in self._events:
            raise EngineError(f"mobs have no event {event!r}; {suggest(event, self._events)}")
        return self._hold(self._events[event].subscribe(self._scopes.bind_visible(listener)).release)

    def add_column(self, name: str, default: ArrayLike = 0.0, dtype: DTypeLike | None = None) -> Subscription:
        """Give every mob, now and to come, a value of the game's own: a number, or an array like `default`."""
        self._population.add_column(name, default, dtype)
        return self._hold(lambda: self._population.remove_column(name))

    def add_behavior(self, behavior: Behavior) -> Subscription:
        """Call `behavior(columns, dt)` on each step, between the choice of each `velocity` and the move."""
        return self._hold(self._behaviors.subscribe(self._scopes.bind_running(behavior)).release)

    def _hold(self, undo: Callable[[], object]) -> Subscription:
        """Like `_scoped`, and `clear` undoes it too."""
        return self._scoped(self._held.adopt(undo).release)

    def _group(self) -> int:
        """The number that marks the running scene's mobs."""
        if (known := self._population.group_of(self._scopes.current)) is not None:
            return known
        group = self._population.add_group(self._scopes.current)
        self._hold(lambda: self._population.remove_group(group))
        return group

    def fixed_update(self, dt: float) -> None:
        self._reload_tables()
        self._reload_models()
        self._last_dt = dt
        if not len(self.columns):
            return
        world, navigator = self._map.world, self._map.navigator
        targets = self._targets.current.placed(navigator)
        events = self._on_active_mobs(self._think, targets, navigator, dt)
        self._behaviors.emit(self.columns, dt)
        flags = self._on_active_mobs(motion.move, targets, navigator, dt)
        if world.bodies.needs_simulation:
            self._on_active_mobs(push_bodies, world)
        if flags & StepFlags.DYING:
            mobs = self.columns
            events["died"] = _kill_at_zero_health(mobs)
            expired = (mobs["state"] == MobState.DIE.value) & (mobs["timer"] >= mobs.stat("corpse_time"))
            self._population.visible.remove(expired.nonzero()[0])
        self._emit(**events)
        self._contacts.notify_triggers(world)

    def _on_active_mobs(self, work: Callable[..., T], *arguments: object) -> T:
        rows = self._population.running_rows()
        if rows is None:
            return work(self.columns, *arguments)
        part = self.columns.take(rows)
        result = work(part, *arguments)
        self.columns.put(rows, part)
        return result

    def _think(self, mobs: MobColumns, targets: Doubles, navigator: Navigator, dt: float) -> dict[str, MobEvents]:
        waypoints, events = self._waypoints.points, {}
        flags = ai.think(mobs, targets, waypoints, self._time.steps, dt)
        if len(rows := self._pathing.run_queries(mobs, flags, targets, navigator)):
            events["attacked"] = _events(mobs, rows, mobs.stat_of("damage", rows))
        if flags & StepFlags.NEEDS_PROBE and not navigator.colliders.is_open_ground:
            probe_ahead(mobs, targets, navigator)
        if flags & StepFlags.NEEDS_ROUTE:
            head_home(mobs, navigator, dt)
        if flags & StepFlags.NEAR_WAYPOINT:
            events["arrived"] = _events(mobs, advance_waypoints(mobs, waypoints, navigator, dt))
        return events

    def _emit(self, **batches: MobEvents) -> None:
        """Listeners may spawn, wound and remove mobs, so this comes last, once no rows are in use."""
        for name, batch in batches.items():
            if len(batch):
                self._events[name].emit(batch)

    def _reload_tables(self) -> None:
        for table, version in list(self._tables.items()):
            if not table.alive:
                del self._tables[table]
            elif table.version != version:
                try:
                    self.define(table)
                except EngineError as error:
                    log.warning("%s", error)

    def _reload_models(self) -> None:
        """A kind's model leaves with the scene that defined it, though another scene may have mobs of that kind."""
        for place, model in enumerate(self._kinds.models):
            if model is not None and not model.alive:
                for group in self.columns["_group"][self.columns["kind"] == place][:1].tolist():
                    with self._scopes.using(self._population.groups.scope_of(group)):
                        self.define([self._kinds.rows[place]])

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        if len(mobs := self.columns):
            is_running = any(self._population.groups.running())
            self._renderer.submit(mobs, draw, alpha if is_running else 1.0, self._last_dt)

    def hash_state(self, state: StateHash) -> None:
        state.add(self._next_id, list(self._targets.current), self._waypoints.points, self.columns.hashed_state())
        state.add(self._population.pools[1].columns.hashed_state())
        state.add(self._kinds.rows)


def _checked_points(points: Points) -> Floats:
    """Return one or many (x, z) as `[n, 2]`, or (x, y, z) as `[n, 3]`."""
    try:
        array = np.array(points, np.float32, ndmin=2)
    except (TypeError, ValueError):
        raise TypeError(f"expected the numbers (x, z) or (x, y, z), not {reprlib.repr(points)}") from None
    if not array.size:
        return array.reshape(0, 3)
    if array.ndim != 2 or array.shape[1] not in (2, 3) or not math.isfinite(sum(array.ravel().tolist())):
        raise ValueError(f"expected finite (x, z) or (x, y, z) points, not {reprlib.repr(points)}")
    return array


def _events(mobs: MobColumns, rows: Rows, amounts: Floats | None = None) -> MobEvents:
    if not len(rows):
        return _NO_EVENTS
    kinds, positions = mobs.kinds.column("id")[mobs["kind"][rows]], mobs.points(rows).astype(np.float32)
    amounts = np.zeros(len(rows), np.float32) if amounts is None else amounts
    return MobEvents(mobs["id"][rows], kinds, positions, amounts, targets=mobs["_target"][rows])


def _kill_at_zero_health(mobs: MobColumns) -> MobEvents:
    rows = np.flatnonzero((mobs["health"] <= 0) & (mobs["state"] != MobState.DIE.value))
    mobs.enter(rows, MobState.DIE)
    mobs["health"][rows] = 0
    return _events(mobs, rows)
