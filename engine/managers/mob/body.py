"""Moves mobs where they want to go, as far as each other, the target and the map let them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.mind import Target
from engine.world.crowd import Floats, lengths, separation, turn_towards, unit

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

# Each is a rate per second.
_FRICTION = 7.0
_TURNING = 14.0
_FLASH_FADING = 6.0
_YIELDING = 24.0  # undoing all of an overlap in one step makes a packed crowd shiver


def move(mobs: MobColumns, target: Target | None, level: MapMgr, dt: float) -> None:
    position, velocity, radius = mobs["position"], mobs["velocity"], mobs.stat("radius")
    mobs["_last_position"], mobs["_last_height"], mobs["_last_facing"] = position, mobs["height"], mobs["facing"]
    living = mobs["state"] != MobState.DIE.value
    velocity *= living[:, None]
    position += (velocity + mobs["shove"]) * np.float32(dt)
    _die_away(mobs["shove"], _FRICTION * dt)

    solid = living & (radius > 0)
    if solid.any():
        rows = slice(None) if solid.all() else np.flatnonzero(solid)
        position[rows] += separation(position[rows], radius[rows]) * np.float32(min(_YIELDING * dt, 1))
        if target is not None:
            away = position - target.position
            overlap = np.maximum(radius + np.float32(target.radius) - lengths(away), 0) * solid
            position += unit(away) * overlap[:, None]
    position[...] = level.push_out(position, radius)
    mobs["height"] = level.heights(position)

    wanted = np.where((lengths(velocity) > 0)[:, None], unit(velocity), mobs["gaze"])
    mobs["facing"] = turn_towards(mobs["facing"], wanted, _TURNING * dt)
    mobs["flash"] = np.maximum(mobs["flash"] - _FLASH_FADING * dt, 0)


def _die_away(velocity: Floats, share: float) -> None:
    velocity *= np.float32(max(1 - share, 0))
    velocity[np.abs(velocity) < 1e-3] = 0  # or it would end among the subnormal numbers, which are slow
