"""Kernels that place, cull and group instances. Each instance is a row in each of two tables.

rows       what the vertex shader reads: three rows of its matrix, its tint, its flash, its pose's first slot,
           and the first slot and the share of a pose that is fading out
cull_data  its bounding sphere, 1 / LOD 1's cell size, its group (a batch and a kind), its roles and its layer's bit
"""

from typing import Any, NamedTuple

from engine.native import (
    F32,
    I32,
    I64,
    Array,
    Pointer,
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
    select,
    sqrt,
    vector,
    when,
)
from engine.render.gpu.heap import INSTANCE_WIDTHS
from engine.render.gpu.simplify import LOD_COUNT
from engine.render.kernel_parts import broadcast_at, color_of, linear_color, plane_distance, planes_in_lanes, point_of
from engine.render.passes.frame import FINE_TRIANGLE
from engine.world.vectors import cross, dot

ROW = sum(INSTANCE_WIDTHS.values())
WORLD = slice(0, 12)
CULL_DATA = 8

# A run is consecutive rows of one bucket, which is a group and a LOD. Its depth is their minimum, in millimetres.
DEPTH, BUCKET, LENGTH, FIRST, RUN = range(5)

# An instance's kind: flags that need another state than the rest of its batch.
MIRRORED, FADING, COARSE, KINDS = 1, 2, 4, 8
# Its roles: the passes that draw it. An UNBOUNDED one has a vertex shader that may move it out of its sphere.
VISIBLE, DYNAMIC_SHADOW, STATIC_SHADOW, UNBOUNDED = 1, 2, 4, 8
BILLBOARD = 16  # a billboard, whose sphere must hold it however it is turned about its origin
HIDDEN_SHIFT = 5  # the next four bits hold `ModelItem.hidden_from`
DISSOLVE_SHIFT = 9  # the bits from here up hold the whole metres within which it dissolves


class InstanceWriter(NamedTuple):
    """Writes instances of one batch to the rows from `first` on."""

    rows: Array
    cull_data: Array
    first: Value
    sway: Value
    batch: Value
    role: Value
    layer: Value
    is_srgb: Value

    def padded(self, bounds: Array | Pointer) -> list[Value]:
        """Read a `GpuMesh.bounds`, padded for the wind."""
        x, y, z, radius, triangle, inverse_cell = (bounds[n] for n in range(6))
        is_turning = self.role.to(I32) & BILLBOARD != 0
        radius += select(is_turning, sqrt(x * x + y * y + z * z), 0.0)
        x, y, z = (select(is_turning, 0.0, part) for part in (x, y, z))
        return [x, y, z, radius + self.sway.to(F32) * (abs(y) + radius), triangle, inverse_cell]

    def fill(self, n: Value, bounds: list[Value], matrix: list[list[Value]], tint: Value, state: Value) -> None:
        *centre, radius, triangle, inverse_cell = bounds
        row = self.rows.row(self.first + n, ROW)
        for quarter, values in enumerate([*(vector(F32, line) for line in matrix), linear_color(tint, self.is_srgb)]):
            row.view(F32[4])[quarter] = values
        row.view(F32[4])[ROW // 4 - 1] = state

        x, y, z, _ = (a * a + b * b + c * c for a, b, c in zip(*matrix, strict=True))
        scale = sqrt(maximum(maximum(x, y), z))
        determinant = dot(matrix[0], cross(matrix[1], matrix[2]))
        kinds = {MIRRORED: determinant < 0, FADING: tint.lane(3) < 1, COARSE: triangle * scale > FINE_TRIANGLE}
        group = sum((holds.to(I32) * kind for kind, holds in kinds.items()), self.batch.to(I32) * KINDS)
        sphere = [*(plane_distance(line, centre) for line in matrix), radius * scale]
        cull_data = [
            *sphere,
            inverse_cell / scale,
            group.view(F32),
            *(bits.view(F32) for bits in (self.role.to(I32), I32(1) << self.layer.to(I32))),
        ]
        self.cull_data.row(self.first + n, CULL_DATA).store(vector(F32, cull_data))


@kernel
def place_models(given: Array, styles: Array, rows: Array, cull_data: Array, first: Value, is_srgb: Value) -> None:
    """`given` holds rows as `ModelItem` has them. A row of `styles` serves a run of instances.

    It holds their bounds, `InstanceWriter`'s middle arguments, their count, the first pose's slot and a pose's size.
    """
    done = Variable(I64(0))
    for number in each(styles.shape[0]):
        style = styles.row(number, 13).view(F32)
        writer = InstanceWriter(rows, cull_data, first, style[6], style[7], style[8], style[9], is_srgb)
        size = writer.padded(style)
        for member in each(style[10].to(I64)):
            n = done.value
            matrix = [[given[n, 4 * column + row] for column in range(4)] for row in range(3)]
            state = vector(F32, (given[n, 20], style[11] + member.to(F32) * style[12], 0, 0))
            writer.fill(n, size, matrix, vector(F32, [given[n, 16 + part] for part in range(4)]), state)
            done.value = n + 1


@kernel
def place_crowd(
    positions: Array,
    facings: Array,
    scales: Array,
    tints: Array,
    flashes: Array,
    clips: Array,
    times: Array,
    fades: Array,
    clip_table: Array,
    bounds: Array,
    *target: Any,
) -> Value:
    """`clip_table` is that of `BakedClips`, or is empty. Return whether it has all the clips."""
    writer, zero = InstanceWriter(*target), F32(0)
    size = writer.padded(bounds)
    for n in each(positions.shape[0]):
        x, y, z = point_of(positions, n)
        sine, cosine = broadcast_at(facings, n, 0), broadcast_at(facings, n, 1)
        across, up, along = (broadcast_at(scales, n, axis) for axis in range(3))
        matrix = [
            [cosine * across, zero, sine * along, x],
            [zero, up, zero, y],
            [-sine * across, zero, cosine * along, z],
        ]
        slot, old_slot, share = Variable(zero), Variable(zero), Variable(zero)
        with when(clip_table.shape[0] > 0):
            slot.value = _pose_slot(clip_table, broadcast_at(clips, n), broadcast_at(times, n))
            with when(broadcast_at(fades, n, 2) > 0):
                old_slot.value = _pose_slot(clip_table, broadcast_at(fades, n, 0), broadcast_at(fades, n, 1))
                share.value = minimum(broadcast_at(fades, n, 2), 1)
        state = vector(F32, (broadcast_at(flashes, n), slot.value, old_slot.value, share.value))
        writer.fill(n, size, matrix, color_of(tints, n), state)
    return I64(True)


def _pose_slot(clip_table: Array, clip: Value, time: Value) -> Value:
    """Leaves the kernel with False if there is no such clip."""
    entry = clip.to(I64) + 1
    with when((entry < 0) | (entry >= clip_table.shape[0])):
        leave(I64(False))
    first_slot, rate, steps, slots_per_step = (clip_table[entry, column] for column in range(4))
    return first_slot + clamp(rint(time * rate), 0, steps) * slots_per_step


@kernel
def cull(
    cull_data: Array,
    roles: Value,
    layers: Value,
    planes: Array,
    axes: Array,
    smallest: Value,
    cell_slope: Value,
    cell: Value,
    merge: Value,
    visible: Array,
) -> Value:
    """Write a run for each instance that touches the volume, and return how many there are.

    With `merge`, consecutive rows of one bucket make one run.
    """
    sides, ahead = planes_in_lanes(planes), [axes[2, n] for n in range(4)]
    count, run = Variable(I64(0)), [Variable(I32(-1)) for _ in range(RUN)]
    for n in each(cull_data.shape[0]):
        row = cull_data.row(n, CULL_DATA).view(F32)
        *centre, radius, inverse_cell, its_group, role, layer = (row[column] for column in range(CULL_DATA))
        dissolves_within, role = role.view(I32) >> DISSOLVE_SHIFT, role.view(I32) & roles.to(I32)
        continue_if((role & ~UNBOUNDED == 0) | (role >> HIDDEN_SHIFT != 0) | (layer.view(I32) & layers.to(I32) == 0))
        depth = plane_distance(ahead, centre)
        is_inside = all_lanes(plane_distance(sides, centre) >= -radius) | (role & UNBOUNDED != 0)
        continue_if(~is_inside | (radius < smallest.to(F32) * depth))

        allowed = cell_slope.to(F32) * maximum(depth - radius, 0) + cell.to(F32)
        is_dissolving = (role & VISIBLE != 0) & (dissolves_within > 0) & (depth - radius < dissolves_within.to(F32))
        its_group = its_group.view(I32) | is_dissolving.to(I32) * FADING
        bucket = its_group * LOD_COUNT + _floor_log2(clamp(2 * allowed * inverse_cell, 1, 1 << LOD_COUNT - 1))
        millimetres = clamp(1000 * depth, -2e9, 2e9).to(I32)
        with when(merge & (bucket == run[BUCKET].value) & (n.to(I32) == run[FIRST].value + run[LENGTH].value)):
            run[DEPTH].value = minimum(run[DEPTH].value, millimetres)
            run[LENGTH].value += 1
        with otherwise():
            run[DEPTH].value, run[BUCKET].value, run[LENGTH].value, run[FIRST].value = millimetres, bucket, 1, n.to(I32)
            count.value += 1
        visible.row(count.value - 1, RUN).store(vector(I32, [column.value for column in run]))
    return count.value


@kernel
def group(rows: Array, visible: Array, run_of: Array, runs: Array, out: Array) -> Value:
    """Copy the picked rows to `out`, in their order but with one run for each bucket, and return how many runs.

    `run_of` is -1 for all buckets, before and after.
    """
    count = Variable(I32(0))
    for pick in each(visible.shape[0]):
        bucket = visible[pick, BUCKET]
        with when(run_of[bucket] < 0):
            run = run_of[bucket] = count.value
            runs[run, DEPTH], runs[run, BUCKET], runs[run, LENGTH] = visible[pick, DEPTH], bucket, 0
            count.value += 1
        run = run_of[bucket]
        runs[run, DEPTH] = minimum(runs[run, DEPTH], visible[pick, DEPTH])
        runs[run, LENGTH] += visible[pick, LENGTH]

    end = Variable(I32(0))
    for run in each(count.value):
        end.value += runs[run, LENGTH]
        runs[run, FIRST] = end.value
    for done in each(visible.shape[0]):  # each run fills from its end
        pick = visible.shape[0] - 1 - done
        run, source, length = run_of[visible[pick, BUCKET]], visible[pick, FIRST], visible[pick, LENGTH]
        target = runs[run, FIRST] = runs[run, FIRST] - length
        for n in each(length):
            out.row(target + n, ROW).store(rows.row(source + n, ROW).load())
    for run in each(count.value):
        run_of[runs[run, BUCKET]] = -1
    return count.value


def _floor_log2(number: Value) -> Value:
    """floor(log2(number)), from the exponent bits."""
    return (number.view(I32) >> 23) - 127
