"""What sets the kinds of foe apart. The engine makes all of them chase and strike, which is all that a swarmer does.

Each rule is a mask over the whole crowd, so five hundred cost little more than five.
"""

import numpy as np

from engine import MobColumns, MobMgr, MobState
from game.rules.vectors import Array, dots, lengths, unit

CROUCH_TIME, DASH_TIME = 0.8, 0.6
_AIM_TIME = 0.5  # for the rest of its crouch a charger is committed, and a side-step is safe
_CHARGE_RANGE = (3.5, 7.5)
_MOST_CHARGING = 3  # more could not be watched
_ARCHERS_ROOM = 6.0
_SHIELD_TURN = 0.12  # slow enough for the hero to run round it


def add_columns(mob: MobMgr) -> None:
    mob.add_column("hunts", False)
    mob.add_column("charge", 0.0, np.float32)  # the seconds that are left of its crouch and dash
    mob.add_column("charge_way", (0.0, 0.0), np.float32)


def arrive(mobs: MobColumns, dt: float) -> None:
    """The summoned grow out of the ground, and hunters never lose the scent."""
    mobs["scale"] = np.minimum(mobs["scale"] + 2 * dt, 1)
    mobs["alert"][mobs["hunts"]] = 1


def charge(mobs: MobColumns, to_hero: Array, dt: float) -> Array:
    """A charger crouches and reddens, and then dashes in a straight line. Return a mask of those that are dashing."""
    left, way, speed = mobs["charge"], mobs["charge_way"], mobs.stat("charge_speed")
    chasing, distances = mobs["state"] == MobState.CHASE, lengths(to_hero)
    left[:] = np.maximum(left - dt, 0) * chasing  # so a wound breaks it off

    in_range = (distances > _CHARGE_RANGE[0]) & (distances < _CHARGE_RANGE[1])
    eager = np.flatnonzero((speed > 0) & chasing & in_range & (mobs["cooldown"] == 0))
    starting = eager[: max(_MOST_CHARGING - np.count_nonzero(left), 0)]
    left[starting] = CROUCH_TIME + DASH_TIME
    mobs["tint"][:, 1:3] = np.where(left > 0, 0.4, 1)[:, None]
    if not left.any():
        return np.zeros(len(mobs), bool)

    mobs["cooldown"][starting] = left[starting] + mobs.stat("cooldown")[starting]
    aiming, crouching = left > CROUCH_TIME + DASH_TIME - _AIM_TIME, left > DASH_TIME
    dashing = (left > 0) & ~crouching
    way[aiming] = unit(to_hero[aiming])
    mobs["gaze"][crouching], mobs["velocity"][crouching] = way[crouching], 0
    mobs["velocity"][dashing] = way[dashing] * speed[dashing, None]
    return np.asarray(dashing)


def keep_distance(mobs: MobColumns, to_hero: Array) -> None:
    """An archer backs away between shots."""
    crowded = (mobs.stat("arrow_speed") > 0) & (mobs["state"] == MobState.CHASE) & (lengths(to_hero) < _ARCHERS_ROOM)
    if crowded.any():
        mobs["velocity"][crowded] = -unit(to_hero[crowded]) * mobs.stat("speed")[crowded, None]


def turn_slowly(mobs: MobColumns, to_hero: Array) -> None:
    """A shield is heavy."""
    rows = np.flatnonzero((mobs.stat("shield") > 0) & (lengths(to_hero) < 4))
    if not len(rows):
        return
    for column in ("velocity", "gaze"):
        wanted = mobs[column][rows]
        mobs[column][rows] = unit(mobs["facing"][rows] + unit(wanted) * _SHIELD_TURN) * lengths(wanted)[:, None]


def shielded(mobs: MobColumns, rows: Array, source: Array) -> Array:
    """A mask of those that block a blow from there. A shield is down from behind, in a stagger, and after a blow."""
    state = mobs["state"][rows]
    spent = (state == MobState.ATTACK) & (mobs["timer"][rows] > mobs.stat("attack_time")[rows] / 2)
    facing_it = dots(mobs["facing"][rows], unit(source - mobs["position"][rows])) > 0.3
    return np.asarray((mobs.stat("shield")[rows] > 0) & facing_it & ~spent & (state != MobState.HURT))
