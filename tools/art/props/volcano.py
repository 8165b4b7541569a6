"""The way into the mountain, and the Ember King's seat within it."""

from dataclasses import replace

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, ribbon, toned
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import boulder, circle, lathe, loft, polygon, spike, stroke, tube
from tools.art.kit.space import Y
from tools.art.palette import BONE, CRIMSON, DEPTHS, EMBER, GOLD, INK, LAVA_LIT, OBSIDIAN, ROCK, VAULT


def rune(size: float) -> list[Part]:
    """The king's sign, a flame between two horns, facing +z."""
    flame = polygon([(0, -0.5, 0), (0.18, -0.1, 0), (0, 0.6, 0), (-0.18, -0.1, 0)], EMBER)
    horn = stroke([(0.12, -0.55, 0.02), (0.4, -0.15, 0.06), (0.36, 0.3, 0)], EMBER)
    return [part.scaled(size) for part in (flame, *both_sides(horn))]


def _lit_from_below(part: Part, up_to: float) -> Part:
    return replace(part, shades=np.where(part.points[:, 1] < up_to, 0.1, 1.0))


def cave() -> Model:
    """A doorway in a heap of rock, 3.4 m wide, that opens towards +z."""
    random = np.random.default_rng(81)
    lumps = [
        (4, 1, -0.4, 2.2, 3.2),
        (-4, 0.8, -0.4, 2.2, 2.9),
        (0, 1.5, -3.6, 3.2, 4.4),
        (0.4, 4.6, -1.2, 2, 1.3),
        (6, 0, 0, 1.4, 1.5),
        (-6, 0, -0.8, 1.6, 1.8),
        (-2.6, 2.4, -2.2, 2, 3),
        (3, 2, -2.6, 2, 3.2),
    ]
    parts = [
        boulder((wide, tall, wide), ROCK, random, 20).shaded(0.2, 0.85).moved(x, y, z) for x, y, z, wide, tall in lumps
    ]
    tusk = tube([(1.7, 3.7, 1, 0.3), (2.5, 4.1, 1.3, 0.25), (2.7, 4.9, 1.4, 0.15), (2.3, 5.6, 1.4, 0)], BONE, 5)
    parts += both_sides(beam((2.1, -0.4, 0.8), (1.8, 3.3, 0.8), 0.8, VAULT, 1.4), tusk.faceted())
    parts.append(box((4.8, 0.95, 1.6), (0, 3.2, 0.8), VAULT, 0.12))
    parts += [part.moved(0, 3.68, 1.62) for part in rune(0.7)]
    parts.append(ribbon(-2, 2, [(y, 0.4) for y in (-0.2, 1.8, 3.3)], [DEPTHS, INK]).shaded(1, -0.7))
    return Model(parts)


def nest() -> Model:
    """A cone of cinders that imps crawl out of, ringed with tusks."""
    random = np.random.default_rng(84)
    profile = [(-0.3, 1.25), (0.5, 0.95), (1.2, 0.6), (1.25, 0.45), (1, 0)]
    cone = lathe(profile, [OBSIDIAN, OBSIDIAN, EMBER, EMBER], 9, caps=False).roughened(random, 0.07).faceted()
    tusk = tube([(0, 0.1, 1, 0.16), (0, 0.9, 1.25, 0.12), (0, 1.6, 1.1, 0.07), (0, 2, 0.75, 0)], BONE, 4).faceted()
    egg = boulder((0.2, 0.26, 0.2), EMBER, random, 9).moved(0, 0.3, 1.1)
    return Model([cone, *(part.turned(yaw=72 * i + turn) for i in range(5) for part, turn in ((tusk, 0), (egg, 36)))])


def basalt() -> Model:
    """A bundle of six-sided columns."""
    random = np.random.default_rng(82)
    parts = []
    for i, height in enumerate((3.6, 2.9, 1.6, 2.4, 1.1, 2)):
        profile = [(-2.2, 0.62), (height * 0.6, 0.6), (height, 0.56), (height + 0.08, 0)]
        column = lathe(profile, [LAVA_LIT, OBSIDIAN, OBSIDIAN], 6, caps=False).roughened(random, 0.04).faceted()
        parts.append(_lit_from_below(column, height / 3).moved(1.0 if i else 0).turned(yaw=60 * i))
    return Model(parts)


def obelisk() -> Model:
    profile = [(-1, 1.5), (1.6, 1.3), (1.9, 1), (4, 0.88), (6.6, 0.75), (7.8, 0)]
    shaft = lathe(profile, [LAVA_LIT] + [OBSIDIAN] * 4, 4, caps=False).turned(yaw=45).faceted()
    return Model(
        [
            _lit_from_below(shaft, 0),
            *(part.moved(0, y, 0.78 - 0.03 * y) for y in (2.7, 4.1, 5.5) for part in rune(0.9)),
        ]
    )


def parapet() -> Model:
    """A low, toothed wall, 7 m along x, that curves about the arena's centre."""
    random, radius = np.random.default_rng(83), 18
    tooth = spike((0, 0.75, 0), (0, 1.6, -0.25), 0.24, OBSIDIAN, 4).faceted()
    parts = []
    for i in range(-3, 4):
        stone = box((1, 0.9 + 0.3 * (i % 2), 0.6), (0, -0.4, 0), VAULT)
        piece = [toned(stone, random, 0.4, 0.8).roughened(random, 0.04), *([tooth] if i % 2 else [])]
        parts += [part.moved(z=-radius).turned(yaw=3.25 * i).moved(z=radius) for part in piece]
    return Model(parts)


def throne() -> Model:
    parts = [box((8 - 1.3 * i, 0.85, 6 - i), (0, 0.35 * i - 0.5, 0), VAULT, 0.08) for i in range(3)]
    parts += [box((2.8, 1.1, 2), (0, 1, 0.1), OBSIDIAN, 0.12), box((2.3, 0.2, 1.7), (0, 2.1, 0.2), CRIMSON, 0.08)]
    parts += both_sides(
        box((0.7, 2, 2.3), (1.65, 1, 0.1), OBSIDIAN, 0.15), box((0.8, 0.2, 0.8), (1.65, 3, 0.9), GOLD, 0.06)
    )
    for i in range(-3, 4):
        height = 6.6 - 0.75 * abs(i)
        profile = [(0, 0.5, 0.4), (height - 1.4, 0.68, 0.4), (height - 0.6, 0.3, 0.18), (height, 0, 0)]
        blade = lathe(profile, [OBSIDIAN, OBSIDIAN, EMBER], 4, caps=False).faceted().shaded(0.4, 1)
        parts.append(blade.turned(roll=-7 * i).moved(0.55 * i, 0.9, -1.1 - 0.1 * abs(i)))
    return Model([*parts, *(part.moved(0, 4.2, -0.66) for part in rune(1.6))])


def seal() -> Model:
    """A sun that is inlaid in the floor. It does not glow, so that no warning of an attack is lost on it."""
    rings = (loft([circle(24) * outer, circle(24) * inner], GOLD, caps=False) for outer, inner in ((5, 4.8), (2, 1.85)))
    rays = (polygon([(0, 0, 4.6 - i % 2), (0.4, 0, 2.3), (-0.4, 0, 2.3)], GOLD).turned(yaw=30 * i) for i in range(12))
    return Model([part.shaded(0.3, 0.3, Y).moved(y=0.015) for part in (*rings, *rays)])
