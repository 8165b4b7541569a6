"""Works out where an emitter's particles are. A particle's name, hashed, stands in for its random numbers."""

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
from engine.render.kernel_parts import member, point_of

POSITION, SIZE, COLOR, WIDTH = slice(0, 3), 3, slice(4, 8), 8

_DICE = 7


@kernel
def fly(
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
        origin, family = vector(F32, point_of(origins, source)), _scramble(member(seeds, source))
        for particle in each(count):
            name, age = _name_and_age(family + particle, member(clocks, source), life, repeats)
            dice = _random(name * _DICE + lane_numbers(_DICE, I64))
            lot, height, turn, speed, *start = (dice.lane(n) for n in range(_DICE))
            progress = age / (life.to(F32) * (0.6 + 0.4 * lot))
            continue_if(~((progress >= 0) & (progress < 1)))

            up = 2 * height - 1
            outward = sqrt(1 - up * up)
            direction = vector(F32, (outward * _sine(turn + 0.25), up, outward * _sine(turn)))
            thrown = (velocity + direction * spread * (0.3 + 0.7 * speed)) * _slowed(age, drag)
            fallen = vector(F32, (0, 0.5 * gravity * age * age, 0))
            table.row(alive.value, 3).store(origin + (vector(F32, start) - 0.5) * area + thrown - fallen)
            table[alive.value, SIZE] = _ramp(sizes, 1, progress)
            table.row(alive.value, WIDTH).view(F32[4])[1] = _ramp(colors, 4, progress)
            alive.value += 1
    return alive.value


def _name_and_age(first_name: Value, clock: Value, life: Value, repeats: Value) -> tuple[Value, Value]:
    """A particle that repeats has its own phase, and another name in each life."""
    name, age = Variable(first_name), Variable(clock)
    with when(repeats):
        lives = clock / life + _random(first_name).to(F64)
        name.value = _scramble(first_name) + floor(lives).to(I64)
        age.value = (lives - floor(lives)) * life
    return name.value, age.value.to(F32)


def _scramble(number: Value) -> Value:
    """Hash to 32 bits."""
    for _ in range(2):
        number = ((number ^ (number >> 16)) & 0xFFFFFFFF) * 0x45D9F3B & 0xFFFFFFFF
    return number ^ (number >> 16)


def _random(name: Value) -> Value:
    """From 0 to 1."""
    return (_scramble(name) >> 8).to(I32).to(F32) / (1 << 24)


def _sine(turns: Value) -> Value:
    """To within 0.0002."""
    part = turns - rint(turns)
    angle = select(abs(part) > 0.25, select(part > 0, F32(0.5), -0.5) - part, part) * math.tau
    square = angle * angle
    return angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42)))


def _slowed(age: Value, drag: Value) -> Value:
    """The seconds that the same way would take with no drag: (1 - exp(-drag * age)) / drag."""
    small = clamp((-drag * age).to(F64), -30, 30) / 64
    decay = 1 + small * (1 + small / 2 * (1 + small / 3 * (1 + small / 4)))
    for _ in range(6):
        decay *= decay
    return select(drag == 0, age, (1 - decay).to(F32) / drag)


def _ramp(stops: Array, width: int, progress: Value) -> Value:
    """Blend evenly spaced rows by a progress that is under 1."""
    last = stops.shape[0] - 1
    place = progress * last.to(F32)
    before = place.to(I64)
    start, end = stops.row(before, width).load(), stops.row(minimum(before + 1, last), width).load()
    return start + (end - start) * (place - before.to(F32))
