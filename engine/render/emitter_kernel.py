"""Stateless particle simulation. A hash of a particle's id replaces a random generator."""

import math

from engine.native import (
    F32,
    F64,
    I32,
    I64,
    Array,
    Value,
    Variable,
    clamp,
    continue_if,
    each,
    floor,
    kernel,
    lane_numbers,
    minimum,
    rint,
    select,
    sqrt,
    vector,
    when,
)
from engine.render.kernel_parts import broadcast_at, point_of

POSITION, SIZE, COLOR, WIDTH = slice(0, 3), 3, slice(4, 8), 8

_RANDOMS = 7


@kernel
def simulate(
    table: Array,
    origins: Array,
    clocks: Array,
    seeds: Array,
    count: Value,
    life: Value,
    repeats: Value,
    motion: Array,
    sizes: Array,
    colors: Array,
) -> Value:
    """Write a row for each living particle, and return how many there are. `Emitter` explains the arguments."""
    velocity, area = (vector(F32, [motion[first + axis] for axis in range(3)]) for first in (0, 3))
    spread, gravity, drag = motion[6], motion[7], motion[8]
    alive = Variable(I64(0))
    for source in each(origins.shape[0]):
        origin, base_id = vector(F32, point_of(origins, source)), _hash(broadcast_at(seeds, source))
        for particle in each(count):
            particle_id, age = _id_and_age(base_id + particle, broadcast_at(clocks, source), life, repeats)
            randoms = _random(particle_id * _RANDOMS + lane_numbers(_RANDOMS, I64))
            lifetime, height, turn, speed, *start = (randoms.lane(n) for n in range(_RANDOMS))
            progress = age / (life.to(F32) * (0.6 + 0.4 * lifetime))
            continue_if(~((progress >= 0) & (progress < 1)))

            up = 2 * height - 1
            outward = sqrt(1 - up * up)
            direction = vector(F32, (outward * _sine(turn + 0.25), up, outward * _sine(turn)))
            travelled = (velocity + direction * spread * (0.3 + 0.7 * speed)) * _drag_integral(age, drag)
            fallen = vector(F32, (0, 0.5 * gravity * age * age, 0))
            table.row(alive.value, 3).store(origin + (vector(F32, start) - 0.5) * area + travelled - fallen)
            table[alive.value, SIZE] = _ramp(sizes, 1, progress)
            table.row(alive.value, WIDTH).view(F32[4])[1] = _ramp(colors, 4, progress)
            alive.value += 1
    return alive.value


def _id_and_age(first_id: Value, clock: Value, life: Value, repeats: Value) -> tuple[Value, Value]:
    """A repeating particle has its own phase, and a new id in each cycle."""
    particle_id, age = Variable(first_id), Variable(clock)
    with when(repeats):
        lives = clock / life + _random(first_id).to(F64)
        particle_id.value = _hash(first_id) + floor(lives).to(I64)
        age.value = (lives - floor(lives)) * life
    return particle_id.value, age.value.to(F32)


def _hash(number: Value) -> Value:
    """Hash to 32 bits."""
    for _ in range(2):
        number = ((number ^ (number >> 16)) & 0xFFFFFFFF) * 0x45D9F3B & 0xFFFFFFFF
    return number ^ (number >> 16)


def _random(particle_id: Value) -> Value:
    """From 0 to 1."""
    return (_hash(particle_id) >> 8).to(I32).to(F32) / (1 << 24)


def _sine(turns: Value) -> Value:
    """To within 0.0002."""
    part = turns - rint(turns)
    angle = select(abs(part) > 0.25, select(part > 0, F32(0.5), -0.5) - part, part) * math.tau
    square = angle * angle
    return angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42)))


def _drag_integral(age: Value, drag: Value) -> Value:
    """The integral of exponential drag: (1 - exp(-drag * age)) / drag."""
    small = clamp((-drag * age).to(F64), -30, 30) / 64
    decay = 1 + small * (1 + small / 2 * (1 + small / 3 * (1 + small / 4)))
    for _ in range(6):
        decay *= decay
    return select(drag == 0, age, (1 - decay).to(F32) / drag)


def _ramp(stops: Array, width: int, progress: Value) -> Value:
    """Interpolate evenly spaced gradient stops. `progress` must be under 1."""
    last = stops.shape[0] - 1
    place = progress * last.to(F32)
    before = place.to(I64)
    start, end = stops.row(before, width).load(), stops.row(minimum(before + 1, last), width).load()
    return start + (end - start) * (place - before.to(F32))
