"""Inverse kinematics on a pose's rows: aiming one joint, and reaching with two bones.

Points are in the model's space. Joints are taken to be scaled alike on all axes.
"""

from typing import NamedTuple

from engine.native import F32, Array, Value, Variable, break_if, clamp, kernel, maximum, repeat, select, sqrt, vector
from engine.world.quaternions import between, conjugate, cross, dot, identity, length, multiply, normalized, rotate
from engine.world.transforms import slerp_value

_BEHIND = 0.3  # of 1 + cosine: within about 45 degrees of straight behind, an aim lets go


class _Frame(NamedTuple):
    position: Value
    rotation: Value


@kernel
def turn(rows: Array, parents: Array, node: Value, weight: Value, settings: Array) -> None:
    """Rotate a joint about the model's axes. `settings` has one row: the rotation."""
    own = _frame(rows, parents, node).rotation
    _set_rotation(rows, parents, node, own, multiply(settings.row(0, 4).load(), own), weight)


@kernel
def aim(rows: Array, parents: Array, node: Value, weight: Value, settings: Array) -> None:
    """`settings` are the target, the joint's own forward axis, and the sine and the cosine of half the limit."""
    target, axis, limit = (settings.row(n, 4).load() for n in range(3))
    joint = _frame(rows, parents, node)
    forward, wanted = rotate(joint.rotation, axis), normalized(target - joint.position)
    swing = between(forward, wanted, identity())
    limited = (normalized(swing.with_lane(3, 0)) * limit.lane(0)).with_lane(3, limit.lane(1))
    swing = select(swing.lane(3) < limit.lane(1), limited, swing)
    # A target that passes behind the joint would make it snap from one limit to the other.
    hold = select(limit.lane(1) > 1e-3, clamp((1 + dot(forward, wanted)) / _BEHIND, 0, 1), F32(1))
    _set_rotation(rows, parents, node, joint.rotation, multiply(swing, joint.rotation), weight.to(F32) * hold)


@kernel
def reach(rows: Array, parents: Array, node: Value, weight: Value, settings: Array) -> None:
    """Bend a joint's parent and grandparent. `settings` are the target, and the pole with a w of 1 if there is one."""
    target, pole = (settings.row(n, 4).load() for n in range(2))
    middle_node = parents[node]
    root_node = parents[middle_node]
    root, middle, end = (_frame(rows, parents, each) for each in (root_node, middle_node, node))
    upper, lower, limb = middle.position - root.position, end.position - middle.position, end.position - root.position
    a, b = length(upper), length(lower)
    distance = clamp(length(target - root.position), abs(a - b) + 1e-4 * (a + b), 0.99999 * (a + b))
    way = normalized(select(length(target - root.position) > 1e-6, target - root.position, limb))

    # With no pole the limb keeps its bend, and a straight one bends forward, as a knee does.
    kept = rotate(between(limb, way, normalized(cross(limb, upper))), _across(upper, normalized(limb)))
    bend = _across(select(pole.lane(3) > 0, pole.with_lane(3, 0) - root.position, kept), way)
    for spare in (0, 0, 1, 0), (0, 1, 0, 0):
        bend = select(length(bend) > 1e-3 * a, bend, _across(vector(F32, spare), way) * a)
    bend = normalized(bend)

    along = (a * a - b * b + distance * distance) / maximum(2 * distance, 1e-12)  # the law of cosines
    new_upper = way * along + bend * sqrt(maximum(a * a - along * along, 0))
    first = between(upper, new_upper, cross(way, bend))
    both = multiply(between(rotate(first, lower), way * distance - new_upper, cross(way, bend)), first)
    _set_rotation(rows, parents, root_node, root.rotation, multiply(first, root.rotation), weight)
    _set_rotation(rows, parents, middle_node, multiply(first, middle.rotation), multiply(both, middle.rotation), weight)
    _set_rotation(rows, parents, node, multiply(both, end.rotation), end.rotation, weight)  # a foot stays level


def _across(direction: Value, axis: Value) -> Value:
    return direction - axis * dot(direction, axis)


def _frame(rows: Array, parents: Array, node: Value) -> _Frame:
    """A node's place in the model's space."""
    nodes = parents.shape[0]
    position, rotation, at = Variable(F32[4](0)), Variable(identity()), Variable(node)
    with repeat():
        break_if(at.value < 0)
        translation, turned, scale = (rows.row(part * nodes + at.value, 4).load() for part in range(3))
        position.value = translation + rotate(turned, position.value * scale)
        rotation.value = multiply(turned, rotation.value)
        at.value = parents[at.value]
    return _Frame(position.value, rotation.value)


def _set_rotation(rows: Array, parents: Array, node: Value, present: Value, wanted: Value, weight: Value) -> None:
    """Both rotations are in the model's space."""
    local = rows.row(parents.shape[0] + node, 4)
    changed = multiply(local.load(), multiply(conjugate(present), wanted))
    local.store(slerp_value(local.load(), changed, weight.to(F32)))
