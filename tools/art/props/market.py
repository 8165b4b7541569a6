"""What stands about the village square."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, ribbon, toned
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, lathe, polygon, tube, two_sided
from tools.art.kit.space import Y, array
from tools.art.palette import (
    CHAR,
    CRIMSON,
    EMBER,
    GOLD,
    GOLD_LEAF,
    IRON,
    LAMPLIGHT,
    LINEN,
    MASONRY,
    MOSS,
    OAK,
    OLIVE_LEAF,
    PETAL,
    PUMPKIN,
    ROCK,
    SPIRIT,
    STEEL,
    TERRACOTTA,
    TIMBER,
    VERDIGRIS,
)


def well() -> Model:
    random = np.random.default_rng(51)
    parts = [lathe([(-0.2, 0.85), (0.55, 0.85), (0.55, 0)], VERDIGRIS, caps=False).faceted().shaded(0.3, 0.3)]
    for course in range(2):
        for i in range(9):
            stone = box((0.72, 0.42, 0.3), (0, 0.42 * course - 0.02, 0.92), MASONRY).without(lambda _, n: n[1] < -0.5)
            parts.append(toned(stone, random, 0.6, 1).moved(y=0.01 * (i % 3)).turned(yaw=40 * i + 20 * course))
    parts += both_sides(beam((0.92, 0.8, 0), (0.92, 2.5, 0), 0.16, OAK))
    for row, (low, high) in enumerate(pairwise([(2.05, 0.95), (2.3, 0.5), (2.7, 0)])):
        for left, right in pairwise(np.linspace(-1.25, 1.25, 5 + row)):
            rows = [low, (low[0] + 0.09, low[1]), high]
            tile = toned(ribbon(left, right, rows, TERRACOTTA), random, 0.65, 0.95)
            parts += [side.turned(yaw=yaw) for side in two_sided(tile) for yaw in (0, 180)]
    parts += [
        beam((-1.35, 2.7, 0), (1.35, 2.7, 0), 0.14, OAK),
        tube([(-1.1, 1.7, 0, 0.08), (1.1, 1.7, 0, 0.08)], TIMBER, 5),
        beam((0, 1.3, 0), (0, 1.7, 0), 0.03, LINEN, caps=False),
        lathe([(1.02, 0.14), (1.3, 0.19)], TIMBER, 6).faceted(),
    ]
    return Model(parts)


def _flask(x: float, z: float, index: int) -> Part:
    paint = (CRIMSON, SPIRIT, CRIMSON, PETAL)[index % 4]
    profile = [(0, 0.07), (0.12, 0.13), (0.24, 0.04), (0.34, 0.04)]
    return lathe(profile, [paint, paint, TIMBER], 5, caps=False).shaded(0.7, 1).moved(x, 0.95, z)


def stall() -> Model:
    """The herbalist's counter, under a striped awning."""
    parts = [box((2.5, 0.85, 0.9), (0, 0, 0.25), OAK), box((2.75, 0.1, 1.1), (0, 0.85, 0.25), TIMBER)]
    parts += [box((0.44, 0.72, 0.04), (x, 0.06, 0.72), TIMBER) for x in np.linspace(-1, 1, 5)]
    parts += both_sides(*(beam((1.35, -0.2, z), (1.35, top, z), 0.11, OAK) for z, top in ((0.75, 2.15), (-0.75, 2.45))))
    drape = [(1.92, 1.08), (2.12, 1.05), (2.42, 0.45), (2.62, -0.3), (2.45, -0.9)]
    for i, (left, right) in enumerate(pairwise(np.linspace(-1.55, 1.55, 8))):
        paint = LINEN if i % 2 else CRIMSON
        stripe = ribbon(left, right, drape, paint)
        scallop = polygon([(left, 1.92, 1.08), ((left + right) / 2, 1.76, 1.08), (right, 1.92, 1.08)], paint)
        parts += [side.shaded(0.85, 1) for part in (stripe, scallop) for side in two_sided(part)]
    parts += [_flask(0.15 + 0.3 * i, 0.55 - 0.25 * (i % 2), i) for i in range(4)]
    for x, paint in ((-0.95, OLIVE_LEAF), (-0.35, GOLD_LEAF)):
        parts += [box((0.5, 0.14, 0.55), (x, 0.95, 0.4), OAK), ball((0.25, 0.16, 0.27), paint, 5, 3).moved(x, 1.1, 0.4)]
    return Model(parts)


def lantern() -> Model:
    """Its lamp hangs at (0, 2, 0.55)."""
    profile = [(1.72, 0.04), (1.78, 0.14), (2.15, 0.2), (2.15, 0.27), (2.34, 0.03), (2.55, 0.015)]
    lamp = lathe(profile, [IRON, LAMPLIGHT, IRON, IRON, IRON], 4).faceted().shaded(0.7, 1)
    return Model(
        [
            box((0.36, 0.6, 0.36), (0, -0.25, 0), ROCK, 0.05),
            beam((0, 0.3, 0), (0, 2.75, 0), 0.15, OAK),
            beam((0, 2.55, -0.15), (0, 2.55, 0.75), 0.1, OAK),
            beam((0, 2.15, 0), (0, 2.55, 0.33), 0.07, OAK, caps=False),
            lamp.turned(yaw=45).moved(z=0.55),
        ]
    )


def shrine() -> Model:
    """Two horns of stone about a floating crystal, at (0, 1.75, 0). No other light in the valley is cold."""
    steps = lathe([(-0.3, 1.25), (0.18, 1.2), (0.18, 0.9), (0.38, 0.85), (0.38, 0)], MASONRY, caps=False)
    bowl = lathe(
        [(0.38, 0.4), (0.8, 0.24), (1.05, 0.48), (1.05, 0.38), (1, 0)], [MASONRY, MASONRY, GOLD, SPIRIT], 6, caps=False
    )
    path = [
        (0.6, 0.3, -0.2, 0.26),
        (0.92, 1.2, -0.2, 0.22),
        (0.85, 2, -0.2, 0.17),
        (0.55, 2.5, -0.2, 0.12),
        (0.2, 2.8, -0.2, 0),
    ]
    horn = tube(path, [MASONRY, MASONRY, MASONRY, GOLD], 4, caps=False)
    crystal = lathe([(1.25, 0), (1.7, 0.27), (2.3, 0)], SPIRIT, 5)
    parts = [steps.painted(MOSS, lambda at, _: at[1] < 0), bowl, *both_sides(horn)]
    return Model([*(part.faceted().shaded(0.65, 1) for part in parts), crystal.faceted().shaded(0, 1)])


def forge() -> Model:
    """An open hearth, whose coals lie at (0, 0.9, 0.1)."""
    hood = lathe(
        [(1.7, 1.05, 0.8), (1.9, 1.05, 0.8), (2.5, 0.5, 0.45, -0.2), (3.3, 0.42, 0.4, -0.2)], ROCK, squareness=0.8
    )
    return Model(
        [
            box((1.8, 1.1, 1.4), (0, -0.3, 0), ROCK, 0.1),
            box((1.6, 1, 0.3), (0, 0.75, -0.5), CHAR),
            *both_sides(box((0.3, 1, 0.9), (0.72, 0.75, -0.15), ROCK, 0.05)),
            hood.scaled((0.9, 1, 0.9)).faceted().shaded(0.9, 0.6),
            ball((0.55, 0.2, 0.45), EMBER, 6, 3).faceted().moved(0, 0.82, 0.1),
        ]
    )


def anvil() -> Model:
    body = lathe([(0.5, 0.3, 0.2), (0.66, 0.14, 0.1), (0.8, 0.32, 0.17), (0.92, 0.36, 0.18)], STEEL, squareness=1)
    return Model(
        [
            lathe([(-0.2, 0.48), (0.5, 0.4), (0.5, 0)], [OAK, TIMBER], 7, caps=False).faceted(),
            body.faceted().shaded(0, 0.5),
            tube([(0.3, 0.82, 0, 0.11), (0.72, 0.9, 0, 0)], STEEL, 4).shaded(0.1, 0.5),
            box((0.45, 0.03, 0.08), (-0.05, 0.92, 0), EMBER),
        ]
    )


def barrel_part() -> Part:
    profile = [(-0.1, 0.3), (0.2, 0.39), (0.28, 0.41), (0.66, 0.41), (0.74, 0.39), (0.95, 0.32), (0.92, 0)]
    return lathe(profile, [TIMBER, IRON, TIMBER, IRON, TIMBER, OAK], caps=False).faceted().shaded(0.6, 1)


def crate_parts() -> Iterator[Part]:
    yield box((0.7, 0.7, 0.7), (0, 0, 0), TIMBER)
    for yaw in range(0, 360, 90):
        for start, end in (((0.33, 0), (0.33, 0.72)), ((-0.33, 0.05), (0.33, 0.65)), ((-0.37, 0.67), (0.37, 0.67))):
            yield beam((*start, 0.34), (*end, 0.34), 0.1, OAK, caps=False).turned(yaw=yaw)


def barrels() -> Model:
    crate = (part.turned(yaw=25).moved(0.05, 0, 0.55) for part in crate_parts())
    apples = ball((0.3, 0.14, 0.3), PUMPKIN, 6, 3).faceted().moved(0.45, 0.8, -0.3)
    return Model([barrel_part().moved(-0.42, 0, -0.2), barrel_part().scaled(0.85).moved(0.45, 0, -0.3), apples, *crate])


def bench() -> Model:
    seat, leg = box((1.8, 0.1, 0.5), (0, 0.42, 0), TIMBER, 0.03), box((0.16, 0.6, 0.4), (0.62, -0.18, 0), OAK)
    return Model([seat, *both_sides(leg)])


def bunting() -> Model:
    """Flags on a cord between two poles, 6 m apart along x."""
    x = np.linspace(-3, 3, 12)
    cord = np.column_stack([x, 2.75 + 0.07 * x**2, 0 * x])
    parts = both_sides(beam((3, -0.3, 0), (3, 3.55, 0), 0.1, OAK))
    parts.append(tube([(*point, 0.015) for point in cord], LINEN, 3, caps=False))
    for i, (left, right) in enumerate(pairwise(cord)):
        tip = (left + right) / 2 - 0.5 * Y + array((0, 0, 0.08))
        flag = polygon([left, tip, right], (CRIMSON, GOLD, VERDIGRIS, LINEN)[i % 4])
        parts += two_sided(flag.shaded(0.9, 1))
    return Model(parts)
