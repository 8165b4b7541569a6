"""Mob AI: the state machine and steering."""

from __future__ import annotations

import math

from engine.base.arrays import Doubles, Floats
from engine.managers.mob.columns import LANES, MobColumns, MobState
from engine.managers.mob.lanes import Lanes, MobBatch, StepFlags, run
from engine.managers.mob.targets import TARGET_HEIGHT
from engine.native import (
    F32,
    I32,
    U32,
    Array,
    Value,
    Variable,
    any_lane,
    each,
    kernel,
    lane_numbers,
    maximum,
    select,
    sqrt,
    when,
)
from engine.world.plane import XZ, VariableXZ

ALERT_TIME = 4.0  # seconds for which a mob pursues what it last saw, or what hurt it
WANDER_SPEED = 0.4  # of its full speed
MELEE_REACH = 1.5  # no line of sight is needed within this gap; a longer reach is a ranged attack
_GOAL_TIMEOUT = 12.0  # seconds after which an unreachable goal is abandoned
_FLOW_INTERVAL = 8  # the most steps between two readings of the flow field; a power of two
_CLOSE_RANGE = 3.0  # a gap under which it is read twice as often
_SIGHT_INTERVAL = 10
ARRIVAL_RADIUS = 0.3
_FLOOR_TOLERANCE = 1.5  # a waypoint this far above or below has not been reached
_DODGE_MARGIN = 0.35  # how far beyond its reach the target must get, during the wind-up, for a blow to miss
_MAX_FLOW_SAMPLE_SPACING = 0.41  # metres between two readings of the flow field

_IDLE, _WANDER, _CHASE, _ATTACK, _FLEE, _RETURN, _FOLLOW, _HURT, _DIE = MobState


def think(mobs: MobColumns, targets: Doubles, waypoints: Floats, step: int, dt: float) -> int:
    """Update states and velocities, and return the union of the `StepFlags`."""
    return run(_think, mobs, targets, waypoints, step, float(dt))


@kernel
def _think(block: Array, stats: Array, count: Value, targets: Array, waypoints: Array, step: Value, dt: Value) -> Value:
    batch = MobBatch(block, stats, count)
    for mobs in batch:
        machine = _StateMachine(mobs, targets, dt.to(F32))
        machine.perceive()
        machine.fight()
        machine.react(step)
        machine.roam(step)
        machine.follow(waypoints)
        machine.steer()
        machine.request_queries(step)
        mobs.flags = mobs.raised.value
    return batch.flags


class _StateMachine:
    """One step of the state machine. Each rule is a mask over the lanes."""

    def __init__(self, mobs: Lanes, targets: Array, dt: Value) -> None:
        self._mobs, self._has_target, self._dt = mobs, targets.shape[0] > 0, dt
        self._towards, self._distance, self._gap = self._choose_target(targets)
        self._needs_line_of_sight = (mobs.stat.eye_height > 0) & (self._gap > MELEE_REACH)
        self._sight_blocked: Value = self._needs_line_of_sight & (mobs.unseen != 0)
        self._not_jumping: Value = mobs.jump_left <= 0

    def _choose_target(self, targets: Array) -> tuple[XZ, Value, Value]:
        """The direction of the nearest, its distance, and the gap between the two bodies."""
        mobs, zero = self._mobs, F32[LANES](0)
        offset, distance, gap = VariableXZ(XZ(zero, zero)), Variable(zero + math.inf), Variable(zero + math.inf)
        nearest = Variable(I32[LANES](0))
        for index in each(targets.shape[0]):
            x, y, z, radius = (targets[index, column].to(F32) for column in range(4))
            own = XZ(x, z) - mobs.position
            rise = maximum(maximum(y - mobs.height - mobs.stat.body_height, mobs.height - y - TARGET_HEIGHT), 0)
            beside = own.length() - mobs.stat.radius - radius
            own_gap = select(rise > 0, sqrt(maximum(beside, 0) * beside + rise * rise), beside)
            is_nearer = own_gap < gap.value
            offset.value, gap.value = own.where(is_nearer, offset.value), select(is_nearer, own_gap, gap.value)
            distance.value = select(is_nearer, own_gap + mobs.stat.radius + radius, distance.value)
            nearest.value = select(is_nearer, index.to(I32), nearest.value)
        mobs.target = nearest.value
        return offset.value.unit(), distance.value, gap.value

    def perceive(self) -> None:
        mobs = self._mobs
        mobs.timer += self._dt
        mobs.cooldown = maximum(mobs.cooldown - self._dt, 0)
        sees = (self._distance < mobs.stat.sight) & ~self._sight_blocked
        mobs.alert = select(sees, ALERT_TIME, maximum(mobs.alert - self._dt, 0))

    def fight(self) -> None:
        mobs, duration = self._mobs, self._mobs.stat.attack_time
        attacking = mobs.are(_ATTACK)
        # The cooldown starts with the blow, which also keeps one attack from landing twice.
        blow = attacking & (mobs.timer >= 0.5 * duration) & (mobs.cooldown == 0)
        mobs.cooldown = select(blow, duration - mobs.timer + mobs.stat.cooldown + self._dt, mobs.cooldown)
        recovered = mobs.are(_HURT) & (mobs.timer >= mobs.stat.stagger)
        mobs.enter(recovered | (attacking & (mobs.timer >= duration)), _CHASE)
        mobs.flag(blow & (self._gap <= mobs.stat.reach + _DODGE_MARGIN), StepFlags.STRIKES)

    def react(self, step: Value) -> None:
        mobs, stat = self._mobs, self._mobs.stat
        aware = (mobs.alert > 0) & self._has_target
        mobs.enter(mobs.are(_IDLE, _WANDER, _FOLLOW) & aware & (stat.sight > 0), _CHASE)
        panics = mobs.are(_CHASE) & (mobs.health < stat.flee_below * stat.health)
        mobs.enter(panics, _FLEE)
        mobs.flow = mobs.flow.where(~panics)

        strayed = (stat.leash > 0) & ~_is_within(mobs.position - mobs.home, stat.leash)
        done = (mobs.are(_CHASE) & (strayed | ~aware)) | (mobs.are(_FLEE) & ~aware)
        mobs.enter(done, _RETURN)
        mobs.goal = mobs.position.where(done, mobs.goal)  # so that it asks for the way

        # A mob that never attacks checks at intervals only, to learn whether it must path around a wall.
        ready = (mobs.cooldown == 0) & ~self._sight_blocked & ((stat.attack_time > 0) | (step % _SIGHT_INTERVAL == 0))
        mobs.flag(mobs.are(_CHASE) & ready & (self._gap <= stat.reach) & self._not_jumping, StepFlags.IN_REACH)
        mobs.blocked = select(self._gap <= stat.reach, mobs.blocked, 0)

    def roam(self, step: Value) -> None:
        mobs = self._mobs
        is_there = self._is_at(mobs.home.where(mobs.are(_RETURN), mobs.goal))
        is_there &= ~(mobs.are(_RETURN) & (abs(mobs.home_height - mobs.height) > _FLOOR_TOLERANCE))
        mobs.enter(mobs.are(_WANDER, _RETURN) & (is_there | (mobs.timer > _GOAL_TIMEOUT)), _IDLE)
        mobs.flag(mobs.are(_RETURN) & self._is_at(mobs.goal) & self._not_jumping, StepFlags.NEEDS_ROUTE)
        restless = mobs.are(_IDLE) & (mobs.timer > 0.5 + 3 * mobs.quirk) & (mobs.stat.wander > 0)
        with when(any_lane(restless)):
            # `quirk` was drawn from the seeded stream, so it seeds the hash.
            offset = _random_offset(mobs.quirk.view(U32) ^ (mobs.first + lane_numbers(LANES)).to(U32), step.to(U32))
            goal = mobs.home + offset * (mobs.stat.wander / maximum(offset.length(), 1))
            mobs.goal = goal.where(restless, mobs.goal)
            mobs.enter(restless, _WANDER)
            mobs.flag(restless, StepFlags.NEEDS_PROBE)

    def follow(self, waypoints: Array) -> None:
        """Resume following the remaining waypoints whenever the mob is out of combat."""
        mobs = self._mobs
        following = mobs.real & (mobs.waypoint < mobs.waypoints_end) & mobs.are(_IDLE, _WANDER, _RETURN, _FOLLOW)
        with when(any_lane(following)):
            mobs.enter(following & ~mobs.are(_FOLLOW), _FOLLOW)
            x, y, z = (waypoints[select(following, mobs.waypoint, 0), axis] for axis in range(3))
            mobs.goal = XZ(x, z).where(following, mobs.goal)
            mobs.home = mobs.position.where(following, mobs.home)
            mobs.home_height = select(following, mobs.height, mobs.home_height)
            is_there = self._is_at(mobs.goal) & ~(abs(y - mobs.height) > _FLOOR_TOLERANCE) & self._not_jumping
            mobs.flag(following & is_there, StepFlags.NEAR_WAYPOINT)

    def steer(self) -> None:
        """Set each mob's `velocity`, and its `gaze` for when that is zero."""
        mobs, stat, towards = self._mobs, self._mobs.stat, self._towards
        heading = (mobs.goal - mobs.position).unit().where(mobs.are(_WANDER, _RETURN, _FOLLOW))
        heading = towards.where(self._is_closing(), heading)
        heading = (-towards).where(mobs.are(_FLEE), heading)
        heading = mobs.flow.where((self._is_closing() | mobs.are(_FLEE)) & mobs.flow.is_nonzero(), heading)
        mobs.velocity = heading * select(mobs.are(_WANDER), stat.speed * WANDER_SPEED, stat.speed)
        winding_up = mobs.are(_ATTACK) & (mobs.timer < 0.5 * stat.attack_time)
        mobs.gaze = towards.where(mobs.are(_CHASE) | winding_up)

    def request_queries(self, step: Value) -> None:
        """Map queries are expensive, so they run at intervals, and mobs of different sizes take turns."""
        mobs = self._mobs
        stride, turn = mobs.stat.speed * self._dt, step.to(I32) + mobs.stat.size.to(I32)
        is_due = (turn & _FLOW_INTERVAL - 1 == 0) | ((turn & _FLOW_INTERVAL // 2 - 1 == 0) & (self._gap < _CLOSE_RANGE))
        for interval in 4, 2, 1:
            is_due |= (turn & interval - 1 == 0) & (stride * (2 * interval) > _MAX_FLOW_SAMPLE_SPACING)
        mobs.flow = mobs.flow.where(~is_due)
        is_due &= (mobs.stat.speed > 0) & self._not_jumping
        mobs.flag(is_due & self._is_closing(), StepFlags.NEEDS_FLOW)
        mobs.flag(is_due & mobs.are(_FLEE), StepFlags.NEEDS_PROBE)
        with when(self._has_target & (step % _SIGHT_INTERVAL == 0)):
            in_range = self._distance < mobs.stat.sight
            mobs.unseen = (~in_range).to(mobs.unseen.type)
            deciding = (mobs.alert == 0) | (self._gap <= mobs.stat.reach + _DODGE_MARGIN)
            mobs.flag(in_range & deciding & self._needs_line_of_sight & ~mobs.are(_DIE), StepFlags.NEEDS_SIGHT_CHECK)

    def _is_closing(self) -> Value:
        reach: Value = self._mobs.stat.reach
        is_closing: Value = self._mobs.are(_CHASE) & (
            (self._gap > 0.6 * reach) | self._sight_blocked | (self._mobs.blocked != 0)
        )
        return is_closing

    def _is_at(self, goal: XZ) -> Value:
        # A whole body's width counts, since others may stand on the spot, and so does a stride, which may overshoot.
        mobs = self._mobs
        return _is_within(goal - mobs.position, maximum(ARRIVAL_RADIUS + mobs.stat.radius, mobs.stat.speed * self._dt))


def _is_within(offset: XZ, distance: Value) -> Value:
    return offset.dot(offset) <= distance * distance


def _random_offset(own: Value, step: Value) -> XZ:
    """A point from (-1, -1) to (1, 1), by hashing."""
    bits = own + step * 0x9E3779B1
    for _ in range(2):
        bits = (bits ^ bits >> 16) * 0x45D9F3B
    bits ^= bits >> 16
    return XZ((bits >> 16).to(F32) / 32768 - 1, (bits & 0xFFFF).to(F32) / 32768 - 1)
