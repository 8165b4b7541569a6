"""The loops over instances. Each instance is one row in each of three tables.

rows    what the vertex shader reads: three rows of its matrix, its tint, its flash, and its pose's first slot
bounds  its sphere in the world, and how many of its finest cells of detail make a metre
tags    its group, which is its batch's number and its kind, and its role
"""

from enum import IntFlag

from engine.native import (
    F32,
    I32,
    I64,
    Array,
    Value,
    Variable,
    all_lanes,
    clamp,
    continue_if,
    each,
    kernel,
    leave,
    maximum,
    minimum,
    rint,
    sqrt,
    vector,
    when,
)
from engine.render.gpu.heap import INSTANCE_WIDTHS
from engine.render.gpu.simplify import LEVELS
from engine.render.kernel_parts import color_of, decoded, height_above, member, planes_in_lanes, point_of
from engine.render.passes.frame import FINE_TRIANGLE

ROW = sum(INSTANCE_WIDTHS.values())
WORLD, TINT, FLASH, POSE = slice(0, 12), slice(12, 16), 16, 17

# What sets an instance apart from the rest of its batch.
MIRRORED, FADING, COARSE, KINDS = 1, 2, 4, 8


class Role(IntFlag):
    NO_SHADOW = 1
    MOVING_SHADOW = 2
    STILL_SHADOW = 4
    SHADOW = MOVING_SHADOW | STILL_SHADOW
    ANY = NO_SHADOW | SHADOW


@kernel
def stand(rows: Array, positions: Array, facings: Array, scales: Array, tints: Array, flashes: Array) -> None:
    """Write the rows of a crowd."""
    for n in each(rows.shape[0]):
        x, y, z = point_of(positions, n)
        sine, cosine = member(facings, n, 0), member(facings, n, 1)
        across, up, along = (member(scales, n, axis) for axis in range(3))
        quarters = rows.row(n, ROW).view(F32[4])
        quarters[0] = vector(F32, (cosine * across, 0, sine * along, x))
        quarters[1] = vector(F32, (0, up, 0, y))
        quarters[2] = vector(F32, (-sine * across, 0, cosine * along, z))
        quarters[3] = color_of(tints, n)
        rows[n, FLASH], rows[n, POSE] = member(flashes, n), 0


@kernel
def play(rows: Array, clips: Array, times: Array, timetable: Array) -> Value:
    """Choose each member's baked pose, as `BakedClips.timetable` has them. Return whether all the clips exist."""
    for n in each(rows.shape[0]):
        entry = member(clips, n).to(I64) + 1
        with when((entry < 0) | (entry >= timetable.shape[0])):
            leave(I64(False))
        first_slot, rate, steps, slots_a_step = (timetable[entry, column] for column in range(4))
        rows[n, POSE] = first_slot + clamp(rint(member(times, n) * rate), 0, steps) * slots_a_step
    return I64(True)


@kernel
def measure(
    rows: Array, bounds: Array, tags: Array, extent: Array, sway: Value, batch: Value, role: Value, is_srgb: Value
) -> None:
    """Fill `bounds` and `tags` for the rows of one batch, and decode their tints.

    `extent` is the model's own: a sphere, its largest triangle, and its finest cells to a metre.
    """
    *centre, radius, triangle, fineness = (extent[n] for n in range(6))
    radius += sway.to(F32) * (abs(centre[1]) + radius)
    for n in each(rows.shape[0]):
        quarters = rows.row(n, ROW).view(F32[4])
        x, y, z, tint = (quarters[quarter] for quarter in range(4))
        quarters[3] = decoded(tint, is_srgb)

        matrix = [[row.lane(column) for column in range(4)] for row in (x, y, z)]
        squares = x * x + y * y + z * z
        scale = sqrt(maximum(maximum(squares.lane(0), squares.lane(1)), squares.lane(2)))
        bounds.row(n, 4).store(vector(F32, (*(height_above(row, centre) for row in matrix), radius * scale)))
        bounds[n, 4] = fineness / scale

        kinds = {MIRRORED: _volume(matrix) < 0, FADING: tint.lane(3) < 1, COARSE: triangle * scale > FINE_TRIANGLE}
        tags[n, 0] = sum((holds.to(I32) * kind for kind, holds in kinds.items()), batch.to(I32) * KINDS)
        tags[n, 1] = role.to(I32)


@kernel
def cull(
    bounds: Array,
    tags: Array,
    roles: Value,
    planes: Array,
    axes: Array,
    smallest: Value,
    cell_a_metre: Value,
    cell: Value,
    picks: Array,
    depths: Array,
) -> Value:
    """List those that touch the volume, each as its number and its bucket: its group and its level of detail."""
    sides, ahead, count = planes_in_lanes(planes), [axes[2, n] for n in range(4)], Variable(I64(0))
    for n in each(bounds.shape[0]):
        continue_if(tags[n, 1] & roles.to(I32) == 0)
        centre, radius = point_of(bounds, n), bounds[n, 3]
        depth = height_above(ahead, centre)
        continue_if(~all_lanes(height_above(sides, centre) >= -radius) | (radius < smallest.to(F32) * depth))

        allowed = cell_a_metre.to(F32) * maximum(depth - radius, 0) + cell.to(F32)
        level = _doublings(clamp(2 * allowed * bounds[n, 4], 1, 1 << LEVELS - 1))
        picks[count.value, 0], picks[count.value, 1] = n.to(I32), tags[n, 0] * LEVELS + level
        depths[count.value] = depth
        count.value += 1
    return count.value


@kernel
def group(rows: Array, picks: Array, depths: Array, order: Array, run_of: Array, runs: Array, out: Array) -> Value:
    """Copy the picked rows to `out` bucket by bucket, in `order` within each, and return how many runs that makes.

    A run is its least depth, its bucket, its length and its first row. `run_of` is -1 for all buckets before and after.
    """
    depth, bucket, length, first = range(4)
    count = Variable(I32(0))
    for n in each(order.shape[0]):
        its_bucket, its_depth = picks[order[n], 1], clamp(depths[order[n]], -1e9, 1e9).to(I32)
        with when(run_of[its_bucket] < 0):
            run = run_of[its_bucket] = count.value
            runs[run, depth], runs[run, bucket], runs[run, length] = its_depth, its_bucket, 0
            count.value += 1
        run = run_of[its_bucket]
        runs[run, depth] = minimum(runs[run, depth], its_depth)
        runs[run, length] += 1

    end = Variable(I32(0))
    for run in each(count.value):
        end.value += runs[run, length]
        runs[run, first] = end.value
    for n in each(order.shape[0]):  # each run fills from its end
        pick = order[order.shape[0] - 1 - n]
        run = run_of[picks[pick, 1]]
        runs[run, first] -= 1
        out.row(runs[run, first], ROW).store(rows.row(picks[pick, 0], ROW).load())
    for run in each(count.value):
        run_of[runs[run, bucket]] = -1
    return count.value


def _volume(matrix: list[list[Value]]) -> Value:
    x, y, z = matrix
    return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) + x[2] * (y[0] * z[1] - y[1] * z[0])


def _doublings(number: Value) -> Value:
    """The whole part of the logarithm to the base 2."""
    return (number.view(I32) >> 23) - 127
