"""Keeps mobs that wander, flee or go home to ways that the navigation surface allows."""

from __future__ import annotations

import math

import numpy as np

from engine.base.arrays import Doubles, unit
from engine.managers.mob.ai import ARRIVAL_RADIUS
from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.lanes import StepFlags
from engine.managers.mob.pathing import SLIMMED, begin_jumps, group_by_size, profile_for
from engine.native import F64, Array, Value, Variable, break_if, each, kernel, minimum, otherwise, when
from engine.world.navigation import Navigator
from engine.world.navigation.collision import walk_towards
from engine.world.navigation.surface import NativeSurface, load_point
from engine.world.navigation.walls import LEAST_RADIUS
from engine.world.plane import XZ, VariableXZ

_FLIGHT_PROBE = 4.0  # metres
_FLIGHT_TURNS = 6  # to each side, of 22.5 degrees each
_TURN_COSINE, _TURN_SINE = math.sqrt(2 + math.sqrt(2)) / 2, math.sqrt(2 - math.sqrt(2)) / 2
_LONGEST_STROLL, _LONGEST_WAY_HOME = 32.0, 200.0  # metres; every tile on the way must be baked
_ROUTES_A_STEP = 2  # the rest wait, so that a horde that loses its target makes no spike


def probe_ahead(mobs: MobColumns, targets: Doubles, navigator: Navigator) -> None:
    """End each new stroll before the first wall or ledge, and turn each flight to where the way is open."""
    for (radius, height), rows in group_by_size(mobs, mobs.flagged(StepFlags.NEEDS_PROBE)):
        surface, found = navigator.surface(profile_for(navigator, height)), np.empty((len(rows), 2), np.float32)
        columns = mobs["state"], mobs["_goal"], mobs["_target"]
        surface.run(_probe, rows, mobs.points(rows), _slimmed(radius), targets, found, *columns)
        is_fleeing = mobs["state"][rows] == MobState.FLEE.value
        mobs["_flow"][rows[is_fleeing]], mobs["_goal"][rows[~is_fleeing]] = found[is_fleeing], found[~is_fleeing]


def head_home(mobs: MobColumns, navigator: Navigator, dt: float) -> None:
    """Give each that asks its home for a goal if the way there is straight, and else the next corner of a route."""
    budget = _ROUTES_A_STEP
    for (radius, height), asking in group_by_size(mobs, mobs.flagged(StepFlags.NEEDS_ROUTE)):
        offsets = mobs["home"][asking] - mobs["position"][asking]
        # Until its turn comes it heads straight for home, by a goal so near that it goes on asking.
        mobs["_goal"][asking] = mobs["position"][asking] + unit(offsets) * (ARRIVAL_RADIUS / 2)
        rows = asking[np.abs(offsets).max(axis=1) < _LONGEST_WAY_HOME]
        profile, points = profile_for(navigator, height), mobs.points(rows)
        given = np.insert(mobs["home"][rows], 1, mobs["_home_height"][rows], axis=1)
        homes = navigator.floors(navigator.queries(given), profile)
        is_straight = navigator.can_walk(points, homes, np.array([_slimmed(radius)]), profile)
        mobs["_goal"][rows[is_straight]], mobs["_home_height"][rows] = homes[is_straight, ::2], homes[:, 1]
        blocked = np.flatnonzero(~is_straight)[:budget].tolist()
        budget -= len(blocked)
        for place in blocked:
            _take_corner(mobs, int(rows[place]), homes[place], navigator, dt)


def _take_corner(mobs: MobColumns, row: int, home: Doubles, navigator: Navigator, dt: float) -> None:
    kind, start = mobs.kinds.rows[mobs["kind"][row]], mobs.points(np.array([row]))
    profile, radii = profile_for(navigator, kind.body_height), np.array([_slimmed(kind.radius)])
    if (route := navigator.route(navigator.queries(start), navigator.queries(home), kind.radius, profile)) is None:
        mobs.enter(np.array([row]), MobState.IDLE)
        return
    corners, reached, index = route.corners, max(ARRIVAL_RADIUS + kind.radius, kind.speed * dt), 1
    while index + 1 < len(corners) and not route.is_jump[index] and math.dist(start[0], corners[index]) <= reached:
        if not (route.is_jump[index + 1] or navigator.can_walk(start, corners[index + 1, None], radii, profile)[0]):
            break
        index += 1
    if route.is_jump[index]:
        begin_jumps(mobs, np.array([row]), corners[index, None])
    elif index + 1 == len(corners) and math.dist(start[0], corners[index]) <= reached:  # as near as it can get
        mobs.enter(np.array([row]), MobState.IDLE)
    elif math.dist(start[0], corners[index]) > reached:
        mobs["timer"][row] = 0  # the time limit is for one leg
    mobs["_goal"][row] = corners[index, ::2]


def _slimmed(radius: float) -> float:
    return max(radius, LEAST_RADIUS) * SLIMMED


@kernel
def _probe(
    surface: NativeSurface, rows: Array, points: Array, radius: Value, targets: Array, found: Array, *columns: Array
) -> None:
    """Write a direction for each that flees, and a goal for each that wanders."""
    states, goals, nearest = columns
    for place in each(rows.shape[0]):
        row, (start, y) = rows[place], load_point(points, place)
        with when(states[row] == MobState.FLEE.value):
            threat, _ = load_point(targets, nearest[row])
            _way_of_flight(surface, start, y, radius, threat).to(found.element).store(found, place)
        with otherwise():
            stroll = XZ.load(goals, row).to(F64) - start
            stroll *= minimum(_LONGEST_STROLL / stroll.length(), 1)
            share, _ = walk_towards(surface, start, y, start + stroll, radius)
            (start + stroll * share).to(found.element).store(found, place)


def _way_of_flight(surface: NativeSurface, start: XZ, y: Value, radius: Value, threat: XZ) -> XZ:
    """Of a fan of straight ways, the one that ends furthest from the threat. One that is cornered breaks out."""
    away = (start - threat).unit()
    best, most, turn = VariableXZ(away), Variable(F64(0)), VariableXZ(XZ(F64(1), F64(0)))
    for _ in each(_FLIGHT_TURNS + 1):
        cosine, sine = turn.value.x, turn.value.z
        for side in each(-1, 2, 2):
            heading = away * cosine + XZ(-away.z, away.x) * (sine * side.to(F64))
            share, _ = walk_towards(surface, start, y, start + heading * _FLIGHT_PROBE, radius)
            distance = (start + heading * (_FLIGHT_PROBE * share) - threat).length()
            with when((share > 0) & (distance > most.value)):
                best.value, most.value = heading, distance
        open_end = start + (away * cosine + XZ(-away.z, away.x) * sine) * _FLIGHT_PROBE
        break_if(most.value >= (open_end - threat).length() - 1e-6)  # no wider turn can do better
        turn.value = XZ(cosine * _TURN_COSINE - sine * _TURN_SINE, sine * _TURN_COSINE + cosine * _TURN_SINE)
    return best.value
