"""What people have left in the field: fences, fires and a tent."""

from collections.abc import Iterator

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, sheet
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import block, boulder, lathe, polygon, tube, two_sided
from tools.art.kit.space import Y
from tools.art.palette import BARK, CHAR, EMBER, FLAME, IRON, LINEN, MASONRY, ROCK, TERRACOTTA, TIMBER


def fence() -> Model:
    """Two posts and two rails that span 3 m along x, so that lengths join end to end."""
    random = np.random.default_rng(21)
    parts = []
    for x in (-1.1, 1.1):
        post = lathe([(-0.4, 0.12), (1.05, 0.11), (1.18, 0.05)], TIMBER, 5).shaded(0.2, 0.9)
        parts.append(post.turned(*random.uniform(-5, 5, 3)).moved(x))
    for y, tilt in ((0.42, 2), (0.84, -2.5)):
        parts.append(block((3, 0.17, 0.07), TIMBER).shaded(0.6, 1).turned(roll=tilt).moved(0, y, 0.12))
    return Model([part.roughened(random, 0.012).creased(20) for part in parts])


def flames(size: float) -> Iterator[Part]:
    tongue = [(0, 0, 0, 0.2), (0.02, 0.25, 0, 0.26), (-0.05, 0.6, 0.02, 0.13), (0.06, 1, 0, 0)]
    yield tube(tongue, FLAME, 5, caps=False).shaded(1, 0).scaled(size)
    for i, height in enumerate((0.55, 0.7, 0.45, 0.62)):
        lick = tube(tongue, EMBER, 4, caps=False).shaded(1, 0.1).scaled(height).turned(pitch=12).moved(z=0.2)
        yield lick.turned(yaw=90 * i).scaled(size)


def brazier() -> Model:
    plinth = lathe([(-0.3, 0.48), (0.15, 0.46), (0.22, 0.3), (0.85, 0.22), (0.95, 0.32)], MASONRY, 6).faceted()
    bowl = lathe([(0.95, 0.2), (1.15, 0.48), (1.28, 0.54), (1.28, 0.45), (1.2, 0)], [IRON] * 3 + [EMBER]).faceted()
    return Model([plinth, bowl, *(flame.moved(y=1.2) for flame in flames(0.95))])


def campfire() -> Model:
    random = np.random.default_rng(22)
    parts = [lathe([(-0.1, 0.75), (0.05, 0.62), (0.08, 0.35), (0.1, 0)], [CHAR, CHAR, EMBER], caps=False)]
    for i in range(9):
        stone = boulder((0.24, 0.18, 0.19), ROCK, random, 9).without(lambda _, normal: normal[1] < -0.6)
        parts.append(stone.moved(0, 0.07, 0.72).turned(yaw=40 * i))
    for i in range(4):
        log = tube([(0, 0.08, 0.56, 0.08), (0, 0.45, 0.08, 0.06)], BARK, 5, facing=Y).faceted()
        parts.append(log.turned(yaw=45 + 90 * i))
    return Model([*parts, *(flame.moved(y=0.08) for flame in flames(1))])


def tent() -> Model:
    """Open towards +z."""
    sag = ((1.55, -0.2), (1.1, 0.35), (0.5, 1.15), (0, 2))
    canvas = sheet([((x, y, 1.4), (x, y, -1.4)) for x, y in sag], LINEN, 5)
    canvas = canvas.painted(TERRACOTTA, lambda centre, _: not 0.3 < abs(centre[2]) < 0.8)
    flap = polygon([(0, 2, 1.4), (0.8, -0.2, 1.5), (1.55, -0.2, 1.4)], LINEN)
    back = polygon([(0, 2, -1.4), (1.55, -0.2, -1.4), (0, -0.2, -1.4)], LINEN)
    cloth = (side for part in (canvas, flap, back) for side in two_sided(part.shaded(0.6, 1)))
    poles = (beam((0, -0.2, z), (0, 2.3, z), 0.08, TIMBER) for z in (-1.45, 1.45))
    return Model([*both_sides(*cloth), *poles])
