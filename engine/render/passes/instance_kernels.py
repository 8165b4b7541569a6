"""The loops over instances. Each instance is a row in each of two tables.

rows   what the vertex shader reads: three rows of its matrix, its tint, its flash, and its pose's first slot
facts  its sphere in the world, its finest cells of detail to a metre, its group (a batch and a kind), and its role
"""

from typing import Any, NamedTuple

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
    otherwise,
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
WORLD = slice(0, 12)
FACTS = 8

# A run is rows of one bucket, which is a group and a level of detail. Its depth is their least, in millimetres.
DEPTH, BUCKET, LENGTH, FIRST, RUN = range(5)

# What sets an instance apart from the rest of its batch.
MIRRORED, FADING, COARSE, KINDS = 1, 2, 4, 8
# Its role.
NO_SHADOW, MOVING_SHADOW, STILL_SHADOW = 1, 2, 4


class _Claim(NamedTuple):
    """The rows from `first` on, for instances of one batch."""

    rows: Array
    facts: Array
    first: Value
    sway: Value
    batch: Value
    role: Value
    is_srgb: Value

    def sized(self, extent: Array) -> list[Value]:
        """Read a `GpuMesh.extent`, with room for the wind."""
        x, y, z, radius, triangle, fineness = (extent[n] for n in range(6))
        return [x, y, z, radius + self.sway.to(F32) * (abs(y) + radius), triangle, fineness]

    def fill(self, n: Value, extent: list[Value], matrix: list[list[Value]], tint: Value, state: Value) -> None:
        *centre, radius, triangle, fineness = extent
        row = self.rows.row(self.first + n, ROW)
        for quarter, values in enumerate([*(vector(F32, line) for line in matrix), decoded(tint, self.is_srgb)]):
            row.view(F32[4])[quarter] = values
        row.view(F32[2])[ROW // 2 - 1] = state

        x, y, z, _ = (a * a + b * b + c * c for a, b, c in zip(*matrix, strict=True))
        scale = sqrt(maximum(maximum(x, y), z))
        kinds = {MIRRORED: _volume(matrix) < 0, FADING: tint.lane(3) < 1, COARSE: triangle * scale > FINE_TRIANGLE}
        group = sum((holds.to(I32) * kind for kind, holds in kinds.items()), self.batch.to(I32) * KINDS)
        sphere = [*(height_above(line, centre) for line in matrix), radius * scale]
        facts = [*sphere, fineness / scale, group.view(F32), self.role.to(I32).view(F32), F32(0)]
        self.facts.row(self.first + n, FACTS).store(vector(F32, facts))


@kernel
def place_models(transforms: Array, looks: Array, extent: Array, *claimed: Any) -> None:
    """`looks` holds the end of each row: tint, flash and first slot."""
    claim = _Claim(*claimed)
    size = claim.sized(extent)
    for n in each(transforms.shape[0]):
        matrix = [[transforms[n, row, column] for column in range(4)] for row in range(3)]
        claim.fill(n, size, matrix, looks.row(n, 4).load(), vector(F32, (looks[n, 4], looks[n, 5])))


@kernel
def place_crowd(
    positions: Array,
    facings: Array,
    scales: Array,
    tints: Array,
    flashes: Array,
    clips: Array,
    times: Array,
    timetable: Array,
    extent: Array,
    *claimed: Any,
) -> Value:
    """`timetable` is that of `BakedClips`, or is empty. Return whether it has all the clips."""
    claim, zero = _Claim(*claimed), F32(0)
    size = claim.sized(extent)
    for n in each(positions.shape[0]):
        x, y, z = point_of(positions, n)
        sine, cosine = member(facings, n, 0), member(facings, n, 1)
        across, up, along = (member(scales, n, axis) for axis in range(3))
        matrix = [
            [cosine * across, zero, sine * along, x],
            [zero, up, zero, y],
            [-sine * across, zero, cosine * along, z],
        ]
        slot = Variable(zero)
        with when(timetable.shape[0] > 0):
            entry = member(clips, n).to(I64) + 1
            with when((entry < 0) | (entry >= timetable.shape[0])):
                leave(I64(False))
            first_slot, rate, steps, slots_a_step = (timetable[entry, column] for column in range(4))
            slot.value = first_slot + clamp(rint(member(times, n) * rate), 0, steps) * slots_a_step
        claim.fill(n, size, matrix, color_of(tints, n), vector(F32, (member(flashes, n), slot.value)))
    return I64(True)


@kernel
def cull(
    facts: Array,
    roles: Value,
    planes: Array,
    axes: Array,
    smallest: Value,
    cell_a_metre: Value,
    cell: Value,
    joins: Value,
    picks: Array,
) -> Value:
    """Write a run for each instance that touches the volume, and return how many there are.

    With `joins`, neighbours in the table that are of one bucket make one run.
    """
    sides, ahead = planes_in_lanes(planes), [axes[2, n] for n in range(4)]
    count, run = Variable(I64(0)), [Variable(I32(-1)) for _ in range(RUN)]
    for n in each(facts.shape[0]):
        row = facts.row(n, FACTS).view(F32)
        *centre, radius, fineness, its_group, role = (row[column] for column in range(7))
        continue_if(role.view(I32) & roles.to(I32) == 0)
        depth = height_above(ahead, centre)
        continue_if(~all_lanes(height_above(sides, centre) >= -radius) | (radius < smallest.to(F32) * depth))

        allowed = cell_a_metre.to(F32) * maximum(depth - radius, 0) + cell.to(F32)
        bucket = its_group.view(I32) * LEVELS + _doublings(clamp(2 * allowed * fineness, 1, 1 << LEVELS - 1))
        millimetres = clamp(1000 * depth, -2e9, 2e9).to(I32)
        with when(joins & (bucket == run[BUCKET].value) & (n.to(I32) == run[FIRST].value + run[LENGTH].value)):
            run[DEPTH].value = minimum(run[DEPTH].value, millimetres)
            run[LENGTH].value += 1
        with otherwise():
            run[DEPTH].value, run[BUCKET].value, run[LENGTH].value, run[FIRST].value = millimetres, bucket, 1, n.to(I32)
            count.value += 1
        picks.row(count.value - 1, RUN).store(vector(I32, [column.value for column in run]))
    return count.value


@kernel
def group(rows: Array, picks: Array, run_of: Array, runs: Array, out: Array) -> Value:
    """Copy the picked rows to `out`, in their order but with one run for each bucket, and return how many runs.

    `run_of` is -1 for all buckets, before and after.
    """
    count = Variable(I32(0))
    for pick in each(picks.shape[0]):
        bucket = picks[pick, BUCKET]
        with when(run_of[bucket] < 0):
            run = run_of[bucket] = count.value
            runs[run, DEPTH], runs[run, BUCKET], runs[run, LENGTH] = picks[pick, DEPTH], bucket, 0
            count.value += 1
        run = run_of[bucket]
        runs[run, DEPTH] = minimum(runs[run, DEPTH], picks[pick, DEPTH])
        runs[run, LENGTH] += picks[pick, LENGTH]

    end = Variable(I32(0))
    for run in each(count.value):
        end.value += runs[run, LENGTH]
        runs[run, FIRST] = end.value
    for done in each(picks.shape[0]):  # each run fills from its end
        pick = picks.shape[0] - 1 - done
        run, source, length = run_of[picks[pick, BUCKET]], picks[pick, FIRST], picks[pick, LENGTH]
        target = runs[run, FIRST] = runs[run, FIRST] - length
        for n in each(length):
            out.row(target + n, ROW).store(rows.row(source + n, ROW).load())
    for run in each(count.value):
        run_of[runs[run, BUCKET]] = -1
    return count.value


def _volume(matrix: list[list[Value]]) -> Value:
    x, y, z = matrix
    return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) + x[2] * (y[0] * z[1] - y[1] * z[0])


def _doublings(number: Value) -> Value:
    """The whole part of the logarithm to the base 2."""
    return (number.view(I32) >> 23) - 127
