"""Kernels that turn a view's runs of instances into draws, so that Python's work grows only with the draw states.

A draw is a row of the five arguments of `draw_indexed_instanced`.
"""

from engine.native import F32, I32, I64, Array, Value, Variable, each, kernel, leave, vector, when
from engine.render.kernel_parts import plane_distance
from engine.render.passes.instance_kernels import BUCKET, DEPTH, FIRST, LENGTH, ROW

INDICES, INSTANCES, FIRST_INDEX, BASE_VERTEX, FIRST_INSTANCE, DRAW = range(6)
# A call is what a bucket draws of one submesh. Its row has its state's number, its indices, and its centre's bits.
_STATE, _INDICES, _FIRST_INDEX, _CENTRE, CALL = 0, 1, 2, 3, 6
# A group is the consecutive draws of one state, with the depth of the first.
_GROUP_STATE, _GROUP_DEPTH, _START, _END, GROUP = range(5)


@kernel
def group_draws(
    runs: Array, spans: Array, calls: Array, group_of: Array, groups: Array, draws: Array, sources: Array
) -> Value:
    """Write the draws of the runs, in their order but with one group for each state, and each one's call to `sources`.

    `spans` has each bucket's first call and the one after its last. Return how many groups there are, or -1 if a
    bucket's span is still negative. `group_of` is -1 for all states, before and after.
    """
    for run in each(runs.shape[0]):
        with when(spans[runs[run, BUCKET], 0] < 0):
            leave(I64(-1))
    count = Variable(I32(0))
    for run in each(runs.shape[0]):
        for call in each(spans[runs[run, BUCKET], 0], spans[runs[run, BUCKET], 1]):
            state = calls[call, _STATE]
            with when(group_of[state] < 0):
                groups.row(count.value, GROUP).store(vector(I32, (state, runs[run, DEPTH], 0, 0)))
                group_of[state] = count.value
                count.value += 1
            groups[group_of[state], _END] += 1

    start = Variable(I32(0))
    for group in each(count.value):
        length = groups[group, _END]
        groups[group, _START] = groups[group, _END] = start.value
        start.value += length
    for run in each(runs.shape[0]):
        for call in each(spans[runs[run, BUCKET], 0], spans[runs[run, BUCKET], 1]):
            group = group_of[calls[call, _STATE]]
            draw = groups[group, _END]
            _write_draw(draws, draw, calls, call, runs[run, LENGTH], runs[run, FIRST])
            sources[draw], groups[group, _END] = call, draw + 1
    for group in each(count.value):
        group_of[groups[group, _GROUP_STATE]] = -1
    return count.value


@kernel
def list_members(
    groups: Array, draws: Array, sources: Array, calls: Array, rows: Array, axes: Array, members: Array, keys: Array
) -> Value:
    """Write the call and the row of each instance that these groups draw, and a key that sorts the farthest first.

    Return how many there are, which may be more than `members` has room for.
    """
    ahead, count = [axes[2, axis] for axis in range(3)], Variable(I64(0))
    for group in each(groups.shape[0]):
        for draw in each(groups[group, _START], groups[group, _END]):
            centre = [calls[sources[draw], _CENTRE + axis].view(F32) for axis in range(3)]
            for row in each(draws[draw, FIRST_INSTANCE], draws[draw, FIRST_INSTANCE] + draws[draw, INSTANCES]):
                with when(count.value < members.shape[0]):
                    place = [plane_distance([rows[row, 4 * line + n] for n in range(4)], centre) for line in range(3)]
                    members[count.value, 0], members[count.value, 1] = sources[draw], row
                    keys[count.value] = -plane_distance([*ahead, F32(0)], place)
                count.value += 1
    return count.value


@kernel
def draw_in_order(
    order: Array, members: Array, calls: Array, rows: Array, ordered_rows: Array, draws: Array, groups: Array
) -> Value:
    """Copy the members' rows in that order, and write their draws and groups. Return how many groups there are."""
    last_call, last_state, draw, group = (Variable(I32(-1)) for _ in range(4))
    for n in each(order.shape[0]):
        call = members[order[n], 0]
        ordered_rows.row(n, ROW).store(rows.row(members[order[n], 1], ROW).load())
        with when(call != last_call.value):
            last_call.value, draw.value = call, draw.value + 1
            _write_draw(draws, draw.value, calls, call, I32(0), n.to(I32))
            with when(calls[call, _STATE] != last_state.value):
                last_state.value, group.value = calls[call, _STATE], group.value + 1
                groups.row(group.value, GROUP).store(vector(I32, (last_state.value, 0, draw.value, 0)))
            groups[group.value, _END] = draw.value + 1
        draws[draw.value, INSTANCES] += 1
    return group.value + 1


def _write_draw(draws: Array, draw: Value, calls: Array, call: Value, instances: Value, first: Value) -> None:
    for column, value in enumerate((calls[call, _INDICES], instances, calls[call, _FIRST_INDEX], I32(0), first)):
        draws[draw, column] = value
