"""Moves mobs where they want to go, as far as each other, the target and the map let them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.lanes import Crowd, News, run
from engine.managers.mob.mind import Target
from engine.native import F32, I32, Array, Value, kernel, maximum, select
from engine.world.crowd import Throng, turn_towards
from engine.world.plane import XZ

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

# Each is a rate per second.
_FRICTION = 7.0
_TURNING = 14.0
_FLASH_FADING = 6.0
_YIELDING = 24.0  # undoing all of an overlap in one step makes a packed crowd shiver


def move(mobs: MobColumns, target: Target | None, level: MapMgr, dt: float) -> int:
    """Return the `News` of all."""
    news, position = run(_stride, mobs, float(dt)), mobs["position"]
    if news & News.SOLID:
        throng = Throng(position, mobs["_radius"], mobs["_solid"], min(_YIELDING * dt, 1))
        if target is not None:
            throng.keep_off(*target)
        level.settle(throng.points, throng.radii, throng.heights)
        throng.write_back(position, mobs["height"])
    else:
        level.settle(position, mobs["_radius"], mobs["height"])
    return news


@kernel
def _stride(block: Array, stats: Array, count: Value, dt: Value) -> Value:
    crowd, dt = Crowd(block, stats, count), dt.to(F32)
    for mobs in crowd:
        mobs.last_position, mobs.last_height, mobs.last_facing = mobs.position, mobs.height, mobs.facing
        living = ~mobs.are(MobState.DIE)
        mobs.velocity = mobs.velocity.where(living)
        mobs.position += (mobs.velocity + mobs.shove) * dt
        mobs.shove = _die_away(mobs.shove, _FRICTION * dt)
        wanted = mobs.velocity.unit().where(mobs.velocity.is_nonzero(), mobs.gaze)
        mobs.facing = turn_towards(mobs.facing, wanted, _TURNING * dt)
        mobs.flash = maximum(mobs.flash - _FLASH_FADING * dt, 0)
        mobs.radius, mobs.solid = mobs.stat.radius, (living & (mobs.stat.radius > 0)).to(I32)
        mobs.tell(mobs.solid != 0, News.SOLID)
        mobs.tell(select(living, mobs.health <= 0, mobs.timer >= mobs.stat.corpse_time), News.FADING)
    return crowd.news


def _die_away(velocity: XZ, share: Value) -> XZ:
    velocity *= maximum(1 - share, 0)
    # It stops short of the subnormal numbers, which are slow.
    return XZ(*(select(abs(part) < 1e-3, 0, part) for part in (velocity.x, velocity.z)))
