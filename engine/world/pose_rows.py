"""Blends poses kept as rows of four floats: all translations, all rotations, all scales, then morph weights."""

import numpy as np

from engine.base.arrays import Floats
from engine.native import F32, Array, Value, Variable, continue_if, each, kernel, select, when
from engine.world.quaternions import conjugate, identity, multiply, normalized
from engine.world.transforms import slerp_value

UNMASKED = np.ones(0, np.float32)


@kernel
def blend(rows: Array, other: Array, nodes: Value, amount: Value, mask: Array) -> None:
    """Move `rows` towards `other`, by `amount` times the mask's share for each row."""
    for row in each(rows.shape[0]):
        continue_if((share := _share(amount, mask, row)) <= 0)
        own = rows.row(row, 4)
        own.store(_mix(own.load(), other.row(row, 4).load(), share, _is_rotation(row, nodes)))


@kernel
def subtract(rows: Array, reference: Array, nodes: Value) -> None:
    """Make `rows` its difference from `reference`, in each joint's own space."""
    for row in each(rows.shape[0]):
        own = rows.row(row, 4)
        own.store(_difference(own.load(), reference.row(row, 4).load(), _is_rotation(row, nodes)))


@kernel
def add(rows: Array, difference: Array, nodes: Value, amount: Value, mask: Array) -> None:
    for row in each(rows.shape[0]):
        continue_if((share := _share(amount, mask, row)) <= 0)
        own, is_rotation = rows.row(row, 4), _is_rotation(row, nodes)
        part = _mix(select(is_rotation, identity(), F32[4](0)), difference.row(row, 4).load(), share, is_rotation)
        own.store(_sum(own.load(), part, is_rotation))


def fade_step(
    shown: Floats,
    old: tuple[Floats, Floats],
    new: tuple[Floats, Floats],
    nodes: int,
    weights: tuple[float, float],
    carried: float,
) -> Floats:
    """Advance a cross-fade from the pose that is `shown`. Each pair is a value before this step and after it.

    Blending the two poses anew on each step would flip a joint when their difference passes half a turn. So the shown
    pose closes a part of its gap to the new pose, and then moves as the two do, which is otherwise the same. `carried`
    is the old pose's share in what was shown when the fade began.
    """
    before, after = weights
    result = np.empty_like(shown)
    _fade_step(result, shown, *old, *new, nodes, (after - before) / (1 - before), after, carried)
    return result


@kernel
def _fade_step(
    result: Array,
    shown: Array,
    old_before: Array,
    old_after: Array,
    new_before: Array,
    new_after: Array,
    nodes: Value,
    closed: Value,
    weight: Value,
    carried: Value,
) -> None:
    for row in each(result.shape[0]):
        now, a0, a1, b0, b1 = (
            pose.row(row, 4).load() for pose in (shown, old_before, old_after, new_before, new_after)
        )
        is_rotation = _is_rotation(row, nodes)
        still = select(is_rotation, identity(), F32[4](0))
        old_move = _mix(still, _difference(a1, a0, is_rotation), carried.to(F32), is_rotation)
        move = _mix(old_move, _difference(b1, b0, is_rotation), weight.to(F32), is_rotation)
        result.row(row, 4).store(_sum(_mix(now, b0, closed.to(F32), is_rotation), move, is_rotation))


def _is_rotation(row: Value, nodes: Value) -> Value:
    return (row >= nodes) & (row < 2 * nodes)


def _share(amount: Value, mask: Array, row: Value) -> Value:
    share = Variable(amount.to(F32))
    with when(mask.shape[0] > 0):
        share.value *= mask[row]
    return share.value


def _mix(start: Value, end: Value, amount: Value, is_rotation: Value) -> Value:
    return select(is_rotation, slerp_value(start, end, amount), start + (end - start) * amount)


def _difference(value: Value, reference: Value, is_rotation: Value) -> Value:
    return select(is_rotation, multiply(conjugate(reference), value), value - reference)


def _sum(value: Value, difference: Value, is_rotation: Value) -> Value:
    return select(is_rotation, normalized(multiply(value, difference)), value + difference)
