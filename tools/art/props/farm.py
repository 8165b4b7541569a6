"""The village's harvest, and its jetty."""

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, toned
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, circle, lathe, loft, spike
from tools.art.kit.space import Y
from tools.art.palette import CRIMSON, IRON, LINEN, MOSS, OAK, OLIVE_LEAF, PUMPKIN, THATCH, TIMBER, VERDIGRIS


def _pumpkin(size: float) -> list[Part]:
    ribbed = circle(10) * np.resize((1.0, 0.86), 10)[:, None]
    body = loft([ribbed * r + Y * y for y, r in ((0, 0.6), (0.6, 1), (1.25, 0.75), (1.25, 0))], PUMPKIN, caps=False)
    return [part.scaled(size) for part in (body.faceted().shaded(0.4, 1), spike((0, 1.2, 0), (0.2, 1.8, 0), 0.2, MOSS))]


def pumpkins() -> Model:
    parts = []
    for x, z, size in ((0, 0, 0.38), (0.6, 0.35, 0.24)):
        parts += [part.moved(x, 0, z) for part in _pumpkin(size)]
    leaf = lathe([(0.06, 0.26), (0.16, 0)], OLIVE_LEAF, 5, caps=False).faceted().shaded(0.7, 1)
    return Model([*parts, *(leaf.moved(z=0.55).turned(yaw=120 + 80 * i) for i in range(4))])


def haystack() -> Model:
    random = np.random.default_rng(61)
    profile = [(-0.3, 1.15), (0.75, 1.15), (0.7, 1.28), (1.45, 0.85), (1.4, 0.97), (2, 0.4), (2.2, 0)]
    stack = lathe(profile, THATCH, 9, caps=False).roughened(random, 0.06).faceted().shaded(0.5, 1)
    return Model([stack, beam((0, 2, 0), (0.05, 2.7, 0), 0.08, OAK)])


def scarecrow() -> Model:
    return Model(
        [
            beam((0, -0.2, 0), (0, 1.5, 0), 0.09, OAK),
            lathe([(0.65, 0.36, 0.22), (1.45, 0.22, 0.14)], CRIMSON, 6).faceted(),
            beam((-0.65, 1.38, 0), (0.65, 1.32, 0), 0.2, CRIMSON),
            *both_sides(spike((0.95, 1.3, 0), (0.5, 1.35, 0), 0.13, THATCH, 4)),
            ball(0.22, LINEN, 6, 4).moved(y=1.65),
            lathe([(1.76, 0.45), (1.84, 0.2), (2.2, 0)], THATCH, 7).faceted().turned(roll=3),
        ]
    )


def cart() -> Model:
    """Loaded with pumpkins, with its shafts towards +z."""
    wheel = lathe([(-0.05, 0.55), (0.05, 0.55), (0.05, 0.45), (0.14, 0)], [IRON, IRON, TIMBER], 10).faceted()
    side = [
        wheel.turned(roll=-90).moved(0.8, 0.52, -0.3),
        *(beam((0.7, y, -1.3), (0.7, y, 0.8), 0.2, TIMBER, 0.06) for y in (0.8, 1.05)),
        beam((0.55, 0.62, 0.6), (0.45, 0.05, 2), 0.09, OAK),
    ]
    parts = [box((1.4, 0.1, 2.1), (0, 0.58, -0.25), OAK), *both_sides(*side)]
    parts += [box((1.4, 0.42, 0.06), (0, 0.68, z), TIMBER) for z in (-1.28, 0.78)]
    for x, z in ((-0.25, -0.8), (0.25, -0.25), (-0.15, 0.35)):
        parts += [part.moved(x, 0.75, z) for part in _pumpkin(0.4)]
    return Model(parts)


def jetty() -> Model:
    """It runs out along +z from a bank, with a boat beside it."""
    random = np.random.default_rng(62)
    planks = (box((1.3, 0.07, 0.36), (0, 0.2, z), TIMBER) for z in np.arange(0.2, 3, 0.4))
    parts = [toned(plank, random, 0.6, 1).moved(random.uniform(-0.05, 0.05)) for plank in planks]
    parts += both_sides(*(beam((0.62, -1.5, z), (0.62, 0.6, z), 0.15, OAK) for z in (1, 2.9)))
    profile = [(-0.25, 0.3, 0.9), (0.2, 0.55, 1.25), (0.2, 0.46, 1.12), (0, 0.3, 0.9), (0, 0, 0)]
    hull = lathe(profile, [VERDIGRIS, LINEN, TIMBER, OAK], caps=False).faceted().shaded(0.6, 1)
    seat = box((0.9, 0.05, 0.25), (0, 0.1, 0), TIMBER)
    parts += [part.turned(yaw=15).moved(1.5, -0.15, 2.8) for part in (hull, seat)]
    return Model(parts)
