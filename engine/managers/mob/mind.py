"""What mobs decide to do, and which way that makes them want to go."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.managers.mob.columns import MobColumns, MobState, Rows
from engine.world.crowd import Floats, lengths, unit

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

Mask = NDArray[np.bool_]

MEMORY = 4.0  # seconds for which a mob pursues what it last saw, or what hurt it
STROLL = 0.4  # of its full speed
_PATIENCE = 12.0  # seconds after which a place that it cannot get to is given up
_SLIM = 0.6  # the radius up to which a mob fits wherever the map's grid is open
_DETOUR = 8  # how many times its sight a mob will walk to get round something
_STEPS_A_LOOK = 4  # at the flow field; in between, a mob moves far less than one of its cells
_STEPS_A_RAY = 10
_CLOSE = 1.5  # a gap across which the map is not asked, since its grid is too coarse to help
_THERE = 0.3  # metres
_DODGE = 0.35  # how far beyond its reach the target must get, during the wind-up, for a blow to miss


@dataclass(frozen=True, slots=True)
class Target:
    position: Floats
    radius: float


@dataclass(frozen=True, slots=True)
class Outcome:
    struck: Rows
    arrived: Rows


class Mind:
    """One step of thought for all mobs. Each rule is a mask over the whole crowd."""

    def __init__(self, mobs: MobColumns, target: Target | None, waypoints: Floats, dt: float) -> None:
        self._mobs, self._target, self._waypoints, self._dt = mobs, target, waypoints, dt
        self._stat = cache(mobs.stat)
        self._state, self._timer = mobs["state"], mobs["timer"]
        if target is None:
            self._to_target = np.zeros_like(mobs["position"])
            self._distance = self._gap = np.full(len(mobs), np.inf, np.float32)
        else:
            self._to_target = target.position - mobs["position"]
            self._distance = lengths(self._to_target)
            self._gap = self._distance - self._stat("radius") - np.float32(target.radius)

    def look(self, level: MapMgr, step: int) -> None:
        """Rays are dear, so they are cast now and then, by the mobs that may notice the target or attack from afar."""
        if self._target is None or step % _STEPS_A_RAY:
            return
        mobs, eyes = self._mobs, self._stat("eye_height")
        mobs["_unseen"] = self._distance >= self._stat("sight")
        deciding = (mobs["alert"] == 0) | (self._gap <= self._stat("reach") + _DODGE)
        looking = deciding & (eyes > 0) & (self._gap > _CLOSE) & ~mobs["_unseen"] & ~self._in(MobState.DIE)
        for height in np.unique(eyes[looking]):
            rows = np.flatnonzero(looking & (eyes == height))
            mobs["_unseen"][rows] = ~level.can_see(mobs["position"][rows], self._target.position, float(height))

    def decide(self, random: np.random.Generator) -> Outcome:
        mobs = self._mobs
        mobs["timer"] += self._dt
        mobs["cooldown"] = np.maximum(mobs["cooldown"] - self._dt, 0)
        sees = (self._distance < self._stat("sight")) & ~self._blind()
        mobs["alert"] = np.where(sees, MEMORY, np.maximum(mobs["alert"] - self._dt, 0))
        struck = self._fight()
        self._react()
        self._roam(random)
        return Outcome(struck, self._follow())

    def steer(self, level: MapMgr, step: int) -> None:
        """Set each mob's `velocity`, and its `gaze` for when that is zero."""
        mobs = self._mobs
        heading = np.zeros_like(mobs["position"])
        walking = self._in(MobState.WANDER) | self._in(MobState.RETURN) | self._in(MobState.FOLLOW)
        np.copyto(heading, unit(mobs["_goal"] - mobs["position"]), where=walking[:, None])

        towards, chasing = unit(self._to_target), self._in(MobState.CHASE)
        closing = chasing & ((self._gap > 0.6 * self._stat("reach")) | self._blind())
        np.copyto(heading, towards, where=closing[:, None])
        np.copyto(heading, -towards, where=self._in(MobState.FLEE)[:, None])
        far = closing & (self._gap > _CLOSE)
        if step % _STEPS_A_LOOK == 0:
            mobs["_way"] = 0
            if self._target is not None and level.bounds is not None and len(rows := np.flatnonzero(far)):
                mobs["_way"][rows] = self._way_around(level, self._target, rows)
        np.copyto(heading, mobs["_way"], where=(far & (lengths(mobs["_way"]) > 0))[:, None])

        pace = self._stat("speed") * np.where(self._in(MobState.WANDER), np.float32(STROLL), np.float32(1))
        mobs["velocity"] = heading * pace[:, None]
        winding_up = self._in(MobState.ATTACK) & (self._timer < 0.5 * self._stat("attack_time"))
        mobs["gaze"] = towards * (chasing | winding_up)[:, None]

    def _way_around(self, level: MapMgr, target: Target, rows: Rows) -> Floats:
        """Wide mobs have a flow field of their own, since they would wedge in gaps that the others slip through."""
        positions, radii = self._mobs["position"][rows], self._stat("radius")[rows]
        # Bounding the search keeps one mob that is walled in from spreading it over the whole map.
        reach = _DETOUR * max(float(self._mobs._kinds.column("sight").max()), 10.0)
        directions, wide = np.zeros_like(positions), radii > _SLIM
        for group, radius in ((~wide, 0.0), (wide, float(radii.max()))):
            if group.any():
                directions[group] = level.flow_field(target.position, reach, radius).directions(positions[group])
        return directions

    def _in(self, state: MobState) -> Mask:
        return np.asarray(self._state == state.value)

    def _blind(self) -> Mask:
        return np.asarray(self._mobs["_unseen"] & (self._stat("eye_height") > 0) & (self._gap > _CLOSE))

    def _fight(self) -> Rows:
        mobs, duration, reach = self._mobs, self._stat("attack_time"), self._stat("reach")
        attacking = self._in(MobState.ATTACK)
        # The cooldown starts with the blow, which also keeps one attack from landing twice.
        blow = attacking & (self._timer >= 0.5 * duration) & (mobs["cooldown"] == 0)
        np.copyto(mobs["cooldown"], duration - self._timer + self._stat("cooldown") + self._dt, where=blow)
        recovered = self._in(MobState.HURT) & (self._timer >= self._stat("stagger"))
        mobs.enter(recovered | (attacking & (self._timer >= duration)), MobState.CHASE)
        return np.flatnonzero(blow & (self._gap <= reach + _DODGE))

    def _react(self) -> None:
        mobs, leash = self._mobs, self._stat("leash")
        aware = (mobs["alert"] > 0) & (self._target is not None)
        calm = self._in(MobState.IDLE) | self._in(MobState.WANDER) | self._in(MobState.FOLLOW)
        mobs.enter(calm & aware & (self._stat("sight") > 0), MobState.CHASE)
        afraid = mobs["health"] < self._stat("flee_below") * self._stat("health")
        mobs.enter(self._in(MobState.CHASE) & afraid, MobState.FLEE)

        strayed = (leash > 0) & (lengths(mobs["position"] - mobs["home"]) > leash)
        done = (self._in(MobState.CHASE) & (strayed | ~aware)) | (self._in(MobState.FLEE) & ~aware)
        mobs.enter(done, MobState.RETURN)
        np.copyto(mobs["_goal"], mobs["home"], where=done[:, None])

        ready = (mobs["cooldown"] == 0) & (self._stat("attack_time") > 0) & ~self._blind()
        mobs.enter(self._in(MobState.CHASE) & ready & (self._gap <= self._stat("reach")), MobState.ATTACK)

    def _roam(self, random: np.random.Generator) -> None:
        mobs = self._mobs
        over = self._at_goal() | (self._timer > _PATIENCE)
        mobs.enter((self._in(MobState.WANDER) | self._in(MobState.RETURN)) & over, MobState.IDLE)
        rested = self._in(MobState.IDLE) & (self._timer > 0.5 + 3 * mobs["quirk"])
        if len(rows := np.flatnonzero(rested & (self._stat("wander") > 0))):
            offsets = random.random((len(rows), 2), np.float32) * 2 - 1
            offsets /= np.maximum(lengths(offsets), 1)[:, None]
            mobs["_goal"][rows] = mobs["home"][rows] + offsets * self._stat("wander")[rows, None]
            mobs.enter(rows, MobState.WANDER)

    def _follow(self) -> Rows:
        """A mob with waypoints left takes them up again whenever it is calm."""
        mobs, waypoint, end = self._mobs, self._mobs["_waypoint"], self._mobs["_waypoints_end"]
        if not len(self._waypoints):
            return np.zeros(0, np.intp)
        calm = self._in(MobState.IDLE) | self._in(MobState.WANDER) | self._in(MobState.RETURN)
        mobs.enter(calm & (waypoint < end), MobState.FOLLOW)
        rows = np.flatnonzero(self._in(MobState.FOLLOW) & (waypoint < end))
        if not len(rows):
            return rows
        mobs["_goal"][rows] = self._waypoints[waypoint[rows]]
        mobs["home"][rows] = mobs["position"][rows]
        waypoint[rows] += self._at_goal()[rows]
        arrived: Rows = rows[waypoint[rows] == end[rows]]
        mobs.enter(arrived, MobState.IDLE)
        return arrived

    def _at_goal(self) -> Mask:
        # A whole body's width counts, since others may stand on the spot, and so does a stride, which may overshoot.
        near = np.maximum(_THERE + self._stat("radius"), self._stat("speed") * np.float32(self._dt))
        return np.asarray(lengths(self._mobs["_goal"] - self._mobs["position"]) <= near)
