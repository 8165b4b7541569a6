"""Levels of several floors for the benchmarks, as plain boxes that any engine can take."""

import math
from typing import NamedTuple

import numpy as np
from pyglm import glm

from engine import Level, cResourceMgr
from engine.base.arrays import Doubles, Floats

STOREY = 3.0
SQUARE_METRES_A_WALL = 100
_RAMP_RUN = 6.0


class Block(NamedTuple):
    center: tuple[float, float, float]
    size: tuple[float, float, float]
    yaw: float = 0.0
    pitch: float = 0.0

    @property
    def rotation(self) -> glm.quat:
        return glm.angleAxis(self.yaw, glm.vec3(0, 1, 0)) * glm.angleAxis(self.pitch, glm.vec3(1, 0, 0))

    def transform(self, points: Floats) -> Doubles:
        """Place the points of a cube of 1 m."""
        return np.asarray(points * self.size @ np.array(glm.mat3_cast(self.rotation)).T + self.center)


def two_floors(side: float, random: np.random.Generator) -> list[Block]:
    """The upper floor leaves a strip along z = 0 open, where one ramp climbs to it."""
    slope = math.atan2(STOREY, _RAMP_RUN)
    return [
        _slab(0, 0, side, side, 0),
        _slab(0, 10, side, side, STOREY),
        Block((side - 5, STOREY / 2 - 0.1, 10 - _RAMP_RUN / 2), (3, 0.2, math.hypot(STOREY, _RAMP_RUN)), pitch=-slope),
        *_walls(side, 0, random),
        *_walls(side, STOREY, random),
    ]


def tower(side: float, floors: int, random: np.random.Generator) -> list[Block]:
    """Each floor has a stairwell along z = 0, with wide flights that alternate from floor to floor."""
    blocks = []
    for floor in range(floors):
        y = floor * STOREY
        blocks += [
            _slab(0, 0, side, side if floor == 0 else 3, y),
            _slab(0, 7.5, side, side, y),
            *_walls(side, y, random),
        ]
        for index, x in enumerate(np.arange(0, side - 4, 4).tolist()):
            if index % 3 == 2:
                blocks.append(_slab(x, 3, x + 4, 7.5, y))
            elif index % 3 == floor % 2 and floor + 1 < floors:
                blocks += [_slab(x, 3 + 0.3 * n, x + 4, 3.3 + 0.3 * n, y + 0.2 * (n + 1)) for n in range(15)]
    return blocks


def build(owner: cResourceMgr, blocks: list[Block]) -> None:
    owner.map.use(Level.empty())
    for block in blocks:
        owner.world.spawn("box", block.center, rotation=block.rotation, scale=block.size, body="static")


def _slab(x0: float, z0: float, x1: float, z1: float, top: float) -> Block:
    return Block(((x0 + x1) / 2, top - 0.1, (z0 + z1) / 2), (x1 - x0, 0.2, z1 - z0))


def _walls(side: float, y: float, random: np.random.Generator) -> list[Block]:
    places = random.uniform((5, 14, 0), (side - 5, side - 5, math.pi), (round(side * side / SQUARE_METRES_A_WALL), 3))
    return [Block((x, y + 1.35, z), (5, 2.7, 0.5), yaw) for x, z, yaw in places.tolist()]
