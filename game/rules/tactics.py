"""Each kind of foe's own AI, on top of the engine's chasing and attacking.

Each rule picks its rows from the whole crowd at once, so five hundred cost little more than five.
"""

import numpy as np
from pyglm import glm

from engine import MobColumns, MobMgr, MobState
from game.rules.vectors import SAME_FLOOR, Array, dots, lengths, unit

CROUCH_TIME, DASH_TIME = 0.8, 0.6
_AIM_TIME = 0.5  # for the rest of its crouch a charger is committed, and a side-step is safe
_CHARGE_RANGE = (3.5, 7.5)
_MAX_CHARGING = 3  # more could not be watched
_ARCHER_RETREAT_RANGE = 6.0
_SHIELD_RANGE = 4.0
_SHIELD_TURN_RATE = 0.12  # slow enough for the hero to run round it
# NumPy compares with a plain number much faster.
_CHASE, _ATTACK, _HURT = int(MobState.CHASE), int(MobState.ATTACK), int(MobState.HURT)


class HeroOffsets:
    """Each mob's offset and distance to the hero along the ground. From another floor, the distance is infinite."""

    def __init__(self, mobs: MobColumns, hero: glm.vec3) -> None:
        self.offsets: Array = np.array((hero.x, hero.z), np.float32) - mobs["position"]
        self.distances = lengths(self.offsets)
        self.distances[abs(mobs["height"] - hero.y) > SAME_FLOOR] = np.inf
        self.chasing: Array = mobs["state"] == _CHASE

    def directions(self, rows: Array) -> Array:
        """Unit vectors towards the hero."""
        return np.asarray(self.offsets.take(rows, 0) / np.maximum(self.distances[rows], 1e-6)[:, None])


def add_columns(mob: MobMgr) -> None:
    mob.add_column("hunts", False)
    mob.add_column("charge", 0.0, np.float32)  # the seconds that are left of its crouch and dash
    mob.add_column("charge_direction", (0.0, 0.0), np.float32)


def arrive(mobs: MobColumns, dt: float) -> None:
    """Scale newly spawned mobs up to full size, and keep hunters alert."""
    scales = mobs["scale"]
    np.minimum(scales + 2 * dt, 1, out=scales)
    mobs["alert"][mobs["hunts"]] = 1


def charge(mobs: MobColumns, hero: HeroOffsets, dt: float) -> list[int]:
    """A charger crouches and reddens, and then dashes in a straight line. Return the rows of those that are dashing."""
    left, speeds, dashing = mobs["charge"], mobs.stat("charge_speed"), []
    busy = left.nonzero()[0].tolist()
    if len(busy) < _MAX_CHARGING:
        in_range = (hero.distances > _CHARGE_RANGE[0]) & (hero.distances < _CHARGE_RANGE[1])
        eager = in_range & hero.chasing & (speeds > 0) & (mobs["cooldown"] == 0) & (left == 0)
        for row in eager.nonzero()[0][: _MAX_CHARGING - len(busy)].tolist():
            left[row] = CROUCH_TIME + DASH_TIME + dt
            mobs["cooldown"][row] = CROUCH_TIME + DASH_TIME + mobs.stat("cooldown")[row]
            mobs["tint"][row, 1:3] = 0.4
            busy.append(row)

    direction, velocity = mobs["charge_direction"], mobs["velocity"]
    for row in busy:  # so few are quicker one by one
        seconds = left[row] = left.item(row) - dt
        if seconds <= 0 or not hero.chasing[row]:  # so a wound breaks it off
            end_charge(mobs, row)
        elif seconds > DASH_TIME:
            if seconds > CROUCH_TIME + DASH_TIME - _AIM_TIME:
                direction[row] = unit(hero.offsets[row])
            mobs["gaze"][row], velocity[row] = direction[row], 0
        else:
            velocity[row] = direction[row] * speeds[row]
            dashing.append(row)
    return dashing


def end_charge(mobs: MobColumns, row: int) -> None:
    mobs["charge"][row], mobs["tint"][row, 1:3] = 0, 1


def keep_distance(mobs: MobColumns, hero: HeroOffsets) -> None:
    """An archer backs away between shots."""
    rows = ((mobs.stat("arrow_speed") > 0) & hero.chasing & (hero.distances < _ARCHER_RETREAT_RANGE)).nonzero()[0]
    if len(rows):
        mobs["velocity"][rows] = hero.directions(rows) * -mobs.stat("speed")[rows, None]


def turn_slowly(mobs: MobColumns, hero: HeroOffsets) -> None:
    """Limit how fast shield bearers turn near the hero."""
    rows = ((mobs.stat("shield") > 0) & (hero.distances < _SHIELD_RANGE)).nonzero()[0]
    if len(rows):
        wanted = np.array([mobs["velocity"].take(rows, 0), mobs["gaze"].take(rows, 0)])
        sizes = lengths(wanted)[..., None]
        turned = mobs["facing"].take(rows, 0) + wanted * (_SHIELD_TURN_RATE / np.maximum(sizes, 1e-6))
        mobs["velocity"][rows], mobs["gaze"][rows] = unit(turned) * sizes


def shielded(mobs: MobColumns, rows: Array, source: Array) -> Array:
    """A mask of those that block a blow from there. A shield is down from behind, in a stagger, and after a blow."""
    state = mobs["state"][rows]
    spent = (state == _ATTACK) & (mobs["timer"][rows] > mobs.stat("attack_time")[rows] / 2)
    facing_it = dots(mobs["facing"][rows], unit(source - mobs["position"][rows])) > 0.3
    return np.asarray((mobs.stat("shield")[rows] > 0) & facing_it & ~spent & (state != _HURT))
