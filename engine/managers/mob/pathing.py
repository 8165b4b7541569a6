"""The AI's map queries: line of sight, flow fields towards the targets, and waypoint following."""

from __future__ import annotations

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.arrays import Doubles, Floats
from engine.managers.mob.ai import MELEE_REACH
from engine.managers.mob.columns import MobColumns, MobState, Rows
from engine.managers.mob.kinds import STATS
from engine.managers.mob.lanes import StepFlags
from engine.managers.mob.targets import TARGET_HEIGHT
from engine.native import F64, I64, Array, Value, clamp, each, kernel, minimum, select
from engine.world.navigation import Navigator, Profile
from engine.world.navigation.flow import NO_JUMP, Walkers
from engine.world.navigation.geometry import Role
from engine.world.navigation.graph import Graph
from engine.world.navigation.navigator import Mask, standing
from engine.world.navigation.surface import load_point
from engine.world.navigation.walls import LEAST_RADIUS
from engine.world.plane import XZ
from engine.world.points import lengths

_MAX_DETOUR_FACTOR = 8  # how many times its sight a mob will walk to get round something
_NEAR_FIELD_RANGE = 10.0  # the reach of the field that follows every move of the targets
_MAX_GOAL_DRIFT = 5.0  # how far they may walk from where the other field leads
_LOOK_AHEAD = 2.0  # of the walk to the next waypoint, which must be clear before a corner is cut
_MIN_ARRIVAL_RADIUS = 0.15
SLIMMED = 0.8
"""The share of its radius for which a mob's straight way must be clear. It slides past what is left."""


class _ChaseFields:
    """Flow fields to the targets on one graph: an exact near one, and a far one that may be slightly stale."""

    def __init__(self, navigator: Navigator, graph: Graph) -> None:
        self.graph, self._near, self._far = graph, navigator.goal_field(graph), navigator.goal_field(graph)
        self._far_version = -1

    def guide(self, walkers: Walkers, goals: Doubles, reach: float, snap: float) -> None:
        self._near.aim(goals, snap)
        if self._near.guide(walkers, _NEAR_FIELD_RANGE):
            if not self._still_leads_to(self._near.goals):
                self._far.aim(goals, snap)
                self._far_version = self.graph.version
            self._far.guide(walkers, reach)

    def _still_leads_to(self, goals: Doubles) -> bool:
        old = self._far.goals
        if self._far_version != self.graph.version or not len(old) == len(goals) == len(self._far.nodes):
            return False
        is_close = np.abs(old - goals).max() <= _MAX_GOAL_DRIFT
        return bool(is_close and self._near.costs(self._far.nodes, _MAX_GOAL_DRIFT).max() < np.inf)


class Pathing:
    def __init__(self) -> None:
        self._chases: WeakKeyDictionary[Navigator, dict[tuple[float, float], _ChaseFields]] = WeakKeyDictionary()

    def run_queries(self, mobs: MobColumns, flags: int, targets: Doubles, navigator: Navigator) -> Rows:
        """Return the rows of the mobs whose blows land."""
        if flags & StepFlags.NEEDS_FLOW and not navigator.colliders.is_open_ground:
            self._sample_flow(mobs, mobs.flagged(StepFlags.NEEDS_FLOW), targets, navigator)
        if flags & StepFlags.NEEDS_SIGHT_CHECK:
            rows = mobs.flagged(StepFlags.NEEDS_SIGHT_CHECK)
            mobs["_unseen"][rows] = ~_in_view(mobs, rows, targets, navigator, is_attack=False)
        if not flags & (StepFlags.IN_REACH | StepFlags.STRIKES):
            return np.zeros(0, np.intp)
        rows = mobs.flagged(StepFlags.IN_REACH | StepFlags.STRIKES)
        is_clear = _in_view(mobs, rows, targets, navigator, is_attack=True)
        mobs["_blocked"][rows], rows = ~is_clear, rows[is_clear]
        strikes = mobs["_flags"][rows] & StepFlags.STRIKES.value != 0
        mobs.enter(rows[~strikes & (mobs.stat_of("attack_time", rows) > 0)], MobState.ATTACK)
        return rows.compress(strikes)

    def _sample_flow(self, mobs: MobColumns, rows: Rows, targets: Doubles, navigator: Navigator) -> None:
        # Bounding the search keeps a mob at the end of a long detour from spreading it over the whole map.
        reach = _MAX_DETOUR_FACTOR * max(*mobs.kinds.column("sight").tolist(), 10.0)
        chases, goals = self._chases.setdefault(navigator, {}), navigator.queries(targets[:, :3])
        for size, batch_rows in group_by_size(mobs, rows):
            graph = navigator.graph(size[0], profile_for(navigator, size[1]))
            if size not in chases or chases[size].graph is not graph:
                chases[size] = _ChaseFields(navigator, graph)
            walkers = Walkers(graph, mobs.points(batch_rows, padded=True), navigator.snap)
            chases[size].guide(walkers, goals, reach, navigator.snap)
            _scatter(walkers.directions, batch_rows, mobs["_flow"])
            if len(graph.jumps):
                is_jumping = walkers.jumps != NO_JUMP
                begin_jumps(mobs, batch_rows[is_jumping], graph.jumps["points"][walkers.jumps[is_jumping], 3:])


def profile_for(navigator: Navigator, body_height: float) -> Profile:
    height = round(body_height, 3)
    return navigator.profile if height == navigator.profile.height else navigator.profile._replace(height=height)


def group_by_size(mobs: MobColumns, rows: Rows) -> Iterator[tuple[tuple[float, float], Rows]]:
    """Split rows by their kinds' radius and height."""
    kinds = mobs.kinds
    if len(kinds.sizes) == 1:
        yield kinds.sizes[0], rows
        return
    own = kinds.size_of.take(mobs["kind"].take(rows), mode="clip")
    for index in np.bincount(own).nonzero()[0].tolist():
        yield kinds.sizes[index], rows[own == index]


def advance_waypoints(mobs: MobColumns, waypoints: Floats, navigator: Navigator, dt: float) -> Rows:
    """Advance mobs near a waypoint to the next, once it is walkable. Return the rows of those that arrived."""
    rows = mobs.flagged(StepFlags.NEAR_WAYPOINT)
    places, points = mobs["_waypoint"][rows], mobs.points(rows)
    is_last = places + 1 == mobs["_waypoints_end"][rows]
    here, onward = waypoints[places].astype(np.float64), waypoints[places + ~is_last].astype(np.float64)
    stride = np.maximum(mobs.stat_of("speed", rows) * dt, _MIN_ARRIVAL_RADIUS)
    is_done = is_last | (lengths(*(here - points)[:, ::2].T) <= stride)
    if len(links := navigator.links):
        legs = np.hstack([here, onward])[:, None] - links[:, :6]
        is_link = ~(np.abs(legs) > 1).any(axis=2) & ~is_last[:, None]  # a waypoint with no y has NaN there
        jumping = is_link.any(axis=1)
        onward[jumping, 1] = links[is_link[jumping].argmax(axis=1), 4]
        begin_jumps(mobs, rows[jumping], navigator.floors(standing(onward[jumping])))
        is_done |= jumping
    ahead = (onward - points)[:, ::2]
    ahead = points[:, ::2] + ahead * (_LOOK_AHEAD / np.maximum(lengths(*ahead.T), _LOOK_AHEAD))[:, None]
    radii = np.maximum(mobs.stat_of("radius", rows) * np.float64(SLIMMED), LEAST_RADIUS)
    is_done |= navigator.can_walk(points, np.insert(ahead, 1, np.nan, axis=1), radii)
    mobs["_waypoint"][rows[is_done]] += 1
    mobs.enter(rows[is_last], MobState.IDLE)
    return rows.compress(is_last)


def _in_view(mobs: MobColumns, rows: Rows, targets: Doubles, navigator: Navigator, is_attack: bool) -> Mask:
    """Lines go from the eyes, or else the middle of the body, to as high on the target."""
    lines, roles = np.empty((2, len(rows), 3)), np.empty(len(rows), np.int64)
    columns = mobs["kind"], mobs["_target"], mobs["position"], mobs["height"]
    _lines_of_sight(mobs.kinds.stats, targets, rows, is_attack, lines, roles, *columns)
    return navigator.in_view(lines[0], lines[1], roles)


@kernel
def _lines_of_sight(
    stats: Array, targets: Array, rows: Array, is_attack: Value, lines: Array, roles: Array, *columns: Array
) -> None:
    kinds, nearest, positions, heights = columns
    for place in each(rows.shape[0]):
        row = rows[place]
        kind = clamp(kinds[row].to(I64), 0, stats.shape[1] - 1)
        eyes, height, reach = (
            stats[STATS.index(name), kind].to(F64) for name in ("eye_height", "body_height", "reach")
        )
        lift, (target, target_y) = select(eyes > 0, eyes, height / 2), load_point(targets, nearest[row])
        start = XZ.load(positions, row).to(F64), heights[row].to(F64) + lift
        for end, (point, y) in enumerate((start, (target, target_y + minimum(lift, TARGET_HEIGHT)))):
            lines[end, place, 0], lines[end, place, 1], lines[end, place, 2] = point.x, y, point.z
        # Melee is blocked by anything solid, such as a fence, and ranged attacks only by what is opaque.
        roles[place] = select(is_attack & (reach <= MELEE_REACH), I64(Role.SOLID.value), Role.OPAQUE.value)


@kernel
def _scatter(points: Array, rows: Array, column: Array) -> None:
    for place in each(rows.shape[0]):
        XZ.load(points, place).to(column.element).store(column, rows[place])


def begin_jumps(mobs: MobColumns, rows: Rows, ends: Doubles) -> None:
    starts = mobs.points(rows)
    seconds = np.linalg.norm(ends - starts, axis=1) / np.maximum(mobs.stat_of("speed", rows), 0.1)
    mobs["_jump_start"][rows], mobs["_jump_end"][rows] = starts, ends
    mobs["_jump_time"][rows] = mobs["_jump_left"][rows] = np.maximum(seconds, 0.1)
