"""Mob movement: integration, separation and collision with the map."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.managers.mob.ai import Target
from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.lanes import MobBatch, StepFlags, run
from engine.native import F32, I32, Array, Value, kernel, maximum, select
from engine.world.crowd import SeparationGrid, turn_towards
from engine.world.plane import XZ

if TYPE_CHECKING:
    from engine.managers.map import MapMgr

# Each is a rate per second.
_FRICTION = 7.0
_TURNING = 14.0
_FLASH_FADING = 6.0
_SEPARATION_RATE = 24.0  # undoing all of an overlap in one step makes a packed crowd shiver


def move(mobs: MobColumns, target: Target | None, level: MapMgr, dt: float) -> int:
    """Return the union of the `StepFlags`."""
    flags, position = run(_integrate, mobs, float(dt)), mobs["position"]
    if flags & StepFlags.SOLID:
        grid = SeparationGrid(position, mobs["_radius"], mobs["_solid"], min(_SEPARATION_RATE * dt, 1))
        if target is not None:
            grid.push_out_of_circle(*target)
        level.settle(grid.points, grid.radii, grid.heights)
        grid.write_back(position, mobs["height"])
    else:
        level.settle(position, mobs["_radius"], mobs["height"])
    return flags


@kernel
def _integrate(block: Array, stats: Array, count: Value, dt: Value) -> Value:
    batch, dt = MobBatch(block, stats, count), dt.to(F32)
    for mobs in batch:
        mobs.last_position, mobs.last_height, mobs.last_facing = mobs.position, mobs.height, mobs.facing
        living = ~mobs.are(MobState.DIE)
        mobs.velocity = mobs.velocity.where(living)
        mobs.position += (mobs.velocity + mobs.shove) * dt
        mobs.shove = _decay(mobs.shove, _FRICTION * dt)
        wanted = mobs.velocity.unit().where(mobs.velocity.is_nonzero(), mobs.gaze)
        mobs.facing = turn_towards(mobs.facing, wanted, _TURNING * dt)
        mobs.flash = maximum(mobs.flash - _FLASH_FADING * dt, 0)
        mobs.radius, mobs.solid = mobs.stat.radius, (living & (mobs.stat.radius > 0)).to(I32)
        mobs.flag(mobs.solid != 0, StepFlags.SOLID)
        mobs.flag(select(living, mobs.health <= 0, mobs.timer >= mobs.stat.corpse_time), StepFlags.DYING)
    return batch.flags


def _decay(velocity: XZ, share: Value) -> XZ:
    velocity *= maximum(1 - share, 0)
    # It stops short of the subnormal numbers, which are slow.
    return XZ(*(select(abs(part) < 1e-3, 0, part) for part in (velocity.x, velocity.z)))
