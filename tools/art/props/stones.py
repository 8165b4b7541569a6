"""Rocks, and the ruins of a shrine. Each reaches below the ground, so it can stand on a slope."""

from collections.abc import Iterator

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part
from tools.art.kit.shapes import block, boulder, lathe, project, stroke
from tools.art.kit.space import Array, Vector, array
from tools.art.palette import CINDER, EMBER, MASONRY, MOSS, ROCK


def _lump(radii: Vector, random: np.random.Generator, corners: int) -> Part:
    return boulder(radii, ROCK, random, corners).without(lambda _, normal: normal[1] < -0.75).shaded(0.2, 0.95)


def rock() -> Model:
    random = np.random.default_rng(11)
    large = _lump((0.85, 0.7, 0.7), random, 22).painted(MOSS, lambda _, normal: normal[1] > 0.85).moved(y=0.25)
    return Model([large, _lump((0.4, 0.32, 0.36), random, 12).moved(0.8, 0.08, 0.4)])


def crag() -> Model:
    random = np.random.default_rng(12)
    return Model(
        [
            _lump((1.2, 2.2, 1.1), random, 22).turned(roll=9).moved(y=0.9),
            _lump((1, 1.3, 0.9), random, 16).turned(roll=-14).moved(0.6, 0.4, 0.3),
            _lump((0.7, 0.6, 0.7), random, 12).moved(-0.7, 0.1, 0.6),
        ]
    )


def _cone(crater: Swatch) -> Part:
    """It rises from far below, since it stands beyond the edge of the map."""
    random = np.random.default_rng(17)
    profile = [(-22, 46), (-6, 27), (3, 15), (9, 7.5), (13, 3.6), (12, 0)]

    def rugged(points: Array) -> Array:
        from_the_axis = np.hypot(points[:, :1], points[:, 2:])
        return array(points + random.uniform(-1, 1, points.shape) * from_the_axis * (0.16, 0.12, 0.16))

    return lathe(profile, [CINDER] * 4 + [crater], 11, caps=False).warped(rugged).faceted().shaded(0, 1)


def mountain() -> Model:
    return Model([_cone(CINDER)])


def peak() -> Model:
    """The volcano on the skyline."""
    cone = _cone(EMBER)
    flows = [
        [(0.3, 12.2, 0.9), (-0.2, 10.5, 0.5), (0.9, 8.5, 0.4), (0.2, 6, 0.35), (1.8, 3, 0)],
        [(-1.6, 12.2, 0.5), (-2.6, 10, 0.3), (-2.4, 8.5, 0.25), (-4.5, 6, 0)],
    ]
    return Model([cone, *(project(stroke(flow, EMBER), cone, 0.5) for flow in flows)])


def _ashlar(size: Vector, random: np.random.Generator, bevel: float = 0.06) -> Part:
    """A weathered building stone, in a tone of its own."""
    tone = random.uniform(0.55, 0.85)
    return block(size, MASONRY, bevel).roughened(random, 0.015).creased(15).shaded(tone - 0.15, tone + 0.15)


def _column(drums: int, random: np.random.Generator) -> Iterator[Part]:
    yield _ashlar((1.15, 0.7, 1.15), random)
    for i in range(drums):
        radius, tone = 0.43 - 0.015 * i, random.uniform(0.7, 0.95)
        drum = lathe([(0, radius - 0.05), (0.06, radius), (0.85, radius - 0.01)], MASONRY).shaded(tone - 0.2, tone)
        x, z = random.uniform(-0.025, 0.025, 2)
        yield drum.creased(15).turned(yaw=random.uniform(-9, 9)).moved(x, 0.35 + 0.85 * i, z)


def pillar() -> Model:
    random = np.random.default_rng(13)
    capital = lathe([(2.9, 0.38), (3.15, 0.56)], MASONRY, caps=False).faceted()
    slab = _ashlar((1.15, 0.26, 1.15), random).moved(y=3.27)
    return Model([*_column(3, random), capital, slab])


def broken_pillar() -> Model:
    random = np.random.default_rng(14)

    def snapped(points: Array) -> Array:
        """The top is slanted and jagged."""
        x, y, _ = points.T
        return points + np.outer((y > 1.5) * (x + random.uniform(-0.12, 0.12, len(points))), (0, 0.8, 0))

    stub = lathe([(1.2, 0.38), (1.26, 0.41), (1.7, 0.4), (1.7, 0)], MASONRY, caps=False).warped(snapped)
    fallen = lathe([(-0.42, 0.4), (0.42, 0.39)], MASONRY).turned(pitch=86, yaw=35).moved(1.15, 0.27, 0.45)
    return Model([*_column(1, random), stub.faceted().shaded(0.6, 1), fallen.faceted()])


def arch() -> Model:
    """A gate 2.8 m wide, to be walked through along z."""
    random = np.random.default_rng(15)
    spring, radius = 2.5, 1.8
    parts = []
    for x in (-radius, radius):
        parts.append(_ashlar((1.15, 0.9, 1.2), random).moved(x, 0.1))
        for y in (0.97, 1.82):
            parts.append(_ashlar((0.82, 0.82, 0.88), random, 0).turned(yaw=random.uniform(-6, 6)).moved(x, y))
        parts.append(_ashlar((1.1, 0.28, 1.1), random).moved(x, spring - 0.14))
    for i in range(9):
        is_key = i == 4
        wedge = _ashlar((0.6, 1.05 if is_key else 0.72, 1.05 if is_key else random.uniform(0.78, 0.92)), random, 0)
        wedge = wedge.warped(lambda p: p * (1 + np.outer(p[:, 1] / radius, (1, 0, 0))))
        parts.append(wedge.moved(y=radius).turned(roll=20 * (i - 4)).moved(y=spring))
    return Model(parts)


def wall() -> Model:
    """A crumbling wall, 4 m along x."""
    random = np.random.default_rng(16)
    parts = []
    for course, (start, count) in enumerate(((-1.5, 4), (-1.05, 3), (-1.45, 2), (-1.1, 1))):
        for i in range(count):
            stone = _ashlar((0.96, 0.48, random.uniform(0.6, 0.74)), random, 0).turned(yaw=random.uniform(-5, 5))
            parts.append(stone.moved(start + i, 0.12 + 0.5 * course))
    parts.append(_ashlar((0.8, 0.45, 0.55), random).turned(14, 40, 8).moved(1.5, 0.12, 0.85))
    return Model(parts)
