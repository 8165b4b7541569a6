"""Mob movement: integration, separation and collision with the map."""

from __future__ import annotations

import numpy as np

from engine.base.arrays import Doubles, unit
from engine.managers.mob.columns import FIRST_PLANES, LANES, MobColumns, MobState, Rows
from engine.managers.mob.lanes import Lanes, MobBatch, StepFlags, run
from engine.managers.mob.pathing import group_by_size, profile_for
from engine.native import (
    F32,
    F64,
    I32,
    I64,
    Array,
    Value,
    Variable,
    each,
    each_bit,
    kernel,
    lane_bits,
    lane_numbers,
    maximum,
    minimum,
    select,
)
from engine.world.crowd import SeparationGrid, turn_towards
from engine.world.navigation import Navigator
from engine.world.navigation.bake import CELL
from engine.world.navigation.collision import slide
from engine.world.navigation.navigator import along_link
from engine.world.navigation.surface import SAME_FLOOR, NativeSurface, load_point
from engine.world.navigation.walls import LEAST_RADIUS
from engine.world.plane import XZ

# Each is a rate per second.
_FRICTION = 7.0
_TURNING = 14.0
_FLASH_FADING = 6.0
_SEPARATION_RATE = 24.0  # resolving a whole overlap in one step makes a packed crowd jitter


def move(mobs: MobColumns, targets: Doubles, navigator: Navigator, dt: float) -> int:
    """Return the union of the `StepFlags`."""
    flags, position = run(_integrate, mobs, float(dt)), mobs["position"]
    if flags & StepFlags.SOLID:
        grid = SeparationGrid(position, mobs["height"], mobs["_radius"], mobs["_solid"], min(_SEPARATION_RATE * dt, 1))
        grid.push_out_of(targets)
        grid.write_back(position)
    if navigator.colliders.is_open_ground:
        mobs["height"].fill(0)
    else:
        for height in dict.fromkeys(mobs.kinds.column("body_height").tolist()):
            _collide(mobs, height, navigator)
    if flags & StepFlags.JUMPING:
        _follow_links(mobs, mobs["_jump_left"].nonzero()[0], dt)
    return flags


def _collide(mobs: MobColumns, body_height: float, navigator: Navigator) -> None:
    """Collide and slide the mobs of one body height against walls and ledges."""
    surface, rows = navigator.surface(profile_for(navigator, body_height)), np.empty(len(mobs) + LANES, np.intp)
    rows = rows[: run(_snap_to_floor, mobs, surface.native, surface.stamp, body_height, rows)]
    if not len(rows):
        return
    wanted, lost = mobs.points(rows), np.empty_like(rows)
    columns = (mobs[name] for name in ("_radius", "_last_position", "_last_height", "position", "height"))
    lost = lost[: surface.run(_slide, rows, wanted, lost, *columns)]
    for (radius, _), batch_rows in group_by_size(mobs, lost) if len(lost) else ():
        # The game has moved it, or its floor has gone, or something has been put where it stood.
        queries = navigator.queries(mobs.points(batch_rows))
        points = navigator.nearest_open(queries, max(radius, LEAST_RADIUS), surface.profile)
        mobs["position"][batch_rows], mobs["height"][batch_rows] = points[:, ::2], points[:, 1]


@kernel
def _snap_to_floor(
    block: Array, stats: Array, count: Value, surface: NativeSurface, stamp: Value, body_height: Value, rows: Array
) -> Value:
    """Set the heights of those whose move is clear of walls. List the others in `rows`, and return their number."""
    listed, stamp = Variable(I64(0)), stamp.to(I32)

    def is_chosen(mobs: Lanes) -> Value:
        chosen: Value = mobs.real & (mobs.stat.body_height == body_height.to(F32)) & (mobs.jump_left == 0)
        return chosen

    def add_rows(mobs: Lanes, which: Value) -> None:
        for lane in each_bit(lane_bits(which)):
            rows[listed.value] = mobs.first.to(I64) + lane.to(I64)
            listed.value += 1

    for mobs in MobBatch(block, stats, count):
        offset = mobs.position - mobs.span_center
        is_in_cell = (minimum(offset.x, offset.z) >= -CELL / 2) & (maximum(offset.x, offset.z) < CELL / 2)
        is_kept = is_in_cell & (abs(mobs.span_height - mobs.height) < SAME_FLOOR) & (mobs.span_stamp == stamp)
        add_rows(mobs, is_chosen(mobs) & ~is_kept)
    for first in each(0, listed.value, LANES):
        _find_spans(block, surface, stamp, rows[minimum(first + lane_numbers(LANES, I64), listed.value - 1)])
    listed.value = 0
    for mobs in MobBatch(block, stats, count):
        needed = maximum(mobs.radius, LEAST_RADIUS) + (mobs.position - mobs.last_position).length()
        is_clear, offset = needed <= mobs.span_room, mobs.position.to(F64) - mobs.span_center.to(F64)
        height = mobs.span_slope.to(F64).dot(offset) + mobs.span_height.to(F64)
        mobs.height = select(is_chosen(mobs) & is_clear, height.to(F32), mobs.height)
        add_rows(mobs, is_chosen(mobs) & ~is_clear)
    return listed.value


def _find_spans(block: Array, surface: NativeSurface, stamp: Value, rows: Value) -> None:
    first = FIRST_PLANES["position"]
    x, z, y = (block[plane, rows].view(F32).to(F64) for plane in (first, first + 1, FIRST_PLANES["height"]))
    span = surface.span(surface.whole_spans(XZ(x, z), y))
    center = span.center
    for part, value in enumerate((center.x, center.z, span.height, span.slope_x, span.slope_z, span.room)):
        block[FIRST_PLANES["_span_center"] + part, rows] = value.to(F32).view(I32)
    block[FIRST_PLANES["_span_stamp"], rows] = stamp


@kernel
def _slide(surface: NativeSurface, rows: Array, wanted: Array, lost: Array, *columns: Array) -> Value:
    """Return the number of those on no floor, whose rows go to `lost`."""
    radii, starts, start_heights, positions, heights = columns
    count = Variable(I64(0))
    for place in each(rows.shape[0]):
        row, (goal, _) = rows[place], load_point(wanted, place)
        start, y = XZ.load(starts, row).to(F64), start_heights[row].to(F64)
        point, y, is_lost = slide(surface, start, y, goal, radii[row].to(F64))
        point.to(F32).store(positions, row)
        heights[row], lost[count.value] = y.to(F32), row
        count.value += is_lost.to(I64)
    return count.value


def _follow_links(mobs: MobColumns, rows: Rows, dt: float) -> None:
    mobs["_jump_left"][rows] = left = np.maximum(mobs["_jump_left"][rows] - dt, 0)
    starts, ends = mobs["_jump_start"][rows].astype(np.float64), mobs["_jump_end"][rows].astype(np.float64)
    points = along_link(starts, ends, 1 - left / mobs["_jump_time"][rows])
    mobs["position"][rows], mobs["height"][rows] = points[:, ::2], points[:, 1]
    mobs["_flow"][rows] = unit((ends - starts)[:, ::2])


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
        mobs.radius, mobs.solid = mobs.stat.radius, (living & (mobs.stat.radius > 0) & (mobs.jump_left == 0)).to(I32)
        mobs.flag(mobs.jump_left > 0, StepFlags.JUMPING)
        mobs.flag(mobs.solid != 0, StepFlags.SOLID)
        mobs.flag(select(living, mobs.health <= 0, mobs.timer >= mobs.stat.corpse_time), StepFlags.DYING)
    return batch.flags


def _decay(velocity: XZ, share: Value) -> XZ:
    velocity *= maximum(1 - share, 0)
    # It stops short of the subnormal numbers, which are slow.
    return XZ(*(select(abs(part) < 1e-3, 0, part) for part in (velocity.x, velocity.z)))
