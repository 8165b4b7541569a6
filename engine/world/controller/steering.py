"""The first half of a step: where each character wants to go, before any collider is looked at."""

import math

from engine.native import (
    F64,
    I64,
    Array,
    Record,
    Value,
    Variable,
    break_if,
    clamp,
    continue_if,
    each,
    floor,
    kernel,
    maximum,
    minimum,
    repeat,
    rint,
    select,
    when,
)
from engine.world.controller.state import KNOCK_BACK_SECONDS, MAX_STRIDES, STATE
from engine.world.controller.triangles import record_at
from engine.world.plane import XZ


@kernel
def steer(states: Array, chosen: Array, dt: Value) -> None:
    """Accelerate and turn, and set each one's offset for this step."""
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        walk, knock = XZ(body.walk_x, body.walk_z), XZ(body.knock_x, body.knock_z)
        wanted, downhill = XZ(body.wanted_x, body.wanted_z), XZ(body.downhill_x, body.downhill_z).unit()
        most = body.acceleration * select(body.is_grounded != 0, 1, body.air_control) * dt
        walk = wanted.where((wanted - walk).length() <= most, walk + (wanted - walk).unit() * most)

        is_riding = (body.floor_row >= 0) | (body.is_grounded != 0)
        with when(is_riding):
            body.drift_x, body.drift_y, body.drift_z = body.carried_x / dt, body.carried_y / dt, body.carried_z / dt
        velocity = walk + knock + XZ(body.drift_x, body.drift_z).where(~is_riding)
        velocity += downhill * (maximum(-velocity.dot(downhill), 0) + body.gravity * KNOCK_BACK_SECONDS)
        offset = velocity * dt
        offset *= minimum(MAX_STRIDES * body.radius / 2 / offset.length(), 1)

        knock *= KNOCK_BACK_SECONDS / (KNOCK_BACK_SECONDS + dt)
        knock = knock.where(knock.length() >= 0.01)
        body.walk_x, body.walk_z, body.knock_x, body.knock_z = walk.x, walk.z, knock.x, knock.z
        body.offset_x, body.offset_z = offset.x, offset.z
        body.wanted_x = body.wanted_z = body.carried_x = body.carried_y = body.carried_z = 0
        with when(body.is_turning != 0):
            turn = clamp(_wrapped(body.wanted_yaw - body.yaw), -body.turn_speed * dt, body.turn_speed * dt)
            body.yaw = _wrapped(body.yaw + turn)


@kernel
def separate(states: Array, chosen: Array, heads: Array, links: Array) -> None:
    """Change the offsets so that solid characters end apart, by their masses.

    `heads` is a spatial hash whose length is a power of two, filled with -1. `links` has a place for each character.
    """
    cell = Variable(F64(0))
    for index in each(chosen.shape[0]):
        cell.value = maximum(record_at(states, chosen[index], STATE).radius * 2, cell.value)

    def bucket(column: Value, row: Value) -> Value:
        return (column * 73856093 ^ row * 19349663) & (heads.shape[0] - 1)

    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        continue_if(body.is_solid == 0)
        column, row = (floor(clamp(part / cell.value, -1e9, 1e9)).to(I64) for part in (_goal(body).x, _goal(body).z))
        for side in each(I64(9)):
            other = Variable(heads[bucket(column + side % 3 - 1, row + side // 3 - 1)])
            with repeat():
                break_if(other.value < 0)
                _push_apart(record_at(states, chosen[other.value], STATE), body)
                other.value = links[other.value]
        links[index] = heads[bucket(column, row)]
        heads[bucket(column, row)] = index


def _push_apart(one: Record, other: Record) -> None:
    between = _goal(other) - _goal(one)
    overlap, above = one.radius + other.radius - between.length(), other.y - one.y
    with when((overlap > 0) & (above > -other.height) & (above < one.height)):
        apart = between.unit().where(between.length() > 1e-9, XZ(F64(1), F64(0))) * overlap
        share = other.mass / (one.mass + other.mass)
        for body, part in ((one, -share), (other, 1 - share)):
            body.offset_x += apart.x * part
            body.offset_z += apart.z * part


def _goal(body: Record) -> XZ:
    return XZ(body.x + body.carry_x + body.offset_x, body.z + body.carry_z + body.offset_z)


def _wrapped(angle: Value) -> Value:
    return angle - rint(angle / math.tau) * math.tau
