"""Mob AI: the state machine and steering."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.base.arrays import Floats
from engine.managers.mob.columns import LANES, MobColumns, MobState
from engine.managers.mob.kinds import MobKind
from engine.managers.mob.lanes import Lanes, MobBatch, StepFlags, run
from engine.native import F32, U32, Array, Value, any_lane, kernel, lane_numbers, maximum, select, when
from engine.world.plane import XZ

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

ALERT_TIME = 4.0  # seconds for which a mob pursues what it last saw, or what hurt it
WANDER_SPEED = 0.4  # of its full speed
_GOAL_TIMEOUT = 12.0  # seconds after which a place that it cannot get to is given up
_SLIM = 0.6  # the radius up to which a mob fits wherever the map's grid is open
_DETOUR = 8  # how many times its sight a mob will walk to get round something
_FLOW_INTERVAL = 4  # between two readings of the flow field, in which a mob moves far less than one of its cells
_SIGHT_INTERVAL = 10
_CLOSE = 1.5  # a gap across which the map is not asked, since its grid is too coarse to help
_ARRIVAL_RADIUS = 0.3  # metres
_DODGE = 0.35  # how far beyond its reach the target must get, during the wind-up, for a blow to miss

_IDLE, _WANDER, _CHASE, _ATTACK, _FLEE, _RETURN, _FOLLOW, _HURT, _DIE = MobState


class Target(NamedTuple):
    x: float
    z: float
    radius: float


def think(mobs: MobColumns, target: Target | None, waypoints: Floats, level: MapMgr, step: int, dt: float) -> int:
    """Update states and velocities, and return the union of the `StepFlags`. Map queries serve the following steps."""
    flags = run(_think, mobs, waypoints, step, float(dt), target is not None, *(target or (0.0, 0.0, 0.0)))
    if target and flags & StepFlags.NEEDS_SIGHT_CHECK:
        _cast_rays(mobs, target, level)
    if target and flags & StepFlags.NEEDS_FLOW and level.bounds is not None:
        _sample_flow(mobs, target, level)
    return flags


def prepare_navigation(kind: MobKind, level: MapMgr) -> None:
    """Have the map work out now where such a mob can walk, rather than in the middle of a fight."""
    if kind.speed > 0 and kind.sight > 0:
        level.flow_field((0, 0), reach=0, radius=float(_navigation_radii(np.float32(kind.radius))))


def _cast_rays(mobs: MobColumns, target: Target, level: MapMgr) -> None:
    rows = mobs.flagged(StepFlags.NEEDS_SIGHT_CHECK)
    eyes = mobs.stat("eye_height").take(rows)
    for height in set(eyes.tolist()):
        alike = rows[eyes == height]
        mobs["_unseen"][alike] = ~level.can_see(mobs["position"][alike], target[:2], eye_height=height)


def _sample_flow(mobs: MobColumns, target: Target, level: MapMgr) -> None:
    kinds, rows = mobs.kinds, mobs.flagged(StepFlags.NEEDS_FLOW)
    # Bounding the search keeps a mob at the end of a long detour from spreading it over the whole map.
    reach = _DETOUR * max(*kinds.column("sight").tolist(), 10.0)
    radii = _navigation_radii(kinds.column("radius"))
    own_radii = radii.take(mobs["kind"].take(rows))
    for radius in set(radii.tolist()):
        if len(alike := rows[own_radii == radius]):
            points = mobs["position"].T.take(alike, axis=1).T
            mobs["_flow"][alike] = level.flow_field(target[:2], reach=reach, radius=radius).directions(points)


def _navigation_radii(radii: Floats | np.float32) -> Floats:
    """Wide mobs have flow fields of their own, since they would wedge in gaps that the others slip through."""
    return np.asarray(radii * (radii > _SLIM))


@kernel
def _think(
    block: Array,
    stats: Array,
    count: Value,
    waypoints: Array,
    step: Value,
    dt: Value,
    has_target: Value,
    *target: Value,
) -> Value:
    x, z, radius = (number.to(F32) for number in target)
    batch = MobBatch(block, stats, count)
    for mobs in batch:
        machine = _StateMachine(mobs, has_target, XZ(x, z), radius, dt.to(F32))
        machine.notice()
        machine.fight()
        machine.react()
        machine.roam(step)
        machine.follow(waypoints)
        machine.steer()
        machine.request_queries(step)
        mobs.flags = mobs.raised.value
    return batch.flags


class _StateMachine:
    """One step of the state machine. Each rule is a mask over the lanes."""

    def __init__(self, mobs: Lanes, has_target: Value, target: XZ, radius: Value, dt: Value) -> None:
        self._mobs, self._has_target, self._dt = mobs, has_target, dt
        to_target = (target - mobs.position).where(has_target)
        self._towards = to_target.unit()
        self._distance = select(has_target, to_target.length(), math.inf)
        self._gap: Value = self._distance - mobs.stat.radius - radius
        self._needs_eyes = (mobs.stat.eye_height > 0) & (self._gap > _CLOSE)
        self._blind: Value = self._needs_eyes & (mobs.unseen != 0)

    def notice(self) -> None:
        mobs = self._mobs
        mobs.timer += self._dt
        mobs.cooldown = maximum(mobs.cooldown - self._dt, 0)
        sees = (self._distance < mobs.stat.sight) & ~self._blind
        mobs.alert = select(sees, ALERT_TIME, maximum(mobs.alert - self._dt, 0))

    def fight(self) -> None:
        mobs, duration = self._mobs, self._mobs.stat.attack_time
        attacking = mobs.are(_ATTACK)
        # The cooldown starts with the blow, which also keeps one attack from landing twice.
        blow = attacking & (mobs.timer >= 0.5 * duration) & (mobs.cooldown == 0)
        mobs.cooldown = select(blow, duration - mobs.timer + mobs.stat.cooldown + self._dt, mobs.cooldown)
        recovered = mobs.are(_HURT) & (mobs.timer >= mobs.stat.stagger)
        mobs.enter(recovered | (attacking & (mobs.timer >= duration)), _CHASE)
        mobs.flag(blow & (self._gap <= mobs.stat.reach + _DODGE), StepFlags.STRUCK)

    def react(self) -> None:
        mobs, stat = self._mobs, self._mobs.stat
        aware = (mobs.alert > 0) & self._has_target
        mobs.enter(mobs.are(_IDLE, _WANDER, _FOLLOW) & aware & (stat.sight > 0), _CHASE)
        mobs.enter(mobs.are(_CHASE) & (mobs.health < stat.flee_below * stat.health), _FLEE)

        strayed = (stat.leash > 0) & ~_is_within(mobs.position - mobs.home, stat.leash)
        done = (mobs.are(_CHASE) & (strayed | ~aware)) | (mobs.are(_FLEE) & ~aware)
        mobs.enter(done, _RETURN)
        mobs.goal = mobs.home.where(done, mobs.goal)

        ready = (mobs.cooldown == 0) & (stat.attack_time > 0) & ~self._blind
        mobs.enter(mobs.are(_CHASE) & ready & (self._gap <= stat.reach), _ATTACK)

    def roam(self, step: Value) -> None:
        mobs = self._mobs
        mobs.enter(mobs.are(_WANDER, _RETURN) & (self._at_goal() | (mobs.timer > _GOAL_TIMEOUT)), _IDLE)
        restless = mobs.are(_IDLE) & (mobs.timer > 0.5 + 3 * mobs.quirk) & (mobs.stat.wander > 0)
        with when(any_lane(restless)):
            # The seed is in the quirk.
            offset = _random_offset(mobs.quirk.view(U32) ^ (mobs.first + lane_numbers(LANES)).to(U32), step.to(U32))
            goal = mobs.home + offset * (mobs.stat.wander / maximum(offset.length(), 1))
            mobs.goal = goal.where(restless, mobs.goal)
            mobs.enter(restless, _WANDER)

    def follow(self, waypoints: Array) -> None:
        """A mob with waypoints left takes them up again whenever it is calm."""
        mobs = self._mobs
        following = mobs.real & (mobs.waypoint < mobs.waypoints_end) & mobs.are(_IDLE, _WANDER, _RETURN, _FOLLOW)
        with when(any_lane(following)):
            mobs.enter(following & ~mobs.are(_FOLLOW), _FOLLOW)
            mobs.goal = XZ.load(waypoints, select(following, mobs.waypoint, 0)).where(following, mobs.goal)
            mobs.home = mobs.position.where(following, mobs.home)
            mobs.waypoint = select(following & self._at_goal(), mobs.waypoint + 1, mobs.waypoint)
            arrived = following & (mobs.waypoint == mobs.waypoints_end)
            mobs.enter(arrived, _IDLE)
            mobs.flag(arrived, StepFlags.ARRIVED)

    def steer(self) -> None:
        """Set each mob's `velocity`, and its `gaze` for when that is zero."""
        mobs, stat, towards = self._mobs, self._mobs.stat, self._towards
        heading = (mobs.goal - mobs.position).unit().where(mobs.are(_WANDER, _RETURN, _FOLLOW))
        heading = towards.where(self._is_closing(), heading)
        heading = mobs.flow.where(self._is_far() & mobs.flow.is_nonzero(), heading)
        heading = (-towards).where(mobs.are(_FLEE), heading)
        mobs.velocity = heading * select(mobs.are(_WANDER), stat.speed * WANDER_SPEED, stat.speed)
        winding_up = mobs.are(_ATTACK) & (mobs.timer < 0.5 * stat.attack_time)
        mobs.gaze = towards.where(mobs.are(_CHASE) | winding_up)

    def request_queries(self, step: Value) -> None:
        """Map queries are expensive, so they run at intervals."""
        mobs = self._mobs
        with when(step % _FLOW_INTERVAL == 0):
            mobs.flow = XZ(F32(0), F32(0))
            mobs.flag(self._is_far() & (mobs.stat.speed > 0), StepFlags.NEEDS_FLOW)
        with when(self._has_target & (step % _SIGHT_INTERVAL == 0)):
            in_range = self._distance < mobs.stat.sight
            mobs.unseen = (~in_range).to(mobs.unseen.type)
            deciding = (mobs.alert == 0) | (self._gap <= mobs.stat.reach + _DODGE)
            mobs.flag(in_range & deciding & self._needs_eyes & ~mobs.are(_DIE), StepFlags.NEEDS_SIGHT_CHECK)

    def _is_closing(self) -> Value:
        reach: Value = self._mobs.stat.reach
        return self._mobs.are(_CHASE) & ((self._gap > 0.6 * reach) | self._blind)

    def _is_far(self) -> Value:
        return self._is_closing() & (self._gap > _CLOSE)

    def _at_goal(self) -> Value:
        # A whole body's width counts, since others may stand on the spot, and so does a stride, which may overshoot.
        mobs = self._mobs
        return _is_within(
            mobs.goal - mobs.position, maximum(_ARRIVAL_RADIUS + mobs.stat.radius, mobs.stat.speed * self._dt)
        )


def _is_within(offset: XZ, distance: Value) -> Value:
    return offset.dot(offset) <= distance * distance


def _random_offset(own: Value, step: Value) -> XZ:
    """A point from (-1, -1) to (1, 1), by hashing."""
    bits = own + step * 0x9E3779B1
    for _ in range(2):
        bits = (bits ^ bits >> 16) * 0x45D9F3B
    bits ^= bits >> 16
    return XZ((bits >> 16).to(F32) / 32768 - 1, (bits & 0xFFFF).to(F32) / 32768 - 1)
