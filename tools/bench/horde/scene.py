"""What every peer draws. Lengths are metres; x is east, y is north and z is up."""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

Triple = tuple[float, float, float]

DT = 1 / 60
SPEED = 3.0
STRIDE = SPEED * DT
SEED = 1
SPREAD = 62.0  # how far from the centre mobs start, along each axis
TARGET_CIRCLE, TARGET_TURN = 40.0, 0.5  # its radius, and radians a second

GROUND = (128.0, 128.0, 0.2)
BOX = (0.6, 1.2, 1.0)
BOX_VERTICES = 36
MODEL_LENGTH = 2.0
SUN = (0.48, -0.36, 0.8)

EYE = (0.0, -115.0, 125.0)
VERTICAL_FOV = 45.0
NEAR, FAR = 10.0, 400.0

SKY = (0.1, 0.1, 0.15, 1.0)
GRASS = (0.25, 0.4, 0.25, 1.0)
RUST = (0.9, 0.35, 0.2, 1.0)

# The GLSL that the other stacks share: Lambert light at each vertex.
LIT = """#version 330
uniform vec3 sun; uniform vec4 tint; out vec4 shade;
void light(vec3 n) { shade = vec4(tint.rgb * (0.3 + 0.7 * max(dot(normalize(n), sun), 0.0)), 1); }
"""
FLAT = """#version 330
in vec4 shade; out vec4 color;
void main() { color = shade; }
"""


class Horde(NamedTuple):
    mobs: int
    size: tuple[int, int]
    model: Path | None
    """A skinned model, in place of boxes."""


class Peer(NamedTuple):
    renderer: str
    frame: Callable[[float, float], None]
    """Takes the target's x and y, and returns once the GPU is done."""
    screenshot: Callable[[str], object]


def start_positions(count: int) -> list[tuple[float, float]]:
    rng = random.Random(SEED)
    return [(rng.uniform(-SPREAD, SPREAD), rng.uniform(-SPREAD, SPREAD)) for _ in range(count)]


def target_at(frame: int) -> tuple[float, float]:
    angle = frame * DT * TARGET_TURN
    return TARGET_CIRCLE * math.cos(angle), TARGET_CIRCLE * math.sin(angle)


def box_vertices(size: Triple, bottom: float) -> Iterator[float]:
    """Yield the position and normal of each of a box's vertices, wound counter-clockwise."""
    width, length, height = size
    for axis, side in itertools.product(range(3), (1, -1)):
        for u, v in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)):
            x, y, z = _turned((side, u * side, v), axis)
            yield from (x * width / 2, y * length / 2, (z + 1) * height / 2 + bottom)
            yield from _turned((side, 0, 0), axis)


def _turned(point: Triple, axis: int) -> Triple:
    """Take a point of the faces that lie across x to those across another axis."""
    return point[-axis], point[1 - axis], point[2 - axis]
